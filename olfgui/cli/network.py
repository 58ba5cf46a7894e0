"""`olfgui network`."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from olfgui.cli.inputs import Output, load_several
from olfgui.cli.text import aligned, problem_count_note
from olfgui.model import network as model
from olfgui.model.errors import InputError
from olfgui.model.network.language import BROWN
from olfgui.model.network.statistics import statistics_by_dataset
from olfgui.model.progress import Progress, part_of
from olfgui.report import network as report
from olfgui.report.network_files import write_network
from olfgui.report.table import DEMO_MARK


def run(options: Namespace, progress: Progress) -> Output:
    if options.window is not None and options.language is None:
        raise InputError("--window goes with --language.")
    table = _tag_table(options, progress)
    comparison = _comparison(table, options, part_of(progress, 0.3, 0.5))
    network = model.build_network(table)
    communities = model.find_communities(network, options.weight, options.resolution, options.seed)
    statistics = model.network_statistics(network, options.seed, part_of(progress, 0.5, 0.8))
    parts = statistics_by_dataset(table, options.seed, part_of(progress, 0.8, 1))
    if options.out:
        write_network(options.out, table, network, communities)

    notes = [DEMO_MARK] if table.demo else []
    notes += report.data_notes(table) + report.statistics_notes(statistics)
    notes += [f"{d.name}: {note}" for d in table.datasets for note in problem_count_note(d)]
    fields = {
        **_statistics_fields(statistics),
        "modularity": communities.modularity,
        "communities": [
            [network.words[word] for word in members] for members in communities.members
        ],
        "community_names": communities.names,
        "hubs": [network.words[word] for word in network.hubs()],
        "materials": len(table.materials),
        "datasets": [
            {"name": part.name, "materials": len(part.materials), **_statistics_fields(own)}
            for part, own in zip(table.parts, parts, strict=True)
        ],
        "changes": {each.raw: each.words for each in table.changes if each.action != "kept"},
        "cut": table.cut,
        "weight": options.weight,
        "resolution": options.resolution,
        "demo": table.demo,
        "notes": notes,
    }
    lines = [report.network_sentence(table, network, communities), *notes]
    wide = [report.datasets_table(table), report.statistics_table(table, statistics, parts)]
    # A line for each figure, as a terminal is too narrow for a column each.
    tables = [each.turned(each.title) for each in wide]
    tables.append(report.shared_hubs_table(table) if parts else report.hubs_table(table))
    if comparison:
        fields["language"] = _language_fields(comparison)
        corpus = comparison.corpus
        lines.append(
            f"{report.language_sentence(comparison)} {corpus.credit} {corpus.terms}".strip()
        )
        language = report.language_table(table, comparison)
        tables.append(language.turned(language.title))
    groups = [
        f"{number}. {'; '.join(words)}"
        for number, words in enumerate(fields["communities"], start=1)
        if len(words) > 1
    ]
    if groups:
        groups.insert(0, f"Communities (modularity {communities.modularity:.3f}):")
    return fields, "\n\n".join(["\n".join(lines), *map(aligned, tables), "\n".join(groups)]).strip()


def _tag_table(options: Namespace, progress: Progress) -> model.TagTable:
    datasets = load_several(options, part_of(progress, 0, 0.2))
    tag_options = model.TagOptions(clean=not options.raw, cut=options.cut)
    table = model.tag_table(datasets, tag_options, part_of(progress, 0.2, 0.3))
    if options.cut is not None and table.cut is None:
        raise InputError(f"{options.data[0]}: --cut is for ratings, and these are tags already.")
    return table


def _comparison(
    table: model.TagTable, options: Namespace, progress: Progress
) -> model.LanguageComparison | None:
    if options.language is None:
        return None
    if options.language == BROWN.name and not Path(options.language).is_file():
        corpus = model.load_brown_corpus(part_of(progress, 0, 0.5))
    else:
        corpus = model.read_corpus(Path(options.language))
    return model.compare_with_language(table, corpus, options.window, part_of(progress, 0.5, 1))


def _statistics_fields(statistics: model.NetworkStatistics) -> dict[str, Any]:
    fields = asdict(statistics)
    del fields["complete"]
    for name in ("mean_degree", "mean_weighted_degree", "density"):
        fields[name] = getattr(statistics, name)
    if law := statistics.power_law:
        fields["power_law"] |= {"rejected": law.rejected, "better": law.better}
    return fields


def _language_fields(comparison: model.LanguageComparison) -> dict[str, Any]:
    both = {"text": comparison.language_statistics, "odor": comparison.odor_statistics}
    return {
        "corpus": comparison.corpus.name,
        "window": comparison.window,
        "shared_links": comparison.shared_links,
        "eigenvalue_similarity": comparison.eigenvalue_similarity,
        **{
            name: {
                key: value
                for key, value in _statistics_fields(statistics).items()
                if value is not None
            }
            for name, statistics in both.items()
        },
    }
