"""Liking: which products are liked, what goes with that, and what each answer costs."""

from dataclasses import dataclass

import numpy as np

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.framework.views import Views
from olfgui.gui.panels.datasets.differences import MeanBars, change_settings, pair_test_choice
from olfgui.gui.panels.datasets.state import GRACE_MS, NOTHING_LEFT, DatasetState
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Bars, Chart, Series
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.layout import label_for, splitter
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.panel import liking
from olfgui.model.panel.differences import PairTest, ProductDifferences, compare_products
from olfgui.model.panel.study_settings import STUDY_SETTINGS, chosen_liking, liking_choices
from olfgui.report import study
from olfgui.report.headline import Headline

NO_LIKING = (
    "Liking needs a column of its own, in this dataset or in another one of the same products.\n"
    "If it was read as a descriptor, make it an outcome under Ratings → Columns."
)
OTHER_LIKING = "Another dataset has liking for products of these names. Choose it at the top right."


@dataclass(frozen=True)
class LikingState:
    dataset: Dataset
    source: Dataset
    """The dataset that has the liking. It may be the same one."""
    column: str
    test: PairTest


class LikingPage(Page[DatasetState]):
    pages: Views[LikingState]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        views = Views[LikingState](
            self.tools,
            ("Products", "Which products are liked most", LikedProductsView),
            ("Drivers", "Which descriptors go with liking", DriversView),
            ("Penalties", "What a complaint or a ticked word does to liking", PenaltiesView),
        )
        self.body.addWidget(self.add_pages(views))
        self.test = pair_test_choice(workspace)
        self.column = Choice("A liking column of this dataset, or of another with its products")
        self.column.setMinimumContentsLength(24)
        self.column.chosen.connect(self._choose)
        for title, choice in (("Liking", self.column), ("Letters by", self.test)):
            self.tools.addWidget(label_for(title, choice))
            self.tools.addWidget(choice)

    def present(self, state: DatasetState) -> Headline:
        project, dataset = self._workspace.project, state.dataset
        if not dataset.ratings.values.size:
            raise NoAnswer(NOTHING_LEFT)
        settings = STUDY_SETTINGS.load(project)
        options, chosen = liking_choices(project), chosen_liking(project)
        self.column.set_options(options)
        self.column.set_value(chosen)
        self.test.set_value(settings.test)
        if chosen is None:
            raise NoAnswer("This dataset has no liking.", OTHER_LIKING if options else NO_LIKING)
        key, name = chosen
        return self.pages.show_state(
            LikingState(dataset, project.datasets[key], name, settings.test)
        )

    def _choose(self, chosen: tuple[str, str]) -> None:
        key, name = chosen
        change_settings(self._workspace, "the choice of liking", liking=name, liking_dataset=key)


class LikedProductsView(Page[LikingState]):
    def __init__(self) -> None:
        self.bars, self.table = MeanBars(), TableView()
        super().__init__(splitter(self.bars, self.table, 0.6))
        self.query = Query[ProductDifferences](self, "Comparing liking", grace_ms=GRACE_MS)

    def present(self, state: LikingState) -> Headline:
        found = self.query.require(
            state,
            lambda progress: compare_products(
                liking.liking_ratings(state.source, state.column), state.test, None, progress
            ),
            subject=state.source.as_read,
        )
        if self.needs_drawing(found):
            self.bars.demo = state.source.source.demo
            self.bars.show_means(found, 0)
            self.table.show_table(study.means_table(found, 0).of(state.source))
        return Headline(liking.liking_headline(found), study.letters_guide(found))


class DriversView(Page[LikingState]):
    def __init__(self) -> None:
        self.bars, self.table = Bars("Drivers of liking"), TableView()
        super().__init__(splitter(self.bars, self.table, 0.55))
        self.query = Query[liking.LikingDrivers](self, "Relating liking", grace_ms=GRACE_MS)

    def present(self, state: LikingState) -> Headline:
        drivers = self.query.require(
            state,
            lambda _: liking.liking_drivers(
                state.dataset, liking.liking_ratings(state.source, state.column)
            ),
            subject=state.dataset.as_read,
        )
        if self.needs_drawing(drivers):
            order, clear = np.argsort(-drivers.r, kind="stable"), drivers.clear
            keys = [Key("Clear", colors.BLUE, "s"), Key("May be chance", colors.FAINT, "s")]
            names, title = [drivers.descriptors[at] for at in order], "Correlation with liking"
            self.bars.demo = state.dataset.source.demo
            self.bars.show_bars(names, drivers.r[order], keys[0], title, "Descriptor")
            self.bars.color_bars([keys[0 if clear[at] else 1] for at in order], keys)
            self.table.show_table(study.drivers_table(drivers).of(state.dataset))
        guide = (
            f"The means of {len(drivers.products)} products are compared. A descriptor that goes "
            "with liking need not be its cause."
        )
        return Headline(liking.drivers_headline(drivers), guide)


class PenaltiesView(Page[LikingState]):
    def __init__(self) -> None:
        self.chart, self.table = Chart("Penalties"), TableView()
        super().__init__(splitter(self.chart, self.table, 0.47))
        self.chart.box.setDefaultPadding(0.1)
        self.query = Query[list[liking.Penalty]](self, "Finding penalties", grace_ms=GRACE_MS)
        self.product = Choice("The product whose answers are used")
        self.product.setMinimumContentsLength(18)
        self.product.chosen.connect(self.refresh_soon)
        self.tools.addWidget(label_for("Product", self.product))
        self.tools.addWidget(self.product)
        self.tools.addStretch()

    def present(self, state: LikingState) -> Headline:
        source = state.source
        names = source.ratings.samples.levels
        self.product.set_options({None: "All together"} | {name: name for name in names})
        product = self.product.value
        penalties = self.query.require(
            (state, product),
            lambda _: liking.liking_penalties(source, state.column, product),
            subject=source.as_read,
        )
        if self.needs_drawing(penalties):
            series = []
            for matters, key in (
                (False, Key("Rare, or may be chance", colors.GRAY, "ring")),
                (True, Key("Matters", colors.VERMILION)),
            ):
                own = [each for each in penalties if each.matters == matters]
                x, y = np.reshape([(100 * each.share, each.change) for each in own], (-1, 2)).T
                series.append(Series(key, x, y, [each.name for each in own], labelled=True))
            self.chart.demo = source.source.demo
            self.chart.show_series(series, "Share of the answers (%)", "Change in liking")
            self.table.show_table(study.penalties_table(penalties, product).of(source))
        return Headline(liking.penalties_headline(penalties), study.penalties_guide())
