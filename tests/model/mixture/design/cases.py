"""Made-up palettes, and slow but independent ways to the best formula."""

from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from olfgui.model.mixture.design.problem import AmountConstraints, LimitArrays, MaterialArrays


def palette(count, descriptors=12, seed=0):
    """Overlapping notes, and strengths that differ a thousandfold in grams."""
    random = np.random.default_rng(seed)
    notes = random.gamma(0.4, 10, (max(6, descriptors // 4), descriptors))
    profiles = random.dirichlet(np.full(len(notes), 0.3), count) @ notes
    profiles += random.gamma(0.3, 2, profiles.shape)
    return MaterialArrays(
        tuple(f"m{row}" for row in range(count)),
        profiles,
        10 ** random.uniform(-0.7, 0.7, count),
        [0.35, 0.5, 0.7][seed % 3],
    )


def target_for(materials, seed=0):
    random = np.random.default_rng(seed + 100)
    rows = random.choice(len(materials.names), 6, replace=False)
    blend = random.dirichlet(np.full(6, 3.0)) @ materials.profiles[rows]
    return blend * random.uniform(0.8, 1.2, len(blend))


def rules(count, most=None, seed=0):
    """Constraints of every kind, tight enough to matter."""
    random = np.random.default_rng(seed + 200)
    substances = min(200, max(2, count // 4))
    content = sparse.random_array((substances, count), density=min(0.3, 1 / substances), rng=random)
    lowest, highest = np.zeros(count), np.full(count, np.nan)
    lowest[0] = highest[0] = 0.05
    highest[1] = 0.2
    prices = 10 ** random.uniform(1, 2.5, count)
    names = tuple(f"s{row}" for row in range(substances))
    limits = LimitArrays(names, content, random.uniform(0.01, 0.1, substances))
    stock = random.uniform(0.4, 3, count)
    return AmountConstraints(most, lowest, highest, stock, prices, float(np.median(prices)), limits)


def smell_of(materials, amounts):
    strengths = materials.potency * amounts**materials.exponent
    return strengths @ materials.profiles / strengths.sum()


def assert_constraints_hold(amounts, constraints):
    assert abs(amounts.sum() - 1) < 1e-11
    assert (amounts >= (0 if constraints.lowest is None else constraints.lowest)).all()
    assert np.count_nonzero(amounts) <= (constraints.most_materials or len(amounts))
    for bound in (constraints.highest, constraints.stock):
        assert bound is None or not (amounts > bound).any()
    if constraints.most_cost is not None:
        used = amounts > 0
        assert amounts[used] @ constraints.prices[used] <= constraints.most_cost * (1 + 1e-11)
    if constraints.limits is not None:
        found = constraints.limits.content @ amounts
        assert not (found > constraints.limits.highest * (1 + 1e-11)).any()


def brute_force(materials, target, constraints):
    """The least distance over every set of materials, each solved by SciPy's SLSQP."""
    count, best = len(materials.names), np.inf
    highest = np.fmin(np.fmin(constraints.highest, constraints.stock), 1)
    loads = np.vstack(
        [
            constraints.limits.content.toarray() / constraints.limits.highest[:, None],
            constraints.prices / constraints.most_cost,
        ]
    )
    for rows in map(list, combinations(range(count), constraints.most_materials or count)):
        if np.delete(constraints.lowest, rows).any() or highest[rows].sum() < 1:
            continue

        def amounts(cube_roots, rows=rows):
            return np.bincount(rows, cube_roots**3, count)

        found = minimize(
            lambda cube_roots: np.linalg.norm(smell_of(materials, amounts(cube_roots)) - target),
            np.full(len(rows), len(rows) ** (-1 / 3)),
            method="SLSQP",
            bounds=np.cbrt([constraints.lowest[rows], highest[rows]]).T,
            constraints=[
                {"type": "eq", "fun": lambda cube_roots: amounts(cube_roots).sum() - 1},
                {"type": "ineq", "fun": lambda cube_roots: 1 - loads @ amounts(cube_roots)},
            ],
        )
        if found.success:
            best = min(best, found.fun)
    return best
