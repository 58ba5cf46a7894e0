"""Choosing one of a project's automatic backups."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal, SignalInstance
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.text import plain_label
from olfgui.model.phrases import counted, listed
from olfgui.model.project import Backup

_RECORD_NOUNS = {
    "odor model": "odor model",
    "spectrum model": "spectrum model",
    "mixture formula": "formula",
    "enose run": "e-nose run",
    "enose model": "e-nose model",
}


class BackupDialog(QDialog):
    restore_requested = Signal(Backup)
    copy_requested = Signal(Backup)

    def __init__(
        self, window: QWidget, project_name: str, backups: Sequence[Backup], failure: str = ""
    ) -> None:
        """`failure` says why the project did not open, if that is the occasion."""
        super().__init__(window)
        self.setWindowTitle("Restore a backup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._backups = backups

        self.table = table = QTableWidget(len(backups), 2)
        table.setHorizontalHeaderLabels(["Backed up", "What it holds"])
        for row, backup in enumerate(backups):
            table.setItem(row, 0, QTableWidgetItem(backup_date(backup)))
            table.setItem(row, 1, QTableWidgetItem(_contents(backup)))
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        table.setTabKeyNavigation(False)
        table.verticalHeader().hide()
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        table.horizontalHeader().setStretchLastSection(True)
        table.horizontalHeader().setHighlightSections(False)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        table.selectRow(0)

        tip = "Put this backup in the project's place, and keep the present file beside it"
        self.restore_button = button("Restore", tip, lambda: self._choose(self.restore_requested))
        tip = "Open this backup as an unnamed project, and leave the project's file as it is"
        self.copy_button = button("Open a copy", tip, lambda: self._choose(self.copy_requested))
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Cancel if backups else standard.Close)
        buttons.rejected.connect(self.reject)
        buttons.addButton(self.restore_button, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(self.copy_button, QDialogButtonBox.ButtonRole.ActionRole)

        self.explanation = plain_label(
            f"This computer has {counted(len(backups), 'backup')} of {project_name}. Restoring "
            "loses nothing: the project as it is now is kept as a file of its own."
            if backups
            else f"This computer has no backup of {project_name} yet. One is made when a project "
            "is opened or closed, and every ten minutes while you change it."
        )
        failure_bar = MessageBar()
        column = QVBoxLayout(self)
        for widget in (failure_bar, self.explanation, table, buttons):
            column.addWidget(widget)
        failure_bar.say(failure, "error")
        for chooser in (table, self.restore_button, self.copy_button):
            chooser.setVisible(bool(backups))
        self.resize(720, 380 if backups else column.totalHeightForWidth(720))

    def _choose(self, requested: SignalInstance) -> None:
        self.accept()
        requested.emit(self._backups[self.table.currentRow()])


def backup_date(backup: Backup) -> str:
    return f"{backup.time:%A %Y-%m-%d %H:%M}"


def _contents(backup: Backup) -> str:
    outline, things = backup.outline, []
    if names := outline.dataset_names:
        things.append(f"{counted(len(names), 'dataset')} ({listed(names, 4)})")
    if outline.corrections:
        things.append(counted(outline.corrections, "correction"))
    if outline.record_counts["mixture palette"]:
        things.append("a palette")
    if count := outline.record_counts["vocabulary"]:
        things.append("1 vocabulary" if count == 1 else f"{count} vocabularies")
    for kind, noun in _RECORD_NOUNS.items():
        if count := outline.record_counts[kind]:
            things.append(counted(count, noun))
    return ", ".join(things) or "No datasets, formulas or runs"
