"""The Drift page: each sensor over months, and when to recalibrate."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import pyqtgraph as pg

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.controls import Choice, Slider, button
from olfgui.gui.widgets.figure import Figure
from olfgui.gui.widgets.layout import label_for
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.gui.workspace import Workspace
from olfgui.model.enose.drift_chart import (
    DRIFT_SETTINGS,
    DriftChart,
    DriftSettings,
    baseline_chart,
    drift_chart,
    reference_names,
)
from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.responses import comparable_runs, project_responses
from olfgui.model.enose.storage import stored_runs
from olfgui.model.progress import Progress
from olfgui.model.project import Project
from olfgui.model.text import name_key
from olfgui.report.document import Report
from olfgui.report.enose_quality import baseline_headline, drift_headline, drift_table
from olfgui.report.headline import Headline

CLEAN_AIR = "\n"
"""Stands for the resistances in clean air, in the list of samples."""
NO_REFERENCE = "Measure one stable sample every day, with the kind “reference”."


class _DayAxis(pg.AxisItem):
    """Its values are the ordinals of dates."""

    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        return [(max(np.ceil((high - low) * 120 / max(pixels, 1)), 1), 0)]

    def tickStrings(self, values: list[float], *_: object) -> list[str]:
        last = date.max.toordinal()
        return [str(date.fromordinal(round(day))) if 1 <= day <= last else "" for day in values]


class DayChart(Chart):
    def __init__(self) -> None:
        super().__init__("Drift")
        self.item.setAxisItems({"bottom": _DayAxis("bottom")})
        self.item.getAxis("bottom").enableAutoSIPrefix(False)
        self._follow_theme()

    def show_chart(self, chart: DriftChart, sensor: str | None, title: str) -> None:
        days = np.array([day.toordinal() for day in chart.days], dtype=float)
        series: list[Series] = []
        for limit in chart.limits if chart.tolerance else ():
            key, level = Key("Limits", colors.GRAY, "dash"), np.full(2, 100 * (limit - 1))
            series.append(Series(key, days[[0, -1]] + [-1, 1], level, in_legend=not series))
        styles = zip(cycle(colors.SERIES[:6]), cycle(("o", "s", "t1", "d", "t")))
        for name, gains, (color, symbol) in zip(chart.sensors, chart.gains.T, styles, strict=False):
            if sensor in (None, name):
                changes, dates = 100 * (gains - 1), [str(day) for day in chart.days]
                series.append(
                    Series(Key(name, color, "line"), days, changes, dates, in_legend=False)
                )
                series.append(Series(Key(name, color, symbol), days, changes, dates))
        self.title = title
        self.show_series(series, "Day", f"{title}, change in %")

    def describe(self, index: int) -> str:
        series, at = self.point(index)
        return " ".join([*series.names[at : at + 1], f"{series.key.name}: {series.y[at]:+.0f}%"])


def _charted(
    project: Project, runs: Sequence[RunSummary], settings: DriftSettings, progress: Progress
) -> tuple[DriftChart, Headline]:
    if settings.reference == CLEAN_AIR:
        chart = baseline_chart(runs)
        return chart, baseline_headline(chart)
    own = [run for run in runs if name_key(run.sample) == name_key(settings.reference)]
    responses = project_responses(project, own, progress=progress)
    chart = drift_chart(responses, settings.reference, settings)
    return chart, drift_headline(chart, settings.reference, runs)


class DriftPage(Page[Project]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._chart = Query[tuple[DriftChart, Headline]](self, "Charting the drift")
        self._report: Report | None = None
        self.reference = Choice("A sample that you measure every day, or the sensors in clean air")
        self.reference.chosen.connect(partial(self._change, "reference"))
        tip = (
            "The loss of response that calls for recalibration. A gain by the same factor does too."
        )
        self.tolerance = Slider("&Limit, %", tip, 5, 50, 1)
        self.tolerance.moved.connect(lambda percent: self._change("tolerance", percent / 100))
        tip = "Compare with the reference's latest day from here on"
        self.recalibrated = button("Re&calibrated", tip, self._start_anew)
        label = label_for("C&hart of", self.reference)
        for widget in (label, self.reference, self.tolerance, self.recalibrated):
            self.controls.addWidget(widget)
        self.controls.addStretch()
        self.sensor = Choice("Show all sensors, or one")
        self.sensor.chosen.connect(self.refresh_soon)
        self.plot, self.table = DayChart(), TableView()
        self.body.addWidget(Figure(self.plot, self.table, self.sensor))

    def present(self, project: Project) -> Headline:
        runs, settings = comparable_runs(stored_runs(project)), DRIFT_SETTINGS.load(project)
        options = {name: name for name in reference_names(runs)} | {CLEAN_AIR: "Clean air"}
        if settings.reference not in options:
            settings = replace(settings, reference=next(iter(options)))
        self.reference.set_options(options)
        self.reference.set_value(settings.reference)
        self.tolerance.set_value(100 * settings.tolerance)
        self.tolerance.setEnabled(settings.reference != CLEAN_AIR)
        self.recalibrated.setEnabled(False)
        self._report = None
        if not any(run.started for run in runs):
            raise NoAnswer("This project has no dated runs yet.", NO_REFERENCE)
        chart, headline = self._chart.require(
            (tuple(runs), settings),
            partial(_charted, project, runs, settings),
            subject=self.workspace.history,
        )
        self.recalibrated.setEnabled(
            bool(chart.tolerance) and chart.days[-1] not in chart.calibration
        )
        self.sensor.set_options({None: "All sensors"} | {name: name for name in chart.sensors})
        title = (
            f"Response to {settings.reference}" if chart.tolerance else "Resistance in clean air"
        )
        table = drift_table(chart, title, demo=runs[0].simulated)
        if self.needs_drawing(chart, self.sensor.value):
            self.plot.demo = table.demo
            self.plot.show_chart(chart, self.sensor.value, title)
            self.table.show_table(table)
        paragraphs = [headline.details, *headline.warnings]
        self._report = Report("E-nose drift", headline.text, paragraphs, [table])
        return headline

    def report(self) -> Content | None:
        return (self._report, [self.plot]) if self._report else None

    def _start_anew(self) -> None:
        if self._chart.result:
            self._change("calibrated", datetime.combine(self._chart.result[0].days[-1], time()))

    def _change(self, field: str, value: Any) -> None:
        project = self.workspace.project
        settings = replace(DRIFT_SETTINGS.load(project), **{field: value})
        changed = DRIFT_SETTINGS.with_value(project, settings)
        self.workspace.edit(changed, "the change of the drift chart", (self, field))
