import gc
import threading

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from olfgui.gui.framework.tasks import workers
from olfgui.gui.window import MainWindow
from tests.gui.driver import Driver


@pytest.fixture(autouse=True)
def no_work_left_behind(qapp):
    """As in the program, garbage is collected on the window's thread only."""
    gc.disable()
    yield
    assert workers().stop(patience=60)
    assert not [t for t in threading.enumerate() if t.name == "olfgui-task"]
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
    gc.enable()


@pytest.fixture
def open_window(qtbot):
    """Opens main windows. A test fails if one shows an error that the test did not take."""
    drivers = []

    def open_one():
        window = MainWindow()
        window.resize(1366, 768)
        window.show()
        drivers.append(Driver(window, qtbot))
        return drivers[-1]

    yield open_one
    for driver in drivers:
        driver.window.close()
        driver.window.deleteLater()
    assert [error for driver in drivers for error in driver.errors] == []


@pytest.fixture
def app(open_window):
    return open_window()


@pytest.fixture
def answer_file_dialog(monkeypatch):
    """Makes the next file dialogs answer with a path."""

    def answer(path):
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
        return path

    return answer
