import math

import networkx as nx
import numpy as np
import pytest

from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.network import (
    build_network,
    find_communities,
    kernels,
    network_statistics,
    split_community,
    tag_table,
)
from olfgui.model.network.diagram import warm_up
from olfgui.model.network.statistics import exact_statistics, iter_statistics
from olfgui.model.progress import Cancelled
from tests.model.network.networks import RAW, as_networkx, from_networkx, random_network


@pytest.mark.parametrize(("seed", "words"), [(0, 20), (1, 63), (2, 64), (3, 65), (4, 200)])
def test_figures_equal_those_of_networkx(seed, words):
    network = random_network(seed, 2 * words, words)
    found, graph = exact_statistics(network), as_networkx(network)
    largest = graph.subgraph(max(nx.connected_components(graph), key=len)).copy()
    assert (found.nodes, found.edges) == (words, graph.number_of_edges())
    assert found.weighted_edges == graph.size("weight")
    assert found.components == nx.number_connected_components(graph)
    assert found.diameter == nx.diameter(largest)
    assert found.path_length == pytest.approx(nx.average_shortest_path_length(largest))
    assert found.density == pytest.approx(nx.density(graph))
    assert found.clustering == pytest.approx(nx.average_clustering(graph))
    assert found.assortativity == pytest.approx(nx.degree_assortativity_coefficient(graph))


def test_networks_with_no_links_or_all_links():
    for size in (1, 3):
        network = from_networkx(nx.empty_graph(size))
        found = network_statistics(network)
        assert found.clustering == found.random_clustering == 0 and math.isnan(found.diameter)
        assert find_communities(network).labels.tolist() == list(range(size))
    full = network_statistics(from_networkx(nx.complete_graph(60)))
    assert full.clustering == full.random_clustering == full.random_p == full.diameter == 1
    assert math.isnan(full.assortativity) and math.isnan(full.clustering_z)
    assert full.power_law is None


def test_random_graphs_are_simple_and_uniform():
    rng, (sources, targets) = np.random.default_rng(0), np.empty((2, 4), np.int64)
    seen = np.zeros((5, 5))
    for _ in range(4000):
        kernels.draw_random_links(kernels.empty_rows(5), sources, targets, rng)
        seen[sources, targets] += 1
    assert seen.sum() == 4 * 4000
    assert seen[np.triu_indices(5, 1)] == pytest.approx(1600, abs=120)


def test_random_clustering_agrees_with_networkx():
    found = network_statistics(from_networkx(nx.gnm_random_graph(30, 50, seed=0)))
    peer = [nx.average_clustering(nx.gnm_random_graph(30, 50, seed=s)) for s in range(1000)]
    assert found.random_clustering == pytest.approx(np.mean(peer), abs=0.15 * np.std(peer))
    assert found.random_clustering_sd == pytest.approx(np.std(peer), rel=0.12)


def test_results_depend_on_the_seed_and_not_on_threads(monkeypatch):
    network, results = random_network(0), []
    for threads in "13":
        monkeypatch.setenv("OLFGUI_THREADS", threads)
        results.append(
            (network_statistics(network, 5), find_communities(network, seed=5).labels.tolist())
        )
    assert results[0] == results[1]
    assert network_statistics(network, 6).random_clustering != results[0][0].random_clustering


def test_statistics_fill_in_and_can_be_stopped():
    steps = list(iter_statistics(random_network(0)))
    missing = [sum(value is None for value in vars(step).values()) for step in steps]
    assert missing == sorted(set(missing), reverse=True) and missing[-1] == 0
    assert [step.complete for step in steps].index(True) == len(steps) - 1

    def stop(fraction, activity):
        if fraction > 0.3:
            raise Cancelled

    for work in (warm_up, lambda progress: network_statistics(random_network(0), 0, progress)):
        with pytest.raises(Cancelled):
            work(stop)


@pytest.mark.parametrize("kind", ["count", "association"])
@pytest.mark.parametrize(("seed", "resolution"), [(0, 1), (1, 1), (2, 0.6), (3, 2)])
def test_communities_are_as_good_as_those_of_networkx(seed, resolution, kind):
    network = random_network(seed, 300, 120)
    found, graph = find_communities(network, kind, resolution, seed), as_networkx(network, kind)
    groups = [set(members.tolist()) for members in found.members]
    assert found.modularity == pytest.approx(nx.community.modularity(graph, groups))
    peer = nx.community.louvain_communities(graph, resolution=resolution, seed=seed)
    ours, theirs = (
        nx.community.modularity(graph, g, resolution=resolution) for g in (groups, peer)
    )
    assert ours > theirs - 0.003
    assert all(nx.is_connected(graph.subgraph(group)) for group in groups)
    assert list(map(len, groups)) == sorted(np.bincount(found.labels), reverse=True)
    for name, group in zip(found.names, groups, strict=True):
        assert name.split(" · ")[0] == network.words[min(group)]


def test_splitting_finds_cliques_that_the_whole_network_hides():
    network = from_networkx(nx.ring_of_cliques(40, 4))
    found = find_communities(network)
    cliques = len(found.members[0]) // 4
    split = split_community(network, found, 0)
    assert cliques > 1 and len(split.names) == len(found.names) + cliques - 1
    assert {tuple(each) for each in found.members[1:]} < {tuple(each) for each in split.members}
    again = split_community(network, split, len(split.names) - 1)
    assert again.labels.tolist() == split.labels.tolist()


def test_raw_public_sets(real_data):
    flavornet, goodscents = (
        exact_statistics(build_network(tag_table([load_public(catalogue()[name])], RAW)))
        for name in ("flavornet", "goodscents")
    )
    assert (flavornet.nodes, flavornet.edges, flavornet.weighted_edges) == (195, 479, 693)
    assert (round(flavornet.clustering, 3), round(flavornet.assortativity, 3)) == (0.353, -0.116)
    assert (goodscents.nodes, goodscents.edges) == (667, 13_918)
