"""Learning from rated pairs how different people find two mixtures."""

from collections.abc import Sequence

import numpy as np

from olfgui.model.mixture.odors import Odorants, overall_strength
from olfgui.model.mixture.profiles import OdorModel
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.scores import unit_rows

NOISE = 0.15
DIRECTION_WEIGHT = 0.2
"""Of the way in which two mixtures differ, beside how far apart they are."""


class LearnedDifferenceModel:
    """A Gaussian process on pairs of mixtures.

    Two pairs are alike if their mixtures are about as far apart, and differ in the same way.
    `pairs` is pairs × 2, as places in `mixtures`, and `distances` is what people found, 0 to 1.
    """

    def __init__(
        self, model: OdorModel, mixtures: Sequence[Odorants], pairs: Ints, distances: Floats
    ) -> None:
        self._model = model
        self._odorants, shares = self._shares(mixtures)
        measures, self._changes = self._describe(self._odorants, shares, pairs)
        self._scale = measures.std(axis=0) + 1e-9
        self._measures, self._mean = measures, distances.mean()
        kernel = self._kernel(self._odorants, measures, self._changes)
        self._weights = np.linalg.solve(kernel + NOISE * np.eye(len(pairs)), distances - self._mean)

    def predict(self, mixtures: Sequence[Odorants], pairs: Ints) -> Floats:
        """From 0 to 1. People rate even one mixture against itself above 0."""
        odorants, shares = self._shares(mixtures)
        kernel = self._kernel(odorants, *self._describe(odorants, shares, pairs))
        return np.asarray((self._mean + kernel @ self._weights).clip(0, 1))

    def _shares(self, mixtures: Sequence[Odorants]) -> tuple[dict[str, Floats], Floats]:
        """Each odorant's offsets by its key, and mixtures × odorants: their parts of the smell."""
        profiles = {k: p for m in mixtures for k, p in zip(m.keys, m.profiles, strict=True)}
        places = {key: place for place, key in enumerate(profiles)}
        shares = np.zeros((len(mixtures), len(places)))
        for row, mixture in zip(shares, mixtures, strict=True):
            np.add.at(row, [places[key] for key in mixture.keys], overall_strength(mixture.loads))
        offsets = self._model.offsets(np.array(list(profiles.values())))
        totals = np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
        return dict(zip(profiles, offsets, strict=True)), shares / totals

    def _describe(
        self, odorants: dict[str, Floats], shares: Floats, pairs: Ints
    ) -> tuple[Floats, list[Floats]]:
        """Pairs × measures of distance and size, and under each likeness the change at length 1."""
        first, second = shares[pairs.T]
        sizes = -np.log([(each**2).sum(axis=1) + 1e-9 for each in (first, second)])
        measures = [1 - np.minimum(first, second).sum(axis=1), *np.sort(sizes, axis=0)]
        changes = []
        for alike in _likenesses(odorants, odorants):
            one, other, both = (
                ((a @ alike) * b).sum(axis=1)
                for a, b in ((first, first), (second, second), (first, second))
            )
            length = np.sqrt((one + other - 2 * both).clip(1e-12))
            measures += [length, np.arccos((both / np.sqrt(one * other + 1e-300)).clip(-1, 1))]
            changes.append((first - second) / length[:, None])
        return np.transpose(measures), changes

    def _kernel(
        self, odorants: dict[str, Floats], measures: Floats, changes: list[Floats]
    ) -> Floats:
        from scipy.spatial.distance import cdist

        apart = cdist(measures / self._scale, self._measures / self._scale)
        likenesses = _likenesses(odorants, self._odorants)
        # Squared, since it does not matter which of the two comes first.
        directions = [
            (ours @ alike @ theirs.T) ** 2
            for ours, alike, theirs in zip(changes, likenesses, self._changes, strict=True)
        ]
        return np.asarray(np.exp(-apart / 6) + DIRECTION_WEIGHT * np.mean(directions, axis=0))


def _likenesses(first: dict[str, Floats], second: dict[str, Floats]) -> list[Floats]:
    """Three kernels between odorants: identity, and a broad and a narrow one of their profiles."""
    ours, theirs = (np.array(list(each.values())) for each in (first, second))
    cosines = unit_rows(ours) @ unit_rows(theirs).T
    same = np.array(list(first))[:, None] == np.array(list(second))
    return [same.astype(float), ours @ theirs.T, np.exp(2 * (cosines - 1))]
