from datetime import UTC, datetime, timedelta

import pytest

from olfgui.model.errors import InputError
from olfgui.model.project import Project, ProjectFile, Record, backups, list_backups, write_backup
from tests.model.project.samples import described, small_project


@pytest.fixture
def path(tmp_path):
    return tmp_path / "thé [1].olfgui"


def test_a_backup_says_what_it_holds_and_is_made_once_for_a_revision(path):
    for _ in range(2):
        write_backup(path, small_project(), "one")
    (backup,) = list_backups(path)
    assert abs(backup.time - datetime.now(UTC)) < timedelta(minutes=5)
    assert (backup.outline.dataset_names, backup.outline.corrections) == (("Teas", "More"), 10)
    assert backup.outline.record_counts == {"vocabulary": 1, "not yet invented": 1}
    assert described(backup.load()) == described(small_project())
    assert list_backups(path.parent / "elsewhere" / path.name) == []


def test_the_newest_and_the_last_of_earlier_days_are_kept(path, monkeypatch):
    class Clock(datetime):
        @classmethod
        def now(cls, zone=None):
            return now.astimezone(zone)

    monkeypatch.setattr(backups, "datetime", Clock)
    for day in (1, 2, 3, 10, 11, 20):
        for hour in range(9, 15):
            now = datetime(2026, 3, day, hour)
            write_backup(path, Project(), str(now))
    times = [(backup.time.day, backup.time.hour) for backup in list_backups(path)]
    assert times == [(20, 14), (20, 13), (20, 12), (20, 11), (11, 14), (10, 14), (3, 14), (2, 14)]
    now = datetime(2001, 1, 1)  # The computer's clock has lost its battery.
    write_backup(path, Project(), "latest")
    assert list_backups(path)[-1].time.year == 2001


def test_only_the_projects_used_last_keep_their_backups(tmp_path, monkeypatch):
    monkeypatch.setattr(backups, "BACKED_UP_PROJECTS", 2)
    for name in "abac":
        write_backup(tmp_path / name, Project(), name)
    assert [len(list_backups(tmp_path / name)) for name in "abc"] == [1, 0, 1]


def test_a_damaged_backup_is_left_out_or_refused(path):
    for revision in "ab":
        write_backup(path, small_project(), revision)
    newer, older = list_backups(path)
    older.path.write_bytes(b"")
    newer.path.write_bytes(newer.path.read_bytes().replace(b"CCO", b"CCC"))
    assert list_backups(path) == [newer]
    with pytest.raises(InputError, match="damaged"):
        newer.load()


def test_restoring_keeps_each_earlier_file_with_its_journal_and_the_run_logs(path):
    with ProjectFile.create(path, Project()) as file:
        file.logbook.append("run", b"readings")
    path.write_bytes(b"damaged")
    path.with_name(f"{path.name}-journal").write_bytes(b"journal")
    with ProjectFile.lock(path) as file:
        first = file.restore(small_project())
        assert list(file.logbook.unsaved_logs()) == [("run", [b"readings"])]
        second = file.restore(Project())
        file.save(file.project.with_record("note", "a", Record()))
    assert first.read_bytes() == b"damaged"
    assert first.with_name(f"{first.name}-journal").read_bytes() == b"journal"
    with ProjectFile.open(second) as before, ProjectFile.open(path) as after:
        assert described(before.project) == described(small_project())
        assert list(after.project.records) == [("note", "a")]
        with pytest.raises(InputError, match="another olfgui"):
            ProjectFile.lock(path)
