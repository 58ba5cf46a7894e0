"""The amounts that the constraints allow, and if there are none, which constraints conflict.

In grams, every constraint but the count of materials is linear.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.optimize import Bounds, LinearConstraint, linprog, milp, nnls

from olfgui.model.mixture.design.problem import AmountConstraints
from olfgui.model.mixture.quantities import percent
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats, Ints

ROUNDING = 1e-12
MARGIN = 1e-9
"""A step aims this far inside a limit, so that rounding does not carry it over."""
MOST_CHOICES = 300
"""Materials in the integer program: those that its relaxation finds the most promising."""
MOST_NAMED = 30
"""More bounds of one kind than this count as one constraint."""


@dataclass(frozen=True, eq=False)
class FeasibleRegion:
    lowest: Floats
    highest: Floats
    """The most of each material, by its bound and stock and by any limit that it alone reaches."""
    loads: sparse.csc_array
    """Limits and cost × materials, scaled so that `loads @ amounts ≤ 1`."""
    most: int

    @cached_property
    def required(self) -> Ints:
        return np.flatnonzero(self.lowest > 0)

    def subregion(self, rows: Ints) -> Subregion:
        # Indexing a sparse array takes longer than solving a small problem.
        starts, ends = self.loads.indptr[rows], self.loads.indptr[rows + 1]
        entries = np.concatenate([np.arange(*span) for span in zip(starts, ends, strict=True)])
        limits, places = np.unique(self.loads.indices[entries], return_inverse=True)
        loads = np.zeros((len(limits), len(rows)))
        loads[places, np.repeat(np.arange(len(rows)), ends - starts)] = self.loads.data[entries]
        return Subregion(self.lowest[rows], self.highest[rows], loads, limits)


@dataclass(frozen=True, eq=False)
class Subregion:
    """The region for a few materials."""

    lowest: Floats
    highest: Floats
    loads: Floats
    limits: Ints
    """The rows of the region's `loads` that these materials bear on."""

    def contains(self, amounts: Floats) -> bool:
        return bool(
            abs(amounts.sum() - 1) <= ROUNDING
            and (amounts >= self.lowest).all()
            and (amounts <= self.highest).all()
            and (self.loads @ amounts <= 1 + ROUNDING).all()
        )

    def nearest(self, guess: Floats) -> Floats | None:
        """Allowed amounts, changed from the guess in proportion. What is 0 in it stays 0."""
        amounts = np.clip(guess, self.lowest, self.highest)
        free = (amounts > 0) & (self.lowest < self.highest)
        if self.contains(amounts):
            return amounts
        if not free.any():
            return None
        scaled = amounts.copy()
        scaled[free] *= (1 - amounts[~free].sum()) / amounts[free].sum()
        if self.contains(scaled):
            return scaled
        # Locks can leave no room for a margin. A second pass without one also corrects rounding.
        for margin in (MARGIN, 0.0, 0.0):
            now = np.maximum(amounts[free], ROUNDING * guess[free])
            scale = np.sqrt(np.maximum(now, 1e-30))
            unit = np.eye(len(now))
            step = quadratic_step(
                unit,
                np.zeros(len(now)),
                np.vstack([self.loads[:, free] * scale, unit, -unit]),
                np.concatenate(
                    [
                        1 - margin - self.loads @ amounts,
                        (self.highest[free] - now) / scale,
                        (now - self.lowest[free]) / scale,
                    ]
                ),
                scale,
                1 - amounts.sum(),
            )
            if step is not None:
                moved = now + scale * step.move
                amounts[free] = np.where(moved > 1e-10 * now, moved, 0.0)
                amounts = np.clip(amounts, self.lowest, self.highest)
                if self.contains(amounts):
                    return amounts
        return None


