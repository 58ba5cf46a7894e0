"""What became of the user's last request."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QDialog, QHBoxLayout, QVBoxLayout, QWidget

from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import shortened
from olfgui.model.mixture.editing import EditResult
from olfgui.report.table import Column, Table

REMARKS_SHOWN = 2


class News(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._remarks: list[str] = []
        self.bar = MessageBar()
        self.all_button = button("All remarks…", "List all that the import found", self._list)
        self.close_button = button("OK", "Hide this message", self.clear)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.bar, 1)
        row.addWidget(self.all_button)
        row.addWidget(self.close_button)
        self.clear()

    @Slot()
    def clear(self) -> None:
        self.bar.say("")
        self.hide()

    @Slot(EditResult)
    def tell(self, outcome: EditResult) -> None:
        self._remarks = list(outcome.remarks)
        first = [shortened(remark, 160) for remark in self._remarks[:REMARKS_SHOWN]]
        self.bar.say("\n".join([outcome.message, *first]), "warning" if first else "note")
        self.all_button.setText(f"All {len(self._remarks):,} remarks…")
        self.all_button.setVisible(first != self._remarks)
        self.setVisible(bool(outcome.message))

    @Slot(str)
    def refuse(self, reason: str) -> None:
        self.bar.say(reason, "error")
        self.all_button.hide()
        self.show()

    def _list(self) -> None:
        dialog = QDialog(self)
        dialog.setWindowTitle("Remarks on the import")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        table = TableView(whole_rows=True)
        table.show_table(Table("Remarks", [Column("Remark", self._remarks)]))
        QVBoxLayout(dialog).addWidget(table)
        dialog.resize(900, 420)
        dialog.open()
