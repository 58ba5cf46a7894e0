"""What each measure of gui/framework/responsiveness.py gains.

python -m tests.benchmarks.responsiveness [FEATURE ...]

Takes the features through the window with all measures, and then without each in turn.
"""

import gc
import os
import re
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from tests.benchmarks.__main__ import ROOT, feature
from tests.benchmarks.meter import time_window

WITHOUT = {
    "nothing": {},
    "the short switch interval": {"SWITCH_INTERVAL": sys.getswitchinterval()},
    "pausing workers": {"LONGEST_PAUSE": 0},
    "naps": {"NAP_INTERVAL": float("inf")},
    "lower priority": {"WORKER_NICENESS": 0},
    "waiting for the first paint": {"LONGEST_WAIT_FOR_PAINT": 0},
    "gc.freeze": {},
}


def run_without(measure, name):
    from olfgui.gui.framework import responsiveness

    vars(responsiveness).update(WITHOUT[measure])
    if measure == "gc.freeze":
        gc.freeze = lambda: gc.collect(1)
    time_window(feature(name).window)


def main(names):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "QT_QPA_PLATFORM": "offscreen"}
    for name, measure in product(names, WITHOUT):
        with tempfile.TemporaryDirectory() as folder:
            place = {"cwd": folder, "env": environment | {"OLFGUI_HOME": str(Path(folder, "home"))}}
            python = [sys.executable, "-m"]
            subprocess.check_output(
                [*python, "tests.benchmarks", name, "--size=1", "--here=make"], **place
            )
            command = [*python, __spec__.name, "--without", measure, name]
            printed = subprocess.check_output(
                command, stderr=subprocess.DEVNULL, text=True, **place
            )
        stalls = [int(ms) for ms in re.findall(r"stall +(\d+)", printed)]
        seconds = sum(map(float, re.findall(r"(\d+\.\d{3}) s", printed)))
        print(
            f"{name} without {measure:<28} {seconds:5.1f} s; a step's longest stall: "
            f"mean {sum(stalls) / len(stalls):.0f} ms, worst {max(stalls)} ms",
            flush=True,
        )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--without"]:
        run_without(*sys.argv[2:])
    else:
        main(sys.argv[1:] or ["vocabulary"])
