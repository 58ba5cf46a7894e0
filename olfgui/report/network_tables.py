"""The tables of figures, after Tables 1 to 4 of the paper."""

from collections.abc import Sequence
from math import nan

import numpy as np

from olfgui.model.network import LanguageComparison, Statistics, TagTable, network_of
from olfgui.model.network.hubs import hubs, shared_hubs
from olfgui.report.network_lists import count_column, sourced
from olfgui.report.table import Column, Table

MERGED = "All, merged"

# The field, its title, its format and what it means.
_STRUCTURE = (
    ("nodes", "Words", ",.0f", "All words, linked or not."),
    ("edges", "Links", ",.0f", "Pairs of words that occur together."),
    ("weighted_edges", "Total weight", ",.0f", "Each link counted as often as it occurs."),
    ("mean_degree", "Mean degree", ".2f", "Links per word."),
    (
        "mean_weighted_degree",
        "Mean weighted degree",
        ".2f",
        "Total link weight per word.",
    ),
    ("diameter", "Diameter", ".0f", "The most steps between two words of the largest piece."),
    ("path_length", "Path length", ".2f", "The mean steps between two words of the largest piece."),
    ("density", "Density", ".3f", "The share of all pairs that are linked."),
    ("assortativity", "Assortativity", ".3f", "Below 0 if hubs tend to link to rare words."),
    ("clustering", "Clustering", ".3f", "How often two neighbors of a word are linked too."),
)
_RANDOM = (
    ("random_clustering", "Random clustering", ".4f", "The mean of 1,000 random networks."),
    ("random_clustering_sd", "Random SD", ".4f", "The standard deviation among them."),
    ("clustering_z", "Clustering z", ".1f", "Standard deviations above the random networks."),
)
_POWER_LAW = (
    ("exponent", "Power-law exponent", ".2f", "Fitted to the degrees from the cutoff up."),
    ("cutoff", "Cutoff", ".0f", "The lowest degree that the power law is fitted to."),
    ("tail", "Words fitted", ",.0f", "How many words have at least that degree."),
    ("ks_distance", "KS distance", ".3f", "The largest gap between the data and the power law."),
    ("ks_p", "KS p", ".3f", "Below 0.1, the power law is ruled out."),
    ("ratio", "Against log-normal", ".2f", "Vuong's statistic: above 0 favors the power law."),
    ("ratio_p", "Log-normal p", ".3f", "From 0.1 up, the two fit equally well."),
)


def _rows(table: TagTable) -> tuple[list[str], list[TagTable]]:
    names = [part.name for part in table.parts] + [MERGED if table.parts else table.name]
    return names, [*table.parts, table]


def _columns(fields: Sequence[tuple[str, str, str, str]], rows: Sequence[object]) -> list[Column]:
    """A figure that is missing or still to come is blank."""
    return [
        Column(
            title, np.array([getattr(row, field, None) for row in rows], float), style, about=about
        )
        for field, title, style, about in fields
    ]


def database_table(table: TagTable) -> Table:
    names, tables = _rows(table)
    columns = [
        Column("Dataset", names),
        count_column("Materials", [len(each.materials) for each in tables]),
        count_column("Words", [len(each.words) for each in tables]),
    ]
    for title, counts in (
        ("Words per material", [each.words_per_material for each in tables]),
        ("Materials per word", [each.frequencies for each in tables]),
    ):
        columns += [
            Column(title, np.array([each.mean() for each in counts]), ".2f", about="The mean."),
            Column(f"{title}, range", [f"{each.min():,} to {each.max():,}" for each in counts]),
        ]
    filled = np.array([len(each.rows) / len(each.materials) / len(each.words) for each in tables])
    about = "The share of empty cells in the table of materials and words."
    columns.append(Column("Sparseness (%)", 100 * (1 - filled), ".2f", about=about))
    return sourced(table, "Datasets", columns)


def statistics_table(
    table: TagTable, figures: Statistics, parts: Sequence[Statistics] = ()
) -> Table:
    """A row for the network, after one for each merged dataset if `parts` are given."""
    rows = [*parts, figures]
    columns = [
        Column("Dataset", _rows(table)[0][-len(rows) :]),
        *_columns(_STRUCTURE + _RANDOM, rows),
        *_columns(_POWER_LAW, [row.power_law for row in rows]),
    ]
    return sourced(table, "Network statistics", columns, seed=figures.seed)


def hubs_table(table: TagTable) -> Table:
    """The ten most linked words of each dataset, and of all together."""
    networks = [(name, network_of(each)) for name, each in zip(*_rows(table), strict=True)]
    rows = [(name, network, word) for name, network in networks for word in hubs(network)]
    columns = [
        Column("Hub", [network.words[word] for _, network, word in rows]),
        Column("Dataset", [name for name, _, _ in rows]),
        count_column("Links", [network.degrees[word] for _, network, word in rows]),
        count_column("Materials", [network.frequencies[word] for _, network, word in rows]),
    ]
    return sourced(table, "Hubs", columns)


def shared_hubs_table(table: TagTable) -> Table:
    """In how many of the datasets each word is among the ten hubs."""
    places = shared_hubs((part.name, network_of(part)) for part in table.parts or [table])
    columns = [
        Column("Hub", list(places)),
        count_column("Datasets", [len(names) for names in places.values()]),
        Column("A hub in", ["; ".join(names) for names in places.values()]),
    ]
    return sourced(table, "Hubs across datasets", columns)


def language_table(table: TagTable, comparison: LanguageComparison) -> Table:
    corpus = comparison.corpus
    about = "0 for networks of the same shape. It has no upper bound, and grows with the data."
    similarity = np.array([comparison.eigenvalue_similarity, nan])
    columns = [
        Column("Network", [f"Language: {corpus.name}", f"Odor: {table.name}"]),
        *_columns(_STRUCTURE, [comparison.language_figures, comparison.odor_figures]),
        count_column("Shared links", [comparison.shared_links] * 2, "Links that both have."),
        Column("Eigenvalue similarity", similarity, ".3g", about=about),
    ]
    text = ". ".join(filter(None, [corpus.name, f"{corpus.credit} {corpus.terms}".strip()]))
    return sourced(table, "Comparison with language", columns, text=text, window=comparison.window)
