"""The page with the picture: its tools, its legend, and what was clicked."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QLineEdit,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.answer import Answer
from olfgui.gui.framework.exports import Exporter
from olfgui.gui.panels.network import phrases
from olfgui.gui.panels.network.canvas import Canvas
from olfgui.gui.panels.network.detail import Detail
from olfgui.gui.panels.network.legend import Legend, entries_of
from olfgui.gui.panels.network.page import Page, State
from olfgui.gui.panels.network.picture import Picture
from olfgui.gui.panels.network.splitting import Splitting
from olfgui.gui.panels.network.staging import Attention, marks_of, scene_of
from olfgui.gui.panels.network.styles import Theme
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.picture_file import PICTURE_KINDS
from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.model.stats.arrays import Ints


class Viewer(Page):
    rearranged = Signal(object, str)
    """All of the dragged words' places, and what was done."""

    def __init__(self) -> None:
        super().__init__()
        self.state: State | None = None
        self.attention = Attention()
        self._marks: Ints | None = None
        self._staged: tuple[object, ...] = ()
        self._marker = Answer(self, "", self._show_marks)
        self._exporter = Exporter(self, "Saving the picture")
        self.canvas, self.legend, self.detail = Canvas(), Legend(), Detail()
        self.splitting = Splitting()
        self.status = plain_label(wrap=False)
        self.status.setMinimumWidth(1)
        self.search = with_tooltip(
            QLineEdit(), "Light up the words with this text. Enter picks one."
        )
        self.search.setPlaceholderText("Find a word")
        self.search.setClearButtonEnabled(True)
        self.focus = with_tooltip(
            QCheckBox("&Neighbors"),
            "Show only the picked word's links, all of them. A double click on a word does so too.",
        )
        self.put_back = _tool("Put words back", "Return the words that you dragged to their places")
        self.zoom_in, self.zoom_out = _tool("+", "Zoom in"), _tool("−", "Zoom out")
        self.fit = _tool("Fit", "Show the whole network")
        self.save_button = _tool("Save…", "Save this view as a PNG or SVG picture")
        self._lay_out()
        self._connect()

    def show_state(self, state: State) -> None:
        before, self.state = self.state, state
        if before is None or before.study.table.datasets != state.study.table.datasets:
            self.attention = Attention(search=self.search.text())
        if vocabulary := state.vocabulary:
            self._marker.ask((state.study, vocabulary), lambda _: marks_of(state.study, vocabulary))
        else:
            self._marker.forget()
            self._marks = None
        self._stage()

    def clear(self) -> None:
        self.state, self._staged = None, ()
        self.canvas.show_scene(None)

    def pick_word(self, word: int) -> None:
        assert self.state is not None
        name = self.state.study.network.words[word]
        self._attend(picked=(name,), community="", center=name if self.attention.center else "")
        self.canvas.reveal(np.array([word]))

    def picture(self) -> Picture | None:
        """The view as it is now."""
        state, scene = self.state, self.canvas.scene
        if state is None or scene is None:
            return None
        title = phrases.picture_title(state.study.table)
        caption = phrases.picture_caption(state.drawing, scene, self.attention)
        legend = entries_of(state.drawing, self._marks, colored_only=True)
        return Picture(scene, self.canvas.camera, Theme(), title, caption, legend)

    def _lay_out(self) -> None:
        tools = QHBoxLayout()
        tools.addWidget(self.search, 1)
        for tool in (self.focus, self.put_back, self.zoom_out, self.zoom_in, self.fit):
            tools.addWidget(tool)
        tools.addWidget(self.save_button)
        picture, key = QWidget(), QWidget()
        column = QVBoxLayout(picture)
        column.addLayout(tools)
        column.addWidget(self.canvas, 1)
        column.addWidget(self.status)
        listing = QVBoxLayout(key)
        listing.addWidget(self.legend, 1)
        listing.addWidget(self.splitting)
        side = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        side.addWidget(key)
        side.addWidget(self.detail)
        side.setSizes([3000, 7000])
        both = QSplitter()
        both.addWidget(picture)
        both.addWidget(side)
        both.setSizes([6500, 3500])
        both.setCollapsible(0, False)
        whole = QVBoxLayout(self)
        whole.addWidget(both)
        for layout in (column, listing, whole):
            layout.setContentsMargins(0, 2, 0, 0)
            layout.setSpacing(3)

    def _connect(self) -> None:
        canvas = self.canvas
        canvas.word_clicked.connect(self.pick_word)
        canvas.word_double_clicked.connect(self._toggle_focus)
        canvas.link_clicked.connect(self._pick_link)
        canvas.cleared.connect(self._clear_attention)
        canvas.word_dropped.connect(self._drop)
        self.legend.picked.connect(self._pick_community)
        self.splitting.changed.connect(self.changed)
        self.splitting.changed.connect(lambda: self._attend(community=""))  # To show every part.
        self.search.textChanged.connect(lambda text: self._attend(search=text))
        self.search.returnPressed.connect(self._pick_found)
        self.focus.clicked.connect(
            lambda on: self._attend(center=self.attention.picked[0] if on else "")
        )
        self.put_back.clicked.connect(lambda: self.rearranged.emit({}, "putting the words back"))
        self.zoom_in.clicked.connect(lambda: canvas.zoom(2))
        self.zoom_out.clicked.connect(lambda: canvas.zoom(-2))
        self.fit.clicked.connect(lambda: canvas.fit())
        self.save_button.clicked.connect(self._save_picture)

    def _attend(self, **changes: Any) -> None:
        self.attention = replace(self.attention, **changes)
        self._stage()

    def _show_marks(self, marks: Ints | None) -> None:
        self._marks = marks
        self._stage()

    def _stage(self) -> None:
        state, attention = self.state, self.attention
        if state is None:
            return
        drawing, study, marked = state.drawing, state.study, self._marks is not None
        # Statistics that fill in change none of these, and need no new frame.
        staged = drawing, state.settings, state.places, attention, state.vocabulary, marked
        if staged == self._staged:
            return
        self._staged = staged
        scene = scene_of(drawing, state.settings, state.places, self._marks, attention)
        self.canvas.describe_word = partial(phrases.word_facts, drawing, scene.marks)
        self.canvas.describe_link = partial(phrases.link_facts, drawing)
        self.canvas.show_scene(scene)
        community, picked = attention.community_in(drawing), attention.picked_in(study)
        self.legend.show_entries(entries_of(drawing, self._marks), community)
        self.splitting.show_state(state, community)
        self.detail.show_picked(drawing, picked, community)
        self.focus.setChecked(attention.center in study.index_of)
        self.focus.setEnabled(bool(picked) or self.focus.isChecked())
        self.put_back.setVisible(bool(state.places))
        self.status.setText(phrases.status(drawing, scene, attention))

    @Slot(int)
    def _toggle_focus(self, word: int) -> None:
        assert self.state is not None
        name = self.state.study.network.words[word]
        self._attend(picked=(name,), center="" if self.attention.center else name)

    @Slot(int)
    def _pick_link(self, link: int) -> None:
        assert self.state is not None
        network = self.state.study.network
        self._attend(
            picked=tuple(network.words[e[link]] for e in (network.sources, network.targets))
        )

    @Slot(int)
    def _pick_community(self, community: int) -> None:
        assert self.state is not None
        words = self.state.drawing.communities.members[community]
        self._attend(picked=(), center="", community=self.state.study.network.words[words[0]])
        self.canvas.reveal(words)

    @Slot()
    def _pick_found(self) -> None:
        if self.state and (found := self.attention.found_in(self.state.study)):
            self.search.clear()
            self.pick_word(found[0])

    @Slot()
    def _clear_attention(self) -> None:
        self.attention = Attention()
        self.search.clear()
        self._stage()

    @Slot(int, float, float)
    def _drop(self, word: int, x: float, y: float) -> None:
        assert self.state is not None
        name = self.state.study.network.words[word]
        self.rearranged.emit(self.state.places | {name: [x, y]}, f"moving {name}")

    @Slot()
    def _save_picture(self) -> None:
        if (picture := self.picture()) and (
            path := dialogs.ask_save_path(self, "Save picture", picture.title, PICTURE_KINDS)
        ):
            self._exporter.save(partial(picture.save, path), path)


def _tool(text: str, tip: str) -> QToolButton:
    made = with_tooltip(QToolButton(), tip)
    made.setText(text)
    made.setMinimumWidth(26)
    return made
