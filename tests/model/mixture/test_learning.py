from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.data.rated_mixtures import read_dream2025
from olfgui.model.errors import NotEnoughData
from olfgui.model.mixture import Material, Palette, Part, default_model, weigh, work_out
from olfgui.model.mixture.character import (
    NAMING_EXPONENT,
    character,
    differences_on_removal,
    share_right_in_triangle_test,
    smell_distance,
    smell_space,
    smell_vector,
)
from olfgui.model.mixture.difference import LearnedDifferenceModel
from olfgui.model.mixture.learning import LearnedMixtureModel
from olfgui.model.mixture.reading import read_formulas, read_palette

CASES = Path(__file__).parent / "cases"
NAMES = ("Rosy", "Lemony", "Woody", "Sugary", "Smoky")


def simulated(bench, formula, count, seed):
    """Blends of three, rated by a nose to which Woody is far stronger than the bench thinks."""
    random, formulas, ratings = np.random.default_rng(seed), [], []
    for _ in range(count):
        amounts = dict(zip(random.choice(NAMES, 3, False), random.uniform(1, 9, 3), strict=True))
        formulas.append(formula(amounts))
        boosted = {name: grams * (300 if name == "Woody" else 1) for name, grams in amounts.items()}
        ratings.append(bench.profile(formula(boosted)))
    return formulas, [bench.odorants(each) for each in formulas], np.array(ratings)


@pytest.mark.parametrize(("count", "prior"), [(40, None), (8, np.eye(6))])
def test_it_learns_a_nose_that_differs_from_the_bench(bench, formula, count, prior):
    _, trials, ratings = simulated(bench, formula, count, 0)
    formulas, new, truth = simulated(bench, formula, 30, 1)
    ratings[0, 0] = np.nan
    learned = LearnedMixtureModel(bench.model, trials, ratings, bench.descriptors, prior)
    unlearned = np.array([bench.profile(each) for each in formulas])
    assert abs(learned.predict(new).values - truth).mean() < 0.6 * abs(unlearned - truth).mean()


def test_an_odorant_in_no_trial_is_reported_and_less_certain(bench, formula):
    _, trials, ratings = simulated(bench, formula, 20, 0)
    learned = LearnedMixtureModel(bench.model, trials, ratings, bench.descriptors, np.eye(6))
    found = learned.predict([trials[0], bench.odorants(formula({"Fishy": 1}))])
    assert list(found.unseen_shares) == [0, 1]
    assert found.deviations[1].mean() > found.deviations[0].mean()
    with pytest.raises(NotEnoughData):
        LearnedMixtureModel(bench.model, trials, ratings * np.nan, bench.descriptors)


def test_a_learned_profile_follows_the_dose_and_ignores_a_trace(bench, formula):
    amounts = [{"Rosy": 1}, {"Rosy": 1, "DPG": 999}, {"Smoky": 1}, {"Rosy": 1, "Smoky": 1e-9}]
    mixtures = [bench.odorants(formula(each)) for each in amounts]
    ratings = np.array([[1.0, 4, 0], [3, 0, 0], [0, 0, 5]])
    learned = LearnedMixtureModel(bench.model, mixtures[:3], ratings, ("rose", "soap", "smoke"))
    neat, dilute, _, with_trace = learned.predict(mixtures).values
    assert neat[1] > neat[0] and dilute[0] > dilute[1]
    assert with_trace == approx(neat, abs=1e-6)


def test_the_bench_smells_no_trace_below_its_threshold(bench, formula):
    assert weigh(bench, formula({"Rosy": 1, "Lemony": 1e-7})).smell_shares[1] == approx(0)
    faint = formula({"Rosy": 1e-7, "DPG": 1})
    assert weigh(bench, faint).strength == 0 and character(bench, faint).words == ()


