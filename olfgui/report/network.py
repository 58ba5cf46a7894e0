"""An odor network in sentences, in tables, and as a report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import nan

import numpy as np

from olfgui.model.network import (
    Communities,
    LanguageComparison,
    NetworkStatistics,
    OdorNetwork,
    TagTable,
    build_network,
)
from olfgui.model.network.graph import shared_hubs
from olfgui.model.network.statistics import MIN_LINKED_WORDS
from olfgui.model.phrases import counted, listed
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.report.document import Report
from olfgui.report.table import Column, Table


def network_report(
    table: TagTable,
    network: OdorNetwork,
    communities: Communities,
    statistics: NetworkStatistics,
    warnings: Sequence[str] = (),
) -> Report:
    return Report(
        f"Odor network of {table.name}",
        network_sentence(table, network, communities),
        [*warnings, *data_notes(table), *statistics_notes(statistics)],
        [
            communities_table(table, communities),
            statistics_table(table, statistics),
            hubs_table(table),
        ],
        appendix=[words_table(table, network, communities), links_table(table, network)],
    )


# Sentences


def network_sentence(table: TagTable, network: OdorNetwork, communities: Communities) -> str:
    words, materials = counted(len(table.words), "word"), counted(len(table.materials), "material")
    if not len(network.counts):
        return f"No material has two words, so there are no links ({words} of {materials})."
    groups = sum(len(members) > 1 for members in communities.members)
    kinds = {0: "no community", 1: "one community"}.get(groups, f"{groups:,} communities")
    leading = listed([network.words[word] for word in network.hubs(3)])
    return f"The {words} of {materials} form {kinds}; {leading} have the most links."


def data_notes(table: TagTable) -> list[str]:
    """How the table was made from the data."""
    notes = list(table.notes)
    actions = [change.action for change in table.changes]
    done = [f"{act} {n:,}" for act in ("merged", "split", "dropped") if (n := actions.count(act))]
    if done:
        notes.append(f"Cleaning {listed(done)} of {counted(len(actions), 'raw word')}.")
    return notes


def statistics_notes(statistics: NetworkStatistics) -> list[str]:
    """What to know about those of the statistics that have come."""
    notes: list[str] = []
    if not statistics.edges:
        return notes
    if statistics.components and statistics.components > 1:
        unlinked = counted(statistics.unlinked, "word")
        lone = f", counting {unlinked} with no link" if statistics.unlinked else ""
        notes.append(
            f"The network is in {statistics.components:,} pieces{lone}. Diameter and path length "
            f"are those of the largest, with {statistics.largest_component:,} words."
        )
    if statistics.random_p is not None:
        verdict = "more than" if statistics.random_p <= 0.05 else "no more than"
        notes.append(
            f"The words cluster {verdict} in random networks of this size "
            f"({statistics.clustering:.2f} against {statistics.random_clustering:.2f}). "
            "Some clustering is built in, as the words of one material are all linked."
        )
    if statistics.complete:
        notes.append(power_law_sentence(statistics))
    return notes


def power_law_sentence(statistics: NetworkStatistics) -> str:
    """For statistics that are complete."""
    law = statistics.power_law
    if law is None:
        return (
            f"Not enough data to test for a power law: it takes {MIN_LINKED_WORDS} linked "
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


def word_sentence(network: OdorNetwork, word: int) -> str:
    materials = counted(int(network.frequencies[word]), "material")
    return f"{materials}, linked to {counted(int(network.degrees[word]), 'word')}."


def link_sentence(network: OdorNetwork, link: int) -> str:
    materials = counted(int(network.counts[link]), "material")
    return f"Together in {materials}; association {network.association[link]:.2f}."


# Lists of words, links, communities and materials


def _documented_table(
    table: TagTable, title: str, columns: Sequence[Column], **facts: object
) -> Table:
    """A table that says which data and settings it was made from."""
    origins: dict[str, dict[str, None]] = {}
    for dataset in table.datasets:
        for name, fact in Table(title, ()).of(dataset).about:
            origins.setdefault(name, {})[fact] = None
    about = {name: " | ".join(each) for name, each in origins.items()}
    about["Words"] = "cleaned" if table.options.clean else "as written"
    if table.options.clean and (pairs := table.options.merges.pairs):
        about["Own changes"] = "; ".join(f"{raw} → {word or '(dropped)'}" for raw, word in pairs)
    if cuts := [f"{part.cut:g}" for part in table.parts or [table] if part.cut is not None]:
        about["Cut"] = " | ".join(cuts)
    about |= {name.capitalize(): str(fact) for name, fact in facts.items() if fact != ""}
    return Table(title, columns, tuple(about.items()), table.demo)


def _with_community_settings(result: Table, communities: Communities) -> Table:
    """The same table, saying how the communities were found."""
    facts = {
        "Communities by": communities.weight_kind,
        "Resolution": f"{communities.resolution:g}",
        "Seed": communities.seed,
    }
    if communities.splits:
        facts["Split further"] = "; ".join(communities.splits)
    return replace(result, about=(*result.about, *((n, str(fact)) for n, fact in facts.items())))


def _count_column(title: str, counts: Sequence[int] | Ints, about: str = "") -> Column:
    return Column(title, np.asarray(counts), ",.0f", about=about)


def changes_table(table: TagTable) -> Table:
    """Row i is `table.changes[i]`."""
    changes = table.changes
    actions = [f"{each.action} by you" if each.by_user else each.action for each in changes]
    columns = [
        Column("Raw word", [change.raw for change in changes]),
        Column("Became", ["; ".join(change.words) for change in changes]),
        Column("Change", actions),
        _count_column("Materials", [change.materials for change in changes]),
    ]
    return _documented_table(table, "Word changes", columns)


def communities_table(table: TagTable, communities: Communities) -> Table:
    """Row i is community i."""
    pairs = np.unique(communities.labels[table.columns] * len(table.materials) + table.rows)
    columns = [
        Column("Community", communities.names),
        _count_column("Words", [len(members) for members in communities.members]),
        _count_column(
            "Materials",
            np.bincount(pairs // len(table.materials)),
            "How many materials have at least one of its words.",
        ),
        Column(
            "Members", ["; ".join(table.words[w] for w in each) for each in communities.members]
        ),
    ]
    return _with_community_settings(_documented_table(table, "Communities", columns), communities)


def words_table(
    table: TagTable,
    network: OdorNetwork,
    communities: Communities,
    in_vocabulary: Bools | None = None,
) -> Table:
    """Row i is word i. `in_vocabulary` marks the words that a vocabulary keeps."""
    columns = [
        Column("Word", network.words),
        Column("Community", [communities.names[label] for label in communities.labels]),
        _count_column("Materials", network.frequencies, "How many materials have the word."),
        _count_column("Links", network.degrees, "How many other words it occurs with."),
        Column("Weighted links", network.strengths(), ",.0f", about="The total of their counts."),
    ]
    if in_vocabulary is not None:
        columns.append(Column("In the vocabulary", np.where(in_vocabulary, "yes", "no").tolist()))
    return _with_community_settings(_documented_table(table, "Words", columns), communities)


def links_table(table: TagTable, network: OdorNetwork) -> Table:
    """Row i is link i."""
    words = np.array(network.words, dtype=object)
    about = "The count over the geometric mean of the two words' materials: 1 if always together."
    columns = [
        Column("Word", words[network.sources]),
        Column("Other word", words[network.targets]),
        _count_column("Materials", network.counts, "How many materials have both words."),
        Column("Association", network.association, ".3f", about=about),
    ]
    return _documented_table(table, "Links", columns)


def materials_table(table: TagTable, word_indices: Sequence[int]) -> Table:
    """The materials behind a word or a link: by name, and those with only a number last."""
    names = table.materials
    rows = sorted(
        table.materials_with(word_indices),
        key=lambda row: (not names[row][:1].isalpha(), names[row].casefold()),
    )
    columns = [
        Column("Material", [table.materials[row] for row in rows]),
        Column("Words", ["; ".join(table.words_of(row)) for row in rows]),
    ]
    if table.parts:
        columns.append(Column("Described in", ["; ".join(table.sources[row]) for row in rows]))
    title = f"Materials with {listed([table.words[word] for word in word_indices])}"
    return _documented_table(table, title, columns)


# The paper's Tables 1 to 4

# The field, its title, its format and what it means.
_STRUCTURE = (
    ("nodes", "Words", ",.0f", "All words, linked or not."),
    ("edges", "Links", ",.0f", "Pairs of words that occur together."),
    ("weighted_edges", "Total weight", ",.0f", "Each link counted as often as it occurs."),
    ("mean_degree", "Mean degree", ".2f", "Links per word."),
    ("mean_weighted_degree", "Mean weighted degree", ".2f", "Total link weight per word."),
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


def _named_tables(table: TagTable) -> tuple[list[str], list[TagTable]]:
    names = [part.name for part in table.parts] + ["All, merged" if table.parts else table.name]
    return names, [*table.parts, table]


def _figure_columns(
    fields: Sequence[tuple[str, str, str, str]], rows: Sequence[object]
) -> list[Column]:
    """A figure that is missing or still to come is blank."""
    return [
        Column(
            title, np.array([getattr(row, field, None) for row in rows], float), style, about=about
        )
        for field, title, style, about in fields
    ]


def datasets_table(table: TagTable) -> Table:
    names, tables = _named_tables(table)
    columns = [
        Column("Dataset", names),
        _count_column("Materials", [len(each.materials) for each in tables]),
        _count_column("Words", [len(each.words) for each in tables]),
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
    return _documented_table(table, "Datasets", columns)


def statistics_table(
    table: TagTable, statistics: NetworkStatistics, parts: Sequence[NetworkStatistics] = ()
) -> Table:
    """A row for the network, after one for each merged dataset if `parts` are given."""
    rows = [*parts, statistics]
    columns = [
        Column("Dataset", _named_tables(table)[0][-len(rows) :]),
        *_figure_columns(_STRUCTURE + _RANDOM, rows),
        *_figure_columns(_POWER_LAW, [row.power_law for row in rows]),
    ]
    return _documented_table(table, "Network statistics", columns, seed=statistics.seed)


def hubs_table(table: TagTable) -> Table:
    """The ten most linked words of each dataset, and of all together."""
    networks = [
        (name, build_network(each)) for name, each in zip(*_named_tables(table), strict=True)
    ]
    rows = [(name, network, word) for name, network in networks for word in network.hubs()]
    columns = [
        Column("Hub", [network.words[word] for _, network, word in rows]),
        Column("Dataset", [name for name, _, _ in rows]),
        _count_column("Links", [network.degrees[word] for _, network, word in rows]),
        _count_column("Materials", [network.frequencies[word] for _, network, word in rows]),
    ]
    return _documented_table(table, "Hubs", columns)


def shared_hubs_table(table: TagTable) -> Table:
    """In how many of the datasets each word is among the ten hubs."""
    hub_in = shared_hubs(table.parts or [table])
    columns = [
        Column("Hub", list(hub_in)),
        _count_column("Datasets", [len(names) for names in hub_in.values()]),
        Column("A hub in", ["; ".join(names) for names in hub_in.values()]),
    ]
    return _documented_table(table, "Hubs across datasets", columns)


def language_table(table: TagTable, comparison: LanguageComparison) -> Table:
    corpus = comparison.corpus
    about = "0 for networks of the same shape. It has no upper bound, and grows with the data."
    similarity = np.array([comparison.eigenvalue_similarity, nan])
    columns = [
        Column("Network", [f"Language: {corpus.name}", f"Odor: {table.name}"]),
        *_figure_columns(_STRUCTURE, [comparison.language_statistics, comparison.odor_statistics]),
        _count_column("Shared links", [comparison.shared_links] * 2, "Links that both have."),
        Column("Eigenvalue similarity", similarity, ".3g", about=about),
    ]
    text = ". ".join(filter(None, [corpus.name, f"{corpus.credit} {corpus.terms}".strip()]))
    return _documented_table(
        table, "Comparison with language", columns, text=text, window=comparison.window
    )


# The distribution of degrees


@dataclass(frozen=True, eq=False)
class DegreePlot:
    """For log-log axes: the share of linked words that have at least so many links."""

    degrees: Ints
    shares: Floats
    curves: dict[str, tuple[Ints, Floats]]
    """Each fitted curve's name, degrees and shares. Empty until there is a fit."""
    x_label: str = "Links of a word"
    y_label: str = "Share of linked words with at least as many"


def degree_plot(network: OdorNetwork, statistics: NetworkStatistics | None = None) -> DegreePlot:
    degrees, counts = np.unique(network.degrees[network.degrees > 0], return_counts=True)
    curves = {}
    if law := statistics and statistics.power_law:
        fitted = np.arange(law.cutoff, degrees[-1] + 1)
        names = f"Power law, exponent {law.exponent:.2f}", "Log-normal"
        for name, shares in zip(names, law.survival(fitted), strict=True):
            curves[name] = fitted, shares * law.tail / counts.sum()
    return DegreePlot(degrees, np.cumsum(counts[::-1])[::-1] / max(int(counts.sum()), 1), curves)
