from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from olfgui.model.errors import InputError
from olfgui.model.mixture import Material, OdorModel, Palette, Part, quantities, reading, work_out
from olfgui.model.mixture.evaporation import (
    LAST_TRACE,
    PAPER,
    Tier,
    evaporate,
    material_tenacity,
    remaining_shares,
)
from olfgui.model.mixture.library import find_material
from olfgui.model.mixture.library.odor_words import library_dataset
from olfgui.model.mixture.tenacity import HoursSource, Tenacity, substance_tenacity
from olfgui.report.timeline import timeline_answer, timeline_fields, timeline_tables


@pytest.fixture
def shelf(pure, model, formula):
    materials = (
        pure("Zest", "lemon", hours=3),
        pure("Petal", "rose", hours=50),
        pure("Plank", "wood", hours=400),
        pure("Timeless", "smoke"),
        pure("Own heart", "sweet", hours=400, details=(("Note", "Middle"),)),
        pure("Blend", "lemon", parts=(Part("Limonene", 0.6), Part("Vanillin", 0.4))),
        Material("DPG"),
        Material("Ethanol"),
        formula({"Zest": 1, "Plank": 3}).as_accord("Accord"),
    )
    return work_out(Palette(materials), model)


@pytest.mark.parametrize("seed", range(3))
def test_what_is_left_follows_raoults_law(seed):
    rng = np.random.default_rng(seed)
    masses, hours = rng.dirichlet(np.ones(6)), 10 ** rng.uniform(0, 2.6, 6)
    times, decades = np.array([0.1, 1, 10, 100]), -np.log(LAST_TRACE)
    rates = decades / hours * (PAPER + (1 - LAST_TRACE) / decades)
    solved = solve_ivp(
        lambda _, m: -rates * m / (m.sum() + PAPER), (0, 100), masses, "LSODA", times, rtol=1e-7
    )
    assert remaining_shares(masses, hours, times) == pytest.approx(solved.y.T / masses, abs=1e-3)


def test_a_neat_substance_lasts_its_hours():
    left = remaining_shares(np.ones(1), np.array([12.0]), np.array([12.0]))
    assert left[0, 0] == pytest.approx(LAST_TRACE, rel=0.01)


def test_top_heart_and_base_lead_in_turn(shelf, formula):
    course = evaporate(shelf, formula({"Plank": 20, "Zest": 30, "Petal": 50, "DPG": 100}))
    assert [course.tier_mass(tier) for tier in Tier] == pytest.approx([0.3, 0.5, 0.2])
    leaders = {each.label: (each.leaders[0][0], each.words[0]) for each in course.moments}
    assert leaders["1 min"] == ("Zest", "lemon")
    assert leaders["8 hours"] == ("Petal", "rose")
    assert leaders["1 week"] == ("Plank", "wood")
    assert (np.diff(course.strengths) <= 0).all()
    assert course.shares.sum(axis=1) == pytest.approx(1)
    assert course.word_shares.sum(axis=1) == pytest.approx(1)


def test_a_heavy_solvent_holds_a_top_note_and_alcohol_does_not(shelf, formula):
    in_alcohol, neat, in_dpg = (
        evaporate(shelf, formula({"Zest": 1} | solvent)).moments[2].strength
        for solvent in ({"Ethanol": 9}, {}, {"DPG": 9})
    )
    assert in_alcohol < neat < in_dpg


def test_an_accord_evaporates_as_its_materials(shelf, formula):
    nested = evaporate(shelf, formula({"Accord": 4, "Petal": 4}))
    flat = evaporate(shelf, formula({"Zest": 1, "Plank": 3, "Petal": 4}))
    assert timeline_fields(nested) == timeline_fields(flat)
    assert material_tenacity(shelf, 8) == Tenacity(400, HoursSource.PARTS)


