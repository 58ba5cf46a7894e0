"""Learning from rated mixtures how other mixtures will be rated.

1. A Gaussian process, mainly on the trials of one odorant, gives any odorant's profile at any dose.
2. A mixture's first guess is the mean of these, weighted by a learned salience.
3. A second Gaussian process learns what that guess leaves, and says how sure it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.ratings import Profiles
from olfgui.model.errors import NotEnoughData
from olfgui.model.mixture.library.lookup import NO_STEREO
from olfgui.model.mixture.library.odor_words import descriptor_weights, ranked
from olfgui.model.mixture.odors import THRESHOLD, Odorants, detectability
from olfgui.model.mixture.profiles import OdorModel
from olfgui.model.mixture.strength import EXPONENT
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.text import name_key

PLEASANTNESS = "Pleasantness"
HEDONIC = ("pleasantness", "liking")
OVERALL_RATINGS = (*HEDONIC, "intensity")
"""They are predicted too, but say nothing of which odorant stands out."""
POWER = 0.75
"""Ratings are learned at this power, since high ones scatter more."""
SINGLE_NOISE, MIXTURE_NOISES = 0.8, (0.05, 0.15, 0.4, 1.3, 4.0)
"""The variance of a rating, in the units of each kernel. The trials choose among the latter."""
SINGLE_DOSE_WIDTH, MIXTURE_DOSE_WIDTH = 1.5, 0.5
"""The decades of dose over which an odorant's profile, and its effect in a blend, stay alike."""
DOSE_STEPS = 3
"""In a decade. Each step of each odorant has a salience of its own."""
PENALTIES = {"trend": 10.0, "odorant": 0.5, "step": 1.0}
POWER_LAW = EXPONENT * np.log(10)
"""Salience for each decade of dose, until ratings say otherwise."""


@dataclass(frozen=True, eq=False)
class PredictedRatings:
    """A row for each mixture."""

    values: Floats
    """Mixtures × descriptors. The bottom of the scale where nothing is above its threshold."""
    deviations: Floats
    """The standard deviation of each value, without the scatter of a new rating."""
    unseen_shares: Floats
    """The part of the smell, from 0 to 1, that comes from odorants in none of the trials."""
    shares: tuple[Floats, ...]
    """Each odorant's part of the smell."""


@dataclass(frozen=True, eq=False)
class _Components:
    """The odorants of several mixtures, end to end."""

    mixtures: Ints
    count: int
    odorants: Ints
    """Places among the odorants of the trials, or −1."""
    doses: Floats
    """The decimal logarithm of the load."""
    likeness: Floats
    """Unit vectors. Odorants that the odor data describe alike point the same way."""
    expected: Floats
    """Their ratings by the prior, or else by their odor words."""

    def take(self, chosen: Bools) -> _Components:
        return _Components(
            self.mixtures[chosen],
            self.count,
            self.odorants[chosen],
            self.doses[chosen],
            self.likeness[chosen],
            self.expected[chosen],
        )

    def of_mixtures(self, chosen: Bools) -> _Components:
        """Those of the chosen mixtures, which are numbered anew."""
        taken = self.take(chosen[self.mixtures])
        return replace(
            taken, mixtures=(chosen.cumsum() - 1)[taken.mixtures], count=int(chosen.sum())
        )

    def shares(self, salience: Floats) -> Floats:
        weights = np.exp(salience.clip(-200, 200))
        return np.asarray(weights / np.bincount(self.mixtures, weights)[self.mixtures])

    def summed(self, weights: Floats, values: Floats) -> Floats:
        """Mixtures × the columns of `values`, which has a row for each component."""
        from scipy.sparse import csr_array

        places = self.mixtures, np.arange(len(weights))
        return np.asarray(csr_array((weights, places), (self.count, len(weights))) @ values)

    def same(self, other: _Components) -> Bools:
        return np.asarray(self.odorants[:, None] == other.odorants)

    def near_in_dose(self, other: _Components, width: float) -> Floats:
        return np.asarray(np.exp(-0.5 * ((self.doses[:, None] - other.doses) / width) ** 2))


