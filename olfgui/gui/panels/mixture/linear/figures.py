"""The coefficients, the residuals and the map of the dictionary."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QSplitter, QStackedWidget

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.plot import Key, Plot
from olfgui.gui.widgets.profile_plot import ProfilePlot, Trace
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import shortened
from olfgui.report.mixture_linear import coefficient_table, residual_table

if TYPE_CHECKING:
    from olfgui.model.mixture.linear.study import LinearStudy

MOST_LABELS = 15


class Figure(QSplitter):
    """One of some plots, and perhaps a table beside it."""

    def __init__(self, *plots: Plot, table: TableView | None = None) -> None:
        super().__init__(childrenCollapsible=False)
        self._plots = QStackedWidget()
        for plot in plots:
            self._plots.addWidget(plot)
        self.addWidget(self._plots)
        if table:
            self.addWidget(table)
            self.setSizes([5400, 4600])
        self.plot = plots[0]
        self.study: LinearStudy | None = None

    def show_study(self, study: LinearStudy) -> None:
        if study is not self.study:
            earlier, self.study = self.study, study
            # While only the sparsity moves, the plots hold still.
            still = bool(earlier and earlier.is_like(study.settings, study.dictionary))
            self.plot = self._draw(study, still)
            self.plot.demo = study.demo
            self._plots.setCurrentWidget(self.plot)

    def _draw(self, study: LinearStudy, still: bool) -> Plot:
        raise NotImplementedError


class Coefficients(Figure):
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


class Residuals(Figure):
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


class Map(Figure):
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
