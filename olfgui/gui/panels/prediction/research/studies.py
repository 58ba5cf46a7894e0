"""What each study does, says and draws."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from olfgui.gui.panels.prediction.research import drawing
from olfgui.gui.widgets.charts import Chart
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.spectra import Spectrum
from olfgui.model.predict import lesson_of
from olfgui.model.predict.papers.spaces import Spaces, compare_spaces
from olfgui.model.predict.papers.studies import (
    AutoencoderStudy,
    PenaltyStudy,
    study_autoencoders,
    study_penalty,
)
from olfgui.model.predict.spectral_lesson import lesson_of_spectra
from olfgui.model.progress import Progress, part_of
from olfgui.report import prediction_papers as words
from olfgui.report.document import Report


@dataclass(frozen=True)
class Study:
    title: str
    question: str
    about: str
    run: Callable[[Dataset, Sequence[Spectrum], Progress], Iterator[Any]]
    """Yields ever fuller results."""
    report: Callable[[Any], Report]
    plots: dict[str, Callable[[Chart, Any], None]]
    needs_spectra: bool = False


def _penalty(dataset: Dataset, _: object, progress: Progress) -> Iterator[PenaltyStudy]:
    lesson = lesson_of(dataset, progress=part_of(progress, 0, 0.05))
    yield study_penalty(lesson, part_of(progress, 0.05, 1))


def _spaces(dataset: Dataset, _: object, progress: Progress) -> Iterator[Spaces]:
    lesson = lesson_of(dataset, progress=part_of(progress, 0, 0.05))
    return compare_spaces(lesson, part_of(progress, 0.05, 1))


def _autoencoders(
    dataset: Dataset, spectra: Sequence[Spectrum], progress: Progress
) -> Iterator[AutoencoderStudy]:
    lesson = lesson_of_spectra(dataset, spectra, progress=part_of(progress, 0, 0.05))
    return study_autoencoders(lesson, part_of(progress, 0.05, 1))


STUDIES = (
    Study(
        "Nuclear norm",
        "How well does a linear mapping from 18 properties predict odor?",
        "The regression of “Olfactory Signal Processing”. A penalty λ keeps the mapping simple, "
        "and cross-validation shows which λ does best.",
        _penalty,
        words.penalty_report,
        {"Error by penalty": drawing.penalty_errors, "Rank by penalty": drawing.penalty_ranks},
    ),
    Study(
        "Odor classes",
        "Do molecules that smell alike have like properties?",
        "The odor network paper clusters molecules by their odor and by their properties, compares "
        "the two, and lets a random forest tell a molecule's odor class. With thousands of "
        "molecules this takes a minute or two.",
        _spaces,
        words.spaces_report,
        {
            "Odor classes": drawing.odor_classes,
            "Chemical clusters": drawing.chemical_clusters,
            "BIC by number of clusters": drawing.bic_curves,
            "Recognition of the odor class": drawing.roc_curves,
        },
    ),
    Study(
        "Autoencoders",
        "Do joined autoencoders predict odor from a mass spectrum?",
        "One autoencoder compresses the spectra and one the profiles, and a mapping joins them "
        "into nine layers. They are compared with principal components (PCA) and partial least "
        "squares (PLS).",
        _autoencoders,
        words.autoencoder_report,
        {
            "Reconstruction of spectra": drawing.spectral_errors,
            "Reconstruction of profiles": drawing.sensory_errors,
            "Predicted and measured, first fold": drawing.predicted_and_measured,
            "Errors per sample": drawing.errors_per_sample,
        },
        needs_spectra=True,
    ),
)
