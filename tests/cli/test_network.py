import networkx as nx
import pytest

from olfgui.cli.main import run
from tests.model.network.networks import random_tags


@pytest.fixture
def tags(tmp_path):
    rows = [f"m{row},{';'.join(own)}\n" for row, own in enumerate(random_tags(0, 120, 40))]
    (tmp_path / "tags.csv").write_text("name,tags\n" + "".join(rows))
    return tmp_path / "tags.csv"


def test_the_keys_describe_the_exported_graph(command, tags, tmp_path):
    found = command("network", tags, "--out", tmp_path / "g.graphml")
    graph = nx.read_graphml(tmp_path / "g.graphml")
    expected = {
        "nodes": 40,
        "edges": graph.number_of_edges(),
        "weighted_edges": graph.size("weight"),
        "clustering": nx.average_clustering(graph),
        "assortativity": nx.degree_assortativity_coefficient(graph),
        "modularity": nx.community.modularity(graph, found["communities"]),
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected)
    assert found["random_clustering"] == pytest.approx(nx.density(graph), abs=0.01)
    finer = command("network", tags, "--resolution", "3", "--weight", "association")
    assert len(finer["communities"]) > len(found["communities"])


def test_free_text_under_any_header(command, tmp_path):
    path = tmp_path / "notes.csv"
    path.write_text(
        "id,who,text\n1,Acme,Sweet black currant\n2,Acme,fruit but not sweet\n"
        "3,Bolt,slightly fruity odor of black currant\n4,Bolt,odorless\n"
    )
    found = command("network", path)
    assert (found["materials"], found["nodes"], found["edges"]) == (3, 3, 2)
    raw = command("network", path, "--raw")
    assert (raw["nodes"], raw["edges"], raw["modularity"]) == (4, 0, None)


def test_several_datasets_with_a_cut_and_a_text(command, tags, tmp_path):
    (tmp_path / "text.txt").write_text("A sweet rose. The pine w1 w2.")
    found = command("network", tags, "demo", "--cut", "3,5", "--language", tmp_path / "text.txt")
    assert [each["name"] for each in found["datasets"]] == ["tags", "Demo panel"]
    assert found["cut"] == 3.5 and found["demo"]
    assert found["language"]["text"]["nodes"] == found["language"]["odor"]["nodes"] == 5


def test_output_for_people(tags, capsys):
    assert run(["network", str(tags)]) == 0
    assert capsys.readouterr().out.startswith("The 40 words of 120 materials form")


def test_refusals(refusal, tags, tmp_path):
    assert "above 0" in refusal("network", tags, "--resolution", "0")
    assert "tags already" in refusal("network", tags, "--cut", "2")
    assert "highest is" in refusal("network", "demo", "--cut", "99")
    assert ".graphml" in refusal("network", tags, "--out", tmp_path / "g.png")
    assert "also read" in refusal("network", tags, "--out", tags)
    assert "cannot be written" in refusal("network", tags, "--out", tmp_path / "no/g.gexf")
    assert "none.txt" in refusal("network", tags, "--language", tmp_path / "none.txt")
    assert "--language" in refusal("network", tags, "--window", "3")


def test_flavornet_against_the_brown_corpus(command, real_data):
    found = command("network", "flavornet", "--language", "brown")["language"]
    assert found["window"] == 2 and found["odor"]["nodes"] > 90
    assert found["text"]["clustering"] < found["odor"]["clustering"] / 3
