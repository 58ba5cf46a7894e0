"""From a goal to its target profiles and its formulas, with a sentence on how close they come."""

from dataclasses import replace

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.bench import BenchModel, bench_with
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.goals import (
    Cheapen,
    DesignConstraints,
    DesignResult,
    Goal,
    Hide,
    Mask,
    Match,
    Proposal,
    Replace,
    Shift,
    Smell,
    Split,
)
from olfgui.model.mixture.materials import Material, check_range
from olfgui.model.mixture.profiles import TargetProfile
from olfgui.model.mixture.quantities import percent
from olfgui.model.mixture.strength import EXPONENT
from olfgui.model.mixture.weighing import weigh
from olfgui.model.phrases import counted, listed
from olfgui.model.predict import parse_wish
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats
from olfgui.model.text import name_key

DEFAULT_CONSTRAINTS = DesignConstraints()


def design_formula(
    bench: BenchModel,
    goal: Goal,
    constraints: DesignConstraints = DEFAULT_CONSTRAINTS,
    progress: Progress = silent,
) -> DesignResult:
    """The formula from the bench's palette that best meets the goal, in unrounded grams.

    An impossible request raises an InputError that names the constraints in conflict.
    """
    # SciPy is slow to import.
    from olfgui.model.mixture.design.palette_problem import optimize_formulas

    initial = initial_proposals(bench, goal, part_of(progress, 0, 0.1))
    formulas = optimize_formulas(bench, goal, constraints, initial, part_of(progress, 0.1, 1))
    proposals = []
    for place, (start, formula) in enumerate(zip(initial, formulas, strict=True)):
        named = replace(formula, name=start.formula.name, max_cost=constraints.max_cost)
        found = replace(start, formula=named, after=start.after_with(bench.profile(formula)))
        sentence = _sentence(bench, goal, found, place)
        most = constraints.max_materials
        if isinstance(goal, Shift) and most and bench.material_count(goal.formula) >= most:
            sentence += " To bring in a new material, allow more materials."
        proposals.append(replace(found, sentence=sentence))
    if len(proposals) == 1:
        return DesignResult(tuple(proposals), proposals[0].sentence)
    gains = [gap_closed(bench, proposal) for proposal in proposals]
    sentence = (
        f"One set of {_material_count(bench, *formulas)} is predicted to take away "
        f"{min(gains):.0%} to {max(gains):.0%} of the character of the {len(proposals)} smells."
    )
    return DesignResult(tuple(proposals), sentence)


def _distance(first: Floats, second: Floats) -> float:
    """Euclidean, over the descriptors that both have."""
    return float(np.sqrt(np.nansum((first - second) ** 2)))


def gap_closed(bench: BenchModel, proposal: Proposal) -> float:
    """From 0 to 1: of the way to the target, from `before` or else from the mean profile."""
    start = bench.model.neutral if proposal.before is None else proposal.before
    gap = _distance(start, proposal.target)
    return max(1 - _distance(proposal.after, proposal.target) / gap, 0) if gap else 1.0


def _sentence(bench: BenchModel, goal: Goal, found: Proposal, place: int) -> str:
    gain, count = gap_closed(bench, found), _material_count(bench, found.formula)
    nearness = f"{gain:.0%} of the way from a nondescript smell to"
    match goal:
        case Match(target):
            miss = _largest_miss(bench, found)
            return f"With {count}, the predicted smell comes {nearness} {target.name}{miss}."
        case Split(target):
            shares = weigh(bench, found.formula).smell_shares
            parts = [
                f"{shares[at]:.0%} {found.formula.lines[at].material}" for at in np.argsort(-shares)
            ]
            return f"A smell of {listed(parts)} is predicted to come {nearness} {target.name}."
        case Mask(malodors):
            return (
                f"This formula of {count} is predicted to take away {gain:.0%} of the character of "
                f"{malodors[place].name}. For that it must be {found.cover:.0%} of the smell"
                f"{_dose_clause(bench, found, malodors[place])}."
            )
        case Hide(food, within):
            return (
                f"This additive of {count} is predicted to hide {gain:.0%} of what {food.name} "
                f"changes in {within.name}{_largest_miss(bench, found)}. For that it must be "
                f"{found.cover:.0%} of the smell."
            )
    assert found.before is not None
    old, new = weigh(bench, goal.formula), weigh(bench, found.formula)
    ratio = new.strength / old.strength - 1 if old.strength else 0
    strength = f", and is {abs(ratio):.0%} {'stronger' if ratio > 0 else 'weaker'}"
    strength = strength if abs(ratio) >= 0.05 else ""
    if isinstance(goal, Shift):
        moves = [
            f"{name} goes from {found.before @ weights:.3g} to {found.after @ weights:.3g}"
            for name, change in goal.changes
            if change and (weights := descriptor_weights(bench, name)).any()
        ]
        detail = f": {listed(moves)}" if moves else ""
        return f"The predicted smell moves {gain:.0%} of the way to the target{strength}{detail}."
    if isinstance(goal, Replace):
        had = {name_key(line.material) for line in goal.formula.lines if line.grams}
        added = [
            line.material for line in found.formula.lines if name_key(line.material) not in had
        ]
        how = f"With {listed(added)} for" if added else "Rebalanced without"
        how = f"{how} {goal.material}"
    elif isinstance(goal, Cheapen):
        priced = " for what has a price" if old.unpriced else ""
        now, was = new.least_cost_per_kg, old.least_cost_per_kg
        cost = f"{now:,.2f} {bench.palette.currency}".strip()
        how = f"At {cost} a kilogram{priced} instead of {was:,.2f}"
    else:
        how = f"With {count}"
    retained = gap_closed(bench, replace(found, before=None))
    return f"{how}, the predicted smell keeps {retained:.0%} of its character{strength}."


