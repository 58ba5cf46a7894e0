"""Proposals on a perfumer's own palette and formulas."""

import csv
from pathlib import Path

import pytest
from pytest import approx

from olfgui.model.mixture.library import find_material

CASES = Path(__file__).parents[1] / "model/mixture/cases"
PALETTE, FORMULAS = CASES / "palette.csv", CASES / "formulas.csv"


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def percents_of(name):
    return {r["Material"]: int(r["Parts"]) / 10 for r in rows_of(FORMULAS) if r["Formula"] == name}


def cost_of(percents):
    prices = {row["Name"]: float(row["Price (EUR/kg)"]) for row in rows_of(PALETTE)}
    return sum(prices[name] * percent / 100 for name, percent in percents.items())


@pytest.fixture
def design(command, tmp_path, monkeypatch):
    """The answer and the percentages, of which each that is new is within its usual dose."""
    monkeypatch.delenv("OLFGUI_DATA", raising=False)

    def run(goal, *options, name=None):
        start = ("--formula", FORMULAS, "--name", name) if name else ()
        out = tmp_path / "out.csv"
        answer = command("design", goal, "--palette", PALETTE, *start, *options, "--out", out)
        percents = {row["material"]: float(row["percent"]) for row in rows_of(out)}
        assert sum(percents.values()) == approx(100)
        for row in rows_of(out):
            dose = find_material(row["material"]).dose
            if dose and float(row["percent"]) > percents_of(name).get(row["material"], 0) + 1e-6:
                neat = float(row["percent"]) * float(row["dilution"]) / 1e4
                assert dose[0] / 2 <= neat <= dose[1] * 1.001, row
        return answer, percents

    return run


@pytest.mark.parametrize(
    ("name", "material", "expected"),
    [
        ("Muguet", "Lilial", {"Bourgeonal", "Nympheal", "Florol", "Florhydral"}),
        ("Fougere", "Oakmoss Absolute", {"Evernyl"}),
        ("Grojsman", "galaxolide", {"Ethylene Brassylate", "Habanolide", "Musk Ketone"}),
        ("Strawberry", "Furaneol", {"Ethyl Maltol"}),
    ],
)
def test_a_substitute_leaves_the_other_lines_alone(design, name, material, expected):
    answer, percents = design("replace", "--material", material, name=name)
    best, *_, deletion = answer["shortlist"]
    assert best["doses"] and best["doses"].keys() <= expected and not deletion["doses"]
    assert best["percent_noticing"] < deletion["percent_noticing"]
    changed = {n for n, was in percents_of(name).items() if percents.get(n) != approx(was)}
    [gone] = changed - expected - {"Propylene Glycol"}
    assert gone not in percents


def test_without_a_substitute_the_library_is_asked(design):
    answer, percents = design("replace", "--material", "Eugenol", name="Rose base")
    assert len(answer["shortlist"]) == 1 and "Clove" in answer["sentence"]
    assert percents["DPG"] == approx(2.5 + 1.2)


def test_a_cologne_saves_on_its_neroli(design):
    before, (_, after) = percents_of("Cologne"), design("cheapen", "--saving", 25, name="Cologne")
    assert cost_of(after) <= 0.75 * cost_of(before) + 1e-6 and after.keys() == before.keys()
    assert {name for name in after if after[name] < 0.8 * before[name]} == {"Neroli Oil"}


@pytest.mark.parametrize("malodor", ["sweat", "cooked broccoli"])
def test_a_mask_is_pleasant_and_within_its_cost(design, malodor):
    _, percents = design("mask", "--malodor", malodor, "--cost", 20)
    families = {row["Family"] for row in rows_of(PALETTE) if row["Name"] in percents}
    assert "Citrus" in families and not families & {"Animalic", "Acid", "Leather", "Moss"}
    assert cost_of(percents) <= 20 + 1e-6 and not percents.keys() & {"Lilial", "Lyral"}


def test_what_is_declined(refusal, tmp_path, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    files = "--palette", PALETTE, "--out", tmp_path / "out.csv"
    (own := tmp_path / "own.csv").write_text("Material,Parts\nPEA,90\nHouse base 7,10\n")
    unknown = "--formula", own, "--material", "House base 7"
    assert "House base 7 is not known" in refusal("design", "replace", *files, *unknown)
    assert "sweat" in refusal("design", "mask", *files, "--malodor", "my neighbor")
    rose = "--formula", FORMULAS, "--name", "Rose base", "--saving", 60
    assert "padding" in refusal("design", "cheapen", *files, *rose)
