"""One descriptor: why it has its status, its equation, and predicted against measured."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPlainTextEdit

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import WORKING, Query
from olfgui.gui.panels.popd.state import ExplorerState, change_settings
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.popd import ClusteringSelection, OptimizedSelection, PanelSelection
from olfgui.model.popd.explain import (
    DescriptorExplanation,
    explain_clustering,
    explain_optimized,
    explain_panel,
)
from olfgui.model.popd.storage import SETTINGS
from olfgui.report import popd as report
from olfgui.report.headline import Headline

PINS = {"": "No pin", "must_keep": "Must keep", "must_drop": "Must drop"}
TEXT_LINES = 5


class DescriptorPage(Page[ExplorerState]):
    def __init__(self, workspace: Workspace) -> None:
        self.text = with_tooltip(QPlainTextEdit(readOnly=True), "Fitted on all samples")
        self.chart = Chart("Predicted against measured")
        super().__init__(self.text)
        self.body.addWidget(self.chart, 1)
        self.caption = plain_label()
        self._workspace, self._name = workspace, ""
        self._query = Query[DescriptorExplanation](self, "Fitting the equation")
        self.text.setFixedHeight(TEXT_LINES * self.fontMetrics().lineSpacing() + 12)
        self.text.setTabChangesFocus(True)
        self.pin = Choice("Overrule the choice for this descriptor", PINS)
        self.pin.chosen.connect(self._set_pin)
        self._pin_label = QLabel("P&in")
        self._pin_label.setBuddy(self.pin)
        top = QHBoxLayout()
        top.addWidget(self.caption, 1)
        top.addWidget(self._pin_label)
        top.addWidget(self.pin)
        self.body.insertLayout(0, top)

    def present(self, state: ExplorerState) -> Headline:
        explanation = self._explain(state)
        if self.needs_drawing(explanation):
            self._draw(state, explanation)
        return Headline()

    def _explain(self, state: ExplorerState) -> DescriptorExplanation | str:
        """Set the caption and the pin. Gives the equation, or else the words in its place."""
        selection, column = state.selection, state.picked
        for widget in (self._pin_label, self.pin):
            widget.setVisible(column is not None and not isinstance(selection, ClusteringSelection))
        if column is None:
            self.caption.setText("Click a descriptor to see why it stays or goes, and to pin it.")
            return ""
        self._name = name = selection.table.descriptors[column]
        self.caption.setText(report.reason(selection, column))
        self.pin.set_value(next((p for p in PINS if p and name in getattr(state.settings, p)), ""))
        if selection.provisional:
            return "The equation follows the final answer."
        if isinstance(selection, ClusteringSelection):
            if column in selection.centers.columns:
                return "The panel rates it. Centers are not predicted."
            question: tuple = (state.studies, selection.settings, column)
            work = partial(explain_clustering, state.studies.clustering, selection, column)
        elif isinstance(selection, PanelSelection):
            question, work = (selection, column), partial(explain_panel, selection, column)
        else:
            assert isinstance(selection, OptimizedSelection)
            question = (state.studies, selection.seed, selection.dropped.tobytes(), column)
            work = partial(explain_optimized, state.studies.optimized, selection, column)
        return self._query.ask(question, work) or self._query.error or WORKING

    def _draw(self, state: ExplorerState, explanation: DescriptorExplanation | str) -> None:
        if isinstance(explanation, str):
            text, series, name = explanation, [], "rating"
        else:
            name, dropped = explanation.name, bool(state.selection.dropped[state.picked])
            whole = isinstance(state.selection, ClusteringSelection)
            equation = report.equation(explanation, None if whole else report.TERMS_SHOWN)
            text = f"{equation}\n{report.exchanges(explanation, dropped)}".strip()
            measured, samples = explanation.measured, state.studies.table.samples
            ends = np.array([measured.min(), measured.max()])
            held_out = Key("held-out sample", colors.BLUE)
            series = [
                Series(Key("exact", colors.GRAY, "dash"), ends, ends),
                Series(held_out, measured, explanation.predicted, samples, size=6),
            ]
        self.text.setPlainText(text)
        self.chart.title, self.chart.demo = f"Predicted against measured {name}", state.demo
        self.chart.show_series(series, "Measured", "Predicted")

    def _set_pin(self, pin: str) -> None:
        settings, name = SETTINGS.load(self._workspace.project), self._name
        pins = {
            side: tuple(other for other in getattr(settings, side) if other != name)
            for side in ("must_keep", "must_drop")
        }
        if pin:
            pins[pin] += (name,)
        change_settings(self._workspace, f"the pin on {name}", **pins)
