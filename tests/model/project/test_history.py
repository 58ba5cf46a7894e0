from dataclasses import replace

import numpy as np
import pytest

from olfgui.model.project import History, Project, Record
from tests.model.project.samples import small_dataset, small_project


def test_added_datasets_get_their_own_key_and_name():
    project = Project()
    for _ in range(3):
        project = project.with_dataset(small_dataset())
    assert [data.name for data in project.datasets.values()] == ["Teas", "Teas (2)", "Teas (3)"]
    first, *_, last = project.datasets
    renamed = project.with_dataset(replace(project.datasets[first], name="Green"), first)
    assert list(renamed.datasets) == list(project.datasets)
    assert (renamed.current, renamed.datasets[first].name) == (last, "Green")
    assert project.without_dataset(last).with_dataset(small_dataset()).current != last


def test_records_go_with_their_dataset():
    project = small_project().with_record("grid", "teas/ridge", Record()).without_dataset("teas")
    assert list(project.records) == [("not yet invented", "x")]
    assert project.current == "more"
    assert project.without_dataset("more").current is None
    assert not project.without_record("not yet invented", "x").records


def test_a_record_keeps_copies_and_refuses_what_cannot_be_saved():
    array, names = np.zeros(2), ["a"]
    record = Record({"names": names, "count": np.int64(2)}, {"x": array})
    array[0], names[0] = 1, "b"
    assert record.fields == {"names": ["a"], "count": 2}
    assert not record.arrays["x"].any()
    for fields, arrays in [({"set": {1}}, {}), ({}, {"x": np.array([None])})]:
        with pytest.raises(TypeError):
            Record(fields, arrays)


def slide(history, value, merge_key=None):
    project = history.project.with_record("setting", "slider", Record({"value": value}))
    history.apply(project, f"Set {value}", merge_key)


def slider(project):
    return project.records.get(("setting", "slider"), Record()).fields.get("value")


def test_undo_and_redo_walk_the_steps():
    history = History()
    assert (history.undo_label, history.redo_label, slider(history.undo())) == (None, None, None)
    for value in (1, 2, 3):
        slide(history, value)
    assert [slider(history.undo()), slider(history.undo()), slider(history.redo())] == [2, 1, 2]
    assert (history.undo_label, history.redo_label) == ("Set 2", "Set 3")
    slide(history, 4)
    assert (history.redo_label, slider(history.redo()), slider(history.undo())) == (None, 4, 2)


def test_a_drag_is_one_step_but_does_not_merge_across_an_undo():
    history = History()
    for value, drag in [(1, "first"), (2, "first"), (3, "second"), (4, "second")]:
        slide(history, value, drag)
    assert slider(history.undo()) == 2
    slide(history, 5, "second")
    assert [slider(history.undo()), slider(history.undo())] == [2, None]


def test_an_amendment_survives_undo_and_keeps_redo():
    history = History()
    slide(history, 1)
    slide(history, 2)
    history.undo()
    history.amend(lambda project: project.with_record("result", "x", Record()))
    assert (history.undo_label, history.redo_label) == ("Set 1", "Set 2")
    for project in (history.project, history.redo(), history.undo(), history.undo()):
        assert ("result", "x") in project.records


def test_an_amendment_skips_snapshots_without_its_dataset():
    history = History()
    key = history.apply(Project().with_dataset(small_dataset()), "Import").current
    history.amend(lambda project: project.with_record("result", key, Record()))
    history.amend(lambda project: project.with_current(key))
    assert not history.undo().records
    assert ("result", key) in history.redo().records
    with pytest.raises(KeyError):
        history.amend(lambda project: project.with_current("never there"))
