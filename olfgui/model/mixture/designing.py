"""From a goal to a formula, with a sentence on how close it came."""

from dataclasses import replace

import numpy as np

from olfgui.model.mixture.aims import aims, bench_with, columns_of
from olfgui.model.mixture.bench import EXPONENT, Bench
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.goals import (
    Cheapen,
    Constraints,
    Design,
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
from olfgui.model.mixture.materials import Material, name_key
from olfgui.model.mixture.weighing import weigh
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats

DEFAULTS = Constraints()


def design_formula(
    bench: Bench, goal: Goal, constraints: Constraints = DEFAULTS, progress: Progress = silent
) -> Design:
    """An impossible request raises an InputError that names the constraints that clash."""
    from olfgui.model.mixture.searching import search  # SciPy is slow to import

    aimed = aims(bench, goal, part_of(progress, 0, 0.1))
    formulas = search(bench, goal, constraints, aimed, part_of(progress, 0.1, 1))
    proposals = []
    for place, (aim, formula) in enumerate(zip(aimed, formulas, strict=True)):
        named = replace(formula, name=aim.formula.name, max_cost=constraints.max_cost)
        found = replace(aim, formula=named, after=aim.after_with(bench.profile(formula)))
        sentence = _sentence(bench, goal, found, place)
        most = constraints.max_materials
        if isinstance(goal, Shift) and most and bench.length(goal.formula) >= most:
            sentence += " To bring in a new material, allow more materials."
        proposals.append(replace(found, sentence=sentence))
    if len(proposals) == 1:
        return Design(tuple(proposals), proposals[0].sentence)
    gains = [gap_closed(bench, proposal) for proposal in proposals]
    return Design(
        tuple(proposals),
        f"One set of {_count(bench, *formulas)} is predicted to take away {min(gains):.0%} to "
        f"{max(gains):.0%} of the character of the {len(proposals)} smells.",
    )


def _apart(first: Floats, second: Floats) -> float:
    """Euclidean, over the descriptors that both have."""
    return float(np.sqrt(np.nansum((first - second) ** 2)))


def gap_closed(bench: Bench, proposal: Proposal) -> float:
    """From 0 to 1: of the way to the target, from `before` or else from the mean profile."""
    start = bench.model.neutral if proposal.before is None else proposal.before
    gap = _apart(start, proposal.target)
    return max(1 - _apart(proposal.after, proposal.target) / gap, 0) if gap else 1.0


def _sentence(bench: Bench, goal: Goal, found: Proposal, place: int) -> str:
    gain, count = gap_closed(bench, found), _count(bench, found.formula)
    nearness = f"{gain:.0%} of the way from a nondescript smell to"
    match goal:
        case Match(target):
            miss = _miss(bench, found)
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
                f"{_dose(bench, found, malodors[place])}."
            )
        case Hide(food, within):
            return (
                f"This additive of {count} is predicted to hide {gain:.0%} of what {food.name} "
                f"changes in {within.name}{_miss(bench, found)}. For that it must be "
                f"{found.cover:.0%} of the smell."
            )
    assert found.before is not None
    old, new = weigh(bench, goal.formula), weigh(bench, found.formula)
    ratio = new.strength / old.strength - 1
    strength = f", and is {abs(ratio):.0%} {'stronger' if ratio > 0 else 'weaker'}"
    strength = strength if abs(ratio) >= 0.05 else ""
    if isinstance(goal, Shift):
        moves = [
            f"{name} goes from {found.before @ weights:.3g} to {found.after @ weights:.3g}"
            for name, change in goal.changes
            if change and (weights := columns_of(bench, name)).any()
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
    kept = gap_closed(bench, replace(found, before=None))
    return f"{how}, the predicted smell keeps {kept:.0%} of its character{strength}."


def _count(bench: Bench, *formulas: Formula) -> str:
    names = {line.material for formula in formulas for line in formula.lines}
    return counted(sum(not bench.is_solvent(name) for name in names), "material")


def _miss(bench: Bench, found: Proposal) -> str:
    misses = np.nan_to_num(found.after - found.target)
    worst = int(np.argmax(np.abs(misses)))
    if abs(misses[worst]) < 0.1 * np.nanmax(np.abs(found.target)) or not misses[worst]:
        return ""
    return f"; it has too {'much' if misses[worst] > 0 else 'little'} {bench.descriptors[worst]}"


def _dose(bench: Bench, found: Proposal, malodor: Smell) -> str:
    """How much of the formula that share of the smell takes, where the malodor has a mass."""
    if found.cover == 1:
        return ""
    if isinstance(malodor, Formula):
        strength = weigh(bench, malodor).strength
    elif isinstance(malodor, Material) and not malodor.presence_only:
        own, row = bench_with(bench, malodor)
        strength = float(own.strengths[row])
    else:
        return ""
    needed = strength * found.cover / (1 - found.cover) / weigh(bench, found.formula).strength
    ratio = needed ** (1 / EXPONENT)
    grams = f"roughly {float(f'{ratio:.1g}'):,g}"
    if not 0.001 <= ratio <= 1000:
        grams = "over 1,000" if ratio > 1 else "under 0.001"
    dilution = malodor.dilution if isinstance(malodor, Material) else 1
    diluted = f" at {100 * dilution:g}%" if dilution < 1 else ""
    return f": {grams} g for each gram of {malodor.name}{diluted}"
