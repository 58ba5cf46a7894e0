import csv
import re
from dataclasses import replace
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest

from olfgui.model import network as model
from olfgui.model.data.demo import demo_panel
from olfgui.model.network.statistics import iter_statistics, statistics_by_dataset
from olfgui.report import network as report
from olfgui.report.network_files import NETWORK_FORMATS, write_network
from olfgui.report.spreadsheet import write_workbook
from olfgui.report.table import DEMO_MARK
from tests.model.network.networks import RAW, random_table, tagged


def analyzed(table):
    network = model.build_network(table)
    return table, network, model.find_communities(network)


def cells(table):
    return {column.title: list(column.cells) for column in table.columns}


def test_tables_of_merged_datasets():
    first = tagged("rose;green", "rose;pine;green", name="A")
    table = model.tag_table([first, tagged("rose;musk", name="B")])
    found = cells(report.datasets_table(table))
    assert (found["Materials"], found["Words"]) == ([2, 1, 2], [3, 2, 4])
    assert found["Words per material"] == [2.5, 2, 3]
    assert found["Sparseness (%)"] == pytest.approx([100 / 6, 0, 25])
    figures = model.network_statistics(model.build_network(table))
    found = cells(report.statistics_table(table, figures, statistics_by_dataset(table)))
    assert (found["Dataset"][:2], found["Total weight"]) == (["A", "B"], [4, 1, 6])
    shared = cells(report.shared_hubs_table(table))
    assert (shared["Hub"][0], shared["Datasets"]) == ("rose", [2, 1, 1, 1])
    behind = cells(report.materials_table(table, [table.words.index("musk")]))
    assert behind == {"Material": ["m0"], "Words": ["green; rose; musk"], "Described in": ["A; B"]}


@pytest.mark.parametrize("table", [lambda: random_table(0), lambda: model.tag_table([tagged("a")])])
def test_every_stage_can_be_shown_and_exported(table, tmp_path):
    table, network, found = analyzed(table())
    for figures in iter_statistics(network):
        texts = [report.network_sentence(table, network, found), *report.data_notes(table)]
        texts += report.statistics_notes(figures)
        shown = report.statistics_table(table, figures)
        texts += [column.text(0) for column in shown.columns]
        assert not any("None" in text or "nan" in text for text in texts)
    lists = [
        report.words_table(table, network, found),
        report.links_table(table, network),
        report.communities_table(table, found),
        report.changes_table(table),
    ]
    sizes = [len(table.words), len(network.counts), len(found.names), len(table.changes)]
    assert [each.row_count for each in lists] == sizes
    write_workbook(tmp_path / "all.xlsx", [shown, report.hubs_table(table), *lists])


def test_the_fitted_curves_start_on_the_data_and_the_rival_is_named():
    _, network, _ = analyzed(random_table(1, 400, 150))
    figures = model.network_statistics(network)
    plot = report.degree_plot(network, figures)
    assert plot.shares[0] == 1 and len(plot.curves) == 2
    for degrees, shares in plot.curves.values():
        assert shares[0] == pytest.approx(plot.shares[plot.degrees == degrees[0]][0])
        assert (np.diff(shares) < 0).all()
    for ratio_p, said in ((0.5, "fits as well"), (0.01, "fits better")):
        law = replace(figures.power_law, ratio=-1.0, ratio_p=ratio_p)
        assert said in report.power_law_sentence(replace(figures, power_law=law))


@pytest.mark.parametrize(("suffix", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_graph_files_keep_words_weights_and_positions(tmp_path, suffix, read):
    table = model.tag_table([tagged("<b>&;süß", "<b>&;süß;=1+1", "007")], RAW)
    positions, path = np.arange(8.0).reshape(4, 2), tmp_path / f"a.{suffix}"
    write_network(path, *analyzed(table), positions)
    graph = read(path)
    graph = nx.relabel_nodes(graph, dict(graph.nodes(data="label")))
    assert set(graph) == {"<b>&", "süß", "=1+1", "007"}
    assert graph.edges["<b>&", "süß"]["weight"] == 2 and graph.size("weight") == 4
    node = graph.nodes[table.words[1]]
    assert node["y"] == 3


def test_graph_files_keep_the_rules_of_their_schemas(tmp_path):
    words = "black currant;black_currant;black_currant:0;<b>;玫瑰;роза"
    table = model.tag_table([tagged(words)], RAW)
    for suffix in ("graphml", "gexf"):
        write_network(tmp_path / f"a.{suffix}", *analyzed(table), np.ones((6, 2)))
    ids = [
        node.get("id") for node in ElementTree.parse(tmp_path / "a.graphml").iterfind(".//{*}node")
    ]
    assert len(set(ids)) == 6 and all(re.fullmatch(r"[\w.:-]+", each) for each in ids)  # NMTOKEN
    keys = ElementTree.parse(tmp_path / "a.graphml").iterfind("{*}key")
    assert all(re.fullmatch(r"[\w.:-]+", key.get("attr.name")) for key in keys)
    gexf = ElementTree.parse(tmp_path / "a.gexf").getroot()
    assert [child.tag.rpartition("}")[2] for child in gexf] == ["meta", "graph"]
    assert set(gexf[1].attrib) == {"defaultedgetype", "mode"}
    positions = gexf.iter("{http://www.gexf.net/1.2draft}position")
    assert [float(each.get("y")) for each in positions] == [-1] * 6  # Gephi's y runs upwards.


def test_a_network_as_a_networkx_graph():
    graph = model.build_network(
        model.tag_table([tagged("rose;pine", "rose", "musk")])
    ).to_networkx()
    assert dict(graph.nodes(data="materials")) == {"rose": 2, "pine": 1, "musk": 1}
    assert list(graph.edges) == [("rose", "pine")]
    assert graph.edges["rose", "pine"] == pytest.approx({"weight": 1, "association": 0.5**0.5})


def test_the_list_of_links_holds_no_formula(tmp_path):
    table = model.tag_table([tagged("=1+1;rose", "rose")], RAW)
    write_network(tmp_path / "a.csv", *analyzed(table))
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert (row["Source"], row["Target"], row["Weight"]) == ("rose", "'=1+1", "1")


@pytest.mark.parametrize("suffix", NETWORK_FORMATS)
def test_demo_files_are_marked(tmp_path, suffix):
    write_network(tmp_path / f"a{suffix}", *analyzed(model.tag_table([demo_panel()])))
    assert DEMO_MARK in (tmp_path / f"a{suffix}").read_text("utf-8")
