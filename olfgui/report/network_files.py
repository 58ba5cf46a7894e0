"""A network as a file for Gephi, Cytoscape or a spreadsheet."""

import re
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from olfgui.model.errors import InputError
from olfgui.model.files import write_file
from olfgui.model.network import Communities, OdorNetwork, TagTable
from olfgui.model.stats.arrays import Floats
from olfgui.report.network import communities_table, links_table
from olfgui.report.spreadsheet import write_csv
from olfgui.report.table import DEMO_MARK, Column, Table

if TYPE_CHECKING:
    import networkx as nx

NETWORK_FORMATS = {".graphml": "GraphML", ".gexf": "GEXF", ".csv": "CSV list of links"}
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_GRAPHML_NAME = re.compile("[^A-Za-z0-9À-ÖØ-öø-ÿ._-]")


def write_network(
    path: Path,
    table: TagTable,
    network: OdorNetwork,
    communities: Communities,
    positions: Floats | None = None,
) -> None:
    """Write GraphML, GEXF or CSV, as the name's ending says. A link's `weight` is its count.

    `positions` has x and y for each word, with y downwards. CSV lists only the links.
    """
    suffix = path.suffix.lower()
    if suffix not in NETWORK_FORMATS:
        raise InputError(f"{path}: the name must end in one of {', '.join(NETWORK_FORMATS)}.")
    if suffix == ".csv":
        write_csv(path, _edge_list(table, network, positions))
        return
    graph = replace(network, words=_node_ids(network.words, suffix)).to_networkx()
    for word, (_, node) in enumerate(graph.nodes(data=True)):
        community = int(communities.labels[word])
        node["label"] = _xml_safe(network.words[word])
        node["community"] = community
        node["community_name"] = _xml_safe(communities.names[community])
        if positions is not None:
            node["x"], node["y"] = positions[word].tolist()
    about = {"Note": DEMO_MARK} if table.demo else {}
    about |= communities_table(table, communities).about
    for name, fact in about.items():
        graph.graph[_NOT_IN_GRAPHML_NAME.sub("_", name.lower())] = _xml_safe(fact)
    write_file(path, _graphml(graph) if suffix == ".graphml" else _gexf(graph))


def _node_ids(words: Sequence[str], suffix: str) -> tuple[str, ...]:
    """The word itself, or where the format forbids that, a likeness with the word's number."""
    forbidden = _NOT_IN_GRAPHML_NAME if suffix == ".graphml" else _NOT_XML
    return tuple(
        f"{forbidden.sub('_', word)}:{index}" if forbidden.search(word) or ":" in word else word
        for index, word in enumerate(words)
    )


def _xml_safe(text: str) -> str:
    """XML cannot hold control characters, so they are spelled out."""
    return _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], text)


def _graphml(graph: nx.Graph) -> bytes:
    import networkx as nx

    nx.write_graphml_xml(graph, file := BytesIO(), prettyprint=False)
    return file.getvalue()


def _gexf(graph: nx.Graph) -> bytes:
    from networkx.readwrite.gexf import GEXFWriter

    graph.graph["description"] = "; ".join(f"{name}: {fact}" for name, fact in graph.graph.items())
    for _, node in graph.nodes(data=True):
        if "x" in node:  # Gephi's y runs upwards.
            node["viz"] = {"position": {"x": node["x"], "y": -node["y"], "z": 0.0}}
    writer = GEXFWriter(graph, prettyprint=False)
    del writer.graph_element.attrib["name"]  # networkx always writes one. The schema has none.
    # The schema has `position` in its main namespace, and Gephi reads it in either.
    for position in writer.xml.iter(f"{{{writer.NS_VIZ}}}position"):
        position.tag = "position"
    writer.write(file := BytesIO())
    return file.getvalue()


def _edge_list(table: TagTable, network: OdorNetwork, positions: Floats | None) -> Table:
    links = links_table(table, network)
    titles = ("Source", "Target", "Weight", "Association")  # The first three are Gephi's names.
    columns = [
        replace(each, title=title) for each, title in zip(links.columns, titles, strict=True)
    ]
    if positions is not None:
        for end, words in (("Source", network.sources), ("Target", network.targets)):
            columns += map(Column, (f"{end} x", f"{end} y"), positions[words].T, strict=False)
    return replace(links, columns=columns)
