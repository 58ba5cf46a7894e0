"""The Explore page: maps, a radar and PLS of the runs, with no model and no labels needed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QWidget

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.panels.pen3.sensor_ticks import SensorTicks
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Bars, Chart, Series
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.figure import Figure
from olfgui.gui.widgets.layout import heading, row
from olfgui.gui.widgets.plane import Plane
from olfgui.gui.widgets.plot import Key, Plot
from olfgui.gui.widgets.spider import Spider
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import shortened, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.data.ratings import Profiles
from olfgui.model.enose import exploration
from olfgui.model.enose.exploration import (
    EXPLORE_SETTINGS,
    MAX_GROUPS,
    ExploreSettings,
    GroupMeans,
    PlsFit,
    ScoreMap,
)
from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models.study import Labels
from olfgui.model.enose.responses import Responses, comparable_runs, project_responses
from olfgui.model.enose.runs import MAX_PHASE_SECONDS
from olfgui.model.enose.storage import LABELS, load_labels, stored_runs
from olfgui.model.errors import NotEnoughData
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress
from olfgui.model.project import Project
from olfgui.model.stats.arrays import Ints
from olfgui.report import enose_exploration as reports
from olfgui.report.document import Report
from olfgui.report.enose import run_title
from olfgui.report.headline import Headline
from olfgui.report.table import Table

METHODS = {"pca": "PCA map", "lda": "LDA map", "radar": "Radar of groups", "pls": "PLS on scores"}
VALUES = {"final": "Final value", "peak": "Peak", "window": "Time window"}
NO_RUNS = "Record or import runs first. They need no labels."
NO_SCORES = "Under Models, read the panel's scores from a table or from a panel."


@dataclass(frozen=True, eq=False)
class _Analysis:
    responses: Responses
    names: Sequence[str]
    """Each run's group."""
    found: ScoreMap | GroupMeans | PlsFit
    tables: Sequence[Table]


def _analyze(
    responses: Responses, labels: Labels, settings: ExploreSettings, progress: Progress
) -> _Analysis:
    names = exploration.group_names(responses.runs, labels, settings.grouping)
    logarithms = settings.logarithms
    if settings.method == "pls":
        texts = labels[settings.target]
        fit = exploration.pls_of_runs(responses, settings.target, texts, logarithms=logarithms)
        return _Analysis(responses, names, fit, reports.pls_tables(responses, fit))
    if settings.method == "radar":
        groups = exploration.rows_by_group(names, responses.sound)
        if len(groups) > MAX_GROUPS:
            raise NotEnoughData(
                f"A radar shows up to {MAX_GROUPS} groups. Choose another grouping."
            )
        means = exploration.group_means(responses.values, groups)
        table = reports.means_table(responses, means)
        if logarithms:
            means = exploration.group_means(responses.logs / np.log(10), groups)
        return _Analysis(responses, names, means, [table])
    if settings.method == "lda":
        found = exploration.lda_of_runs(responses, names, logarithms=logarithms)
    else:
        scaled = settings.standardized
        found = exploration.pca_of_runs(responses, logarithms=logarithms, standardized=scaled)
    return _Analysis(responses, names, found, reports.map_tables(responses, names, found))


