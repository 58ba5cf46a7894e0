"""The tab's own widgets. Their signals fire for the user's changes only."""

from collections.abc import Callable, Collection, Sequence
from heapq import nsmallest
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QSignalBlocker, QStringListModel, Qt, Signal, Slot
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QDoubleSpinBox,
    QLabel,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.widgets import colors, layout
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.editable_table import EditableTable
from olfgui.gui.widgets.profile_plot import ProfilePlot, Trace
from olfgui.gui.widgets.table_model import TableModel
from olfgui.gui.widgets.text import with_tooltip
from olfgui.model.mixture import BenchModel, Proposal
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.report.table import Column, Table

LISTED, SUGGESTED = 2000, 40
NUMBER_WIDTH_IN_LETTERS = 16
_STEPPING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
ROWS_MEASURED = 60
WIDEST_COLUMN, NARROWEST_NAME, WIDEST_NAME = 170, 130, 320


class NameBox(QComboBox):
    """A name to pick or to type. Typing finds any part of a name, however many there are."""

    entered = Signal(str)

    def __init__(self, tip: str, prompt: str, *, clears: bool = False) -> None:
        """If it `clears`, it is for adding names one after another."""
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        with_tooltip(self, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(10)
        self.setMaxVisibleItems(18)
        self._clears, self._name = clears, ""
        self.completes = True
        """Whether part of a name stands for the best suggestion. Else any name may be typed."""
        self._names: Sequence[str] = ()
        self._listed, self._suggested = QStringListModel(self), QStringListModel(self)
        self.setModel(self._listed)
        self.line = QLineEdit(placeholderText=prompt)
        self.setLineEdit(self.line)
        self._completer = QCompleter(self._suggested, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.line.setCompleter(None)  # type: ignore[arg-type]
        self._completer.setWidget(self)
        self._completer.activated[str].connect(self._enter)  # type: ignore[index]
        self.line.textEdited.connect(self._suggest)
        # Leaving a box that adds must not add half a name.
        done = self.line.returnPressed if clears else self.line.editingFinished
        done.connect(self._finish)
        self.textActivated.connect(self._enter)

    def offer(self, names: Sequence[str]) -> None:
        if names is not self._names and names != self._names:
            self._names, typed = names, self.line.text()
            self._listed.setStringList(sorted(names[:LISTED], key=str.casefold))
            self.setCurrentIndex(-1)
            self.line.setText(typed)

    def show_name(self, name: str) -> None:
        if name != self._name:
            self._name = name
            self.line.setText(name)
            self.line.setCursorPosition(0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Each notch would enter a name.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEPPING_KEYS:  # So would each step.
            self.showPopup()
        else:
            super().keyPressEvent(event)

    def _matches(self, text: str) -> list[str]:
        typed = text.strip().casefold()
        found = [name for name in self._names if typed in name.casefold()] if typed else []
        return nsmallest(SUGGESTED, found, lambda n: (not n.casefold().startswith(typed), len(n)))

    @Slot(str)
    def _suggest(self, text: str) -> None:
        self._suggested.setStringList(self._matches(text))
        self._completer.complete()

    @Slot()
    def _finish(self) -> None:
        popup, text = self._completer.popup(), self.line.text()
        if not (popup and popup.isVisible() and popup.selectionModel().hasSelection()):
            best = self._matches(text) if self.completes and text != self._name else []
            self._enter(best[0] if best else text)

    @Slot(str)
    def _enter(self, text: str) -> None:
        name, before = text.strip(), self._name
        self._name = "" if self._clears else name
        # Or the same Enter would go on to pick the first suggestion.
        self._suggested.setStringList([])
        if popup := self._completer.popup():
            popup.hide()
        self.setCurrentIndex(-1)
        self.line.setText(self._name)
        if name != before:
            self.entered.emit(name)


class NumberBox(QDoubleSpinBox):
    entered = Signal(float)

    def __init__(self, tip: str, low: float, high: float, decimals: int, unit: str = "") -> None:
        super().__init__(decimals=decimals, minimum=low, maximum=high)
        self.setKeyboardTracking(False)
        with_tooltip(self, tip)
        self.setSuffix(unit)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.valueChanged.connect(self.entered)

    def set_value(self, value: float) -> None:
        # Only a change, or a result that arrives would wipe what is being typed.
        if round(value, self.decimals()) != self.value():
            with QSignalBlocker(self):
                self.setValue(value)


class RemovableList(QWidget):
    """A row for each name, with a button that removes it."""

    removed = Signal(int)

    def __init__(self, build: Callable[[int, str], QWidget]) -> None:
        super().__init__()
        self._build = build
        self._names: Sequence[str] = ()
        self._rows: list[QWidget] = []
        self.widgets: list[QWidget] = []
        self.buttons: list[QToolButton] = []
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)

    def show_names(self, names: Sequence[str]) -> None:
        self.setVisible(bool(names))
        if names == self._names:
            return
        for row in self._rows:
            row.hide()
            row.deleteLater()
        self._names = names
        self.widgets = [self._build(place, name) for place, name in enumerate(names)]
        self.buttons = [
            with_tooltip(QToolButton(autoRaise=True), f"Remove {name}") for name in names
        ]
        self._rows = list(map(layout.row, self.widgets, self.buttons, strict=False))
        for place, row in enumerate(self._rows):
            self.buttons[place].setText("×")
            self.buttons[place].clicked.connect(lambda _=False, at=place: self.removed.emit(at))
            self._column.addWidget(row)


def titled(title: str, control: QWidget) -> QWidget:
    """A control with its title beside it."""
    label = QLabel(title)
    label.setBuddy(control)
    control.setAccessibleName(title.replace("&", ""))
    control.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    if isinstance(control, NumberBox):
        control.setFixedWidth(NUMBER_WIDTH_IN_LETTERS * control.fontMetrics().averageCharWidth())
    return layout.row(label, control)


def main_button(text: str, tip: str, action: Callable[[], object]) -> QPushButton:
    """The step that a page leads to."""
    made = button(text, tip, action)
    font = made.font()
    font.setBold(True)
    made.setFont(font)
    made.setMinimumHeight(2 * made.fontMetrics().height())
    return made


class CompactTable(EditableTable):
    """As tight as a spreadsheet, and it keeps its place through edits."""

    keeps_old_rows = True
    name_column = 0
    """It takes the room that the others leave."""
    shows_whole_names = False
    """For a table that is too wide to fit anyway."""
    _tools: tuple[QWidget, ...] = ()

    def name_at(self, row: int) -> str | None:
        """None past the last row."""
        names = self.model.table.columns[self.name_column].cells
        return names[row] if row < len(names) else None

    def names_of(self, rows: Ints) -> list[str]:
        return [self.model.table.columns[self.name_column].cells[row] for row in rows.tolist()]

    def begin_typing(self, row: int, title: str) -> None:
        self.filter.clear()
        self.pick(row)
        place = [column.title for column in self.model.table.columns].index(title)
        index = self.view.currentIndex().siblingAtColumn(place)
        self.view.setFocus(Qt.FocusReason.OtherFocusReason)
        self.view.setCurrentIndex(index)
        self.view.edit(index)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns(afresh=True)

    def show_rows(self, rows: Ints) -> None:
        scrolled = self.view.verticalScrollBar().value()
        super().show_rows(rows)
        self.view.verticalScrollBar().setValue(scrolled)

    def fit_columns(self, afresh: bool) -> None:
        table, measure, view = self.model.table, self.fontMetrics().horizontalAdvance, self.view
        rows = range(min(table.row_count, ROWS_MEASURED))
        others, name_width = 0, NARROWEST_NAME
        for place, column in enumerate(table.columns):
            texts = {column.text(row) for row in rows}
            swatch = 22 if texts & self.model.swatches.keys() else 0
            needed = max([measure(column.heading) + 2, *(measure(text) + swatch for text in texts)])
            if place != self.name_column:
                width = min(needed + 12, WIDEST_COLUMN)
                view.setColumnWidth(place, width if afresh else max(width, view.columnWidth(place)))
                others += view.columnWidth(place)
            elif self.shows_whole_names:
                name_width = max(name_width, min(needed + 12, WIDEST_NAME))
        room = self.width() - view.verticalScrollBar().sizeHint().width() - 8
        view.setColumnWidth(self.name_column, max(room - others, name_width))

    def add_tools(self, *tools: tuple[QWidget, int]) -> None:
        """Each with its stretch. They stand before the filter, for the Tab key too."""
        for place, (tool, stretch) in enumerate(tools):
            self.tools.insertWidget(place, tool, stretch)
        self._tools = tuple(tool for tool, _ in tools)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # Not sooner: outside a window the order is a ring, in which the last tool is also first.
        for pair in pairwise([*self._tools, self.filter, self.export_button, self.view]):
            self.setTabOrder(*pair)


class TotalsTable(CompactTable):
    """With a row of totals, which stays at the foot through scrolling, sorting and filtering."""

    def __init__(self, editable: Collection[str], *, ticked: Collection[str] = ()) -> None:
        super().__init__(editable, ticked=ticked)
        self.totals = TableModel()
        self._foot = foot = with_tooltip(QTableView(), "Blank where a line's figure is unknown")
        foot.setModel(self.totals)
        font, height = foot.font(), self.view.verticalHeader().defaultSectionSize()
        font.setBold(True)
        foot.setFont(font)
        foot.setShowGrid(False)
        foot.horizontalHeader().hide()
        foot.verticalHeader().hide()
        foot.verticalHeader().setDefaultSectionSize(height)
        foot.setFixedHeight(height + 2 * foot.frameWidth())
        foot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        foot.setSelectionMode(QTableView.SelectionMode.NoSelection)
        foot.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        foot.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view.horizontalHeader().sectionResized.connect(self._align_totals)
        self.view.horizontalScrollBar().valueChanged.connect(foot.horizontalScrollBar().setValue)
        column = self.layout()
        assert column is not None
        column.addWidget(foot)

    def show_totals(self, row: Sequence[Column]) -> None:
        """The table's columns, each with one cell."""
        self.totals.show(Table("", row), np.arange(1))
        self.fit_columns(afresh=False)

    def fit_columns(self, afresh: bool) -> None:
        super().fit_columns(afresh)
        view, measure = self.view, self._foot.fontMetrics().horizontalAdvance
        for place, column in enumerate(self.totals.table.columns):
            if (lacking := measure(column.text(0)) + 10 - view.columnWidth(place)) > 0:
                view.setColumnWidth(place, view.columnWidth(place) + lacking)
                view.setColumnWidth(0, max(view.columnWidth(0) - lacking, NARROWEST_NAME))
        # In a wide table, the figures would be too far from their names.
        view.setColumnWidth(0, min(view.columnWidth(0), WIDEST_NAME))
        self._align_totals()

    @Slot()
    def _align_totals(self) -> None:
        for place in range(self.totals.columnCount()):
            self._foot.setColumnWidth(place, self.view.columnWidth(place))


class SmellPlot(ProfilePlot):
    def __init__(self, title: str = "Predicted smell") -> None:
        super().__init__(title)
        self._subject: object = None

    def show_traces(self, bench: BenchModel, traces: list[Trace], subject: object = None) -> None:
        """The rows hold still for as long as the `subject` is the same."""
        if all(np.isnan(trace.values).all() for trace in traces):
            self._subject = None
            self.show_profiles((), [], "")
            return
        predictor = bench.model.predictor
        scale = "Probability" if predictor and predictor.tags else "Rating"
        subject = subject and (subject, bench.model, [np.isnan(t.values).all() for t in traces])
        same = subject is not None and subject == self._subject
        self._subject = subject
        self.show_profiles(bench.descriptors, traces, scale, keep_order=same)

    def show_smell(
        self, bench: BenchModel, profile: Floats, proposal: Proposal | None, subject: object = None
    ) -> None:
        """`profile` is the formula's own. With a malodor, "after" is that of the two together."""
        traces = [Trace("Predicted", colors.BLUE, profile, predicted=True)]
        if proposal and proposal.before is not None:
            traces = [
                Trace("Before", colors.GRAY, proposal.before, predicted=True),
                Trace(
                    "After (predicted)", colors.BLUE, proposal.after_with(profile), predicted=True
                ),
            ]
        if proposal:
            traces.append(Trace("Target", colors.ORANGE, proposal.target, as_marks=True))
        self.show_traces(bench, traces, subject)
