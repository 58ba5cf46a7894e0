"""An odor network in sentences, and the one place to import its tables and files from.

headline(table, network, found)            the answer in one sentence
notes(table, figures)                      what to know about it; `figures` may be partial
database_table(table)                      the paper's Table 1
statistics_table(table, figures, parts)    Table 2; `parts` come from `part_statistics`
hubs_table(table), shared_hubs_table(table)
language_table(table, comparison)          Table 4, with `language_sentence(comparison)`
changes_table(table)                       row i is `table.changes[i]`
communities_table(table, network, found)   row i is community i
words_table(table, network, found, kept)   row i is word i
links_table(table, network)                row i is link i
materials_table(table, word_indices)       the materials behind a word or a link
degree_plot(network, figures)              points and fitted curves for log-log axes
write_network(path, table, network, found, positions)    .graphml, .gexf or .csv
"""

from dataclasses import dataclass

import numpy as np

from olfgui.model.network import Communities, LanguageComparison, Network, Statistics, TagTable
from olfgui.model.network.hubs import hubs
from olfgui.model.network.power_law import FEWEST_LINKED_WORDS
from olfgui.model.phrases import counted, listed
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.report.network_files import NETWORK_FORMATS, write_network
from olfgui.report.network_lists import (
    changes_table,
    communities_table,
    links_table,
    materials_table,
    words_table,
)
from olfgui.report.network_tables import (
    database_table,
    hubs_table,
    language_table,
    shared_hubs_table,
    statistics_table,
)
from olfgui.report.table import DEMO_MARK

__all__ = [
    "NETWORK_FORMATS",
    "DegreePlot",
    "changes_table",
    "communities_table",
    "database_table",
    "degree_plot",
    "headline",
    "hubs_table",
    "language_sentence",
    "language_table",
    "links_table",
    "materials_table",
    "notes",
    "power_law_sentence",
    "shared_hubs_table",
    "statistics_table",
    "words_table",
    "write_network",
]


def headline(table: TagTable, network: Network, found: Communities) -> str:
    words, materials = counted(len(table.words), "word"), counted(len(table.materials), "material")
    if not len(network.counts):
        return f"No material has two words, so there are no links ({words} of {materials})."
    groups = sum(len(members) > 1 for members in found.members)
    kinds = {0: "no community", 1: "one community"}.get(groups, f"{groups:,} communities")
    leading = listed([network.words[word] for word in hubs(network, 3)])
    return f"The {words} of {materials} form {kinds}; {leading} have the most links."


def notes(table: TagTable, figures: Statistics | None = None) -> list[str]:
    found = [DEMO_MARK] * table.demo + list(table.notes)
    actions = [change.action for change in table.changes]
    done = [f"{act} {n:,}" for act in ("merged", "split", "dropped") if (n := actions.count(act))]
    if done:
        found.append(f"Cleaning {listed(done)} of {counted(len(actions), 'raw word')}.")
    if figures is None or not figures.edges:
        return found
    if figures.components and figures.components > 1:
        unlinked = counted(figures.unlinked, "word")
        lone = f", counting {unlinked} with no link" if figures.unlinked else ""
        found.append(
            f"The network is in {figures.components:,} pieces{lone}. Diameter and path length "
            f"are those of the largest, with {figures.largest_component:,} words."
        )
    if figures.random_p is not None:
        verdict = "more than" if figures.random_p <= 0.05 else "no more than"
        found.append(
            f"The words cluster {verdict} in random networks of this size "
            f"({figures.clustering:.2f} against {figures.random_clustering:.2f}). Some clustering "
            "is built in, as the words of one material are all linked."
        )
    return found + [power_law_sentence(figures)] * figures.complete


def power_law_sentence(figures: Statistics) -> str:
    """Empty until the statistics are complete."""
    law = figures.power_law
    if law is None:
        return figures.complete * (
            f"Not enough data to test for a power law: it takes {FEWEST_LINKED_WORDS} linked "
            "words that differ in their number of links."
        )
    verdict = "does not fit" if law.rejected else "is not ruled out for"
    chance = f"p = {law.ks_p:.2g}" if law.ks_p else "p < 0.001"
    rival = {
        "neither": "A log-normal fits as well, so this is no evidence of a scale-free network.",
        "log-normal": "A log-normal fits better.",
        "power law": "A log-normal fits worse.",
    }[law.better]
    return (
        f"A power law with exponent {law.exponent:.2f} {verdict} the {law.tail:,} words with at "
        f"least {counted(law.cutoff, 'link')} ({chance}). {rival}"
    )


def language_sentence(comparison: LanguageComparison) -> str:
    words, links = len(comparison.odor.words), len(comparison.odor.counts)
    return (
        f"{words:,} of the odor words occur in {comparison.corpus.name}. Of their "
        f"{counted(links, 'odor link')}, the text has {comparison.shared_links:,} within a window "
        f"of {comparison.window} words, and "
        f"{len(comparison.language.counts) - comparison.shared_links:,} others."
    )


@dataclass(frozen=True, eq=False)
class DegreePlot:
    """For log-log axes: the share of linked words that have at least so many links."""

    degrees: Ints
    shares: Floats
    curves: dict[str, tuple[Ints, Floats]]
    """Each fitted curve's name, degrees and shares. Empty until there is a fit."""
    x_label: str = "Links of a word"
    y_label: str = "Share of linked words with at least as many"


def degree_plot(network: Network, figures: Statistics | None = None) -> DegreePlot:
    degrees, counts = np.unique(network.degrees[network.degrees > 0], return_counts=True)
    curves = {}
    if law := figures and figures.power_law:
        fitted = np.arange(law.cutoff, degrees[-1] + 1)
        names = f"Power law, exponent {law.exponent:.2f}", "Log-normal"
        for name, shares in zip(names, law.shares_from(fitted), strict=True):
            curves[name] = fitted, shares * law.tail / counts.sum()
    return DegreePlot(degrees, np.cumsum(counts[::-1])[::-1] / max(counts.sum(), 1), curves)
