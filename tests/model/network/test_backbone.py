import networkx as nx
import numpy as np
import pytest

from olfgui.model.network.layout import LINKS_PER_WORD, MIN_BACKBONE_LINKS, backbone


def random_network(seed, words=80, density=0.15):
    random = np.random.default_rng(seed)
    sources, targets = np.nonzero(np.triu(random.random((words, words)) < density, 1))
    weights = random.geometric(0.3, len(sources)).astype(float)
    return sources, targets, weights, random.integers(4, size=words)


def graph(sources, targets, weights, words):
    made = nx.empty_graph(words)
    made.add_weighted_edges_from(zip(sources, targets, weights, strict=True))
    return made


@pytest.mark.parametrize("density", [0.02, 0.1, 0.6])
@pytest.mark.parametrize("seed", range(4))
def test_it_holds_every_piece_and_community_together_with_few_links(seed, density):
    sources, targets, weights, labels = random_network(seed, density=density)
    kept = backbone(sources, targets, weights, labels)
    whole = graph(sources, targets, weights, len(labels))
    thinned = graph(sources[kept], targets[kept], weights[kept], len(labels))
    assert kept.sum() <= LINKS_PER_WORD * len(labels)
    for words in [range(len(labels)), *(np.flatnonzero(labels == each) for each in range(4))]:
        parts = [nx.number_connected_components(g.subgraph(words)) for g in (whole, thinned)]
        assert parts[0] == parts[1]


@pytest.mark.parametrize("seed", range(4))
def test_it_contains_a_maximum_spanning_tree(seed):
    sources, targets, weights, labels = random_network(seed)
    kept = backbone(sources, targets, weights, 0 * labels)
    totals = [
        nx.maximum_spanning_tree(graph(sources[k], targets[k], weights[k], 80)).size("weight")
        for k in (kept, slice(None))
    ]
    assert totals[0] == totals[1]


def test_links_that_stand_out_stay_even_where_they_close_a_ring():
    sources, targets = np.triu_indices(30, 1)
    weights = np.where(targets < 4, 50.0, 1.0)
    assert backbone(sources, targets, weights, np.zeros(30, dtype=int))[targets < 4].all()


def test_a_small_network_keeps_every_link():
    sources, targets = np.triu_indices(8, 1)
    assert len(sources) <= MIN_BACKBONE_LINKS
    assert backbone(sources, targets, np.ones(len(sources)), np.arange(8) % 2).all()
