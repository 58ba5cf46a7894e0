"""The product map and the spider plot, beside the list of products to compare."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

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

from olfgui.gui.framework.page import Page, Pages
from olfgui.gui.panels.datasets.state import DatasetQuery, DatasetState
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Series
from olfgui.gui.widgets.figure import Figure
from olfgui.gui.widgets.layout import splitter
from olfgui.gui.widgets.plane import Outlines, Plane
from olfgui.gui.widgets.plot import Key, Plot
from olfgui.gui.widgets.spider import Spider
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import shortened, with_tooltip
from olfgui.model.data.dataset import Dataset
from olfgui.model.panel import ProductMap, map_headline, product_map
from olfgui.model.panel.maps import COVERAGE
from olfgui.model.panel.profiles import spider_profiles
from olfgui.report.headline import Headline
from olfgui.report.panel import loadings_table, map_table, mean_title

MOST_ELLIPSES = 30
MAP_GUIDE = "Products that lie together are alike, and have more of the descriptors on their side."
ELLIPSE_GUIDE = " Where ellipses overlap, the map does not show a clear difference."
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


class ProductMapPage(Page[DatasetState]):
    pages: Pages[MapState]

    def __init__(self) -> None:
        super().__init__()
        self.query = DatasetQuery(
            self, lambda data, progress: product_map(data.ratings, 0, progress)
        )
        self.products = products = ProductList()
        pages = Pages[MapState](
            ("Map", "The products on their two principal components", lambda: MapPage(products)),
            ("Spider plot", "The profiles of the ticked products", lambda: SpiderPage(products)),
        )
        self.body.addWidget(splitter(self.add_pages(pages), products, 0.85))
        products.changed.connect(self.refresh_soon)

    def present(self, state: DatasetState) -> Headline:
        _, result = self.query.of(state.dataset)
        if self.needs_drawing(result):
            self._state = MapState(state.dataset, result)
            self.products.show_map(result)
        return self.pages.show_state(self._state)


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
        self._map: ProductMap | None = None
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
        result, is_new = state.map, state.map is not self._map
        has_ellipses = result.ellipses is not None
        if is_new:
            self._map, self._outlines = result, result.outlines()
            self.scores.demo = self.loadings.demo = state.dataset.source.demo
            self.score_table.show_table(map_table(result).of(state.dataset))
            self.loading_table.show_table(loadings_table(result).of(state.dataset))
            self.all_ellipses.setEnabled(has_ellipses)
            self.all_ellipses.setChecked(has_ellipses and len(result.products) <= MOST_ELLIPSES)
            self._draw_loadings(result)
        if self.needs_drawing(result, self.all_ellipses.isChecked(), *self._products.keys.values()):
            self._draw_products(result, refit=is_new)
        guide = MAP_GUIDE + (ELLIPSE_GUIDE if has_ellipses else "")
        return Headline(map_headline(result), guide, result.notes)

    def _draw_products(self, result: ProductMap, *, refit: bool) -> None:
        keys = self._products.keys
        rows = {name: result.products.index(name) for name in keys}
        # Those far from the center come first, and so get their names first.
        order = np.argsort(-np.hypot(*result.scores.T), kind="stable")
        rest = order[~np.isin(order, list(rows.values()))]
        groups = [(Key("Other products" if keys else "Products", colors.GRAY), rest, 7)]
        outlines: list[Outlines] = []
        if self.all_ellipses.isChecked():
            outlines.append((Key("", colors.GRAY, "line"), self._outlines[rest]))
        for name, key in keys.items():
            groups.append((Key(shortened(name), key.color, key.symbol), np.array([rows[name]]), 11))
            outlines.append((Key("", key.color, "line"), self._outlines[[rows[name]]]))
        series = []
        for key, at, size in groups:
            (x, y), names = result.scores[at].T, [result.products[row] for row in at]
            series.append(Series(key, x, y, names, labelled=True, indices=at, size=size))
        self.scores.show_plane(series, outlines, result.explained, refit=refit)
        if self.scores.outlines:
            self.scores.add_key(Key(f"{COVERAGE:.0%} ellipse", colors.GRAY, "ring"))

    def _draw_loadings(self, result: ProductMap) -> None:
        order = np.argsort(-np.hypot(*result.loadings.T), kind="stable")
        tips, names = result.loadings[order], [result.descriptors[at] for at in order]
        key = Key("Descriptor's weight on the axes", colors.BLUE)
        points = Series(key, tips[:, 0], tips[:, 1], names, labelled=True, size=6)
        rays = (Key("", colors.FAINT, "line"), np.stack([0 * tips, tips], axis=1))
        self.loadings.show_plane([points], [rays], result.explained)


def printed_plots(dataset: Dataset, result: ProductMap) -> Iterator[Plot]:
    products = ProductList()
    products.show_map(result)
    page = MapPage(products)
    page.present(MapState(dataset, result))
    yield from (page.scores, page.loadings)
