"""Time, peak memory and the longest stall of the event loop, step by step."""

import resource
import sys
from pathlib import Path
from time import perf_counter

STALL_LIMIT = 0.1


def megabytes(usage=None):
    """The process's peak so far. Linux counts in kilobytes, macOS in bytes."""
    peak = (usage or resource.getrusage(resource.RUSAGE_SELF)).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def print_row(route, step, seconds, peak, stall=None):
    row = f"  {route:7}{step:<52.51}{seconds:8.3f} s{peak:6.0f} MB"
    if stall is not None:
        row += f"   stall {1000 * stall:4.0f} ms" + "  TOO LONG" * (stall >= STALL_LIMIT)
    print(row, flush=True)


def time_api(steps):
    start = perf_counter()
    for name in steps:
        print_row("api", name, perf_counter() - start, megabytes())
        start = perf_counter()


def answer_dialogs(name):
    """The next file dialogs answer with this file or folder in the current one."""
    from PySide6.QtWidgets import QFileDialog

    path = str(Path(name).resolve())
    QFileDialog.getOpenFileName = QFileDialog.getSaveFileName = lambda *_: (path, "")
    QFileDialog.getOpenFileNames = lambda *_: ([path], "")
    QFileDialog.getExistingDirectory = lambda *_: path


def dragging(slider, positions):
    """A step's condition that moves a QSlider every 40 ms, and is true after the last move."""
    start, positions = perf_counter(), list(positions)

    def done():
        place = int((perf_counter() - start) / 0.04)
        slider.setValue(positions[min(place, len(positions) - 1)])
        return place >= len(positions)

    return done


def run_until(done, interval_ms=2):
    """Returns the longest gap between two turns of the event loop."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop, last, longest = QEventLoop(), perf_counter(), 0.0

    def tick():
        nonlocal last, longest
        now = perf_counter()
        last, longest = now, max(longest, now - last)
        if done():
            loop.quit()

    timer = QTimer(interval=interval_ms, timerType=Qt.TimerType.PreciseTimer, timeout=tick)
    timer.start()
    loop.exec()
    timer.stop()
    return longest


def time_window(script):
    start = perf_counter()
    from PySide6.QtWidgets import QApplication

    from olfgui.gui.app import new_application
    from olfgui.gui.framework.tasks import workers
    from olfgui.gui.window import MainWindow

    application, window = new_application(), MainWindow()
    window.notifier.catch_everything()
    window.notifier.failed.connect(lambda text: print("  FAILED:", text))
    window.resize(1366, 768)
    window.show()
    application.processEvents()
    print_row("window", "Window up", perf_counter() - start, megabytes())

    def steps():
        window.open_at_start([])
        yield "Open the demo, and warm up"
        yield from script(window)

    start = perf_counter()
    for step in steps():
        name, done = (step, lambda: workers().idle) if isinstance(step, str) else step
        action, turns = perf_counter() - start, iter(range(3))
        # A few turns pass first, in which the action's repaint and its work begin.
        stall = run_until(
            lambda done=done, turns=turns: (
                next(turns, None) is None and window.tabs.current.settled and done()
            )
        )
        print_row("window", name, perf_counter() - start, megabytes(), max(action, stall))
        start = perf_counter()
    window.close()
    QApplication.quit()