def test_a_natural_loses_its_light_constituents_first(shelf, formula):
    course = evaporate(shelf, formula({"Blend": 1}))
    vanilla = course.word_shares[:, course.words.index("vanilla")]
    assert vanilla[-1] > vanilla[0] and course.strengths[-1] > 0


def test_what_is_unknown_or_gone_is_said(shelf, formula):
    course = evaporate(shelf, formula({"Zest": 2, "Timeless": 1, "Stray": 1}))
    assert course.unknown == ("Timeless", "Stray")
    assert course.tier_mass(Tier.TOP) == 0.5
    answer = timeline_answer("Trial", course)
    assert "Timeless and Stray" in answer.warning_text and "gone within" in answer.text


@pytest.mark.parametrize("amounts", [{}, {"DPG": 1}, {"Stray": 1}, {"Zest": 0}])
def test_a_formula_with_no_known_smell_has_no_moments(shelf, formula, amounts):
    course = evaporate(shelf, formula(amounts))
    assert timeline_fields(course) == [] and timeline_tables(course)[0].row_count == 0
    assert timeline_answer("Trial", course).text.startswith("Nothing in Trial")


def test_the_palettes_own_note_goes_before_the_hours(shelf, formula):
    assert evaporate(shelf, formula({"Own heart": 1})).tier_mass(Tier.HEART) == 1


def test_classic_formulas_open_and_dry_down_as_perfumers_know_them():
    cases, words = Path(__file__).with_name("cases"), library_dataset().profiles
    palette = reading.read_palette(cases / "palette.csv").value
    bench = work_out(palette, OdorModel("words", words.descriptors, words.samples, words.values))
    expected = {
        "Rose base": ("rose", "rose"),
        "Muguet": ("muguet", "muguet"),
        "Fougere": ("lavender", "tonka"),
        "Cologne": ("citrus", "musk"),
        "Grojsman": ("violet", "musk"),
        "Strawberry": ("fruity", "caramel"),
        "Amber woods": ("woody", "amber"),
        "Aquatic": ("marine", "marine"),  # 15% of Calone outlasts and covers its musk.
    }
    for each in reading.read_formulas(cases / "formulas.csv", palette=palette).value:
        course = evaporate(bench, each)
        opening, drydown = expected.pop(each.name)
        assert not course.unknown
        # The name of an accord may stand before the three most telling words.
        assert opening in course.moments[0].words[:4] and drydown in course.moments[-2].words[:4]
    assert not expected


def test_without_a_download_hours_are_the_librarys_or_predicted():
    linalool = find_material("Linalool")
    assert substance_tenacity(linalool.smiles, linalool).source is HoursSource.LIBRARY
    light, heavy = map(substance_tenacity, ("CCC(C)OC(=O)CC", "CCCCCc1ccc(O)c(c1)C(=O)OCCC"))
    assert light.source is HoursSource.PREDICTED and light.hours < 10 and heavy.hours > 100
    assert substance_tenacity("") == Tenacity()


def test_published_hours_go_before_the_library_unless_doubtful(real_data):
    def found(name, hours):
        entry = replace(find_material(name), hours=hours)
        return substance_tenacity(entry.smiles, entry)

    assert found("Linalool", 10) == Tenacity(12, HoursSource.PUBLISHED)
    assert found("Decanal", 30) == Tenacity(30, HoursSource.LIBRARY)  # Published: 224.
    assert found("Ethyl butyrate", 0.3) == Tenacity(0.3, HoursSource.LIBRARY)  # Published: 4.


def test_a_palette_states_hours_in_any_unit(tmp_path):
    path = tmp_path / "palette.csv"
    path.write_text("Name,Tenacity (days)\nLinalool,0.5\nVanillin,> 400 h\nCitral,30 min\nNerol,\n")
    materials = reading.read_palette(path).value.materials
    assert [each.hours for each in materials] == [12, 400, 0.5, None]
    with pytest.raises(InputError, match="no time"):
        quantities.hours("3 kg")