def feasible_region(constraints: AmountConstraints, count: int) -> FeasibleRegion:
    lowest = np.zeros(count) if constraints.lowest is None else np.fmax(constraints.lowest, 0)
    highest = np.ones(count)
    for bound in (constraints.highest, constraints.stock):
        if bound is not None:
            highest = np.fmin(highest, np.maximum(bound, 0))
    contents, allowed = [sparse.csr_array((0, count))], [np.zeros(0)]
    if constraints.limits is not None:
        known = np.flatnonzero(np.isfinite(constraints.limits.highest))
        contents.append(sparse.csr_array(constraints.limits.content)[known])
        allowed.append(constraints.limits.highest[known])
    if constraints.most_cost is not None:
        prices = np.full(count, np.nan) if constraints.prices is None else constraints.prices
        highest[np.isnan(prices)] = 0
        contents.append(sparse.csr_array(np.nan_to_num(prices)[None]))
        allowed.append(np.array([constraints.most_cost]))
    content, most = sparse.vstack(contents, format="coo"), np.maximum(np.concatenate(allowed), 0)
    content.eliminate_zeros()
    alone = np.ones(count)
    np.minimum.at(alone, content.col, most[content.row] / content.data)
    # A material that is locked exactly at its limit must not fail by rounding.
    alone = np.where(lowest <= alone * (1 + ROUNDING), np.maximum(alone, lowest), alone)
    loads = sparse.diags_array(1 / np.where(most > 0, most, np.inf)) @ content
    limit = count if constraints.most_materials is None else constraints.most_materials
    return FeasibleRegion(lowest, np.minimum(highest, alone), sparse.csc_array(loads), limit)


@dataclass(frozen=True, eq=False)
class QuadraticStep:
    move: Floats
    multipliers: Floats
    """The Lagrange multiplier of each inequality."""
    mass_multiplier: float
    """That of the equality."""


def quadratic_step(
    hessian: Floats,
    gradient: Floats,
    inequalities: Floats,
    slack: Floats,
    mass: Floats,
    mass_deficit: float,
) -> QuadraticStep | None:
    """Minimize ½ d·hessian·d + gradient·d, with inequalities·d ≤ slack and mass·d = mass_deficit.

    It is solved exactly, as a least-distance problem. None means that no such d exists.
    """
    pivot = int(np.argmax(mass))
    move, multipliers = np.zeros(len(mass)), np.zeros(len(slack))
    move[pivot] = mass_deficit / mass[pivot]
    if len(mass) > 1:
        basis = np.eye(len(mass))
        basis[pivot] = -mass / mass[pivot]
        basis = np.delete(basis, pivot, axis=1)
        factor, failed = dpotrf(basis.T @ hessian @ basis)
        if failed:
            return None
        # Along these directions the objective is the squared distance from its free minimum.
        directions = basis @ dtrtri(factor)[0]
        move -= directions @ (directions.T @ (gradient + hessian @ move))
        normals = inequalities @ directions
        lengths = np.sqrt(np.einsum("ij,ij->i", normals, normals))
        movable = lengths > 1e-12 * lengths.max()
        violations = (inequalities @ move - slack)[movable] / lengths[movable]
        if (scale := violations.max(initial=0)) > 0:
            system = np.vstack([-normals[movable].T / lengths[movable], violations / scale])
            last_unit_vector = np.eye(1, len(system), len(system) - 1)[0]
            weights, residual = nnls(system, last_unit_vector, maxiter=50 * len(violations))
            if residual < 1e-7:
                return None
            multipliers[movable] = weights * scale / residual**2 / lengths[movable]
            move -= directions @ (multipliers @ normals)
    pivot_gradient = hessian[pivot] @ move + gradient[pivot] + multipliers @ inequalities[:, pivot]
    return QuadraticStep(move, multipliers, float(-pivot_gradient / mass[pivot]))


