"""What a method of prediction is, whether its inputs are structures or spectra."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.splits import group_codes

Arrays = Mapping[str, NDArray[Any]]
"""All that was learned, as arrays of numbers, so that it is stored as it stands."""


@dataclass(frozen=True, eq=False)
class Examples:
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

    def take(self, rows: Ints) -> Examples:
        return replace(
            self,
            names=tuple(self.names[row] for row in rows),
            keys=tuple(self.keys[row] for row in rows),
            inputs=tuple(self.inputs[row] for row in rows),
            values=self.values[rows],
        )

    @property
    def order(self) -> Ints:
        """The rows by molecule and name, which is the same however a file lists them."""
        labels = list(zip(self.keys, self.names, strict=True))
        return np.array(sorted(range(len(labels)), key=labels.__getitem__), int)

    def without(self, keys: Collection[str]) -> Examples:
        return self.take(np.flatnonzero([key not in keys for key in self.keys]))


@dataclass(frozen=True, eq=False)
class Lesson:
    """All that a method may learn from."""

    examples: Examples
    also: tuple[Examples, ...] = ()
    """Other molecules in other words, which a method may use or ignore."""
    seed: int = 0

    def split(self, train: Ints, test: Ints) -> Lesson:
        """The `train` rows, with the molecules of the `test` rows gone from every source."""
        tested = {self.examples.keys[row] for row in test}
        also = tuple(source.without(tested) for source in self.also)
        return Lesson(self.examples.take(train), also, self.seed)


@dataclass(frozen=True, eq=False)
class Fit:
    arrays: Arrays
    held_out: Floats | None = None
    """Each row as predicted without its molecule, if the method gets that cheaply. Intervals and
    probabilities rest on it. With None they come from five more fits."""


@dataclass(frozen=True)
class Domain:
    """A kind of input: how one is recognized, and how near it is to those that were learned."""

    identify: Callable[[Any], str]
    """A key that only the very same substance has, or "". InputError if the input is of no use."""
    remember: Callable[[Lesson], Arrays]
    compare: Callable[[Arrays, Sequence[Any]], tuple[Floats, Sequence[str]]]
    """Similarities from 0 to 1 (inputs × the lesson's examples), and for each input a sentence on
    why it is unlike them, or ""."""


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    domain: Domain
    fit: Callable[[Lesson, Progress], Fit]
    predict: Callable[[Arrays, Sequence[Any]], Floats]
    """Inputs × descriptors. The model clips ratings to the scale and calibrates probabilities."""
    probe: Callable[[], Floats] | None = None
    """One molecule's features, if they are RDKit's. A stored model needs them unchanged."""


def method_named(name: str, methods: Mapping[str, Method], inputs: str) -> Method:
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


def trivial(domain: Domain) -> Method:
    """The predictor that every other must beat: the mean profile, whatever the input."""
    return Method("mean", "Mean profile (trivial)", domain, _fit_mean, _predict_mean)


def _fit_mean(lesson: Lesson, progress: Progress) -> Fit:
    arrays = {"mean": column_means(lesson.examples.values)}
    return Fit(arrays, _predict_mean(arrays, lesson.examples.inputs))


def _predict_mean(arrays: Arrays, inputs: Sequence[Any]) -> Floats:
    return np.tile(arrays["mean"], (len(inputs), 1))


def sections(parts: Mapping[str, Arrays]) -> dict[str, NDArray[Any]]:
    """Several sets of arrays as one. `section` takes one out again."""
    return {f"{part}/{name}": arrays[name] for part, arrays in parts.items() for name in arrays}


def section(arrays: Arrays, part: str) -> Arrays:
    prefix = f"{part}/"
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
