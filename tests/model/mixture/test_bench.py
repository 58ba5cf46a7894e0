from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from olfgui.model.data.molecules import inchikey
from olfgui.model.errors import InputError
from olfgui.model.mixture import (
    Formula,
    Line,
    Material,
    Origin,
    Palette,
    Part,
    TargetProfile,
    default_model,
    profiles,
    weigh,
    work_out,
)
from olfgui.model.mixture.profiles import angles
from olfgui.model.mixture.proposals import profile_of
from olfgui.model.mixture.strength import WEIGHTS, load_strength_tables, potency
from olfgui.model.progress import Cancelled

CITRAL, VANILLIN, LINALOOL = "CC(C)=CCCC(C)=CC=O", "COc1cc(C=O)ccc1O", "CC(C)=CCCC(C)(O)C=C"


def test_the_profile_is_the_average_weighted_by_a_power_of_the_dose(bench, formula):
    rose, lemon = (1 * 0.6) ** 0.35, (4 * 0.1) ** 0.35
    weighing = weigh(bench, formula({"Rosy": 6, "Lemony": 1, "DPG": 2, "Mystery": 1}))
    share = rose / (rose + lemon)
    assert weighing.profile == approx([1 + 9 * share, 10 - 9 * share, 1, 1, 1, 1])
    assert weighing.strength == approx((rose ** (1 / 0.35) + lemon ** (1 / 0.35)) ** 0.35)
    assert weighing.smell_shares == approx([share, 1 - share, 0, np.nan], nan_ok=True)
    assert weighing.unknown_smell == ("Mystery",)


def test_one_substance_smells_the_same_however_it_gets_in(palette, model, formula):
    oil = Material("Oil", parts=(Part("geranial and neral", 0.25, smiles=CITRAL),))
    weak = Material("Weak", smiles=CITRAL, dilution=0.1)
    accord = formula({"Weak": 3, "Oil": 1}).as_accord("Accord")
    nested = formula({"Accord": 1, "DPG": 1}).as_accord("Nested")
    bench = work_out(palette.with_materials([oil, weak, accord, nested]), model)
    expected = bench.profile(formula({"Rosy": 5, "Lemony": 1.1}))
    for same in (
        formula({"Rosy": 5, "Lemony": 1.1, "DPG": 40}).scaled(7),
        formula({"Rosy": 5, "Weak": 11}),
        formula({"Rosy": 5, "Lemony": 0.5, "Oil": 2, "Weak": 1}),
        formula({"Rosy": 5, "Nested": 16}),
        Formula("", (Line("Rosy", 2), Line("Lemony", 11, 0.1), Line("rosy ", 3))),
    ):
        assert bench.profile(same) == approx(expected)


def test_each_material_alone_smells_as_the_palette_says(palette, model, formula):
    parts = Part("a", 0.2, smiles=CITRAL), Part("b", 0.1, cas="5392-40-5"), Part("Smoky", 0.3)
    bench = work_out(palette.with_materials([Material("Oil", parts=parts, dilution=0.5)]), model)
    for row, name in enumerate(bench.palette.names):
        weighing = weigh(bench, formula({name: 1}))
        assert weighing.profile == approx(bench.profiles[row], nan_ok=True)
        assert weighing.strength == approx(bench.strengths[row])
    assert bench.strengths[-1] == approx((4 * 0.15 + 50 * 0.15) ** 0.35)


def test_a_natural_is_no_stronger_for_having_more_parts_named(model, pure, formula):
    singles = [pure(f"s{n}", "rose", 2) for n in range(30)]
    oil = Material("Oil", parts=tuple(Part(each.name, 1 / 30) for each in singles))
    lines = formula({each.name: 1 for each in singles})
    bench = work_out(Palette((*singles, oil, lines.as_accord("Accord"))), model)
    assert bench.strengths[-2] == approx(bench.strengths[0])
    assert bench.strengths[-1] == approx(weigh(bench, lines).strength)


