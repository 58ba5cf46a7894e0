from dataclasses import replace

import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from olfgui.model.data import corrections
from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.edits import Edits, apply_edits
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.errors import InputError


def factor(names):
    levels = tuple(dict.fromkeys(names.split()))
    return Factor(levels, np.array([levels.index(name) for name in names.split()]))


def spelled(names):
    return " ".join(names.levels[code] for code in names.codes)


def merges(axis, *links):
    return tuple((axis, *link.split(">")) for link in links)


PANEL = Ratings(
    "ratings",
    factor("A B C A B C"),
    ("rose", "Rose", "mint"),
    np.array([[1, nan, 7], [2, 4, 8], [nan, 3, 9], [4, nan, 6], [nan, nan, 5], [6, nan, 4]]),
    factor("Ann Ann ann Bo Bo Bo"),
    factor("1 1 1 2 2 2"),
    smiles=("CCO", "", "CCC"),
    identities=("ethanol", "", "propane"),
)
NAMES = Problem("similar names", "", axis="assessor", names=("Ann", "ann"))
CELL = Problem("outlier", "", row=2, column=2)


def state(edits, problem, **options):
    return corrections.outcomes(Dataset("panel", Source("p"), PANEL, (problem,), edits), **options)[
        0
    ]


def test_cells_and_rows_count_in_the_ratings_as_read():
    before = PANEL.values.copy()
    edits = Edits(
        cells=((4, 2, 0.5), (5, 2, None)),
        dropped_rows=frozenset({1}),
        excluded=frozenset({("descriptor", "Rose"), ("sample", "A")}),
    )
    edited = apply_edits(PANEL, edits)
    assert_array_equal(edited.values, [[nan, 9], [nan, 0.5], [6, nan]])
    assert (spelled(edited.samples), spelled(edited.assessors)) == ("C B C", "ann Bo Bo")
    assert (edited.assessors.levels, edited.smiles) == (("ann", "Bo"), ("", "CCC"))
    assert_array_equal(PANEL.values, before)


@pytest.mark.parametrize(
    ("links", "name"),
    [
        (("A>B", "B>C"), "C"),
        (("B>C", "A>B"), "C"),
        (("A>B", "A>C"), "C"),
        (("A>B", "B>C", "C>A"), "C"),
        (("A>B", "B>new", "C>A"), "new"),
    ],
)
def test_chains_forks_and_circles_of_merges_end_in_one_name(links, name):
    edited = apply_edits(PANEL, Edits(merged=merges("sample", *links)))
    assert edited.samples.levels == (name,)
    assert len(edited.values) == 6 and len(edited.smiles) == len(edited.identities) == 1


def test_excluding_a_merged_name_excludes_all_its_spellings():
    edits = corrections.with_excluded(
        Edits(merged=merges("assessor", "ann>Ann")), "assessor", ["ann"]
    )
    assert edits.excluded == {("assessor", "Ann")}
    edited = apply_edits(PANEL, edits)
    assert (spelled(edited.assessors), edited.replicates.levels) == ("Bo Bo Bo", ("2",))


def test_merged_descriptors_are_the_mean_of_whichever_were_rated():
    edited = apply_edits(PANEL, Edits(merged=merges("descriptor", "rose>Rose")))
    assert edited.descriptors == ("Rose", "mint")
    assert_array_equal(edited.values[:, 0], [1, 3, 3, 4, nan, 6])


@pytest.mark.parametrize("dtype", [np.float64, np.uint8])
def test_merged_tags_stay_whole_ticks(dtype):
    ticks = np.array([[1, 0, 0], [0, 0, 1], [0, 1, 0]], dtype)
    tags = Ratings("tags", factor("a A B"), ("rose", "Rose", "mint"), ticks)
    edits = Edits(merged=merges("descriptor", "Rose>rose") + merges("sample", "a>A"))
    assert_array_equal(Dataset("t", Source("t"), tags, (), edits).profiles.values, [[1, 1], [1, 0]])


