"""Tag sets and networks for tests and the benchmark."""

import networkx as nx
import numpy as np

from olfgui.model.data.reading import Choices, Document, build_dataset
from olfgui.model.network import OdorNetwork, TagOptions, build_network, tag_table

RAW = TagOptions(clean=False)


def dataset_from(text, name="tags", **choices):
    return build_dataset(Document.pasted(text, name), Choices(**choices))


def tagged(*cells, name="tags"):
    rows = "".join(f"m{row}\t{cell}\n" for row, cell in enumerate(cells))
    return dataset_from("name\ttags\n" + rows, name, separator="tab")


def words_by_material(table):
    return {name: set(table.words_of(row)) for row, name in enumerate(table.materials)}


def random_tags(seed, materials, words, mean_tags=3):
    """Lists of words from five families, a few words common and most rare. All are used."""
    rng = np.random.default_rng(seed)
    popularity = 1 / (np.arange(words) + 4.0) ** 1.2
    sizes = rng.geometric(1 / mean_tags, materials)
    drawn = rng.choice(words, sizes.sum(), p=popularity / popularity.sum())
    family = np.repeat(rng.integers(5, size=materials), sizes)
    drawn = np.where(rng.random(len(drawn)) < 0.6, drawn - drawn % 5 + family, drawn) % words
    drawn[rng.choice(len(drawn), words, replace=False)] = np.arange(words)
    return [[f"w{word}" for word in own] for own in np.split(drawn, np.cumsum(sizes)[:-1])]


def random_table(seed, materials=150, words=70):
    return tag_table([tagged(*map(";".join, random_tags(seed, materials, words)))], RAW)


def random_network(seed, materials=150, words=70):
    return build_network(random_table(seed, materials, words))


def from_networkx(graph):
    links = np.array(sorted(map(sorted, graph.edges)), np.int64).reshape(-1, 2)
    ones = np.ones(len(graph) + len(links), np.int64)
    return OdorNetwork(
        tuple(map(str, graph)), ones[: len(graph)], *links.T.copy(), ones[len(graph) :]
    )


def as_networkx(network, kind="count"):
    graph = nx.empty_graph(len(network.words))
    links = network.sources.tolist(), network.targets.tolist(), network.weights(kind).tolist()
    graph.add_weighted_edges_from(zip(*links, strict=True))
    return graph