class ExplorePage(Page[Project]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._responses = Query[Responses](self, "Reading the runs")
        self._analysis = Query[_Analysis](self, "Exploring the runs")
        self._report: Report | None = None
        self._answer = Headline()
        self._form = QFormLayout()
        self.choices: dict[str, Choice] = {}
        self.ticks: dict[str, QCheckBox] = {}
        self._choice("method", "S&how", "PCA needs no groups, and PLS a panel's scores", METHODS)
        self._choice("grouping", "&Groups", "What gives the runs their colors and LDA its groups")
        self._choice("target", "S&cores", "The label that holds the panel's scores")
        self._choice("x_axis", "&Across", "The horizontal axis")
        self._choice("y_axis", "&Up", "The vertical axis")
        self._tick("ellipses", "&Ellipses", "Around about 95% of a group's runs, if it has three")
        self.value = Choice("Which number stands for each sensor's curve", VALUES)
        self.value.chosen.connect(lambda kind: self._change_response(kind=kind))
        self._form.addRow("&Value", self.value)
        self.seconds = [self._seconds("Fro&m"), self._seconds("&To")]
        self._tick("logarithms", "&Logarithms", "Give each doubling of a response the same weight")
        self._tick(
            "standardized", "Stan&dardize sensors", "Or the strongest sensor decides the map"
        )
        self.sensors = SensorTicks()
        self.sensors.changed.connect(lambda names: self._change_response(left_out=names))
        self.controls.addLayout(self._form)
        self.controls.addWidget(heading("Sensors"))
        self.controls.addWidget(self.sensors)
        self.controls.addStretch()

        self.map, self.loadings = Plane("Map of the runs"), Plane("Loadings")
        self.map.box.setAspectLocked(False)  # A later axis would be a thin stripe.
        self.radar = Spider("Group means ± 1 standard deviation", "sensor")
        self.fit, self.weights = Chart("PLS against the panel"), Bars("PLS coefficients")
        self._plots: dict[str, list[Plot]] = {
            "pca": [self.map, self.loadings],
            "lda": [self.map, self.loadings],
            "radar": [self.radar],
            "pls": [self.fit, self.weights],
        }
        self._shares = {self.map: 5, self.loadings: 3, self.radar: 1, self.fit: 5, self.weights: 3}
        plots, self.table = row(*self._shares), TableView()
        for plot, share in self._shares.items():
            policy = plot.sizePolicy()
            policy.setHorizontalStretch(share)
            policy.setHorizontalPolicy(policy.Policy.Ignored)
            plot.setSizePolicy(policy)
        self.body.addWidget(Figure(plots, self.table))

    def present(self, project: Project) -> Headline:
        self._report = None
        measured = [run for run in stored_runs(project) if run.kind != "blank"]
        runs, labels = comparable_runs(measured), load_labels(project)
        settings = self._show_settings(EXPLORE_SETTINGS.load(project), runs, labels)
        if not runs:
            raise NoAnswer("This project has no runs yet.", NO_RUNS)
        if settings.method == "pls" and not settings.target:
            raise NoAnswer("No label holds scores yet.", NO_SCORES)
        responses = self._responses.require(
            (tuple(runs), settings.response),
            partial(project_responses, project, runs, settings.response),
            subject=self.workspace.history,
        )
        basis = replace(settings, x_axis=0, y_axis=0, ellipses=False)
        analysis = self._analysis.require(
            (responses, basis, tuple(LABELS.records(project).items())),
            partial(_analyze, responses, labels, basis),
            subject=self.workspace.history,
            failure="There is nothing to draw yet.",
        )
        if self.needs_drawing(analysis, settings):
            self._answer = self._draw(analysis, settings)
        others = len(measured) - len(runs)
        compared = settings.method != "pls" and settings.grouping != exploration.BY_DAY
        warnings = [
            *self._answer.warnings,
            *reports.response_warnings(responses, analysis.names if compared else ()),
            f"Left out {counted(others, 'run')} of another nose or the simulator."
            if others
            else "",
        ]
        scale = "logarithms" if settings.logarithms else "values as they are"
        standardized = settings.method != "radar" and (
            settings.standardized or settings.method != "pca"
        )
        self._report = Report(
            f"E-nose {METHODS[settings.method]}",
            self._answer.text,
            [self._answer.details, *warnings],
            analysis.tables,
            (("Scale", f"{scale}, standardized" if standardized else scale),),
            appendix=[reports.responses_table(responses, analysis.names)],
        )
        return replace(self._answer, warnings=warnings)

    def report(self) -> Content | None:
        return (self._report, self._plots[self.choices["method"].value]) if self._report else None

    # Controls

    def _choice(self, field: str, label: str, tip: str, options: dict | None = None) -> None:
        self.choices[field] = Choice(tip, options)
        self.choices[field].chosen.connect(partial(self._change, field))
        self._form.addRow(label, self.choices[field])

    def _tick(self, field: str, label: str, tip: str) -> None:
        box = self.ticks[field] = with_tooltip(QCheckBox(label), tip)
        box.clicked.connect(lambda: self._change(field, box.isChecked()))
        self._form.addRow(box)

    def _seconds(self, label: str) -> QDoubleSpinBox:
        box = with_tooltip(QDoubleSpinBox(), "The readings of these seconds are averaged")
        box.setRange(0, MAX_PHASE_SECONDS)
        box.setDecimals(0)
        box.setSuffix(" s")
        box.setKeyboardTracking(False)
        box.valueChanged.connect(
            lambda: self._change_response(window=tuple(each.value() for each in self.seconds))
        )
        self._form.addRow(label, box)
        return box

    def _show_settings(
        self, settings: ExploreSettings, runs: Sequence[RunSummary], labels: Labels
    ) -> ExploreSettings:
        """Gives them back with the likeliest choice wherever theirs does not fit these runs."""
        method, has_curves = settings.method, any(run.method.has_curves for run in runs)
        ways = exploration.groupings(runs, labels)
        targets = exploration.score_labels(runs, labels) if method == "pls" else []
        windowless = settings.response.kind == "window" and not has_curves
        settings = replace(
            settings,
            grouping=settings.grouping if settings.grouping in ways else next(iter(ways)),
            target=settings.target if settings.target in targets else next(iter(targets), ""),
            response=replace(settings.response, kind="final") if windowless else settings.response,
        )
        self.choices["grouping"].set_options(ways)
        self.choices["target"].set_options({name: name for name in targets})
        for field in ("method", "grouping", "target"):
            self.choices[field].set_value(getattr(settings, field))
        for field, tick in self.ticks.items():
            tick.setChecked(getattr(settings, field))
        self.value.set_options(
            {k: text for k, text in VALUES.items() if has_curves or k != "window"}
        )
        self.value.set_value(settings.response.kind)
        for box, seconds in zip(self.seconds, settings.response.window, strict=True):
            with QSignalBlocker(box):
                box.setValue(seconds)
        if runs:
            self.sensors.show_sensors(runs[0].sensors, settings.response.left_out)
        on_maps = self.choices["x_axis"], self.choices["y_axis"], self.ticks["ellipses"]
        shown: dict[QWidget, bool] = {
            self.choices["grouping"]: method != "pls",
            self.choices["target"]: method == "pls",
            self.ticks["standardized"]: method == "pca",
            **dict.fromkeys(on_maps, method in ("pca", "lda")),
            **dict.fromkeys(self.seconds, settings.response.kind == "window"),
        }
        for widget, visible in shown.items():
            self._form.setRowVisible(widget, visible)
        return settings

    def _change(self, field: str, value: Any) -> None:
        project = self.workspace.project
        settings = replace(EXPLORE_SETTINGS.load(project), **{field: value})
        changed = EXPLORE_SETTINGS.with_value(project, settings)
        self.workspace.edit(changed, "the change of the e-nose's figure", (self, field))

    def _change_response(self, **changes: Any) -> None:
        response = EXPLORE_SETTINGS.load(self.workspace.project).response
        self._change("response", replace(response, **changes))

    # Plots

    def _draw(self, analysis: _Analysis, settings: ExploreSettings) -> Headline:
        responses, found = analysis.responses, analysis.found
        shown = self._plots[settings.method]
        for plot in sorted(self._shares, key=shown.__contains__):  # Make room first.
            plot.setVisible(plot in shown)
            plot.demo = responses.runs[0].simulated
        self.table.show_table(analysis.tables[0])
        if isinstance(found, ScoreMap):
            return self._draw_map(analysis, found, settings)
        if isinstance(found, PlsFit):
            self._draw_pls(responses, found)
            return reports.pls_headline(found)
        spread = np.nan_to_num(found.deviations)
        scale = "log₁₀" if responses.unit == "G/G0" else "log-scaled"
        self.radar.show_profiles(
            Profiles(found.groups, responses.sensors, found.means),
            _group_keys(analysis.names),
            f"{scale} {responses.unit}" if settings.logarithms else responses.unit,
            np.vstack([found.means + spread, found.means - spread]),
            spread,
        )
        return reports.means_headline(responses, found)

    def _draw_map(
        self, analysis: _Analysis, found: ScoreMap, settings: ExploreSettings
    ) -> Headline:
        responses, titles = analysis.responses, found.axis_titles
        axes = [settings.x_axis, settings.y_axis]
        axes = axes if max(axes) < len(titles) else [0, 1]
        for field, axis in zip(("x_axis", "y_axis"), axes, strict=True):
            self.choices[field].set_options(dict(enumerate(titles)))
            self.choices[field].set_value(axis)
        points, shown = found.scores[:, axes], [titles[axis] for axis in axes]

        def series(key: Key, rows: Ints, **style: Any) -> Series:
            runs = [responses.runs[at] for at in rows]
            notes = [run.name for run in runs]
            x, y = points[rows].T
            return Series(key, x, y, list(map(run_title, runs)), notes, **style)

        groups = exploration.rows_by_group(analysis.names, found.fitted)
        keys = _group_keys(analysis.names)
        if len(groups) > MAX_GROUPS:
            drawn = [series(Key("Runs", colors.BLUE), np.concatenate(list(groups.values())))]
        else:
            drawn = [series(keys[name], rows) for name, rows in groups.items()]
        outlines = [
            (Key("", keys[name].color, "line"), exploration.ellipse(points[rows])[None])
            for name, rows in groups.items()
            if settings.ellipses and len(rows) > 2 and len(groups) <= MAX_GROUPS
        ]
        new = np.flatnonzero(~(found.fitted & np.array(list(map(bool, analysis.names)))))
        drawn.append(series(Key("Other runs", colors.GRAY, "ring"), new, labelled=len(new) < 30))
        stands_alone = len(groups.get(analysis.names[-1], ())) < 2 or len(groups) > MAX_GROUPS
        if responses.runs[-1].started and stands_alone:
            latest = np.array([len(points) - 1])
            key = Key("Latest run", colors.VERMILION, "ring")
            drawn.append(series(key, latest, size=18, labelled=True))
        self.map.title = f"{METHODS[settings.method]} of the runs"
        self.map.show_plane(drawn, outlines, found.explained, titles=shown)
        if outlines:
            self.map.add_key(Key("95% ellipses", colors.GRAY, "line"))

        tips = found.loadings[:, axes]
        key = Key("Loading" if found.prefix == "PC" else "Correlation with the axis", colors.BLUE)
        sensors = Series(key, tips[:, 0], tips[:, 1], responses.sensors, labelled=True)
        rays = Key("", colors.GRAY, "line"), np.stack([0 * tips, tips], axis=1)
        self.loadings.show_plane([sensors], [rays], found.explained, titles=shown)
        return reports.map_headline(responses, found, *axes)

    def _draw_pls(self, responses: Responses, fit: PlsFit) -> None:
        ends = np.array([np.nanmin(fit.rated), np.nanmax(fit.rated)])
        key = Key(f"Runs left out: R² {fit.r2:.2f}, RMSE {fit.rmse:.3g}", colors.BLUE)
        series = [
            Series(Key("Agreement", colors.GRAY, "dash"), ends, ends),
            Series(key, fit.rated, fit.predicted, list(map(run_title, responses.runs))),
        ]
        self.fit.show_series(series, f"{fit.target}, by the panel", f"{fit.target}, predicted")
        key, unit = Key("Coefficient", colors.BLUE, "s"), "Change for 1 standard deviation"
        self.weights.show_bars(responses.sensors, fit.coefficients, key, unit, "Sensor")


def _group_keys(names: Sequence[str]) -> dict[str, Key]:
    """From every run's group, so that a group looks the same in each figure."""
    groups = dict.fromkeys(filter(None, names))
    styles = zip(groups, cycle(colors.SERIES[:7]), cycle(("o", "s", "t1", "d", "t")))
    return {name: Key(shortened(name, 40), color, symbol) for name, color, symbol in styles}