def find_feasible_amounts(region: FeasibleRegion) -> Floats | None:
    """Amounts that meet the constraints with few materials, or None."""
    needed = region.lowest > 0
    room = region.most - int(needed.sum())
    spare = np.sort(region.highest[~needed])[::-1][: max(room, 0)]
    if (
        room < 0
        or (region.lowest > region.highest).any()
        or region.highest[needed].sum() + spare.sum() < 1 - ROUNDING
        or region.lowest.sum() > 1 + ROUNDING
        or (region.loads @ region.lowest > 1 + ROUNDING).any()
    ):
        return None
    rows = np.flatnonzero(region.highest > 0)
    # How much of its range a material uses is the convex relaxation of whether it is used.
    usage = np.where(needed[rows], 0.0, 1 / np.maximum(region.highest[rows], 1e-6))
    # Among many materials, a few of the least limited nearly always do.
    promising = np.sort(np.lexsort((region.loads[:, rows].sum(axis=0), usage))[:MOST_CHOICES])
    tries = [promising] if len(promising) == len(rows) else [promising, np.arange(len(rows))]
    for places in tries:
        relaxed = linprog(
            usage[places],
            region.loads[:, rows[places]],
            np.ones(region.loads.shape[0]),
            np.ones((1, len(places))),
            [1.0],
            np.column_stack([region.lowest[rows[places]], region.highest[rows[places]]]),
            options={"presolve": False, "primal_feasibility_tolerance": 1e-10},
        )
        if not relaxed.success or relaxed.fun > room + 1e-6:
            continue
        chosen, amounts = rows[places], relaxed.x
        if np.count_nonzero(amounts > 0) > region.most:
            order = np.lexsort((relaxed.lower.marginals, amounts <= 0))
            chosen = np.sort(chosen[order[: max(MOST_CHOICES, np.count_nonzero(amounts))]])
            amounts = _solve_with_count_limit(region, chosen)
        used = (amounts > ROUNDING) | needed[chosen]
        exact = region.subregion(chosen[used]).nearest(amounts[used]) if used.any() else None
        if exact is not None:
            formula = np.zeros(len(needed))
            formula[chosen[used]] = exact
            return formula
    return None


def _solve_with_count_limit(region: FeasibleRegion, rows: Ints) -> Floats:
    """Amounts of no more than the allowed number of materials. All 0 if there are none."""
    ones, zeros = np.ones(len(rows)), np.zeros(len(rows))
    switches = [sparse.eye_array(len(rows)), sparse.diags_array(-region.highest[rows])]
    loads = region.loads[:, rows]
    found = milp(
        np.zeros(2 * len(rows)),
        integrality=np.r_[zeros, ones],
        bounds=Bounds(np.r_[region.lowest[rows], region.lowest[rows] > 0], np.r_[ones, ones]),
        constraints=[
            LinearConstraint(sparse.hstack(switches), ub=0),
            LinearConstraint(sparse.hstack([loads, sparse.csc_array(loads.shape)]), ub=1),
            LinearConstraint([np.r_[ones, zeros], np.r_[zeros, ones]], [1, 0], [1, region.most]),
        ],
        options={"node_limit": 5000},
    )
    return zeros if found.x is None else found.x[: len(rows)] * np.round(found.x[len(rows) :])


@dataclass(frozen=True, eq=False)
class _NamedConstraint:
    text: str
    field: str
    rows: Ints | None = None


def explain_conflict(
    names: tuple[str, ...], constraints: AmountConstraints, progress: Progress
) -> str:
    """A sentence naming constraints that cannot all hold, none of which could be left out."""

    def impossible(named: list[_NamedConstraint]) -> bool:
        progress(0.5, "Finding the constraints that clash")
        return (
            find_feasible_amounts(feasible_region(_restricted_to(constraints, named), len(names)))
            is None
        )

    found = _minimal_conflict([], _named_constraints(names, constraints), impossible)
    texts = list(dict.fromkeys(constraint.text for constraint in found))
    if not texts:
        return "No formula can be made from these materials."
    if len(texts) == 1:
        return f"No formula from these materials can keep to {texts[0]}."
    return f"These constraints clash: {listed(texts, 12)}. Loosen one of them."


