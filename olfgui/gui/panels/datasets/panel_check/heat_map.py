"""The heat map of assessors × descriptors."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from olfgui.gui.framework.page import Page
from olfgui.gui.panels.datasets.panel_check.state import (
    CheckState,
    Focus,
    Labels,
)
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.figure import Figure
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.layout import label_for
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.model.data.ratings import Ratings
from olfgui.model.panel.assessors import Fault, Performance
from olfgui.model.panel.scorecard import FAULTS
from olfgui.model.stats.arrays import Floats
from olfgui.report.headline import Headline
from olfgui.report.panel import performance_table

# No red, which would accuse those whom the scorecard clears. No white, which passes for a blank.
GOOD, WEAK = colors.BLUE, colors.FAINT
GOOD_TO_WEAK = (GOOD, colors.SKY, WEAK)
AGREEMENT, DISCRIMINATION, REPEATABILITY = "Agreement", "Discrimination", "Repeatability"

GUIDE = (
    "Only a marked cell is poor beyond chance. A blank cell cannot be judged. "
    "Click a cell to see the ratings behind it."
)


@dataclass(frozen=True, eq=False)
class Measure:
    values: Floats
    symbol: str
    scale: Scale
    faults: tuple[Fault, ...]
    """The findings that are marked on it."""


def measures_of(performance: Performance) -> dict[str, Measure]:
    # Not up to the largest value, or the best of panels would have someone at the weak end.
    erratic = 3 * performance.pooled_repeatability or 1
    return {
        AGREEMENT: Measure(
            performance.agreement,
            "r",
            Scale("Correlation with the other assessors (r)", -0.5, 1, GOOD_TO_WEAK[::-1]),
            ("reversed", "flat", "undiscriminating", "disagrees"),
        ),
        DISCRIMINATION: Measure(
            performance.discrimination_p,
            "p",
            Scale("p of the assessor's own ANOVA", 0, 0.2, GOOD_TO_WEAK),
            ("flat", "undiscriminating"),
        ),
        REPEATABILITY: Measure(
            performance.repeatability,
            "SD",
            Scale("Standard deviation between replicates", 0, erratic, GOOD_TO_WEAK),
            ("erratic",),
        ),
    }


MEASURE_TIP = (
    "Agreement: does the assessor rank the products as the others do?\n"
    "Discrimination: does the assessor tell the products apart?\n"
    "Repeatability: does the assessor rate a product the same twice?\n"
    "The last two need replicates."
)

ENDS = (Key("Good", GOOD, "s"), Key("Weaker (may be chance, unless marked)", WEAK, "s"))


class HeatMapPage(Page[CheckState]):
    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self._focus = focus
        self.map = HeatMap("Assessor performance")
        self._as_read: Ratings | None = None
        self.measure = Choice(MEASURE_TIP)
        self.measure.setMinimumContentsLength(22)
        self.table = TableView()
        self.figure = Figure(self.map, self.table, label_for("Measure", self.measure), self.measure)
        self.body.addWidget(self.figure)
        self.measure.chosen.connect(lambda: self._draw(self._state.on_screen))
        self.map.clicked.connect(self._on_clicked)

    def present(self, state: CheckState) -> Headline:
        if self.needs_drawing(state):
            self._state = state
            self._list_measures()
            state.show_table(self.table, partial(performance_table, state.check))
            state.show_plot(self.map, self._draw)
        return Headline(details=GUIDE)

    def _list_measures(self) -> None:
        check = self._state.check
        self._measures = measures_of(check.performance)
        marks = {
            name: len(check.faults_by_cell(measure.faults))
            for name, measure in self._measures.items()
            if name == AGREEMENT or np.isfinite(measure.values).any()
        }
        self.measure.set_options(
            {name: f"{name} ({count} marked)" if count else name for name, count in marks.items()}
        )
        if (as_read := self._state.dataset.as_read) is not self._as_read:
            self._as_read = as_read  # New data opens on a measure that shows a finding.
            self.measure.set_value(next((name for name in marks if marks[name]), AGREEMENT))

    def _draw(self, labels: Labels) -> None:
        check, measure = self._state.check, self._measures[self.measure.value]
        columns = [
            name if telling else f"({name})"
            for name, telling in zip(check.descriptors, check.judged_on, strict=True)
        ]
        brackets = "" if check.judged_on.all() else " (in brackets: nobody is judged on it)"
        self.map.title = f"{self.measure.value} of each assessor"
        self.map.set_axis_titles(f"Descriptor{brackets}", "Assessor")
        rows = [labels[name] for name in check.assessors]
        self.map.show_matrix(measure.values, rows, columns, measure.scale, self._describe)
        self.map.mark(list(check.faults_by_cell(measure.faults)), "Needs training", ENDS)

    def _describe(self, row: int, column: int) -> str:
        check = self._state.check
        lines = [check.assessors[row], check.descriptors[column]]
        for name, measure in self._measures.items():
            value = measure.values[row, column]
            shown = "cannot be judged" if np.isnan(value) else f"{measure.symbol} = {value:.2g}"
            lines.append(f"{name}: {shown}")
        if check.performance.flat[row, column]:
            lines.append("Gave every product the same rating.")
        faults = check.faults_by_cell(FAULTS).get((row, column), [])
        return "\n".join(lines + [f"Needs training: {FAULTS[fault]}" for fault in faults])

    def _on_clicked(self, index: int) -> None:
        check = self._state.check
        row, column = divmod(index, len(check.descriptors))
        self._focus.show_profile(check.descriptors[column], check.assessors[row])
