"""The product map and the spider plot, beside the list of products to compare."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QLabel,
    QLineEdit,
    QListWidget,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import Query
from olfgui.gui.framework.views import Views
from olfgui.gui.panels.datasets.differences import change_settings
from olfgui.gui.panels.datasets.state import GRACE_MS, NOTHING_LEFT, DatasetState
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Series
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.figure import Figure
from olfgui.gui.widgets.labels import MOST_LABELS
from olfgui.gui.widgets.layout import splitter
from olfgui.gui.widgets.plane import Outlines, Plane
from olfgui.gui.widgets.plot import Key, Plot
from olfgui.gui.widgets.spider import Spider
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import shortened, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.ratings import TICKED_KINDS
from olfgui.model.errors import NotEnoughData
from olfgui.model.panel import ProductMap, map_headline
from olfgui.model.panel.maps import COVERAGE, MOST_CLUSTERS, product_clusters
from olfgui.model.panel.profiles import spider_profiles
from olfgui.model.panel.study_settings import STUDY_SETTINGS, StudySettings, study_map
from olfgui.model.progress import Progress
from olfgui.report.client import clusters_text, map_guide
from olfgui.report.headline import Headline
from olfgui.report.panel import loadings_table, map_table, mean_title

MOST_ELLIPSES = 30
STYLES = list(zip(colors.SERIES, ("o", "s", "t1", "d", "t", "o"), strict=False))


class ProductList(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.keys: dict[str, Key] = {}
        """The ticked products, the oldest choice first."""
        self._products: Sequence[str] = ()
        self.filter = with_tooltip(QLineEdit(), "List only the products that contain this text")
        self.filter.setPlaceholderText("Filter")
        self.filter.setClearButtonEnabled(True)
        self.list = with_tooltip(QListWidget(), "Tick the products to compare")
        self.list.setUniformItemSizes(True)
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 6, 2, 2)
        for widget in (QLabel(f"Compare up to {len(STYLES)}"), self.filter, self.list):
            column.addWidget(widget)
        self.filter.textChanged.connect(self._apply_filter)
        self.list.itemChanged.connect(lambda item: self.toggle(item.text()))

    def show_map(self, result: ProductMap) -> None:
        """Earlier choices stay, if any of them is still there."""
        self._products = products = result.products
        self.keys = {name: key for name, key in self.keys.items() if name in products}
        if not self.keys:
            ends = [products[find(result.scores[:, 0])] for find in (np.nanargmin, np.nanargmax)]
            for name in products if len(products) <= len(STYLES) else ends:
                self._choose(name)
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems(products)
        self._show_ticks(products)
        self._apply_filter()
        self.list.scrollToItem(self.list.item(min(map(products.index, self.keys))))

    def toggle(self, name: str) -> None:
        before = list(self.keys)
        if not self.keys.pop(name, None):
            self._choose(name)
        self._show_ticks([*before, name])
        self.changed.emit()

    def toggle_row(self, row: int) -> None:
        self.toggle(self._products[row])

    def _choose(self, name: str) -> None:
        if len(self.keys) == len(STYLES):
            del self.keys[next(iter(self.keys))]
        taken = {key.color for key in self.keys.values()}
        self.keys[name] = next(Key(name, *style) for style in STYLES if style[0] not in taken)

    def _show_ticks(self, names: Sequence[str]) -> None:
        rows = {name: row for row, name in enumerate(self._products)}
        with QSignalBlocker(self.list):
            for name in names:
                state = Qt.CheckState.Checked if name in self.keys else Qt.CheckState.Unchecked
                self.list.item(rows[name]).setCheckState(state)

    def _apply_filter(self) -> None:
        wanted = self.filter.text().strip().casefold()
        for row, name in enumerate(self._products):
            if (hidden := wanted not in name.casefold()) != self.list.isRowHidden(row):
                self.list.setRowHidden(row, hidden)


@dataclass(frozen=True, eq=False)
class MapState:
    dataset: Dataset
    map: ProductMap
    clusters: Sequence[Sequence[str]] = ()
    biplot: bool = False


def _map_state(dataset: Dataset, settings: StudySettings, progress: Progress) -> MapState:
    if not dataset.ratings.values.size:
        raise NotEnoughData(NOTHING_LEFT)
    result, clusters = study_map(dataset, settings, progress), []
    if settings.clusters is not None and len(result.products) > 2:
        clusters = product_clusters(result, settings.clusters)
    return MapState(dataset, result, clusters, settings.biplot)


class ProductMapPage(Page[DatasetState]):
    pages: Views[MapState]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.query = Query[MapState](self, "Mapping the products", grace_ms=GRACE_MS)
        self.products = products = ProductList()
        views = Views[MapState](
            self.tools,
            ("Map", "The products on two axes", lambda: MapPage(products)),
            ("Spider plot", "The profiles of the ticked products", lambda: SpiderPage(products)),
        )
        views.choice.setMinimumContentsLength(9)
        self.body.addWidget(splitter(self.add_pages(views), products, 0.85))
        products.changed.connect(self.refresh_soon)

        change = partial(change_settings, workspace, "the change of map")
        self.method = Choice(
            "As rated, descriptors count by the size of their differences. Standardized, all count "
            "alike, even those that differ only by chance. Correspondence analysis is for ticks."
        )
        self.method.setMinimumContentsLength(13)
        self.across, self.up = Choice("The axis from left to right"), Choice("The upright axis")
        counts = {count: f"{count} clusters" for count in range(2, MOST_CLUSTERS + 1)}
        self.clusters = Choice(
            "Group the products that are alike on all axes",
            {None: "No clusters", 0: "Best clusters"} | counts,
        )
        self.biplot = with_tooltip(QCheckBox("Biplot"), "Draw the descriptors among the products")
        self.method.chosen.connect(lambda method: change(map_method=method))
        self.clusters.chosen.connect(lambda count: change(clusters=count))
        self.biplot.clicked.connect(lambda ticked: change(biplot=ticked))
        for place, choice in enumerate((self.across, self.up)):
            choice.setMinimumContentsLength(6)
            choice.chosen.connect(partial(self._choose_axis, place))
        self._options = (self.method, self.across, self.up, self.clusters, self.biplot)
        for option in self._options:
            self.tools.addWidget(option)

    def present(self, state: DatasetState) -> Headline:
        dataset, settings = state.dataset, STUDY_SETTINGS.load(self._workspace.project)
        methods = {"covariance": "As rated", "standardized": "Standardized"}
        if dataset.ratings.kind in TICKED_KINDS:
            methods["correspondence"] = "Correspondence"
        for option in self._options:
            option.setVisible(self.pages.title == "Map")
        self.method.set_options(methods)
        self.method.set_value(settings.map_method_for(dataset))
        self.clusters.set_value(settings.clusters)
        self.biplot.setChecked(settings.biplot)
        work = partial(_map_state, dataset, settings)
        shown = self.query.require((dataset, settings), work, subject=dataset.as_read)
        if self.needs_drawing(shown):
            self._axes = shown.map.axes
            axes = {axis: f"Axis {axis + 1}" for axis in range(min(shown.map.axis_count, 20))}
            for choice, axis in zip((self.across, self.up), self._axes, strict=True):
                choice.set_options(axes)
                choice.set_value(axis)
            self.products.show_map(shown.map)
        return self.pages.show_state(shown)

    def _choose_axis(self, place: int, axis: int) -> None:
        """Choosing the other one's axis swaps the two."""
        old, other = self._axes[place], self._axes[1 - place]
        pair = (axis, old if axis == other else other)
        change_settings(self._workspace, "the change of axes", axes=pair[::-1] if place else pair)


