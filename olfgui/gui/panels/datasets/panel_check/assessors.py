"""The heat map of assessors × descriptors, beside the advice that follows from it."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.framework.page import Page
from olfgui.gui.panels.datasets.panel_check.state import (
    EXCLUDE_TIP,
    CheckState,
    Focus,
    Labels,
)
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.figure import Figure
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.layout import heading, label_for, splitter
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableExporter, TableView
from olfgui.gui.widgets.text import plain_label
from olfgui.model.data.ratings import Ratings
from olfgui.model.panel import caveats, training_advice
from olfgui.model.panel.assessors import Fault, Performance
from olfgui.model.panel.sentences import FAULTS
from olfgui.model.stats.arrays import Floats
from olfgui.report.headline import Headline
from olfgui.report.panel import performance_table, training_table

GOOD, POOR = colors.BLUE, colors.DIVERGING[-1]
# With no white in the middle, which would pass for a blank.
GOOD_TO_POOR = (GOOD, colors.SKY, colors.YELLOW, colors.ORANGE, POOR)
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
    # Not up to the largest value, or the best of panels would have someone in red.
    erratic = 3 * performance.pooled_repeatability or 1
    return {
        AGREEMENT: Measure(
            performance.agreement,
            "r",
            Scale("Correlation with the other assessors (r)", -0.5, 1, GOOD_TO_POOR[::-1]),
            ("reversed", "flat", "undiscriminating", "disagrees"),
        ),
        DISCRIMINATION: Measure(
            performance.discrimination_p,
            "p",
            Scale("p of the assessor's own ANOVA", 0, 0.2, GOOD_TO_POOR),
            ("flat", "undiscriminating"),
        ),
        REPEATABILITY: Measure(
            performance.repeatability,
            "SD",
            Scale("Standard deviation between replicates", 0, erratic, GOOD_TO_POOR),
            ("erratic",),
        ),
    }


MOST_CARDS = 60


class Advice(QScrollArea):
    evidence_requested = Signal(str)
    exclusion_requested = Signal(str)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 30)
        self._exporter = TableExporter(self)
        self.show_buttons: dict[str, QPushButton] = {}
        self.exclude_buttons: dict[str, QPushButton] = {}

    def show_check(self, state: CheckState) -> None:
        check, dataset = state.check, state.dataset
        advice, notes = training_advice(check, state.on_screen), caveats(check, state.on_screen)
        table = training_table(check, state.in_exports).of(dataset)
        self.export_button = button(
            "Export…", "Save this advice for Excel or as CSV", partial(self._exporter.export, table)
        )
        self.export_button.setEnabled(bool(advice))
        body = QWidget()
        column = QVBoxLayout(body)
        column.setContentsMargins(4, 2, 4, 2)
        top = QHBoxLayout()
        top.addWidget(heading("Training"), 1)
        top.addWidget(self.export_button)
        column.addLayout(top)
        self.show_buttons, self.exclude_buttons = {}, {}
        for name, sentence in list(advice.items())[:MOST_CARDS]:
            column.addWidget(self._card(name, sentence))
        if len(advice) > MOST_CARDS:
            column.addWidget(_sentence(f"The export lists all {len(advice):,} assessors."))
        if not advice:
            verdict = "clearly falls behind the rest" if check.judged.any() else "could be judged"
            column.addWidget(_sentence(f"No assessor {verdict}."))
        if notes:
            column.addSpacing(8)
            column.addWidget(heading("Not judged"))
        for note in notes:
            column.addWidget(_sentence(note))
        column.addStretch()
        if old := self.takeWidget():
            old.deleteLater()  # One of its buttons may be in the middle of its click.
        self.setWidget(body)

    def _card(self, name: str, sentence: str) -> QFrame:
        self.show_buttons[name] = button(
            "Show", "See what this advice rests on", partial(self.evidence_requested.emit, name)
        )
        self.exclude_buttons[name] = button(
            "Exclude", EXCLUDE_TIP, partial(self.exclusion_requested.emit, name)
        )
        row = QHBoxLayout()
        row.addWidget(self.show_buttons[name])
        row.addWidget(self.exclude_buttons[name])
        card = QFrame(frameShape=QFrame.Shape.StyledPanel)
        column = QVBoxLayout(card)
        column.setContentsMargins(6, 6, 6, 6)
        column.addWidget(_sentence(sentence))
        column.addLayout(row)
        return card


def _sentence(text: str) -> QLabel:
    """It cannot be selected, as that would take names to the clipboard."""
    label = plain_label(text)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
    return label


MEASURE_TIP = (
    "Agreement: does the assessor rank the products as the others do?\n"
    "Discrimination: does the assessor tell the products apart?\n"
    "Repeatability: does the assessor rate a product the same twice?\n"
    "The last two need replicates."
)

ENDS = (Key("Good", GOOD, "s"), Key("Poor (may be chance, unless marked)", POOR, "s"))


class AssessorsPage(Page[CheckState]):
    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self._focus = focus
        self.map = HeatMap("Assessor performance")
        self._as_read: Ratings | None = None
        self.measure = Choice(MEASURE_TIP)
        self.measure.setMinimumContentsLength(22)
        self.table, self.advice = TableView(), Advice()
        self.figure = Figure(self.map, self.table, label_for("Measure", self.measure), self.measure)
        self.body.addWidget(splitter(self.figure, self.advice, 0.77))
        self.measure.chosen.connect(lambda: self._draw(self._state.on_screen))
        self.map.clicked.connect(self._on_clicked)
        self.advice.evidence_requested.connect(self._show_evidence)
        self.advice.exclusion_requested.connect(focus.exclusion_requested)

    def present(self, state: CheckState) -> Headline:
        if self.needs_drawing(state):
            self._state = state
            self._list_measures()
            self.advice.show_check(state)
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
            for name, telling in zip(check.descriptors, check.discriminating, strict=True)
        ]
        brackets = "" if check.discriminating.all() else " (in brackets: nobody is judged on it)"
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

    def _show_evidence(self, assessor: str) -> None:
        finding = next(one for one in self._state.check.findings if one.assessor == assessor)
        if finding.fault == "erratic":  # A profile plot has means, which hide it.
            self.measure.set_value(REPEATABILITY)
            self.figure.as_table.setChecked(False)
            self._draw(self._state.on_screen)
        else:
            self._focus.show_profile(finding.descriptors[0], assessor)
