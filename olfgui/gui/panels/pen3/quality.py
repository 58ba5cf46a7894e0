"""The Quality page: tick the good runs, and every other one passes or fails."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Slot

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import WORKING, NoAnswer, Query
from olfgui.gui.panels.pen3.sensor_ticks import SensorTicks
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Bars, Chart, Series
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.editable_table import TICKED, CellEdit, EditableTable
from olfgui.gui.widgets.layout import heading, label_for, splitter
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.text import shortened
from olfgui.gui.workspace import Workspace
from olfgui.model.enose.exploration import group_names, groupings, rows_by_group
from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.quality import QUALITY_SETTINGS, QualityCheck, QualityInputs
from olfgui.model.enose.storage import load_labels
from olfgui.model.project import Project
from olfgui.report.document import Report
from olfgui.report.enose import run_title
from olfgui.report.enose_quality import GOOD, deviations_table, quality_headline, quality_table
from olfgui.report.headline import Headline

RATES = {0.01: "1 in 100", 0.02: "1 in 50", 0.05: "1 in 20", 0.1: "1 in 10"}
MAX_LISTED_GROUPS = 60
NO_RUNS = "Record or import runs of good samples first. No bad ones are needed."


class QualityPage(Page[Project]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.check = Query[QualityCheck](self, "Learning the limit")
        self._samples: Sequence[RunSummary] = ()
        self._report: Report | None = None
        self._explained: object = None
        self.group = Choice("Tick all the runs of one label, sample or day")
        self.group.setPlaceholderText("Tick a whole group…")
        self.group.chosen.connect(lambda ids: self._mark(ids, good=True))
        self.mark = button(
            "&Tick the selected runs",
            "The selected runs are of good samples",
            lambda: self._mark(self._selected(), good=True),
        )
        self.clear = button("&Untick all", "Start afresh", partial(self._change, "good", ()))
        self.rate = Choice("How many good runs may fail. Fewer lets more bad ones pass.", RATES)
        self.rate.chosen.connect(partial(self._change, "false_alarms"))
        self.sensors = SensorTicks()
        self.sensors.changed.connect(partial(self._change, "left_out"))
        for widget in (
            *(heading("Good runs"), self.group, self.mark, self.clear),
            *(label_for("False &alarms", self.rate), self.rate, heading("Sensors"), self.sensors),
        ):
            self.controls.addWidget(widget)
        self.controls.addStretch()

        self.table = EditableTable((), ticked=[GOOD])
        self.table.edited.connect(self._on_ticked)
        self.table.picked.connect(self.refresh_soon)
        self.chart, self.causes = Chart("Control chart"), Bars("Sensors of one run")
        self.chart.set_log_axes(y=True, plain=True)
        self.chart.picked.connect(self._pick)
        self._plots = splitter(self.chart, self.causes, 0.62)
        self.body.addWidget(splitter(self._plots, self.table, 0.55, vertical=True))

    def present(self, project: Project) -> Headline:
        inputs, self._report = QualityInputs.from_project(project), None
        settings = inputs.settings
        self._samples = [run for run in inputs.runs if run.kind == "sample"]
        self.rate.set_value(settings.false_alarms)
        self.clear.setEnabled(bool(settings.good))
        if not self._samples:
            raise NoAnswer("This project has no runs yet.", NO_RUNS)
        self.sensors.show_sensors(inputs.runs[0].sensors, settings.left_out)
        self._list_groups(project)
        check = self.check.ask(inputs, partial(inputs.check, project))
        table = quality_table(self._samples, set(settings.good), check)
        if self.needs_drawing(inputs, check):
            self.table.show_table(table)
            if check:
                self._draw(check)
        if check is None:
            if self.check.error:
                self._plots.hide()
                return Headline("Tick the runs of good samples.", self.check.error)
            return Headline(WORKING)
        self._plots.show()
        self._explain(check)
        headline = quality_headline(check)
        self._report = Report(
            "E-nose quality control",
            headline.text,
            [headline.details, *headline.warnings],
            [table],
            appendix=[deviations_table(check)],
        )
        return headline

    def report(self) -> Content | None:
        return (self._report, [self.chart, self.causes]) if self._report else None

    def _list_groups(self, project: Project) -> None:
        runs, labels = self._samples, load_labels(project)
        options: dict[tuple[str, ...], str] = {}
        for grouping, title in groupings(runs, labels).items():
            groups = rows_by_group(group_names(runs, labels, grouping), np.ones(len(runs), bool))
            for name, rows in groups.items() if len(groups) <= MAX_LISTED_GROUPS else ():
                if len(rows) > 2:
                    ids = tuple(runs[row].id for row in rows)
                    options.setdefault(ids, shortened(f"{title}: {name}", 40))
        self.group.set_options(options)
        self.group.set_value(None)

    def _draw(self, check: QualityCheck) -> None:
        rows = np.flatnonzero([run.kind == "sample" for run in check.responses.runs])
        outcomes, good = np.array(check.outcomes)[rows], check.good[rows]
        kinds = {
            Key("Good, left out in turn", colors.GREEN, "ring"): good,
            Key("Pass", colors.BLUE): ~good & (outcomes == "pass"),
            Key("Fail", colors.VERMILION, "t1"): ~good & (outcomes == "fail"),
            Key("Not judged", colors.GRAY, "s"): ~good & (outcomes == "not judged"),
        }
        series = [Series(Key("Limit", colors.VERMILION, "dash"), np.r_[0, len(rows)], np.ones(2))]
        for key, chosen in kinds.items():
            at = np.flatnonzero(chosen)
            names = [run_title(self._samples[place]) for place in at.tolist()]
            notes = [check.reasons[row] for row in rows[at]]
            series.append(
                Series(
                    key, (at + 1).astype(float), check.scores[rows[at]], names, notes, indices=at
                )
            )
        self.chart.demo = self.causes.demo = self._samples[0].simulated
        self.chart.show_series(series, "Runs in the order of measuring", "Distance over the limit")

    def _explain(self, check: QualityCheck) -> None:
        """The selected run, or else the latest."""
        run_id = next(iter(self._selected()), self._samples[-1].id)
        if (check, run_id) == self._explained:
            return
        self._explained, runs = (check, run_id), check.responses.runs
        row = [run.id for run in runs].index(run_id)
        key = Key(f"{shortened(run_title(runs[row]), 30)}: {check.outcomes[row]}", colors.BLUE, "s")
        unit = "Standard deviations from good"
        self.causes.show_bars(check.responses.sensors, check.deviations[row], key, unit, "Sensor")

    def _pick(self, row: int) -> None:
        self.table.pick(row)
        self.refresh_soon()

    def _selected(self) -> list[str]:
        rows = self.table.selected_rows().tolist()
        return [self._samples[row].id for row in rows if row < len(self._samples)]

    @Slot(list)
    def _on_ticked(self, edits: list[CellEdit]) -> None:
        ids = [self._samples[edit.row].id for edit in edits if edit.row < len(self._samples)]
        self._mark(ids, good=edits[0].text == TICKED)

    def _mark(self, run_ids: Collection[str], *, good: bool) -> None:
        if not run_ids:
            self.refuse("First select runs in the table.")
            return
        before = set(QUALITY_SETTINGS.load(self.workspace.project).good)
        self._change("good", tuple(sorted(before | {*run_ids} if good else before - {*run_ids})))

    def _change(self, field: str, value: Any) -> None:
        project = self.workspace.project
        settings = replace(QUALITY_SETTINGS.load(project), **{field: value})
        changed = QUALITY_SETTINGS.with_value(project, settings)
        self.workspace.edit(changed, "the change of the quality limit")
