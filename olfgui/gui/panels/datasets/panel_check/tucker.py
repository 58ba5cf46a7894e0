"""Tucker-1 correlation loadings: a point per assessor, for one descriptor."""

from functools import partial

import numpy as np

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.panels.datasets.panel_check.state import (
    CheckState,
    Focus,
    FocusChoices,
    Labels,
)
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Series
from olfgui.gui.widgets.figure import Figure
from olfgui.gui.widgets.plane import Plane, circle
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.model.panel import Tucker1, tucker1
from olfgui.model.panel.sentences import called
from olfgui.report.headline import Headline
from olfgui.report.panel import tucker_table

CIRCLES = [
    (Key("100% explained", colors.GRAY, "line"), circle(1)),
    (Key("50% explained", colors.GRAY, "dash"), circle(0.5**0.5)),
]

GUIDE = (
    "Assessors who agree lie together, between the two circles. One on the far side rates the "
    "opposite way. Inside the inner circle, these two axes say little about an assessor."
)


class TuckerPage(Page[CheckState]):
    def __init__(self, focus: Focus) -> None:
        self._focus, self.choices = focus, FocusChoices(focus)
        self.plane, self.table = Plane("Tucker-1"), TableView()
        self.figure = Figure(self.plane, self.table, *self.choices.widgets)
        super().__init__(self.figure)
        self.query = Query[Tucker1](self, "Mapping the assessors")
        self.plane.box.setDefaultPadding(0.02)
        self.plane.picked.connect(self.choices.stress)

    def present(self, state: CheckState) -> Headline:
        ratings, focus = state.dataset.ratings, self._focus
        tucker = self.query.ask(ratings, lambda _: tucker1(ratings))
        if tucker is None:
            raise NoAnswer(hint=self.query.error)  # The check's own headline still holds.
        if self.needs_drawing(state, focus.descriptor, focus.assessor):
            self.choices.show_check(state.check)
            state.show_table(self.table, partial(tucker_table, tucker))
            state.show_plot(self.plane, partial(self._draw, tucker))
        return Headline(details=GUIDE)

    def _draw(self, tucker: Tucker1, labels: Labels) -> None:
        focus = self._focus
        x, y = tucker.correlations[:, tucker.descriptors.index(focus.descriptor)].T
        names = np.array([labels[name] for name in tucker.assessors], dtype=object)
        stressed = np.array([name == focus.assessor for name in tucker.assessors])
        groups = [(Key("Assessor", colors.BLUE), ~stressed, 9)]
        if focus.assessor is not None:
            groups.append(
                (Key(called(focus.assessor, labels), colors.VERMILION, "d"), stressed, 14)
            )
        series = []
        for key, members, size in groups:
            at = np.flatnonzero(members & np.isfinite(x + y))
            series.append(
                Series(key, x[at], y[at], list(names[at]), labelled=True, indices=at, size=size)
            )
        self.plane.title = f"Tucker-1 correlation loadings of {focus.descriptor}"
        self.plane.show_plane(series, CIRCLES, tucker.explained)
        if missing := np.isnan(x + y).sum():
            why = f"Not shown: {missing} whose ratings are too few or all the same"
            self.plane.add_key(Key(why, colors.GRAY, "ring"))
