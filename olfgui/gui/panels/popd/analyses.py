"""The paper's further analyses."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import Query
from olfgui.gui.panels.popd.descriptor_map import descriptor_series
from olfgui.gui.panels.popd.state import ExplorerState
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.text import plain_label
from olfgui.model.data.overview import sparsity
from olfgui.model.popd import analyses
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.scores import correlation_matrix
from olfgui.report.headline import Headline

TITLES = {
    "sparsity": "r against sparsity",
    "correlation": "r against the highest correlation",
    "coverage": "CC and ACC against K",
    "r": "r against K",
    "restarts": "Stability against the number of restarts",
}


class AnalysesPage(Page[ExplorerState]):
    def __init__(self, pick: Callable[[int], None]) -> None:
        self.analysis, self.caption = Choice("The analysis to show", TITLES), plain_label()
        self.chart, self.map = Chart(""), HeatMap(TITLES["restarts"])
        super().__init__(self.analysis, self.caption)
        self.body.addWidget(self.chart, 1)
        self.body.addWidget(self.map, 1)
        self._query = Query[Any](self, "Analyzing")
        self.analysis.chosen.connect(self.refresh_soon)
        self.chart.picked.connect(pick)
        self.map.set_axis_titles("Restarts", "Descriptor")

    def present(self, state: ExplorerState) -> Headline:
        chosen, values = self.analysis.value, state.studies.table.values
        self.chart.title = TITLES[chosen]
        self.chart.demo = self.map.demo = state.demo
        self.chart.setVisible(chosen != "restarts")
        self.map.setVisible(chosen == "restarts")
        if chosen == "sparsity":
            self._draw_r_against(state, 100 * sparsity(values).per_descriptor, "Sparsity (%)")
        elif chosen == "correlation":
            highest = analyses.highest_correlations(correlation_matrix(values))
            self._draw_r_against(state, highest, "Highest correlation with another descriptor")
        else:
            {"coverage": self._coverage, "r": self._r, "restarts": self._restarts}[chosen](state)
        return Headline()

    def _draw_r_against(self, state: ExplorerState, x: Floats, title: str) -> None:
        link = analyses.link_with_r(x, state.selection.r)
        self.caption.setText(
            f"Over the descriptors that are predicted, the two correlate at {link:.2f}."
        )
        self.chart.show_series(descriptor_series(state, x, state.selection.r), title, "r")

    def _run(
        self, state: ExplorerState, analysis: Callable[..., Any], about: str, any_k: bool
    ) -> Any:
        studies = state.studies
        settings = state.settings.clustering(studies.table.descriptors)
        question = (studies, analysis, replace(settings, k=1) if any_k else settings)
        result = self._query.ask(
            question, lambda progress: analysis(studies.clustering, settings, progress)
        )
        where = f"CT = {settings.ct:g}" + ("" if any_k else f" and K = {settings.k}")
        status = "Still filling in." if self._query.busy else self._query.error
        self.caption.setText(
            f"The paper's method, {settings.combination}, at {where}. {about} {status}"
        )
        return result

    def _coverage(self, state: ExplorerState) -> None:
        about = "CC is the centers' share of all candidacies; ACC adds those that they stand for."
        rows = self._run(state, analyses.coverage_against_k, about, any_k=True)
        k, cc, acc = np.empty((3, 0)) if rows is None else rows.T
        keys = Key("CC", colors.BLUE, "line"), Key("ACC", colors.ORANGE, "dash")
        self.chart.show_series([Series(keys[0], k, cc), Series(keys[1], k, acc)], "K", "Coverage")

    def _r(self, state: ExplorerState) -> None:
        about = "Click a descriptor to follow it; its line breaks where it is a center."
        result, series = self._run(state, analyses.r_against_k, about, any_k=True), []
        if result is not None:
            (ks, r), names = result, state.studies.table.descriptors
            gaps = np.vstack([r, np.full(len(names), np.nan)]).T.ravel()
            owners = np.arange(len(names)).repeat(len(ks) + 1)
            x, labels = np.tile([*ks, np.nan], len(names)), [names[owner] for owner in owners]
            faint = Key("each descriptor", colors.FAINT, "line")
            series = [Series(faint, x, gaps, labels, indices=owners)]
            if state.picked is not None:
                key = Key(names[state.picked], colors.ORANGE, "line")
                series.append(Series(key, np.array(ks), r[:, state.picked]))
        self.chart.show_series(series, "K", "r")

    def _restarts(self, state: ExplorerState) -> None:
        about = f"How often each descriptor is a center, in {analyses.REPETITIONS} repetitions."
        shares = self._run(state, analyses.restart_stability, about, any_k=False)
        self.map.setVisible(shares is not None)
        if shares is not None:
            rows = np.argsort(-shares.sum(axis=1), kind="stable")[: shares.any(axis=1).sum()]
            names = [state.studies.table.descriptors[row] for row in rows]
            restarts = list(map(str, analyses.RESTART_COUNTS))
            self.map.show_matrix(shares[rows], names, restarts, Scale("Share as a center", 0, 1))