@dataclass(frozen=True, eq=False)
class _Blends:
    """Mixtures as the second process compares them."""

    components: _Components
    shares: Floats
    directions: Floats
    """Each component's profile, at unit length."""
    guesses: Floats

    def kernel(self, other: _Blends, columns: Bools, reach: float) -> Floats:
        ours, theirs = self.components, other.components
        alike = ours.same(theirs) * (1 + 1.5 * ours.near_in_dose(theirs, MIXTURE_DOSE_WIDTH))
        alike += np.exp(4 * (self.directions @ other.directions.T - 1))
        alike += 0.3 * np.exp(2 * (ours.likeness @ theirs.likeness.T - 1))
        linear = theirs.summed(other.shares, ours.summed(self.shares, alike).T).T
        apart = _distances(self.guesses[:, columns], other.guesses[:, columns])
        return np.asarray(linear + 0.3 * linear**2 + np.exp(-apart / reach))


class LearnedMixtureModel:
    """Predicts a panel's ratings of mixtures from its ratings of others.

    `trials` come from `BenchModel.odorants`, on benches of the odor `model`, which says what
    odorants are alike. `ratings` is trials × descriptors, with NaN for what was not rated. A trial
    of one odorant rates that odorant at that dose.

    `prior` is the model's descriptors × these. It turns a material's profile into the ratings that
    are expected of it, so that a few trials correct the bench model instead of replacing it.
    """

    def __init__(
        self,
        model: OdorModel,
        trials: Sequence[Odorants],
        ratings: Floats,
        descriptors: Sequence[str],
        prior: Floats | None = None,
        progress: Progress = silent,
    ) -> None:
        sizes = np.array([len(trial.keys) for trial in trials])
        usable = (sizes > 0) & ~np.isnan(ratings).all(axis=1)
        if not usable.any():
            raise NotEnoughData("Not enough data: no trial has both a known smell and ratings.")
        trials = [trial for trial, kept in zip(trials, usable, strict=True) if kept]
        ratings, single = ratings[usable], sizes[usable] == 1
        self.descriptors = tuple(descriptors)
        self.trial_count = len(trials)
        self.profile_columns = np.array([name_key(d) not in OVERALL_RATINGS for d in descriptors])
        """The descriptors, without overall ratings such as pleasantness."""
        self.profile_columns |= not self.profile_columns.any()
        self._model, self._prior = model, prior
        self._rated = ~np.isnan(ratings).all(axis=0)
        self._floor = np.fmin(np.fmin.reduce(ratings), 0)
        keys = dict.fromkeys(key for trial in trials for key in trial.keys)
        self._places = {key: place for place, key in enumerate(keys)}
        self._named_rows: dict[tuple[str, ...], Floats] = {}
        self._word_slope = 1.0
        targets, every = self._compressed(ratings), self._components(trials)
        if prior is None:
            named = every.summed(every.shares(np.zeros(len(every.doses))), every.expected)
            self._word_slope = _line(named, targets, usual=0)[1]
            every = replace(every, expected=self._word_slope * every.expected)
        self.mean = self._expanded(_column_means(targets))

        # The last place is that of an odorant in no trial.
        self._dose_ranges = np.tile([np.inf, -np.inf], (len(keys) + 1, 1))
        np.minimum.at(self._dose_ranges[:, 0], every.odorants, every.doses)
        np.maximum.at(self._dose_ranges[:, 1], every.odorants, every.doses)
        self._dose_ranges[-1] = np.median(every.doses)

        progress(0.1, "Learning the single odorants")
        # Where many odorants were never rated alone, and nothing is expected, their blends tell.
        never_alone = ~np.isin(every.odorants, every.odorants[single[every.mixtures]])
        never_alone &= prior is None and never_alone.mean() > 0.25
        telling = single | (np.bincount(every.mixtures, never_alone) > 0)
        self._has_singles = bool(single.any())
        self._telling = every.of_mixtures(telling)
        self._telling_shares = self._telling.shares(POWER_LAW * self._telling.doses)
        left = targets[telling] - self._telling.summed(self._telling_shares, self._telling.expected)
        self._single_mean = _column_means(left) * (prior is None)
        kernel = self._telling.summed(self._telling_shares, self._single_kernel(self._telling))
        self._single_weights = _solved(kernel, SINGLE_NOISE, left - self._single_mean)
        progress(0.3, "Learning which odorants stand out")
        self._learn_salience(every, targets, ~single)
        progress(0.7, "Learning how they blend")
        self._learn_blends(every, targets, single)

    def predict(self, mixtures: Sequence[Odorants], equal: bool = False) -> PredictedRatings:
        """The ratings of each mixture. With `equal`, its odorants are all equally strong."""
        components = self._components(mixtures)
        lowest, highest = self._dose_ranges[components.odorants].T
        if equal:
            components = replace(components, doses=(lowest + highest) / 2)
        # What people rated was smelled, whatever its threshold is thought to be.
        thresholds = np.where(components.odorants < 0, THRESHOLD, 10 ** (lowest - 3))
        smelled = detectability(10**components.doses, np.minimum(thresholds, THRESHOLD))
        profiles = self._alone(components)
        salience = np.zeros(len(smelled)) if equal else self._salience(components, profiles)
        shares = components.shares(salience + np.log(smelled + 1e-30))
        blends = self._blends(components, profiles, shares)
        kernel = blends.kernel(self._trials, self.profile_columns, self._reach)
        values = self._first_guess(blends) + kernel @ self._weights

        presence = np.zeros(components.count)
        np.maximum.at(presence, components.mixtures, smelled)
        # One odorant by itself is told best by the trials of single odorants.
        if self._has_singles:
            lone = components.summed(shares, shares[:, None]) ** 4
            values += lone * (blends.guesses - values)
        spread = np.sqrt(self._variances(blends, kernel))[:, None] * self._scatter
        upper, lower = self._expanded(values + spread), self._expanded(values - spread)
        # A faint smell is not an unpleasant one.
        neutral = np.where(
            [name_key(d) in HEDONIC for d in self.descriptors], self.mean, self._floor
        )
        return PredictedRatings(
            neutral + presence[:, None] * (self._expanded(values) - neutral),
            (upper - lower) / 2,
            np.bincount(components.mixtures, shares * (components.odorants < 0), components.count),
            tuple(np.split(shares, np.cumsum([len(each.keys) for each in mixtures])[:-1])),
        )

    def offsets(self, values: Floats) -> Floats:
        """As `OdorModel.offsets`, for predicted ratings. Overall ratings are left out."""
        roots = np.sqrt((values - self._floor).clip(0)) - np.sqrt(self.mean - self._floor)
        return np.asarray(roots[:, self.profile_columns & self._rated])

    def _compressed(self, ratings: Floats) -> Floats:
        return np.asarray((ratings - self._floor).clip(0) ** POWER)

    def _expanded(self, targets: Floats) -> Floats:
        return np.where(self._rated, targets.clip(0) ** (1 / POWER) + self._floor, np.nan)

    def _place(self, key: str) -> int:
        """Among the trials' odorants, or −1. A structure without stereo marks is any form of it."""
        if key in self._places:
            return self._places[key]
        forms = (
            place
            for known, place in self._places.items()
            if known[:14] == key[:14] and (NO_STEREO in key or NO_STEREO in known)
        )
        return next(forms, -1)

    def _components(self, mixtures: Sequence[Odorants]) -> _Components:
        profiles = np.concatenate([each.profiles for each in mixtures])
        places = [self._place(key) for each in mixtures for key in each.keys]
        return _Components(
            np.repeat(np.arange(len(mixtures)), [len(each.keys) for each in mixtures]),
            len(mixtures),
            np.array(places, dtype=np.intp),
            np.log10(np.concatenate([each.loads for each in mixtures])),
            _unit(self._model.offsets(profiles)),
            self._word_slope * self._named([words for each in mixtures for words in each.words])
            if self._prior is None
            else self._compressed(profiles @ self._prior),
        )

    def _named(self, described: Sequence[tuple[str, ...]]) -> Floats:
        """Odorants × descriptors: how far each odorant's words name each descriptor."""
        named = np.zeros((len(described), len(self.descriptors)))
        for row, words in zip(named, described, strict=True):
            if words not in self._named_rows:
                for word, weight in ranked(words):
                    for column, part in descriptor_weights(word, self.descriptors).items():
                        row[column] += weight * part
                self._named_rows[words] = row.copy()
            row[:] = self._named_rows[words]
        return named * self.profile_columns

    def _single_kernel(self, components: _Components) -> Floats:
        """These components × the trials that tell of single odorants."""
        known = self._telling
        cosines = components.likeness @ known.likeness.T
        alike = 0.6 * components.same(known) + np.exp(2 * (cosines - 1)) + 0.3 * cosines
        near = components.near_in_dose(known, SINGLE_DOSE_WIDTH)
        middle = self._dose_ranges[-1, 0]
        trend = np.outer(*((each.doses - middle).clip(-3, 3) for each in (components, known)))
        return known.summed(self._telling_shares, (alike * (1 + near) / 2 + 0.02 * trend).T).T

    def _alone(self, components: _Components) -> Floats:
        learned = self._single_kernel(components) @ self._single_weights
        return np.asarray((components.expected + self._single_mean + learned).clip(0))

    def _salience_terms(self, components: _Components, profiles: Floats) -> tuple[Floats, Floats]:
        """The power law, and the trends that ratings may add: with dose, and with vividness.

        Past the doses at which an odorant was rated, only the power law goes on.
        """
        rated = components.doses.clip(*self._dose_ranges[components.odorants].T)
        lengths = np.linalg.norm(profiles[:, self.profile_columns], axis=1)
        trends = np.column_stack([3 * np.log(lengths + 1e-9), 3 * rated])
        unseen = (components.odorants < 0) * (components.doses - rated).clip(-1, 1)
        trends[:, 1] += 3 * unseen
        return POWER_LAW * components.doses, trends

    def _steps(self, components: _Components) -> Floats:
        """Components × the odorants' rated steps of dose: how far each is at that step."""
        odorants, steps = self._rated_steps.T
        near = (1 - np.abs(components.doses[:, None] * DOSE_STEPS - steps)).clip(0)
        return np.asarray(near * (components.odorants[:, None] == odorants))

    def _salience(self, components: _Components, profiles: Floats) -> Floats:
        power_law, trends = self._salience_terms(components, profiles)
        trend, own, step = self._salience_weights
        learned = trends @ trend + own[components.odorants] + self._steps(components) @ step
        return np.asarray(power_law + learned)

    def _learn_salience(self, every: _Components, targets: Floats, blended: Bools) -> None:
        from scipy import optimize, sparse

        components = every.take(blended[every.mixtures])
        steps = np.column_stack([components.odorants, np.round(components.doses * DOSE_STEPS)])
        self._rated_steps = np.unique(steps, axis=0)
        profiles = self._alone(components)
        power_law, trends = self._salience_terms(components, profiles)
        own = components.odorants[:, None] == np.arange(len(self._dose_ranges))
        blocks = trends, own, self._steps(components)
        design = sparse.csr_array(np.hstack(blocks))
        widths = [block.shape[1] for block in blocks]
        penalties, weights = np.repeat(list(PENALTIES.values()), widths), np.zeros(sum(widths))
        profiles, rated = profiles[:, self.profile_columns], targets[:, self.profile_columns]
        rated = np.where(blended[:, None], rated, np.nan)
        scatter = 8 * _column_means((rated - _column_means(rated)) ** 2).mean()

        def loss(weights: Floats) -> tuple[float, Floats]:
            shares = components.shares(power_law + design @ weights)
            guesses = components.summed(shares, profiles)
            offset, slope = _line(guesses, rated)
            errors = np.nan_to_num(offset + slope * guesses - rated)
            pulls = (profiles - guesses[components.mixtures]) * errors[components.mixtures]
            gradient = design.T @ (slope * shares * pulls.sum(axis=1)) / scatter
            total = (errors**2).sum() / scatter + penalties @ weights**2
            return total / 2, gradient + penalties * weights

        if scatter:
            weights = optimize.minimize(
                loss, weights, jac=True, method="L-BFGS-B", options={"maxiter": 60}
            ).x
        self._salience_weights = np.split(weights, np.cumsum(widths)[:-1])

    def _blends(self, components: _Components, profiles: Floats, shares: Floats) -> _Blends:
        directions = _unit(profiles[:, self.profile_columns])
        return _Blends(components, shares, directions, components.summed(shares, profiles))

    def _first_guess(self, blends: _Blends) -> Floats:
        return self._offset + self._slope * blends.guesses

    def _learn_blends(self, every: _Components, targets: Floats, single: Bools) -> None:
        chosen = ~single if (~single).any() else single
        components = every.of_mixtures(chosen)
        profiles, targets = self._alone(components), targets[chosen]
        shares = components.shares(self._salience(components, profiles))
        trials = self._trials = self._blends(components, profiles, shares)
        columns = self.profile_columns
        self._slope = _line(trials.guesses[:, columns], targets[:, columns])[1]
        left = targets - self._slope * trials.guesses
        # A few trials do not show that all mixtures differ from their parts in the same way.
        unbiased = (1 - self._slope) * trials.guesses.mean(axis=0)
        self._offset = _column_means(np.vstack([left, unbiased]))
        guesses = trials.guesses[:, columns]
        self._reach = float(_distances(guesses, guesses).mean()) + 1e-6
        self._kernel = trials.kernel(trials, columns, self._reach)
        self._noise = _likeliest_noise(self._kernel, np.nan_to_num(left - self._offset)[:, columns])
        self._weights = _solved(self._kernel, self._noise, left - self._offset)
        explained = np.nansum((left - self._offset) * self._weights, axis=0)
        usual = (0.1 * np.nanmax(targets)) ** 2
        self._scatter = np.sqrt((explained + usual) / ((~np.isnan(targets)).sum(axis=0) + 1))

    @cached_property
    def _precision(self) -> Floats:
        return np.linalg.inv(self._kernel + self._noise * np.eye(len(self._kernel)))

    def _variances(self, blends: _Blends, kernel: Floats) -> Floats:
        components = blends.components
        distinct = np.where(
            components.odorants < 0, -1 - np.arange(len(blends.shares)), components.odorants
        )
        own = replace(blends, components=replace(components, odorants=distinct))
        prior = own.kernel(own, self.profile_columns, self._reach).diagonal()
        return np.asarray((prior - ((kernel @ self._precision) * kernel).sum(axis=1)).clip(0))


