import random
import tracemalloc
import weakref
from dataclasses import replace

import numpy as np
import pytest

from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.edits import Edits
from olfgui.model.data.ratings import Factor, Ratings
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


def test_undo_and_redo_retrace_the_steps():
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


@pytest.mark.parametrize("seed", range(30))
def test_history_agrees_with_a_plain_list_of_every_state(seed):
    rng, dataset = random.Random(seed), small_dataset()
    history, states, at, last_drag, keys = History(), [Project()], 0, None, []

    def content(project):
        numbers = {key: record.fields["n"] for key, record in project.records.items()}
        return list(project.datasets), project.current, numbers

    for number in range(120):
        project, record = history.project, Record({"n": number})
        own = rng.choice(["a", "b", *project.datasets])
        action = rng.choice(["edit", "edit", "undo", "redo", "result"])
        if action == "edit":
            edited = rng.choice(
                [
                    project.with_dataset(dataset),
                    project.without_dataset(project.current),
                    project.with_record("r", own, record),
                    project.without_record("r", own),
                ]
            )
            drag = rng.choice([None, "drag"])
            history.apply(edited, "edit", drag)
            if edited is not project:
                at += drag is None or drag != last_drag
                # A copy, so that the history cannot lean on a state that this test keeps alive.
                states[at:], last_drag = [replace(edited)], drag
                keys += [key for key in edited.datasets if key not in keys]
        elif action == "result":
            name = rng.choice(["a", *keys])
            change = rng.choice(
                [
                    lambda p, name=name, record=record: p.with_record("r", name, record),
                    lambda p, name=name: p.without_record("r", name),
                    lambda p, name=name: p.with_record("r", name, Record({"n": len(p.records)})),
                ]
            )
            history.amend(change)
            states = [change(s).without_records_of(set(keys) - set(s.datasets)) for s in states]
        else:
            getattr(history, action)()
            at, last_drag = min(max(at + (1 if action == "redo" else -1), 0), len(states) - 1), None
        assert content(history.project) == content(states[at])


def test_undo_puts_a_removed_record_back_in_its_place():
    history = History(Project(records={("label", name): Record() for name in "abc"}))
    history.apply(history.project.without_record("label", "a"), "Remove")
    history.amend(lambda project: project.with_record("label", "d", Record()))
    assert [name for _, name in history.undo().records] == list("abcd")


def test_a_result_is_stored_once_and_frees_the_one_it_replaces():
    history, results = History(), []

    def store(project):
        results.append(weakref.ref(record := Record()))
        return project.with_record("result", "x", record)

    for value in range(20):
        slide(history, value)
        history.amend(store)
    assert [result() is not None for result in results] == [False] * 19 + [True]


def memory_kept_by(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def test_undo_keeps_no_copy_of_the_table_for_each_edit():
    values = np.ones((500, 200))
    samples = Factor(tuple(map(str, range(500))), np.arange(500))
    ratings = Ratings("ratings", samples, tuple(map(str, range(200))), values)
    history = History(Project({"k": Dataset("Large", Source("a.csv"), ratings)}, "k"))

    def edit():
        for value in range(30):
            edited = replace(history.project.datasets["k"], edits=Edits(((0, 0, value),)))
            history.apply(history.project.with_dataset(edited, "k"), "Edit")
            assert edited.profiles is edited.profiles

    assert memory_kept_by(edit) < 8 * values.nbytes
    assert [history.undo().datasets["k"].ratings.values[0, 0] for _ in range(29)][-1] == 0
    table = weakref.ref(ratings)
    history = ratings = None
    assert table() is None


def test_undo_keeps_no_list_of_the_records_for_each_edit():
    history = History(Project(records={("run", str(n)): Record() for n in range(2000)}))
    one_edit = memory_kept_by(lambda: slide(history, 0))
    assert memory_kept_by(lambda: [slide(history, value) for value in range(40)]) < 3 * one_edit
