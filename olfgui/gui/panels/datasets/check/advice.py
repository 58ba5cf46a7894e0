"""Who needs training on what, and what could not be judged, in sentences."""

from functools import partial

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

from olfgui.gui.panels.datasets.check.view import Scene
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.table import TableExporter
from olfgui.gui.widgets.text import plain_label
from olfgui.model.panel import caveats, training_advice
from olfgui.report.panel import training_table

EXCLUDE_TIP = "Leave this assessor's ratings out of every tab. Undo brings them back."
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

    def present(self, scene: Scene) -> None:
        check, dataset = scene.results.check, scene.results.dataset
        advice, notes = training_advice(check, scene.on_screen), caveats(check, scene.on_screen)
        table = training_table(check, scene.in_exports).of(dataset)
        self.export_button = button(
            "Export…", "Save this advice for Excel or as CSV", partial(self._exporter.export, table)
        )
        self.export_button.setEnabled(bool(advice))
        body = QWidget()
        column = QVBoxLayout(body)
        column.setContentsMargins(4, 2, 4, 2)
        top = QHBoxLayout()
        top.addWidget(_heading("Training"), 1)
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
            column.addWidget(_heading("Not judged"))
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


def _heading(text: str) -> QLabel:
    return QLabel(f"<b>{text}</b>")


def _sentence(text: str) -> QLabel:
    """It cannot be selected, as that would take names to the clipboard."""
    label = plain_label(text)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
    return label
