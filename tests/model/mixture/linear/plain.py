"""The paper's problems word for word, in its own layout: a column for each compound and odor."""

import numpy as np


def like_the_papers(count, descriptors, odors, seed=0):
    """Profiles that are a linear map of 18 correlated features, and odors of 30 compounds each."""
    random = np.random.default_rng(seed)
    mapping = np.geomspace(1, 0.02, 18)[:, None] * random.normal(size=(18, descriptors))
    features = random.standard_t(6, (count, 18)) @ (np.eye(18) + 0.1 * random.normal(size=(18, 18)))
    dictionary = features @ mapping
    amounts = random.lognormal(0, 1, (odors, 30))
    amounts /= np.linalg.norm(amounts, axis=1, keepdims=True)
    parts = dictionary[random.integers(count, size=amounts.shape)]
    return dictionary, np.einsum("oc,ocd->od", amounts, parts)


def plain_cancellation(dictionary, odors, mu, whites=False):
    import cvxpy as cp

    weights = cp.Variable((len(dictionary), len(odors)), nonneg=True)
    left = odors.T + dictionary.T @ weights
    if whites:
        left -= np.ones((odors.shape[1], 1)) @ cp.Variable((1, len(odors)))
    objective = cp.sum_squares(left) / 2 + mu * cp.sum(cp.norm(weights, 2, axis=1))
    return cp.Problem(cp.Minimize(objective)).solve(solver=cp.CLARABEL)


def plain_filter(dictionary, odor, target, mu, costs):
    import cvxpy as cp

    weights = cp.Variable(len(dictionary), nonneg=True)
    objective = cp.sum_squares(odor + dictionary.T @ weights - target) + mu * costs @ weights
    return cp.Problem(cp.Minimize(objective)).solve(solver=cp.CLARABEL)
