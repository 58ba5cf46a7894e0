"""A check box for each sensor."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from olfgui.gui.widgets.text import menu_text, shortened, with_tooltip


class SensorTicks(QWidget):
    changed = Signal(object)
    """With the names of the sensors that the user has left out, as a tuple."""

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(0)

    def show_sensors(self, sensors: Sequence[str], left_out: Collection[str]) -> None:
        if list(sensors) != list(self.boxes):
            for box in self.boxes.values():
                box.hide()
                box.deleteLater()
            self.boxes = {}
            across = 3 if max(map(len, sensors)) < 6 else 1
            for place, sensor in enumerate(sensors):
                box = with_tooltip(QCheckBox(menu_text(shortened(sensor))), f"Use {sensor}")
                box.clicked.connect(self._on_clicked)
                self._grid.addWidget(box, *divmod(place, across))
                self.boxes[sensor] = box
        for sensor, box in self.boxes.items():
            box.setChecked(sensor not in left_out)

    def _on_clicked(self) -> None:
        self.changed.emit(tuple(name for name, box in self.boxes.items() if not box.isChecked()))
