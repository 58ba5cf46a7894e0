"""Descriptors kept against accuracy."""

from dataclasses import replace
from functools import partial

import numpy as np

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import Query
from olfgui.gui.panels.popd.state import ExplorerState, change_settings
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.text import plain_label
from olfgui.gui.workspace import Workspace
from olfgui.model.popd.nested_validation import AccuracyCurve, accuracy_curve
from olfgui.report.headline import Headline


class CurvePage(Page[ExplorerState]):
    def __init__(self, workspace: Workspace) -> None:
        self.caption, self.chart = plain_label(), Chart("Descriptors kept against accuracy")
        super().__init__(self.caption)
        self.body.addWidget(self.chart, 1)
        self._workspace = workspace
        self._query = Query[AccuracyCurve](self, "Estimating the accuracy on new products")
        self.chart.picked.connect(self._choose)

    def present(self, state: ExplorerState) -> Headline:
        table = state.studies.table
        pins = replace(state.settings.optimized(table.descriptors), count=None, threshold=1.0)
        curve = self._query.ask((state.studies, pins), partial(accuracy_curve, table, pins))
        status = "Provisional." if self._query.busy else self._query.error
        self.caption.setText(
            f"{status} What the optimized method's best choice of each size gives on products that "
            "the search never saw. Click the curve to take that size.".strip()
        )
        if self.needs_drawing(state, curve):
            self._draw(state, curve)
        return Headline()

    def _draw(self, state: ExplorerState, curve: AccuracyCurve | None) -> None:
        series = []
        if curve is not None and len(curve.counts):
            counts = np.arange(curve.counts[0], curve.counts[-1] + 1)
            kept, r = (
                len(state.studies.table.ballot) - counts,
                np.interp(counts, curve.counts, curve.r),
            )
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
        change_settings(self._workspace, "the number to drop", method="optimized", count=count)
