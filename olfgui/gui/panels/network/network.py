"""The page with the picture: its tools, its legend, and what was clicked."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtWidgets import (
    QCheckBox,
    QLineEdit,
    QSizePolicy,
    QToolButton,
)

from olfgui.gui.framework.exports import Exporter
from olfgui.gui.framework.page import Page
from olfgui.gui.framework.tasks import Task
from olfgui.gui.panels.network.canvas import NetworkCanvas
from olfgui.gui.panels.network.detail import SelectionDetail
from olfgui.gui.panels.network.legend import Legend, legend_entries
from olfgui.gui.panels.network.picture import NetworkPicture
from olfgui.gui.panels.network.scene import Scene, Selection, build_scene
from olfgui.gui.panels.network.state import NetworkState, change_settings
from olfgui.gui.panels.network.styles import MARK_NAMES, Theme, VocabularyMark
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.layout import column, row, splitter
from olfgui.gui.widgets.picture_file import PICTURE_KINDS, PictureSize
from olfgui.gui.widgets.picture_size import SavePictureButton
from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.network import split_community
from olfgui.model.network.storage import SETTINGS, MovedWords, with_moved_words
from olfgui.model.phrases import counted
from olfgui.report import network as report
from olfgui.report.headline import Headline
from olfgui.report.table import DEMO_MARK

LINE_MEANINGS = {"count": "share more materials", "association": "have a higher association"}


class NetworkPage(Page[NetworkState]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._state: NetworkState | None = None
        """That of the picture, which stays while the next one is worked out."""
        self.selection = Selection()
        self._exporter = Exporter(self, "Saving the picture")
        self._split_trial = Task(self, "Splitting the community", self._store_split)
        self.canvas, self.legend, self.detail = NetworkCanvas(), Legend(), SelectionDetail()
        self.split = button(
            "Split", "Look for smaller communities within the one picked above", self._try_split
        )
        self.rejoin = button("Rejoin", "Take back every split", lambda: self._set_splits(()))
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
        self.save_button = SavePictureButton()
        self._lay_out()
        self._connect()

    def present(self, state: NetworkState) -> Headline:
        if self._state is None or self._state.table.datasets != state.table.datasets:
            self.selection = Selection(search=self.search.text())
        self._state, selection = state, self.selection
        community, picked = selection.community_in(state), selection.picked_in(state.table)
        self.detail.show_picked(state, picked, community)
        # Statistics that fill in change none of these, and need no new frame.
        inputs = state.diagram, state.settings, tuple(state.moved_words.items()), state.marks
        if self.needs_drawing(*inputs, selection) or self.canvas.scene is None:
            scene = build_scene(state, selection)
            self.canvas.describe_word = partial(_word_tooltip, state)
            self.canvas.describe_link = partial(_link_tooltip, state)
            self.canvas.show_scene(scene)
            self.legend.show_entries(legend_entries(state), community)
            self._split_trial.cancel()
            self.split.setEnabled(community is not None)
            self.rejoin.setEnabled(bool(state.settings.splits))
            self.focus.setChecked(selection.center in state.table.word_index)
            self.focus.setEnabled(bool(picked) or self.focus.isChecked())
            self.put_back.setVisible(bool(state.moved_words))
            self.status.setText(_status(state, scene, selection))
        return Headline()

    def clear(self) -> None:
        self._state = None
        self._split_trial.cancel()
        self.canvas.show_scene(None)

    def pick_word(self, word: int) -> None:
        name = self._word(word)
        self._select(picked=(name,), community="", center=name if self.selection.center else "")
        self.canvas.reveal(np.array([word]))

    def exported_picture(self) -> NetworkPicture | None:
        """The view as it is now."""
        state, scene = self._state, self.canvas.scene
        if state is None or scene is None:
            return None
        demo_mark = f" – {DEMO_MARK}" if state.table.demo else ""
        title = f"Odor network of {state.table.name}{demo_mark}"
        caption = _caption(state, scene, self.selection)
        legend = legend_entries(state, colored_only=True)
        return NetworkPicture(scene, self.canvas.camera, Theme.for_export(), title, caption, legend)

    def _lay_out(self) -> None:
        tools = (self.focus, self.put_back, self.zoom_out, self.zoom_in, self.fit, self.save_button)
        view = column(row(self.search, *tools), self.canvas, self.status)
        self.canvas.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        communities = column(self.legend, row(self.split, self.rejoin))
        both = splitter(view, splitter(communities, self.detail, 0.3, vertical=True), 0.65)
        both.setCollapsible(1, True)
        self.body.addWidget(both)

    def _connect(self) -> None:
        canvas = self.canvas
        canvas.word_clicked.connect(self.pick_word)
        canvas.word_double_clicked.connect(self._toggle_focus)
        canvas.link_clicked.connect(self._pick_link)
        canvas.cleared.connect(self._clear_selection)
        canvas.word_dropped.connect(self._drop)
        self.legend.picked.connect(self._pick_community)
        self.search.textChanged.connect(lambda text: self._select(search=text))
        self.search.returnPressed.connect(self._pick_found)
        self.focus.clicked.connect(
            lambda on: self._select(
                center=self.selection.picked[0] if on and self.selection.picked else ""
            )
        )
        self.put_back.clicked.connect(lambda: self._store_moved_words({}, "putting the words back"))
        self.zoom_in.clicked.connect(lambda: canvas.zoom(2))
        self.zoom_out.clicked.connect(lambda: canvas.zoom(-2))
        self.fit.clicked.connect(lambda: canvas.fit())
        self.save_button.clicked.connect(lambda: self._save_picture(None))
        self.save_button.size_chosen.connect(self._save_picture)

    def _word(self, index: int) -> str:
        assert self._state is not None
        return self._state.network.words[index]

    def _select(self, **changes: Any) -> None:
        self.selection = replace(self.selection, **changes)
        self.refresh_soon()

    @Slot(int)
    def _toggle_focus(self, word: int) -> None:
        name = self._word(word)
        self._select(picked=(name,), center="" if self.selection.center else name)

    @Slot(int)
    def _pick_link(self, link: int) -> None:
        assert self._state is not None
        network = self._state.network
        self._select(picked=(self._word(network.sources[link]), self._word(network.targets[link])))

    @Slot(int)
    def _pick_community(self, community: int) -> None:
        assert self._state is not None
        words = self._state.communities.members[community]
        self._select(picked=(), center="", community=self._word(words[0]))
        self.canvas.reveal(words)

    @Slot()
    def _pick_found(self) -> None:
        if self._state and (found := self._state.table.search(self.selection.search)):
            self.search.clear()
            self.pick_word(found[0])

    @Slot()
    def _clear_selection(self) -> None:
        self.search.clear()
        self.selection = Selection()
        self.refresh_soon()

    @Slot(int, float, float)
    def _drop(self, word: int, x: float, y: float) -> None:
        assert self._state is not None
        name = self._word(word)
        self._store_moved_words({**self._state.moved_words, name: (x, y)}, f"moving {name}")

    def _store_moved_words(self, moved: MovedWords, what: str) -> None:
        if self._state:
            project, key = self._workspace.project, self._state.diagram.layout_key
            self._workspace.edit(with_moved_words(project, key, moved), what)

    def _try_split(self) -> None:
        state = self._state
        if state is None or (community := self.selection.community_in(state)) is None:
            return

        def leading_word_if_it_splits(_progress: object) -> str:
            before = state.communities
            after = split_community(state.network, before, community)
            leading_word = state.network.words[before.members[community][0]]
            return leading_word if len(after.names) > len(before.names) else ""

        self._split_trial.start(leading_word_if_it_splits)

    def _store_split(self, word: str) -> None:
        if word:
            self._set_splits((*SETTINGS.load(self._workspace.project).splits, word))
        else:
            self.tell("This community holds together. A higher resolution may still part it.")

    def _set_splits(self, splits: tuple[str, ...]) -> None:
        what = f"splitting {splits[-1]}" if splits else "rejoining the communities"
        change_settings(self._workspace, what, splits=splits)
        self._select(community="")  # To show every part.

    def _save_picture(self, size: PictureSize | None) -> None:
        if (picture := self.exported_picture()) and (
            path := dialogs.ask_save_path(self, "Save picture", picture.title, PICTURE_KINDS)
        ):
            self._exporter.save(partial(picture.save, path, size=size), path)


def _tool(text: str, tip: str) -> QToolButton:
    made = with_tooltip(QToolButton(), tip)
    made.setText(text)
    made.setMinimumWidth(26)
    return made


def _word_tooltip(state: NetworkState, word: int) -> str:
    community = state.communities.labels[word]
    lines = [state.network.words[word], report.word_sentence(state.network, word)]
    if len(state.communities.members[community]) > 1:
        lines.append(f"Community: {state.communities.names[community]}")
    if state.marks is not None:
        lines.append(MARK_NAMES[VocabularyMark(state.marks[word])])
    return "\n".join(lines)


def _link_tooltip(state: NetworkState, link: int) -> str:
    network = state.network
    first, second = (network.words[ends[link]] for ends in (network.sources, network.targets))
    return f"{first} + {second}\n{report.link_sentence(network, link)}"


def _status(state: NetworkState, scene: Scene, selection: Selection) -> str:
    if wanted := selection.search.strip():
        found = state.table.search(wanted)
        if not found:
            return f"No word has “{wanted}”."
        return f"{counted(len(found), 'word')} found. Enter picks {scene.words[found[0]]}."
    return f"{_links_shown(state, scene)} Larger words are used more. Zoom in for more labels."


def _caption(state: NetworkState, scene: Scene, selection: Selection) -> str:
    communities, table = state.communities, state.table
    line_meaning = LINE_MEANINGS[communities.weight_kind]
    credits = [each.source.credit for each in table.datasets if each.source.credit]
    sentences = [
        _links_shown(state, scene),
        f"In focus: {selection.center} and its neighbors." if selection.center else "",
        f"Larger words are used more; words with a stronger line {line_meaning}.",
        f"Resolution {communities.resolution:g}, seed {communities.seed}.",
        f"Split further: {'; '.join(communities.splits)}." if communities.splits else "",
        "" if table.cut is None else f"Ratings cut at {table.cut:g}.",
        f"Data: {' '.join(dict.fromkeys(credits))}" if credits else "",
    ]
    return " ".join(filter(None, sentences))


def _links_shown(state: NetworkState, scene: Scene) -> str:
    return f"{len(scene.links):,} of {counted(len(state.network.counts), 'link')} shown."
