"""The Odor network tab's speed: `OLFGUI_DATA=... python -m tests.benchmarks.network_viewer`.

It works the real window on raw goodscents with every link shown, and on a table with ten times
the molecules and words. Each size runs in a process of its own, so that the memory is its own.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from olfgui.gui.framework.tasks import prepare_threads, workers
from olfgui.gui.window import MainWindow
from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.network.diagram import warm_up
from olfgui.model.network.storage import SETTINGS, NetworkSettings
from olfgui.model.progress import silent
from olfgui.model.project import Project
from tests.benchmarks.meter import megabytes, run_until

SECONDS_PER_GESTURE = 3
MOUSE_INTERVAL_MS = 8
STRAY_TAGS = 0.05
LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def enlarged(dataset, times):
    """Copies with words of their own. A few tags stray into another copy and tie them together."""
    ratings, random = dataset.ratings, np.random.default_rng(0)
    height, width = ratings.values.shape
    rows, columns = np.tile(np.nonzero(ratings.values > 0), times)
    copies = np.arange(times).repeat(len(rows) // times)
    strayed = np.where(random.random(len(rows)) < STRAY_TAGS, random.permutation(copies), copies)
    # Bytes, as the reader makes of so large a tag list.
    values = np.zeros((times * height, times * width), dtype=np.uint8)
    values[rows + height * copies, columns + width * strayed] = 1
    samples = Factor(tuple(f"m{row}" for row in range(len(values))), np.arange(len(values)))
    words = tuple(f"{word} {copy}" for copy in range(times) for word in ratings.descriptors)
    name = f"{dataset.name} × {times}"
    return Dataset(name, Source(name), Ratings("tags", samples, words, values))


class Watch(QObject):
    """Counts a widget's paints, and times the longest gap between two turns of the event loop."""

    def __init__(self):
        super().__init__()
        self.paints, self.stall, self._last = 0, 0.0, time.perf_counter()
        self._timer = QTimer(self, interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def eventFilter(self, watched, event):
        self.paints += event.type() == QEvent.Type.Paint
        return False

    def take_stall(self):
        stall, self.stall, self._last = self.stall, 0.0, time.perf_counter()
        return f"longest stall {1000 * stall:.0f} ms"

    def _tick(self):
        now = time.perf_counter()
        self.stall, self._last = max(self.stall, now - self._last), now


def send_mouse(canvas, kind, spot):
    QApplication.sendEvent(canvas, QMouseEvent(kind, spot, spot, LEFT, LEFT, NO_KEY))


def pan(canvas, seconds):
    spot = QPointF(2 + 120 * np.sin(3 * seconds), 2 + 80 * np.sin(5 * seconds))
    send_mouse(canvas, QEvent.Type.MouseMove, spot)


def zoom(canvas, seconds):
    spot, turn = QPointF(canvas.rect().center()), QPoint(0, 12 if seconds % 1 < 0.5 else -12)
    rest = Qt.MouseButton.NoButton, NO_KEY, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(canvas, QWheelEvent(spot, spot, QPoint(), turn, *rest))


def time_gesture(canvas, gesture, watch):
    start, watch.paints, redrawn = time.perf_counter(), 0, set()

    def step():
        seconds = time.perf_counter() - start
        gesture(canvas, seconds)
        redrawn.add(canvas.frame.camera)
        return seconds > SECONDS_PER_GESTURE

    run_until(step, MOUSE_INTERVAL_MS)
    seconds = time.perf_counter() - start
    print(
        f"  {gesture.__name__}: {watch.paints / seconds:.0f} frames a second, "
        f"{len(redrawn) / seconds:.0f} of them painted anew; {watch.take_stall()}"
    )


def measure(times):
    application = QApplication([])
    prepare_threads(application)
    dataset = load_public(catalogue()["goodscents"])
    project = Project().with_dataset(enlarged(dataset, times) if times > 1 else dataset)
    warm_up(silent)
    window = MainWindow()
    window.resize(1366, 768)
    panel = window.tabs.turn_to("Odor network")
    window.show()
    window.workspace.reset(SETTINGS.with_value(project, NetworkSettings(clean=False)))
    canvas, watch, start = panel.network_page.canvas, Watch(), time.perf_counter()
    canvas.installEventFilter(watch)

    run_until(lambda: canvas.frame)
    first, network = time.perf_counter() - start, panel.state.network
    print(f"{len(network.words):,} words and {len(network.counts):,} links")
    print(f"  first picture after {first:.2f} s; {watch.take_stall()}")
    run_until(lambda: workers().idle)
    print(f"  statistics after {time.perf_counter() - start:.2f} s; {watch.take_stall()}")

    every_link = replace(SETTINGS.load(window.workspace.project), backbone_only=False)
    window.workspace.edit(
        SETTINGS.with_value(window.workspace.project, every_link), "the links shown"
    )
    run_until(lambda: len(canvas.frame.scene.links) == len(network.counts))
    send_mouse(canvas, QEvent.Type.MouseButtonPress, QPointF(2, 2))
    time_gesture(canvas, pan, watch)
    send_mouse(canvas, QEvent.Type.MouseButtonRelease, QPointF(2, 2))
    time_gesture(canvas, zoom, watch)
    print(f"  peak memory {megabytes():.0f} MB")
    window.close()


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(int(sys.argv[1]))
    else:
        for size in ("1", "10"):
            with tempfile.TemporaryDirectory() as home:
                command = [sys.executable, "-m", __spec__.name, size]
                subprocess.run(command, env=os.environ | {"OLFGUI_HOME": home}, check=True)
