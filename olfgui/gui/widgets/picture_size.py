"""The button that saves a picture, as it is shown or at the size that a journal asks for."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QMenu,
    QSpinBox,
    QToolButton,
    QWidget,
)

from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.picture_file import PictureSize
from olfgui.gui.widgets.text import plain_label, with_tooltip

_FIELDS = {
    "width": ("&Width", "A journal's column is about 85 mm, and its page 170 mm", " mm", 60, 300),
    "height": ("&Height", "With the title and the legend", " mm", 50, 300),
    "dpi": ("&Resolution", "For PNG. Journals ask for 300 or 600. SVG has none.", " dpi", 72, 600),
}


class SavePictureButton(QToolButton):
    """A click saves the picture as it is shown, and the arrow beside it offers a size."""

    size_chosen = Signal(PictureSize)

    def __init__(self) -> None:
        super().__init__()
        with_tooltip(self, "Save this as a PNG or SVG picture. The arrow lets you set its size.")
        self.setText("Save…")
        self.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        menu = QMenu(self)
        menu.addAction("As it is shown…", self.click)
        self.at_size = menu.addAction("At a chosen size and resolution…", self._ask_size)
        self.setMenu(menu)

    def _ask_size(self) -> None:
        dialog = PictureSizeDialog(self)
        if dialog.exec():
            for field, box in dialog.boxes.items():
                dialogs.preferences().setValue(f"picture/{field}", box.value())
            self.size_chosen.emit(dialog.picture_size)
        dialog.deleteLater()


class PictureSizeDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Size of the picture")
        form, self._pixels = QFormLayout(self), plain_label()
        self.boxes: dict[str, QSpinBox] = {}
        for field, (label, tip, unit, least, most) in _FIELDS.items():
            box = self.boxes[field] = with_tooltip(QSpinBox(), tip)
            box.setRange(least, most)
            box.setSuffix(unit)
            last = str(dialogs.preferences().value(f"picture/{field}", ""))
            box.setValue(int(last) if last.isdecimal() else getattr(PictureSize(), field))
            box.valueChanged.connect(self._show_pixels)
            form.addRow(label, box)
        form.addRow(self._pixels)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Save | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)
        self._show_pixels()

    @property
    def picture_size(self) -> PictureSize:
        return PictureSize(**{field: box.value() for field, box in self.boxes.items()})

    def _show_pixels(self) -> None:
        pixels = self.picture_size.pixels()
        self._pixels.setText(f"{pixels.width():,} × {pixels.height():,} pixels as PNG")
