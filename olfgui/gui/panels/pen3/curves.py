"""Runs as curves over time and as a radar."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize, Slot
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QVBoxLayout, QWidget

from olfgui.gui.reporting import Content, DeferredReport
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.spider import Spider
from olfgui.gui.widgets.text import shortened, with_tooltip
from olfgui.model.data.ratings import Profiles
from olfgui.model.enose.health import RunSummary, run_warnings
from olfgui.model.enose.runs import Run, downsampled, log_ratios
from olfgui.model.enose.storage import load_run, stored_runs
from olfgui.model.project import Project
from olfgui.report.enose import day_report, run_title, runs_of_day

MAX_RUNS, MAX_PRINTED = 7, 30
_COLORS = colors.SERIES[:7]
_DASHED = (0, 2, 4)  # The PEN3's sensors that fall, which also repeat three of the colors.
_SENSOR_COLORS = [_COLORS[at] for at in (0, 0, 1, 1, 2, 2, 3, 4, 5, 6)]
_PALE = "55"


def load_for_drawing(project: Project, runs: Sequence[RunSummary]) -> list[Run]:
    """The first few, downsampled. It reads the disk."""
    return [downsampled(load_run(project, run.id)) for run in runs[:MAX_RUNS]]


class _RatioAxis(pg.AxisItem):
    """On a log scale, plain round numbers. pyqtgraph's own run into each other."""

    def logTickValues(self, low: float, high: float, pixels: float, _usual: object) -> list:
        decades = np.arange(np.floor(max(low, -30)), np.ceil(min(high, 30)) + 1)[:, None]
        if high - low < 0.5:
            first, last = 10 ** np.clip([low, high], -30, 30)
            step = self.tickSpacing(first, last, pixels)[0][0]
            ticks = np.log10(step * np.arange(np.ceil(first / step), last / step))
        else:
            steps = [1, 2, 5] if pixels / (high - low) > 60 else [1]
            ticks = (decades + np.log10(steps)).ravel()
        return [(1.0, [tick for tick in ticks.tolist() if low <= tick <= high])]

    def logTickStrings(self, values: list[float], *_: object) -> list[str]:
        return [f"{10**value:.5g}" for value in values]


class Traces(Chart):
    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.item.setAxisItems({"left": _RatioAxis("left")})
        self.item.getAxis("left").enableAutoSIPrefix(False)
        self._follow_theme()
        self._zoomed = False
        self._range: object = None
        self.box.sigRangeChangedManually.connect(lambda: setattr(self, "_zoomed", True))

    def show_runs(self, runs: Sequence[Run], log: bool, sensor: str | None = None) -> None:
        """All sensors of the first run with the others pale behind it, or one sensor of each."""
        self.demo = any(run.simulated for run in runs)
        series = _of_sensor(runs, sensor) if sensor else _of_all_sensors(runs)
        if log != self._log[1]:
            self.set_log_axes(y=log)
        unit = " or ".join(dict.fromkeys("Level" if run.has_levels else "G/G0" for run in runs))
        if runs and all(run.simulated for run in runs):
            unit += ", simulated"
        self.show_series(series, "Seconds of measurement", unit or "G/G0", refit=False)
        # Axes that stand still are easier to read than ones that follow each reading, and cheaper.
        seconds = [max(run.method.measurement, run.times[-1]) for run in runs]
        wanted = (0, max(seconds, default=120)), _axis_range([each.y for each in series], log)
        if not self._zoomed and wanted != self._range:
            self._range = wanted
            self.box.setRange(xRange=wanted[0], yRange=wanted[1], padding=0.01)

    def unzoom(self) -> None:
        self._zoomed, self._range = False, None


def _axis_range(curves: Sequence[np.ndarray], log: bool) -> tuple[float, float]:
    """In steps of a quarter or so, so that it seldom changes while the curves grow."""
    values = np.concatenate([[1.0], *curves])
    logs = 10 * np.log10(values[values > 0])
    low, high = (np.round(logs.min()) - 0.55) / 10, (np.round(logs.max()) + 0.55) / 10
    return (low, high) if log else (min(10**low, np.nanmin(values)), 10**high)


def _of_all_sensors(runs: Sequence[Run]) -> list[Series]:
    if not runs:
        return []
    front, *behind = runs
    pale, lines = [], []
    for place, (sensor, color) in enumerate(zip(front.sensors, cycle(_SENSOR_COLORS))):
        key = Key(sensor, color, "dash" if place in _DASHED else "line")
        lines.append(Series(key, front.times, front.ratios[:, place]))
        if others := [run for run in behind if sensor in run.sensors]:
            x = np.concatenate([np.append(run.times, np.nan) for run in others])
            y = np.concatenate([np.append(_curve(run, sensor), np.nan) for run in others])
            names = [name for run in others for name in [run_title(run)] * (len(run.times) + 1)]
            pale.append(Series(Key(sensor, color + _PALE, "line"), x, y, names, in_legend=False))
    if behind:
        nowhere = np.array([np.nan])
        pale.append(Series(Key("Others", colors.FAINT, "line"), nowhere, nowhere))
    return [*pale, *lines]


