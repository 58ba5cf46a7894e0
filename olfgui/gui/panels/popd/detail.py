"""One descriptor: why it has its status, its equation, and predicted against measured."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPlainTextEdit

from olfgui.gui.panels.popd.state import State
from olfgui.gui.panels.popd.view import View
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.text import with_tooltip
from olfgui.model.popd import ClusteringSelection, OptimizedSelection
from olfgui.model.popd.explain import Explanation, explain_clustering, explain_optimized
from olfgui.report import popd as report

PINS = {"": "No pin", "must_keep": "Must keep", "must_drop": "Must drop"}
TEXT_LINES = 5


class Detail(View):
    def __init__(self) -> None:
        self.text = with_tooltip(QPlainTextEdit(readOnly=True), "Fitted on all samples")
        self.chart = Chart("Predicted against measured")
        super().__init__(self.text, self.chart, activity="Fitting the equation")
        self.text.setFixedHeight(TEXT_LINES * self.fontMetrics().lineSpacing() + 12)
        self.text.setTabChangesFocus(True)
        self._shown: Explanation | str | None = None
        self.pin = Choice("Overrule the optimized method for this descriptor", PINS)
        self.pin.chosen.connect(self._set_pin)
        self._pin_label = QLabel("P&in")
        self._pin_label.setBuddy(self.pin)
        top = QHBoxLayout()
        top.addWidget(self.caption, 1)
        top.addWidget(self._pin_label)
        top.addWidget(self.pin)
        self.column.insertLayout(0, top)

    def draw(self, state: State) -> None:
        selection, column = state.selection, state.picked
        for widget in (self._pin_label, self.pin):
            widget.setVisible(column is not None and isinstance(selection, OptimizedSelection))
        if column is None:
            self.caption.setText("Click a descriptor to see why it stays or goes, and to pin it.")
            self._show(state, None, "")
            return
        name = selection.table.descriptors[column]
        self.caption.setText(report.reason(selection, column))
        self.pin.set_value(next((p for p in PINS if p and name in getattr(state.settings, p)), ""))
        if selection.provisional:
            self._show(state, None, "The equation follows the final answer.")
            return
        if isinstance(selection, ClusteringSelection):
            if column in selection.centers.columns:
                self._show(state, None, "The panel rates it. Centers are not predicted.")
                return
            question: tuple = (state.studies, selection.settings, column)
            work = partial(explain_clustering, state.studies.clustering, selection, column)
        else:
            assert isinstance(selection, OptimizedSelection)
            question = (state.studies, selection.seed, selection.dropped.tobytes(), column)
            work = partial(explain_optimized, state.studies.optimized, selection, column)
        self._show(state, self.computed(question, lambda: work), self.obstacle or "Working…")

    def _show(self, state: State, explanation: Explanation | None, otherwise: str) -> None:
        if self._shown == (explanation or otherwise):
            return
        self._shown = explanation or otherwise
        text, series, name = otherwise, [], "rating"
        if explanation and state.picked is not None:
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
        if self.state is None or self.state.picked is None:
            return
        settings, name = (
            self.state.settings,
            self.state.studies.table.descriptors[self.state.picked],
        )
        keep, drop = (
            tuple(other for other in getattr(settings, side) if other != name)
            + (name,) * (side == pin)
            for side in ("must_keep", "must_drop")
        )
        self.changed.emit(replace(settings, must_keep=keep, must_drop=drop), f"the pin on {name}")