def test_a_merged_sample_takes_a_structure_from_the_spelling_that_has_one():
    edited = apply_edits(PANEL, Edits(merged=merges("sample", "C>B")))
    assert (edited.smiles, edited.identities) == (("CCO", "CCC"), ("ethanol", "propane"))


def test_merging_two_substances_keeps_all_their_samples_on_one_side_of_a_split():
    doses = Ratings(
        "profiles",
        factor("x1 y1 x2 y2 z"),
        ("rose",),
        np.arange(5.0)[:, None],
        smiles=("X", "Y", "X", "Y", "Z"),
        identities=("x", "y", "x", "y", "z"),
    )
    edited = apply_edits(doses, Edits(merged=merges("sample", "x1>y1")))
    assert edited.samples.levels == ("y1", "x2", "y2", "z")
    assert (edited.smiles, edited.identities) == (("Y", "X", "Y", "Z"), ("y", "y", "y", "z"))


def test_what_an_edit_leaves_alone_is_shared():
    renamed = apply_edits(PANEL, Edits(merged=merges("assessor", "ann>Ann")))
    narrower = apply_edits(PANEL, Edits(excluded=frozenset({("descriptor", "mint")})))
    mended = apply_edits(PANEL, Edits(cells=((0, 0, 2.0),)))
    assert np.shares_memory(renamed.values, PANEL.values)
    assert np.shares_memory(narrower.values, PANEL.values)
    assert not np.shares_memory(mended.values, PANEL.values)
    assert mended.samples is PANEL.samples and mended.assessors is PANEL.assessors
    assert mended.identities is PANEL.identities and renamed.replicates is PANEL.replicates


@pytest.mark.parametrize("axis", ["sample", "assessor", "descriptor"])
def test_excluding_everything_leaves_empty_profiles(axis):
    dataset = Dataset("panel", Source("p"), PANEL)
    edits = corrections.with_excluded(Edits(), axis, corrections.names_on(dataset, axis))
    assert replace(dataset, edits=edits).profiles.values.size == 0


def test_a_cell_has_one_mend_which_can_be_taken_back():
    edits = corrections.with_cell(corrections.with_cell(Edits(), CELL, None), CELL, 0.9)
    assert (edits.cells, state(edits, CELL)) == (((2, 2, 0.9),), "Mended to 0.9")
    assert corrections.taken_back(edits, CELL) == Edits()
    assert (state(Edits(), CELL), state(Edits(), CELL, accepted={0})) == (
        corrections.OPEN,
        corrections.KEPT,
    )
    without_her = corrections.with_excluded(
        corrections.with_merge(Edits(), NAMES, "Ann"), "assessor", ["Ann"]
    )
    assert state(without_her, CELL) == "Its assessor is excluded"


@pytest.mark.parametrize("spelling", ["Ann", "ann"])
def test_neither_a_merge_nor_its_end_brings_back_an_excluded_assessor(spelling):
    edits = corrections.with_merge(
        corrections.with_excluded(Edits(), "assessor", ["Ann"]), NAMES, spelling
    )
    assert apply_edits(PANEL, edits).assessors.levels == ("Bo",)
    assert "Ann" not in apply_edits(PANEL, corrections.taken_back(edits, NAMES)).assessors.levels


def test_a_merge_replaces_the_exclusion_of_a_rare_spelling():
    edits = corrections.with_only(Edits(), NAMES, "Ann")
    assert state(edits, NAMES) == "Excluded ann"
    edits = corrections.with_merge(edits, NAMES, "Ann")
    assert edits == Edits(merged=merges("assessor", "ann>Ann"))
    assert state(edits, NAMES, labels={"Ann": "Assessor 1"}) == "Merged into Assessor 1"


def test_typed_ratings():
    assert [corrections.typed_rating(text, "ratings") for text in ("4,5", " 43.2% ")] == [4.5, 43.2]
    for text, kind in [("", "ratings"), ("inf", "ratings"), ("4,5,6", "ratings"), ("2", "cata")]:
        with pytest.raises(InputError):
            corrections.typed_rating(text, kind)