def test_names_are_not_indexed_for_a_palette_of_structures(model, monkeypatch):
    monkeypatch.setattr("olfgui.model.mixture.bench.name_index", None)
    monkeypatch.setattr("olfgui.model.mixture.bench.cache", lambda function: function)
    palette = Palette((Material("x", smiles=CITRAL, dilution=0.1, solvent="DPG"),))
    assert work_out(palette, model).smiles == (CITRAL,)


def test_what_was_predicted_before_a_stop_is_kept(monkeypatch):
    def stop_halfway(fraction, activity):
        if fraction > 0.6:
            raise Cancelled

    monkeypatch.setattr(profiles, "BATCH", 1)
    model = replace(default_model(), _profiles={})
    with pytest.raises(Cancelled):
        model.predict_structures([CITRAL, VANILLIN, LINALOOL, "CCS"], stop_halfway)
    assert model.of_structure(CITRAL) and not model.of_structure("CCS")


@pytest.mark.parametrize(
    ("smiles", "potent"),
    [
        ("C[C@H]1CCC[C@@]2(C)CCCC[C@]12O", True),
        ("COc1nccnc1CC(C)C", True),
        ("COc1nccnc1C(C)C", True),
        ("CC1(C)C2CCC1(C)C(C)(O)C2", True),
        ("COc1c(Cl)cc(Cl)cc1Cl", True),
        ("COc1nccnc1", False),
        ("CC1(C)C2CCC1(C)C(O)C2", False),
    ],
)
def test_geosmin_and_its_like_are_estimated_stronger_than_linalool(smiles, potent):
    assert (potency(smiles, load_strength_tables())[0] > 1) == potent


def test_own_values_overrule_a_natural(palette, model, pure):
    parts = Part("Lemony", 0.2, smiles=CITRAL), Part("Smoky", 0.3)
    own = Material("A", parts=parts, strength=8), pure("B", "fish", None, parts=parts)
    plain = Material("C", parts=parts), Material("D", parts=parts, presence_only=True)
    bench = work_out(palette.with_materials([*own, *plain]), model)
    assert bench.strengths[-4] == approx(8**0.35) and bench.profiles[-4] == approx(
        bench.profiles[-2]
    )
    assert bench.strengths[-3] == approx(bench.strengths[-2]) and bench.profiles[-3, 3] == approx(
        10
    )
    assert bench.profiles[-1] == approx([1, 5.5, 1, 1, 1, 5.5])


def test_origins(model):
    materials = Material("Base", words=("rosy", "smoky")), Material("sample wood"), Material("Odd")
    bench = work_out(Palette((*materials, Material("Éthanol 96%"), Material("TEC"))), model)
    assert bench.profile_origins == (
        Origin.WORDS, Origin.MEASURED, Origin.UNKNOWN, Origin.SOLVENT, Origin.SOLVENT,
    )  # fmt: skip
    assert list(np.argsort(-bench.profiles[0])[:2]) == [0, 5]
    assert bench.strength_origins[0] is Origin.ESTIMATED and "Odd" in bench.problems[2]


def test_structures_are_found_by_name_and_number(model):
    rows = ("Vanilline", ""), ("x", "78-70-6"), ("Citral", "78-70-6"), ("Orange oil", "5989-27-5")
    bench = work_out(Palette(tuple(Material(*row) for row in rows)), model)
    assert list(map(inchikey, bench.smiles)) == [inchikey(VANILLIN), inchikey(LINALOOL), "", ""]
    assert "CAS number of Linalool" in bench.problems[2]
    assert bench.entries[3].name == "Sweet orange oil"


def test_a_stereo_prefix_that_is_not_known_leads_to_no_other_form(model):
    bench = work_out(Palette((Material("(2Z)-Geraniol"), Material("Geraniol"))), model)
    assert bench.smiles[0] == "CC(C)=CCCC(C)=CCO" != bench.smiles[1]


