"""The product map and the spider plot, beside the list of products to compare."""

from functools import cached_property

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QSplitter, QWidget

from olfgui.gui.panels.datasets.check.figure import Figure, value_title
from olfgui.gui.panels.datasets.check.product_list import STYLES, ProductList
from olfgui.gui.panels.datasets.page import Answer
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Series
from olfgui.gui.widgets.pages import Pages
from olfgui.gui.widgets.plane import Outlines, Plane
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.spider import Spider
from olfgui.gui.widgets.splitter import splitter
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import shortened, with_tooltip
from olfgui.model.data.dataset import Dataset
from olfgui.model.panel import ProductMap, map_headline
from olfgui.model.panel.product_map import COVERAGE
from olfgui.model.panel.spider import spider_profiles
from olfgui.report.panel import loadings_table, map_table

MAP, SPIDER = "Map", "Spider plot"
MOST_ELLIPSES = 30
MAP_GUIDE = "Products that lie together are alike, and have more of the descriptors on their side."
ELLIPSE_GUIDE = " Where ellipses overlap, the map does not show a clear difference."


class MapViews(QSplitter):
    answer_changed = Signal(Answer)

    def __init__(self) -> None:
        super().__init__(childrenCollapsible=False)
        self.scores, self.loadings = Plane("Product map"), Plane("Product map loadings")
        self.score_table, self.loading_table = TableView(), TableView()
        self.all_ellipses = with_tooltip(
            QCheckBox("All ellipses"), "Draw every product's ellipse, not only the ticked ones'"
        )
        self.figure = Figure(
            splitter(self.scores, self.loadings, 0.6),
            splitter(self.score_table, self.loading_table, 0.6),
            [("", self.all_ellipses)],
        )
        self.products = ProductList()
        self.pages = Pages[QWidget]()
        self.pages.add(MAP, "The products on their two principal components", lambda: self.figure)
        self.pages.add(SPIDER, "The profiles of the ticked products", lambda: self.spider)
        self.pages.page(MAP)
        self.addWidget(self.pages)
        self.addWidget(self.products)
        self.setSizes([850, 150])
        self.pages.turned.connect(self._on_changed)
        self.products.changed.connect(self._on_changed)
        self.all_ellipses.clicked.connect(self._on_changed)
        self.scores.picked.connect(lambda row: self.products.toggle(self._map.products[row]))

    @cached_property
    def spider(self) -> Spider:
        return Spider()

    def present(self, dataset: Dataset, result: ProductMap) -> Answer:
        self._dataset, self._map, self._outlines = dataset, result, result.outlines()
        self.scores.demo = self.loadings.demo = dataset.source.demo
        self.score_table.show_table(map_table(result).of(dataset))
        self.loading_table.show_table(loadings_table(result).of(dataset))
        names = result.products
        ends = [names[find(result.scores[:, 0])] for find in (np.nanargmin, np.nanargmax)]
        self.products.set_products(names, names if len(names) <= len(STYLES) else ends)
        self.all_ellipses.setEnabled(result.ellipses is not None)
        self.all_ellipses.setChecked(result.ellipses is not None and len(names) <= MOST_ELLIPSES)
        self._draw_loadings()
        self._draw_products(refit=True)
        return self._answer()

    def _on_changed(self) -> None:
        self._draw_products(refit=False)
        self.answer_changed.emit(self._answer())

    def _draw_products(self, *, refit: bool) -> None:
        result, keys = self._map, self.products.keys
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
        if self.pages.title == SPIDER:
            self._spokes = spider_profiles(self._dataset.profiles, list(keys))
            self.spider.demo = self._dataset.source.demo
            self.spider.show_profiles(self._spokes, keys, value_title(self._dataset))

    def _draw_loadings(self) -> None:
        result = self._map
        order = np.argsort(-np.hypot(*result.loadings.T), kind="stable")
        tips, names = result.loadings[order], [result.descriptors[at] for at in order]
        key = Key("Descriptor's weight on the axes", colors.BLUE)
        points = Series(key, tips[:, 0], tips[:, 1], names, labelled=True, size=6)
        rays = (Key("", colors.FAINT, "line"), np.stack([0 * tips, tips], axis=1))
        self.loadings.show_plane([points], [rays], result.explained)

    def _answer(self) -> Answer:
        result = self._map
        if self.pages.title == MAP:
            guide = MAP_GUIDE + (ELLIPSE_GUIDE if result.ellipses is not None else "")
            return Answer(map_headline(result), guide, " ".join(result.notes))
        shown, total = len(self._spokes.descriptors), len(result.descriptors)
        guide = "Tick products in the list on the right to compare their profiles."
        if shown < total and self.products.keys:
            guide += f" The spokes are their {shown} strongest descriptors, of {total}."
        return Answer("The farther from the center, the stronger the descriptor.", guide)
