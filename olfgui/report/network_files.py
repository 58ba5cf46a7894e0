"""A network as a file for Gephi, Cytoscape or a spreadsheet."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from olfgui.model.errors import InputError
from olfgui.model.files import replacing
from olfgui.model.network import Communities, Network, TagTable
from olfgui.model.stats.arrays import Floats
from olfgui.report.network_lists import links_table, sourced, with_grouping
from olfgui.report.spreadsheet import write_csv
from olfgui.report.table import DEMO_MARK, Column, Table

NETWORK_FORMATS = {".graphml": "GraphML", ".gexf": "GEXF", ".csv": "CSV list of links"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def check_format(path: Path) -> None:
    if path.suffix.lower() not in NETWORK_FORMATS:
        raise InputError(f"{path}: the name must end in one of {', '.join(NETWORK_FORMATS)}.")


def write_network(
    path: Path,
    table: TagTable,
    network: Network,
    found: Communities,
    positions: Floats | None = None,
) -> None:
    """The name's ending chooses the format. `positions` has x and y for each word.

    A link's `weight` is always its count. CSV lists only the links; `words_table` has the words.
    """
    check_format(path)
    if path.suffix.lower() == ".csv":
        write_csv(path, _edge_list(table, network, positions))
        return
    import networkx

    graph = _graph(table, network, found, positions)
    with replacing(path) as draft:
        if path.suffix.lower() == ".graphml":
            networkx.write_graphml_xml(graph, draft)
        else:
            # GEXF has one place for facts about the whole graph, and its own for positions.
            graph.graph = {"name": "; ".join(f"{key}: {fact}" for key, fact in graph.graph.items())}
            for _, node in graph.nodes(data=True):
                if "x" in node:
                    node["viz"] = {"position": {"x": node.pop("x"), "y": node.pop("y"), "z": 0.0}}
            networkx.write_gexf(graph, draft)


def _edge_list(table: TagTable, network: Network, positions: Floats | None) -> Table:
    links = links_table(table, network)
    titles = ("Source", "Target", "Weight", "Association")  # The first three are Gephi's names.
    columns = [
        replace(each, title=title) for each, title in zip(links.columns, titles, strict=True)
    ]
    if positions is not None:
        for end, words in (("Source", network.sources), ("Target", network.targets)):
            columns += map(Column, (f"{end} x", f"{end} y"), positions[words].T)
    return replace(links, columns=columns)


def _graph(table: TagTable, network: Network, found: Communities, positions: Floats | None) -> Any:
    import networkx

    facts = {"Note": DEMO_MARK} if table.demo else {}
    facts |= with_grouping(sourced(table, "", ()), found).about
    graph = networkx.Graph()
    graph.graph.update({name.lower(): _as_xml(fact) for name, fact in facts.items()})
    names = list(map(_as_xml, network.words))
    for index, (name, label) in enumerate(zip(names, found.labels.tolist(), strict=True)):
        graph.add_node(
            name,
            label=name,
            materials=int(network.frequencies[index]),
            community=label,
            community_name=_as_xml(found.names[label]),
        )
        if positions is not None:
            graph.nodes[name].update(zip("xy", positions[index].tolist(), strict=True))
    links = (network.sources, network.targets, network.counts, network.association)
    graph.add_edges_from(
        (names[source], names[target], {"weight": float(count), "association": association})
        for source, target, count, association in zip(*(a.tolist() for a in links), strict=True)
    )
    return graph


def _as_xml(text: str) -> str:
    """XML cannot hold control characters at all, so they are spelled out."""
    return _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], text)
