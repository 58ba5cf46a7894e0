"""What the log teaches: how this user smells each material, and what each series aims at.

A material's share of a smell follows its load, as in `character`, times a factor that is learned.
A word's level is the root of its share, plus a learned correction for each material. The aim is an
unknown formula near the last trial, plus a rest in each word. Remarks tell of a trial's levels less
the aim's, and ratings of the levels themselves. The most probable values are fitted all at once.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product

import numpy as np

from olfgui.model.mixture.bench import BenchModel
from olfgui.model.mixture.character import NAMING_EXPONENT, character_of
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.library import library_materials
from olfgui.model.mixture.library.odor_words import ranked, related_words
from olfgui.model.mixture.trials.comments import (
    BODY,
    LIFT,
    STRENGTH,
    read_comment,
    subject_of_descriptor,
)
from olfgui.model.mixture.trials.log import PanelRatings, Trial
from olfgui.model.stats.arrays import Floats, Ints

# The standard deviations of what is unknown: on a log scale, then in levels.
SALIENCE_SPREAD, DOSE_SPREAD, GAIN_SPREAD = 0.8, 0.5, 0.4
WORD_SPREAD, AIM_SPREAD, OFFSET_SPREAD = 0.25, 0.04, 0.3
RATING_NOISE = 0.025
REMARK_NOISE, SILENCE_NOISE = 0.5, 1.2
"""On the scale of `REMARK_SIZES`. A word that is not mentioned is only roughly right."""
NOTICEABLE = 0.025
REMARK_SIZES = np.array([0, 1.1, 1.7, 2.4])
"""For right, slightly, plainly and far off: asinh(difference in level / NOTICEABLE)."""
FLOOR, STRENGTH_SLOPE, TOP_LEVEL = 0.01, 0.15, 0.6
HEART_HOURS = 24.0
WORDS_PER_MATERIAL = 3


@dataclass(frozen=True, eq=False)
class Smells:
    """Some materials as the user smells them, in some words."""

    log_weights: Floats
    words: Floats
    """Materials × words: how far the word fits the material, from 0 to 1."""
    corrections: Floats
    is_strength: Floats
    """1 for the word that is the overall strength, else 0."""

    def levels(self, amounts: Floats) -> Floats:
        """Formulas × words, from formulas × materials in shares of the mass."""
        loads = np.exp(self.log_weights) * amounts.clip(0) ** NAMING_EXPONENT
        totals = loads.sum(axis=-1, keepdims=True) + 1e-30
        shares = loads / totals
        levels = np.sqrt(shares @ self.words + FLOOR) + shares @ self.corrections
        return np.asarray(levels + STRENGTH_SLOPE * np.log(totals) * self.is_strength)


class LearnedNose:
    """Fitted to `trials`. Without `adapts` it learns only their aims, and smells as the bench."""

    def __init__(self, bench: BenchModel, trials: Sequence[Trial], *, adapts: bool = True) -> None:
        self.bench = bench
        self._trials = [trial for trial in trials if has_smell(bench, trial.formula)]
        self._readings = [read_comment(trial.comment, bench.palette) for trial in self._trials]
        self._latest = {trial.series: at for at, trial in enumerate(self._trials)}
        rated = [each for t in self._trials for each in (t.ratings, t.reference) if each]
        self._descriptors = list(
            dict.fromkeys((each.dataset, name) for each in rated for name, _ in each.values)
        )
        self._spans: dict[str, float] = {}
        for each in rated:
            highest = max(abs(value) for _, value in each.values) / TOP_LEVEL
            self._spans[each.dataset] = max(self._spans.get(each.dataset, 1e-9), highest)
        said = [remark.subject for reading in self._readings for remark in reading.remarks]
        named = [subject_of_descriptor(name) for _, name in self._descriptors]
        self.rows = sorted({int(r) for t in self._trials for r in bench.amounts(t.formula)[0]})
        pairs = zip(self._trials, self._readings, strict=True)
        praised = [bench.amounts(t.formula)[0] for t, reading in pairs if reading.on_target]
        own = [word for rows in praised for word in leading_words(bench, rows)]
        self.subjects = list(dict.fromkeys(said + named + own))
        """All that was remarked on or rated."""
        self._fit(adapts)

    def smells(self, rows: Sequence[int], subjects: Sequence[str]) -> Smells:
        """Of any of the palette's materials, in any words. What was not learned is the bench's."""
        salience = dict(zip(self.rows, self.salience.tolist(), strict=True))
        corrections = np.zeros((len(rows), len(subjects)))
        learned = [at for at, row in enumerate(rows) if row in salience]
        places = [self.rows.index(rows[at]) for at in learned]
        for column, subject in enumerate(subjects):
            if subject in self.subjects:
                corrections[learned, column] = self._corrections[
                    places, self.subjects.index(subject)
                ]
        return Smells(
            _log_weights(self.bench, rows) + np.array([salience.get(row, 0) for row in rows]),
            word_fits(self.bench, rows, subjects),
            corrections,
            np.array([subject == STRENGTH for subject in subjects], float),
        )

    def aimed_subjects(self, series: str) -> list[str]:
        """The words in which the log says what this series aims at."""
        found: list[str] = []
        for trial, reading in zip(self._trials, self._readings, strict=True):
            if trial.series == series:
                found += [remark.subject for remark in reading.remarks]
                if reading.on_target:
                    found += leading_words(self.bench, self.bench.amounts(trial.formula)[0])
                reference, ratings = trial.reference, trial.ratings
                if reference and ratings and reference.dataset == ratings.dataset:
                    found += [subject_of_descriptor(name) for name, _ in reference.values]
        return list(dict.fromkeys(found))

    def times_lacking(self, series: str, subject: str) -> int:
        """In how many of this series' trials more of it was asked for."""
        pairs = zip(self._trials, self._readings, strict=True)
        remarks = (each for t, reading in pairs if t.series == series for each in reading.remarks)
        return sum(each.subject == subject and each.excess < 0 for each in remarks)

    def aim(self, series: str, subjects: Sequence[str]) -> Floats:
        """The levels that the series aims at."""
        at = list(self._latest).index(series)
        rests = dict(zip(self.subjects, self._aim_rests[at].tolist(), strict=True))
        levels = self.smells(self.rows, subjects).levels(self._aim_amounts[at])
        return levels + np.array([rests.get(subject, 0) for subject in subjects])

    def levels(self, formula: Formula, subjects: Sequence[str]) -> Floats:
        rows, amounts = self.bench.amounts(formula)
        return self.smells(rows.tolist(), subjects).levels(amounts)

    def excesses(self, formula: Formula, series: str, subjects: Sequence[str]) -> Floats:
        """What the user would say of each subject, as `Remark.excess` but not rounded."""
        gaps = self.levels(formula, subjects) - self.aim(series, subjects)
        sizes = np.interp(np.arcsinh(np.abs(gaps) / NOTICEABLE), REMARK_SIZES, range(4))
        return np.asarray(np.sign(gaps) * sizes)

    def ratings(self, formula: Formula, dataset: str) -> dict[str, float]:
        """By descriptor, what the panel of this dataset would rate it. Empty if it rated none."""
        names = {name: at for at, (key, name) in enumerate(self._descriptors) if key == dataset}
        if not names:
            return {}
        levels = self.levels(formula, [subject_of_descriptor(name) for name in names])
        gain = self._gains[list(self._spans).index(dataset)]
        values = self._spans[dataset] * (gain * levels + self._offsets[list(names.values())])
        return dict(zip(names, values.tolist(), strict=True))

    def _aim_row(self, trial: Trial) -> int:
        return len(self._trials) + list(self._latest).index(trial.series)

    def _remarks(self) -> tuple[Ints, Floats]:
        """For each: the rows of its trial and its aim and its column; its size and its noise."""
        places, values = [], []
        aimed = {series: self.aimed_subjects(series) for series in self._latest}
        for at, (trial, reading) in enumerate(zip(self._trials, self._readings, strict=True)):
            said = {remark.subject: remark.excess for remark in reading.remarks}
            for subject in aimed[trial.series] if said or reading.on_target else ():
                excess = said.get(subject, 0)
                noise = REMARK_NOISE if subject in said or reading.on_target else SILENCE_NOISE
                places.append((at, self._aim_row(trial), self.subjects.index(subject)))
                values.append((np.sign(excess) * REMARK_SIZES[abs(excess)], noise))
        return np.array(places, np.intp).reshape(-1, 3).T, np.array(values).reshape(-1, 2).T

    def _ratings(self) -> tuple[Ints, Floats]:
        """For each: its row, column, descriptor and dataset; and its value as a level."""
        rated: dict[int, PanelRatings | None] = {}
        for at, trial in enumerate(self._trials):
            rated |= {at: trial.ratings, self._aim_row(trial): trial.reference}
        descriptors = {
            (dataset, name): (
                self.subjects.index(subject_of_descriptor(name)),
                at,
                list(self._spans).index(dataset),
            )
            for at, (dataset, name) in enumerate(self._descriptors)
        }
        places, values = [], []
        for row, each in rated.items():
            if each:
                places += [(row, *descriptors[each.dataset, name]) for name, _ in each.values]
                values += [value / self._spans[each.dataset] for _, value in each.values]
        return np.array(places, np.intp).reshape(-1, 4).T, np.array(values)

    def _fit(self, adapts: bool) -> None:
        from scipy import optimize

        count, latest = len(self._trials), list(self._latest.values())
        amounts = np.zeros((count, len(self.rows)))
        for row, trial in zip(amounts, self._trials, strict=True):
            rows, shares = self.bench.amounts(trial.formula)
            row[np.searchsorted(self.rows, rows)] = shares
        amounts = np.vstack([amounts, amounts[latest]])
        base_loads = np.exp(_log_weights(self.bench, self.rows)) * amounts**NAMING_EXPONENT
        words = word_fits(self.bench, self.rows, self.subjects)
        strength = STRENGTH_SLOPE * np.array([each == STRENGTH for each in self.subjects])
        (trial_at, aim_at, said_of), (sizes, noises) = self._remarks()
        (rated_at, rated_in, descriptor, dataset), ratings = self._ratings()
        # A word that no material is known to have can only be learned from the corrections.
        leeway = np.where(words.any(axis=0), 0.4 + words, 2)
        spreads = [
            np.full(len(self.rows), SALIENCE_SPREAD * adapts),
            WORD_SPREAD * adapts * leeway,
            np.full((len(latest), len(self.rows)), DOSE_SPREAD),
            np.full((len(latest), len(self.subjects)), AIM_SPREAD),
            np.full(len(self._descriptors), OFFSET_SPREAD),
            np.full(len(self._spans), GAIN_SPREAD * adapts),
        ]
        spread = np.concatenate([each.ravel() for each in spreads])
        ends = np.cumsum([each.size for each in spreads])[:-1]

        def unpacked(scores: Floats) -> list[Floats]:
            parts = zip(np.split(scores * spread, ends), spreads, strict=True)
            return [part.reshape(like.shape) for part, like in parts]

        def loss(scores: Floats) -> tuple[float, Floats]:
            salience, corrections, doses, rests, offsets, log_gains = unpacked(scores)
            loads = base_loads * np.exp(salience)
            loads[count:] *= np.exp(doses)
            totals = loads.sum(axis=1, keepdims=True)
            shares = loads / totals
            roots = np.sqrt(shares @ words + FLOOR)
            levels = roots + shares @ corrections + np.log(totals) * strength
            levels[count:] += rests

            gaps = (levels[trial_at, said_of] - levels[aim_at, said_of]) / NOTICEABLE
            misheard = (np.arcsinh(gaps) - sizes) / noises
            scaled = np.exp(log_gains)[dataset] * levels[rated_at, rated_in]
            misrated = (scaled + offsets[descriptor] - ratings) / RATING_NOISE

            by_gap = misheard / noises / np.hypot(1, gaps) / NOTICEABLE
            by_rating = misrated / RATING_NOISE
            by_level = np.zeros_like(levels)
            np.add.at(by_level, (trial_at, said_of), by_gap)
            np.add.at(by_level, (aim_at, said_of), -by_gap)
            np.add.at(by_level, (rated_at, rated_in), by_rating * np.exp(log_gains)[dataset])
            by_share = (by_level / (2 * roots)) @ words.T + by_level @ corrections.T
            common = by_level @ strength - (by_share * shares).sum(axis=1)
            by_log_load = shares * (by_share + common[:, None])
            gradients = (
                by_log_load.sum(axis=0),
                shares.T @ by_level,
                by_log_load[count:],
                by_level[count:],
                np.bincount(descriptor, by_rating, len(offsets)),
                np.bincount(dataset, by_rating * scaled, len(log_gains)),
            )
            total = misheard @ misheard + misrated @ misrated + scores @ scores
            return total / 2, scores + spread * np.concatenate([g.ravel() for g in gradients])

        scores = np.zeros(len(spread))
        if len(sizes) or len(ratings):
            options = {"maxiter": 300, "ftol": 1e-6}
            scores = optimize.minimize(loss, scores, jac=True, method="L-BFGS-B", options=options).x
        salience, self._corrections, doses, self._aim_rests, self._offsets, gains = unpacked(scores)
        self.salience = salience
        """For each of `rows`: the log of how much more it stands out than the bench expects."""
        self._aim_amounts = amounts[count:] * np.exp(doses / NAMING_EXPONENT)
        self._gains = np.exp(gains)