def _minimal_conflict(
    active: list[_NamedConstraint],
    named: list[_NamedConstraint],
    impossible: Callable[[list[_NamedConstraint]], bool],
) -> list[_NamedConstraint]:
    """A least part of `named` that is impossible with `active`, by halving (QuickXplain)."""
    if len(named) <= 1:
        return named
    first, second = named[: len(named) // 2], named[len(named) // 2 :]
    if impossible(active + first):
        return _minimal_conflict(active, first, impossible)
    second = _minimal_conflict(active + first, second, impossible)
    return (
        second
        if impossible(active + second)
        else _minimal_conflict(active + second, first, impossible) + second
    )


def _named_constraints(names: tuple[str, ...], given: AmountConstraints) -> list[_NamedConstraint]:
    lowest, highest, stock = (
        np.full(len(names), np.nan) if bound is None else bound
        for bound in (given.lowest, given.highest, given.stock)
    )

    def bound(word: str, row: int, amount: float) -> str:
        if lowest[row] == highest[row] > 0:
            return f"{names[row]} locked at {percent(amount)}"
        return f"{word} {percent(amount)} of {names[row]}" if amount else f"no {names[row]}"

    if given.unnamed is not None:
        lowest, highest = (np.where(given.unnamed, np.nan, end) for end in (lowest, highest))
    named = [
        _NamedConstraint(bound("at least", row, lowest[row]), "lowest", np.array([row]))
        for row in np.flatnonzero(lowest > 0).tolist()
    ]
    if given.most_materials is not None:
        count = counted(given.most_materials - given.solvent_count, "material")
        named.append(_NamedConstraint(f"at most {count}", "most_materials"))
    if given.most_cost is not None:
        text = given.cost_name or f"a cost of at most {given.most_cost:g} per kilogram"
        if given.prices is None or np.isnan(given.prices).any():
            text += " (which rules out materials without a price)"
        named.append(_NamedConstraint(text, "most_cost"))
    if given.limits is not None:
        for row in np.flatnonzero(np.isfinite(given.limits.highest)).tolist():
            text = f"the limit of {percent(given.limits.highest[row])} on {given.limits.names[row]}"
            named.append(_NamedConstraint(text, "limits", np.array([row])))
    for field, values, together in (
        ("highest", highest, "the choice of materials and their highest amounts"),
        ("stock", stock, "the stock of the materials"),
    ):
        rows = np.flatnonzero(values < 1)
        if len(rows) > MOST_NAMED:
            others, rows = rows[~(lowest[rows] > 0)], rows[lowest[rows] > 0]
        else:
            others = rows[:0]
        for row in rows.tolist():
            text = f"the stock of {names[row]} ({percent(values[row])} of the batch)"
            text = text if field == "stock" else bound("at most", row, values[row])
            named.append(_NamedConstraint(text, field, np.array([row])))
        if len(others):
            named.append(_NamedConstraint(together, field, others))
    return named


def _restricted_to(given: AmountConstraints, named: list[_NamedConstraint]) -> AmountConstraints:
    def active(field: str, values: Floats | None) -> Floats | None:
        if values is None:
            return None
        subregion = np.full(len(values), np.nan)
        if given.unnamed is not None and field in ("lowest", "highest"):
            subregion[given.unnamed] = values[given.unnamed]
        for constraint in named:
            if constraint.field == field:
                subregion[constraint.rows] = values[constraint.rows]
        return subregion

    fields, limits = {constraint.field for constraint in named}, given.limits
    return AmountConstraints(
        given.most_materials if "most_materials" in fields else None,
        active("lowest", given.lowest),
        active("highest", given.highest),
        active("stock", given.stock),
        given.prices,
        given.most_cost if "most_cost" in fields else None,
        limits and replace(limits, highest=np.asarray(active("limits", limits.highest))),
    )
