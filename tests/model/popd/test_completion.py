import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from olfgui.model import popd
from olfgui.model.data.demo import demo_panel
from olfgui.model.data.edits import Edits
from olfgui.model.data.scale import Scale
from olfgui.model.errors import InputError
from tests.tables import dataset_of, families

VALUES = families(440, noise=0.3).clip(0, 10)


def vocabulary_from(dataset, **settings):
    study = popd.OptimizedStudy(popd.usable_part(dataset.profiles))
    return popd.vocabulary_of(dataset, study.select(popd.OptimizedSettings(**settings)))


def short_ratings(vocabulary, values):
    columns = [vocabulary.ballot.index(name) for name in vocabulary.primary]
    return dataset_of(values[:, columns], vocabulary.primary, name="new")


@pytest.fixture(scope="module")
def vocabulary():
    return vocabulary_from(dataset_of(VALUES[:40]))


def test_rated_values_return_untouched_and_the_rest_are_close(vocabulary):
    new = VALUES[40:]
    full = popd.complete(vocabulary, short_ratings(vocabulary, new))
    assert full.descriptors == vocabulary.ballot and full.predicted.sum() == 8
    np.testing.assert_array_equal(full.values[:, ~full.predicted], new[:, ~full.predicted])
    assert np.abs(full.values - new)[:, full.predicted].mean() < 0.45
    assert full.unlike.mean() < 0.05


@pytest.mark.parametrize("products", [12, 40])
def test_intervals_cover_as_stated(products):
    covered = []
    for seed in range(4):
        values = families(products + 200, seed, noise=0.3)
        vocabulary, new = vocabulary_from(dataset_of(values[:products])), values[products:]
        full = popd.complete(vocabulary, short_ratings(vocabulary, new))
        covered.append(((full.low <= new) & (new <= full.high))[:, full.predicted].mean())
    assert 0.9 < np.mean(covered) < 0.985


def test_predictions_stay_within_the_scale_and_a_stranger_is_flagged(vocabulary):
    new = np.vstack([VALUES[50], np.full(13, 10.0), np.zeros(13)])
    full = popd.complete(vocabulary, short_ratings(vocabulary, new))
    assert np.nanmin(full.low) == 0 and np.nanmax(full.high) == 10
    assert full.unlike.tolist() == [False, True, True]
    assert "Unlike" in full.remarks[1] and not full.remarks[0]


def test_a_rating_off_the_scale_is_remarked_on(vocabulary):
    new = VALUES[40:42].copy()
    new[1, 12] = 77
    remarks = popd.complete(vocabulary, short_ratings(vocabulary, new)).remarks
    assert remarks[0] == "" and remarks[1].startswith("Check the scale: d12 has 77")


def test_columns_go_by_name_not_by_place(vocabulary):
    plain = short_ratings(vocabulary, VALUES[40:45])
    names = [f" {name.upper()}" for name in vocabulary.primary[::-1]] + ["liking"]
    turned = dataset_of(np.column_stack([plain.as_read.values[:, ::-1], range(5)]), names)
    full = popd.complete(vocabulary, turned)
    np.testing.assert_array_equal(full.values, popd.complete(vocabulary, plain).values)
    assert "liking" in full.notes[0]


def test_a_missing_column_is_named(vocabulary):
    lacking = dataset_of(VALUES[:3, :4], vocabulary.primary[:-1], name="new")
    with pytest.raises(InputError, match=r"new\.csv: the vocabulary needs d12,"):
        popd.complete(vocabulary, lacking)


def test_a_blank_is_not_a_zero(vocabulary):
    new = VALUES[[60, 60, 60]]
    new[1, :4], new[2, 4:] = np.nan, np.nan
    full = popd.complete(vocabulary, short_ratings(vocabulary, new))
    width, own_family = full.high - full.low, np.flatnonzero(full.predicted)[0]
    assert 3.5 < full.values[1, own_family] < 6.5
    assert width[1, own_family] > 3 * width[0, own_family]
    assert full.low[1, own_family] < VALUES[60, own_family] < full.high[1, own_family]
    assert "without the blank" in full.remarks[1]
    assert np.isnan(full.values[2, full.predicted]).all() and "Not completed" in full.remarks[2]


def test_assessors_are_averaged_and_what_was_rated_is_not_predicted():
    demo = demo_panel()
    full = popd.complete(vocabulary_from(demo, count=3), demo)
    np.testing.assert_array_equal(full.values, demo.profiles.values)
    assert full.demo and not full.predicted.any()


def test_a_saved_vocabulary_predicts_the_same_and_names_no_sample(vocabulary, tmp_path):
    path, ratings = tmp_path / "v.json", short_ratings(vocabulary, VALUES[40:45])
    popd.save_vocabulary(path, vocabulary)
    before, after = (popd.complete(v, ratings) for v in (vocabulary, popd.load_vocabulary(path)))
    np.testing.assert_array_equal(before.high, after.high)
    assert "s17" not in path.read_text(encoding="utf-8")


def test_a_vocabulary_of_format_1_still_opens():
    vocabulary = popd.load_vocabulary(Path(__file__).with_name("vocabulary-1.json"))
    assert (vocabulary.primary, vocabulary.redundant) == (("lemon", "smoky"), ("citrus",))
    full = popd.complete(vocabulary, dataset_of(np.array([[4.0, 3.0]]), ["lemon", "smoky"]))
    assert full.values[0] == pytest.approx([5, 4, 3], abs=0.2)  # Citrus is lemon plus one.


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "newer olfgui"),
        ({"format": "other"}, "not a vocabulary"),
        ({"profiles": [[1.0]]}, "damaged"),
        ({"primary": ["d0"]}, "edited"),
        ({"r": None}, "damaged"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(vocabulary, tmp_path, change, cause):
    path = tmp_path / "v.json"
    popd.save_vocabulary(path, vocabulary)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(InputError, match=cause):
        popd.load_vocabulary(path)


def test_the_scale_is_the_studys():
    dataset = replace(dataset_of(families(20)), edits=Edits(scale=Scale(0, 15)))
    selection = popd.OptimizedStudy(popd.usable_part(dataset.profiles)).select()
    assert popd.vocabulary_of(dataset, selection).scale == Scale(0, 15)
