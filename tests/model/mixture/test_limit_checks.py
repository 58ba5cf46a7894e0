import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from olfgui.model.mixture import (
    DesignConstraints,
    LimitTables,
    Match,
    Material,
    Palette,
    Part,
    UseLimit,
    UseLimits,
    allergen_shares,
    check_limits,
    design_formula,
    highest_doses,
    reading,
    work_out,
)
from olfgui.model.mixture.library import find_material
from olfgui.model.mixture.limit_checks import composition_sources, without_fema
from olfgui.model.mixture.limit_tables import AllergenTable
from olfgui.report.use_limits import dose_percent, source_text

CITRAL, LINALOOL = ("Citral", ("5392-40-5",)), ("Linalool", ("78-70-6",))
STANDARDS = UseLimits(
    (
        UseLimit(*CITRAL, (0.001, 0.006, 0.002)),
        UseLimit("Geraniol", ("106-24-1",), (0.0001, 0.05, None)),
        UseLimit("Cade oil", ("8013-10-3",), (None, None, None), "Crude is prohibited."),
    ),
    ("Category 1", "Category 4", "Category 5A"),
    "Category 4",
    "standards",
)
HOUSE = UseLimits((UseLimit(*CITRAL, (0.004,)),), ("Limit",), "Limit", "house")
OVERVIEW = "limits/ifra-51st-amendment-ifra-standards-overview.xlsx"


def bench_of(model, names, *tables, **more):
    materials = (Material(name) if isinstance(name, str) else name for name in names)
    return work_out(Palette(tuple(materials)), model, LimitTables(tables, **more))


def checked(bench, formula):
    return {check.name: check for check in check_limits(bench, formula)}


def typical(natural, constituent):
    return sum(part.share for part in find_material(natural).parts if part.name == constituent)


def test_the_strictest_table_holds_and_sets_the_dose(model, formula):
    trial = formula({"Citral": 5, "Geraniol": 10, "DPG": 85}, product_share=0.1)
    bench = bench_of(model, trial.fractions(), STANDARDS, HOUSE)
    citral = checked(bench, trial)["Citral"]
    assert (citral.most, citral.status, citral.table) == (0.004, "over", "house")
    assert [(d.share, d.substance, d.certain) for d in highest_doses(bench, trial)] == [
        (approx(0.001), "Geraniol", False),
        (approx(0.08), "Citral", False),
        (approx(0.04), "Citral", False),
    ]


@pytest.mark.parametrize(
    ("base", "aldehyde", "cas", "bound"),
    [
        ("Aurantiol", "Hydroxycitronellal", "107-75-5", 172.27 / 305.42),
        ("Verdantiol", "Lilial", "80-54-6", 204.31 / 337.46),
    ],
)
def test_a_schiff_base_counts_as_its_aldehyde(model, formula, base, aldehyde, cas, bound):
    trial = formula({base: 30, "DPG": 70})
    table = replace(HOUSE, limits=(UseLimit(aldehyde, (cas,), (0.021,)),), complete=True)
    bench = bench_of(model, trial.fractions(), table)
    assert checked(bench, trial)[aldehyde].status == "over"
    assert highest_doses(bench, trial)[0].share == approx(0.021 / (0.3 * bound), rel=1e-3)


def test_a_table_says_nothing_of_a_category_that_it_lacks():
    fine = UseLimits((UseLimit(*CITRAL, (0.006,)),), ("Category 4",))
    assert fine.most(fine.limits[0], "Category 1") is None
    assert STANDARDS.most(STANDARDS.limits[0], "Category 5") == 0.002
    assert HOUSE.most(HOUSE.limits[0], "Category 1") == 0.004


def test_a_complete_table_clears_only_what_is_known(model, formula):
    names = ["Vanillin", "DPG", "Lavender oil", "Geraniol", "Rose base 7", "Cade oil"]
    table = replace(STANDARDS, complete=True, category="Category 5A")
    bench = bench_of(model, names, table)
    found = checked(bench, formula(dict.fromkeys([*names, "Stray"], 1), product_share=0.001))
    unknown = {name for name, check in found.items() if check.status == "unknown"}
    assert unknown == {"Geraniol", "Rose base 7", "Cade oil", "Stray"}
    assert [dose.certain for dose in highest_doses(bench, formula({"Vanillin": 1}))] == [True] * 3


