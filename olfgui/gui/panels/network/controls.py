"""The controls at the left of the tab."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtWidgets import (
    QCheckBox,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.panels.network.state import change_settings
from olfgui.gui.widgets.controls import Advanced, Choice, Slider, button
from olfgui.gui.widgets.layout import column, label_for
from olfgui.gui.widgets.text import with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.network.diagram import NetworkDiagram
from olfgui.model.network.storage import NetworkSettings

WEIGHT_KINDS = {"count": "Shared materials", "association": "Association"}
DATASET_ROWS = 4
KEY = Qt.ItemDataRole.UserRole


class NetworkControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._change = partial(change_settings, workspace)
        self._settings = NetworkSettings()
        self._shown: tuple[object, ...] = ()
        self._ranges_shown: tuple[object, ...] = ()
        self._other_names: Mapping[str, str] = {}
        self.others = with_tooltip(
            QListWidget(), "Tick datasets to add their words. A molecule in several counts once."
        )
        self.others.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.cut = Slider(
            "&Cut ratings at", "A sample has a word if its mean rating is at least this", 0, 1, 1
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
        self.min_weight = Slider(
            "&Weight at least", "Hide weaker links. The words stay where they are.", 0, 1, 1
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
        self, settings: NetworkSettings, others: Mapping[str, str], vocabularies: Sequence[str]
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

    def show_ranges(self, diagram: NetworkDiagram) -> None:
        table, weights = diagram.table, diagram.weights
        self.cut.setVisible(table.cut is not None)
        if self._ranges_shown == (diagram, self._settings):
            return
        self._ranges_shown = diagram, self._settings
        if table.cut is not None and table.cut_range is not None:
            low, high = table.cut_range
            power = math.floor(math.log10((high - low) / 20))
            step = 10.0**power
            ends = math.ceil(low / step) * step, math.floor(high / step) * step
            self.cut.set_scale(
                min(ends[0], table.cut), max(ends[1], table.cut), step, max(1 - power, 0)
            )
            self.cut.set_value(table.cut)
        if diagram.communities.weight_kind == "association":
            self.min_weight.set_scale(0, math.floor(100 * weights.max(initial=0)) / 100, 0.01, 2)
        else:
            self.min_weight.set_scale(1, weights.max(initial=1), 1, 0)
            if len(weights) > 1000:
                # A few links between hubs would take up most of the slider. The box reaches them.
                self.min_weight.set_range(1, weights.max(), np.partition(weights, -50)[-50])
        self.min_weight.set_value(diagram.capped_weight(self._settings.min_weight))

    def _show_others(self, others: Mapping[str, str]) -> None:
        self._merging.setVisible(bool(others))
        with QSignalBlocker(self.others):
            if others != self._other_names:
                self._other_names = others
                self.others.clear()
                for key, name in others.items():
                    QListWidgetItem(name, self.others).setData(KEY, key)
            for item in map(self.others.item, range(len(others))):
                ticked = item.data(KEY) in self._settings.merged_datasets
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        rows = min(len(others), DATASET_ROWS)
        self.others.setFixedHeight(rows * self.others.sizeHintForRow(0) + 6)

    def _lay_out(self) -> None:
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setSpacing(8)
        for widget in (
            self._merging,
            self.cut,
            self.default_cut,
            _titled("Weigh &links by", self.weight_kind),
            self.resolution,
            self.backbone_only,
            self.min_weight,
            _titled("Mark a POPD v&ocabulary", self.vocabulary),
            self.advanced,
        ):
            layout.addWidget(widget)
        self.cut.hide()

    def _connect(self) -> None:
        change, slide = self._change, partial(self._change, one_undo_step=True)
        self.others.itemChanged.connect(self._on_ticked)
        self.cut.moved.connect(lambda level: slide("the change of cut", cut=level))
        # The two kinds of weight have different scales, so the filter starts over.
        self.weight_kind.chosen.connect(
            lambda kind: change("the choice of weight", weight_kind=kind, min_weight=0.0)
        )
        self.resolution.moved.connect(lambda value: slide("the resolution", resolution=value))
        self.backbone_only.clicked.connect(lambda on: change("the links shown", backbone_only=on))
        self.min_weight.moved.connect(lambda low: slide("the weight filter", min_weight=low))
        self.vocabulary.chosen.connect(lambda name: change("the vocabulary", vocabulary=name))
        self.clean.clicked.connect(lambda on: change("the choice of cleaning", clean=on))
        self.seed.valueChanged.connect(lambda seed: slide("the seed", seed=seed))
        self.window_size.chosen.connect(lambda size: change("the text window", window=size))

    @Slot()
    def _on_ticked(self) -> None:
        items = map(self.others.item, range(self.others.count()))
        keys = [item.data(KEY) for item in items if item.checkState() == Qt.CheckState.Checked]
        self._change("the choice of datasets", merged_datasets=tuple(keys))


def _titled(title: str, widget: QWidget) -> QWidget:
    return column(label_for(title, widget), widget)
