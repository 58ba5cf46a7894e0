"""A trained model: a method's arrays, how far to trust them, and the molecules that it knows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.phrases import counted
from olfgui.model.predict import calibration, intervals
from olfgui.model.predict.method import Arrays, Lesson, Method, section, sections
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.splits import group_folds

VERSION = 7
"""Raised whenever stored arrays would no longer give the predictions that they gave."""
LEVEL = 0.9
FEWEST_MOLECULES = 10
NEIGHBORS = 5
BATCH = 128
FLAT = "-UHFFFAOY"
"""Follows the first block of the InChIKey of a structure without stereo marks."""


@dataclass(frozen=True, eq=False)
class Prediction:
    """One row per input. The row of an input that could not be used is NaN."""

    descriptors: tuple[str, ...]
    tags: bool
    values: Floats
    """Ratings, or calibrated probabilities for tags. Always predicted, never measured."""
    low: Floats | None
    high: Floats | None
    """A new rating lies between the two with probability `level`. None for tags."""
    level: float
    measured: Floats
    """The training data of this very molecule, NaN where there are none."""
    unlike: tuple[str, ...]
    """Why the input is unlike the training set, or "" if it is not."""
    problems: tuple[str, ...]
    """Why the input could not be used, or ""."""
    neighbors: Ints
    """The most similar rows of `PredictionModel.known`, nearest first. −1 where none is at all similar."""
    similarities: Floats

    @property
    def known(self) -> Bools:
        """The inputs that have measured values."""
        return np.asarray(~np.isnan(self.measured).all(axis=1))

    @property
    def best(self) -> Floats:
        """Measured values where they exist, and predicted ones elsewhere."""
        return np.where(np.isnan(self.measured), self.values, self.measured)


@dataclass(frozen=True, eq=False)
class Known:
    """The samples that a model learned from."""

    names: tuple[str, ...]
    smiles: tuple[str, ...]
    """Each is "" for a model of spectra."""
    identities: tuple[str, ...]
    values: Floats

    @cached_property
    def rows(self) -> Mapping[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, identity in enumerate(self.identities):
            if identity:
                rows.setdefault(identity, []).append(row)
        return rows

    @cached_property
    def without_stereo(self) -> bool:
        return all(FLAT in identity for identity in self.rows)

    def rows_of(self, identity: str) -> list[int]:
        """A set that tells no stereoisomers apart speaks for all of them."""
        if identity and self.without_stereo:
            identity = identity[:14] + FLAT + identity[14 + len(FLAT) :]
        return self.rows.get(identity, [])


@dataclass(frozen=True, eq=False)
class PredictionModel:
    method: Method
    sources: tuple[str, ...]
    """The name of the dataset, then those of the auxiliary ones."""
    seed: int
    descriptors: tuple[str, ...]
    tags: bool
    known: Known
    learned: Arrays
    trust: Arrays
    """The intervals, or the calibration of probabilities."""
    memory: Arrays
    """What the domain compares new inputs with."""

    def predict(
        self, inputs: Sequence[Any], progress: Progress = silent, level: float = LEVEL
    ) -> Prediction:
        """Predict for SMILES, or for spectra if that is what the method takes."""
        count, nearest = len(inputs), min(NEIGHBORS, len(self.known.names))
        # Values, then the ends of their intervals. Only the answers grow with the inputs.
        cells = np.full((1 if self.tags else 3, count, len(self.descriptors)), np.nan)
        measured = np.full(cells.shape[1:], np.nan)
        neighbors, similarities = np.full((count, nearest), -1), np.full((count, nearest), np.nan)
        unlike, problems = [""] * count, [""] * count
        for start in range(0, count, BATCH):
            progress(start / count, f"Predicting {start + 1:,} of {count:,}")
            identities = {}
            for row in range(start, min(start + BATCH, count)):
                try:
                    identities[row] = self.method.domain.identify(inputs[row])
                except InputError as error:
                    problems[row] = str(error)
            if not identities:
                continue
            rows, usable = list(identities), [inputs[row] for row in identities]
            cells[:, rows] = self._trusted(self.method.predict(self.learned, usable), level)
            similar, reasons = self.method.domain.compare(self.memory, usable)
            neighbors[rows] = _largest(similar, nearest)
            similarities[rows] = np.take_along_axis(similar, neighbors[rows], axis=1)
            for (row, identity), reason in zip(identities.items(), reasons, strict=True):
                unlike[row] = "" if identity in self.known.rows else reason
                if samples := self.known.rows_of(identity):
                    measured[row] = self._measured(samples)
        neighbors[similarities <= 0] = -1
        low, high = (None, None) if self.tags else cells[1:]
        return Prediction(
            self.descriptors, self.tags, cells[0], low, high, level, measured,
            tuple(unlike), tuple(problems), neighbors, similarities,
        )  # fmt: skip

    def _trusted(self, scores: Floats, level: float) -> tuple[Floats, ...]:
        scores = scores.astype(float)
        if self.tags:
            return (calibration.probabilities(self.trust, scores),)
        return intervals.bounded(self.trust, scores, level)

    def _measured(self, samples: list[int]) -> Floats:
        rows = self.known.values[samples]
        if self.tags:
            return np.fmax.reduce(rows)
        with np.errstate(invalid="ignore"):
            return np.nansum(rows, axis=0) / (~np.isnan(rows)).sum(axis=0)

    @property
    def fields(self) -> dict[str, Any]:
        """With `arrays`, the content of a project's `Record`. `restore` reads them."""
        return {
            "version": VERSION,
            "method": self.method.name,
            "sources": self.sources,
            "seed": self.seed,
            "descriptors": self.descriptors,
            "tags": self.tags,
            "names": self.known.names,
            "smiles": self.known.smiles,
            "identities": self.known.identities,
        }

    @property
    def arrays(self) -> Arrays:
        parts = {"learned": self.learned, "trust": self.trust, "memory": self.memory}
        values = self.known.values.astype(np.float16) if self.tags else self.known.values
        return {"known": values, **sections(parts)}


