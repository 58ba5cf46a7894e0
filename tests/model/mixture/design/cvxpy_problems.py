"""The convex core of the bench model's designs in cvxpy. The tests hold the fast code to it.

A count of materials, and constraints in grams, make a design non-convex. It is then solved by a
search over sets, and by a sequence of steps.
"""

import cvxpy as cp

from olfgui.model.stats.arrays import Floats


def nearest_blend(profiles: Floats, target: Floats) -> cp.Problem:
    """What `match_shares` solves: the parts of the smell whose average is nearest to the target."""
    shares = cp.Variable(len(profiles), "shares", nonneg=True)
    return cp.Problem(cp.Minimize(cp.norm(shares @ profiles - target)), [cp.sum(shares) == 1])


def step(
    curvature: Floats, slope: Floats, sides: Floats, room: Floats, mass: Floats, lacking: float
) -> cp.Problem:
    """What `quadratic_step` solves: the best move of a formula that adds the mass it lacks.

    `sides` and `room` are the bounds, stocks, cost and use limits, as they look from that formula.
    """
    move = cp.Variable(len(slope), "move")
    loss = cp.quad_form(move, curvature) / 2 + slope @ move
    return cp.Problem(cp.Minimize(loss), [sides @ move <= room, mass @ move == lacking])
