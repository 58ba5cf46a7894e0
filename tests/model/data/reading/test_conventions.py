"""The habits of other labs: their words, their designs and their tables of means."""

import numpy as np
import pytest

from olfgui.model.data.reading import AmbiguousFile
from olfgui.model.errors import InputError

KEYS = ["Judge", "Product", "Rep"]


@pytest.fixture
def means(panel):
    return panel.drop(columns=["Judge", "Rep"]).groupby("Product").mean().round(2)


@pytest.mark.parametrize(
    "names",
    [
        {"Judge": "Jury"},
        {"Judge": "Panel"},
        {"Judge": "Subject # (this study)"},
        {"Product": "Treatment"},
        {"Product": "Batch"},
    ],
)
def test_words_that_have_another_role_elsewhere(names, panel, read, assert_is_panel):
    assert_is_panel(read(panel.rename(columns=names)))


def test_a_replicate_that_takes_several_sessions(panel, read, assert_is_panel):
    sessions = panel.drop(columns="Rep").assign(Session=panel.index % 8 // 2 + 1)
    assert_is_panel(read(sessions))
    again = read(sessions.iloc[[*sessions.index, 0]])
    assert [problem.kind for problem in again.problems] == ["duplicate row"]


def test_a_sample_code_that_changes_with_the_replicate(panel, read, assert_is_panel):
    codes = 100 + 37 * panel.Product.factorize()[0] + panel.Rep
    assert_is_panel(read(panel.rename(columns={"Product": "Wine"}).assign(Sample=codes)))


@pytest.mark.parametrize("name", ["id_{}", "{} ideal", "{} SD"])
def test_ideals_and_spreads_are_not_descriptors(name, panel, read, assert_is_panel):
    assert_is_panel(read(panel.join(panel.iloc[:, 3:].rename(columns=name.format))))


def test_intensity_goes_with_pleasantness_in_any_column(panel, read, assert_is_panel):
    panel = panel.assign(Pleasantness=panel.Rose)
    panel.insert(3, "Intensity", panel.Smoke)
    assert_is_panel(read(panel))
    long = panel.melt([*KEYS, "Intensity", "Pleasantness"], value_name="Score")
    assert_is_panel(read(long))


def test_descriptors_rated_in_words_are_reported(panel, read):
    assert '"Sweet"' in str(read(panel.assign(Sweet="just right")).problems[-1])


def test_long_tables_with_other_names(panel, read, assert_is_panel):
    assert_is_panel(read(panel.melt(KEYS, var_name="Item", value_name="Intensity")))
    long = panel.melt(KEYS)
    numbered = read(long.assign(variable=long.variable.factorize()[0] + 1))
    assert numbered.ratings.descriptors == tuple("12345")
    with pytest.raises(AmbiguousFile) as raised:
        read(panel.melt(KEYS, var_name="Item", value_name="Y"))
    assert raised.value.question.answers[0].option == '--descriptor "Item"'


def test_a_column_for_each_replicate(panel, read, assert_is_panel):
    long = panel.melt(KEYS).pivot(index=["Judge", "Product", "variable"], columns="Rep")
    assert_is_panel(read(long["value"].add_prefix("Rep ").reset_index()))


def test_a_block_of_columns_for_each_assessor(panel, read, assert_is_panel):
    panel = panel.assign(Judge=panel.Judge.factorize()[0] + 1)
    blocks = panel.pivot(index=["Product", "Rep"], columns="Judge")
    blocks.columns = [f"J{judge}_{word}" for word, judge in blocks.columns]
    assert_is_panel(read(blocks.reset_index()))


@pytest.mark.parametrize("cell", ["{} ± 0.4", "{}ab", "{}±0.4 b"])
def test_means_as_papers_print_them(cell, means, read):
    np.testing.assert_allclose(read(means.map(cell.format).to_csv()).profiles.values, means)


def test_transposed_means_with_groups_or_tests(means, read):
    turned = means.T.rename_axis("Attribute")
    grouped = turned.reset_index().set_axis(["Nose"] * 3 + ["Palate"] * 2).rename_axis("Modality")
    for table in (grouped, turned.assign(**{"p-value": 0.01, "LSD": 0.4})):
        profiles = read(table.to_csv()).profiles
        assert profiles.samples == tuple(means.index)
        np.testing.assert_allclose(profiles.values, means)


def test_a_table_that_could_run_either_way_says_so(means, read):
    assert '"transposed"' in str(read(means.T.to_csv()).problems[0])
    assert not read(means.T.to_csv(), shape="wide").problems
    assert not read(means.to_csv()).problems
    rows = "".join(
        f"{w},1,2,3,4,5,6.5\n" for w in ["Sweet", "Sour", "Burnt", "Fish", "Wood", "Hay"]
    )
    with pytest.raises(AmbiguousFile, match="--shape transposed"):
        read("name,A,B,C,D,E,F\n" + rows)


@pytest.mark.parametrize(("written", "decimal", "stated"), [(",", ".", ";"), (";", ",", ",")])
def test_a_wrong_separator_is_refused(written, decimal, stated, panel, read):
    with pytest.raises(InputError, match=f'It is separated by "{written}"'):
        read(panel.to_csv(index=False, sep=written, decimal=decimal), separator=stated)
