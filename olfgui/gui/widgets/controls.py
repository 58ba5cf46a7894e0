"""Small controls. Each takes its tooltip, so that none goes without."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal, Slot
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QGridLayout,
    QLabel,
    QPushButton,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.widgets.text import with_tooltip


def button(text: str, tip: str, action: Callable[[], object]) -> QPushButton:
    made = with_tooltip(QPushButton(text), tip)
    made.clicked.connect(lambda: action())
    return made


class Choice(QComboBox):
    """A drop-down list of values. `chosen` fires for the user's choices only."""

    chosen = Signal(object)

    def __init__(self, tip: str, options: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        with_tooltip(self, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(10)
        self._options: list[tuple[Any, str]] = []
        self.set_options(options or {})
        self.currentIndexChanged.connect(lambda: self.chosen.emit(self.value))

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def set_options(self, options: Mapping[Any, str]) -> None:
        """Replace the list. The chosen value stays chosen if it is still there."""
        if list(options.items()) == self._options:
            return
        value = self.value
        with QSignalBlocker(self):
            self.clear()
            self._options = list(options.items())
            self.addItems(list(options.values()))
        if value in options:
            self.set_value(value)

    def set_value(self, value: Any) -> None:
        values = [option for option, _ in self._options]
        with QSignalBlocker(self):
            self.setCurrentIndex(values.index(value) if value in values else -1)


class Slider(QWidget):
    """A labelled slider with a spin box. `moved` fires for the user's changes only."""

    moved = Signal(float)

    def __init__(self, label: str, tip: str, low: float, high: float, step: float) -> None:
        super().__init__()
        with_tooltip(self, tip)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(5)
        self.slider.setAccessibleName(label.replace("&", ""))
        self.box = QDoubleSpinBox()
        self.box.setKeyboardTracking(False)
        self.box.setMinimumWidth(62)
        title = QLabel(label)
        title.setBuddy(self.box)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        grid.setColumnStretch(0, 1)
        grid.addWidget(title, 0, 0)
        grid.addWidget(self.box, 0, 1)
        grid.addWidget(self.slider, 1, 0, 1, 2)
        self.set_scale(low, high, step, decimals=0 if step >= 1 else 2)
        self.slider.valueChanged.connect(lambda steps: self.box.setValue(steps * self._step))
        self.box.valueChanged.connect(self._on_edited)

    @property
    def value(self) -> float:
        return self.box.value()

    def set_scale(self, low: float, high: float, step: float, decimals: int) -> None:
        self._step = step
        with QSignalBlocker(self.box):
            self.box.setDecimals(decimals)
            self.box.setSingleStep(step)
        self.set_range(low, high)

    def set_range(self, low: float, high: float, handle_high: float | None = None) -> None:
        """Values above `handle_high` can be typed, but the handle ends there."""
        handle_high = high if handle_high is None else handle_high
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            self.slider.setRange(round(low / self._step), round(handle_high / self._step))
            self.box.setRange(low, high)

    def set_value(self, value: float) -> None:
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            self.slider.setValue(round(value / self._step))
            self.box.setValue(value)

    @Slot(float)
    def _on_edited(self, value: float) -> None:
        self.set_value(value)
        self.moved.emit(self.value)


class Advanced(QWidget):
    """Research options, folded away. Add them to `form`."""

    def __init__(self) -> None:
        super().__init__()
        self.toggle = with_tooltip(QToolButton(), "Options for research. The defaults suit most.")
        self.toggle.setText("Advanced")
        self.toggle.setCheckable(True)
        self.toggle.setAutoRaise(True)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._body = QWidget()
        self.form = QFormLayout(self._body)
        self.form.setContentsMargins(0, 0, 0, 0)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.toggle)
        column.addWidget(self._body)
        self.toggle.toggled.connect(self._unfold)
        self._unfold(False)

    @Slot(bool)
    def _unfold(self, unfolded: bool) -> None:
        self.toggle.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        self._body.setVisible(unfolded)
