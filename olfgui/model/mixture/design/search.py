"""The optimizer: which materials to use, and how much of each.

`MaterialSearch` chooses the materials: it adds those that gain, drops those missed least, and then
swaps. `fit_amounts` finds the amounts for each set that it tries.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from math import comb

import numpy as np
from scipy import sparse

from olfgui.model.errors import InputError
from olfgui.model.mixture.design.feasibility import (
    MARGIN,
    FeasibleRegion,
    Subregion,
    explain_conflict,
    feasible_region,
    find_feasible_amounts,
    quadratic_step,
)
from olfgui.model.mixture.design.problem import (
    KEEP_SHARES,
    KEEP_STRENGTH,
    AmountConstraints,
    BlendSmell,
    MaterialArrays,
    Objective,
    OptimizedBlend,
    OriginalFormula,
    relative_change,
)
from olfgui.model.mixture.design.shares import match_shares
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.nonnegative import largest, row_lengths

UNCONSTRAINED = AmountConstraints()
NEW_MATERIAL_GAIN = 0.02
"""A revision takes in a material only if it lowers the loss by this fraction."""
LINE_GAIN = 5e-4
"""With `least_if_used`, a new line has to lower the loss by this much too."""
LEAST_SMELL_SHARE = 0.02
"""And it has to be this much of the smell."""
RESERVED = 1e-7
"""A lowest amount that only keeps a place in the count of materials."""
WORKING_SET = 400
"""In a larger palette, the search looks at this many promising materials at a time."""
type Fits = tuple[AmountFit, ...]
FEW_SETS = 40
"""With no more possible sets than this, all are tried."""
SWAPS = 150
"""Sets that are tried in swaps before the best so far is taken. A count, so that results repeat."""
TRIAL_AMOUNTS = np.r_[0.9, 0.6, np.geomspace(0.35, 1e-4, 10), np.geomspace(2e-5, 1e-16, 10)]
"""The amounts that are tried, as parts of a material's highest."""
NEGLIGIBLE_LOSS = 1e-16
"""A loss, or a gain, that is not worth another step."""


def match(
    materials: MaterialArrays,
    target: Floats,
    constraints: AmountConstraints = UNCONSTRAINED,
    progress: Progress = silent,
) -> OptimizedBlend:
    """The formula that smells most like the target.

    An impossible request raises an `InputError` that names the constraints in conflict.
    """
    return match_each(materials, target[None], constraints, progress)[0]


def match_each(
    materials: MaterialArrays,
    targets: Floats,
    constraints: AmountConstraints = UNCONSTRAINED,
    progress: Progress = silent,
    strength: float | None = None,
    strength_weight: float = KEEP_STRENGTH,
) -> tuple[OptimizedBlend, ...]:
    """A formula for each row of `targets`, all from one set of `most_materials`.

    Only a `strength` to aim at can settle how much solvent they have.
    """
    middle, region = _objective_and_region(materials, targets.mean(axis=0), constraints, progress)
    objectives = tuple(replace(middle, target=target) for target in targets)
    ideals = [_unconstrained_amounts(objective, region, progress) for objective in objectives[:3]]
    if strength is not None:
        nothing = np.zeros(len(region.lowest))
        aim = OriginalFormula(nothing, nothing, strength, np.zeros(0, np.intp), strength_weight)
        objectives = tuple(replace(objective, original=aim) for objective in objectives)
    elif len(objectives) == 1 and (ideals[0] >= region.lowest).all():
        rows = np.flatnonzero(ideals[0])
        if len(rows) and region.subregion(rows).contains(ideals[0][rows]):
            return (_blend(objectives[0], rows, ideals[0][rows]),)
    return _run_search(MaterialSearch(objectives, region, progress), constraints, ideals)


