"""A study's scale, names and outcomes, its parts joined, and all of it stored."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from olfgui.model.data import AmbiguousJoin, Profiles, Ratings, Scale, corrections, join_datasets
from olfgui.model.data.reading import Document, build_dataset
from olfgui.model.errors import InputError
from olfgui.model.project import Project, ProjectFile

WORDS = ["Sweet", "Sour", "Woody"]


def session(seed, products="ABCD", judges=range(1, 9)):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame([(j, p) for j in judges for p in products], columns=["Judge", "Product"])
    true = np.array([[(ord(p) * k) % 6 + 2 for k in (1, 2, 5)] for p in frame.Product])
    frame[WORDS] = (true + rng.normal(0, 0.7, true.shape)).clip(0, 10).round(1)
    return frame.assign(Liking=rng.integers(1, 10, len(frame)))


def dataset_of(frame, name="trial"):
    return build_dataset(Document.pasted(frame.to_csv(index=False), name))


@pytest.mark.parametrize("seed", range(20))
def test_slips_do_not_hide_each_other(seed):
    frame, rng = session(seed), np.random.default_rng(seed)
    assert not dataset_of(frame).problems
    rows = rng.choice(len(frame), 4, replace=False)
    frame.loc[rows, "Sour"] = [19, 28, 45, 77]
    dataset = dataset_of(frame)
    assert dataset.scale.high == 10
    assert set(np.flatnonzero(np.isnan(dataset.ratings.values[:, 1]))) == set(rows)


def test_a_value_is_put_back_and_the_scale_changed():
    frame = session(0)
    frame.loc[3, "Sweet"] = 45
    dataset = dataset_of(frame)
    back = replace(dataset, edits=corrections.with_value_put_back(dataset, (3, 0)))
    assert (back.ratings.values[3, 0], corrections.outcomes(back)) == (45, ["Put back"])
    assert corrections.with_scale(dataset, Scale(0, 100)).ratings.values[3, 0] == 45
    narrow = corrections.with_scale(dataset, Scale(0, 7))
    np.testing.assert_array_equal(narrow.ratings.values, frame[WORDS].mask(frame[WORDS] > 7))
    assert len(narrow.problems) == (frame[WORDS] > 7).sum().sum()


def test_any_cell_is_corrected_and_any_descriptor_renamed():
    dataset = dataset_of(session(0))
    dataset = replace(dataset, edits=corrections.with_excluded(dataset.edits, "sample", ["A"]))
    dataset = replace(dataset, edits=corrections.with_name(dataset, "descriptor", "Sour", "Acid"))
    cell = corrections.cell_as_read(dataset, 0, "Acid")
    dataset = replace(dataset, edits=corrections.with_value(dataset.edits, cell, 0.25))
    assert (cell, dataset.ratings.to_frame().Acid.iloc[0]) == ((1, 1), 0.25)
    with pytest.raises(InputError, match="Another descriptor"):
        corrections.with_name(dataset, "descriptor", "Acid", "sweet")


def test_sessions_join_by_name_whatever_their_order():
    first, second = session(0), session(1)
    shuffled = second.sample(frac=1, random_state=0).iloc[:, ::-1].rename(columns={"Sour": "sour"})
    joined = join_datasets([dataset_of(first, "one"), dataset_of(shuffled, "two")])
    expected = pd.concat([first, second]).groupby("Product")[WORDS].mean()
    np.testing.assert_allclose(joined.profiles.to_frame()[WORDS], expected)
    assert joined.ratings.replicates.levels == ("one", "two")
    assert joined.outcome_kinds == {"Liking": "liking"}


def test_parts_with_other_descriptors_fill_in_the_same_rows():
    frame = session(0)
    parts = [frame.drop(columns=["Woody", "Liking"]), frame[["Product", "Judge", "Woody"]][::-1]]
    joined = join_datasets(list(map(dataset_of, parts)))
    np.testing.assert_array_equal(joined.ratings.values, frame[WORDS])


def test_parts_that_disagree_are_asked_about():
    later = session(1).assign(Sweet=lambda frame: (frame.Sweet + 3).clip(0, 10))
    parts = [dataset_of(session(0), "fresh"), dataset_of(later, "aged")]
    with pytest.raises(AmbiguousJoin):
        join_datasets(parts)
    assert len(join_datasets(parts, "conditions").profiles.samples) == 8


def test_row_numbers_are_no_key():
    parts = [dataset_of(session(seed)[WORDS], f"part {seed}") for seed in (0, 1)]
    assert len(join_datasets(parts).profiles.samples) == 64


def test_tables_go_to_pandas_and_back():
    frame = session(0).drop(columns="Liking")
    ratings = Ratings.from_frame(frame, "Product", "Judge")
    again = Ratings.from_frame(ratings.to_frame())
    assert again.assessors.names() == frame.Judge.astype(str).tolist()
    np.testing.assert_array_equal(again.values, frame[WORDS])
    means = frame.groupby("Product")[WORDS].mean().rename_axis("sample")
    pd.testing.assert_frame_equal(Profiles.from_frame(means).to_frame(), means)


def test_all_of_it_is_stored_in_a_format_that_the_first_release_refuses(tmp_path):
    frame = session(0).assign(Comment="fine")
    frame.loc[3, "Sweet"] = 99
    dataset, path = dataset_of(frame), tmp_path / "study.olfgui"
    dataset = replace(dataset, edits=corrections.with_name(dataset, "descriptor", "Sour", "Acid"))
    with ProjectFile.create(path, Project()) as file:
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 1")
        file.save(Project({"key": dataset}, "key"))
    with ProjectFile.open(path) as file, closing(sqlite3.connect(path)) as database:
        stored = file.project.datasets["key"]
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
    assert (stored.edits, stored.columns) == (dataset.edits, dataset.columns)
