"""The legend, which is also the way to pick a community."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from olfgui.gui.panels.network.state import NetworkState
from olfgui.gui.panels.network.styles import (
    ICON_SIZE,
    MARK_NAMES,
    LegendEntry,
    NodeStyle,
    Theme,
    icon,
)
from olfgui.gui.widgets.text import shortened, tooltip, with_tooltip

MAX_NAME_LENGTH = 60


def legend_entries(state: NetworkState, *, colored_only: bool = False) -> list[LegendEntry]:
    communities, marks, entries, rest = state.communities, state.marks, [], 0
    if marks is not None:
        for mark, name in MARK_NAMES.items():
            entries.append(LegendEntry(f"{name} ({(marks == mark).sum():,})", NodeStyle(), mark))
    for community, (name, words) in enumerate(
        zip(communities.names, communities.members, strict=True)
    ):
        if len(words) > 1 and not (colored_only and state.styles[community] == NodeStyle()):
            name = f"{shortened(name, MAX_NAME_LENGTH)} ({len(words):,})"
            entries.append(LegendEntry(name, state.styles[community], community=community))
        else:
            rest += len(words)
    return [*entries, LegendEntry(f"Other words ({rest:,})", NodeStyle())] if rest else entries


class Legend(QListWidget):
    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        with_tooltip(self, "The communities, named after their leading words. Click one to see it.")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(QSize(ICON_SIZE, ICON_SIZE))
        self.setUniformItemSizes(True)
        self.entries: Sequence[LegendEntry] = ()
        self.currentRowChanged.connect(self._on_row)

    def show_entries(self, entries: Sequence[LegendEntry], picked: int | None) -> None:
        with QSignalBlocker(self):
            if entries != self.entries:
                self.entries = entries
                self.clear()
                for entry in entries:
                    item = QListWidgetItem(entry.name, self)
                    item.setToolTip(tooltip(entry.name))
                    if entry.community is None:
                        item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                self._set_icons()
            communities = [entry.community for entry in entries]
            listed = picked is not None and picked in communities
            self.setCurrentRow(communities.index(picked) if listed else -1)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.count():
            self._set_icons()
        super().changeEvent(event)

    def _set_icons(self) -> None:
        theme = Theme()
        for row, entry in enumerate(self.entries):
            self.item(row).setIcon(icon(entry.style, entry.mark, theme))

    def _on_row(self, row: int) -> None:
        if row >= 0 and (community := self.entries[row].community) is not None:
            self.picked.emit(community)
