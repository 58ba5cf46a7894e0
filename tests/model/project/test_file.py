import json
import shutil
import sqlite3
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.edits import Edits
from olfgui.model.errors import InputError
from olfgui.model.project import (
    Project,
    ProjectFile,
    Record,
    closed_unnamed_projects,
    create_unnamed,
    database,
    is_unnamed,
    parts,
)
from tests.model.project.samples import described, run_sql, small_project


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "thé #1 50%?.olfgui"
    ProjectFile.create(path, small_project()).close()
    return path


def reopened(path):
    with ProjectFile.open(path) as file:
        return file.project


def test_one_file_holds_everything_and_can_be_moved(path, tmp_path):
    assert list(tmp_path.iterdir()) == [path]
    assert str(tmp_path).encode() not in path.read_bytes()
    moved = shutil.move(path, tmp_path / "elsewhere.olfgui")
    assert described(reopened(moved)) == described(small_project())


def test_every_field_of_a_dataset_is_saved():
    assert list(parts._DATASET_PARTS) == [field.name for field in fields(Dataset)]


def test_format_1_still_opens(tmp_path):
    run_sql(tmp_path / "old.olfgui", Path(__file__).with_name("format_1.sql").read_text())
    assert described(reopened(tmp_path / "old.olfgui")) == described(small_project())


def test_arrays_of_any_layout_come_back(path, monkeypatch):
    monkeypatch.setattr(database, "_CHUNK_BYTES", 7)
    grid = np.arange(24.0).reshape(2, 3, 4)
    arrays = {"turned": grid.T, "none": grid[:0], "one": np.array(3), "big": grid.astype(">f4")}
    project = Project().with_record("odd \ud800", "\0", Record({"text": "\ud800"}, arrays))
    ProjectFile.create(path, project).close()
    assert described(reopened(path)) == described(project)


def test_random_edits_saved_from_other_threads_all_come_back(path):
    random = np.random.default_rng(0)
    dataset = small_project().datasets["teas"]
    with ProjectFile.open(path) as file:
        seen = [file.project]
        for step in range(40):
            project, name = seen[-1], str(random.integers(3))
            key = random.choice(list(project.datasets) or [None])
            choices = [
                project.with_dataset(dataset),
                project.with_dataset(replace(dataset, edits=Edits(((0, 0, step),))), key),
                project.without_dataset(key),
                project.with_record("r", name, Record({}, {"x": random.random(step)})),
                project.without_record("r", name),
                seen[random.integers(len(seen))],
            ]
            seen.append(choices[random.integers(len(choices))])
            with ThreadPoolExecutor(1) as worker:
                worker.submit(file.save, seen[-1]).result()
            assert described(reopened(path)) == described(seen[-1])


def test_an_edit_does_not_write_the_ratings_again(path, monkeypatch):
    written = []
    monkeypatch.setattr(
        database,
        "encode",
        lambda address, part: written.append(part) or parts.encode(address, part),
    )
    with ProjectFile.open(path) as file:
        edited = replace(file.project.datasets["teas"], edits=Edits())
        file.save(file.project.with_dataset(edited, "teas"))
    assert [type(part).__name__ for part in written] == ["_Contents", "Edits"]


def test_removed_data_does_not_linger(path):
    secret = Record({"name": "confidential"}, {"x": np.frombuffer(b"confidential" * 9999, "u1")})
    size = path.stat().st_size
    with ProjectFile.open(path) as file:
        file.save(file.project.with_record("note", "confidential", secret))
        assert b"confidential" in path.read_bytes()
        file.save(file.project.without_record("note", "confidential"))
    assert b"confidential" not in path.read_bytes()
    assert path.stat().st_size < 2 * size


