"""A trained model: a method's arrays, how far to trust them, and the molecules that it knows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import batched
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from olfgui.model.errors import NotEnoughData
from olfgui.model.phrases import counted
from olfgui.model.predict.method import (
    Arrays,
    PredictionMethod,
    TrainingData,
    TrainingExamples,
    column_means,
)
from olfgui.model.predict.uncertainty import (
    calibrated,
    fit_calibration,
    fit_intervals,
    with_intervals,
)
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.splits import group_folds

INTERVAL_LEVEL = 0.9
FEWEST_MOLECULES = 10
NEIGHBORS = 5
BATCH = 128
NO_STEREO = "-UHFFFAOY"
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
    """The most similar rows of the model's `known`, nearest first. −1 where none is similar."""
    similarities: Floats
    odorless: tuple[str, ...]
    """Why the input probably has no smell, whatever its values say, or ""."""
    form_notes: tuple[str, ...]
    """A sentence where what is known is of another stereo form, or ""."""
    form_words: tuple[tuple[str, ...], ...]
    """Odor words of this very stereo form from outside the training data. Mostly there are none."""

    @property
    def known(self) -> Bools:
        """The inputs that have measured values."""
        return np.asarray(~np.isnan(self.measured).all(axis=1))

    @property
    def best(self) -> Floats:
        """Measured values where they exist, and predicted ones elsewhere."""
        return np.where(np.isnan(self.measured), self.values, self.measured)


@dataclass(frozen=True, eq=False)
class KnownSamples:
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
    def forms(self) -> Mapping[str, list[str]]:
        """The identities that share each first block of an InChIKey."""
        forms: dict[str, list[str]] = {}
        for identity in self.rows:
            forms.setdefault(identity[:14], []).append(identity)
        return forms


@dataclass(frozen=True, eq=False)
class PredictionModel:
    """A trained model. Its `predict` gives a profile in `descriptors` for each input."""

    method: PredictionMethod
    sources: tuple[str, ...]
    """The name of the dataset, then those of the auxiliary ones."""
    seed: int
    descriptors: tuple[str, ...]
    tags: bool
    known: KnownSamples
    parameters: Arrays
    """What the method learned."""
    uncertainty: Arrays
    """The intervals, or the calibration of probabilities."""
    reference: Arrays
    """What new inputs are compared with, to find their neighbors."""

    def predict(
        self, inputs: Sequence[Any], progress: Progress = silent, level: float = INTERVAL_LEVEL
    ) -> Prediction:
        """Predict for SMILES, or for spectra if that is what the method takes.

        `level` is the share of new ratings, from 0 to 1, that the intervals should hold.
        """
        kind = self.method.input_kind
        count, nearest = len(inputs), min(NEIGHBORS, len(self.known.names))
        # Values, then the ends of their intervals. Only the answers grow with the inputs.
        cells = np.full((1 if self.tags else 3, count, len(self.descriptors)), np.nan)
        measured = np.full(cells.shape[1:], np.nan)
        neighbors, similarities = np.full((count, nearest), -1), np.full((count, nearest), np.nan)
        identified, unlike = kind.identify(inputs, part_of(progress, 0, 0.15)), [""] * count
        problems = tuple(problem for _, problem in identified)
        odorless, form_notes = [""] * count, [""] * count
        usable = [row for row in range(count) if not problems[row]]
        prefetched = zip(usable, kind.prefetch([inputs[row] for row in usable]), strict=True)
        for batch in batched(prefetched, BATCH, strict=False):
            rows = [row for row, _ in batch]
            progress(0.15 + 0.85 * rows[0] / count, f"Predicting {rows[0] + 1:,} of {count:,}")
            given = [inputs[row] for row in rows]
            scores = self.method.predict(self.parameters, given).astype(float)
            if self.tags:
                cells[0, rows] = calibrated(self.uncertainty, scores)
            else:
                cells[:, rows] = with_intervals(self.uncertainty, scores, level)
            similar, reasons = kind.compare(self.reference, given)
            neighbors[rows] = _largest(similar, nearest)
            similarities[rows] = np.take_along_axis(similar, neighbors[rows], axis=1)
            for row, reason in zip(rows, reasons, strict=True):
                identity, _ = identified[row]
                unlike[row] = "" if identity in self.known.rows else reason
                forms = self.known.forms.get(identity[:14], [])
                if identity in forms:
                    measured[row] = self._measured(self.known.rows[identity])
                    if len(forms) > 1:
                        cells[:, row] = self._for_one_form(cells[:, row], measured[row], forms)
                elif forms:
                    which = "in another" if NO_STEREO not in forms[0] else "without its"
                    form_notes[row] = f"{self.sources[0]} has it only {which} stereo form."
                # A panel that rated it has smelled it. A catalogue's words may be of its taste.
                if self.tags or identity not in forms:
                    odorless[row] = kind.why_odorless(inputs[row])
        neighbors[similarities <= 0] = -1
        low, high = (None, None) if self.tags else cells[1:]
        return Prediction(
            self.descriptors, self.tags, cells[0], low, high, level, measured,
            tuple(unlike), problems, neighbors, similarities,
            tuple(odorless), tuple(form_notes), ((),) * count,
        )  # fmt: skip

    def _for_one_form(self, cells: Floats, own: Floats, forms: Sequence[str]) -> Floats:
        """Methods learn a molecule's forms as one. This adds how one differs from their mean."""
        mean = column_means(np.array([self._measured(self.known.rows[each]) for each in forms]))
        bottom, top = (0, 1) if self.tags else self.uncertainty["scale"]
        return np.asarray((cells + np.nan_to_num(own - mean)).clip(bottom, top))

    def _measured(self, samples: list[int]) -> Floats:
        rows = self.known.values[samples]
        if self.tags:
            return np.fmax.reduce(rows)
        with np.errstate(invalid="ignore"):
            return np.nansum(rows, axis=0) / (~np.isnan(rows)).sum(axis=0)


