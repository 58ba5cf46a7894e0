import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from olfgui.model.popd import clustering_kernels
from olfgui.model.popd.clustering import candidate_frequencies, inner_products, select_centers
from tests import oracles


def blobs(seed, dimensions=4, vectors=60):
    rng = np.random.default_rng(seed)
    middles = rng.normal(0, 2, (dimensions, 4))
    return middles[:, rng.integers(4, size=vectors)] + rng.normal(size=(dimensions, vectors))


def settled(values, first):
    gram, gaps = inner_products(values)
    distances, shares = gaps[first].copy(), np.empty((len(first), len(gram)))
    clustering_kernels.fit_kmeans(gram, shares, distances)
    return gram, shares, distances


@pytest.mark.parametrize("seed", range(5))
def test_kmeans_ends_where_scikit_learn_does_from_the_same_start(seed):
    values, first = blobs(seed), [0, 1, 2, 3, 4]
    _, shares, distances = settled(values, first)
    peer = KMeans(5, init=values.T[first], n_init=1, tol=0).fit(values.T)
    assert shares.argmax(axis=0).tolist() == peer.labels_.tolist()
    np.testing.assert_allclose(distances, peer.transform(values.T).T ** 2, atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_mixture_ends_where_scikit_learn_does_from_the_same_start(seed):
    values = blobs(seed)
    gram, shares, distances = settled(values, [0, 1, 2])
    sizes = shares.sum(axis=1)
    peer = GaussianMixture(
        3,
        covariance_type="spherical",
        weights_init=sizes / sizes.sum(),
        means_init=shares @ values.T / sizes[:, None],
        precisions_init=1 / ((shares * distances).sum(axis=1) / sizes / len(values) + 1e-6),
    ).fit(values.T)
    clustering_kernels.fit_mixture(gram, len(values), 1e-6, shares, distances)
    np.testing.assert_allclose(distances, cdist(peer.means_, values.T) ** 2, atol=1e-6)


@pytest.mark.parametrize("clusterer", ["kmeans", "gmm"])
def test_candidates_are_as_frequent_as_with_scikit_learn(clusterer):
    values = blobs(1, dimensions=12, vectors=25)
    ours = candidate_frequencies(values, 6, clusterer, 2000, seed=0)
    assert ours.sum() == 6 * 2000
    peer = oracles.frequencies(values, 6, clusterer, range(300))
    np.testing.assert_allclose(ours / 2000, peer / 300, atol=0.1)  # 3.3 standard errors


def test_more_clusters_than_distinct_descriptors():
    values = blobs(0, vectors=3).repeat(3, axis=1)
    for clusterer in ("kmeans", "gmm"):
        counts = candidate_frequencies(values, 5, clusterer, 50, seed=0)
        assert counts.sum() == 250
        assert np.flatnonzero(counts).tolist() == [0, 3, 6]


def test_centers_cc_and_acc_by_hand():
    frequencies = np.array([40, 30, 20, 10, 0])
    correlations = np.eye(5)
    correlations[0, 1] = correlations[1, 0] = 0.9
    centers = select_centers(frequencies, correlations, k=2, ct=0.8)
    assert (centers.columns, centers.cc, centers.acc) == ((0, 2), 0.6, 0.9)
    assert select_centers(frequencies, correlations, k=2, ct=0.95).columns == (0, 1)
    # The last descriptor was never a candidate, so only three can be had.
    assert select_centers(frequencies, correlations, k=4, ct=0.8).columns == (0, 2, 3)