def test_accords_may_not_contain_themselves(formula):
    first, second = formula({"B": 1}).as_accord("A"), formula({"a": 1}).as_accord("B")
    with pytest.raises(InputError, match="A → B → A"):
        Palette((first, second))
    with pytest.raises(InputError, match="nested"):
        Palette(tuple(formula({f"{n + 1}": 1}).as_accord(f"{n}") for n in range(2000)))


def test_profiles_from_elsewhere(bench):
    scaled = TargetProfile(
        "x", tuple((word.upper(), 1.0 if word == "fish" else 0.1) for word in bench.descriptors)
    )
    assert profile_of(bench, scaled) == approx([1, 1, 1, 10, 1, 1])
    assert profile_of(bench, TargetProfile("x", (("Lemony", 3), ("crisp", 1)))).argmax() == 1
    with pytest.raises(InputError, match="too few descriptors"):
        profile_of(bench, TargetProfile("x", (("crisp", 3), ("salty", 1))))


def test_distance_is_the_angle_about_the_mean(model):
    rows = np.random.default_rng(0).uniform(0, 10, (4, 6))
    a, b = np.sqrt(rows[:2]) - np.sqrt(2.5)
    found = angles(model.offsets(rows))
    assert np.cos(np.radians(found[0, 1])) == approx(a @ b / np.sqrt((a @ a) * (b @ b)))
    assert not np.diag(found).any()


def test_without_tables_a_thiol_is_estimated_far_stronger_than_vanillin():
    thiol, vanillin = (potency(smiles, load_strength_tables()) for smiles in ("CCS", VANILLIN))
    assert thiol[1] is vanillin[1] is Origin.ESTIMATED and thiol[0] > 1000 * vanillin[0]


def test_without_data_the_library_serves(formula):
    palette = Palette(
        (Material("vanillin"), Material("x", cas="78-70-6"), Material("y", smiles="CCCCCS"))
    )
    bench = work_out(palette, default_model())
    assert (
        bench.model.labelled
        and not bench.model.demo
        and bench.descriptors[(bench.profiles[0] - bench.model.neutral).argmax()] == "vanilla"
    )
    assert bench.profile_origins == (Origin.LABELLED, Origin.LABELLED, Origin.PREDICTED)
    worded = work_out(
        palette.with_materials([replace(palette.materials[2], words=("rose",))]), bench.model
    )
    rose = bench.descriptors.index("rose")
    assert worded.profiles[2, rose] > bench.profiles[2, rose] + 0.3


def test_the_tables_agree_with_known_odorants(real_data):
    from tests.benchmarks.mixture_strength import fitted, threshold_of, training_sets

    tables = load_strength_tables()
    assert potency(LINALOOL, tables) == (approx(1, rel=0.15), Origin.DOSE_RESPONSE)
    damascenone = potency("CC=CC(=O)C1=C(C)C=CCC1(C)C", tables)
    assert damascenone == (approx(potency("COc1nccnc1CC(C)C", tables)[0], 0.15), "dose-response")
    assert potency("CCS", tables)[1] is Origin.THRESHOLD
    assert potency("CCS", tables)[0] > 1000 * potency(VANILLIN, tables)[0]
    # Ethanol's vapor pressure is 7.9 kPa at 25 °C.
    assert 10 ** tables.vapors.exact["CCO"][0] == approx(7.9 / 101.3 * 1e6, rel=0.05)
    # Two sources in different units give the same thresholds.
    curves, thresholds = tables.curves.any_form, tables.thresholds.any_form
    gaps = [threshold_of(curves[key]) - thresholds[key][0] for key in curves.keys() & thresholds]
    assert len(gaps) > 30 and abs(np.median(gaps)) < 0.3
    refitted = [[each.intercept_, *each.coef_] for each in fitted(*training_sets(tables))]
    assert np.transpose(refitted) == approx(np.array(list(WEIGHTS.values())), abs=0.05)
