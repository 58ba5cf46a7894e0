"""Descriptors kept against accuracy."""

from dataclasses import replace
from functools import partial

import numpy as np

from olfgui.gui.panels.popd.state import State
from olfgui.gui.panels.popd.view import View
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.plot import Key
from olfgui.model.popd.nested import Curve, accuracy_curve


class CurveView(View):
    def __init__(self) -> None:
        self.chart = Chart("Descriptors kept against accuracy")
        super().__init__(self.chart, activity="Estimating the accuracy on new products")
        self.chart.picked.connect(self._choose)

    def draw(self, state: State) -> None:
        table = state.studies.table
        pins = replace(state.settings.optimized(table.descriptors), count=None, threshold=1.0)
        curve: Curve | None = self.computed(
            (state.studies, pins), lambda: partial(accuracy_curve, table, pins)
        )
        doubt = "Provisional. " if self.busy else self.obstacle and f"{self.obstacle} "
        self.caption.setText(
            f"{doubt}What the optimized method's best choice of each size gives on products that "
            "the search never saw. Click the curve to take that size."
        )
        series = []
        if curve is not None and len(curve.counts):
            counts = np.arange(curve.counts[0], curve.counts[-1] + 1)
            kept, r = len(table.ballot) - counts, np.interp(counts, curve.counts, curve.r)
            series = [
                Series(Key("predicting the mean", colors.GRAY, "dash"), kept[[0, -1]], np.zeros(2)),
                Series(
                    Key("expected on new products", colors.BLUE, "line"), kept, r, indices=counts
                ),
            ]
        if state.expected:
            now = np.array([[len(state.selection.primary)], [state.expected.r]])
            series.append(Series(Key("this vocabulary", colors.ORANGE), now[0], now[1], size=13))
        self.chart.demo = state.demo
        self.chart.show_series(series, "Descriptors kept", "Mean r of the dropped descriptors")

    def _choose(self, count: int) -> None:
        if self.state is not None:
            settings = replace(self.state.settings, method="optimized", count=count)
            self.changed.emit(settings, "the number to drop")