@dataclass(frozen=True)
class Forecast:
    """What the earlier trials alone predicted of a trial, against its evaluation."""

    remarks_right: int = 0
    remarks: int = 0
    """Its remarks of too much or too little. Those right had their direction predicted."""
    rating_error: float = np.nan
    """The mean absolute one, on the panel's scale."""
    repeat_error: float = np.nan
    """That of simply repeating the ratings of the last trial that this panel rated."""


@lru_cache(maxsize=256)
def forecast(bench: BenchModel, earlier: tuple[Trial, ...], trial: Trial) -> Forecast:
    """How well a nose that has learned from `earlier` predicts the evaluation of `trial`."""
    if not earlier or not has_smell(bench, trial.formula):
        return Forecast()
    nose = LearnedNose(bench, earlier)
    faults = [each for each in read_comment(trial.comment, bench.palette).remarks if each.excess]
    right = judged = 0
    if faults and nose.aimed_subjects(trial.series):
        predicted = nose.excesses(trial.formula, trial.series, [each.subject for each in faults])
        right, judged = int((predicted * [each.excess for each in faults] > 0).sum()), len(faults)
    if trial.ratings and (expected := nose.ratings(trial.formula, trial.ratings.dataset)):
        same_panel = (t.ratings for t in earlier if t.ratings)
        last = {n: v for r in same_panel if r.dataset == trial.ratings.dataset for n, v in r.values}
        shared = [
            (name, v) for name, v in trial.ratings.values if name in last and name in expected
        ]
        if shared:
            errors = np.abs([(expected[name] - v, last[name] - v) for name, v in shared])
            return Forecast(right, judged, *errors.mean(axis=0).tolist())
    return Forecast(right, judged)


