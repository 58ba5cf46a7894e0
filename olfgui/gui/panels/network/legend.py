"""The legend, which is also the way to pick a community."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from olfgui.gui.panels.network.engine import Drawing
from olfgui.gui.panels.network.styles import ICON_SIZE, MARK_NAMES, Entry, Style, Theme, icon
from olfgui.gui.widgets.text import shortened, tooltip, with_tooltip
from olfgui.model.stats.arrays import Ints

LONGEST_NAME = 60


def entries_of(drawing: Drawing, marks: Ints | None, *, colored_only: bool = False) -> list[Entry]:
    found, entries, rest = drawing.communities, [], 0
    if marks is not None:
        for mark, name in MARK_NAMES.items():
            entries.append(Entry(f"{name} ({(marks == mark).sum():,})", Style(), mark))
    for community, (name, words) in enumerate(zip(found.names, found.members, strict=True)):
        if len(words) > 1 and not (colored_only and drawing.styles[community] == Style()):
            name = f"{shortened(name, LONGEST_NAME)} ({len(words):,})"
            entries.append(Entry(name, drawing.styles[community], community=community))
        else:
            rest += len(words)
    return [*entries, Entry(f"Other words ({rest:,})", Style())] if rest else entries


class Legend(QListWidget):
    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        with_tooltip(self, "The communities, named after their leading words. Click one to see it.")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(QSize(ICON_SIZE, ICON_SIZE))
        self.setUniformItemSizes(True)
        self.entries: Sequence[Entry] = ()
        self.currentRowChanged.connect(self._on_row)

    def show_entries(self, entries: Sequence[Entry], picked: int | None) -> None:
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
