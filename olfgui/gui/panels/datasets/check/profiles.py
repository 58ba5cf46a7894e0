"""Each assessor's ratings of one descriptor beside the panel's."""

from functools import partial

from olfgui.gui.framework.tasks import Task
from olfgui.gui.panels.datasets.check.advice import EXCLUDE_TIP
from olfgui.gui.panels.datasets.check.figure import Figure, value_title
from olfgui.gui.panels.datasets.check.profile_lines import ProfileLines
from olfgui.gui.panels.datasets.check.view import FocusedView, Labels
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.table import TableView
from olfgui.model.data.ratings import Ratings
from olfgui.model.panel import ProfilePlot, profile_plot
from olfgui.model.panel.sentences import called
from olfgui.report.panel import profile_plot_table
from olfgui.report.table import Table


class ProfileView(FocusedView):
    guide = (
        "An assessor who agrees with the panel draws a line that rises from left to right. "
        "A line that only lies higher or lower is no fault."
    )

    def __init__(self) -> None:
        self.lines = ProfileLines()
        super().__init__(self.lines)
        self.table = TableView()
        self.exclude_button = button(
            "Exclude", EXCLUDE_TIP, lambda: self.exclusion_requested.emit(self.scene.assessor)
        )
        self.figure = Figure(self.lines, self.table, [*self.choices, ("", self.exclude_button)])
        self.column.addWidget(self.figure)
        self.lines.assessor_clicked.connect(self.stress)
        self._task = Task(self, "", self._show_profiles)
        self._asked: tuple[Ratings, str] | None = None
        self._profiles: ProfilePlot | None = None

    def refresh(self) -> None:
        self.exclude_button.setEnabled(self.scene.assessor is not None)
        asked = (self.scene.results.dataset.ratings, self.scene.descriptor)
        if asked != self._asked:
            self._asked, self._profiles = asked, None
            self._task.start(lambda _: profile_plot(*asked))
        if self._profiles:
            self.fill(self.table, partial(profile_plot_table, self._profiles))
        else:
            self.table.show_table(Table("", []))
        self.draw(self.scene.on_screen)

    def draw(self, labels: Labels) -> None:
        profiles, assessor = self._profiles, self.scene.assessor
        if profiles is None:
            self.lines.clear()
            return
        names = [called(name, labels) for name in profiles.assessors]
        stressed = None if assessor is None else profiles.assessors.index(assessor)
        self.lines.show_profiles(profiles, names, stressed, value_title(self.scene.results.dataset))

    def _show_profiles(self, profiles: ProfilePlot) -> None:
        self._profiles = profiles
        self.refresh()
