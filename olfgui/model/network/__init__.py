"""From odor words to a network, after Kumar and others, "Understanding the Odour Spaces".

    table = tag_table([dataset])
    network = build_network(table)
    communities = find_communities(network)
    statistics = network_statistics(network)
    graph = network.to_networkx()

`olfgui.report.network` has the sentences and tables, and `olfgui.report.network_files` the files.
"""

from olfgui.model.network.cleaning import WordMerges, match_descriptors
from olfgui.model.network.communities import Communities, find_communities, split_community
from olfgui.model.network.graph import OdorNetwork, build_network
from olfgui.model.network.language import (
    Corpus,
    LanguageComparison,
    compare_with_language,
    load_brown_corpus,
    read_corpus,
)
from olfgui.model.network.layout import NetworkLayout, lay_out
from olfgui.model.network.statistics import NetworkStatistics, network_statistics
from olfgui.model.network.tags import TagOptions, TagTable, tag_table

__all__ = [
    "Communities",
    "Corpus",
    "LanguageComparison",
    "NetworkLayout",
    "NetworkStatistics",
    "OdorNetwork",
    "TagOptions",
    "TagTable",
    "WordMerges",
    "build_network",
    "compare_with_language",
    "find_communities",
    "lay_out",
    "load_brown_corpus",
    "match_descriptors",
    "network_statistics",
    "read_corpus",
    "split_community",
    "tag_table",
]
