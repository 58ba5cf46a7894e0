"""The heat map of assessors × descriptors, beside the advice that follows from it."""

from functools import partial

import numpy as np

from olfgui.gui.panels.datasets.check.advice import Advice
from olfgui.gui.panels.datasets.check.figure import Figure
from olfgui.gui.panels.datasets.check.measures import (
    AGREEMENT,
    GOOD,
    POOR,
    REPEATABILITY,
    measures_of,
)
from olfgui.gui.panels.datasets.check.view import Labels, View
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.heat_map import HeatMap
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.splitter import splitter
from olfgui.gui.widgets.table import TableView
from olfgui.model.data.ratings import Ratings
from olfgui.model.panel.sentences import FAULTS
from olfgui.report.panel import performance_table

MEASURE_TIP = (
    "Agreement: does the assessor rank the products as the others do?\n"
    "Discrimination: does the assessor tell the products apart?\n"
    "Repeatability: does the assessor rate a product the same twice?\n"
    "The last two need replicates."
)

ENDS = (Key("Good", GOOD, "s"), Key("Poor (may be chance, unless marked)", POOR, "s"))


class AssessorsView(View):
    guide = (
        "Only a marked cell is poor beyond chance. A blank cell cannot be judged. "
        "Click a cell to see the ratings behind it."
    )

    def __init__(self) -> None:
        self.map = HeatMap("Assessor performance")
        super().__init__(self.map)
        self._as_read: Ratings | None = None
        self.measure = Choice(MEASURE_TIP)
        self.measure.setMinimumContentsLength(22)
        self.table, self.advice = TableView(), Advice()
        self.figure = Figure(self.map, self.table, [("Measure", self.measure)])
        self.column.addWidget(splitter(self.figure, self.advice, 0.77))
        self.measure.chosen.connect(lambda: self.draw(self.scene.on_screen))
        self.map.clicked.connect(self._on_clicked)
        self.advice.evidence_requested.connect(self._show_evidence)
        self.advice.exclusion_requested.connect(self.exclusion_requested)

    def refresh(self) -> None:
        check = self.scene.results.check
        self._measures = measures_of(check.performance)
        marks = {
            name: len(check.faults_by_cell(measure.faults))
            for name, measure in self._measures.items()
            if name == AGREEMENT or np.isfinite(measure.values).any()
        }
        self.measure.set_options(
            {name: f"{name} ({count} marked)" if count else name for name, count in marks.items()}
        )
        if (as_read := self.scene.results.dataset.as_read) is not self._as_read:
            self._as_read = as_read  # New data opens on a measure that shows a finding.
            self.measure.set_value(next((name for name in marks if marks[name]), AGREEMENT))
        self.advice.present(self.scene)
        self.fill(self.table, partial(performance_table, check))
        self.draw(self.scene.on_screen)

    def draw(self, labels: Labels) -> None:
        check, measure = self.scene.results.check, self._measures[self.measure.value]
        columns = [
            name if telling else f"({name})"
            for name, telling in zip(check.descriptors, check.discriminating, strict=True)
        ]
        brackets = "" if check.discriminating.all() else " (in brackets: nobody is judged on it)"
        self.map.title = f"{self.measure.value} of each assessor"
        self.map.set_axis_titles(f"Descriptor{brackets}", "Assessor")
        rows = [labels[name] for name in check.assessors]
        self.map.show_matrix(measure.values, rows, columns, measure.scale, self._describe)
        self.map.mark(list(check.faults_by_cell(measure.faults)), "Needs training", ENDS)

    def _describe(self, row: int, column: int) -> str:
        check = self.scene.results.check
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
        check = self.scene.results.check
        row, column = divmod(index, len(check.descriptors))
        self.profile_requested.emit(check.descriptors[column], check.assessors[row])

    def _show_evidence(self, assessor: str) -> None:
        finding = next(one for one in self.scene.results.check.findings if one.assessor == assessor)
        if finding.fault == "erratic":  # A profile plot has means, which hide it.
            self.measure.set_value(REPEATABILITY)
            self.figure.as_table.setChecked(False)
            self.draw(self.scene.on_screen)
        else:
            self.profile_requested.emit(finding.descriptors[0], assessor)
