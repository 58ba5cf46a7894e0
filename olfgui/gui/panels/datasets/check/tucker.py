"""Tucker-1 correlation loadings: a point per assessor, for one descriptor."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from olfgui.gui.panels.datasets.check.figure import Figure
from olfgui.gui.panels.datasets.check.view import FocusedView, Labels
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Series
from olfgui.gui.widgets.plane import Plane, circle
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label
from olfgui.model.panel.sentences import called
from olfgui.report.panel import tucker_table

CIRCLES = [
    (Key("100% explained", colors.GRAY, "line"), circle(1)),
    (Key("50% explained", colors.GRAY, "dash"), circle(0.5**0.5)),
]


class TuckerView(FocusedView):
    guide = (
        "Assessors who agree lie together, between the two circles. One on the far side rates the "
        "opposite way. Inside the inner circle, these two axes say little about an assessor."
    )

    def __init__(self) -> None:
        self.plane = Plane("Tucker-1")
        super().__init__(self.plane)
        self.plane.box.setDefaultPadding(0.02)
        self.table = TableView()
        self.figure = Figure(self.plane, self.table, self.choices)
        self.reason = plain_label()
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.column.addWidget(self.figure)
        self.column.addWidget(self.reason)
        self.plane.picked.connect(self.stress)

    def refresh(self) -> None:
        tucker = self.scene.results.tucker
        self.figure.setVisible(not isinstance(tucker, str))
        self.reason.setVisible(isinstance(tucker, str))
        if isinstance(tucker, str):
            self.reason.setText(tucker)
        else:
            self.fill(self.table, partial(tucker_table, tucker))
            self.draw(self.scene.on_screen)

    def draw(self, labels: Labels) -> None:
        scene, tucker = self.scene, self.scene.results.tucker
        assert not isinstance(tucker, str)
        x, y = tucker.correlations[:, tucker.descriptors.index(scene.descriptor)].T
        names = np.array([labels[name] for name in tucker.assessors], dtype=object)
        stressed = np.array([name == scene.assessor for name in tucker.assessors])
        groups = [(Key("Assessor", colors.BLUE), ~stressed, 9)]
        if scene.assessor is not None:
            groups.append(
                (Key(called(scene.assessor, labels), colors.VERMILION, "d"), stressed, 14)
            )
        series = []
        for key, members, size in groups:
            at = np.flatnonzero(members & np.isfinite(x + y))
            series.append(
                Series(key, x[at], y[at], list(names[at]), labelled=True, indices=at, size=size)
            )
        self.plane.title = f"Tucker-1 correlation loadings of {scene.descriptor}"
        self.plane.show_plane(series, CIRCLES, tucker.explained)
        if missing := np.isnan(x + y).sum():
            why = f"Not shown: {missing} whose ratings are too few or all the same"
            self.plane.add_key(Key(why, colors.GRAY, "ring"))
