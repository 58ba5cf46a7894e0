"""The Panel check page."""

from collections.abc import Callable, Iterator
from functools import partial

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.views import Views
from olfgui.gui.panels.datasets.panel_check.descriptors import DescriptorsPage
from olfgui.gui.panels.datasets.panel_check.heat_map import HeatMapPage
from olfgui.gui.panels.datasets.panel_check.profile_plot import ProfilePlotPage
from olfgui.gui.panels.datasets.panel_check.scorecard import ScorecardPage
from olfgui.gui.panels.datasets.panel_check.state import CheckState, Focus, Labels
from olfgui.gui.panels.datasets.panel_check.tucker import TuckerPage
from olfgui.gui.panels.datasets.state import DatasetQuery, DatasetState
from olfgui.gui.widgets.plot import Plot
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.ratings import Axis
from olfgui.model.panel import PanelCheck, check_panel, headline
from olfgui.report.headline import Headline
from olfgui.report.privacy import assessor_labels

PROFILE_PLOT = "Profile plot"


class PanelCheckPage(Page[DatasetState]):
    pages: Views[CheckState]

    def __init__(self, exclude: Callable[[Axis, list[str]], None]) -> None:
        super().__init__()
        self.query = DatasetQuery(self, lambda data, progress: check_panel(data.ratings, progress))
        self.focus = focus = Focus(self)
        pages = Views[CheckState](
            self.tools,
            ("Scorecard", "Who is good, to watch or to train", partial(ScorecardPage, focus)),
            ("Heat map", "Each assessor on each descriptor", partial(HeatMapPage, focus)),
            (
                "Descriptors",
                "On which descriptors the products differ",
                partial(DescriptorsPage, focus),
            ),
            (
                PROFILE_PLOT,
                "Each assessor's ratings of one descriptor beside the panel's",
                partial(ProfilePlotPage, focus),
            ),
            (
                "Tucker-1",
                "Which assessors use a descriptor in the same way",
                partial(TuckerPage, focus),
            ),
        )
        self.body.addWidget(self.add_pages(pages))
        focus.changed.connect(self.refresh_soon)
        focus.profile_requested.connect(lambda: pages.turn_to(PROFILE_PLOT))
        focus.exclusion_requested.connect(lambda name: exclude("assessor", [name]))

    def present(self, state: DatasetState) -> Headline:
        dataset = state.dataset
        _, check = self.query.of(dataset)
        if self.needs_drawing(state):
            self.focus.follow(check)
            labels = (assessor_labels(dataset, names=names) for names in (True, state.export_names))
            self._state = CheckState(dataset, check, *labels)
        verdict = Headline(headline(check, self._state.on_screen))
        return verdict.updated(self.pages.show_state(self._state))


def printed_plots(dataset: Dataset, check: PanelCheck, labels: Labels) -> Iterator[Plot]:
    """From pages of their own, which never show a name that must not leave the program."""
    state, focus = CheckState(dataset, check, labels, labels), Focus()
    descriptors, assessors = DescriptorsPage(focus), HeatMapPage(focus)
    descriptors.present(state)
    yield descriptors.bars
    assessors.present(state)
    for place in range(assessors.measure.count()):
        assessors.measure.setCurrentIndex(place)
        yield assessors.map