def has_smell(bench: BenchModel, formula: Formula) -> bool:
    """Whether the smell of anything in it is known."""
    return bool(np.isfinite(_log_weights(bench, bench.amounts(formula)[0].tolist())).any())


def leading_words(bench: BenchModel, rows: Iterable[int]) -> list[str]:
    """The first few odor words of each of these materials."""
    each = (list(_material_words(bench, int(row)))[:WORDS_PER_MATERIAL] for row in rows)
    return list(dict.fromkeys(word for words in each for word in words))


def word_fits(bench: BenchModel, rows: Sequence[int], subjects: Sequence[str]) -> Floats:
    """Materials × subjects, from 0 to 1: how much of it the bench takes each material to have."""
    fits = [[_word_fit(bench, row, subject) for subject in subjects] for row in rows]
    return np.array(fits).reshape(len(rows), len(subjects))


@lru_cache(maxsize=50_000)
def _word_fit(bench: BenchModel, row: int, subject: str) -> float:
    words = _material_words(bench, row)
    if subject in (BODY, LIFT):
        entry = bench.entries[row]
        hours = bench.palette.materials[row].hours or (entry and entry.hours) or HEART_HOURS
        lasting = hours / (hours + HEART_HOURS)
        return (lasting if subject == BODY else 1 - lasting) ** 2
    if subject == bench.palette.names[row]:
        return 1.0
    near = _nearness()
    fits = (
        w * (1 if word == subject else near.get((word, subject), 0)) for word, w in words.items()
    )
    return max(fits, default=0.0)


