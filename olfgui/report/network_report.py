"""The report of an odor network."""

from collections.abc import Sequence

from olfgui.model.network import Communities, Network, Statistics, TagTable
from olfgui.report import network as parts
from olfgui.report.document import Report
from olfgui.report.table import DEMO_MARK


def network_report(
    table: TagTable,
    network: Network,
    found: Communities,
    figures: Statistics,
    warnings: Sequence[str] = (),
) -> Report:
    notes = [note for note in parts.notes(table, figures) if note != DEMO_MARK]
    tables = [
        parts.communities_table(table, network, found),
        parts.statistics_table(table, figures),
        parts.hubs_table(table),
    ]
    return Report(
        f"Odor network of {table.name}",
        parts.headline(table, network, found),
        [*warnings, *notes],
        tables,
        appendix=[parts.words_table(table, network, found), parts.links_table(table, network)],
    )
