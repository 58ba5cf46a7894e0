"""Splitting a community, and joining the parts again."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from olfgui.gui.framework.tasks import Task
from olfgui.gui.panels.network.page import State
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.messages import MessageBar
from olfgui.model.network import Communities, split_community


class Splitting(QWidget):
    changed = Signal(object, str)

    def __init__(self) -> None:
        super().__init__()
        self._state: State | None = None
        self._community: int | None = None
        self._trial = Task(self, "Splitting the community", self._keep_if_split)
        self.split = button(
            "Split", "Look for smaller communities within the one picked above", self._try
        )
        self.rejoin = button("Rejoin", "Take back every split", self._rejoin)
        self.message = MessageBar()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.split, 0, 0)
        grid.addWidget(self.rejoin, 0, 1)
        grid.addWidget(self.message, 1, 0, 1, 2)

    def show_state(self, state: State, community: int | None) -> None:
        self._trial.cancel()
        self._state, self._community = state, community
        self.message.say("")
        self.split.setEnabled(community is not None)
        self.rejoin.setEnabled(bool(state.settings.splits))

    def _try(self) -> None:
        state, community = self._state, self._community
        assert state is not None and community is not None
        network, found = state.study.network, state.drawing.communities
        self._trial.start(lambda _: split_community(network, found, community))

    def _keep_if_split(self, split: Communities) -> None:
        assert self._state is not None and self._community is not None
        found = self._state.drawing.communities
        if len(split.names) == len(found.names):
            self.message.say("It holds together. A higher resolution may still part it.")
            return
        word = self._state.study.network.words[found.members[self._community][0]]
        self.changed.emit(lambda old: replace(old, splits=(*old.splits, word)), f"splitting {word}")

    def _rejoin(self) -> None:
        self.changed.emit(partial(replace, splits=()), "rejoining the communities")
