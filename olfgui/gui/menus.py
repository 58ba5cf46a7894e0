"""The menus and their shortcuts."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QUrl, Slot
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from olfgui import __version__
from olfgui.gui import recent
from olfgui.gui.manual import Manual
from olfgui.gui.notifier import log_path
from olfgui.gui.widgets.text import menu_text, shortened
from olfgui.model.project import Project, closed_unnamed_projects

if TYPE_CHECKING:
    from olfgui.gui.window import MainWindow

Key = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self.manual: Manual | None = None
        project_saver, importer, workspace = window.project_saver, window.importer, window.workspace
        bar = window.menuBar()

        file = bar.addMenu("&File")
        _add(file, "&New project", lambda: project_saver.new(Project()), Key.New)
        _add(file, "&Open project or data…", window.ask_file, Key.Open)
        self.recent = file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        _add(file, "Open a Pyrfume &folder…", importer.ask_folder)
        _add(file, "&Public datasets…", importer.ask_public, "Ctrl+L")
        _add(file, "Open the &demo project", window.open_demo)
        file.addSeparator()
        _add(file, "&Save", project_saver.save, Key.Save)
        _add(file, "Save &as…", project_saver.save_as, "Ctrl+Shift+S")
        _add(file, "Restore a &backup…", project_saver.ask_backup)
        _add(file, "Save a r&eport…", window.save_report, "Ctrl+P")
        file.addSeparator()
        _add(file, "&Quit", window.close, "Ctrl+Q")

        edit = bar.addMenu("&Edit")
        self.undo = _add(edit, "&Undo", workspace.undo, Key.Undo)
        self.redo = _add(edit, "&Redo", workspace.redo, Key.Redo)
        edit.addSeparator()
        _add(edit, "&Paste a table", importer.paste, Key.Paste)

        view = bar.addMenu("&View")
        for index in range(window.tabs.count()):
            turn = partial(window.tabs.setCurrentIndex, index)
            _add(view, window.tabs.tabText(index), turn, f"Ctrl+{index + 1}")

        help_menu = bar.addMenu("&Help")
        _add(help_menu, "&Manual", self.show_manual, "F1")
        _add(help_menu, "Show the &log", self._show_log)
        _add(help_menu, "&About olfgui", self._show_about)
        workspace.changed.connect(self._name_steps)
        self._name_steps()

    @Slot()
    def _name_steps(self) -> None:
        history = self._window.workspace.history
        steps = ((self.undo, "&Undo", history.undo_label), (self.redo, "&Redo", history.redo_label))
        for action, verb, label in steps:
            action.setEnabled(label is not None)
            action.setText(f"{verb} {menu_text(shortened(label or '', 60))}".strip())

    @Slot()
    def _list_recent(self) -> None:
        self.recent.clear()
        entries = {path: str(path) for path in recent.paths()}
        for path in closed_unnamed_projects():
            saved = datetime.fromtimestamp(path.stat().st_mtime)
            entries[path] = f"Unnamed project of {saved:%Y-%m-%d %H:%M}"
        for path, text in entries.items():
            _add(self.recent, menu_text(text), partial(self._window.open_path, path))
        if not entries:
            self.recent.addAction("Nothing yet").setEnabled(False)

    def show_manual(self) -> None:
        self.manual = self.manual or Manual(self._window)
        self.manual.show()
        self.manual.turn_to(self._window.tabs.current.manual_page)
        self.manual.activateWindow()

    def _show_log(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(log_path().parent))

    def _show_about(self) -> None:
        text = f"olfgui {__version__}\nPanels, odor prediction, formulas and the PEN3 e-nose."
        QMessageBox.about(self._window, "About olfgui", text)


def _add(menu: QMenu, text: str, action: Callable[[], object], keys: Key | str = "") -> QAction:
    entry = menu.addAction(text)
    entry.setShortcuts([QKeySequence(keys)] if isinstance(keys, str) else keys)
    entry.triggered.connect(lambda: action())
    return entry