def revise(
    materials: MaterialArrays,
    amounts: Floats,
    constraints: AmountConstraints = UNCONSTRAINED,
    target: Floats | None = None,
    progress: Progress = silent,
    strength_weight: float = KEEP_STRENGTH,
) -> OptimizedBlend:
    """The least change to a formula that meets the constraints and comes nearest to the target.

    Without a target the formula keeps its smell. So: to shift it, give a target; to replace a
    material, make its `highest` 0; to make it cheaper or shorter, give `most_cost` or
    `most_materials`.
    """
    amounts = amounts / (amounts.sum() or 1.0)
    strengths = materials.strengths(amounts)
    if not strengths.sum() > 0:
        raise InputError("The formula has no material with a smell.")
    shares = strengths / strengths.sum()
    target = shares @ materials.profiles if target is None else target
    objective, region = _objective_and_region(materials, target, constraints, progress)
    objective = replace(
        objective,
        original=OriginalFormula(
            amounts, shares, strengths.sum(), np.flatnonzero(amounts), strength_weight
        ),
    )
    search = MaterialSearch((objective,), region, progress)
    if without_new := search.fit_from(_clipped(amounts, region)):
        search.entry_penalty += NEW_MATERIAL_GAIN * total_loss(without_new)
    return _run_search(search, constraints, [amounts])[0]


