"""A seeded random walk over whatever the window shows.

python -m tests.gui.random_walk [--steps 5000] [--seed 0]

It clicks, drags, types, cancels, switches datasets and closes the window during work. A fault is an
exception, work that never ends, or an answer that differs from that of the project opened afresh.
"""

import argparse
import os
import random
import sys
import tempfile
import time
import traceback
from collections import deque
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QEvent, QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSlider,
    QTabBar,
    QWidget,
)

from olfgui.gui.framework.tasks import workers
from olfgui.gui.panels.network.canvas import NetworkCanvas
from olfgui.gui.window import MainWindow
from olfgui.model.errors import InputError
from tests.tables import families, write_csv

PATIENCE_SECONDS = 180
TEXTS = [
    "",
    "0",
    "1",
    "2,5",
    "-3",
    "1e9",
    "nan",
    "rose",
    "vanillin",
    "CCO",
    "C",
    "<b>",
    "=1+1",
    "é",
]
KINDS = (QAbstractButton, QComboBox, QSlider, QAbstractSpinBox, QLineEdit, QTabBar)
SURFACES = (QAbstractItemView, QGraphicsView, NetworkCanvas)
KEYS = [Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_Space, Qt.Key.Key_Delete, Qt.Key.Key_Return]
ANSWERS_OF_THE_PROJECT = ("POPD explorer", "Odor network")
"""The tabs whose headline depends on nothing else, such as the page in view."""


