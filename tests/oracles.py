"""The paper's method, plainly, on scikit-learn: the tests' oracle and the benchmarks' peer."""

import warnings

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNetCV, LassoCV, Ridge
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import KFold

ALPHAS = [0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100]


def fit(regressor, x, y, **options):
    if regressor == "ridge":
        return _ridge(x, y)
    if regressor == "lasso":
        model = LassoCV(alphas=[*ALPHAS, 200, 400], cv=10, **options)
    else:
        model = ElasticNetCV(alphas=ALPHAS, l1_ratio=[0.1, 0.2, 0.5, 0.7, 0.9], cv=10, **options)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(x, y)


def _ridge(x, y):
    def fitted(alpha, rows):  # The paper's penalty is on the mean loss, Ridge's on the sum.
        return Ridge(2 * len(rows) * alpha).fit(x[rows], y[rows])

    def error(alpha):
        folds = KFold(10).split(x)
        return sum(np.mean((fitted(alpha, a).predict(x[b]) - y[b]) ** 2) for a, b in folds)

    return fitted(min(ALPHAS, key=error), np.arange(len(x)))


def pearson(predicted, measured):
    constant = np.ptp(predicted) == 0 or np.ptp(measured) == 0
    return 0.0 if constant else np.corrcoef(predicted, measured)[0, 1]


def split_scores(regressor, values, centers, split, **options):
    """r of each descriptor on the split's test rows, NaN for the centers."""
    train, test, centers = values[split.train], values[split.test], sorted(centers)
    r = np.full(values.shape[1], np.nan)
    for target in np.delete(np.arange(len(r)), centers):
        model = fit(regressor, train[:, centers], train[:, target], **options)
        r[target] = pearson(model.predict(test[:, centers]), test[:, target])
    return r


def frequencies(values, k, clusterer, seeds):
    counts = np.zeros(values.shape[1], dtype=int)
    for seed in seeds:
        if clusterer == "kmeans":
            centers = KMeans(k, n_init=1, random_state=seed).fit(values.T).cluster_centers_
        else:
            mixture = GaussianMixture(k, covariance_type="spherical", random_state=seed)
            centers = mixture.fit(values.T).means_
        # Rounded, so that of two equally near descriptors the first wins.
        np.add.at(counts, cdist(centers, values.T).round(7).argmin(axis=1), 1)
    return counts
