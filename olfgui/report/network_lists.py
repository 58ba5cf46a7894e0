"""The tables that list a network's words, links, communities and materials."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from olfgui.model.network import Communities, Network, TagTable
from olfgui.model.phrases import listed
from olfgui.model.stats.arrays import Bools, Ints
from olfgui.report.table import Column, Table


def sourced(table: TagTable, title: str, columns: Sequence[Column], **facts: object) -> Table:
    """A table that says which data and settings it was made from."""
    origins: dict[str, dict[str, None]] = {}
    for dataset in table.datasets:
        for name, fact in Table(title, ()).of(dataset).about:
            origins.setdefault(name, {})[fact] = None
    about = {name: " | ".join(each) for name, each in origins.items()}
    about["Words"] = "cleaned" if table.settings.clean else "as written"
    if table.settings.clean and (pairs := table.settings.merges.pairs):
        about["Own changes"] = "; ".join(f"{raw} → {word or '(dropped)'}" for raw, word in pairs)
    if cuts := [f"{part.cut:g}" for part in table.parts or [table] if part.cut is not None]:
        about["Cut"] = " | ".join(cuts)
    about |= {name.capitalize(): str(fact) for name, fact in facts.items() if fact != ""}
    return Table(title, columns, tuple(about.items()), table.demo)


def with_grouping(result: Table, found: Communities) -> Table:
    facts = {
        "Communities by": found.weight_kind,
        "Resolution": f"{found.resolution:g}",
        "Seed": found.seed,
    }
    if found.splits:
        facts["Split further"] = "; ".join(found.splits)
    return replace(result, about=(*result.about, *((n, str(fact)) for n, fact in facts.items())))


def count_column(title: str, counts: Sequence[int] | Ints, about: str = "") -> Column:
    return Column(title, np.asarray(counts), ",.0f", about=about)


def changes_table(table: TagTable) -> Table:
    changes = table.changes
    columns = [
        Column("Raw word", [change.raw for change in changes]),
        Column("Became", ["; ".join(change.words) for change in changes]),
        Column("Change", [change.action + " by you" * change.by_user for change in changes]),
        count_column("Materials", [change.materials for change in changes]),
    ]
    return sourced(table, "Word changes", columns)


def communities_table(table: TagTable, network: Network, found: Communities) -> Table:
    pairs = np.unique(found.labels[table.columns] * len(table.materials) + table.rows)
    columns = [
        Column("Community", found.names),
        count_column("Words", [len(members) for members in found.members]),
        count_column(
            "Materials",
            np.bincount(pairs // len(table.materials)),
            "How many materials have at least one of its words.",
        ),
        Column("Members", ["; ".join(network.words[w] for w in each) for each in found.members]),
    ]
    return with_grouping(sourced(table, "Communities", columns), found)


def words_table(
    table: TagTable, network: Network, found: Communities, kept: Bools | None = None
) -> Table:
    """`kept` marks the words that a vocabulary keeps."""
    columns = [
        Column("Word", network.words),
        Column("Community", [found.names[label] for label in found.labels]),
        count_column("Materials", network.frequencies, "How many materials have the word."),
        count_column("Links", network.degrees, "How many other words it occurs with."),
        Column("Weighted links", network.strengths(), ",.0f", about="The total of their counts."),
    ]
    if kept is not None:
        columns.append(Column("In the vocabulary", ["yes" if each else "no" for each in kept]))
    return with_grouping(sourced(table, "Words", columns), found)


def links_table(table: TagTable, network: Network) -> Table:
    words = np.array(network.words, dtype=object)
    about = "The count over the geometric mean of the two words' materials: 1 if always together."
    columns = [
        Column("Word", words[network.sources]),
        Column("Other word", words[network.targets]),
        count_column("Materials", network.counts, "How many materials have both words."),
        Column("Association", network.association, ".3f", about=about),
    ]
    return sourced(table, "Links", columns)


def materials_table(table: TagTable, word_indices: Sequence[int]) -> Table:
    # By name, and those that only have a number last.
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
    return sourced(table, title, columns)