def test_a_natural_is_counted_by_the_table_or_else_by_its_typical_composition(model, formula):
    rows = (
        Material("Lemon oil, expressed", parts=(Part("Geranial", 0.02), Part("Neral", 0.01))),
        Material("Lemon oil, Sicily", parts=(Part("Geranial", 0.015), Part("Neral", 0.012))),
        Material("Lemon", parts=(Part("Geranial", 0.5),)),
    )
    table = replace(HOUSE, limits=(UseLimit(*CITRAL, (0.004,)), UseLimit(*LINALOOL, (0.1,))))
    trial = formula({"Lemon Essential Oil": 1})
    bench = bench_of(model, trial.fractions(), table)
    assert checked(bench, trial)["Citral"].share == approx(typical("Lemon oil", "Citral"))
    [source] = composition_sources(bench, trial).values()
    assert source_text(source) == "typical composition (model-labelled)"
    bench = bench_of(model, trial.fractions(), table, constituents=Palette(rows))
    found = checked(bench, trial)
    assert found["Citral"].share == approx(0.02 + 0.012)
    assert found["Linalool"].share == approx(typical("Lemon oil", "Linalool"))
    [source] = composition_sources(bench, trial).values()
    assert source.rows == (rows[0].name, rows[1].name) and source.typical


def test_allergens_are_declared_above_their_thresholds(model, formula):
    table = AllergenTable("list", (UseLimit(*CITRAL, ()), UseLimit(*LINALOOL, ())))
    names = ["Citral", "Linalool", "DPG", "Rose base 7"]
    bench = bench_of(model, names, allergens=table)
    trial = formula({"Citral": 0.01, "Linalool": 0.1, "DPG": 99.89}, product_share=0.1)

    def declared(*given):
        return {a.name: (a.leave_on, a.rinse_off) for a in allergen_shares(bench, *given)}

    assert declared(trial) == {"Citral": (False, False), "Linalool": (True, False)}
    assert declared(trial, 5e-6, 5e-5) == {"Citral": (True, False), "Linalool": (True, True)}
    assert declared(formula({"Citral": 0.005, "Rose base 7": 100})) == {"Citral": (True, None)}
    assert allergen_shares(bench_of(model, names), trial) is None


def test_a_number_that_a_plants_oils_share_does_not_make_one_the_other(model, formula):
    peel = UseLimit("Citrus Aurantium Amara Peel Oil", ("68916-04-1", "72968-50-4"), ())
    names = ["Petitgrain oil", "Bitter orange oil"]
    bench = bench_of(model, names, allergens=AllergenTable("list", (peel,)))
    [found] = allergen_shares(bench, formula(dict.fromkeys(names, 1)))
    assert found.materials == ("Bitter orange oil",)


def test_a_flavoring_in_a_perfume_solvent_has_no_fema_number(model, formula):
    weak = [Material(f"Vanillin 10% in {s}", dilution=0.1, solvent=s) for s in ("PG", "DPG")]
    bench = bench_of(model, ["Vanillin", "Galaxolide", *weak])
    trial = formula(dict.fromkeys(bench.palette.names, 1))
    assert without_fema(bench, trial) == ("Galaxolide", "Vanillin 10% in DPG")


def test_a_design_keeps_all_tables_with_what_naturals_bring(model, pure, formula):
    bottles = pure("Lemon oil", "lemon"), pure("Woody", "wood"), pure("Dear rose", "rose")
    bench = bench_of(model, bottles, STANDARDS, HOUSE)
    goal = Match(formula({"Lemon oil": 9, "Woody": 1}))
    found = design_formula(bench, goal, DesignConstraints()).proposals[0].formula
    most = 0.004 / typical("Lemon oil", "Citral")
    assert found.fractions()["Lemon oil"] == approx(most, rel=1e-3)


