"""The Papers page: three papers' studies on the dataset at hand. None runs until it is asked to."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout, QStackedWidget, QWidget

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.panels.prediction import paper_plots
from olfgui.gui.panels.prediction.state import PredictionState
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.charts import Chart
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.table import TableView
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.spectra import Spectrum
from olfgui.model.predict import lesson_of
from olfgui.model.predict.papers.autoencoder import AutoencoderStudy, study_autoencoders
from olfgui.model.predict.papers.nuclear_norm import PenaltyStudy, study_penalty
from olfgui.model.predict.papers.spaces import SpaceComparison, compare_spaces
from olfgui.model.predict.spectral import spectral_training_data
from olfgui.model.predict.training_plan import TrainingPlans
from olfgui.model.progress import Progress, part_of
from olfgui.report import prediction_papers as words
from olfgui.report.document import Report
from olfgui.report.headline import Headline

NO_SPECTRA = "This study needs the mass spectra of the dataset's molecules. Add them on the left."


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
    training = lesson_of(dataset, progress=part_of(progress, 0, 0.05))
    yield study_penalty(training, part_of(progress, 0.05, 1))


def _spaces(dataset: Dataset, _: object, progress: Progress) -> Iterator[SpaceComparison]:
    training = lesson_of(dataset, progress=part_of(progress, 0, 0.05))
    return compare_spaces(training, part_of(progress, 0.05, 1))


def _autoencoders(
    dataset: Dataset, spectra: Sequence[Spectrum], progress: Progress
) -> Iterator[AutoencoderStudy]:
    training = spectral_training_data(dataset, spectra, progress=part_of(progress, 0, 0.05))
    return study_autoencoders(training, part_of(progress, 0.05, 1))


STUDIES = (
    Study(
        "Nuclear norm",
        "How well does a linear mapping from 18 properties predict odor?",
        "The regression of “Olfactory Signal Processing”. A penalty λ keeps the mapping simple, "
        "and cross-validation shows which λ does best.",
        _penalty,
        words.penalty_report,
        {
            "Error by penalty": paper_plots.penalty_errors,
            "Rank by penalty": paper_plots.penalty_ranks,
        },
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
            "Odor classes": paper_plots.odor_classes,
            "Chemical clusters": paper_plots.chemical_clusters,
            "BIC by number of clusters": paper_plots.bic_curves,
            "Recognition of the odor class": paper_plots.roc_curves,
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
            "Reconstruction of spectra": paper_plots.spectral_errors,
            "Reconstruction of profiles": paper_plots.sensory_errors,
            "Predicted and measured, first fold": paper_plots.predicted_and_measured,
            "Errors per sample": paper_plots.errors_per_sample,
        },
        needs_spectra=True,
    ),
)


class StudyPlots(QWidget):
    """A study's run and its plots, which are made when the first result comes."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
        self.query = Query[tuple[Any, Report]](
            self, f"Running the study: {study.title}", persistent=True
        )
        self.charts: list[Chart] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)

    def draw(self, result: Any, demo: bool) -> None:
        for place, (title, draw) in enumerate(self.study.plots.items()):
            if place == len(self.charts):
                self.charts.append(Chart(title))
                self._grid.addWidget(self.charts[place], *divmod(place, 2))
                self._grid.setColumnStretch(place % 2, 1)
                self._grid.setRowStretch(place // 2, 1)
            self.charts[place].demo = demo
            draw(self.charts[place], result)


class PapersPage(Page[PredictionState]):
    def __init__(self) -> None:
        self._parts, self.table = QStackedWidget(), TableView(whole_rows=True)
        super().__init__(self._parts)
        self._plots = {study.title: StudyPlots(study) for study in STUDIES}
        for widget in (*self._plots.values(), self.table):
            self._parts.addWidget(widget)
        self._run_requested = False
        self._report: Report | None = None
        self.study = Choice("The paper whose study is shown", {name: name for name in self._plots})
        self.run_button = button("Run the study", "Run it on this dataset", self._run)
        self.stop_button = button("Stop", "Stop this study", self._stop)
        self.part = Choice("Show the plots, or a table to sort and export")
        for choice in (self.study, self.part):
            choice.setMinimumContentsLength(18)
            choice.chosen.connect(self.refresh_soon)
        for control in (self.study, self.run_button, self.stop_button):
            self.tools.addWidget(control)
        self.tools.addStretch()
        self.tools.addWidget(self.part)

    @property
    def current(self) -> StudyPlots:
        return self._plots[self.study.value]

    def present(self, state: PredictionState) -> Headline:
        self._report = None
        plans, plots = state.plans(), self.current
        study, query = plots.study, plots.query
        lacks_spectra = study.needs_spectra and not plans.library.spectra
        for each in self._plots.values():
            if each.query.question != _inputs(each.study, plans):
                each.query.forget()
        if self._run_requested:
            work = partial(_run_study, study, plans.of_structures.resolved, plans.library.spectra)
            query.forget()
            query.ask(_inputs(study, plans), work)
        self._run_requested = False
        finished = query.result is not None and not query.busy and not query.error
        self.run_button.setEnabled(not (lacks_spectra or query.busy or finished))
        self.stop_button.setVisible(query.busy)
        self.part.setVisible(query.result is not None)
        running = "The study is running…" if query.busy else ""
        if query.result is None:
            hint = f"{study.about}\n\n{NO_SPECTRA if lacks_spectra else 'Click Run the study.'}"
            raise NoAnswer(Headline(study.question, running, [query.error]), hint)
        result, report = query.result
        if self.needs_drawing(result):
            plots.draw(result, report.of_demo_data)
            tables = {at: table.title for at, table in enumerate(report.tables)}
            self.part.set_options({None: "Plots", **tables})
            self.part.set_value(None)
        self._show_part(report)
        self._report = report if finished else None
        details = " ".join([*report.paragraphs, running]).strip()
        return Headline(report.answer, details, [query.error])

    def report(self) -> Content | None:
        return (self._report, self.current.charts) if self._report else None

    def _show_part(self, report: Report) -> None:
        table = None if self.part.value is None else report.tables[self.part.value]
        if table and table is not self.table.model.table:
            self.table.show_table(table)
        self._parts.setCurrentWidget(self.table if table else self.current)

    def _run(self) -> None:
        self._run_requested = True
        self.refresh_soon()

    def _stop(self) -> None:
        self.current.query.cancel()
        self.current.query.stopped.emit()


def _inputs(study: Study, plans: TrainingPlans) -> Hashable:
    """A study is not lost to a change of settings, or to another dataset being opened."""
    return plans.of_structures.dataset, plans.library.digest if study.needs_spectra else ""


def _run_study(
    study: Study, dataset: Dataset, spectra: Sequence[Spectrum], progress: Progress
) -> Iterator[tuple[Any, Report]]:
    for result in study.run(dataset, spectra, progress):
        report = study.report(result)
        yield result, replace(report, tables=[table.of(dataset) for table in report.tables])