def _objective_and_region(
    materials: MaterialArrays, target: Floats, constraints: AmountConstraints, progress: Progress
) -> tuple[Objective, FeasibleRegion]:
    if not (materials.potency > 0).any():
        raise InputError("The palette has no material with a smell.")
    known = np.isfinite(materials.profiles.sum(axis=1) + materials.potency)
    if not known.all():
        raise InputError(f"{materials.names[np.argmin(known)]} has no profile or no strength.")
    if not np.isfinite(target).all():
        raise InputError("The target has no value for some descriptors.")
    region = feasible_region(constraints, len(materials.names))
    if region.most < 1:
        raise InputError("A formula needs at least one material.")
    if (region.lowest > region.highest).any():
        raise InputError(explain_conflict(materials.names, constraints, progress))
    sample = materials.profiles[:: 1 + len(materials.names) // 2000]
    return Objective(materials, target, float(row_lengths(sample - target).mean()) or 1.0), region


def _unconstrained_amounts(
    objective: Objective, region: FeasibleRegion, progress: Progress
) -> Floats:
    """The amounts of the best blend, with no constraint but the choice and count of materials."""
    materials, amounts = objective.materials, np.zeros(len(region.lowest))
    rows = np.flatnonzero((materials.potency > 0) & (region.highest > 0))
    if not len(rows):
        return amounts
    profiles = materials.profiles if len(rows) == len(amounts) else materials.profiles[rows]
    shares = match_shares(profiles, objective.target, region.most, progress)
    found = (shares / materials.potency[rows]) ** (1 / materials.exponent)
    amounts[rows] = found / found.sum()
    return amounts


def _clipped(guess: Floats, region: FeasibleRegion) -> Floats:
    return np.clip(guess, region.lowest, region.highest)


def _run_search(
    search: MaterialSearch, constraints: AmountConstraints, guesses: list[Floats]
) -> tuple[OptimizedBlend, ...]:
    region = search.region
    feasible = find_feasible_amounts(region)
    feasible_fits = None if feasible is None else search.fit_from(feasible)
    if feasible is None or feasible_fits is None:
        raise InputError(
            explain_conflict(search.objectives[0].materials.names, constraints, search.progress)
        )
    starts: list[Fits] = [feasible_fits]
    for guess in guesses:
        # Where the guess's own materials cannot meet the constraints, the feasible formula's do.
        allowed = _clipped(guess, region)
        if fits := search.fit_from(allowed) or search.fit_from((allowed + feasible) / 2):
            starts.append(fits)
    least = constraints.least_if_used
    search.entry_penalty += 0 if least is None else LINE_GAIN
    best = search.best(starts)
    if least is not None:
        best = tuple(
            _without_traces(objective, region, fit, least)
            for objective, fit in zip(search.objectives, best, strict=True)
        )
    return tuple(
        _blend(objective, fit.rows, fit.amounts)
        for objective, fit in zip(search.objectives, best, strict=True)
    )


def _blend(objective: Objective, rows: Ints, amounts: Floats) -> OptimizedBlend:
    smell = objective.smell(rows, amounts)
    if not smell.shares.any():
        raise InputError("The constraints leave no material with a smell.")
    every = np.zeros((2, len(objective.materials.names)))
    every[:, rows] = amounts, smell.shares
    distance = float(np.linalg.norm(smell.profile - objective.target))
    return OptimizedBlend(every[0], every[1], smell.profile, distance)


def _without_traces(
    objective: Objective, region: FeasibleRegion, fit: AmountFit, least: Floats
) -> AmountFit:
    """Each line that is too small to matter is dropped or raised, whichever fits better."""
    settled = region.lowest > RESERVED
    new = objective.materials.potency > 0
    if objective.original is not None:
        new &= objective.original.amounts == 0
    while True:
        faintness = np.where(new[fit.rows], fit.smell.shares / LEAST_SMELL_SHARE, np.inf)
        sizes = np.minimum(faintness, fit.amounts / np.maximum(least[fit.rows], 1e-100))
        sizes[settled[fit.rows]] = np.inf
        if sizes[at := int(np.argmin(sizes))] >= 1:
            return fit
        row, others = fit.rows[at], np.arange(len(fit.rows)) != at
        settled[row] = True
        dropped = raised = None
        if others.any():
            dropped = fit_amounts(objective, region, fit.rows[others], fit.amounts[others])
        lowest = region.lowest.copy()
        lowest[row] = min(least[row], region.highest[row])
        if fit.amounts[at] < lowest[row]:
            raised = fit_amounts(objective, replace(region, lowest=lowest), fit.rows, fit.amounts)
        if raised and not (dropped and dropped.smell.loss < raised.smell.loss + LINE_GAIN):
            fit, region = raised, replace(region, lowest=lowest)
        elif dropped and dropped.smell.shares.any():
            fit = dropped


def used_rows(fits: Fits) -> Ints:
    return np.unique(np.concatenate([fit.rows for fit in fits]))


def total_loss(fits: Fits) -> float:
    return sum(fit.smell.loss for fit in fits)


@dataclass(eq=False)
class MaterialSearch:
    """One formula for each objective. The count of materials is that of all of them together."""

    objectives: tuple[Objective, ...]
    region: FeasibleRegion
    progress: Progress
    entry_penalty: float = 1e-10
    """What a material must gain to earn its place, unless it is in the original."""
    tried: dict[bytes, Fits | None] = field(default_factory=dict)
    promising: set[int] = field(default_factory=set)

    def best(self, starts: list[Fits]) -> Fits:
        """The best formulas found from these starts, one of which has few enough materials."""
        most = self.region.most
        full_pool = self._pool(np.arange(len(self.region.lowest)))
        first = min(starts, key=self._score)
        grown = tuple(
            self._grow_on_working_set(*pair, full_pool)
            for pair in zip(self.objectives, first, strict=True)
        )
        found = [fits for fits in (*starts, grown) if len(used_rows(fits)) <= most]
        if len(used_rows(grown)) > most:
            pool = self._working_set(full_pool, grown)
            found += self._try_every_set(grown)
            shortened = (self._shorten(fits, most) for fits in (grown, *starts))
            found = [self._fill(fits, pool) for fits in (*found, *shortened) if fits]
            found = [
                self._improve_by_swaps(fits, pool) for fits in sorted(found, key=self._score)[:2]
            ]
        best = self._prune(min(found, key=self._score))
        return tuple(
            fit_amounts(objective, self.region, fit.rows, fit.amounts, 1e-9) or fit
            for objective, fit in zip(self.objectives, best, strict=True)
        )

    def _pool(self, rows: Ints) -> CandidatePool:
        return CandidatePool(self.objectives[0], self.region, rows)

    def _report_progress(self) -> None:
        self.progress(len(self.tried) / (len(self.tried) + 50), "Choosing materials")

    def _grow_on_working_set(
        self, objective: Objective, fit: AmountFit, full_pool: CandidatePool
    ) -> AmountFit:
        """Grow the formula on a working set, which a look at every material renews."""
        if len(full_pool.rows) <= WORKING_SET:
            return self._grow(objective, fit, full_pool)
        for _ in range(12):
            if self._has_surplus(fit):
                break
            best = largest(full_pool.estimate_gains(objective, fit)[0], WORKING_SET)
            wider = self._grow(objective, fit, self._pool(np.union1d(best, fit.rows)))
            self.promising.update(best[:60].tolist())
            fit, gained = wider, fit.smell.loss - wider.smell.loss
            if gained <= 1e-3 * fit.smell.loss:
                break
        return fit

    def _has_surplus(self, fit: AmountFit) -> bool:
        """Whether it has so many materials that more would only be dropped again."""
        return len(fit.rows) > 4 * self.region.most + 8

    def fit_from(self, formula: Floats) -> Fits | None:
        if not len(rows := np.flatnonzero(formula)):
            return None
        fits = [
            fit_amounts(objective, self.region, rows, formula[rows])
            for objective in self.objectives
        ]
        return None if None in fits else tuple(fit for fit in fits if fit)

    def _grow(self, objective: Objective, fit: AmountFit, pool: CandidatePool) -> AmountFit:
        """Add materials of the pool, several at a time, for as long as any gains."""
        for _ in range(30):
            if self._has_surplus(fit):
                break
            self._report_progress()
            gains, amounts = pool.estimate_gains(objective, fit)
            best = largest(gains, 40, self.entry_penalty / 2 + 1e-5 * fit.smell.loss)
            self.promising.update(pool.rows[best].tolist())
            # Many at once overshoot, so each comes in at a part of what it would alone.
            tries = [(best[:8], 0.2)] if len(best) > 1 else []
            tries += [(best[at : at + 1], 1.0) for at in range(min(3, len(best)))]
            enough = fit.smell.loss * (1 - 1e-5) - self.entry_penalty
            for places, fraction in tries:
                rows = np.r_[fit.rows, pool.rows[places]]
                added = (
                    fraction * amounts[places] / max(1.0, 1.1 * fraction * amounts[places].sum())
                )
                guess = np.r_[fit.amounts * (1 - added.sum()), added]
                wider = fit_amounts(objective, self.region, rows, guess)
                if wider and wider.smell.loss < enough:
                    fit = wider
                    break
            else:
                break
        return fit

    def _fit_set(self, fits: Fits, rows: Ints) -> Fits | None:
        """The best formulas of these materials alone, starting from `fits`."""
        rows = np.unique(rows)
        key = rows.tobytes()
        if key not in self.tried:
            self._report_progress()
            pool, found = self._pool(rows), []
            for objective, fit in zip(self.objectives, fits, strict=True):
                if (refitted := self._refit(objective, fit, pool)) is None:
                    break
                found.append(refitted)
            self.tried[key] = tuple(found) if len(found) == len(fits) else None
        return self.tried[key]

    def _refit(self, objective: Objective, fit: AmountFit, pool: CandidatePool) -> AmountFit | None:
        in_pool, new = np.isin(fit.rows, pool.rows), ~np.isin(pool.rows, fit.rows)
        guess = np.zeros(len(pool.rows))
        guess[np.searchsorted(pool.rows, fit.rows[in_pool])] = fit.amounts[in_pool]
        if new.any():
            gains, amounts = pool.estimate_gains(objective, fit)
            if in_pool.all() and gains.max() <= 1e-5 * fit.smell.loss:
                return fit
            # A new material also takes over the share of the smell of those that leave.
            shares = pool.strengths / (pool.strengths + fit.smell.strength)
            like = np.argmin(np.abs(shares - fit.smell.shares[~in_pool].sum() / new.sum()), axis=0)
            taken = 0.0 if in_pool.all() else pool.amounts[like, np.arange(len(like))]
            own = np.where(gains > 0, amounts, 1e-6 * pool.amounts[0])
            guess[new] = np.maximum(taken, own)[new]
        return fit_amounts(objective, self.region, pool.rows, guess)

    def _droppable(self, fits: Fits) -> Ints:
        """The materials that are not required, those that would be missed least first."""
        missed = np.zeros(len(self.region.lowest))
        for objective, fit in zip(self.objectives, fits, strict=True):
            jacobian = (
                objective.jacobian(fit.rows, fit.amounts, fit.smell) / objective.materials.exponent
            )
            ridge = 1e-4 * (fit.smell.shares**2 + fit.amounts**2) + 1e-20
            hessian = jacobian.T @ jacobian + np.outer(fit.amounts, fit.amounts) * 1e-3
            missed[fit.rows] += 1 / np.diag(np.linalg.inv(hessian + np.diag(ridge)))
        rows = np.setdiff1d(used_rows(fits), self.region.required)
        return rows[np.argsort(missed[rows], kind="stable")]

    def _fit_without(self, fits: Fits, dropped: Ints) -> Fits | None:
        rows = np.setdiff1d(used_rows(fits), dropped)
        return self._fit_set(fits, rows) if len(rows) else None

    def _score(self, fits: Fits) -> float:
        rows, original = used_rows(fits), self.objectives[0].original
        new = len(rows) if original is None else np.count_nonzero(original.amounts[rows] == 0)
        return total_loss(fits) + self.entry_penalty * int(new)

    def _working_set(self, full_pool: CandidatePool, fits: Fits) -> CandidatePool:
        """What has been promising so far, and what smells like the materials in use."""
        if len(full_pool.rows) <= WORKING_SET:
            return full_pool
        rows = used_rows(fits)[: WORKING_SET // 8]
        near = 2 * full_pool.profiles[rows] @ full_pool.profiles.T - full_pool.squares
        near[:, self.region.highest == 0] = -np.inf
        alike = [largest(row, 1 + WORKING_SET // len(rows), -np.inf) for row in near]
        promising = np.fromiter(self.promising, np.int64)
        return self._pool(np.unique(np.concatenate([used_rows(fits), promising, *alike])))

    def _shorten(self, fits: Fits, most: int) -> Fits | None:
        while (excess := len(used_rows(fits)) - most) > 0:
            order, shorter = self._droppable(fits), []
            if excess > 4 and (found := self._fit_without(fits, order[: excess // 3])):
                fits = found
                continue
            for at in range(len(order)):
                if found := self._fit_without(fits, order[at : at + 1]):
                    shorter.append(found)
                if len(shorter) == 3:
                    break
            if not shorter:
                return None
            fits = min(shorter, key=self._score)
        return fits

    def _prune(self, fits: Fits) -> Fits:
        """Drop what does not earn its place."""
        while len(order := self._droppable(fits)):
            if (original := self.objectives[0].original) is not None:
                order = order[original.amounts[order] == 0]
            shorter = [
                self._fit_without(fits, order[at : at + 1]) for at in range(min(2, len(order)))
            ]
            best = min(filter(None, shorter), key=self._score, default=fits)
            if self._score(best) >= self._score(fits):
                break
            fits = best
        return fits

    def _candidates(self, fits: Fits, pool: CandidatePool, count: int) -> tuple[Ints, Floats]:
        gains = sum(
            pool.estimate_gains(*pair)[0] for pair in zip(self.objectives, fits, strict=True)
        )
        gains = np.where(np.isin(pool.rows, used_rows(fits)), 0.0, gains)
        best = largest(gains, count)
        return pool.rows[best], gains[best]

    def _fill(self, fits: Fits, pool: CandidatePool) -> Fits:
        while len(rows := used_rows(fits)) < self.region.most:
            wider = [
                self._fit_set(fits, np.r_[rows, new]) for new in self._candidates(fits, pool, 2)[0]
            ]
            best = min(filter(None, wider), key=self._score, default=fits)
            if self._score(best) >= self._score(fits):
                break
            fits = best
        return fits

    def _improve_by_swaps(self, fits: Fits, pool: CandidatePool) -> Fits:
        budget = len(self.tried) + SWAPS // len(self.objectives)
        while len(self.tried) < budget and (better := self._first_better_swap(fits, pool, budget)):
            fits = self._fill(better, pool)
        return fits

    def _first_better_swap(self, fits: Fits, pool: CandidatePool, budget: int) -> Fits | None:
        """The first swap that gains: one in and the least missed out, or the other way round."""
        goal, rows = self._score(fits) * (1 - 1e-4), used_rows(fits)
        each = max(3, 24 // len(rows))
        for new in self._candidates(fits, pool, each)[0]:
            wider = self._fit_set(fits, np.r_[rows, new])
            found = wider and self._shorten(wider, self.region.most)
            if found and self._score(found) < goal:
                return found
        for old in self._droppable(fits):
            if len(self.tried) >= budget:
                break
            rest = self._fit_without(fits, np.array([old]))
            for new, gain in zip(*self._candidates(rest or fits, pool, each + 1), strict=True):
                if new == old or (rest and len(rows) > 4 and total_loss(rest) - 2 * gain > goal):
                    continue
                found = self._fit_set(rest or fits, np.r_[rows[rows != old], new])
                if found and self._score(found) < goal:
                    return found
        return None

    def _try_every_set(self, fits: Fits) -> list[Fits]:
        required = self.region.required
        others = np.setdiff1d(np.flatnonzero(self.region.highest), required)
        room = self.region.most - len(required)
        if comb(len(others), room) > FEW_SETS:
            return []
        sets = (np.array([*required, *rows]) for rows in combinations(others, room))
        found = filter(None, (self._fit_set(fits, rows) for rows in sets))
        return sorted(found, key=self._score)[:1]


@dataclass(frozen=True, eq=False)
class CandidatePool:
    """Materials that may be added, with what does not depend on the formula worked out once."""

    objective: Objective
    region: FeasibleRegion
    rows: Ints

    @cached_property
    def profiles(self) -> Floats:
        every = self.objective.materials.profiles
        return every if len(self.rows) == len(every) else every[self.rows]

    @cached_property
    def squares(self) -> Floats:
        return row_lengths(self.profiles) ** 2

    @cached_property
    def amounts(self) -> Floats:
        return TRIAL_AMOUNTS[:, None] * self.region.highest[self.rows]

    @cached_property
    def strengths(self) -> Floats:
        return self.objective.materials.strengths(self.amounts, self.rows)

    @cached_property
    def loads(self) -> sparse.csr_array:
        return self.region.loads[:, self.rows].T

    def estimate_gains(self, objective: Objective, fit: AmountFit) -> tuple[Floats, Floats]:
        """For each material, the estimated fall in the loss, and the amount that gives it.

        The estimate is a quadratic in the material's share, plus its Lagrangian cost under the
        constraints. A negative cost makes it useful as a filler.
        """
        smell, count = fit.smell, len(objective.target)
        vectors = np.vstack(
            [
                smell.residuals[:count],
                self._free_directions(objective, fit)[:count].T,
                smell.profile,
            ]
        )
        products = vectors @ self.profiles.T
        along = (products[:-1] - (vectors[:-1] @ smell.profile)[:, None]) / objective.spread
        apart = (
            self.squares - 2 * products[-1] + smell.profile @ smell.profile
        ) / objective.spread**2
        gradient = along[0]
        curvature = np.maximum(apart - np.einsum("ij,ij->j", along[1:], along[1:]), 1e-4 * apart)
        change = self.amounts * (self.loads @ fit.multipliers + fit.mass_multiplier)
        if objective.original is not None:
            own = objective.original.rows
            of_shares = smell.residuals[count : count + len(own)]
            held = (own[:, None] == fit.rows) @ smell.shares
            gradient += objective.original.strength_weight * smell.residuals[-1]
            gradient -= KEEP_SHARES * of_shares @ held
            _, places, missing = np.intersect1d(self.rows, own, True, return_indices=True)
            gradient[places] += KEEP_SHARES * of_shares[missing]
            curvature[places] += KEEP_SHARES**2
            back = relative_change(
                self.amounts[:, places], objective.original.amounts[own[missing]]
            )
            change[:, places] += objective.original.line_weights[missing] ** 2 * (back**2 - 1) / 2
        shares = self.strengths / (self.strengths + smell.strength)
        change += shares * (gradient + shares * (curvature / 2))
        best, columns = np.argmin(change, axis=0), np.arange(len(self.rows))
        gains = np.maximum(-change[best, columns], 0)
        gains[np.isin(self.rows, fit.rows)] = 0
        return gains, self.amounts[best, columns]

    def _free_directions(self, objective: Objective, fit: AmountFit) -> Floats:
        """The directions in which the formula's own materials can still move the residuals."""
        inside = fit.amounts < self.region.highest[fit.rows] * (1 - 1e-6)
        inside &= fit.amounts > self.region.lowest[fit.rows] * (1 + 1e-6)
        jacobian = objective.jacobian(fit.rows, fit.amounts, fit.smell)[:, inside]
        subregion = self.region.subregion(fit.rows)
        binding = np.vstack(
            [np.ones(len(fit.rows)), subregion.loads[fit.multipliers[subregion.limits] > 0]]
        )
        ways = np.linalg.svd((binding * fit.amounts)[:, inside])[2][len(binding) :]
        return np.linalg.qr(jacobian @ ways.T)[0]


@dataclass(frozen=True, eq=False)
class AmountFit:
    rows: Ints
    amounts: Floats
    smell: BlendSmell
    multipliers: Floats
    """What the loss would gain from one more unit of each of the region's loads."""
    mass_multiplier: float
    """Likewise for the total amount."""


def fit_amounts(
    objective: Objective, region: FeasibleRegion, rows: Ints, guess: Floats, tolerance: float = 1e-4
) -> AmountFit | None:
    """A local optimum, without the materials that fall to 0. None if these are too few.

    Strength is concave in the amount, so each step is a convex problem in amount^exponent, where
    the smell is nearly linear and 0 is within reach. The step is then projected onto the
    constraints, which are linear in grams. So every iterate is feasible, and better than the last.
    """
    subregion = region.subregion(rows)
    amounts = subregion.nearest(guess)
    if amounts is None:
        return None
    smell = objective.smell(rows, amounts)
    multipliers, mass_multiplier, damping = np.zeros(len(subregion.limits)), 0.0, 1e-4
    for _ in range(60):
        free = (amounts > 0) & (subregion.lowest < subregion.highest)
        if not free.any() or smell.loss < NEGLIGIBLE_LOSS or damping > 1e5:
            break
        costs = multipliers @ subregion.loads + mass_multiplier
        step = _propose_step(objective, subregion, rows, amounts, smell, free, costs, damping)
        if step is None:
            damping *= 30
            continue
        proposed, predicted_gain, multipliers, mass_multiplier = step
        enough = tolerance * smell.loss + NEGLIGIBLE_LOSS
        moved = subregion.nearest(proposed)
        after = smell if moved is None else objective.smell(rows, moved)
        gained = smell.loss - after.loss
        if moved is not None and gained > 0:
            amounts, smell = moved, after
        if predicted_gain < enough and (
            damping < 1e-3 or gained <= 0 or predicted_gain < enough / 100
        ):
            break
        if gained > 0.6 * predicted_gain:
            damping = max(damping * 0.1, 1e-9)
        elif gained <= 0.2 * predicted_gain:
            damping *= 8
    every = np.zeros(region.loads.shape[0])
    every[subregion.limits] = multipliers
    rows, amounts = rows[amounts > 0], amounts[amounts > 0]
    return AmountFit(rows, amounts, objective.smell(rows, amounts), every, mass_multiplier)


def _propose_step(
    objective: Objective,
    subregion: Subregion,
    rows: Ints,
    amounts: Floats,
    smell: BlendSmell,
    free: Bools,
    costs: Floats,
    damping: float,
) -> tuple[Floats, float, Floats, float] | None:
    """The proposed amounts, the gain that they promise, and the constraints' multipliers."""
    now = amounts[free]
    power = np.where(objective.materials.potency[rows[free]] > 0, objective.materials.exponent, 1.0)
    # A move of `size` doubles amount^power. So a move is about a change in share, or in amount.
    size = np.maximum(np.hypot(smell.shares[free], now / power), 1e-9)
    jacobian = objective.jacobian(rows, amounts, smell)[:, free] / (power * size)
    mass = now / (power * size)
    curvature = np.maximum(costs[free], 0) * mass * (1 / power - 1) / size
    hessian = jacobian.T @ jacobian + np.diag(curvature + damping)
    gradient, unit = smell.residuals @ jacobian, np.eye(len(now))
    lowest = subregion.lowest[free]
    if objective.original is not None:
        # One bold step must not lose a material of the original for good.
        before = objective.original.amounts[rows[free]]
        protected = (before > 0) & (now >= 1e-3 * before)
        lowest = np.where(protected, np.maximum(lowest, now / 10), lowest)
    slack = [
        np.maximum(1 - MARGIN - subregion.loads @ amounts, 0),
        size * ((subregion.highest[free] / now) ** power - 1),
        size * (1 - (lowest / now) ** power),
    ]
    inequalities = np.vstack([subregion.loads[:, free] * mass, unit, -unit])
    step = quadratic_step(hessian, gradient, inequalities, np.concatenate(slack), mass, 0.0)
    if step is None:
        return None
    factor = 1 + step.move / size
    proposed = amounts.copy()
    proposed[free] = now * np.where(factor > 1e-6, factor, 0.0) ** (1 / power)
    predicted_gain = -float(gradient @ step.move + step.move @ hessian @ step.move / 2)
    return proposed, predicted_gain, step.multipliers[: len(subregion.limits)], step.mass_multiplier
