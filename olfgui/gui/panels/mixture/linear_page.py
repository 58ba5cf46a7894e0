"""The paper's linear model: its controls, its coefficients, its residuals and its map."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QLabel, QListWidget, QStackedWidget, QVBoxLayout, QWidget

from olfgui.gui.framework.page import Page, Pages
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.panels.mixture.state import MixtureState
from olfgui.gui.panels.mixture.widgets import NameBox, NumberBox
from olfgui.gui.reporting import Content, DeferredReport
from olfgui.gui.widgets import colors, layout
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.controls import Advanced, Choice, Slider, button
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.plot import Key, Plot
from olfgui.gui.widgets.profile_plot import ProfilePlot, Trace
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import shortened, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.mixture import storage
from olfgui.model.mixture.linear.study import (
    DICTIONARIES,
    IN_TIME,
    MOST_ODORS,
    PALETTE_DICTIONARY,
    PROBLEMS,
    SAMPLE_DICTIONARY,
    WITH_COSTS,
    LinearModelInputs,
    LinearModelSettings,
    LinearStudy,
    OdorChoice,
)
from olfgui.report import mixture_linear
from olfgui.report.headline import Headline
from olfgui.report.mixture import NOT_FOOD
from olfgui.report.mixture_linear import coefficient_table, residual_table
from olfgui.report.table import DEMO_MARK

ODOR_TITLES = {
    "cancel": "&Odors to cancel",
    "whites": "&Odors to cancel",
    "compounds": "F&ood to hide",
    "ingredients": "F&ood to hide",
    "filter": "&Odor in the air",
    "adapt": "&Odors, one after another",
    "track": "Key frames, in &order",
}
MOST_LABELS = 15


class LinearModelPage(Page[MixtureState]):
    pages: Pages[LinearStudy]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._inputs: LinearModelInputs | None = None
        self.query = Query[LinearStudy](self, "Solving the linear model")
        self.side = LinearModelControls()
        self.side.changed.connect(self._change)
        self.controls.addWidget(self.side)
        pages = Pages[LinearStudy](
            ("Coefficients", "How much of each material is added", CoefficientsPage),
            ("Residuals", "What is left of the odor", ResidualsPage),
            ("Map", "The dictionary on its first two principal components", DictionaryMapPage),
        )
        self.body.addWidget(self.add_pages(pages))

    def present(self, state: MixtureState) -> Headline:
        project = self._workspace.project
        settings = storage.load_linear_settings(project)
        if settings.dictionary == PALETTE_DICTIONARY and not state.palette.materials:
            settings = replace(settings, dictionary=SAMPLE_DICTIONARY)
        datasets = {key: dataset.name for key, dataset in project.datasets.items()}
        self.side.show_settings(settings, DICTIONARIES | datasets)
        if state.bench is None:
            raise state.no_answer()
        given = state.bench, state.compositions, state.saved_palette.unticked
        if self._inputs is None or not self._inputs.is_for(*given):
            self._inputs = LinearModelInputs(*given)
            self.side.offer(self._inputs.odors)
        if not settings.odors:
            raise NoAnswer("Add an odor.", "On the left, add a food, a sample or a material.")
        if settings.problem == "filter" and not settings.target:
            raise NoAnswer("Choose a target.", "On the left, choose what the air should smell of.")

        dataset = project.datasets.get(settings.source)
        study = self.query.require(
            (self._inputs, settings, dataset),
            partial(self._inputs.studies, settings, dataset, self.query.previous),
            subject=settings.without_sliders(),
            failure="There is no answer yet.",
        )
        warnings = [NOT_FOOD] if settings.problem in ("compounds", "ingredients") else []
        warnings += [f"{DEMO_MARK}." if study.demo else "", *study.notes]
        answer = Headline(mixture_linear.headline(study), mixture_linear.details(study), warnings)
        return answer.updated(self.pages.show_state(study))

    def report(self) -> Content | None:
        if not self.has_answer or (study := self.query.result) is None:
            return None

        def plots() -> Iterator[Plot]:
            for build in (CoefficientsPage, ResidualsPage, DictionaryMapPage):
                page = build()
                page.present(study)
                yield page.plot

        return DeferredReport("Linear model", partial(mixture_linear.report, study)), plots()

    @Slot(str, object)
    def _change(self, name: str, value: Any) -> None:
        project = self._workspace.project
        settings = replace(storage.load_linear_settings(project), **{name: value})
        merge_key = ("linear model", name) if name in ("sparsity", "lingering") else None
        project = storage.with_linear_settings(project, settings)
        self._workspace.edit(project, "the linear model's setting", merge_key)


class LinearModelControls(QWidget):
    changed = Signal(str, object)
    """The name of a setting, and its new value."""

    def __init__(self) -> None:
        super().__init__()
        self._settings = LinearModelSettings()
        self._known_odors: Mapping[str, OdorChoice] = {}
        self.problem = Choice("Which of the paper's problems to solve", PROBLEMS)
        self.dictionary = Choice(
            "What may be added. Any dataset of molecules that is open in the project will do."
        )
        self.odors = with_tooltip(QListWidget(), "The odors in use. Delete removes the chosen one.")
        self.odors.setFixedHeight(5 * self.fontMetrics().height() + 14)
        self.odors.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add = NameBox("A food, a sample or a material", "Add an odor…", clears=True)
        self.remove = button("Remove", "Take the chosen odor, or else the last, out", self._remove)
        self.target = NameBox("What it should smell of: a food, a sample or a material", "Choose…")
        self.refusal = MessageBar()
        self.penalty = Choice(
            "What the additive should be sparing with", {False: "Amount", True: "Cost"}
        )
        self.sparsity = Slider("S&parsity", "More uses fewer materials, and leaves more", 0, 100, 1)
        self.lingering = Slider(
            "&Lingering, %", "How much of a smell is still in the air a moment later", 0, 95, 1
        )
        self.mu = NumberBox(
            "The paper's weight on the penalty, in place of the sparsity", 0, 1e9, 4
        )
        self.mu.setSpecialValueText("By sparsity")
        self.moments = NumberBox("Moments from one odor or key frame to the next", 1, 20, 0)
        self.updates = NumberBox("Updates of equation 9 at each moment", 1, 500, 0)
        self.advanced = Advanced()
        for title, box in (("μ", self.mu), ("Moments", self.moments), ("Updates", self.updates)):
            self.advanced.form.addRow(title, box)

        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        self._titles: dict[QWidget, QLabel] = {}
        for title, widget in (
            ("P&roblem", self.problem),
            ("D&ictionary", self.dictionary),
            ("Odors", self.odors),
            *(("", each) for each in (self.add, self.remove)),
            ("&Target", self.target),
            ("", self.refusal),
            ("Pe&nalty", self.penalty),
            *(("", each) for each in (self.sparsity, self.lingering, self.advanced)),
        ):
            if title:
                self._titles[widget] = label = QLabel(title)
                label.setBuddy(widget)
                column.addWidget(label)
            column.addWidget(widget)
        column.addStretch()

        delete = QAction(self.odors, shortcut=QKeySequence(QKeySequence.StandardKey.Delete))
        delete.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        delete.triggered.connect(self._remove)
        self.odors.addAction(delete)
        self.add.entered.connect(self._add)
        self.target.entered.connect(self._set_target)
        for name, signal in {
            "problem": self.problem.chosen,
            "dictionary": self.dictionary.chosen,
            "by_cost": self.penalty.chosen,
            "sparsity": self.sparsity.moved,
            "lingering": self.lingering.moved,
            "mu": self.mu.entered,
            "moments": self.moments.entered,
            "updates": self.updates.entered,
        }.items():
            signal.connect(partial(self._change, name))

    def offer(self, odors: Mapping[str, OdorChoice]) -> None:
        """By the name to show."""
        self._known_odors, names = odors, tuple(odors)
        self.add.offer(names)
        self.target.offer(names)

    def show_settings(self, settings: LinearModelSettings, dictionaries: Mapping[str, str]) -> None:
        self._settings, problem = settings, settings.problem
        self.problem.set_value(problem)
        self.dictionary.set_options(dictionaries)
        self.dictionary.set_value(settings.source)
        self.dictionary.setEnabled(problem != "ingredients")
        names = [name for _, name in settings.odors]
        if names != [self.odors.item(row).text() for row in range(self.odors.count())]:
            self.odors.clear()
            self.odors.addItems(names)
        self._titles[self.odors].setText(ODOR_TITLES[problem])
        self.remove.setEnabled(bool(names))
        self.target.show_name(settings.target[1] if settings.target else "")
        self.penalty.set_value(settings.by_cost)
        self.sparsity.setEnabled(not settings.mu)
        for name in ("sparsity", "lingering", "mu", "moments", "updates"):
            getattr(self, name).set_value(getattr(settings, name))
        for widget, shown in (
            (self.target, problem == "filter"),
            (self.penalty, problem in WITH_COSTS),
        ):
            widget.setVisible(shown)
            self._titles[widget].setVisible(shown)
        self.lingering.setVisible(problem == "track")
        self.advanced.form.setRowVisible(self.moments, problem in IN_TIME)
        self.advanced.form.setRowVisible(self.updates, problem == "adapt")

    def _change(self, name: str, value: Any) -> None:
        self.refusal.say("")
        self.changed.emit(name, int(value) if name in ("moments", "updates") else value)

    def _named(self, text: str) -> OdorChoice | None:
        like = (
            odor for name, odor in self._known_odors.items() if name.casefold() == text.casefold()
        )
        if (odor := self._known_odors.get(text) or next(like, None)) is None:
            self.refusal.say(f'No food, sample or material is named "{text}".', "warning")
        return odor

    @Slot(str)
    def _add(self, text: str) -> None:
        odors = self._settings.odors
        if len(odors) >= MOST_ODORS:
            self.refusal.say(f"At most {MOST_ODORS} odors can be used at once.", "warning")
        elif (odor := self._named(text)) and (
            odor not in odors or self._settings.problem in IN_TIME
        ):
            self._change("odors", (*odors, odor))

    @Slot(str)
    def _set_target(self, text: str) -> None:
        if odor := text and self._named(text):
            self._change("target", odor)

    @Slot()
    def _remove(self) -> None:
        if odors := list(self._settings.odors):
            del odors[self.odors.currentRow()]
            self._change("odors", tuple(odors))


class _StudyPlotPage(Page[LinearStudy]):
    """One of some plots, and perhaps a table beside it."""

    def __init__(self, *plots: Plot, table: TableView | None = None) -> None:
        super().__init__()
        self._plots = QStackedWidget()
        for plot in plots:
            self._plots.addWidget(plot)
        self.body.addWidget(layout.splitter(self._plots, table, 0.54) if table else self._plots)
        self.plot = plots[0]
        self.study: LinearStudy | None = None

    def present(self, study: LinearStudy) -> Headline:
        if study is not self.study:
            # While only the sparsity moves, the plots hold still.
            still = bool(self.study and self.study.is_like(study.settings, study.dictionary))
            self.plot = self._draw(study, still)
            self.plot.demo, self.study = study.demo, study
            self._plots.setCurrentWidget(self.plot)
        return Headline()

    def _draw(self, study: LinearStudy, still: bool) -> Plot:
        raise NotImplementedError


class CoefficientsPage(_StudyPlotPage):
    def __init__(self) -> None:
        self.bars, self.grid = ProfilePlot("Coefficients"), HeatMap("Coefficients")
        self.table = TableView()
        super().__init__(self.bars, self.grid, table=self.table)

    def _draw(self, study: LinearStudy, still: bool) -> Plot:
        self.table.show_table(coefficient_table(study))
        used = study.solution.used
        names, weights = study.materials, study.solution.weights[used]
        if len(used) and (study.in_time or len(study.columns) > 5):
            title = "Released" if study.settings.problem == "track" else "Weight"
            self.grid.show_matrix(weights, names, study.columns, Scale(title, 0, weights.max()))
            self.grid.set_axis_titles("Moment" if study.in_time else "Odor", "Material")
            return self.grid
        traces = [
            Trace(shortened(name, 40), color, own)
            for name, color, own in zip(study.columns, colors.SERIES, weights.T, strict=False)
        ]
        order = -np.arange(len(used), dtype=float)
        self.bars.show_profiles(names, traces if len(used) else [], "Weight", rank_by=order)
        self.bars.set_axis_titles("Weight", "Material")
        return self.bars


class ResidualsPage(_StudyPlotPage):
    def __init__(self) -> None:
        self.bars, self.course = ProfilePlot("Residuals"), Chart("Residuals")
        self.table = TableView()
        self.odor = Choice("The odor whose residual is drawn")
        self.odor.chosen.connect(lambda: self.study and self._draw(self.study, False))
        self.bars.tools.insertWidget(1, self.odor)
        super().__init__(self.bars, self.course, table=self.table)

    def _draw(self, study: LinearStudy, still: bool) -> Plot:
        table, solution = residual_table(study), study.solution
        self.table.show_table(table)
        if study.in_time:
            moments, before, after = (column.array() for column in table.columns)
            marks = study.settings.moments * np.arange(1, len(study.odors.names) + 1)
            series = [
                Series(Key("Nothing added", colors.GRAY, "dash"), moments, before),
                Series(Key("Residual", colors.BLUE, "line"), moments, after),
                Series(
                    Key("Odor", colors.VERMILION, "s"),
                    moments[marks],
                    before[marks],
                    study.odors.names,
                    labelled=True,
                ),
            ]
            self.course.show_series(series, "Moment", "Predicted distance from the goal")
            return self.course
        self.odor.set_options(dict(enumerate(study.columns)))
        self.odor.setVisible(len(study.columns) > 1)
        at = self.odor.value or 0
        traces = [
            Trace(
                f"{shortened(study.columns[at])}, before", colors.ORANGE, solution.before[at], True
            ),
            Trace("After", colors.BLUE, solution.residuals[at], True),
        ]
        title = "Predicted difference from the goal"
        self.bars.show_profiles(study.descriptors, traces, title, keep_order=still)
        return self.bars


class DictionaryMapPage(_StudyPlotPage):
    def __init__(self) -> None:
        self.plane = Chart("Principal components of the dictionary")
        self.plane.box.setAspectLocked()
        super().__init__(self.plane)

    def _draw(self, study: LinearStudy, still: bool) -> Plot:
        dictionary, odors, used = study.dictionary, study.odors, study.solution.used
        known = dict(zip(used.tolist(), study.materials, strict=True))

        def points(key: Key, rows: np.ndarray, size: int, labelled: bool = False) -> Series:
            x, y = dictionary.on_map(dictionary.profiles[rows]).T
            names = [known.get(row) or dictionary.names[row] for row in rows.tolist()]
            return Series(key, x, y, names, labelled=labelled, size=size, in_legend=bool(key.name))

        x, y = dictionary.on_map(odors.profiles).T
        series = [
            points(Key("Dictionary", colors.FAINT), dictionary.mapped, 4),
            points(Key("", colors.BLUE, "t1"), used[MOST_LABELS:], 10),
            points(Key("Used", colors.BLUE, "t1"), used[:MOST_LABELS], 10, True),
            Series(Key("Odor", colors.VERMILION, "s"), x, y, odors.names, labelled=True, size=12),
        ]
        first, second = dictionary.components.explained
        titles = f"PC1 ({first:.0%})", f"PC2 ({second:.0%})"
        self.plane.show_series(series, *titles, refit=not still)
        return self.plane
