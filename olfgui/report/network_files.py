"""A network as a file for Gephi, Cytoscape or a spreadsheet."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from xml.sax.saxutils import escape

from olfgui.model.errors import InputError
from olfgui.model.files import write_text
from olfgui.model.network import Communities, Network, TagTable
from olfgui.model.stats.arrays import Floats
from olfgui.model.turns import give_way
from olfgui.report.network_lists import links_table, sourced, with_grouping
from olfgui.report.spreadsheet import write_csv
from olfgui.report.table import DEMO_MARK, Column, Table

NETWORK_FORMATS = {".graphml": "GraphML", ".gexf": "GEXF", ".csv": "CSV list of links"}
_GEXF = "http://www.gexf.net/1.2draft"
_WORD_FIELDS = {"materials": "long", "community": "long", "community_name": "string"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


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
    if path.suffix.lower() not in NETWORK_FORMATS:
        raise InputError(f"{path}: the name must end in one of {', '.join(NETWORK_FORMATS)}.")
    if path.suffix.lower() == ".csv":
        write_csv(path, _edge_list(table, network, positions))
        return
    facts = {"Note": DEMO_MARK} if table.demo else {}
    facts |= with_grouping(sourced(table, "", ()), found).about
    # Line by line: as a tree of elements, a large network takes several hundred megabytes.
    lines = _graphml if path.suffix.lower() == ".graphml" else _gexf
    write_text(path, _xml_document(lines(facts, network, found, positions)))


def _xml_document(lines: Iterator[str]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="utf-8"?>\n'
    for line in lines:
        give_way()
        yield f"{line}\n"


def _edge_list(table: TagTable, network: Network, positions: Floats | None) -> Table:
    links = links_table(table, network)
    titles = ("Source", "Target", "Weight", "Association")  # The first three are Gephi's names.
    columns = [
        replace(each, title=title) for each, title in zip(links.columns, titles, strict=True)
    ]
    if positions is not None:
        for end, words in (("Source", network.sources), ("Target", network.targets)):
            columns += map(Column, (f"{end} x", f"{end} y"), positions[words].T, strict=False)
    return replace(links, columns=columns)


def _graphml(
    facts: Mapping[str, str], network: Network, found: Communities, positions: Floats | None
) -> Iterator[str]:
    def data(values: Mapping[str, object]) -> str:
        return "".join(f'<data key="{key}">{value}</data>' for key, value in values.items())

    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for number, name in enumerate(facts):
        title = _xml(name.lower())
        yield f'<key id="g{number}" for="graph" attr.name="{title}" attr.type="string"/>'
    keys = [("node", name, kind) for name, kind in {"label": "string", **_WORD_FIELDS}.items()]
    keys += [("node", axis, "double") for axis in "xy" if positions is not None]
    for owner, name, kind in [
        *keys,
        ("edge", "weight", "double"),
        ("edge", "association", "double"),
    ]:
        yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>'
    yield '<graph edgedefault="undirected">'
    yield data({f"g{number}": _xml(fact) for number, fact in enumerate(facts.values())})
    for index, (name, fields) in enumerate(_words(network, found)):
        place = {} if positions is None else dict(zip("xy", positions[index].tolist(), strict=True))
        yield f'<node id="{name}">{data({"label": name, **fields, **place})}</node>'
    for ends, weight, association in _links(network):
        yield f"<edge {ends}>{data({'weight': weight, 'association': association})}</edge>"
    yield "</graph></graphml>"


def _gexf(
    facts: Mapping[str, str], network: Network, found: Communities, positions: Floats | None
) -> Iterator[str]:
    def values(fields: Mapping[str, object]) -> str:
        each = (f'<attvalue for="{key}" value="{value}"/>' for key, value in fields.items())
        return f"<attvalues>{''.join(each)}</attvalues>"

    about = _xml("; ".join(f"{name.lower()}: {fact}" for name, fact in facts.items()))
    yield f'<gexf xmlns="{_GEXF}" xmlns:viz="{_GEXF}/viz" version="1.2">'
    yield f'<graph defaultedgetype="undirected" mode="static" name="{about}">'
    for owner, kinds in (("node", _WORD_FIELDS), ("edge", {"association": "double"})):
        yield f'<attributes class="{owner}" mode="static">'
        yield from (f'<attribute id="{k}" title="{k}" type="{kind}"/>' for k, kind in kinds.items())
        yield "</attributes>"
    yield "<nodes>"
    for index, (name, fields) in enumerate(_words(network, found)):
        yield f'<node id="{name}" label="{name}">{values(fields)}'
        if positions is not None:
            yield '<viz:position x="{}" y="{}" z="0.0"/>'.format(*positions[index].tolist())
        yield "</node>"
    yield "</nodes><edges>"
    for number, (ends, weight, association) in enumerate(_links(network)):
        yield f'<edge id="{number}" {ends} weight="{weight}">'
        yield f"{values({'association': association})}</edge>"
    yield "</edges></graph></gexf>"


def _words(network: Network, found: Communities) -> Iterator[tuple[str, dict[str, object]]]:
    columns = network.words, network.frequencies.tolist(), found.labels.tolist()
    for word, materials, label in zip(*columns, strict=True):
        fields = materials, label, _xml(found.names[label])
        yield _xml(word), dict(zip(_WORD_FIELDS, fields, strict=True))


def _links(network: Network) -> Iterator[tuple[str, float, float]]:
    names = list(map(_xml, network.words))
    columns = network.sources, network.targets, network.counts, network.association
    for source, target, count, association in zip(*columns, strict=True):
        yield f'source="{names[source]}" target="{names[target]}"', float(count), float(association)


def _xml(text: str) -> str:
    """XML cannot hold control characters at all, so they are spelled out."""
    spelled = _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], text)
    return escape(spelled, {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"})
