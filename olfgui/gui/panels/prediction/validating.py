"""The Validation page: the methods and the trivial predictor, on molecules that they never saw."""

from collections.abc import Iterator
from dataclasses import astuple
from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QStackedWidget, QWidget

from olfgui.gui.panels.prediction.engine import Engine
from olfgui.gui.panels.prediction.page import Page, column_of
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.profile_plot import ProfilePlot, Trace
from olfgui.gui.widgets.splitter import splitter
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import with_tooltip
from olfgui.model.predict.model import VERSION
from olfgui.model.predict.summary import Summary
from olfgui.model.predict.teachers import Teacher
from olfgui.model.progress import Progress
from olfgui.model.project import Record
from olfgui.report import prediction_validation as words
from olfgui.report.document import Report
from olfgui.report.prediction import Said
from olfgui.report.table import Table

HINT = "The model is trained again several times, each without a part of the molecules."


def _validate(
    teacher: Teacher, others: bool, kept: Record | None, progress: Progress
) -> Iterator[tuple[Summary, Record]]:
    stamp = [VERSION, *astuple(teacher.recipe), others]
    if kept is not None and kept.fields["stamp"] == stamp:
        yield Summary.restored(kept), kept
        return
    for summary in teacher.summaries(others, progress):
        yield summary, summary.record(stamp)


class ValidationPage(Page):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._answer = engine.answer("Testing the methods", self._keep)
        self._place: tuple[str, str | None] = ("", None)
        self._shown: Summary | None = None
        self._tables: list[Table] = []
        self.input = Choice(
            "Which model is tested", {False: "From structures", True: "From spectra"}
        )
        self.input.setMinimumContentsLength(16)
        self.input.chosen.connect(engine.updated)
        self.others = with_tooltip(
            QCheckBox("Compare with the other methods"),
            "Also test the published methods, which takes longer",
        )
        self.others.setChecked(True)
        self.others.toggled.connect(engine.updated)
        bar = QWidget()
        row = QHBoxLayout(bar)
        row.setContentsMargins(2, 2, 2, 0)
        row.addWidget(self.input)
        row.addWidget(self.others, 1)
        self.plot = ProfilePlot("Accuracy by descriptor")
        self.calibration = Chart("Calibration of the probabilities")
        self.methods, self.descriptors = TableView(narrow=True), TableView()
        left = column_of(self.plot, self.calibration, stretches=(3, 2))
        right = column_of(self.methods, self.descriptors, stretches=(2, 4))
        self._below = QStackedWidget()
        self._below.addWidget(self.hint)
        self._below.addWidget(splitter(left, right, 0.45))
        self.addWidget(column_of(bar, self._below, stretches=(0, 1)))

    def present(self) -> Said:
        self.spectral = self.input.value
        teacher, others = self.engine.teacher(self.spectral), self.others.isChecked()
        self._below.setCurrentIndex(0)
        self.hint.setText(HINT)
        if teacher is None:
            return self.engine.waiting(self.spectral)
        self._place = kind, key = f"{teacher.kind} validation", teacher.key
        kept = self.engine.workspace.project.records.get((kind, key or ""))
        question = key, teacher.recipe, others
        self._answer.ask(question, partial(_validate, teacher, others, kept))
        obstacle = self._answer.obstacle
        if self._answer.result is None:
            return Said("There is no test." if obstacle else "Testing the model…", warning=obstacle)
        summary = self._answer.result[0]
        if summary is not self._shown:
            self._draw(summary, teacher)
        self._below.setCurrentIndex(1)
        return words.validation_answer(summary, teacher.dataset.source.demo)

    def report(self) -> Content | None:
        summary = self._shown
        if summary is None or not summary.complete or not self._below.currentIndex():
            return None
        said = words.validation_answer(summary, self.plot.demo)
        paragraphs = said.warning, said.details
        report = Report("Validation of the odor model", said.headline, paragraphs, self._tables)
        return report, [self.plot, self.calibration] if summary.tags else [self.plot]

    def _keep(self) -> None:
        if self._answer.result and self._answer.result[0].complete:
            self.engine.keep(*self._place, self._answer.result[1])

    def _draw(self, summary: Summary, teacher: Teacher) -> None:
        self._shown = summary
        tables = words.methods_table(summary, teacher.recipe.seed), words.descriptors_table(summary)
        self._tables = [table.of(teacher.dataset) for table in tables]
        for view, table in zip((self.methods, self.descriptors), self._tables, strict=True):
            view.show_table(table)
        shades = [*colors.SERIES[: len(summary.methods) - 1], colors.GRAY]
        # One very bad score would squeeze all the others.
        scores = summary.by_descriptor.clip(-0.5)
        traces = [
            Trace(name, shades[at], scores[at], as_marks=at > 0)
            for at, name in enumerate(summary.methods)
        ]
        self.plot.demo = self.calibration.demo = teacher.dataset.source.demo
        title = f"{words.measure(summary)} on held-out molecules"
        self.plot.show_profiles(summary.descriptors, traces, title, rank_by=scores[0])
        self.calibration.setVisible(summary.tags)
        ends = np.array([0.0, 1.0])
        series = [
            Series(Key("Perfect", colors.GRAY, "dash"), ends, ends),
            Series(Key(summary.methods[0], colors.BLUE), *summary.reliability),
        ]
        self.calibration.show_series(series, "Predicted probability", "Share with the word")
