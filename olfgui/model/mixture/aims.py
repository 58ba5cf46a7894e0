"""From a goal to the profiles that a design starts from and aims at."""

from dataclasses import replace

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.bench import Bench
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.goals import (
    Goal,
    Hide,
    Mask,
    Match,
    Profile,
    Proposal,
    Shift,
    Smell,
    Split,
)
from olfgui.model.mixture.materials import Material, Palette, check_range
from olfgui.model.mixture.working_out import work_out
from olfgui.model.predict import parse_wish
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats


def profile_of(bench: Bench, smell: Smell, progress: Progress = silent) -> Floats:
    """Over the bench's descriptors, with NaN for one that a `Profile` leaves free."""
    if isinstance(smell, Profile):
        profile = bench.model.adopted(smell.values)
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


def bench_with(bench: Bench, material: Material, progress: Progress = silent) -> tuple[Bench, int]:
    """A bench that has the material, and its row there. A bare name is the palette's material."""
    row = bench.palette.row(material.name)
    if row is not None and material in (bench.palette.materials[row], Material(material.name)):
        return bench, row
    nested = any(part.stocked for part in material.parts)
    needed = tuple(m for m in bench.palette.materials if nested or (m.described and not m.parts))
    palette = Palette(needed).with_materials([material])
    return work_out(palette, bench.model, progress=progress), palette.row(material.name) or 0


def aims(bench: Bench, goal: Goal, progress: Progress = silent) -> tuple[Proposal, ...]:
    """The proposals before any search: with the starting formula, or an empty one."""

    def whole(smell: Smell) -> Floats:
        profile = profile_of(bench, smell, progress)
        return np.where(np.isnan(profile), bench.model.neutral, profile)

    def aim(name: str, before: Floats | None, target: Floats, cover: float = 1) -> Proposal:
        check_range("The formula's share of the smell", cover, 1, zero=False)
        after = np.full(len(target), np.nan) if before is None else before
        return Proposal(Formula(name), before, after, target, "", cover)

    match goal:
        case Match(target):
            return (aim(f"Match for {target.name}", None, profile_of(bench, target, progress)),)
        case Split(target):
            return (aim(f"{target.name} in two", None, profile_of(bench, target, progress)),)
        case Mask(malodors, toward, cover):
            if not malodors:
                raise InputError("Choose at least one smell to mask.")
            aimed = bench.model.neutral if toward is None else profile_of(bench, toward, progress)
            return tuple(aim(f"Mask for {m.name}", whole(m), aimed, cover) for m in malodors)
        case Hide(food, within, share, cover):
            check_range("The hidden food's share of the smell", share, 1)
            hidden, covering = whole(food), whole(within)
            if np.allclose(hidden, covering):
                raise InputError(f"{food.name} smells like {within.name}, so nothing is to hide.")
            both = share * hidden + (1 - share) * covering
            return (aim(f"{food.name} hidden in {within.name}", both, covering, cover),)
    before = whole(goal.formula)
    aimed = _shifted(bench, before, goal) if isinstance(goal, Shift) else before
    return (replace(aim("", before, aimed), formula=goal.formula),)


def columns_of(bench: Bench, descriptor: str) -> Floats:
    """The weight of each of the bench's descriptors in this descriptor or odor word."""
    if descriptor in bench.descriptors:
        return np.array([name == descriptor for name in bench.descriptors], dtype=float)
    return parse_wish(descriptor, bench.descriptors).weights


def _shifted(bench: Bench, profile: Floats, goal: Shift) -> Floats:
    """A descriptor takes along those that go with it: nothing gets fishier and stays the same."""
    check_range("The saturation", goal.saturation)
    ratings, neutral = bench.model.ratings, bench.model.neutral
    shifted = neutral + goal.saturation * (profile - neutral)
    if not goal.changes:
        return shifted.clip(ratings.min())
    if not all(-1 <= change <= 1 for _, change in goal.changes):
        raise InputError("A descriptor's change must be from −1 to 1.")
    weights = np.transpose([columns_of(bench, name) for name, _ in goal.changes])
    changes, now = np.array([change for _, change in goal.changes]), shifted @ weights
    most = np.nanmax(bench.profiles @ weights, axis=0)
    steps = changes * np.where(changes > 0, most - now, now - ratings.min()).clip(0)
    centered = ratings - neutral
    along = centered.T @ (centered @ weights)
    shifted = shifted + along @ np.linalg.lstsq(weights.T @ along, steps)[0]
    return np.asarray(shifted.clip(ratings.min()))
