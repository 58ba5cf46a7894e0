"""What the canvas shows. It never changes, so a worker can paint it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.gui.panels.network.camera import Camera
from olfgui.gui.panels.network.state import NetworkState
from olfgui.gui.panels.network.styles import NodeStyle, VocabularyMark
from olfgui.model.network import TagTable
from olfgui.model.stats.arrays import Bools, Floats, Ints

WORD_REACH, LINK_REACH = 4, 4
"""How many pixels the mouse may miss by."""
MAX_RINGS = 25
LARGE_COMMUNITY = 8
"""A community of so many words has its first word stand out."""


@dataclass(frozen=True, eq=False)
class Scene:
    layout_key: str
    words: Sequence[str]
    positions: Floats
    radii: Floats
    communities: Ints
    styles: Sequence[NodeStyle]
    """For each community."""
    marks: Ints
    in_focus: Bools
    """The other words are faded, and have no label."""
    importance: Floats
    """Where labels compete for room, the more important word wins."""
    leading: Bools
    """The words that head a community. Their labels stand out."""
    selected: Ints
    """The words that were picked or found."""
    links: Ints
    """The network's numbers for the links shown. The arrays below run over these."""
    sources: Ints
    targets: Ints
    strengths: Floats
    """From 0 to 1."""
    highlighted: Bools

    def touching(self, word: int) -> Bools:
        return (self.sources == word) | (self.targets == word)

    def word_at(self, camera: Camera, pixel: Floats) -> int | None:
        distances = np.hypot(*(camera.on_screen(self.positions) - pixel).T)
        gaps = distances - camera.radii_on_screen(self.radii)
        nearest = int(gaps.argmin())
        return nearest if gaps[nearest] <= WORD_REACH else None

    def link_at(self, camera: Camera, pixel: Floats) -> int | None:
        """The network's number for the link there. Of several, the strong one wins."""
        x, y = (camera.on_screen(self.positions) - pixel).T
        start_x, start_y = x[self.sources], y[self.sources]
        run, rise = x[self.targets] - start_x, y[self.targets] - start_y
        along = np.clip(-(start_x * run + start_y * rise) / (run**2 + rise**2 + 1e-9), 0, 1)
        squares = (start_x + along * run) ** 2 + (start_y + along * rise) ** 2
        near = np.flatnonzero(squares <= LINK_REACH**2)
        if not len(near):
            return None
        misses = np.sqrt(squares[near]) - self.strengths[near] - self.highlighted[near]
        return int(self.links[near[misses.argmin()]])


@dataclass(frozen=True)
class Selection:
    """What the user is looking at. It holds words by name, to outlast new settings."""

    picked: tuple[str, ...] = ()
    """A word, or the two ends of a link."""
    community: str = ""
    """A word of the community that was picked in the legend."""
    center: str = ""
    """The word whose neighbors are in focus."""
    search: str = ""

    def picked_in(self, table: TagTable) -> list[int]:
        indices = [table.word_index[word] for word in self.picked if word in table.word_index]
        return indices if len(indices) == len(self.picked) else []

    def community_in(self, state: NetworkState) -> int | None:
        word = state.table.word_index.get(self.community)
        return None if word is None else int(state.communities.labels[word])


def build_scene(state: NetworkState, selection: Selection) -> Scene:
    diagram, table, network, settings = state.diagram, state.table, state.network, state.settings
    weights, labels = diagram.weights, state.communities.labels
    sources, targets = network.sources, network.targets
    marks = np.full(len(labels), VocabularyMark.PLAIN) if state.marks is None else state.marks

    def words_on(links: Bools) -> Bools:
        return np.bincount(np.append(sources[links], targets[links]), minlength=len(labels)) > 0

    strengths = _strengths(weights)
    heavy = weights >= diagram.capped_weight(settings.min_weight) - 1e-12
    shown = heavy & diagram.layout.backbone if settings.backbone_only else heavy
    in_focus = np.ones(len(labels), dtype=bool) if heavy.all() else words_on(shown)
    importance = network.frequencies / (network.frequencies.max() + 1.0)
    sizes_led = np.zeros(len(labels), dtype=np.int64)
    for words in diagram.communities.members:
        sizes_led[words[0]] = len(words)
    importance = np.maximum(
        importance, np.select([sizes_led >= LARGE_COMMUNITY, sizes_led > 1], [0.5, 0.03])
    )
    importance += 0.3 * ((marks == VocabularyMark.KEPT) | (marks == VocabularyMark.DROPPED))

    if (center := table.word_index.get(selection.center)) is not None:
        shown = heavy & ((sources == center) | (targets == center))
        in_focus = words_on(shown)
        importance[sources[shown] + targets[shown] - center] = 2 + strengths[shown]
        in_focus[center], importance[center] = True, 4
    elif (community := selection.community_in(state)) is not None:
        in_focus &= labels == community

    picked, found = selection.picked_in(table), table.search(selection.search)
    if found:
        in_focus = np.isin(np.arange(len(labels)), found)
    highlighted = np.zeros(len(weights), dtype=bool)
    if len(picked) == 2:
        highlighted = (sources == min(picked)) & (targets == max(picked))
        shown = shown | highlighted
    elif picked and picked[0] != center:
        highlighted = shown & ((sources == picked[0]) | (targets == picked[0]))
    selected = np.array([*picked, *found[:MAX_RINGS]], dtype=np.int64)
    in_focus[selected] = True
    importance[selected] += 4

    links = np.flatnonzero(shown)
    return Scene(
        layout_key=diagram.layout_key,
        words=network.words,
        positions=diagram.positions(state.moved_words),
        radii=diagram.layout.radii,
        communities=labels,
        styles=state.styles,
        marks=marks,
        in_focus=in_focus,
        importance=importance,
        leading=sizes_led >= LARGE_COMMUNITY,
        selected=selected,
        links=links,
        sources=sources[links],
        targets=targets[links],
        strengths=strengths[links],
        highlighted=highlighted[links],
    )


def _strengths(weights: Floats) -> Floats:
    if not len(weights) or weights.min() == weights.max():
        return np.full(len(weights), 0.5)
    return np.sqrt((weights - weights.min()) / np.ptp(weights))
