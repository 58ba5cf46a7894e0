"""The controls at the left of the tab."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal, Slot
from PySide6.QtWidgets import (
    QCheckBox,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.panels.network.engine import Drawing
from olfgui.gui.panels.network.settings import Settings
from olfgui.gui.panels.network.staging import least_weight
from olfgui.gui.widgets.controls import Advanced, Choice, Slider, button
from olfgui.gui.widgets.text import with_tooltip

WEIGHT_KINDS = {"count": "Shared materials", "association": "Association"}
DATASET_ROWS = 4
KEY = Qt.ItemDataRole.UserRole


class ScaledSlider(Slider):
    """A slider whose step depends on the data."""

    def __init__(self, label: str, tip: str) -> None:
        super().__init__(label, tip, 0, 1, 1)
        self.slider.valueChanged.disconnect()
        self.slider.valueChanged.connect(lambda steps: self.box.setValue(steps * self._step))

    def set_scale(self, low: float, high: float, step: float, decimals: int) -> None:
        self._step = step
        with QSignalBlocker(self.box):
            self.box.setDecimals(decimals)
            self.box.setSingleStep(step)
        self.set_range(low, high)


class Controls(QWidget):
    changed = Signal(object, str)
    """An `Edit`, and what it does."""
    slid = Signal(object, str)
    """The same, for one of the many steps of a slider."""

    def __init__(self) -> None:
        super().__init__()
        self._settings = Settings()
        self._shown: tuple[object, ...] = ()
        self._ranged: tuple[object, ...] = ()
        self._other_names: Mapping[str, str] = {}
        self.others = with_tooltip(
            QListWidget(), "Tick datasets to add their words. A molecule in several counts once."
        )
        self.others.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.cut = ScaledSlider(
            "&Cut ratings at", "A sample has a word if its mean rating is at least this"
        )
        self.default_cut = button(
            "Use the suggested cut",
            "A level that leaves each sample a handful of words",
            lambda: self._change("the suggested cut", cut=None),
        )
        self.weight_kind = Choice(
            "Shared materials favors common words such as sweet. Association discounts them: "
            "it is 1 for two words that always come together.",
            WEIGHT_KINDS,
        )
        self.resolution = Slider(
            "&Resolution", "Higher gives more and smaller communities", 0.2, 4, 0.05
        )
        self.backbone_only = with_tooltip(
            QCheckBox("&Backbone links only"),
            "Draw only the links that carry the network's shape. Untick to see every link.",
        )
        self.least_weight = ScaledSlider(
            "&Weight at least", "Hide weaker links. The words stay where they are."
        )
        self.vocabulary = Choice(
            "Mark the words that a vocabulary from the POPD explorer keeps and drops"
        )
        self.clean = with_tooltip(
            QCheckBox("Clean the words"),
            "Drop filler and merge forms such as fruit and fruity. Untick for the raw words.",
        )
        self.seed = with_tooltip(
            QSpinBox(), "The same data, settings and seed give the same communities and picture"
        )
        self.seed.setRange(0, 999_999)
        self.seed.setKeyboardTracking(False)
        self.window_size = Choice(
            "In the comparison with language, words are linked if they stand within so many words",
            {None: "Automatic"} | {size: f"{size} words" for size in (2, 3, 4, 5, 7, 10)},
        )
        self.advanced = Advanced()
        self.advanced.form.addRow(self.clean)
        self.advanced.form.addRow("Seed", self.seed)
        self.advanced.form.addRow("Text window", self.window_size)
        self._merging = _titled("&Merge with", self.others)
        self._lay_out()
        self._connect()

    def show_settings(
        self, settings: Settings, others: Mapping[str, str], vocabularies: Sequence[str]
    ) -> None:
        """`others` has the names of the project's other datasets, by key."""
        if self._shown == (settings, others, vocabularies):
            return  # Setting a box anew would wipe what the user is typing in it.
        self._shown, self._settings = (settings, others, vocabularies), settings
        self._show_others(others)
        self.default_cut.setVisible(settings.cut is not None)
        self.weight_kind.set_value(settings.weight_kind)
        self.resolution.set_value(settings.resolution)
        self.backbone_only.setChecked(settings.backbone_only)
        self.clean.setChecked(settings.clean)
        self.window_size.set_value(settings.window)
        none = "None" if vocabularies else "None yet: see POPD explorer"
        self.vocabulary.set_options({"": none} | {name: name for name in vocabularies})
        self.vocabulary.set_value(
            settings.vocabulary if settings.vocabulary in vocabularies else ""
        )
        with QSignalBlocker(self.seed):
            self.seed.setValue(settings.seed)

    def show_ranges(self, drawing: Drawing) -> None:
        table, weights = drawing.study.table, drawing.weights
        self.cut.setVisible(table.cut is not None)
        if self._ranged == (drawing, self._settings):
            return
        self._ranged = drawing, self._settings
        if table.cut is not None and table.cut_range is not None:
            low, high = table.cut_range
            power = math.floor(math.log10((high - low) / 20))
            step = 10.0**power
            ends = math.ceil(low / step) * step, math.floor(high / step) * step
            self.cut.set_scale(
                min(ends[0], table.cut), max(ends[1], table.cut), step, max(1 - power, 0)
            )
            self.cut.set_value(table.cut)
        if drawing.communities.weight_kind == "association":
            self.least_weight.set_scale(0, math.floor(100 * weights.max(initial=0)) / 100, 0.01, 2)
        else:
            self.least_weight.set_scale(1, weights.max(initial=1), 1, 0)
            if len(weights) > 1000:
                # A few links between hubs would take up most of the slider. The box reaches them.
                with QSignalBlocker(self.least_weight.slider):
                    self.least_weight.slider.setMaximum(int(np.partition(weights, -50)[-50]))
        self.least_weight.set_value(least_weight(drawing, self._settings))

    def _show_others(self, others: Mapping[str, str]) -> None:
        self._merging.setVisible(bool(others))
        with QSignalBlocker(self.others):
            if others != self._other_names:
                self._other_names = others
                self.others.clear()
                for key, name in others.items():
                    QListWidgetItem(name, self.others).setData(KEY, key)
            for item in map(self.others.item, range(len(others))):
                ticked = item.data(KEY) in self._settings.others
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        rows = min(len(others), DATASET_ROWS)
        self.others.setFixedHeight(rows * self.others.sizeHintForRow(0) + 6)

    def _lay_out(self) -> None:
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 4, 0, 0)
        column.setSpacing(8)
        for widget in (
            self._merging,
            self.cut,
            self.default_cut,
            _titled("Weigh &links by", self.weight_kind),
            self.resolution,
            self.backbone_only,
            self.least_weight,
            _titled("Mark a POPD v&ocabulary", self.vocabulary),
            self.advanced,
        ):
            column.addWidget(widget)
        self.cut.hide()

    def _connect(self) -> None:
        change, slide = self._change, self._slide
        self.others.itemChanged.connect(self._on_ticked)
        self.cut.moved.connect(lambda level: slide("the change of cut", cut=level))
        # The two kinds of weight have different scales, so the filter starts over.
        self.weight_kind.chosen.connect(
            lambda kind: change("the choice of weight", weight_kind=kind, least_weight=0.0)
        )
        self.resolution.moved.connect(lambda value: slide("the resolution", resolution=value))
        self.backbone_only.clicked.connect(lambda on: change("the links shown", backbone_only=on))
        self.least_weight.moved.connect(lambda low: slide("the weight filter", least_weight=low))
        self.vocabulary.chosen.connect(lambda name: change("the vocabulary", vocabulary=name))
        self.clean.clicked.connect(lambda on: change("the choice of cleaning", clean=on))
        self.seed.valueChanged.connect(lambda seed: slide("the seed", seed=seed))
        self.window_size.chosen.connect(lambda size: change("the text window", window=size))

    @Slot()
    def _on_ticked(self) -> None:
        items = map(self.others.item, range(self.others.count()))
        keys = [item.data(KEY) for item in items if item.checkState() == Qt.CheckState.Checked]
        self._change("the choice of datasets", others=tuple(keys))

    def _change(self, what: str, **changes: Any) -> None:
        self.changed.emit(partial(replace, **changes), what)

    def _slide(self, what: str, **changes: Any) -> None:
        self.slid.emit(partial(replace, **changes), what)


def _titled(title: str, widget: QWidget) -> QWidget:
    holder, label = QWidget(), QLabel(title)
    column = QVBoxLayout(holder)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(2)
    column.addWidget(label)
    column.addWidget(widget)
    label.setBuddy(widget)
    return holder
