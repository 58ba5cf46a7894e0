"""Real kills, real write failures and real second processes."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

from olfgui.model.errors import InputError
from olfgui.model.project import Project, ProjectFile, Record, closed_unnamed_projects
from tests.model.project.samples import described, numbered, run_sql, small_project

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")
PRELUDE = """
import itertools, os, sys
from olfgui.model.errors import InputError
from olfgui.model.project import *
from tests.model.project.samples import numbered, small_project
path = sys.argv[1]
"""
SAVE_FOREVER = """
file = ProjectFile.open(path)
for number in itertools.count(file.project.records["numbered", "a"].fields["number"] + 1):
    file.save(numbered(file.project, number))
    print(number, flush=True)
"""


@contextmanager
def instance(code, path):
    """Another process, killed outright at the end of the block."""
    with subprocess.Popen(
        [sys.executable, "-c", PRELUDE + dedent(code), str(path)],
        cwd=Path(__file__).parents[3],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "work.olfgui"
    ProjectFile.create(path, numbered(small_project(), 0)).close()
    return path


def whole_number(project):
    number = project.records["numbered", "a"].fields["number"]
    assert described(project) == described(numbered(small_project(), number))
    return number


def kill_while_saving(path, delay):
    """Returns the last save that was confirmed, and whether the kill left one half done."""
    journal = Path(f"{path}-journal")
    with instance(SAVE_FOREVER, path) as writer:
        first = writer.stdout.readline()
        while not journal.exists() and writer.poll() is None:
            time.sleep(0.0005)
        time.sleep(delay)
        writer.kill()
        writer.wait()
        return int((first + writer.stdout.read()).split()[-1]), journal.exists()


def test_a_kill_loses_nothing_that_was_saved(path):
    interrupted = 0
    for delay in np.random.default_rng(0).uniform(0, 0.08, 12):
        confirmed, half_done = kill_while_saving(path, delay)
        interrupted += half_done
        with ProjectFile.open(path) as file:
            assert not file.read_only
            assert whole_number(file.project) in (confirmed, confirmed + 1)
    assert interrupted


@pytest.mark.parametrize("deleted", [False, True])
def test_the_journal_of_a_killed_save_does_not_spoil_the_next_file_of_that_name(path, deleted):
    assert any(kill_while_saving(path, 0.02)[1] for _ in range(10))
    if deleted:
        path.unlink()
    with ProjectFile.create(path, small_project()) as file:
        assert described(file.load()) == described(small_project())


def test_a_kill_during_save_as_leaves_the_old_file_or_the_new(path):
    code = """
    while True:
        ProjectFile.create(path, numbered(small_project(), 1)).close()
        print(flush=True)
    """
    for delay in (0.005, 0.02, 0.05):
        with instance(code, path) as writer:
            writer.stdout.readline()
            time.sleep(delay)
        with ProjectFile.open(path) as file:
            assert whole_number(file.project) == 1


@posix_only
@pytest.mark.parametrize("limit", [0, 3_000_000, 15_000_000])
def test_a_failed_write_keeps_the_last_save_and_can_be_tried_again(path, limit):
    code = f"""
    import resource
    file = ProjectFile.open(path)
    larger = numbered(file.project, 1, size=800_000)
    _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, most))
    for attempt in (file.save, lambda project: file.save_as(path, project)):
        try:
            attempt(larger)
            print("saved", flush=True)
        except InputError as error:
            print(error, flush=True)
    input()
    resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
    file.save(larger)
    file.close()
    """
    with instance(code, path) as writer:
        for _ in range(2):
            assert "work.olfgui: not saved: the disk is full" in writer.stdout.readline()
        with ProjectFile.open(path) as file:
            assert whole_number(file.project) == 0
        writer.communicate("\n")
    with ProjectFile.open(path) as file:
        assert described(file.project) == described(numbered(small_project(), 1, size=800_000))
    assert list(path.parent.iterdir()) == [path]


@pytest.fixture
def tiny_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", disk], check=True)


@pytest.mark.parametrize("free", [0, 10_000, 100_000, 250_000])
def test_a_full_disk_keeps_the_last_save(tiny_disk, free):
    path, filler = tiny_disk / "work.olfgui", tiny_disk / "filler"
    saved, larger = numbered(small_project(), 0, 5_000), numbered(small_project(), 1, 20_000)
    ProjectFile.create(path, saved).close()
    filler.write_bytes(bytes(shutil.disk_usage(tiny_disk).free - free))
    with ProjectFile.open(path) as file:
        for attempt in (file.save, lambda project: file.save_as(path, project)):
            with pytest.raises(InputError, match="not saved: the disk is full"):
                attempt(larger)
            assert described(file.load()) == described(saved)
        filler.unlink()
        file.save(larger)
        assert described(file.load()) == described(larger)
    assert list(tiny_disk.iterdir()) == [path]


def test_a_second_instance_reads_whole_saves_and_never_writes(path):
    with instance(SAVE_FOREVER + "    input()", path) as first:
        first.stdout.readline()
        second = ProjectFile.open(path)
        assert second.read_only and "another olfgui" in second.read_only_reason
        for attempt in (
            second.save,
            lambda project: second.save_as(path, project),
            lambda project: ProjectFile.create(path, project),
        ):
            with pytest.raises(InputError, match="another olfgui"):
                attempt(Project())
        for earlier in range(1, 5):
            print(file=first.stdin, flush=True)
            assert whole_number(second.load()) in (earlier, earlier + 1)
            assert int(first.stdout.readline()) == earlier + 1
        second.close()
        assert ProjectFile.open(path).read_only
    with ProjectFile.open(path) as third:
        assert not third.read_only


def test_a_second_window_in_one_process_does_not_free_the_lock(path):
    with ProjectFile.open(path):
        with ProjectFile.open(path) as second:
            assert second.read_only
        with instance("print(ProjectFile.open(path).read_only)", path) as other:
            assert other.communicate()[0].strip() == "True"


def test_unnamed_work_of_a_killed_instance_is_found():
    code = "file = create_unnamed(small_project()); print(flush=True); input()"
    with instance(code, "") as running:
        running.stdout.readline()
        assert closed_unnamed_projects() == []
    (found,) = closed_unnamed_projects()
    with ProjectFile.open(found) as file:
        assert described(file.project) == described(small_project())


@posix_only
@pytest.mark.parametrize(("folder_mode", "file_mode"), [(0o777, 0o444), (0o555, 0o666)])
def test_a_write_protected_file_or_folder_opens_read_only(path, folder_mode, file_mode):
    code = """
    if os.geteuid() == 0:
        os.setuid(65534)  # Root may write anywhere.
    file = ProjectFile.open(path)
    print(len(file.project.datasets), file.read_only_reason)
    try:
        ProjectFile.create(path, Project())
    except InputError as error:
        print(error)
    """
    with tempfile.TemporaryDirectory() as folder:  # Other users cannot reach tmp_path.
        protected = Path(shutil.copy(path, folder))
        protected.chmod(file_mode)
        Path(folder).chmod(folder_mode)
        with instance(code, protected) as user:
            opened, refused = user.communicate()[0].splitlines()
        assert opened.startswith("2 ") and "write-protected" in opened
        assert "write-protected" in refused
        assert protected.read_bytes() == path.read_bytes()


@pytest.fixture(scope="module")
def killed_saves(tmp_path_factory):
    """Folders as a kill in the middle of a save left them, each with a project and its journal."""
    folders = []
    for delay in (0, 0.01, 0.02, 0.04):
        path = tmp_path_factory.mktemp("killed") / "work.olfgui"
        ProjectFile.create(path, numbered(small_project(), 0)).close()
        shutil.copy(path, path.with_name("backup"))
        if any(kill_while_saving(path, delay)[1] for _ in range(5)):
            folders.append(path.parent)
    assert folders
    return folders


@pytest.mark.parametrize("backup", ["of this project", "of another", "of the first release"])
@pytest.mark.parametrize("protected", [False, True])
def test_a_backup_copied_over_a_killed_save_opens_whole(killed_saves, tmp_path, backup, protected):
    ProjectFile.create(tmp_path / "of another", small_project()).close()
    run_sql(tmp_path / "of the first release", Path(__file__).with_name("format_1.sql").read_text())
    for folder in killed_saves:
        path = shutil.copytree(folder, tmp_path / folder.name) / "work.olfgui"
        own = backup == "of this project"
        source = folder / "backup" if own else tmp_path / backup
        shutil.copyfile(source, path)
        path.chmod(0o444 if protected else 0o644)
        with ProjectFile.open(path) as file:
            expected = numbered(small_project(), 0) if own else small_project()
            assert described(file.project) == described(expected)
            assert file.read_only == Path(f"{path}-journal").exists() == protected
        assert path.read_bytes() == source.read_bytes()


def test_a_journal_that_turns_up_beside_an_open_project_is_not_played(killed_saves, path):
    with ProjectFile.open(path) as file:
        for number, folder in enumerate(killed_saves, 100):
            shutil.copy(folder / "work.olfgui-journal", path.parent)
            file.save(numbered(file.project, number))
            assert whole_number(file.load()) == number


def test_a_save_cut_between_any_two_pages_is_taken_back(tmp_path):
    """With parts that keep their size, only the revision shows that the file is half saved."""
    path, journal = tmp_path / "work.olfgui", tmp_path / "work.olfgui-journal"

    def notes(text):
        return Project(records={("note", str(n)): Record({"text": text * 900}) for n in range(20)})

    with ProjectFile.create(path, notes("a")) as file:
        before = path.read_bytes()
        file.save(notes("b"))
    after = path.read_bytes()
    path.write_bytes(before)
    with closing(sqlite3.connect(path)) as database:  # A journal with every page of `before`.
        database.executescript(
            "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; BEGIN; PRAGMA user_version = 1;"
            "DELETE FROM parts; DELETE FROM revision"
        )
        pages = journal.read_bytes()
    for cut in range(0, len(after), 4096):
        for torn in (after[:cut] + before[cut:], before[:cut] + after[cut:]):
            path.write_bytes(torn)
            journal.write_bytes(pages)
            with ProjectFile.open(path) as file:
                assert described(file.project) in (described(notes("a")), described(notes("b")))


def test_opening_clears_away_what_a_killed_save_as_left(path):
    code = """
    from olfgui.model.project import database
    write_parts = database._write_parts
    database._write_parts = lambda *given: (write_parts(*given), print(flush=True), input())
    ProjectFile.create(path, numbered(small_project(), 1))
    """
    with instance(code, path.with_name("copy.olfgui")) as writer:
        writer.stdout.readline()
        during = set(path.parent.iterdir())
        ProjectFile.open(path).close()
        assert set(path.parent.iterdir()) == during > {path}
    ProjectFile.open(path).close()
    assert list(path.parent.iterdir()) == [path]
