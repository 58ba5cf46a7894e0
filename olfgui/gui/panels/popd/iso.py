"""The descriptors as ISO 11035 ranks them."""

from collections.abc import Callable
from functools import partial

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import WORKING, NoAnswer, Query
from olfgui.gui.panels.popd.descriptor_map import descriptor_series
from olfgui.gui.panels.popd.state import ExplorerState
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label
from olfgui.model.popd.iso import IsoComparison, compare_with_iso
from olfgui.report import popd as report
from olfgui.report.headline import Headline


class IsoPage(Page[ExplorerState]):
    def __init__(self, pick: Callable[[int], None]) -> None:
        self.caption, self.chart = plain_label(), Chart("The vocabulary against ISO 11035")
        self.table = TableView(whole_rows=True, narrow=True)
        super().__init__(self.caption)
        for widget, height in ((self.chart, 220), (self.table, 170)):
            self.body.addWidget(widget, 1)
            widget.setMinimumHeight(height)
            widget.picked.connect(pick)
        self._query = Query[IsoComparison](self, "Testing the ISO 11035 ranking")

    def present(self, state: ExplorerState) -> Headline:
        selection, dataset = state.selection, state.studies.dataset
        question = (state.studies, int(selection.dropped.sum()), selection.seed)
        iso = self._query.ask(question, partial(compare_with_iso, dataset, selection))
        if iso is None:
            raise NoAnswer(hint=self._query.error or WORKING)
        if not self.needs_drawing(state, iso):
            return Headline()
        self.caption.setText(report.iso_sentence(selection, iso, state.expected))
        series = descriptor_series(state, 100 * iso.frequency, 100 * iso.intensity)
        frequency, intensity = (100 * share for share in iso.border())
        series.insert(0, Series(Key("ISO drops below", colors.GRAY, "dash"), frequency, intensity))
        self.chart.demo = state.demo
        self.chart.show_series(series, "Frequency (% of ratings)", "Intensity (% of the scale)")
        self.table.show_table(report.iso_table(selection, iso).of(dataset))
        return Headline()
