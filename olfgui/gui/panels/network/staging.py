"""From a drawing, the settings and what the user is looking at, to a scene."""

from dataclasses import dataclass

import numpy as np

from olfgui.gui.panels.network.engine import Drawing, Study
from olfgui.gui.panels.network.scene import Scene
from olfgui.gui.panels.network.settings import Places, Settings
from olfgui.gui.panels.network.styles import Mark
from olfgui.model.network import matched
from olfgui.model.network.matching import matching_words
from olfgui.model.project import Record
from olfgui.model.stats.arrays import Bools, Floats, Ints

MOST_RINGS = 25
LED = 8
"""A community of so many words has its first word stand out."""


@dataclass(frozen=True)
class Attention:
    """It holds words by name, so that it outlasts a change of settings."""

    picked: tuple[str, ...] = ()
    """A word, or the two ends of a link."""
    community: str = ""
    """A word of the community that was picked in the legend."""
    center: str = ""
    """The word whose neighbors are in focus."""
    search: str = ""

    def picked_in(self, study: Study) -> list[int]:
        indices = [study.index_of[word] for word in self.picked if word in study.index_of]
        return indices if len(indices) == len(self.picked) else []

    def community_in(self, drawing: Drawing) -> int | None:
        word = drawing.study.index_of.get(self.community)
        return None if word is None else int(drawing.communities.labels[word])

    def found_in(self, study: Study) -> list[int]:
        """The words that match the search, an exact match first and then by use."""
        wanted = self.search.strip().casefold()
        if not wanted:
            return []
        found = [at for at, forms in enumerate(study.spellings) if wanted in "\n".join(forms)]
        found = found or list(matching_words(study.network.words, [wanted])[wanted])
        return sorted(found, key=lambda word: wanted not in study.spellings[word])


def least_weight(drawing: Drawing, settings: Settings) -> float:
    """A filter that was set for other words must not hide every link of these."""
    return min(settings.least_weight, float(drawing.weights.max(initial=0)))


def positions_of(drawing: Drawing, places: Places) -> Floats:
    positions = drawing.layout.positions.copy()
    for word, place in places.items():
        positions[drawing.study.index_of[word]] = place
    return positions


def marks_of(study: Study, vocabulary: Record) -> Ints:
    """A word that both a kept and a dropped descriptor stand for is kept."""
    words = study.network.words
    among = [matched(words, vocabulary.fields[part]) for part in ("primary", "redundant")]
    return np.select(among, [Mark.KEPT, Mark.DROPPED], Mark.ABSENT)


def scene_of(
    drawing: Drawing, settings: Settings, places: Places, marks: Ints | None, attention: Attention
) -> Scene:
    study, weights, labels = drawing.study, drawing.weights, drawing.communities.labels
    sources, targets = study.network.sources, study.network.targets
    marks = np.full(len(labels), Mark.PLAIN) if marks is None else marks

    def words_on(links: Bools) -> Bools:
        return np.bincount(np.append(sources[links], targets[links]), minlength=len(labels)) > 0

    strengths = _strengths(weights)
    heavy = weights >= least_weight(drawing, settings) - 1e-12
    shown = heavy & drawing.layout.backbone if settings.backbone_only else heavy
    lit = np.ones(len(labels), dtype=bool) if heavy.all() else words_on(shown)
    importance = study.network.frequencies / (study.network.frequencies.max() + 1.0)
    headed = np.zeros(len(labels), dtype=np.int64)
    for words in drawing.communities.members:
        headed[words[0]] = len(words)
    importance = np.maximum(importance, np.select([headed >= LED, headed > 1], [0.5, 0.03]))
    importance += 0.3 * ((marks == Mark.KEPT) | (marks == Mark.DROPPED))

    if (center := study.index_of.get(attention.center)) is not None:
        shown = heavy & ((sources == center) | (targets == center))
        lit = words_on(shown)
        importance[sources[shown] + targets[shown] - center] = 2 + strengths[shown]
        lit[center], importance[center] = True, 4
    elif (community := attention.community_in(drawing)) is not None:
        lit &= labels == community

    picked, found = attention.picked_in(study), attention.found_in(study)
    if found:
        lit = np.isin(np.arange(len(labels)), found)
    stressed = np.zeros(len(weights), dtype=bool)
    if len(picked) == 2:
        stressed = (sources == min(picked)) & (targets == max(picked))
        shown = shown | stressed
    elif picked and picked[0] != center:
        stressed = shown & ((sources == picked[0]) | (targets == picked[0]))
    ringed = np.array([*picked, *found[:MOST_RINGS]], dtype=np.int64)
    lit[ringed] = True
    importance[ringed] += 4

    links = np.flatnonzero(shown)
    return Scene(
        layout_name=drawing.layout_name,
        words=study.network.words,
        positions=positions_of(drawing, places),
        radii=drawing.layout.radii,
        communities=labels,
        styles=drawing.styles,
        marks=marks,
        lit=lit,
        importance=importance,
        leading=headed >= LED,
        ringed=ringed,
        links=links,
        sources=sources[links],
        targets=targets[links],
        strengths=strengths[links],
        stressed=stressed[links],
    )


def _strengths(weights: Floats) -> Floats:
    if not len(weights) or weights.min() == weights.max():
        return np.full(len(weights), 0.5)
    return np.sqrt((weights - weights.min()) / np.ptp(weights))
