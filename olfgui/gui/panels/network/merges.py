"""The page where the user reviews, changes and undoes what cleaning did to the words."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QStringListModel, Qt, Slot
from PySide6.QtWidgets import QCheckBox, QCompleter, QLineEdit

from olfgui.gui.framework.page import Page
from olfgui.gui.panels.network.state import NetworkState, change_settings
from olfgui.gui.panels.network.tables import WideTable
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.layout import row
from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.network import TagTable, WordMerges
from olfgui.model.network.storage import SETTINGS
from olfgui.model.network.tags import WordChange
from olfgui.model.phrases import listed
from olfgui.report import network as report
from olfgui.report.headline import Headline

ABOUT = "What became of each word as it was written. Pick one or more rows to change that."
RAW = "The words are taken as written. To merge any, tick Clean the words under Advanced."


class MergesPage(Page[NetworkState]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._table: TagTable | None = None
        self._listed: list[WordChange] = []
        self.caption = plain_label()
        self.list = WideTable()
        self.changed_only = with_tooltip(
            QCheckBox("Changed words only"), "Hide the words that cleaning left as they were"
        )
        self.list.tools.insertWidget(1, self.changed_only)
        self._words = QStringListModel(self)
        self.target = with_tooltip(QLineEdit(), "The word that the picked rows should become")
        self.target.setPlaceholderText("Merge into…")
        completer = QCompleter(self._words, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.target.setCompleter(completer)
        self.merge = button("Merge", "Count the picked rows as the word at the left", self._merge)
        self.keep = button(
            "Keep as written",
            "Undo the merge: the picked rows stay words of their own",
            lambda: self._edit("keeping", lambda merges, raw: merges.with_word(raw, raw)),
        )
        self.drop = button(
            "Drop",
            "Leave the picked rows out of the network",
            lambda: self._edit("dropping", lambda merges, raw: merges.with_word(raw, None)),
        )
        self.reset = button(
            "Reset",
            "Forget your changes to the picked rows, and follow the built-in lexicon",
            lambda: self._edit("resetting", WordMerges.without),
        )
        self.body.addWidget(self.caption)
        self.body.addWidget(self.list, 1)
        self.body.addWidget(row(self.target, self.merge, self.keep, self.drop, self.reset))
        self.changed_only.clicked.connect(self._list_changes)
        self.list.view.selectionModel().selectionChanged.connect(self._enable)
        self.list.model.modelReset.connect(self._enable)
        self.target.textChanged.connect(self._enable)
        self.target.returnPressed.connect(self.merge.click)
        self._enable()

    def present(self, state: NetworkState) -> Headline:
        if state.table is not self._table:
            self._table = table = state.table
            self.caption.setText(ABOUT if table.options.clean else RAW)
            self._words.setStringList(table.words)
            self._list_changes()
        return Headline()

    def _picked(self) -> list[WordChange]:
        if self.list.model.table.row_count != len(self._listed):
            return []  # A long table is still being sorted.
        return [self._listed[index] for index in self.list.selected_rows()]

    @Slot()
    def _list_changes(self) -> None:
        if self._table is None:
            return
        picked, changes = self._picked()[:1], self._table.changes
        rows = np.arange(len(changes))
        if self.changed_only.isChecked():
            rows = rows[[each.action != "kept" or each.by_user for each in changes]]
        self._listed = [changes[index] for index in rows]
        self.list.view.clearSelection()
        self.list.pick(None)
        self.list.show_table(report.changes_table(self._table).part(rows))
        raws = [each.raw for each in self._listed]
        if picked and picked[0].raw in raws:
            self.list.pick(raws.index(picked[0].raw))
        self._enable()

    @Slot()
    def _enable(self) -> None:
        picked = self._picked() if self._table and self._table.options.clean else []
        self.merge.setEnabled(bool(picked and self.target.text().strip()))
        self.keep.setEnabled(any(each.action != "kept" for each in picked))
        self.drop.setEnabled(any(each.words for each in picked))
        self.reset.setEnabled(any(each.by_user for each in picked))

    def _merge(self) -> None:
        word = self.target.text()
        self._edit("merging", lambda merges, raw: merges.with_word(raw, word))
        self.target.clear()
        self.list.view.setFocus()  # Or Ctrl+Z would undo the typing, not the merge.

    def _edit(self, verb: str, edit: Callable[[WordMerges, str], WordMerges]) -> None:
        raws = [each.raw for each in self._picked()]
        merges = SETTINGS.load(self._workspace.project).merges
        for raw in raws:
            merges = edit(merges, raw)
        change_settings(self._workspace, f"{verb} {listed(raws, 3)}", merges=merges)
