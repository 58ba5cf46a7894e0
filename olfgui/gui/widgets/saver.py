"""Writing a file for the user, and saying where it went."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMainWindow, QWidget

from olfgui.gui.framework.tasks import Task, Work
from olfgui.model.phrases import listed

SHOWN_MS = 15_000


class Saver(Task):
    def __init__(self, owner: QWidget, activity: str) -> None:
        super().__init__(owner, activity, lambda _: None)
        self.owner = owner

    def save(self, write: Work, *paths: Path, then: Callable[[], object] = lambda: None) -> None:
        """`write` makes the `paths`, in one folder, on a worker. `then` follows if it succeeds."""

        def done(_: object) -> None:
            say_saved(self.owner, *paths)
            then()

        self.on_result = done
        self.start(write)


def say_saved(widget: QWidget, *paths: Path) -> None:
    """In the status bar of the main window, even if the widget is in one of its dialogs."""
    above: QObject | None = widget
    while above and not isinstance(above, QMainWindow):
        above = above.parent()
    if isinstance(above, QMainWindow):
        names = listed([path.name for path in paths])
        above.statusBar().showMessage(f"Saved {names} in {paths[0].parent}", SHOWN_MS)
