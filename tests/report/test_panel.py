from dataclasses import replace

import numpy as np

from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.edits import Edits
from olfgui.model.data.ratings import Factor
from olfgui.model.panel import check_panel, product_map, profile_plot, tucker1
from olfgui.report import panel
from olfgui.report.privacy import assessor_codes, assessor_labels, pseudonyms
from olfgui.report.scorecard import scorecard_table
from tests.model.panel.panels import as_ticks, simulate


def named_dataset(edits=None):
    ratings, _ = simulate(0, signal=3)
    ratings.values[ratings.assessors.codes == 2, 0] *= -1
    names = tuple(f"{name}@example.org" for name in ratings.assessors.levels)
    ratings = replace(ratings, assessors=Factor(names, ratings.assessors.codes))
    return Dataset("Panel", Source("panel.csv"), ratings, edits=edits or Edits())


def tables(ratings, labels):
    check, result = check_panel(ratings), product_map(ratings)
    return [
        panel.anova_table(check),
        panel.performance_table(check, labels),
        scorecard_table(check, labels),
        panel.profile_plot_table(profile_plot(ratings, "d0"), labels),
        panel.tucker_table(tucker1(ratings), labels),
        panel.map_table(result),
        panel.loadings_table(result),
    ]


def cells(table):
    return {column.title: list(column.cells) for column in table.columns}


def test_names_appear_only_when_asked_for():
    dataset = named_dataset()
    for table in tables(dataset.ratings, assessor_labels(dataset)):
        assert "@" not in str((table.title, table.about, cells(table)))
        assert {len(column.cells) for column in table.columns} == {table.row_count}
    named = tables(dataset.ratings, assessor_labels(dataset, names=True))
    assert sum("A2@example.org" in str(cells(table)) for table in named) == 4


def test_edits_renumber_nobody():
    dataset = named_dataset(
        Edits(
            excluded=frozenset({("assessor", "A0@example.org")}),
            merged=(("assessor", "A1@example.org", "Renamed"),),
        )
    )
    codes = assessor_codes(dataset)
    assert [codes[name] for name in dataset.ratings.assessors.levels[:2]] == [
        "Anonymous Beta",
        "Anonymous Gamma",
    ]
    table = scorecard_table(check_panel(dataset.ratings), codes)
    assert cells(table)["Assessor"][-1] == "Anonymous Gamma"
    assert assessor_codes(replace(dataset, as_read=replace(dataset.as_read, assessors=None))) == {}


def test_rows_carry_their_own_figures():
    dataset = named_dataset()
    check = check_panel(dataset.ratings)
    table = cells(panel.performance_table(check, assessor_codes(dataset)))
    worst = np.argmin(table["Agreement (r)"])
    assert (table["Assessor"][worst], table["Descriptor"][worst]) == ("Anonymous Gamma", "d0")
    assert cells(panel.anova_table(check))["F (product)"] == list(check.f_product)


def test_ticks_get_q_and_an_untestable_word_its_reason():
    ratings = as_ticks(simulate(0, replicates=1)[0])
    ratings.values[:, 0] = 0
    table = cells(panel.anova_table(check_panel(ratings)))
    assert np.isnan(table["Cochran's Q"][0]) and table["Cochran's Q"][1] > 0
    assert table["Products differ"][0] == "" and "Nobody checked it." in table["Note"][0]


def test_a_pseudonym_never_looks_like_a_real_code():
    names = ["Team alpha", "BETA", "C", *map(str, range(700))]
    given = pseudonyms(names)
    assert len(set(given.values())) == len(names)
    assert given["Team alpha"] == "Anonymous Gamma"
    text = " ".join(given.values())
    assert "Alpha" not in text and "Beta" not in text and not any(map(str.isdigit, text))
