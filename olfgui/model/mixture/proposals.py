"""From a goal to its target profiles and its formulas, with a sentence on how close they come."""

from dataclasses import replace

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.bench import BenchModel, bench_with
from olfgui.model.mixture.character import character, share_telling_apart, smell_distance
from olfgui.model.mixture.design.practice import malodor_names, overdosed
from olfgui.model.mixture.design.targets import (
    degrees_from,
    descriptor_weights,
    masking_words,
    word_share,
)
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
    Substitution,
)
from olfgui.model.mixture.library.odor_words import ranked
from olfgui.model.mixture.materials import Material, check_range
from olfgui.model.mixture.profiles import TargetProfile
from olfgui.model.mixture.quantities import percent
from olfgui.model.mixture.strength import EXPONENT
from olfgui.model.mixture.weighing import weigh
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats

DEFAULT_CONSTRAINTS = DesignConstraints()
POOR_MATCH = 0.25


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
    if isinstance(goal, Replace):
        return _replacement(bench, goal, constraints, initial[0], part_of(progress, 0.1, 1))
    formulas = optimize_formulas(bench, goal, constraints, initial, part_of(progress, 0.1, 1))
    proposals = []
    for place, (start, formula) in enumerate(zip(initial, formulas, strict=True)):
        named = replace(formula, name=start.formula.name, max_cost=constraints.max_cost)
        found = replace(start, formula=named, after=start.after_with(bench.profile(formula)))
        sentence = _sentence(bench, goal, found, place)
        most = constraints.max_materials
        adds = isinstance(goal, Shift) and any(change > 0 for _, change in goal.changes)
        if adds and most and bench.material_count(start.formula) >= most:
            sentence += " To bring in a new material, allow more materials."
        if constraints.usual_doses and (high := overdosed(bench, formula, start.formula)):
            sentence += f" Your constraints put {listed(high, 3)} above the usual dose."
        proposals.append(replace(found, sentence=sentence))
    if len(proposals) == 1:
        return DesignResult(tuple(proposals), proposals[0].sentence)
    sentence = (
        f"One set of {_material_count(bench, *formulas)} is to cover the {len(proposals)} smells."
    )
    return DesignResult(tuple(proposals), sentence)


def _replacement(
    bench: BenchModel,
    goal: Replace,
    constraints: DesignConstraints,
    start: Proposal,
    progress: Progress,
) -> DesignResult:
    from olfgui.model.mixture.design.replacements import library_substitutes, shortlist

    found = shortlist(bench, goal, constraints, progress)
    deleted = _people(found[-1].difference)
    choices = []
    for each in found:
        if each.doses:
            sentence = (
                f"With {doses_text(each)} for {goal.material}, {_people(each.difference)} are "
                f"predicted to notice, against {deleted.removesuffix(' of people')} if it is "
                "simply deleted."
            )
        else:
            sentence = f"Without {goal.material}, {deleted} are predicted to notice."
        if len(found) == 1:
            usual = " at a usual dose" if constraints.usual_doses else ""
            sentence = f"No allowed material stands in for {goal.material}{usual}. {sentence}"
            if others := library_substitutes(bench, goal.material):
                sentence += f" Outside the palette, try {listed(others)}."
        formula = replace(each.formula, max_cost=constraints.max_cost)
        proposal = replace(start, formula=formula, after=bench.profile(formula), sentence=sentence)
        choices.append((each, proposal))
    best = choices[0][1]
    return DesignResult((best,), best.sentence, tuple(choices))


def doses_text(substitution: Substitution) -> str:
    """What comes in, as in "4% Florol and 1.2% Bourgeonal"."""
    return listed(
        [f"{float(f'{100 * share:.2g}'):g}% {name}" for name, share in substitution.doses]
    )


def _people(degrees: float) -> str:
    return f"{float(f'{100 * share_noticing(degrees):.2g}'):g}% of people"