@pytest.fixture
def overview(real_data):
    return replace(reading.read_limits(real_data / OVERVIEW).value, category="Category 4")


def test_kinds_that_the_real_overview_tells_apart(overview, model, formula):
    expected = {
        Material("Tagetes erecta oil", "90131-43-4"): "over",
        Material("Tagetes minuta oil", "8016-84-0"): "within",
        Material("Cade oil, rectified", "8013-10-3"): "unknown",
        Material("Verbena oil", "8024-12-2"): "over",
        Material("Verbena absolute", "8024-12-2"): "within",
        Material("Crude cade oil", "8013-10-3"): "over",
        Material("Tagetes erecta absolute", "8016-84-0"): "over",
        Material("Safrole"): "over",
    }
    bergamots = Material("Bergamot oil"), Material("Bergamot Oil FCF", "8007-75-8")
    bench = bench_of(model, [*expected, *bergamots], replace(overview, complete=True))
    for material, status in expected.items():
        trace = formula({material.name: 1}, product_share=1e-5)
        assert check_limits(bench, trace)[0].status == status, material.name
    worst = [check_limits(bench, formula({m.name: 1}, product_share=0.05))[0] for m in bergamots]
    assert [check.status for check in worst] == ["over", "within"]


def test_sums_and_doses_agree_with_a_join_of_the_real_files(real_data, overview, model, formula):
    raw = pd.read_excel(real_data / OVERVIEW, header=None, engine="openpyxl").astype(str)
    top = next(at for at, row in raw.iterrows() if row.str.contains("^Category 4").any())
    raw.columns = raw.iloc[top].str.strip()
    most = pd.to_numeric(raw.filter(regex=r"^Category 4").iloc[:, 0], errors="coerce") / 100
    numbers = raw.filter(regex="^CAS numbers$").iloc[:, 0].fillna("")
    standards = [
        (set(re.findall(r"\d+-\d\d-\d", text)), limit)
        for text, limit in zip(numbers, most, strict=True)
        if limit > 0
    ]
    naturals = pd.read_csv(real_data / "limits/DB_Naturals.csv").drop_duplicates()
    constituents = reading.read_compositions(real_data / "limits/DB_Naturals.csv").value
    oils = ["Lavender oil", "Geranium oil", "Rose absolute", "Clove bud oil"]
    oils += ["Cinnamon bark oil", "Jasmine absolute", "Lemongrass oil, East Indian"]
    molecules = {"Citral": "5392-40-5", "Nerol": "106-25-2", "Geraniol": "106-24-1"}
    molecules |= {"Coumarin": "91-64-5", "Lilial": "80-54-6", "Damascenone": "23696-85-7"}
    bottles = [*oils, *(Material(name, cas, dilution=0.5) for name, cas in molecules.items())]
    bench = bench_of(model, bottles, overview, constituents=Palette(constituents))
    rng = np.random.default_rng(0)
    for _ in range(10):
        shares = dict(zip(bench.palette.names, rng.dirichlet([0.4] * len(bottles)), strict=True))
        brought = naturals.Percentage / 100 * naturals.Natural_Name.map(shares).fillna(0)
        held = brought.groupby(naturals.Constituent_CAS).sum().to_dict()
        for name, cas in molecules.items():
            held[cas] = held.get(cas, 0) + 0.5 * shares[name]
        held["8022-96-6"] = shares["Jasmine absolute"]  # It has a standard of its own.
        sums = [(sum(held.get(each, 0) for each in cas), limit) for cas, limit in standards]
        sums = [pair for pair in sums if pair[0]]
        trial = formula(shares)
        found = [(check.share, check.most) for check in check_limits(bench, trial) if check.most]
        assert len(sums) > 20 and [pair for pair in sums if approx(pair) not in found] == []
        dose = next(d for d in highest_doses(bench, trial) if d.category == "Category 4")
        assert dose.share == approx(min(limit / share for share, limit in sums))
        at_most = replace(trial, product_share=dose_percent(dose) / 100)
        assert check_limits(bench, at_most)[0].status != "over"
