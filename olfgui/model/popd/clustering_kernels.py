"""K-means and a spherical Gaussian mixture, compiled.

Both need only the inner products of the descriptor vectors, so an iteration costs the same
however many samples and clusters there are, and a slider need not wait for scikit-learn's 1,000
restarts. A cluster's center is held as `shares`: the part that each vector has in it.
"""

import numpy as np

from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.compiled import compiled

MAX_ITERATIONS = 300
LIKELIHOOD_TOLERANCE = 1e-3
# In 144 dimensions nearly every responsibility is below this, and skipping them is what is fast.
NEGLIGIBLE_SHARE = 1e-12


@compiled
def count_candidates(
    gram: Floats,
    gaps: Floats,
    draws: Floats,
    dimensions: int,
    variance_floor: float,
    mixture: bool,
    counts: Ints,
) -> None:
    """Cluster once per row of `draws`, and count how often each vector is nearest a center.

    `gaps` holds the squared distances between the vectors, and `draws` is restarts × clusters ×
    trials of uniform numbers.
    """
    restarts, clusters, _ = draws.shape
    distances = np.empty((clusters, len(gram)))
    shares = np.empty((clusters, len(gram)))
    for restart in range(restarts):
        seed_centers(gaps, draws[restart], distances)
        fit_kmeans(gram, shares, distances)
        if mixture:
            fit_mixture(gram, dimensions, variance_floor, shares, distances)
        for cluster in range(clusters):
            counts[nearest_vector(gram, distances[cluster])] += 1


@compiled
def seed_centers(gaps: Floats, draws: Floats, distances: Floats) -> None:
    """Greedy k-means++. Fills `distances` with each center's squared distance to each vector."""
    vectors = len(gaps)
    nearest = np.empty(vectors)
    cumulative = np.empty(vectors)
    chosen = int(draws[0, 0] * vectors)
    for cluster in range(len(draws)):
        if cluster > 0:
            total = 0.0
            for i in range(vectors):
                total += nearest[i]
                cumulative[i] = total
            lowest = -1.0
            for draw in draws[cluster]:
                trial = 0
                for i in range(vectors - 1):
                    trial += cumulative[i] <= draw * total
                cost = 0.0
                for i in range(vectors):
                    cost += min(nearest[i], gaps[trial, i])
                # Two close neighbors far from the rest tie exactly; the first drawn wins.
                if lowest < 0 or cost < lowest * (1 - 1e-12):
                    lowest, chosen = cost, trial
        for i in range(vectors):
            distances[cluster, i] = gaps[chosen, i]
            nearest[i] = min(nearest[i], gaps[chosen, i]) if cluster > 0 else gaps[chosen, i]


@compiled
def fit_kmeans(gram: Floats, shares: Floats, distances: Floats) -> None:
    """Lloyd's iterations, from the centers that `distances` describes."""
    clusters, vectors = distances.shape
    labels = np.empty(vectors, np.int64)
    best = np.empty(vectors)
    changed = np.empty(clusters, np.int64)
    for iteration in range(MAX_ITERATIONS):
        for i in range(vectors):
            labels[i], best[i] = 0, distances[0, i]
        for cluster in range(1, clusters):
            for i in range(vectors):
                labels[i] = cluster if distances[cluster, i] < best[i] else labels[i]
                best[i] = min(best[i], distances[cluster, i])
        moves = 0
        for cluster in range(clusters):
            changed[cluster] = iteration == 0
            for i in range(vectors):
                share = 1.0 if labels[i] == cluster else 0.0
                changed[cluster] += share != shares[cluster, i]
                shares[cluster, i] = share
            if changed[cluster]:
                move_center(gram, shares[cluster], distances[cluster])
                moves += 1
        if moves == 0:
            return


@compiled
def fit_mixture(
    gram: Floats, dimensions: int, variance_floor: float, shares: Floats, distances: Floats
) -> None:
    """Expectation-maximization with one variance per component, from a K-means solution."""
    clusters, vectors = distances.shape
    peak = np.empty(vectors)
    density = np.empty(vectors)
    members = np.empty(vectors, np.int64)
    below = np.empty(vectors)
    previous = 0.0
    for iteration in range(MAX_ITERATIONS):
        for cluster in range(clusters):
            size, scatter = 1e-15, 0.0
            for i in range(vectors):
                size += shares[cluster, i]
                scatter += shares[cluster, i] * distances[cluster, i]
            variance = scatter / (size * dimensions) + variance_floor
            height = np.log(size / vectors) - 0.5 * dimensions * np.log(variance)
            for i in range(vectors):
                log_share = height - 0.5 * distances[cluster, i] / variance
                shares[cluster, i] = log_share
                peak[i] = max(peak[i], log_share) if cluster > 0 else log_share
        for i in range(vectors):
            density[i] = 0.0
        for cluster in range(clusters):
            # Listed first, or the compiler would take the exponential of every one of them.
            found = 0
            for i in range(vectors):
                members[found], below[found] = i, shares[cluster, i] - peak[i]
                found += below[found] > np.log(NEGLIGIBLE_SHARE)
                shares[cluster, i] = 0.0
            for member in range(found):
                shares[cluster, members[member]] = np.exp(below[member])
                density[members[member]] += shares[cluster, members[member]]
        likelihood = 0.0
        for i in range(vectors):
            likelihood += (peak[i] + np.log(density[i])) / vectors
        for cluster in range(clusters):
            for i in range(vectors):
                shares[cluster, i] /= density[i]
            move_center(gram, shares[cluster], distances[cluster])
        if iteration > 0 and abs(likelihood - previous) < LIKELIHOOD_TOLERANCE:
            return
        previous = likelihood


@compiled
def move_center(gram: Floats, shares: Floats, distances: Floats) -> None:
    """Squared distances from the vectors to their weighted mean. An empty cluster stays put."""
    vectors = len(gram)
    size = 0.0
    for i in range(vectors):
        size += shares[i]
    if size == 0:
        return
    for i in range(vectors):
        distances[i] = 0.0
    for member in range(vectors):
        if shares[member] > 0:
            part = shares[member] / size
            for i in range(vectors):
                distances[i] += part * gram[member, i]
    length = 0.0
    for i in range(vectors):
        length += shares[i] * distances[i]
    for i in range(vectors):
        distances[i] = max(gram[i, i] - 2 * distances[i] + length / size, 0.0)


@compiled
def nearest_vector(gram: Floats, distances: Floats) -> int:
    """The vector nearest a center.

    The two members of a pair are exactly as near. Rounding must not choose between them, or the
    result would depend on the processor: the earlier column wins.
    """
    nearest, least = 0, distances[0]
    for i in range(1, len(distances)):
        if distances[i] < least - 1e-10 * (gram[i, i] + least):
            nearest, least = i, distances[i]
    return nearest
