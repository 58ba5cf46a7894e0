"""Choosing a public dataset, with its credit and terms in view."""

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QVBoxLayout, QWidget

from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.model.data.catalogue import catalogue

Button = QDialogButtonBox.StandardButton


class CatalogueDialog(QDialog):
    chosen = Signal(str)

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self.setWindowTitle("Public datasets")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(680, 380)
        self._entries = list(catalogue().values())
        self.list = with_tooltip(QListWidget(), "Choose a dataset to see its credit and terms")
        self.list.addItems([entry.title for entry in self._entries])
        self.about = plain_label()
        self.about.setMinimumHeight(6 * self.fontMetrics().height())
        self.about.setAlignment(Qt.AlignmentFlag.AlignTop)
        buttons = QDialogButtonBox(Button.Open | Button.Cancel)
        self.open_button = with_tooltip(buttons.button(Button.Open), "Add it to the project")
        with_tooltip(buttons.button(Button.Cancel), "Open none of them")
        column = QVBoxLayout(self)
        for widget in (self.list, self.about, buttons):
            column.addWidget(widget)
        self.list.currentRowChanged.connect(self._describe)
        self.list.itemDoubleClicked.connect(self.accept)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: self.chosen.emit(self._entries[self.list.currentRow()].name))
        self.list.setCurrentRow(0)

    @Slot(int)
    def _describe(self, row: int) -> None:
        entry = self._entries[row]
        at_hand = entry.at_hand()
        where = "It is on this computer." if at_hand else "It will be downloaded from GitHub, once."
        self.about.setText(f"Credit: {entry.credit}\nTerms: {entry.terms}\n{where}")
        self.open_button.setText("Open" if at_hand else "Download and open")
