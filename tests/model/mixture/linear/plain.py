"""Made-up dictionaries, and the objectives of the problems as they are stated in cvxpy."""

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


def plain_cancellation(*given):
    from olfgui.model.mixture.linear.convex import cancellation

    return cancellation(*given).solve(solver="CLARABEL")


def plain_filter(*given):
    from olfgui.model.mixture.linear.convex import filtering

    return filtering(*given).solve(solver="CLARABEL")