class SpiderPage(Page[MapState]):
    def __init__(self, products: ProductList) -> None:
        self._products, self.spider = products, Spider()
        super().__init__(self.spider)

    def present(self, state: MapState) -> Headline:
        keys, dataset = self._products.keys, state.dataset
        spokes = spider_profiles(dataset.profiles, list(keys))
        if self.needs_drawing(state, *keys.values()):
            self.spider.demo = dataset.source.demo
            self.spider.show_profiles(spokes, keys, mean_title(dataset))
        shown, total = len(spokes.descriptors), len(state.map.descriptors)
        guide = "Tick products in the list on the right to compare their profiles."
        if shown < total and keys:
            guide += f" The spokes are their {shown} strongest descriptors, of {total}."
        return Headline("The farther from the center, the stronger the descriptor.", guide)


class MapPage(Page[MapState]):
    def __init__(self, products: ProductList) -> None:
        self._products = products
        self._state: MapState | None = None
        self.scores, self.loadings = Plane("Product map"), Plane("Product map loadings")
        self.score_table, self.loading_table = TableView(), TableView()
        self.all_ellipses = with_tooltip(
            QCheckBox("All ellipses"), "Draw every product's ellipse, not only the ticked ones'"
        )
        self.figure = Figure(
            splitter(self.scores, self.loadings, 0.6),
            splitter(self.score_table, self.loading_table, 0.6),
            self.all_ellipses,
        )
        super().__init__(self.figure)
        self.all_ellipses.clicked.connect(self.refresh_soon)
        self.scores.picked.connect(products.toggle_row)

    def present(self, state: MapState) -> Headline:
        result, is_new = state.map, state is not self._state
        has_ellipses = result.ellipses is not None
        if is_new:
            self._state, self._outlines = state, result.outlines()
            self.scores.demo = self.loadings.demo = state.dataset.source.demo
            self.score_table.show_table(map_table(result, state.clusters).of(state.dataset))
            self.loading_table.show_table(loadings_table(result).of(state.dataset))
            self.all_ellipses.setEnabled(has_ellipses)
            self.all_ellipses.setChecked(has_ellipses and len(result.products) <= MOST_ELLIPSES)
            self.loadings.setHidden(state.biplot)
            points, rays = _descriptors(result, 1)
            self.loadings.show_plane([points], [rays], result.explained, titles=result.axis_titles)
        if self.needs_drawing(state, self.all_ellipses.isChecked(), *self._products.keys.values()):
            self._draw_products(state, refit=is_new)
        guide = f"{map_guide(result)} {clusters_text(state.clusters)}".strip()
        return Headline(map_headline(result), guide, result.notes)

    def _draw_products(self, state: MapState, *, refit: bool) -> None:
        result, ticked = state.map, self._products.keys
        rows = {name: row for row, name in enumerate(result.products)}
        if state.clusters:
            named = [
                (Key(f"Cluster {number}", *style), names)
                for (number, names), style in zip(
                    enumerate(state.clusters, 1), STYLES, strict=False
                )
            ]
        else:
            named = [(replace(key, name=shortened(name)), [name]) for name, key in ticked.items()]
        groups = [(key, np.array([rows[name] for name in names]), 11) for key, names in named]
        # Those far from the center come first, and so get their names first.
        order = np.argsort(-np.hypot(*result.scores.T), kind="stable")
        rest = order[~np.isin(order, [row for _, at, _ in groups for row in at])]
        groups.insert(0, (Key("Other products" if named else "Products", colors.GRAY), rest, 7))

        series: list[Series] = []
        outlines: list[Outlines] = []
        if state.biplot:
            reach = np.nanmax(np.hypot(*result.scores.T)) / np.nanmax(np.hypot(*result.loadings.T))
            points, rays = _descriptors(result, 1 if result.method == "correspondence" else reach)
            series, outlines = [points], [rays]
        few = len(result.products) <= MOST_LABELS
        for key, at, size in groups:
            (x, y), names = result.scores[at].T, [result.products[row] for row in at]
            series.append(
                Series(key, x, y, names, labelled=True, indices=at, size=size, always_labelled=few)
            )
            if not self.all_ellipses.isChecked():
                at = at[np.isin(at, [rows[name] for name in ticked])]
            outlines.append((Key("", key.color, "line"), self._outlines[at]))
        if result.references:
            key, (x, y) = (
                Key("Reference point", colors.VERMILION, "ring"),
                result.reference_scores.T,
            )
            series.append(
                Series(key, x, y, result.references, labelled=True, size=13, always_labelled=few)
            )
        self.scores.show_plane(
            series, outlines, result.explained, refit=refit, titles=result.axis_titles
        )
        if len(self.scores.outlines) > state.biplot:
            self.scores.add_key(Key(f"{COVERAGE:.0%} ellipse", colors.GRAY, "ring"))


