"""Recording in the real window: an eight-hour day, then 100 readings a second.

python -m tests.benchmarks.acquisition

First the simulator gives a day's 2.9 million readings at 400 times the speed. Then a device on the
loopback address sends lines in real time, while a large project is saved and another tab works.
The peer is pyqtgraph drawing every reading of one run.
"""

import os
import subprocess
import sys
import tempfile
from time import perf_counter, thread_time, time

import numpy as np

from tests.benchmarks.meter import megabytes, run_until

SECONDS, RATE, RUNS_A_DAY = 30, 100, 240
DEVICE = f"""
import time
from tests.noses import Device
with Device() as device:
    print(device.address, flush=True)
    with device.accept() as connection:
        start = time.time()
        for n in range({(SECONDS + 2) * RATE}):
            time.sleep(max(start + n / {RATE} - time.time(), 0))
            values = [1 + sensor * n / (n + 500) for sensor in range(10)]
            line = " ".join(f"{{v:.4f}}" for v in values[1:]) + f" {{1 + n / 1e4:.4f}}\\n"
            try:
                connection.sendall(line.encode())
            except OSError:
                break
print(start)
"""


def main():
    from PySide6.QtCore import QTimer

    from olfgui.gui.app import new_application
    from olfgui.gui.framework.tasks import workers
    from olfgui.gui.window import MainWindow
    from olfgui.model.enose.runs import MeasurementMethod
    from olfgui.model.enose.storage import (
        MEASURE_SETTINGS,
        MeasureSettings,
        QueueEntry,
        RunLog,
        load_run,
        stored_runs,
        with_method,
        with_queue,
    )
    from olfgui.model.project import Record
    from tests.noses import line_numbers

    application, window = new_application(), MainWindow()
    window.notifier.failed.connect(lambda text: print("FAILED:", text))
    window.resize(1366, 768)
    window.show()
    window.open_at_start([])
    run_until(lambda: workers().idle)
    workspace, tab = window.workspace, window.tabs.turn_to("PEN3")
    page, session, frames, written = tab.pages.current, tab.session, [], []

    def start(seconds, runs, **setup):
        project = with_method(
            workspace.project, MeasurementMethod("Fast", 0, 0, 0, seconds, 1 / RATE)
        )
        project = with_queue(project, [QueueEntry(f"Oil {seconds}", replicates=runs)])
        workspace.edit(
            MEASURE_SETTINGS.with_value(project, MeasureSettings(method="Fast", **setup)),
            "setting up",
        )
        page.start_button.click()
        run_until(lambda: session.recorder)

    def note_frame():
        frames.append((perf_counter(), thread_time()))

    def say_frames(stall):
        apart, busy = 1000 * np.diff(frames, axis=0).T
        print(
            f"  frames {np.median(apart):.0f} ms apart (99%: {np.quantile(apart, 0.99):.0f} ms), "
            f"{np.median(busy):.1f} ms of work each (most: {busy.max():.0f}); "
            f"longest stall {1000 * stall:.0f} ms"
        )
        frames.clear()
        return np.median(busy)

    def timed_write(log, run, write=RunLog.write):
        write(log, run)
        written.append((time(), len(run.times)))

    session.ticked.connect(note_frame)
    start(120, RUNS_A_DAY, speed=400)
    print("An eight-hour day")
    stalls, before = [], len(stored_runs(workspace.project))
    for hours in (1, 2, 4, 6, 8):
        wanted = before + RUNS_A_DAY * hours // 8
        stalls.append(run_until(lambda n=wanted: len(stored_runs(workspace.project)) >= n, 20))
        print(f"  after {hours} h: peak memory {megabytes():.0f} MB")
    say_frames(max(stalls))
    run_until(lambda: not session.recorder and not window.project_saver.unsaved and workers().idle)
    readings = sum(run.count for run in stored_runs(window.project_saver.file.project))
    file_size = window.project_saver.file.path.stat().st_size / 1e6
    print(f"  {readings:,} readings saved in {file_size:.0f} MB")
    day_run = load_run(workspace.project, session.last_run)

    RunLog.write = timed_write
    frames.clear()
    large = Record({}, {"values": np.zeros(10_000_000)})
    with subprocess.Popen([sys.executable, "-c", DEVICE], stdout=subprocess.PIPE) as device:
        start(SECONDS, 1, source="lines", address=device.stdout.readline().decode().strip())
        QTimer.singleShot(
            8000, lambda: workspace.keep_result(lambda p: p.with_record("large", "", large))
        )
        QTimer.singleShot(12_000, lambda: window.tabs.turn_to("POPD explorer"))
        QTimer.singleShot(16_000, lambda: window.tabs.turn_to("PEN3"))
        stall = run_until(lambda: not session.recorder, 10)
        began = float(device.stdout.readline())
    numbers = line_numbers(load_run(workspace.project, session.last_run).ratios[:, -1])
    at, counts = np.array(written).T
    delay = (at[1:] - (began + counts[:-1] / RATE)).max()
    print(f"{RATE} readings a second for {SECONDS} s, with an 80 MB save and another tab's work")
    print(f"  stored {len(numbers):,}, lost {numbers[-1] + 1 - len(set(numbers))}")
    print(f"  the slowest reading was on disk after {delay:.2f} s")
    ours = say_frames(stall)
    theirs = peer_frame(application, day_run)
    print(f"pyqtgraph with every reading: {theirs:.1f} ms a frame, {theirs / ours:.1f} times ours")
    window.close()


def peer_frame(application, run):
    import pyqtgraph as pg

    plot = pg.PlotWidget()
    plot.resize(650, 400)
    plot.show()
    curves = [plot.plot(pen=(place, 10), antialias=True) for place in range(10)]
    times = []
    for count in range(600, len(run.times), 600):
        start = thread_time()
        for curve, values in zip(curves, run.ratios.T, strict=True):
            curve.setData(run.times[:count], values[:count])
        application.processEvents()
        times.append(thread_time() - start)
    plot.close()
    return 1000 * np.median(times)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["OLFGUI_HOME"] = scratch
        main()
