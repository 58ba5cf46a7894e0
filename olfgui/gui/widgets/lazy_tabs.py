"""Tabs whose contents are built when first shown, so that the window opens at once."""

from collections.abc import Callable

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from olfgui.gui.widgets.text import tooltip


class LazyTabs[Page: QWidget](QTabWidget):
    turned = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setDocumentMode(True)
        self._builders: dict[str, Callable[[], Page]] = {}
        self.built: dict[str, Page] = {}
        self.currentChanged.connect(self._on_turned)

    @property
    def title(self) -> str:
        return list(self._builders)[self.currentIndex()]

    @property
    def current(self) -> Page:
        return self.page(self.title)

    def add(self, title: str, tip: str, build: Callable[[], Page]) -> None:
        self._builders[title] = build
        holder = QWidget()
        QVBoxLayout(holder).setContentsMargins(0, 2, 0, 0)
        self.blockSignals(True)
        self.setTabToolTip(self.addTab(holder, title), tooltip(tip))
        self.blockSignals(False)

    def page(self, title: str) -> Page:
        if title not in self.built:
            self.built[title] = self._builders[title]()
            holder = self.widget(self._index(title))
            layout = holder and holder.layout()
            assert layout
            layout.addWidget(self.built[title])
        return self.built[title]

    def turn_to(self, title: str) -> Page:
        self.offer(title, True)
        self.setCurrentIndex(self._index(title))
        return self.page(title)

    def offer(self, title: str, offered: bool) -> None:
        self.setTabVisible(self._index(title), offered)

    def _index(self, title: str) -> int:
        return list(self._builders).index(title)

    @Slot()
    def _on_turned(self) -> None:
        self.page(self.title)
        self.turned.emit()