def _descriptors(result: ProductMap, stretch: float) -> tuple[Series, Outlines]:
    order = np.argsort(-np.hypot(*result.loadings.T), kind="stable")
    tips, names = stretch * result.loadings[order], [result.descriptors[at] for at in order]
    is_weight = stretch == 1 and result.method != "correspondence"
    key = Key("Descriptor's weight on the axes" if is_weight else "Descriptors", colors.GRAY, "d")
    points = Series(key, tips[:, 0], tips[:, 1], names, labelled=True, size=6)
    return points, (Key("", colors.FAINT, "line"), np.stack([0 * tips, tips], axis=1))


def printed_plots(
    dataset: Dataset,
    result: ProductMap,
    biplot: bool = False,
    clusters: Sequence[Sequence[str]] = (),
) -> Iterator[Plot]:
    products = ProductList()
    products.show_map(result)
    if len(result.products) > len(STYLES):  # On paper, two products in color would seem special.
        products.keys.clear()
    page = MapPage(products)
    page.present(MapState(dataset, result, clusters, biplot))
    yield from (page.scores,) if biplot else (page.scores, page.loadings)


def printed_spiders(dataset: Dataset) -> Iterator[Plot]:
    """Every product, shared evenly among plots that have the same spokes and scale."""
    every = spider_profiles(dataset.profiles, dataset.profiles.samples)
    count = len(every.samples)
    for rows in np.array_split(np.arange(count), -(-count // len(STYLES))):
        names = tuple(every.samples[row] for row in rows)
        keys = {name: Key(name, *style) for name, style in zip(names, STYLES, strict=False)}
        spider = Spider()
        spider.demo = dataset.source.demo
        own = replace(every, samples=names, values=every.values[rows])
        spider.show_profiles(own, keys, mean_title(dataset), every.values)
        yield spider