def _of_sensor(runs: Sequence[Run], sensor: str) -> list[Series]:
    return [
        Series(Key(f"{sensor} of {title}", color, "line"), run.times, _curve(run, sensor))
        for run, title, color in zip(runs, _titles(runs), _COLORS, strict=False)
        if sensor in run.sensors
    ]


def _curve(run: Run, sensor: str) -> np.ndarray:
    return run.ratios[:, run.sensors.index(sensor)]


def _titles(runs: Sequence[Run]) -> list[str]:
    titles = [shortened(run_title(run), 44) for run in runs]
    return [
        f"{title} [{place + 1}]" if titles.count(title) > 1 else title
        for place, title in enumerate(titles)
    ]


class Radar(Spider):
    def __init__(self) -> None:
        super().__init__("Peak of each sensor", "sensor")

    def show_runs(self, runs: Sequence[Run], log: bool) -> None:
        runs = [run for run in runs if run.sensors == runs[0].sensors]
        self.demo = any(run.simulated for run in runs)
        titles, peaks = _titles(runs), np.array([run.peaks for run in runs])
        keys = {
            title: Key(title, color, symbol)
            for title, color, symbol in zip(titles, _COLORS, cycle(("o", "s", "t1", "d")))
        }
        values = log_ratios(peaks) / np.log(10) if log else peaks
        profiles = Profiles(tuple(titles), runs[0].sensors, values)
        self.show_profiles(profiles, keys, "log₁₀ peak" if log else "Peak")
        self.box.setRange(QRectF(-1.45, -1.32, 2.9, 2.64), padding=0)  # Room for the names.


class Curves(QWidget):
    """Both plots, under the controls for them."""

    def __init__(self) -> None:
        super().__init__()
        self._runs: Sequence[Run] = ()
        self.traces, self.radar = Traces("Sensor curves"), Radar()
        tip = "Give each doubling the same height, so that weak and falling sensors show too"
        self.log = with_tooltip(QCheckBox("Lo&g scale"), tip)
        self.log.setChecked(True)
        self.sensor = Choice("Show all sensors, or compare the runs on one", {None: "All sensors"})
        self.log.toggled.connect(self._redraw)
        self.sensor.chosen.connect(self._redraw)
        self.tools = QHBoxLayout()
        self.tools.setSpacing(6)
        self.tools.addWidget(self.log)
        self.tools.addWidget(self.sensor)
        self.tools.addStretch()
        plots = QHBoxLayout()
        plots.addWidget(self.traces, 5)
        plots.addWidget(self.radar, 3)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(self.tools)
        column.addLayout(plots, 1)

    def show_runs(self, runs: Sequence[Run], *, with_radar: bool = True) -> None:
        """`runs` are downsampled."""
        if [run.started for run in runs] != [run.started for run in self._runs]:
            self.traces.unzoom()
        self._runs = runs
        sensors = {name: name for run in runs for name in run.sensors}
        self.sensor.set_options({None: "All sensors", **sensors})
        negative = any((run.ratios < 0).any() for run in runs)
        log = self.log.isChecked() and not negative
        curves = [run for run in runs if run.method.has_curves]
        self.log.setEnabled(not negative)
        for widget in (self.traces, self.sensor):
            widget.setVisible(bool(curves) or not runs)
        self.traces.show_runs(curves, log, self.sensor.value)
        self.radar.setVisible(bool(runs))
        if runs and with_radar:
            self.radar.show_runs(runs, log)

    @Slot()
    def _redraw(self) -> None:
        self.traces.unzoom()
        self.show_runs(self._runs)


def report_of_day(project: Project, run_id: str) -> Content | None:
    """The report of that run's day, or else of the latest day."""
    if not (day := runs_of_day(project, run_id)):
        return None
    title = f"E-nose measurements {day[0].started.date() if day[0].started else ''}"
    report = DeferredReport(
        title, lambda: day_report(project, day, run_warnings(stored_runs(project)))
    )
    return report, _printed_plots(project, day)


def _printed_plots(project: Project, runs: Sequence[RunSummary]) -> Iterator[Traces]:
    samples: dict[tuple[str, bool], list[RunSummary]] = {}
    for run in runs:
        if run.method.has_curves:
            samples.setdefault((run.sample, run.simulated), []).append(run)
    for replicates in islice(samples.values(), MAX_PRINTED):
        plot = Traces(run_title(replicates[0]))
        plot.printed_size = QSize(760, 260)
        plot.show_runs(load_for_drawing(project, replicates), log=True)
        yield plot
