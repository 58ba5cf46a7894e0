"""Editing a method."""

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.model.enose.runs import LONGEST_PHASE, Method

_TIMES = {
    "flush": ("&Flush", "Clean air after the last sample. Connect the next one meanwhile.", 0),
    "zero": ("&Zero", "The baseline is taken from these seconds", 0),
    "presampling": ("&Presampling", "The sample's air is on its way to the sensors", 0),
    "measurement": ("&Measurement", "The phase that is stored", 1),
    "interval": ("&Reading every", "How often the source gives a reading", 0.01),
}


class MethodDialog(QDialog):
    def __init__(self, parent: QWidget, method: Method) -> None:
        super().__init__(parent)
        self.setWindowTitle("Method")
        form = QFormLayout(self)
        form.addRow(plain_label("olfgui only keeps the time. Set the same on the instrument."))
        self.name = with_tooltip(QLineEdit(method.name), "Another name saves another method")
        form.addRow("&Name", self.name)
        self.boxes: dict[str, QDoubleSpinBox] = {}
        for field, (label, tip, least) in _TIMES.items():
            box = self.boxes[field] = with_tooltip(QDoubleSpinBox(), tip)
            box.setDecimals(2 if field == "interval" else 0)
            box.setRange(least, LONGEST_PHASE)
            box.setSuffix(" s")
            box.setValue(getattr(method, field))
            form.addRow(label, box)
        self.flow = with_tooltip(QDoubleSpinBox(), "Kept with each run, so that models can compare")
        self.flow.setDecimals(0)
        self.flow.setRange(0, 10_000)
        self.flow.setSuffix(" ml/min")
        self.flow.setSpecialValueText("Not known")
        self.flow.setValue(method.flow or 0)
        form.addRow("&Air flow", self.flow)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Save | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)

    @property
    def method(self) -> Method:
        times = {field: box.value() for field, box in self.boxes.items()}
        times["interval"] = min(times["interval"], times["measurement"])
        return Method(
            self.name.text().strip() or "Unnamed", **times, flow=self.flow.value() or None
        )
