"""The test of the products on each descriptor, as bars and as a table."""

from collections.abc import Sequence

import numpy as np

from olfgui.gui.panels.datasets.check.view import Labels, View
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Bars
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.splitter import splitter
from olfgui.gui.widgets.table import TableView
from olfgui.model.panel import PanelCheck
from olfgui.model.panel.findings import SIGNIFICANCE
from olfgui.report.panel import anova_table

DIFFER = Key(f"Products differ (p < {SIGNIFICANCE})", colors.BLUE, "s")
UNCLEAR = Key("No clear difference", colors.FAINT, "s")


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


class DifferencesView(View):
    guide = (
        "The longer the bar, the more clearly the panel tells the products apart. "
        "Click a bar to see the ratings behind it, or scroll to zoom."
    )

    def __init__(self) -> None:
        self.bars = EffectBars("Product differences")
        super().__init__(self.bars)
        self.bars.item.getAxis("bottom").setTickDensity(0.6)
        self.table = TableView()
        self.column.addWidget(splitter(self.bars, self.table, 0.38))
        self.bars.clicked.connect(
            lambda row: self.profile_requested.emit(self.bars.names[row], None)
        )

    def refresh(self) -> None:
        results = self.scene.results
        self.table.show_table(anova_table(results.check).of(results.dataset))
        self.draw(self.scene.on_screen)

    def draw(self, labels: Labels) -> None:
        self.bars.show_check(self.scene.results.check)