@lru_cache(maxsize=5000)
def _material_words(bench: BenchModel, row: int) -> dict[str, float]:
    """Those of a natural itself count beside those of its constituents."""
    if not bench.strengths[row]:
        return {}
    words = dict(character_of(bench, np.array([row]), np.ones(1)).weights)
    for word, weight in ranked(bench.words[row]):
        words[word.casefold()] = max(words.get(word.casefold(), 0), weight)
    return dict(sorted(words.items(), key=lambda pair: -pair[1]))


@cache
def _nearness() -> dict[tuple[str, str], float]:
    """How far what smells of the first word also smells of the second."""
    pairs = Counter(
        pair for entry in library_materials() for pair in product(entry.words, repeat=2)
    )
    near = {(a, b): (count / (pairs[a, a] + 2)) ** 2 for (a, b), count in pairs.items()}
    for word, others in related_words().items():
        for other, weight in ranked([each.strip() for each in others]):
            near[word, other] = max(near.get((word, other), 0), 0.7 * weight)
            if not pairs[word, word]:
                near[other, word] = 0.7 * weight
    return near


def _log_weights(bench: BenchModel, rows: Sequence[int]) -> Floats:
    weights = _weights(bench)[list(rows)]
    return np.log(weights, out=np.full(len(rows), -np.inf), where=weights > 0)


@lru_cache(maxsize=2)
def _weights(bench: BenchModel) -> Floats:
    return np.asarray(bench.notes.loads.power(NAMING_EXPONENT).sum(axis=1))