def test_a_newer_file_is_refused_untouched(path):
    run_sql(path, "PRAGMA user_version = 3; PRAGMA journal_mode = WAL")
    before = path.read_bytes()
    with pytest.raises(InputError, match="newer olfgui"):
        ProjectFile.open(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "spoil",
    [
        Path.unlink,
        lambda path: path.write_bytes(b""),
        lambda path: path.write_text("sample,sweet\n"),
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"4.32", b"4.33")),
        lambda path: run_sql(path, "PRAGMA application_id = 7"),
        lambda path: run_sql(path, "DELETE FROM chunks"),
        lambda path: run_sql(path, "DELETE FROM parts WHERE address LIKE '%edits%'"),
        lambda path: run_sql(
            path, "CREATE TRIGGER t AFTER INSERT ON revision BEGIN DELETE FROM parts; END"
        ),
    ],
)
def test_a_damaged_or_foreign_file_is_named(path, spoil):
    spoil(path)
    with pytest.raises(InputError, match="thé #1"):
        ProjectFile.open(path)
    assert set(path.parent.iterdir()) <= {path}


@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        ("as_read", '"<f8"', '"|O"'),
        ("as_read", '"<i8"', '"<f8"'),
        ("as_read", '["A", "B"]', '["A"]'),
        ("as_read", '"smoky", ', ""),
        ("as_read", '"ratings"', '"other"'),
        ("edits", "[2, 0, 4.32]", "[9, 0, 4.32]"),
        ("edits", "4.32", '"4.32"'),
    ],
)
def test_parts_are_validated_even_with_a_right_checksum(path, part, old, new):
    address = [json.dumps(["dataset", "teas", part])]
    with closing(sqlite3.connect(path)) as connection, connection:
        (text,) = connection.execute("SELECT json FROM parts WHERE address = ?", address).fetchone()
        chunks = connection.execute("SELECT bytes FROM chunks WHERE address = ?", address)
        text = text.replace(old, new)
        checksum = zlib.crc32(text.encode() + b"".join(chunk for (chunk,) in chunks))
        connection.execute("REPLACE INTO parts VALUES (?, ?, ?)", (*address, text, checksum))
    with pytest.raises(InputError, match="damaged"):
        ProjectFile.open(path)


def test_a_changed_byte_is_harmless_or_reported(path):
    whole, random = path.read_bytes(), np.random.default_rng(0)
    for position in random.choice(np.flatnonzero(np.frombuffer(whole, "u1")), 300):
        spoiled = bytearray(whole)
        spoiled[position] ^= random.integers(1, 256)
        path.write_bytes(spoiled)
        try:
            assert described(reopened(path)) == described(small_project())
        except InputError as error:
            assert path.name in str(error)


def test_a_file_replaced_from_outside_is_not_overwritten(path, tmp_path):
    with ProjectFile.open(path) as file:
        ProjectFile.create(tmp_path / "theirs.olfgui", Project()).close()
        (tmp_path / "theirs.olfgui").replace(path)
        with pytest.raises(InputError, match="changed elsewhere"):
            file.save(file.project.with_current("more"))
    assert not reopened(path).datasets


def test_save_as_brings_back_a_deleted_file_and_hands_over_to_a_new_one(path, tmp_path):
    file = ProjectFile.open(path)
    path.unlink()
    with pytest.raises(InputError, match="Save as"):
        file.save(Project())
    assert file.save_as(path, small_project()) is file
    with file.save_as(tmp_path / "new.olfgui", Project()), ProjectFile.open(path) as old:
        assert not old.read_only
        assert described(old.project) == described(small_project())


def test_unnamed_files_are_listed_once_nobody_holds_them(path):
    file = create_unnamed(small_project())
    assert is_unnamed(file.path) and not is_unnamed(path)
    ProjectFile.open(file.path).discard()
    assert closed_unnamed_projects() == []
    file.close()
    assert closed_unnamed_projects() == [file.path]
    file.discard()
    assert not list(file.path.parent.iterdir())


def test_importing_loads_no_heavy_library():
    code = "import sys, olfgui.model.project; print({'pandas', 'scipy', 'numba'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
