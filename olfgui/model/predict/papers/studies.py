"""The studies of the nuclear-norm paper and the autoencoder paper, on any dataset."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.predict.method import Lesson, mean_filled
from olfgui.model.predict.model import require_molecules
from olfgui.model.predict.papers.autoencoder import nine_layers, unit_scale
from olfgui.model.predict.papers.nuclear_norm import NUCLEAR_NORM, Curve, penalty_curve
from olfgui.model.predict.papers.pls import PLS, peak_heights
from olfgui.model.predict.papers.reconstruction import FOLDS, Reconstruction, reconstruct
from olfgui.model.predict.validation import FEWEST_TO_VALIDATE, Score, Validation, compare
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats


@dataclass(frozen=True, eq=False)
class PenaltyStudy:
    curve: Curve
    validation: Validation
    """With λ chosen anew inside each fold."""


@dataclass(frozen=True, eq=False)
class AutoencoderStudy:
    spectral: Reconstruction
    sensory: Reconstruction
    seed: int
    validation: Validation | None = None
    """Of the nine-layer model with the best sizes, PLS and the mean profile."""


def study_penalty(lesson: Lesson, progress: Progress = silent) -> PenaltyStudy:
    require_molecules(lesson, FEWEST_TO_VALIDATE, "A test of a model")
    curve = penalty_curve(lesson, part_of(progress, 0, 0.5))
    *_, validation = compare(lesson, [NUCLEAR_NORM], 5, part_of(progress, 0.5, 1))
    return PenaltyStudy(curve, validation)


def study_autoencoders(lesson: Lesson, progress: Progress = silent) -> Iterator[AutoencoderStudy]:
    """For a lesson of spectra. Yields the sizes, and then the same with the predictions."""
    require_molecules(lesson, FEWEST_TO_VALIDATE, "A test of a model")
    examples = lesson.examples
    peaks, values = peak_heights(examples.inputs), mean_filled(examples.values)
    lowest, span = unit_scale(values)
    peaks, profiles = peaks[:, peaks.any(axis=0)], (values - lowest) / span
    study = AutoencoderStudy(
        reconstruct(peaks, examples.groups, lesson.seed, part_of(progress, 0, 0.35)),
        reconstruct(profiles, examples.groups, lesson.seed, part_of(progress, 0.35, 0.6)),
        lesson.seed,
    )
    yield study
    methods = [nine_layers(study.spectral.best, study.sensory.best), PLS]
    *_, validation = compare(lesson, methods, FOLDS, part_of(progress, 0.6, 1))
    yield replace(study, validation=validation)


def sample_errors(score: Score) -> Floats:
    """Each sample's mean absolute error."""
    return np.asarray(np.nanmean(np.abs(score.predicted - score.measured), axis=1))
