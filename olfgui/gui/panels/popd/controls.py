"""The explorer's controls."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QRadioButton, QSpinBox, QVBoxLayout, QWidget

from olfgui.gui.panels.popd.state import DatasetStudies, change_settings
from olfgui.gui.widgets.controls import Advanced, Choice, Slider, button
from olfgui.gui.widgets.text import with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.popd.clustering import CLUSTERERS, REGRESSORS
from olfgui.model.popd.storage import ExplorerSettings

INDENT = 20


class ExplorerControls(QWidget):
    find_best = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._change = partial(change_settings, workspace)
        self.threshold = Slider(
            "Threshold &r",
            "A descriptor can go if its predictions correlate at least this well with its ratings",
            0.5,
            0.99,
            0.01,
        )
        self.panel = with_tooltip(
            QRadioButton("P&anel method"),
            "For assessors' ratings of up to 30 products. It tells real differences from the "
            "panel's noise, and gives each descriptor a reason.",
        )
        self.pool = with_tooltip(
            QCheckBox("Pool studies on this ballot"),
            "Also learn from the project's other datasets that have all these descriptors",
        )
        self.optimized = with_tooltip(
            QRadioButton("&Optimized method"),
            "For many products, or a table of means. Drops what can be predicted at the threshold.",
        )
        self.by_count = with_tooltip(
            QCheckBox("Choose the &number to drop"), "Drop the best so many, whatever the threshold"
        )
        self.count = Slider("Drop", "How many descriptors to drop", 0, 1, 1)
        self.clear_pins = button(
            "Clear the pins",
            "Forget every must-keep and must-drop",
            lambda: self._change("clearing the pins", must_keep=(), must_drop=()),
        )
        self.clustering = with_tooltip(
            QRadioButton("&Paper's method"),
            "Picks K center descriptors by clustering, and predicts the rest from them alone",
        )
        self.ct = Slider("&CT", "No two centers may correlate this much or more", 0.5, 1, 0.05)
        self.ct.slider.setPageStep(1)
        self.k = Slider("&K", "The number of clusters, and so of centers", 1, 2, 1)
        self.find_button = button(
            "Find &best", "Search CT × K for the most predictable descriptors", self.find_best.emit
        )
        self.advanced = Advanced()
        self.clusterer = Choice("How the paper's method clusters the descriptors", CLUSTERERS)
        self.regressor = Choice("How the paper's method predicts from the centers", REGRESSORS)
        self.all_six = with_tooltip(
            QCheckBox("Find best tries all six"), "Every pairing of clusterer and regression"
        )
        self.seed = with_tooltip(
            QSpinBox(), "The same data, settings and seed give the same result"
        )
        self.seed.setRange(0, 999_999)
        self.seed.setKeyboardTracking(False)
        self.advanced.form.addRow("Clusterer", self.clusterer)
        self.advanced.form.addRow("Regression", self.regressor)
        self.advanced.form.addRow(self.all_six)
        self.advanced.form.addRow("Seed", self.seed)
        self._buttons = {
            "panel": self.panel,
            "optimized": self.optimized,
            "clustering": self.clustering,
        }
        self._method_for_count = "optimized"
        self._lay_out()
        self._connect()

    def show_settings(self, settings: ExplorerSettings, studies: DatasetStudies | None) -> None:
        """`studies` is None while the table is not known."""
        descriptors = studies.table.descriptors if studies else None
        method = studies.method(settings) if studies else "optimized"
        self.setEnabled(studies is not None)
        self._buttons[method].setChecked(True)
        for widget in (self.panel, self.pool):
            widget.setVisible(studies is not None and studies.suits_panel_method)
        self.pool.setChecked(settings.pool)
        self._method_for_count = "optimized" if method == "clustering" else settings.method
        self.threshold.set_value(settings.threshold)
        by_threshold = method == "optimized" and settings.count is None
        self.threshold.setEnabled(method == "clustering" or by_threshold)
        self.by_count.setChecked(settings.count is not None)
        self.count.setEnabled(settings.count is not None)
        self.clear_pins.setVisible(bool(settings.must_keep or settings.must_drop))
        self.ct.set_value(settings.ct)
        self.clusterer.set_value(settings.clusterer)
        self.regressor.set_value(settings.regressor)
        with QSignalBlocker(self.seed):
            self.seed.setValue(settings.seed)
        if descriptors:
            self.k.set_range(1, len(descriptors) - 1)
            self.k.set_value(settings.clustering(descriptors).k)
            self.count.set_range(0, len(descriptors) - 1)
            if settings.count is not None:
                self.count.set_value(settings.optimized(descriptors).count or 0)

    def _lay_out(self) -> None:
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 4, 0, 0)
        for shared in (self.threshold, self.by_count, self.count, self.clear_pins):
            column.addWidget(shared)
        groups: dict[QWidget, list[QWidget]] = {
            self.panel: [self.pool],
            self.optimized: [],
            self.clustering: [self.ct, self.k, self.find_button],
        }
        for method, widgets in groups.items():
            column.addSpacing(4)
            column.addWidget(method)
            indented = QVBoxLayout()
            indented.setContentsMargins(INDENT, 0, 0, 0)
            for widget in widgets:
                indented.addWidget(widget)
            column.addLayout(indented)
        column.addWidget(self.advanced)

    def _connect(self) -> None:
        # Touching a method's control chooses that method.
        def paper(what: str, **changes: Any) -> None:
            self._change(what, method="clustering", **changes)

        def count(number: int | None) -> None:
            self._change("the number to drop", method=self._method_for_count, count=number)

        self.threshold.moved.connect(lambda r: self._change("the threshold", threshold=r))
        self.optimized.clicked.connect(lambda: self._change("the method", method="optimized"))
        self.panel.clicked.connect(lambda: self._change("the method", method="panel"))
        self.pool.clicked.connect(lambda on: self._change("pooling", method="panel", pool=on))
        self.clustering.clicked.connect(lambda: paper("the method"))
        self.by_count.clicked.connect(lambda on: count(round(self.count.value) if on else None))
        self.count.moved.connect(lambda number: count(round(number)))
        self.ct.moved.connect(lambda ct: paper("the change of CT", ct=ct))
        self.k.moved.connect(lambda k: paper("the change of K", k=round(k)))
        self.clusterer.chosen.connect(lambda name: paper("the clusterer", clusterer=name))
        self.regressor.chosen.connect(lambda name: paper("the regression", regressor=name))
        self.seed.valueChanged.connect(lambda seed: self._change("the seed", seed=seed))
