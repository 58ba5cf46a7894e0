"""The descriptors as points: on the map, and as ISO 11035 ranks them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from olfgui.gui.panels.popd.state import State
from olfgui.gui.panels.popd.view import STATUS_KEYS, View
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Bars, Chart, Series
from olfgui.gui.widgets.plot import Key, Plot
from olfgui.gui.widgets.table import TableView
from olfgui.model.popd.iso import IsoComparison, compare_with_iso
from olfgui.model.stats.arrays import Floats
from olfgui.report import popd as report

MOST_PRINTED_BARS = 25


def descriptor_series(state: State, x: Floats, y: Floats) -> list[Series]:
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


class MapView(View):
    def __init__(self) -> None:
        self.chart = Chart("Map of the descriptors")
        super().__init__(self.chart)
        self.caption.setText("Descriptors that go together lie close. Click one to see or pin it.")
        self.chart.picked.connect(self.picked)
        self._points: Floats | None = None

    def draw(self, state: State) -> None:
        points, refit = state.studies.map, state.studies.map is not self._points
        self._points, self.chart.demo = points, state.demo
        series = descriptor_series(state, *points.T)
        self.chart.show_series(series, "Map axis 1", "Map axis 2", refit=refit)


def printed_plots(state: State) -> Iterator[Plot]:
    view = MapView()
    view.show_state(state)
    yield view.chart
    selection = state.selection
    weakest = [at for at in np.argsort(selection.r) if selection.dropped[at]][:MOST_PRINTED_BARS]
    if weakest:
        bars = Bars("The dropped descriptors that are predicted least well")
        names = [selection.table.descriptors[at] for at in weakest]
        key, bars.demo = STATUS_KEYS[report.REDUNDANT], state.demo
        bars.show_bars(names, selection.r[weakest], key, "r on held-out products", "Descriptor")
        yield bars


class IsoView(View):
    def __init__(self) -> None:
        self.chart = Chart("The vocabulary against ISO 11035")
        self.table = TableView(whole_rows=True, narrow=True)
        super().__init__(self.chart, self.table, activity="Testing the ISO 11035 ranking")
        self.chart.setMinimumHeight(220)
        self.table.setMinimumHeight(170)
        self.chart.picked.connect(self.picked)
        self.table.picked.connect(self.picked)

    def draw(self, state: State) -> None:
        selection, dataset = state.selection, state.studies.dataset
        question = (state.studies, int(selection.dropped.sum()), selection.seed)
        iso: IsoComparison | None = self.computed(
            question, lambda: partial(compare_with_iso, dataset.ratings, selection)
        )
        self.chart.setVisible(iso is not None)
        self.table.setVisible(iso is not None)
        if iso is None:
            self.caption.setText(self.obstacle or "Working…")
            return
        self.caption.setText(report.iso_sentence(selection, iso, state.expected))
        series = descriptor_series(state, 100 * iso.frequency, 100 * iso.intensity)
        frequency, intensity = (100 * share for share in iso.border())
        series.insert(0, Series(Key("ISO drops below", colors.GRAY, "dash"), frequency, intensity))
        self.chart.demo = state.demo
        self.chart.show_series(series, "Frequency (% of ratings)", "Intensity (% of the scale)")
        self.table.show_table(report.iso_table(selection, iso).of(dataset))