def _material_count(bench: BenchModel, *formulas: Formula) -> str:
    names = {line.material for formula in formulas for line in formula.lines}
    return counted(sum(not bench.is_solvent(name) for name in names), "material")


def _largest_miss(bench: BenchModel, found: Proposal) -> str:
    misses = np.nan_to_num(found.after - found.target)
    worst = int(np.argmax(np.abs(misses)))
    if abs(misses[worst]) < 0.1 * np.nanmax(np.abs(found.target)) or not misses[worst]:
        return ""
    return f"; it has too {'much' if misses[worst] > 0 else 'little'} {bench.descriptors[worst]}"


def _dose_clause(bench: BenchModel, found: Proposal, malodor: Smell) -> str:
    """How much of the formula that share of the smell takes, where the malodor has a mass."""
    if found.cover == 1:
        return ""
    if isinstance(malodor, Formula):
        strength = bench.weight(malodor)
    elif isinstance(malodor, Material) and not malodor.presence_only:
        own, row = bench_with(bench, malodor)
        strength = float(own.weights[row])
    else:
        return ""
    needed = strength * found.cover / (1 - found.cover) / bench.weight(found.formula)
    ratio = needed ** (1 / EXPONENT)
    grams = f"roughly {float(f'{ratio:.1g}'):,g}"
    if not 0.001 <= ratio <= 1000:
        grams = "over 1,000" if ratio > 1 else "under 0.001"
    dilution = malodor.dilution if isinstance(malodor, Material) else 1
    diluted = f" at {percent(dilution)}" if dilution < 1 else ""
    return f": {grams} g for each gram of {malodor.name}{diluted}"


def profile_of(bench: BenchModel, smell: Smell, progress: Progress = silent) -> Floats:
    """Over the bench's descriptors, with NaN for one that the smell leaves free."""
    if isinstance(smell, TargetProfile):
        profile = bench.model.convert_profile(smell.values)
        if profile is None:
            raise InputError(
                f"{smell.name} has too few descriptors in common with {bench.model.name}. "
                "Take the profiles from the dataset that it belongs to."
            )
        return profile
    if isinstance(smell, Formula):
        profile, problem = bench.profile(smell), "Add a material whose smell is known."
    else:
        own, row = bench_with(bench, smell, progress)
        profile, problem = own.profiles[row], own.problems[row]
    if np.isnan(profile).any():
        raise InputError(f"{smell.name} has no known smell. {problem}".strip())
    return profile


def initial_proposals(
    bench: BenchModel, goal: Goal, progress: Progress = silent
) -> tuple[Proposal, ...]:
    """The proposals before any search: with the starting formula, or an empty one."""

    def whole(smell: Smell) -> Floats:
        profile = profile_of(bench, smell, progress)
        return np.where(np.isnan(profile), bench.model.neutral, profile)

    def proposal(name: str, before: Floats | None, target: Floats, cover: float = 1) -> Proposal:
        check_range("The formula's share of the smell", cover, 1, zero=False)
        after = np.full(len(target), np.nan) if before is None else before
        return Proposal(Formula(name), before, after, target, "", cover)

    match goal:
        case Match(target):
            return (
                proposal(f"Match for {target.name}", None, profile_of(bench, target, progress)),
            )
        case Split(target):
            return (proposal(f"{target.name} in two", None, profile_of(bench, target, progress)),)
        case Mask(malodors, toward, cover):
            if not malodors:
                raise InputError("Choose at least one smell to mask.")
            wanted = bench.model.neutral if toward is None else profile_of(bench, toward, progress)
            return tuple(proposal(f"Mask for {m.name}", whole(m), wanted, cover) for m in malodors)
        case Hide(food, within, share, cover):
            check_range("The hidden food's share of the smell", share, 1)
            hidden, covering = whole(food), whole(within)
            if np.allclose(hidden, covering):
                raise InputError(f"{food.name} smells like {within.name}, so nothing is to hide.")
            both = share * hidden + (1 - share) * covering
            return (proposal(f"{food.name} hidden in {within.name}", both, covering, cover),)
    before = whole(goal.formula)
    wanted = _shifted_profile(bench, before, goal) if isinstance(goal, Shift) else before
    return (replace(proposal("", before, wanted), formula=goal.formula),)


def descriptor_weights(bench: BenchModel, descriptor: str) -> Floats:
    """The weight of each of the bench's descriptors in this descriptor or odor word."""
    if descriptor in bench.descriptors:
        return np.array([name == descriptor for name in bench.descriptors], dtype=float)
    return parse_wish(descriptor, bench.descriptors).weights


def _shifted_profile(bench: BenchModel, profile: Floats, goal: Shift) -> Floats:
    """A descriptor takes along those that go with it: nothing gets fishier and stays the same."""
    check_range("The saturation", goal.saturation)
    ratings, neutral = bench.model.ratings, bench.model.neutral
    shifted = neutral + goal.saturation * (profile - neutral)
    if not goal.changes:
        return shifted.clip(ratings.min())
    if not all(-1 <= change <= 1 for _, change in goal.changes):
        raise InputError("A descriptor's change must be from −1 to 1.")
    weights = np.transpose([descriptor_weights(bench, name) for name, _ in goal.changes])
    changes, now = np.array([change for _, change in goal.changes]), shifted @ weights
    most = np.nanmax(bench.profiles @ weights, axis=0)
    steps = changes * np.where(changes > 0, most - now, now - ratings.min()).clip(0)
    centered = ratings - neutral
    along = centered.T @ (centered @ weights)
    shifted = shifted + along @ np.linalg.lstsq(weights.T @ along, steps)[0]
    return np.asarray(shifted.clip(ratings.min()))