def learn(
    training: TrainingData, method: PredictionMethod, progress: Progress = silent
) -> PredictionModel:
    """Fit `method`, and find from held-out molecules how far to trust it."""
    examples, kind = training.examples, method.input_kind
    require_molecules(examples, FEWEST_MOLECULES, "A model")
    sources = examples, *training.auxiliary
    # Folds and mini-batches are drawn by position, which a file's order must not decide.
    ordered, *auxiliary = (source.take(source.canonical_order) for source in sources)
    training = TrainingData(ordered, tuple(auxiliary), training.seed)
    # The library's own threads would collide with ours, and could change the last digits.
    with threadpool_limits(1):
        fit = method.fit(training, part_of(progress, 0, 0.9))
        held_out = fit.held_out
        if held_out is None:
            held_out = _held_out(training, method, part_of(progress, 0.9, 1))
    fit_uncertainty = fit_calibration if examples.tags else fit_intervals
    return PredictionModel(
        method=method,
        sources=tuple(source.source for source in sources),
        seed=training.seed,
        descriptors=examples.descriptors,
        tags=examples.tags,
        known=KnownSamples(
            examples.names,
            tuple(given if isinstance(given, str) else "" for given in examples.inputs),
            tuple(identity for identity, _ in kind.identify(examples.inputs, silent)),
            examples.values,
        ),
        parameters={**fit.arrays, "probe": method.probe()} if method.probe else fit.arrays,
        uncertainty=fit_uncertainty(held_out, ordered.values),
        reference=kind.make_reference(replace(training, examples=examples)),
    )


def require_molecules(examples: TrainingExamples, fewest: int, purpose: str) -> None:
    molecules = len(set(examples.keys))
    if molecules < fewest:
        raise NotEnoughData(
            f"{examples.source}: not enough data: {counted(molecules, 'molecule')} to learn "
            f"from. {purpose} needs at least {fewest}, and a useful one about 50."
        )


def _held_out(training: TrainingData, method: PredictionMethod, progress: Progress) -> Floats:
    examples = training.examples
    predicted = np.empty(examples.values.shape)
    folds = group_folds(examples.groups, 5, np.random.default_rng(training.seed))
    for number, fold in enumerate(folds):
        stage = part_of(progress, number / len(folds), (number + 1) / len(folds))
        fit = method.fit(training.split(fold.train, fold.test), stage)
        predicted[fold.test] = method.predict(fit.arrays, examples.take(fold.test).inputs)
    return predicted


def _largest(similarities: Floats, count: int) -> Ints:
    top = np.sort(np.argpartition(-similarities, count - 1, axis=1)[:, :count], axis=1)
    order = np.argsort(-np.take_along_axis(similarities, top, axis=1), axis=1, kind="stable")
    return np.take_along_axis(top, order, axis=1)
