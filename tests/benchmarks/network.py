"""The statistics, communities and layout of raw goodscents beside plain networkx, and the peak
memory with ten times the materials and words. It needs the catalogue's goodscents.

python -m tests.benchmarks.network [--graphs N]
"""

import argparse
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import networkx as nx
import numpy as np

from olfgui.model import network as model
from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.data.reading import read_dataset
from olfgui.model.network.statistics import RANDOM_GRAPHS
from olfgui.model.stats.parallel import limit_library_threads, thread_count
from tests.model.network.networks import RAW, as_networkx

TIMES_LARGER = 10


def timed(work, *arguments):
    start = perf_counter()
    result = work(*arguments)
    return perf_counter() - start, result


def picture(network):
    found = model.find_communities(network)
    model.lay_out(network, found.labels)
    return found.modularity


def networkx_figures(graph):
    """All but the random graphs. networkx has no power-law test, so it is spared that."""
    largest = graph.subgraph(max(nx.connected_components(graph), key=len)).copy()
    nx.diameter(largest)
    nx.average_shortest_path_length(largest)
    nx.degree_assortativity_coefficient(graph)
    nx.spring_layout(graph, seed=0)
    groups = nx.community.louvain_communities(graph, seed=0)
    return nx.average_clustering(graph), nx.community.modularity(graph, groups)


def networkx_random(graph, count):
    size = len(graph), graph.number_of_edges()
    return np.mean([nx.average_clustering(nx.gnm_random_graph(*size, s)) for s in range(count)])


def write_larger(table, path):
    """Copies with words of their own. One word in ten is lent by another copy, to join them."""
    rng = np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as file:
        file.write("name\ttags\n")
        for copy in range(TIMES_LARGER):
            for row in range(len(table.materials)):
                words = table.words_of(row)
                tags = [f"{word} {copy}" for word in words]
                tags += [f"{w} {rng.integers(TIMES_LARGER)}" for w in words if rng.random() < 0.1]
                file.write(f"material {copy}-{row}\t{';'.join(tags)}\n")


def whole_run(path):
    """From the file to the last figure. It runs in a fresh process, whose peak is its own."""
    limit_library_threads()
    table = model.tag_table([read_dataset(path)], RAW)
    network = model.build_network(table)
    picture(network)
    figures = model.network_statistics(network)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return len(table.materials), figures, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", type=int, default=50, help="random graphs for networkx to make")
    graphs = parser.parse_args().graphs
    limit_library_threads()
    table = model.tag_table([load_public(catalogue()["goodscents"])], RAW)
    network = model.build_network(table)
    graph = as_networkx(network)
    print(f"{len(graph):,} words, {graph.number_of_edges():,} links, {thread_count()} threads")

    # Compiling and importing are left out on both sides.
    picture(network)
    model.network_statistics(network)
    networkx_figures(nx.path_graph(500))
    drawing, modularity = timed(picture, network)
    measuring, figures = timed(model.network_statistics, network)
    fixed, (clustering, peer_modularity) = timed(networkx_figures, graph)
    sampled, random_clustering = timed(networkx_random, graph, graphs)
    ours, peer = drawing + measuring, fixed + sampled * RANDOM_GRAPHS / graphs
    print(f"olfgui    {ours:7.2f} s, the picture after {drawing:.2f} s")
    print(f"networkx  {peer:7.2f} s, with {graphs} random graphs scaled to {RANDOM_GRAPHS:,}")
    print(f"ratio     {peer / ours:7.0f}×")
    for name, own, theirs in (
        ("clustering", figures.clustering, clustering),
        ("random clustering", figures.random_clustering, random_clustering),
        ("modularity", modularity, peer_modularity),
    ):
        print(f"{name}: {own:.4f}, networkx {theirs:.4f}")

    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as process:
        write_larger(table, path := Path(folder, "larger.tsv"))
        seconds, (materials, figures, peak) = timed(process.submit(whole_run, path).result)
    print(
        f"{materials:,} materials, {figures.nodes:,} words, {figures.edges:,} links, read from a "
        f"file: {seconds:.1f} s, peak memory {peak:,.0f} MB"
    )


if __name__ == "__main__":
    main()