def ratings_by_sample(dataset: Dataset) -> Profiles:
    """The dataset's mean ratings, with its outcomes such as pleasantness as further columns."""
    profiles = dataset.profiles
    if dataset.outcomes is None:
        return profiles
    outcomes = dataset.outcomes.to_frame().groupby(level="sample").mean()
    values = np.hstack([profiles.values, outcomes.reindex(list(profiles.samples)).to_numpy()])
    return Profiles(profiles.samples, (*profiles.descriptors, *outcomes.columns), values)


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300))


def _distances(first: Floats, second: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(first, second))


def _column_means(values: Floats, default: Floats | float = 0.0) -> Floats:
    counts = (~np.isnan(values)).sum(axis=0)
    return np.where(counts, np.nansum(values, axis=0) / np.maximum(counts, 1), default)


def _line(guesses: Floats, targets: Floats, usual: float = 1) -> tuple[Floats, float]:
    """An offset for each column and one slope, which few trials leave near the `usual` one."""
    guesses = np.where(np.isnan(targets), np.nan, guesses)
    x, y = guesses - _column_means(guesses), targets - _column_means(targets)
    weight = 2 * _column_means(y**2).sum() + 1e-12
    slope = max(float((np.nansum(x * y) + usual * weight) / (np.nansum(x**2) + weight)), 0)
    return _column_means(targets - slope * guesses), slope


def _likeliest_noise(kernel: Floats, targets: Floats) -> float:
    """By the marginal likelihood, with a scale for each column."""
    values, vectors = np.linalg.eigh(kernel)
    squares = (vectors.T @ targets) ** 2

    def cost(noise: float) -> float:
        scales = (squares / (values + noise)[:, None]).mean(axis=0)
        scales = scales[scales > 1e-20]
        return float(np.log(scales).sum() + len(scales) * np.log(values + noise).mean())

    return min(MIXTURE_NOISES, key=cost)


def _solved(kernel: Floats, noise: float, targets: Floats) -> Floats:
    """A Gaussian process's weights. Each column learns from the rows that have a rating."""
    weights = np.zeros_like(targets)
    patterns, kinds = np.unique(~np.isnan(targets), axis=1, return_inverse=True)
    for kind, rows in enumerate(patterns.T):
        cells = np.ix_(rows, kinds == kind)
        noisy = kernel[np.ix_(rows, rows)] + noise * np.eye(rows.sum())
        weights[cells] = np.linalg.solve(noisy, targets[cells])
    return weights