def wait(milliseconds):
    """`QTest.qWait` keeps the interpreter while it sleeps, which starves the workers."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class Walk:
    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        self.faults, self.trail = [], deque(maxlen=12)
        write_csv(folder / "means.csv", families(30))
        (folder / "palette.csv").write_text("Name;Price\nvanillin;20\nlinalool;9\nwhat;1\n")
        (folder / "broken.csv").write_bytes(b"\0\1\2")
        self._answerer = QTimer(interval=20, timeout=self._answer_question)

    def run(self, steps):
        with ExitStack() as patches:
            for owner, name, stand_in in self._stand_ins():
                patches.enter_context(patch.object(owner, name, stand_in))
            workers().failed.connect(self._note)
            self._answerer.start()
            self._open_window()
            for step in range(1, steps + 1):
                self._step()
                wait(self.random.choice([0, 0, 0, 1, 5, 30]))
                if step % 250 == 0 or step == steps:
                    self._compare_with_reopened()
            self._close_window()
            self._answerer.stop()
            workers().failed.disconnect(self._note)
        return self.faults

    def _stand_ins(self):
        """Nothing leaves the scratch folder: no download, browser, port or address."""
        import pooch
        import serial

        def refuse(*_, **__):
            raise serial.SerialException("nothing is connected")

        def any_file(*_):
            files = sorted(path for path in self.folder.glob("*.*") if path.suffix != ".pdf")
            return str(self.random.choice(files)), ""

        def new_file(*_):
            return str(self.folder / f"saved {self.random.getrandbits(32)}"), ""

        return [
            (sys, "excepthook", lambda _kind, error, _trace: self._note(error)),
            (pooch, "retrieve", refuse),
            (serial, "serial_for_url", refuse),
            (QDesktopServices, "openUrl", lambda _: True),
            (QFileDialog, "getOpenFileName", any_file),
            (QFileDialog, "getOpenFileNames", lambda *_: ([any_file()[0]], "")),
            (QFileDialog, "getSaveFileName", new_file),
            (QFileDialog, "getExistingDirectory", lambda *_: str(self.folder)),
        ]

    def _note(self, error):
        if not isinstance(error, InputError):
            self._fault("".join(traceback.format_exception(error)))

    def _fault(self, text):
        self.faults.append(f"{text}\nafter: {' → '.join(self.trail)}")

    def _step(self):
        window, dice = self.window, self.random.random()
        if dice < 0.005:
            self.trail.append("close")
            self._close_window()
            self._open_window()
        elif dice < 0.03:
            self.trail.append("cancel")
            workers().cancel_shown()
        elif dice < 0.07 and not QApplication.activeModalWidget():
            menus = window.menuBar().findChildren(QMenu)
            entries = [e for menu in menus for e in menu.actions() if e.isEnabled() and e.text()]
            entry = self.random.choice(entries + [window.menus.undo, window.menus.redo] * 4)
            if not entry.text().startswith(("&Quit", "&New")):
                self.trail.append(entry.text())
                entry.trigger()
        elif dice < 0.12:
            for dialog in self._other_windows():
                dialog.close()
        else:
            top = QApplication.activeModalWidget() or window
            found = [w for w in top.findChildren(QWidget) if isinstance(w, KINDS + SURFACES)]
            if usable := [widget for widget in found if widget.isVisible() and widget.isEnabled()]:
                self._work(self.random.choice(usable))

    def _work(self, widget):
        pick = self.random
        self.trail.append(f"{type(widget).__name__} {widget.toolTip()[4:44]}")
        if isinstance(widget, QAbstractButton):
            widget.click()
        elif isinstance(widget, QComboBox | QTabBar):
            if widget.count():
                place = pick.randrange(widget.count())
                if isinstance(widget, QComboBox) or widget.isTabVisible(place):
                    widget.setCurrentIndex(place)
        elif isinstance(widget, QSlider):
            for _ in range(pick.randint(1, 8)):
                widget.setValue(pick.randint(widget.minimum(), widget.maximum()))
                QApplication.processEvents()
        elif isinstance(widget, QAbstractSpinBox):
            widget.stepBy(pick.choice([-10, -1, 1, 10]))
        elif isinstance(widget, QLineEdit):
            self._type(widget)
        else:
            self._work_surface(widget)

    def _work_surface(self, widget):
        pick, target = self.random, getattr(widget, "viewport", lambda: widget)()
        height = min(target.height(), pick.choice([80, 2000]))
        spot = QPoint(pick.randint(0, target.width()), pick.randint(0, height))
        QTest.mouseClick(target, Qt.MouseButton.LeftButton, pos=spot)
        if isinstance(widget, QAbstractItemView) and pick.random() < 0.5:
            QTest.keyClick(widget, Qt.Key.Key_F2)
            editor = widget.indexWidget(widget.currentIndex())
            if isinstance(editor, QLineEdit):
                self._type(editor)
            else:
                QTest.keyClick(widget, pick.choice(KEYS))

    def _type(self, field):
        text = self.random.choice(TEXTS)
        self.trail.append(repr(text))
        field.selectAll()
        field.insert(text)
        QTest.keyClick(field, Qt.Key.Key_Return)

    def _answer_question(self):
        """A dialog or menu that runs its own event loop would hold the walk for good."""
        if popup := QApplication.activePopupWidget():
            popup.close()
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            self.random.choice(dialog.buttons()).click()
        elif isinstance(dialog, QDialog) and self.random.random() < 0.1:
            dialog.accept() if self.random.random() < 0.5 else dialog.reject()

    def _other_windows(self):
        return [w for w in self.window.findChildren(QWidget) if w.isWindow() and w.isVisible()]

    def _open_window(self):
        self.window = MainWindow()
        self.window.resize(1366, 768)
        self.window.show()
        self.window.open_at_start([])

    def _close_window(self):
        for dialog in self._other_windows():
            dialog.close()
        while not self.window.close():
            wait(1)
        if not workers().stop(PATIENCE_SECONDS):
            self._fault("Work went on after the window was closed.")
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _settle(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        wait(1)
        while not (workers().idle and self.window.tabs.current.settled):
            wait(5)
            if time.monotonic() > deadline:
                self._fault(f"Work never ended: {workers().status()}")
                return

    def _answers(self):
        answers = {}
        for title in ANSWERS_OF_THE_PROJECT:
            self.window.tabs.turn_to(title)
            self._settle()
            if (resume := self.window.tabs.current.resume_button).isVisible():
                resume.click()
                self._settle()
            answers[title] = self.window.tabs.current.headline.text()
        return answers

    def _compare_with_reopened(self):
        for dialog in self._other_windows():
            dialog.close()
        title, shown = self.window.tabs.title, self._answers()
        project = self.window.workspace.project
        self._close_window()
        self._open_window()
        self._settle()
        self.window.workspace.reset(project)
        if shown != (afresh := self._answers()):
            self._fault(f"A stale answer: {shown}, but afresh {afresh}")
        if self.random.random() < 0.5 or not project.datasets:
            self.window.open_demo()
        self.window.tabs.turn_to(title)


if __name__ == "__main__":
    from olfgui.gui.app import new_application

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(OLFGUI_HOME=str(Path(scratch, "home")), OLFGUI_DATA="")
        application = new_application()
        faults = Walk(options.seed, Path(scratch)).run(options.steps)
    print(*faults, f"{options.steps} steps, {len(faults)} faults", sep="\n\n")
    sys.exit(bool(faults))
