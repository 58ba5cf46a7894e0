"""What became of the user's last request."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QDialog, QHBoxLayout, QVBoxLayout, QWidget

from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.messages import Level, MessageBar
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import shortened
from olfgui.report.table import Column, Table

REMARKS_SHOWN, REMARK_LETTERS = 2, 160


class Feedback(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._remarks: list[str] = []
        self.bar = MessageBar()
        self.all_button = button("All remarks…", "List all the remarks", self._list_remarks)
        self.close_button = button("OK", "Hide this message", self.clear)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.bar, 1)
        row.addWidget(self.all_button)
        row.addWidget(self.close_button)
        self.clear()

    @property
    def text(self) -> str:
        return self.bar.text

    @Slot()
    def clear(self) -> None:
        self.say("", "note", [])

    @Slot(str, str, list)
    def say(self, text: str, level: Level, remarks: list[str]) -> None:
        self._remarks = remarks
        first = [shortened(remark, REMARK_LETTERS) for remark in remarks[:REMARKS_SHOWN]]
        self.bar.say("\n".join([text, *first]), level)
        self.all_button.setText(
            f"All {len(remarks):,} remarks…" if remarks[1:] else "Whole remark…"
        )
        self.all_button.setVisible(first != remarks)
        self.setVisible(bool(text))

    def _list_remarks(self) -> None:
        dialog = QDialog(self)
        dialog.setWindowTitle("Remarks")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        table = TableView(whole_rows=True)
        table.show_table(Table("Remarks", [Column("Remark", self._remarks)]))
        QVBoxLayout(dialog).addWidget(table)
        dialog.resize(900, 420)
        dialog.open()