def test_constituents_are_as_strong_as_lines_and_as_a_natural(palette, model, formula):
    natural = Material("Oil of both", parts=(Part("Sugary", 0.7), Part("Smoky", 0.3)))
    bench = work_out(palette.with_materials([natural]), model)
    whole = weigh(bench, formula({"Oil of both": 10, "Rosy": 5}))
    lines = weigh(bench, formula({"Sugary": 7, "Smoky": 3, "Rosy": 5}))
    assert whole.strength == approx(lines.strength) and whole.profile == approx(lines.profile)


def test_the_fast_form_is_exact_for_distinct_substances(bench, formula):
    rows, amounts = bench.amounts(formula({"Rosy": 5, "Smoky": 1, "DPG": 4}))
    space = smell_space(bench)
    weights = space.weights[rows] * amounts**NAMING_EXPONENT
    fast = weights @ space.materials[rows] / weights.sum()
    assert fast == approx(smell_vector(bench, rows, amounts))


def test_a_larger_change_is_told_apart_more_often(bench, formula):
    start = formula({"Rosy": 9, "Lemony": 1, "DPG": 5})
    others = (formula({"Rosy": 9, "Lemony": grams}) for grams in (1, 1.2, 3, 30))
    right = [share_right_in_triangle_test(smell_distance(bench, start, each)) for each in others]
    assert right[0] == approx(1 / 3) and all(np.diff(right) > 0)
    rose, lemon, solvent = differences_on_removal(bench, start)
    assert rose > lemon > 1 and solvent == approx(0, abs=1e-4)
    assert np.isnan(smell_distance(bench, start, formula({"DPG": 1})))


def test_differences_are_learned_whichever_mixture_comes_first(bench, formula):
    _, mixtures, ratings = simulated(bench, formula, 40, 0)
    pairs = np.random.default_rng(0).integers(40, size=(200, 2))
    truth = np.linalg.norm(np.subtract(*ratings[pairs.T]), axis=1) / 12
    learned = LearnedDifferenceModel(bench.model, mixtures, pairs[:150], truth[:150])
    predicted = learned.predict(mixtures, pairs[150:])
    assert np.corrcoef(predicted, truth[150:])[0, 1] > 0.85
    assert learned.predict(mixtures, pairs[150:, ::-1]) == approx(predicted, abs=1e-6)


READ_AS = {
    "Rose base": "rose",
    "Fougere": "fougère",
    "Grojsman": "musk",
    "Amber woods": "amber",
}


@pytest.mark.parametrize("file", ["formulas.csv", "accords.csv"])
def test_classic_accords_read_as_what_they_are_with_no_download(file):
    read = read_formulas(CASES / file)
    palette = Palette(read.new).with_materials(read_palette(CASES / "palette.csv").value.materials)
    bench = work_out(palette, replace(default_model(), predictor=None))
    assert len(read.value) == 8
    for each in read.value:
        assert READ_AS.get(each.name, each.name.lower()) in character(bench, each).words[:2]


def test_the_studies_of_mixtures_load(real_data):
    rated = read_dream2025(real_data / "dream2025")
    sizes = np.array([len(parts) for parts in rated.compositions])
    assert ((sizes > 1).sum(), (sizes == 1).sum(), len(rated.descriptors)) == (392, 351, 53)
    assert rated.compositions[rated.names.index("A014")][0][1] == 0.01
    for name, count in (("dream2025", 743), ("pommix", 865)):
        assert len(load_public(catalogue()[name]).ratings.values) == count


def test_a_structure_without_stereo_marks_is_any_rated_form(model, pure, formula):
    forms = {"Open": "CC(C)=CCCC(C)=CC=O", "Trans": "CC(C)=CCC/C(C)=C/C=O"}
    palette = Palette(tuple(pure(name, "lemon", smiles=smiles) for name, smiles in forms.items()))
    bench = work_out(palette, model)
    any_form, trans = (bench.odorants(formula({name: 1})) for name in forms)
    learned = LearnedMixtureModel(model, [trans], np.array([[3.0, 1]]), ("lemon", "soap"))
    assert any_form.keys != trans.keys and learned.predict([any_form]).unseen_shares == [0]
