"""What a method of prediction is, whether its inputs are structures or spectra."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.splits import group_codes

type Arrays = Mapping[str, NDArray[Any]]
"""All that was learned, as arrays of numbers, so that it is stored as it stands."""


@dataclass(frozen=True, eq=False)
class TrainingExamples:
    """Inputs and how they smell, one row per sample."""

    source: str
    """The dataset's name, for messages."""
    names: tuple[str, ...]
    keys: tuple[str, ...]
    """The first block of the InChIKey. Rows that share it stay on one side of every split."""
    inputs: tuple[Any, ...]
    descriptors: tuple[str, ...]
    values: Floats
    """NaN means "not rated"."""
    tags: bool
    """The values are 0 or 1, and what is predicted is the probability of a 1."""

    @property
    def groups(self) -> Ints:
        return group_codes(self.keys, len(self.names))

    def by_molecule(self) -> TrainingExamples:
        """One row per molecule, with the mean of what was rated, in the order of `groups`."""
        groups, rated = self.groups, ~np.isnan(self.values)
        _, first = np.unique(groups, return_index=True)
        sums, counts = np.zeros((2, len(first), len(self.descriptors)))
        np.add.at(sums, groups, np.where(rated, self.values, 0))
        np.add.at(counts, groups, rated)
        return replace(self.take(first), values=sums / np.where(counts > 0, counts, np.nan))

    def take(self, rows: Ints) -> TrainingExamples:
        return replace(
            self,
            names=tuple(self.names[row] for row in rows),
            keys=tuple(self.keys[row] for row in rows),
            inputs=tuple(self.inputs[row] for row in rows),
            values=self.values[rows],
        )

    @property
    def canonical_order(self) -> Ints:
        """The rows by molecule and name, which is the same however a file lists them."""
        labels = list(zip(self.keys, self.names, strict=True))
        return np.array(sorted(range(len(labels)), key=labels.__getitem__), int)

    def without(self, keys: Collection[str]) -> TrainingExamples:
        return self.take(np.flatnonzero([key not in keys for key in self.keys]))


@dataclass(frozen=True, eq=False)
class TrainingData:
    """All that a method may learn from."""

    examples: TrainingExamples
    auxiliary: tuple[TrainingExamples, ...] = ()
    """Other molecules with other descriptors, which a method may use or ignore."""
    seed: int = 0

    def split(self, train: Ints, test: Ints) -> TrainingData:
        """The `train` rows, with the molecules of the `test` rows gone from every source."""
        tested = {self.examples.keys[row] for row in test}
        auxiliary = tuple(source.without(tested) for source in self.auxiliary)
        return TrainingData(self.examples.take(train), auxiliary, self.seed)


@dataclass(frozen=True, eq=False)
class MethodFit:
    """What a method has learned."""

    arrays: Arrays
    held_out: Floats | None = None
    """Each row as predicted without its molecule, if the method gets that cheaply. Intervals and
    probabilities rest on it. With None they come from five more fits."""


@dataclass(frozen=True)
class InputKind:
    """A kind of input: how one is recognized, and how near it is to those that were learned."""

    identify: Callable[[Sequence[Any], Progress], Sequence[tuple[str, str]]]
    """For each input, a key that only the very same substance has, and why it cannot be used.
    Either may be ""."""
    make_reference: Callable[[TrainingData], Arrays]
    compare: Callable[[Arrays, Sequence[Any]], tuple[Floats, Sequence[str]]]
    """From the reference: similarities from 0 to 1 (inputs × training examples), and for each
    input a sentence on why it is unlike them, or ""."""
    prefetch: Callable[[Sequence[Any]], Iterable[object]] = iter
    """Yields once for each usable input, when its features are in the cache."""
    why_odorless: Callable[[Any], str] = lambda _: ""
    """A sentence on why an input probably has no smell, or ""."""


@dataclass(frozen=True)
class PredictionMethod:
    """A way to predict. `learn` and `compare` add intervals, calibration and validation to it."""

    name: str
    title: str
    input_kind: InputKind
    fit: Callable[[TrainingData, Progress], MethodFit]
    predict: Callable[[Arrays, Sequence[Any]], Floats]
    """Inputs × descriptors. The model clips ratings to the scale and calibrates probabilities."""
    probe: Callable[[], Floats] | None = None
    """One molecule's features, if they are RDKit's. A stored model needs them unchanged."""


def method_named(
    name: str, methods: Mapping[str, PredictionMethod], inputs: str
) -> PredictionMethod:
    if name not in methods:
        raise InputError(
            f'There is no method "{name}" for {inputs}. There are {listed(list(methods))}.'
        )
    return methods[name]


def column_means(values: Floats) -> Floats:
    """The mean of what was rated, and 0 where nothing was."""
    return np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)


def mean_filled(values: Floats) -> Floats:
    """With its descriptor's mean in each cell that was not rated."""
    return np.where(np.isnan(values), column_means(values), values)


def mean_method(input_kind: InputKind) -> PredictionMethod:
    """The predictor that every other must beat: the mean profile, whatever the input."""
    return PredictionMethod("mean", "Mean profile (trivial)", input_kind, _fit_mean, _predict_mean)


def _fit_mean(training: TrainingData, progress: Progress) -> MethodFit:
    arrays = {"mean": column_means(training.examples.values)}
    return MethodFit(arrays, _predict_mean(arrays, training.examples.inputs))


def _predict_mean(arrays: Arrays, inputs: Sequence[Any]) -> Floats:
    return np.tile(arrays["mean"], (len(inputs), 1))


def nest_arrays(parts: Mapping[str, Arrays]) -> dict[str, NDArray[Any]]:
    """Several sets of arrays as one. `nested_arrays` takes one out again."""
    return {f"{part}/{name}": arrays[name] for part, arrays in parts.items() for name in arrays}


def nested_arrays(arrays: Arrays, part: str) -> Arrays:
    prefix = f"{part}/"
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
