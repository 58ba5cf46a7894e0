"""WinMuster's files and a device that sends lines, made up for tests and benchmarks."""

import socket
import time
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from olfgui.model.enose.health import run_summary
from olfgui.model.enose.responses import Responses
from olfgui.model.enose.runs import PEN3_SENSORS
from olfgui.model.enose.simulation import simulated_run

MORNING = datetime(2025, 3, 20, 9, 15, 7)


def oil(number, **options):
    started = MORNING + timedelta(seconds=255 * number)
    return simulated_run(f"Oil {number}", **{"started": started, **options})


def fresh_oil(number):
    """As if it had just been measured."""
    return oil(number, started=datetime.now().replace(microsecond=0) + timedelta(seconds=number))


def responses_with(logs):
    """A run of a sample of its own for each row of ten logarithms, all on one day."""
    first = run_summary(oil(0))
    runs = [replace(first, id=str(n), sample=f"Oil {n}") for n in range(len(logs))]
    return Responses(runs, PEN3_SENSORS, np.exp(logs))


def nos_text(run, date=None):
    date = date or f"{run.started:%Y/%m/%d %H:%M:%S}"
    channels = [f"{n}\tgas\t{r:.3f}" for n, r in zip(PEN3_SENSORS, run.baselines, strict=True)]
    rows = [
        "\t".join([*(f"{value:.4f}" for value in (*row, 1, 1.7, 0.04, 0)), f"{not n:d}", str(n)])
        for n, row in enumerate(run.ratios.tolist())
    ]
    lines = [
        *("[FileInfo]", "Version = 2.1", "Channels = 14", "", "[Channels]", *channels),
        *("Dilution\t(Factor)\t0.000", "ChamberFlow\t[ml/min]\t7.747", "", "[Comment]", ""),
        *("[Measurement-Method]", "SampleInterval = 1", "PreSamplingTime = 5"),
        *(f"MeasurementTime = {run.method.measurement:g}", "FlushTime = 120"),
        *("ZeroPointCountAuto = 10", "ChamberFlow = 150", "", "[Data]", f"; {date}", *rows),
    ]
    return "\r\n".join(lines) + "\r\n"


def write_nos(path, run, date=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(nos_text(run, date).encode())
    return path


def lines(first, count):
    """Ten ratios each. The first tells which line it is: 1.0001, 1.0002 and so on."""
    rest = "".join(f"\t1.0{sensor}00" for sensor in range(1, 10))
    return "".join(f"{1 + n / 1e4:.4f}{rest}\r\n" for n in range(first, first + count)).encode()


def line_numbers(first_ratios):
    return [round((float(value) - 1) * 1e4) for value in first_ratios]


class Device:
    """A TCP server on this computer's loopback address."""

    def __init__(self):
        self.server = socket.create_server(("127.0.0.1", 0))
        self.server.settimeout(120)
        self.address = f"socket://127.0.0.1:{self.server.getsockname()[1]}"

    def accept(self):
        return self.server.accept()[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.close()


def until(condition):
    deadline = time.monotonic() + 120
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return outcome
