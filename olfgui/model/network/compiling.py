"""Compiling the kernels ahead of need."""

import numpy as np

from olfgui.model.network.figures import structure
from olfgui.model.network.graph import Network
from olfgui.model.network.grouping import communities
from olfgui.model.progress import Progress, silent


def warm_up(progress: Progress = silent) -> None:
    """Run every kernel on a tiny network. It takes some seconds once per installation."""
    from olfgui.model.network import bitsets, tail_fit

    ones = np.ones(3, np.int64)
    network = Network(("a", "b", "c"), ones, np.array([0, 1]), np.array([1, 2]), ones[:2])
    steps = (
        lambda: communities(network),
        lambda: structure(network),
        lambda: bitsets.random_clustering(3, 2, 1, [0]),
        lambda: tail_fit.simulated_distances(np.arange(1.0, 20), 2.0, 3.0, 1, [0]),
    )
    for index, step in enumerate(steps):
        progress(index / len(steps), "Preparing the odor network")
        step()
