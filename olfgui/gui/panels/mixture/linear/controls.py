"""The left side: the problem, the dictionary, the odors and the sparsity."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QLabel, QListWidget, QVBoxLayout, QWidget

from olfgui.gui.panels.mixture.fields import NameBox, Number
from olfgui.gui.widgets.controls import Advanced, Choice, Slider, button
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.text import with_tooltip
from olfgui.model.mixture.linear.study import (
    IN_TIME,
    MOST_ODORS,
    PROBLEMS,
    WITH_COSTS,
    LinearModelSettings,
    OdorChoice,
)

ODOR_TITLES = {
    "cancel": "&Odors to cancel",
    "whites": "&Odors to cancel",
    "compounds": "F&ood to hide",
    "ingredients": "F&ood to hide",
    "filter": "&Odor in the air",
    "adapt": "&Odors, one after another",
    "track": "Key frames, in &order",
}


class Controls(QWidget):
    changed = Signal(str, object)
    """The name of a setting, and its new value."""

    def __init__(self) -> None:
        super().__init__()
        self._settings = LinearModelSettings()
        self._offered: Mapping[str, OdorChoice] = {}
        self.problem = Choice("Which of the paper's problems to solve", PROBLEMS)
        self.dictionary = Choice(
            "What may be added. Any dataset of molecules that is open in the project will do."
        )
        self.odors = with_tooltip(QListWidget(), "The odors in use. Delete removes the chosen one.")
        self.odors.setFixedHeight(5 * self.fontMetrics().height() + 14)
        self.odors.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add = NameBox("A food, a sample or a material", "Add an odor…", clears=True)
        self.remove = button("Remove", "Take the chosen odor, or else the last, out", self._remove)
        self.target = NameBox("What it should smell of: a food, a sample or a material", "Choose…")
        self.refusal = MessageBar()
        self.penalty = Choice(
            "What the additive should be sparing with", {False: "Amount", True: "Cost"}
        )
        self.sparsity = Slider("S&parsity", "More uses fewer materials, and leaves more", 0, 100, 1)
        self.lingering = Slider(
            "&Lingering, %", "How much of a smell is still in the air a moment later", 0, 95, 1
        )
        self.mu = Number("The paper's weight on the penalty, in place of the sparsity", 0, 1e9, 4)
        self.mu.setSpecialValueText("By sparsity")
        self.moments = Number("Moments from one odor or key frame to the next", 1, 20, 0)
        self.updates = Number("Updates of equation 9 at each moment", 1, 500, 0)
        self.advanced = Advanced()
        for title, box in (("μ", self.mu), ("Moments", self.moments), ("Updates", self.updates)):
            self.advanced.form.addRow(title, box)

        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        self._titles: dict[QWidget, QLabel] = {}
        for title, widget in (
            ("P&roblem", self.problem),
            ("D&ictionary", self.dictionary),
            ("Odors", self.odors),
            *(("", each) for each in (self.add, self.remove)),
            ("&Target", self.target),
            ("", self.refusal),
            ("Pe&nalty", self.penalty),
            *(("", each) for each in (self.sparsity, self.lingering, self.advanced)),
        ):
            if title:
                self._titles[widget] = label = QLabel(title)
                label.setBuddy(widget)
                column.addWidget(label)
            column.addWidget(widget)
        column.addStretch()

        delete = QAction(self.odors, shortcut=QKeySequence(QKeySequence.StandardKey.Delete))
        delete.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        delete.triggered.connect(self._remove)
        self.odors.addAction(delete)
        self.add.entered.connect(self._add)
        self.target.entered.connect(self._aim)
        for name, signal in {
            "problem": self.problem.chosen,
            "dictionary": self.dictionary.chosen,
            "by_cost": self.penalty.chosen,
            "sparsity": self.sparsity.moved,
            "lingering": self.lingering.moved,
            "mu": self.mu.entered,
            "moments": self.moments.entered,
            "updates": self.updates.entered,
        }.items():
            signal.connect(partial(self._change, name))

    def offer(self, odors: Mapping[str, OdorChoice]) -> None:
        """By the name to show."""
        self._offered, names = odors, tuple(odors)
        self.add.offer(names)
        self.target.offer(names)

    def show_settings(self, settings: LinearModelSettings, dictionaries: Mapping[str, str]) -> None:
        self._settings, problem = settings, settings.problem
        self.problem.set_value(problem)
        self.dictionary.set_options(dictionaries)
        self.dictionary.set_value(settings.source)
        self.dictionary.setEnabled(problem != "ingredients")
        names = [name for _, name in settings.odors]
        if names != [self.odors.item(row).text() for row in range(self.odors.count())]:
            self.odors.clear()
            self.odors.addItems(names)
        self._titles[self.odors].setText(ODOR_TITLES[problem])
        self.remove.setEnabled(bool(names))
        self.target.show_name(settings.target[1] if settings.target else "")
        self.penalty.set_value(settings.by_cost)
        self.sparsity.setEnabled(not settings.mu)
        for name in ("sparsity", "lingering", "mu", "moments", "updates"):
            getattr(self, name).set_value(getattr(settings, name))
        for widget, shown in (
            (self.target, problem == "filter"),
            (self.penalty, problem in WITH_COSTS),
        ):
            widget.setVisible(shown)
            self._titles[widget].setVisible(shown)
        self.lingering.setVisible(problem == "track")
        self.advanced.form.setRowVisible(self.moments, problem in IN_TIME)
        self.advanced.form.setRowVisible(self.updates, problem == "adapt")

    def _change(self, name: str, value: Any) -> None:
        self.refusal.say("")
        self.changed.emit(name, int(value) if name in ("moments", "updates") else value)

    def _named(self, text: str) -> OdorChoice | None:
        like = (odor for name, odor in self._offered.items() if name.casefold() == text.casefold())
        if (odor := self._offered.get(text) or next(like, None)) is None:
            self.refusal.say(f'No food, sample or material is named "{text}".', "warning")
        return odor

    @Slot(str)
    def _add(self, text: str) -> None:
        odors = self._settings.odors
        if len(odors) >= MOST_ODORS:
            self.refusal.say(f"At most {MOST_ODORS} odors can be used at once.", "warning")
        elif (odor := self._named(text)) and (
            odor not in odors or self._settings.problem in IN_TIME
        ):
            self._change("odors", (*odors, odor))

    @Slot(str)
    def _aim(self, text: str) -> None:
        if odor := text and self._named(text):
            self._change("target", odor)

    @Slot()
    def _remove(self) -> None:
        if odors := list(self._settings.odors):
            del odors[self.odors.currentRow()]
            self._change("odors", tuple(odors))
