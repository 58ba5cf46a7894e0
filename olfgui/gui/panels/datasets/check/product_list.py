"""The products to compare, each with a color and a shape of its own."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLabel, QLineEdit, QListWidget, QVBoxLayout, QWidget

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.text import with_tooltip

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

    def set_products(self, products: Sequence[str], suggested: Sequence[str]) -> None:
        """Earlier choices stay, if any of them is still there."""
        self._products = products
        self.keys = {name: key for name, key in self.keys.items() if name in products}
        if not self.keys:
            for name in suggested:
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
