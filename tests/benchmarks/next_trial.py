"""Trials to reach a target, on simulated perfumers: python -m tests.benchmarks.next_trial

The settings were developed with `--develop`, which has other formulas and other perfumers.
"""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from olfgui.model.errors import InputError
from olfgui.model.mixture import Palette, default_model, work_out
from olfgui.model.mixture.design.practice import usual_doses
from olfgui.model.mixture.reading import read_formulas, read_palette
from olfgui.model.mixture.trials.log import PanelRatings, Trial
from olfgui.model.mixture.trials.next_trial import next_trial
from olfgui.model.mixture.trials.nose import LearnedNose

CASES = Path(__file__).parents[1] / "model" / "mixture" / "cases"
MOST_TRIALS = 20
NOTICED = 0.03
"""The least difference in a word that a perfumer remarks on. With none, the target is reached."""
SEARCHES = {
    "learning": lambda bench, log: LearnedNose(bench, log),
    "no learning": lambda bench, log: LearnedNose(bench, log[-1:], adapts=False),
}


class SimulatedPerfumer:
    """Each substance has another strength, dose-response and description than on the bench."""

    def __init__(self, bench, random, renamed):
        """`renamed` is the share of the substances that are called by another one's first word."""
        self.bench, count = bench, len(bench.notes.words)
        self.words = sorted({word for words in bench.notes.words for word in words})
        self.sensitivity = np.exp(random.normal(0, 1.2, count))
        self.sensitivity[random.random(count) < 0.05] *= 0.02  # Specific anosmias.
        self.exponents = random.uniform(0.5, 0.9, count)
        self.fits = np.zeros((count, len(self.words)))
        for row, words in zip(self.fits, bench.notes.words, strict=True):
            for rank, word in enumerate(words):
                row[self.words.index(word)] = 0.6**rank * np.exp(random.normal(0, 0.5))
            other = bench.notes.words[random.integers(count)][:1]
            row[[self.words.index(word) for word in other]] += (
                2 if random.random() < renamed else 0.3
            )
        self.fits /= np.maximum(self.fits.max(axis=1, keepdims=True), 1e-9)

    def smell(self, formula):
        rows, amounts = self.bench.amounts(formula)
        loads = amounts @ self.bench.notes.loads[rows] * self.sensitivity
        strengths = (loads / loads.sum()) ** self.exponents
        return (strengths @ self.fits / strengths.sum()) ** 0.6

    def comment(self, gaps, random):
        """The three greatest faults, as smelled on this day."""
        gaps = gaps + random.normal(0, NOTICED / 3, len(gaps)) * (np.abs(gaps) > NOTICED / 3)
        said = []
        for place, at in enumerate(np.argsort(-np.abs(gaps))[:3]):
            size = abs(gaps[at]) / NOTICED
            degree = "much " if size > 4 else "" if size > 2 else "slightly "
            if size > 1 or not place:
                fault = f"{degree}too" if gaps[at] > 0 else f"needs {degree}more"
                said.append(f"{fault} {self.words[at]}")
        return ", ".join(said)

    def ratings(self, levels, columns, random):
        """A panel's means on a scale of 0 to 10."""
        values = (12 * (levels[columns] + random.normal(0, NOTICED / 3, len(columns)))).clip(0, 10)
        return PanelRatings("panel", tuple(zip(np.take(self.words, columns), values, strict=True)))


def scattered(bench, formula, spread, random):
    """With each line's dose changed by chance, and none over its usual one."""
    grams = np.array([line.grams for line in formula.lines])
    grams *= np.exp(random.normal(0, spread, len(grams)))
    most = usual_doses(bench)[[bench.palette.row(line.material) for line in formula.lines], 1]
    for _ in range(20):
        grams = np.minimum(grams, most * grams.sum())
    lines = (replace(line, grams=g) for line, g in zip(formula.lines, grams.tolist(), strict=True))
    return replace(formula, lines=tuple(lines))


def trials_needed(bench, accord, seed, search, rated, renamed):
    """Those after the first. A target that is not reached counts as MOST_TRIALS."""
    random = np.random.default_rng(seed)
    perfumer = SimulatedPerfumer(bench, random, renamed)
    target = perfumer.smell(scattered(bench, accord, 0.3, random))
    formula = scattered(bench, accord, 0.8, random)
    while np.abs(perfumer.smell(formula) - target).max() < 3 * NOTICED:
        formula = scattered(bench, accord, 0.8, random)
    columns = np.argsort(-np.maximum(target, perfumer.smell(formula)))[:15]
    reference, log = perfumer.ratings(target, columns, random), []
    for number in range(MOST_TRIALS):
        levels = perfumer.smell(formula)
        if np.abs(levels - target)[columns if rated else slice(None)].max() < NOTICED:
            return number
        if rated:
            ratings = perfumer.ratings(levels, columns, random)
            log.append(Trial(number, "", formula, ratings=ratings, reference=reference))
        else:
            log.append(Trial(number, "", formula, perfumer.comment(levels - target, random)))
        try:
            formula = next_trial(search(bench, log), log[-1]).formula
        except InputError:
            break
    return MOST_TRIALS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--develop", action="store_true")
    parser.add_argument("--perfumers", type=int, default=6, help="for each formula")
    options = parser.parse_args()
    read = read_formulas(CASES / "formulas.csv")
    palette = Palette(read.new).with_materials(read_palette(CASES / "palette.csv").value.materials)
    bench = work_out(palette, replace(default_model(), predictor=None))
    accords, first = (read.value[:3], 0) if options.develop else (read.value[3:], 1000)
    cases = list(enumerate(accords * options.perfumers, first))
    print(f"{len(cases)} targets in {', '.join(each.name for each in accords)}")
    for rated, renamed, name in product((False, True), (0, 1 / 3), SEARCHES):
        needed = [
            trials_needed(bench, a, seed, SEARCHES[name], rated, renamed) for seed, a in cases
        ]
        print(
            f"{'Ratings' if rated else 'Words':8}{renamed:4.0%} renamed  {name:12}"
            f"mean {np.mean(needed):4.1f}  median {np.median(needed):4.1f}  "
            f"reached {sum(count < MOST_TRIALS for count in needed)}",
            flush=True,
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