def share_noticing(degrees: float) -> float:
    """As `share_telling_apart`. Where nothing is left to smell, the distance is NaN."""
    return 1.0 if np.isnan(degrees) else round(share_telling_apart(degrees), 3)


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
        case Match(Formula() | Material() as smell):
            people = _people(degrees_from(bench, found.formula, smell))
            return f"With {count}, {people} are predicted to tell it from {smell.name}."
        case Match(target):
            miss = _largest_miss(bench, found)
            poor = (
                " The materials that may be used do not come near it." if gain < POOR_MATCH else ""
            )
            return f"With {count}, the predicted smell comes {nearness} {target.name}{miss}.{poor}"
        case Split(target):
            shares = weigh(bench, found.formula).smell_shares
            lines, order = found.formula.lines, np.argsort(-shares)[: np.count_nonzero(shares)]
            parts = listed([f"{shares[at]:.0%} {lines[at].material}" for at in order])
            if isinstance(target, TargetProfile):
                return f"A smell of {parts} is predicted to come {nearness} {target.name}."
            people = _people(degrees_from(bench, found.formula, target))
            return (
                f"A smell of {parts} is nearest to {target.name}: {people} would tell them apart."
            )
        case Mask(malodors):
            words = listed(character(bench, found.formula).words[:3])
            return (
                f"This formula of {count} is to cover {malodors[place].name} with {words}. "
                f"For that it must be {found.cover:.0%} of the smell"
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
        moves = [_move(bench, goal, found, word) for word, change in goal.changes if change]
        words = listed(character(bench, found.formula).words[:3])
        detail = f": {listed(moves)}" if moves else ""
        return f"It is predicted to smell {words}{strength}{detail}."
    if isinstance(goal, Cheapen):
        priced = " for what has a price" if old.unpriced else ""
        now, was = new.least_cost_per_kg, old.least_cost_per_kg
        cost = f"{now:,.2f} {bench.palette.currency}".strip()
        how = f"At {cost} a kilogram{priced} instead of {was:,.2f}"
    else:
        how = f"With {count}"
    people = _people(smell_distance(bench, goal.formula, found.formula))
    sentence = f"{how}, {people} are predicted to notice{strength.replace('and is', 'and it is')}."
    if (
        isinstance(goal, Cheapen)
        and _solvent(bench, found.formula) > _solvent(bench, goal.formula) + 0.015
    ):
        sentence += (
            " Its added solvent only makes up for what came with the dilutions that it cuts."
        )
    return sentence


def _solvent(bench: BenchModel, formula: Formula) -> float:
    return sum(share for name, share in formula.fractions().items() if bench.is_solvent(name))


def _move(bench: BenchModel, goal: Shift, found: Proposal, word: str) -> str:
    was, now = (word_share(bench, each, word) for each in (goal.formula, found.formula))
    if was or now:
        return f"{word} goes from {was:.0%} to {now:.0%} of its character"
    assert found.before is not None
    weights = descriptor_weights(bench, word)
    return f"{word} goes from {found.before @ weights:.3g} to {found.after @ weights:.3g}"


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
            for each in malodors:
                _check_known_malodor(bench, each)
            return tuple(
                proposal(f"Mask for {each.name}", whole(each), _masked(bench, each, toward), cover)
                for each in malodors
            )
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


def _check_known_malodor(bench: BenchModel, malodor: Smell) -> None:
    if isinstance(malodor, Material) and malodor == Material(malodor.name):
        own, row = bench_with(bench, malodor)
        if own.problems[row]:
            known = ", ".join(malodor_names()).lower()
            raise InputError(
                f'"{malodor.name}" has no known smell. Name a molecule, or one of: {known}.'
            )


def _masked(bench: BenchModel, malodor: Smell, toward: Smell | None) -> Floats:
    if toward is not None:
        return profile_of(bench, toward)
    accord = bench.model.of_words(ranked(masking_words(bench, malodor)))
    return bench.model.neutral if accord is None else accord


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
