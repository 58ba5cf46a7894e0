"""The descriptors as points: on the map, and in the report."""

from collections.abc import Callable, Iterator

import numpy as np

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import WORKING, NoAnswer, Query
from olfgui.gui.panels.popd.state import ExplorerState
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Bars, Chart, Series
from olfgui.gui.widgets.plot import Key, Plot
from olfgui.gui.widgets.text import plain_label
from olfgui.model.popd import panel_method
from olfgui.model.stats.arrays import Floats
from olfgui.report import popd as report
from olfgui.report.headline import Headline

MAP_TITLE = "Map of the descriptors"
MOST_PRINTED_BARS = 25
STATUS_KEYS = {
    key.name: key
    for key in (
        Key(report.REDUNDANT, colors.ORANGE, "o"),
        Key(report.UNPREDICTABLE, colors.GREEN, "t1"),
        Key(report.PRIMARY, colors.BLUE, "s"),
        Key(report.CENTER, colors.BLUE, "s"),
        Key(panel_method.NEEDED, colors.BLUE, "s"),
        Key(panel_method.FOLLOWS, colors.ORANGE, "o"),
        Key(panel_method.TELLS_NOTHING, colors.GRAY, "t1"),
        Key(panel_method.HARDLY_USED, colors.SKY, "t"),
        Key(panel_method.SHORTENED, colors.GREEN, "t1"),
        Key(report.PINNED_KEEP, colors.PURPLE, "d"),
        Key(report.PINNED_DROP, colors.VERMILION, "t"),
    )
}


def descriptor_series(state: ExplorerState, x: Floats, y: Floats) -> list[Series]:
    """A point per descriptor, in the shape and color of its status."""
    selection = state.selection
    statuses = np.array(report.statuses(selection))

    def series(key: Key, at: np.ndarray, size: int) -> Series:
        names = [selection.table.descriptors[column] for column in at]
        notes = ["" if np.isnan(r) else f"r = {r:.3f}" for r in selection.r[at]]
        return Series(key, x[at], y[at], names, notes, labelled=True, indices=at, size=size)

    chosen = np.array([] if state.picked is None else [state.picked], dtype=int)
    return [
        *(series(key, np.flatnonzero(statuses == name), 9) for name, key in STATUS_KEYS.items()),
        series(Key("selected", colors.ink().name(), "ring"), chosen, 19),
    ]


class MapPage(Page[ExplorerState]):
    def __init__(self, pick: Callable[[int], None]) -> None:
        self.caption, self.chart = plain_label(), Chart(MAP_TITLE)
        super().__init__(self.caption)
        self.body.addWidget(self.chart, 1)
        self.caption.setText("Descriptors that go together lie close. Click one to see or pin it.")
        self.chart.picked.connect(pick)
        # No setting changes the map, so a dragged slider must not restart it.
        self._query = Query[Floats](self, "Drawing the map", persistent=True)
        self._points: Floats | None = None

    def present(self, state: ExplorerState) -> Headline:
        points = self._query.ask(state.studies, lambda _: state.studies.map)
        if points is None:
            raise NoAnswer(hint=self._query.error or WORKING)
        if self.needs_drawing(state):
            _draw_map(self.chart, state, refit=points is not self._points)
            self._points = points
        return Headline()


def _draw_map(chart: Chart, state: ExplorerState, *, refit: bool) -> None:
    chart.demo = state.demo
    series = descriptor_series(state, *state.studies.map.T)
    chart.show_series(series, "Map axis 1", "Map axis 2", refit=refit)


def printed_plots(state: ExplorerState) -> Iterator[Plot]:
    chart = Chart(MAP_TITLE)
    _draw_map(chart, state, refit=True)
    yield chart
    selection = state.selection
    weakest = [at for at in np.argsort(selection.r) if selection.dropped[at]][:MOST_PRINTED_BARS]
    if weakest and not isinstance(selection, panel_method.PanelSelection):
        bars = Bars("The dropped descriptors that are predicted least well")
        names = [selection.table.descriptors[at] for at in weakest]
        key, bars.demo = STATUS_KEYS[report.REDUNDANT], state.demo
        bars.show_bars(names, selection.r[weakest], key, "r on held-out products", "Descriptor")
        yield bars
