from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from olfgui.model.data.edits import Edits
from olfgui.model.data.problems import MOST_LISTED


def of_kind(dataset, kind):
    return [problem for problem in dataset.problems if problem.kind == kind]


def with_cell(frame, row, column, value):
    changed = frame.astype({column: object})
    changed.loc[row, column] = value
    return changed


@pytest.mark.parametrize("cell", ["ca. 5", "#REF!", "inf", "4..5"])
@pytest.mark.parametrize("copies", [1, 6])
def test_a_bad_cell_is_blank_and_listed(cell, copies, panel, read):
    long = pd.concat(
        [panel.assign(Rep=panel.Rep + 2 * n) for n in range(copies)], ignore_index=True
    )
    row = len(long) - 3
    dataset = read(with_cell(long, row, "Rose", cell))
    [problem] = dataset.problems
    assert (problem.kind, problem.row, problem.column) == ("bad cell", row, 1)
    assert str(problem).startswith(f'row {row + 2}, column E (Rose): "{cell}"')
    assert np.argwhere(np.isnan(dataset.ratings.values)).tolist() == [[row, 1]]


def test_a_bad_cell_of_a_long_table_has_its_own_row(panel, read):
    long = panel.melt(["Judge", "Product", "Rep"], var_name="Attribute")
    [problem] = read(with_cell(long, 60, "value", "?")).problems
    assert (problem.place, problem.row, problem.column) == ("row 62, column E (Rose)", 4, 1)


@pytest.mark.parametrize("value", [55, 999, -99, -1])
def test_a_value_off_the_scale_is_listed_and_in_no_mean(value, panel, read):
    dataset = read(with_cell(panel, 7, "Smoke", value))
    assert [(p.kind, p.row, p.column) for p in dataset.problems] == [("outlier", 7, 2)]
    assert dataset.as_read.values[7, 2] == value
    assert np.isnan(dataset.ratings.values[7, 2])


@pytest.mark.parametrize("seed", range(10))
def test_sparse_skewed_percentages_have_no_outliers(seed, read):
    rng = np.random.default_rng(seed)
    shape = (rng.choice([1, 5, 100]), 60)
    values = 100 * rng.beta(0.3, 8, shape) * (rng.random(shape) < 0.7)
    values[0, 3] = 90
    assert not of_kind(read(pd.DataFrame(values.round(2)).add_prefix("d")), "outlier")


def test_an_exact_repeat_is_set_aside_and_can_be_put_back(panel, read):
    dataset = read(pd.concat([panel, panel[3:4], panel[5:6].assign(Rose=1)]))
    assert [problem.row for problem in of_kind(dataset, "duplicate row")] == [56, 57]
    assert dataset.edits.dropped_rows == {56}
    assert len(dataset.ratings.values) == 57
    assert len(replace(dataset, edits=Edits()).ratings.values) == 58


@pytest.mark.parametrize(
    ("column", "axis", "right", "wrong"),
    [("Product", "sample", "Brío", "brio"), ("Product", "sample", "Dune", "Dunne"),
     ("Judge", "assessor", "Kat", "K_at")],
)  # fmt: skip
def test_similar_names_are_reported_and_kept_apart(column, axis, right, wrong, panel, read):
    dataset = read(with_cell(panel, (panel[column] == right).idxmax(), column, wrong))
    [problem] = of_kind(dataset, "similar names")
    assert (problem.axis, problem.names) == (axis, (right, wrong))
    assert wrong in getattr(dataset.ratings, axis + "s").levels


def test_codes_that_were_rated_side_by_side_are_different(panel, read):
    assert not read(panel.replace({"Alba": "OCm", "Cru": "ocM"})).problems
    assert not read("name,a,b\n(+)-carvone,1,2\n(-)-carvone,3,4\nx 1.5,1,3\nx 15,2,3\n").problems


def test_problems_do_not_name_assessors(panel, read):
    spoiled = with_cell(with_cell(panel, 0, "Rose", "ask Kbt"), 1, "Rose", "a@example.org")
    dataset = read(pd.concat([with_cell(spoiled, 2, "Clove", 500), panel[9:10]]))
    said = " ".join(map(str, dataset.problems))
    assert len(dataset.problems) == 4
    assert not [name for name in [*panel.Judge, "@"] if name in said]


def test_a_row_without_its_sample_is_set_aside(panel, read):
    dataset = read(with_cell(panel, 4, "Product", ""))
    assert dataset.edits.dropped_rows == {4}
    assert len(dataset.profiles.samples) == 4


def test_the_list_is_capped(read):
    rows = "".join(f"s{row},{'?' if row % 3 == 1 else 2.5},3\n" for row in range(390))
    dataset = read("name,a,b\n" + rows)
    assert len(of_kind(dataset, "bad cell")) == MOST_LISTED
    assert f"{130 - MOST_LISTED} more bad cells" in str(dataset.problems[-1])
