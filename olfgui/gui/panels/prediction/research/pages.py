"""A page for each study. Nothing runs until the user asks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from olfgui.gui.answer import Answer
from olfgui.gui.panels.prediction.research.studies import STUDIES, Study
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.charts import Chart
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.spectra import Spectrum
from olfgui.model.progress import Progress
from olfgui.report.document import Report
from olfgui.report.prediction import Said

NO_DATASET = "Choose a dataset whose samples are molecules."
NO_SPECTRA = "This study needs the mass spectra of the dataset's molecules. Add them on the left."
Data = tuple[Dataset | None, tuple[Spectrum, ...]]


def _work(
    study: Study, dataset: Dataset, spectra: Sequence[Spectrum], progress: Progress
) -> Iterator[tuple[Any, Report]]:
    for result in study.run(dataset, spectra, progress):
        report = study.report(result)
        yield result, replace(report, tables=[table.of(dataset) for table in report.tables])


class StudyView(QStackedWidget):
    """A hint, the plots or a table."""

    changed = Signal()

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
        self.data: Data = (None, ())
        self.answer = Answer(self, f"Running the study: {study.title}", self._show)
        self.answer.ended.connect(self.changed)
        self.report: Report | None = None
        self.shown_table: int | None = None
        self.hint = plain_label()
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(60)
        self.addWidget(self.hint)
        self.charts: list[Chart] = []
        self.table = TableView(whole_rows=True)
        self.addWidget(self.table)
        plots = QWidget()
        self._grid = QGridLayout(plots)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self.addWidget(plots)

    @property
    def lack(self) -> str:
        dataset, spectra = self.data
        if dataset is None:
            return NO_DATASET
        return NO_SPECTRA if self.study.needs_spectra and not spectra else ""

    @property
    def finished(self) -> bool:
        return self.report is not None and not self.answer.busy and not self.answer.obstacle

    def take(self, dataset: Dataset | None, spectra: Sequence[Spectrum]) -> None:
        data = dataset, tuple(spectra) if self.study.needs_spectra else ()
        if data != self.data:
            self.data, self.report = data, None
            self.answer.forget()
        self.hint.setText(f"{self.study.about}\n\n{self.lack or 'Click Run the study.'}")
        if self.report is None:
            self.setCurrentIndex(0)

    def run(self) -> None:
        dataset, spectra = self.data
        if dataset is not None:
            self.answer.forget()
            self.answer.ask(self.data, partial(_work, self.study, dataset, spectra))

    def stop(self) -> None:
        self.answer.cancel()
        self.answer.stopped.emit()

    def look_at(self, table: int | None) -> None:
        """None is the plots."""
        if self.report is not None:
            self.shown_table = table if (table or 0) < len(self.report.tables) else None
            if self.shown_table is not None:
                self.table.show_table(self.report.tables[self.shown_table])
            self.setCurrentIndex(2 if self.shown_table is None else 1)

    def _show(self, found: tuple[Any, Report] | None) -> None:
        if found is not None:
            result, self.report = found
            for place, (title, draw) in enumerate(self.study.plots.items()):
                if place == len(self.charts):
                    self.charts.append(Chart(title))
                    self._grid.addWidget(self.charts[place], *divmod(place, 2))
                    self._grid.setColumnStretch(place % 2, 1)
                    self._grid.setRowStretch(place // 2, 1)
                self.charts[place].demo = self.report.of_demo_data
                draw(self.charts[place], result)
            self.look_at(None)
        self.changed.emit()


class ResearchPages(QWidget):
    """The owner calls `show_data`, and shows `said` whenever `changed` fires."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.views = {study.title: StudyView(study) for study in STUDIES}
        self.study = Choice("The paper whose study is shown", {name: name for name in self.views})
        self.run_button = button("Run the study", "Run it on this dataset", self._run)
        self.stop_button = button("Stop", "Stop this study", lambda: self.current.stop())
        self.part = Choice("Show the plots, or a table to sort and export")
        row = QHBoxLayout()
        for choice in (self.study, self.part):
            choice.setMinimumContentsLength(18)
        for control in (self.study, self.run_button, self.stop_button):
            row.addWidget(control)
        row.addStretch()
        row.addWidget(self.part)
        self._stack = QStackedWidget()
        for view in self.views.values():
            self._stack.addWidget(view)
            view.changed.connect(self._follow)
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 2, 2, 0)
        column.setSpacing(2)
        column.addLayout(row)
        column.addWidget(self._stack, 1)
        self.study.chosen.connect(self._follow)
        self.part.chosen.connect(lambda table: self.current.look_at(table))
        self.show_data(None, ())

    @property
    def current(self) -> StudyView:
        return self.views[self.study.value]

    @property
    def said(self) -> Said:
        view = self.current
        running = "The study is running…" if view.answer.busy else ""
        if view.report is None:
            return Said(view.study.question, running, view.answer.obstacle)
        details = " ".join([*view.report.paragraphs, running]).strip()
        return Said(view.report.answer, details, view.answer.obstacle)

    def show_data(self, dataset: Dataset | None, spectra: Sequence[Spectrum]) -> None:
        """Results stay for as long as these are the same objects."""
        for view in self.views.values():
            view.take(dataset, spectra)
        self._arrange()

    def report(self) -> Content | None:
        view = self.current
        return (view.report, view.charts) if view.report and view.finished else None

    def _run(self) -> None:
        self.current.run()

    def _follow(self) -> None:
        self._arrange()
        self.changed.emit()

    def _arrange(self) -> None:
        view = self.current
        self._stack.setCurrentWidget(view)
        self.run_button.setEnabled(not (view.lack or view.answer.busy or view.finished))
        self.stop_button.setVisible(view.answer.busy)
        self.part.setVisible(view.report is not None)
        tables = enumerate(view.report.tables if view.report else ())
        self.part.set_options({None: "Plots"} | {at: table.title for at, table in tables})
        self.part.set_value(view.shown_table)
