import subprocess
import sys

import pytest

from olfgui.model.errors import InputError
from olfgui.model.files import replacing, write_file, write_files, write_text
from olfgui.model.project import Project, ProjectFile
from tests.full_disk import full_disk

WRITER = """
import sys, pathlib
from olfgui.model.files import replacing
with replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("half")
    print(draft, flush=True)
    input()
"""


@pytest.mark.parametrize("large", ["a", "b"])
def test_files_that_belong_together_are_all_kept_if_one_does_not_fit(tmp_path, large):
    paths = [tmp_path / "a", tmp_path / "b"]
    write_files(dict.fromkeys(paths, b"earlier"))
    with full_disk(), pytest.raises(InputError, match=f"{large}: cannot be written"):
        write_files({path: bytes(2000 if path.name == large else 10) for path in paths})
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(
        paths, b"earlier"
    )


def test_text_in_pieces_has_one_byte_order_mark(tmp_path):
    write_text(tmp_path / "a", ["é\n", "", "b\n"], "utf-8-sig")
    assert (tmp_path / "a").read_bytes() == "é\nb\n".encode("utf-8-sig")


def test_a_link_and_the_permissions_outlast_the_writing(tmp_path):
    target, link = tmp_path / ("é" * 120), tmp_path / "link"
    target.touch(0o640)
    mode = target.stat().st_mode
    link.symlink_to(target)
    write_file(link, b"new")
    assert link.is_symlink() and (target.read_bytes(), target.stat().st_mode) == (b"new", mode)


def test_a_write_protected_file_a_folder_and_a_project_are_not_replaced(tmp_path):
    (tmp_path / "protected").touch(0o444)
    (tmp_path / "folder").mkdir()
    ProjectFile.create(tmp_path / "a.olfgui", Project()).close()
    (tmp_path / "a.olfgui").rename(tmp_path / "a.csv")
    for name, cause in [
        ("protected", "-protected"),
        ("folder", "a folder"),
        ("a.csv", "a.* project"),
    ]:
        with pytest.raises(InputError, match=cause):
            write_file(tmp_path / name, b"new")
    with pytest.raises(InputError, match="write-protected"), replacing(tmp_path / "protected"):
        pass


def test_a_killed_writers_draft_is_cleared_away_and_a_live_ones_is_not(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path / "theirs.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        draft = tmp_path / writer.stdout.readline().decode().strip()
        write_file(tmp_path / "ours.csv", b"")
        assert draft.read_text() == "half" and draft.parent.name.startswith(".theirs.csv.")
        writer.kill()
        writer.wait()
    write_file(tmp_path / "ours.csv", b"")
    assert [path.name for path in tmp_path.iterdir()] == ["ours.csv"]


def test_a_draft_of_the_same_program_is_not_cleared_away(tmp_path):
    with replacing(tmp_path / "a") as draft:
        draft.write_text("later")
        write_file(tmp_path / "a", b"earlier")
    assert (tmp_path / "a").read_text() == "later"
