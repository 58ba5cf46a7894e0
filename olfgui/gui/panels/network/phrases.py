"""What the viewer says about words, links and its picture."""

import numpy as np

from olfgui.gui.panels.network.engine import Drawing
from olfgui.gui.panels.network.scene import Scene
from olfgui.gui.panels.network.staging import Attention
from olfgui.gui.panels.network.styles import MARK_NAMES
from olfgui.model.network import TagTable
from olfgui.model.phrases import counted, listed
from olfgui.model.stats.arrays import Ints
from olfgui.report.table import DEMO_MARK

COMPANIONS = 4
THICKER = {"count": "share more materials", "association": "have a higher association"}


def word_facts(drawing: Drawing, marks: Ints, word: int) -> str:
    network, found = drawing.study.network, drawing.communities
    lines = [network.words[word], _word_use(drawing, word)]
    if len(found.members[found.labels[word]]) > 1:
        lines.append(f"Community: {found.names[found.labels[word]]}")
    if marks[word] in MARK_NAMES:
        lines.append(MARK_NAMES[marks[word]])
    return "\n".join(lines)


def picked_facts(drawing: Drawing, picked: list[int]) -> str:
    """About a word, or about the link between two."""
    if len(picked) == 1:
        return f"{_word_use(drawing, picked[0])} {_companions(drawing, picked[0])}".strip()
    network = drawing.study.network
    links = np.flatnonzero((network.sources == min(picked)) & (network.targets == max(picked)))
    return _link_use(drawing, int(links[0])) if len(links) else "No material has both."


def _word_use(drawing: Drawing, word: int) -> str:
    network = drawing.study.network
    materials = counted(int(network.frequencies[word]), "material")
    return f"{materials}, linked to {counted(int(network.degrees[word]), 'word')}."


def _companions(drawing: Drawing, word: int) -> str:
    network = drawing.study.network
    links = np.flatnonzero((network.sources == word) | (network.targets == word))
    links = links[np.argsort(-drawing.weights[links], kind="stable")[:COMPANIONS]]
    names = [network.words[at] for at in network.sources[links] + network.targets[links] - word]
    return f"Goes most with {listed(names)}." if names else ""


def link_facts(drawing: Drawing, link: int) -> str:
    network = drawing.study.network
    first, second = (network.words[ends[link]] for ends in (network.sources, network.targets))
    return f"{first} + {second}\n{_link_use(drawing, link)}"


def _link_use(drawing: Drawing, link: int) -> str:
    network = drawing.study.network
    materials = counted(int(network.counts[link]), "material")
    return f"Together in {materials}; association {network.association[link]:.2f}."


def status(drawing: Drawing, scene: Scene, attention: Attention) -> str:
    if wanted := attention.search.strip():
        found = attention.found_in(drawing.study)
        if not found:
            return f"No word has “{wanted}”."
        return f"{counted(len(found), 'word')} found. Enter picks {scene.words[found[0]]}."
    return f"{_links_shown(drawing, scene)} Larger words are used more. Zoom in for more labels."


def picture_title(table: TagTable) -> str:
    return f"Odor network of {table.name}" + (f" – {DEMO_MARK}" if table.demo else "")


def picture_caption(drawing: Drawing, scene: Scene, attention: Attention) -> str:
    found, table = drawing.communities, drawing.study.table
    credits = [each.source.credit for each in table.datasets if each.source.credit]
    sentences = [
        _links_shown(drawing, scene),
        f"In focus: {attention.center} and its neighbors." if attention.center else "",
        f"Larger words are used more; words with a stronger line {THICKER[found.weight_kind]}.",
        f"Resolution {found.resolution:g}, seed {found.seed}.",
        f"Split further: {'; '.join(found.splits)}." if found.splits else "",
        "" if table.cut is None else f"Ratings cut at {table.cut:g}.",
        f"Data: {' '.join(dict.fromkeys(credits))}" if credits else "",
    ]
    return " ".join(filter(None, sentences))


def _links_shown(drawing: Drawing, scene: Scene) -> str:
    return f"{len(scene.links):,} of {counted(len(drawing.weights), 'link')} shown."
