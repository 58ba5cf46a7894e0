"""Starting and ending the program."""

import logging
import os
import signal
import sys
from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from olfgui.gui.framework.tasks import prepare_threads, workers
from olfgui.gui.window import MainWindow
from olfgui.model.resources import RESOURCES


def new_application() -> QApplication:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("olfgui")
    application.setDesktopFileName("olfgui")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    application.setStyle("Fusion")
    prepare_threads(application)
    return application


def start(arguments: Sequence[str]) -> int:
    application = new_application()
    window = MainWindow()
    window.notifier.catch_everything()

    def end(*_: object) -> None:
        window.project_saver.attended = False
        QTimer.singleShot(0, application.closeAllWindows)

    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, end)
    window.show()
    QTimer.singleShot(0, lambda: window.open_at_start(arguments))
    status = application.exec()
    if not workers().idle:
        # All is saved. A compilation or a stalled download cannot be told to stop.
        logging.shutdown()
        os._exit(status)
    return status
