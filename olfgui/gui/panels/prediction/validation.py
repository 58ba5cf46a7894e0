"""The Validation page: the methods and the trivial predictor, on molecules that they never saw."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.panels.prediction.card import column_of
from olfgui.gui.panels.prediction.state import PredictionState, store_result
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.layout import splitter
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.profile_plot import ProfilePlot, Trace
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.predict.training_plan import RecordedResult, TrainingPlan
from olfgui.model.predict.validation import ValidationSummary
from olfgui.report import prediction_validation as words
from olfgui.report.document import Report
from olfgui.report.headline import Headline
from olfgui.report.table import Table

HINT = "The model is trained again several times, each without a part of the molecules."


class ValidationPage(Page[PredictionState]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._query = Query[RecordedResult[ValidationSummary]](
            self, "Testing the methods", self._store, persistent=True
        )
        self._summary: ValidationSummary | None = None
        self._tables: list[Table] = []
        self.input = Choice(
            "Which model is tested", {False: "From structures", True: "From spectra"}
        )
        self.input.setMinimumContentsLength(16)
        self.input.chosen.connect(self.refresh_soon)
        self.others = with_tooltip(
            QCheckBox("Compare with the other methods"),
            "Also test the published methods, which takes longer",
        )
        self.others.setChecked(True)
        self.others.toggled.connect(self.refresh_soon)
        self.tools.addWidget(self.input)
        self.tools.addWidget(self.others, 1)
        self.plot = ProfilePlot("Accuracy by descriptor")
        self.calibration = Chart("Calibration of the probabilities")
        self.methods, self.descriptors = TableView(narrow=True), TableView()
        left = column_of(self.plot, self.calibration, stretches=(3, 2))
        right = column_of(self.methods, self.descriptors, stretches=(2, 4))
        self.body.addWidget(splitter(left, right, 0.45))

    def present(self, state: PredictionState) -> Headline:
        self._summary = None
        plan, others = state.plan(self.input.value), self.others.isChecked()
        self._summary = self._query.require(
            (plan.key, plan.provenance, others),
            partial(plan.validation, state.project, others),
            working=NoAnswer("Testing the model…", HINT),
            failure="There is no test.",
        ).value
        if self.needs_drawing(self._summary):
            self._draw(self._summary, plan)
        return words.validation_answer(self._summary, plan.dataset.source.demo)

    def report(self) -> Content | None:
        summary = self._summary
        if summary is None or not summary.complete:
            return None
        headline = words.validation_answer(summary, self.plot.demo)
        paragraphs = headline.warning_text, headline.details
        report = Report("Validation of the odor model", headline.text, paragraphs, self._tables)
        return report, [self.plot, self.calibration] if summary.tags else [self.plot]

    def _store(self, result: RecordedResult[ValidationSummary]) -> None:
        if result.value.complete:
            store_result(self._workspace, result)

    def _draw(self, summary: ValidationSummary, plan: TrainingPlan) -> None:
        tables = (
            words.methods_table(summary, plan.provenance.seed),
            words.descriptors_table(summary),
        )
        self._tables = [table.of(plan.dataset) for table in tables]
        for view, table in zip((self.methods, self.descriptors), self._tables, strict=True):
            view.show_table(table)
        shades = [*colors.SERIES[: len(summary.methods) - 1], colors.GRAY]
        # One very bad score would squeeze all the others.
        scores = summary.by_descriptor.clip(-0.5)
        traces = [
            Trace(name, shades[at], scores[at], as_marks=at > 0)
            for at, name in enumerate(summary.methods)
        ]
        self.plot.demo = self.calibration.demo = plan.dataset.source.demo
        title = f"{words.measure(summary)} on held-out molecules"
        self.plot.show_profiles(summary.descriptors, traces, title, rank_by=scores[0])
        self.calibration.setVisible(summary.tags)
        ends = np.array([0.0, 1.0])
        series = [
            Series(Key("Perfect", colors.GRAY, "dash"), ends, ends),
            Series(Key(summary.methods[0], colors.BLUE), *summary.reliability),
        ]
        self.calibration.show_series(series, "Predicted probability", "Share with the word")
