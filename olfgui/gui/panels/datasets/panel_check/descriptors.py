"""The test of the products on each descriptor, as bars and as a table."""

from collections.abc import Sequence

import numpy as np

from olfgui.gui.framework.page import Page
from olfgui.gui.panels.datasets.panel_check.state import (
    CheckState,
    Focus,
)
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Bars
from olfgui.gui.widgets.layout import splitter
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.model.panel import PanelCheck
from olfgui.model.panel.assessors import SIGNIFICANCE
from olfgui.report.headline import Headline
from olfgui.report.panel import anova_table

DIFFER = Key(f"Products differ (p < {SIGNIFICANCE})", colors.BLUE, "s")
UNCLEAR = Key("No clear difference", colors.FAINT, "s")

GUIDE = (
    "The longer the bar, the more clearly the panel tells the products apart. "
    "Click a bar to see the ratings behind it, or scroll to zoom."
)


class EffectBars(Bars):
    names: Sequence[str] = ()

    def show_check(self, check: PanelCheck) -> None:
        title = "Cochran's Q" if check.cochran else "F (product)"
        sizes = check.cochran.q if check.cochran else check.f_product
        order = np.argsort(-sizes, kind="stable")
        self.names = [check.descriptors[at] for at in order]
        self._verdicts = [
            check.reasons[at] or f"{title}: {sizes[at]:.2f}\np: {check.p[at]:.2g}" for at in order
        ]
        self.show_bars(self.names, sizes[order], DIFFER, title, "Descriptor")
        keys = [DIFFER if telling else UNCLEAR for telling in check.discriminating[order]]
        self.color_bars(keys, [DIFFER, UNCLEAR])

    def describe(self, index: int) -> str:
        return f"{self.names[index]}\n{self._verdicts[index]}"


class DescriptorsPage(Page[CheckState]):
    def __init__(self, focus: Focus) -> None:
        self.bars, self.table = EffectBars("Product differences"), TableView()
        super().__init__(splitter(self.bars, self.table, 0.38))
        self.bars.item.getAxis("bottom").setTickDensity(0.6)
        self.bars.clicked.connect(lambda row: focus.show_profile(self.bars.names[row], None))

    def present(self, state: CheckState) -> Headline:
        if self.needs_drawing(state):
            self.table.show_table(anova_table(state.check).of(state.dataset))
            self.bars.demo = state.dataset.source.demo
            self.bars.show_check(state.check)
        return Headline(details=GUIDE)