def restored(
    fields: Mapping[str, Any], arrays: Arrays, methods: Mapping[str, Method]
) -> PredictionModel:
    if fields.get("version") != VERSION or fields.get("method") not in methods:
        raise InputError("This model was made by another version of olfgui. Train it again.")
    method = methods[fields["method"]]
    if method.probe:
        then, now = arrays.get("learned/probe", np.empty(0)), method.probe()
        if then.shape != now.shape or not np.allclose(then, now, rtol=0, atol=1e-4):
            raise InputError("This model was made with another version of RDKit. Train it again.")
    names, smiles, identities = (tuple(fields[key]) for key in ("names", "smiles", "identities"))
    return PredictionModel(
        method,
        tuple(fields["sources"]),
        fields["seed"],
        tuple(fields["descriptors"]),
        fields["tags"],
        Known(names, smiles, identities, arrays["known"].astype(float)),
        *(section(arrays, part) for part in ("learned", "trust", "memory")),
    )


def learn(lesson: Lesson, method: Method, progress: Progress = silent) -> PredictionModel:
    """Fit `method`, and find from held-out molecules how far to trust it."""
    examples = lesson.examples
    require_molecules(lesson, FEWEST_MOLECULES, "A model")
    # Folds and mini-batches are drawn by position, which a file's order must not decide.
    ordered, *also = (source.take(source.order) for source in (examples, *lesson.also))
    lesson = Lesson(ordered, tuple(also), lesson.seed)
    # The library's own threads would collide with ours, and could change the last digits.
    with threadpool_limits(1):
        fit = method.fit(lesson, part_of(progress, 0, 0.9))
        held_out = fit.held_out
        if held_out is None:
            held_out = _held_out(lesson, method, part_of(progress, 0.9, 1))
    trust = (calibration if examples.tags else intervals).fit(held_out, ordered.values)
    learned = {**fit.arrays, "probe": method.probe()} if method.probe else fit.arrays
    known = Known(
        examples.names,
        tuple(given if isinstance(given, str) else "" for given in examples.inputs),
        tuple(map(method.domain.identify, examples.inputs)),
        examples.values,
    )
    sources = tuple(source.source for source in (examples, *lesson.also))
    return PredictionModel(
        method, sources, lesson.seed, examples.descriptors, examples.tags, known,
        learned, trust, method.domain.remember(replace(lesson, examples=examples)),
    )  # fmt: skip


def require_molecules(lesson: Lesson, fewest: int, purpose: str) -> None:
    molecules = len(set(lesson.examples.keys))
    if molecules < fewest:
        raise NotEnoughData(
            f"{lesson.examples.source}: not enough data: {counted(molecules, 'molecule')} to learn "
            f"from. {purpose} needs at least {fewest}, and a useful one about 50."
        )


def _held_out(lesson: Lesson, method: Method, progress: Progress) -> Floats:
    examples = lesson.examples
    predicted = np.empty(examples.values.shape)
    folds = group_folds(examples.groups, 5, np.random.default_rng(lesson.seed))
    for number, fold in enumerate(folds):
        stage = part_of(progress, number / len(folds), (number + 1) / len(folds))
        fit = method.fit(lesson.split(fold.train, fold.test), stage)
        predicted[fold.test] = method.predict(fit.arrays, examples.take(fold.test).inputs)
    return predicted


def _largest(similarities: Floats, count: int) -> Ints:
    top = np.sort(np.argpartition(-similarities, count - 1, axis=1)[:, :count], axis=1)
    order = np.argsort(-np.take_along_axis(similarities, top, axis=1), axis=1, kind="stable")
    return np.take_along_axis(top, order, axis=1)
