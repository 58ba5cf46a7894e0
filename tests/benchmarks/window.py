"""The real window through a panel leader's work on the atlas: times, stalls and memory.

python -m tests.benchmarks.window [--first-use]

With --first-use the kernels are compiled afresh, as after an installation.
"""

import os
import resource
import sys
import tempfile
from itertools import pairwise
from time import perf_counter

STARTED = perf_counter()


def main(home):
    os.environ["OLFGUI_HOME"] = home
    if "--first-use" in sys.argv:
        os.environ["NUMBA_CACHE_DIR"] = home
    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtWidgets import QApplication

    from olfgui.gui.tasks import prepare_threads, workers
    from olfgui.gui.window import MainWindow

    application = QApplication()
    application.setStyle("Fusion")
    prepare_threads(application)
    window = MainWindow()
    window.notifier.failed.connect(print)
    window.show()
    application.processEvents()
    print(f"Window up after {perf_counter() - STARTED:.2f} s")

    def step(name, action, done=lambda: workers().idle):
        loop, ticks = QEventLoop(), [perf_counter()]

        def tick():
            ticks.append(perf_counter())
            if len(ticks) > 3 and window.tabs.current.settled and done():
                loop.quit()

        timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=tick)
        timer.start()
        QTimer.singleShot(0, action)
        loop.exec()
        timer.stop()
        stall = max(after - before for before, after in pairwise(ticks))
        print(f"{name:34} {ticks[-1] - ticks[0]:6.2f} s   longest stall {1000 * stall:3.0f} ms")

    step("Open the atlas, and warm up", lambda: window.open_at_start(["dravnieks"]))
    for page in ("Sparsity", "Correlations"):
        step(page, lambda page=page: window.tabs.current.pages.turn_to(page))
    step(
        "Optimized: first answer",
        lambda: window.tabs.turn_to("POPD explorer"),
        lambda: window.tabs.current.state,
    )
    explorer = window.tabs.current
    controls = explorer.settings
    step("Optimized: the rest", lambda: None)
    step("Click a descriptor", lambda: explorer.table.view.selectRow(3))
    step("K = 41: first estimate", controls.clustering.click, lambda: explorer.state)
    step("K = 41: the rest", lambda: None)
    positions = list(range(42, 72))
    drag = QTimer(
        interval=40, timeout=lambda: positions and controls.k.slider.setValue(positions.pop(0))
    )
    step("Drag K to 71", drag.start, lambda: not positions and workers().idle)
    step("K = 41 again", lambda: controls.k.slider.setValue(41), lambda: explorer.state)
    step("Its equation", lambda: None)
    step("Threshold", lambda: controls.threshold.slider.setValue(70))
    end = perf_counter() + 10
    step("Ten seconds of Find best", controls.find_button.click, lambda: perf_counter() > end)
    window.close()
    # Linux counts in kilobytes, macOS in bytes.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"Peak memory {peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
