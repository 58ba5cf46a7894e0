"""What each goal aims at.

Where it can, a design works in the bench's `smell_space`, whose words tell a rose from a muguet.
A target that is only a profile has no words, and is matched on its descriptors.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.bench import BenchModel, bench_with
from olfgui.model.mixture.character import (
    NAMING_EXPONENT,
    character,
    character_of,
    smell_space,
    smell_vector,
    smell_vector_on,
    words_of_profile,
)
from olfgui.model.mixture.design.practice import covering_accord, pleasant_materials, usual_doses
from olfgui.model.mixture.design.problem import KEEP_STRENGTH
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.goals import (
    Cheapen,
    Goal,
    Hide,
    Mask,
    Match,
    Proposal,
    Shift,
    Shorten,
    Smell,
    Split,
)
from olfgui.model.mixture.library import LibraryMaterial, odor_words
from olfgui.model.mixture.library.entries import materials_by_name
from olfgui.model.mixture.materials import Material
from olfgui.model.mixture.profiles import TargetProfile
from olfgui.model.predict import parse_wish
from olfgui.model.predict.smell_search import word_stems
from olfgui.model.stats.arrays import Bools, Floats
from olfgui.model.stats.scores import unit_rows

CONCENTRATE_STRENGTH, MASK_STRENGTH = 2.0, 3.0
"""What a new formula aims at, as the sum of its lines' weights. Neat linalool has 1."""
FULL_SHIFT = 0.55
"""The share of the smell that a word takes at the end of its slider."""
ALIKE = 0.55
"""The least cosine between two smells of which one can stand in for the other."""
CONSTITUENTS_SHARE = 0.6
"""A natural is imitated by its smell, and by up to this much by what it is made of."""
NEARLY_PURE = 0.8
LEADING_FIT = 0.25
"""A material has at least this much of a word that is one of its first."""


@dataclass(frozen=True, eq=False)
class DesignTargets:
    """What the optimizer is asked for."""

    vectors: Floats
    """A row for each formula: a place in `smell_space`, or a profile with NaN for what is free."""
    in_smell_space: bool
    candidates: Bools
    """The palette's materials that may come in."""
    strength: float = CONCENTRATE_STRENGTH
    """Of a new formula. A revision keeps its own."""
    strength_weight: float = 0.1
    """How much it minds missing that, against a typical distance between two smells."""
    unwanted: Bools | None = None
    """The materials of which a revision is to have less."""


def design_targets(
    bench: BenchModel, goal: Goal, proposals: Sequence[Proposal], eligible: Bools
) -> DesignTargets:
    """`proposals` are the goal's initial ones, and `eligible` what the user allows."""
    # What the formula alone must smell of, for the whole to be on target.
    nothing = np.zeros(len(bench.descriptors))
    profiles = np.array(
        [(each.target - each.after_with(nothing)) / each.cover for each in proposals]
    )
    match goal:
        case Match(Formula() as target):
            rows, amounts = bench.amounts(target)
            strength = float(smell_space(bench).weights[rows] @ amounts**NAMING_EXPONENT)
            vector = place_of(bench, target)[0]
            return DesignTargets(
                vector[None], True, _related(bench, vector, eligible), strength, KEEP_STRENGTH
            )
        case Match(Material() as material):
            own, row = bench_with(bench, material)
            vector = with_constituents(bench, place_of(bench, material)[0], own.entries[row])
            return DesignTargets(vector[None], True, _related(bench, vector, eligible))
        case Match() if not np.isnan(profiles).any():
            offsets = unit_rows(np.nan_to_num(bench.model.offsets(bench.profiles)))
            toward = eligible & (offsets @ bench.model.offsets(profiles[0]) > 0)
            return DesignTargets(profiles, False, toward if toward.any() else eligible)
        case Split(Material() | Formula() as smell):
            return DesignTargets(place_of(bench, smell)[0][None], True, eligible)
        case Mask(malodors, None):
            pleasant = eligible & pleasant_materials(bench)
            if not pleasant.any():
                raise InputError("None of the materials that may be used smells pleasant.")
            accords = [masking_words(bench, each) for each in malodors]
            vectors = np.array([_accord_place(bench, accord, pleasant) for accord in accords])
            return DesignTargets(
                vectors,
                True,
                _related(bench, vectors.max(axis=0), pleasant),
                MASK_STRENGTH,
                KEEP_STRENGTH,
            )
        case Mask(malodors, Material() | Formula() as toward):
            vectors = np.tile(place_of(bench, toward)[0], (len(malodors), 1))
            return DesignTargets(
                vectors, True, _related(bench, vectors[0], eligible), MASK_STRENGTH
            )
        case Mask():
            return DesignTargets(profiles, False, eligible & pleasant_materials(bench))
        case Hide(Material() | Formula() as food, Material() | Formula() as within, share, cover):
            hidden, covering = place_of(bench, food)[0], place_of(bench, within)[0]
            vector = covering + (covering - hidden) * share * (1 - cover) / cover
            return DesignTargets(vector[None], True, _related(bench, vector, eligible))
        case Shift():
            return _shift_targets(bench, goal, eligible)
        case Cheapen(formula):
            vector = place_of(bench, formula)[0]
            candidates = _related(bench, vector, eligible) & (stand_in_doses(bench, formula) > 0)
            return DesignTargets(vector[None], True, candidates, strength_weight=KEEP_STRENGTH)
        case Shorten(formula):
            vector, none = place_of(bench, formula)[0], np.zeros_like(eligible)
            return DesignTargets(vector[None], True, none, strength_weight=KEEP_STRENGTH)
    return DesignTargets(profiles, False, eligible)


def place_of(bench: BenchModel, smell: Formula | Material) -> tuple[Floats, float]:
    """A smell's vector in `smell_space`, and the length of what the palette has no word for."""
    if isinstance(smell, Formula):
        vector, beyond = smell_vector(bench, *bench.amounts(smell)), 0.0
    else:
        own, row = bench_with(bench, smell)
        vector, beyond = smell_vector_on(bench, own, np.array([row]), np.ones(1))
    if np.isnan(vector).any():
        raise InputError(f"{smell.name} is too faint to be smelled.")
    return vector, beyond


def with_constituents(bench: BenchModel, vector: Floats, entry: LibraryMaterial | None) -> Floats:
    """A natural's vector, moved toward those of its typical constituents that the palette has."""
    if not (entry and entry.composition):
        return vector
    stocked = [(row, each) for row, each in enumerate(bench.entries) if each and each != entry]
    # Orange oil serves as limonene.
    rows = {
        p.name: row for row, each in stocked for p in each.composition if p.share >= NEARLY_PURE
    }
    rows |= {each.name: row for row, each in stocked}
    weights = {
        part.name: (part.share * (materials_by_name()[part.name].strength or 0)) ** NAMING_EXPONENT
        for part in entry.composition
    }
    scale = CONSTITUENTS_SHARE / (sum(weights.values()) or 1)
    places = smell_space(bench).materials
    return vector + sum(
        scale * weights[n] * (places[rows[n]] - vector) for n in weights if n in rows
    )


def stand_in_doses(bench: BenchModel, formula: Formula) -> Floats:
    """The share of each material that has the impact of all the lines that it smells like."""
    space, (rows, amounts) = smell_space(bench), bench.amounts(formula)
    units = unit_rows(space.materials)
    impacts = (units @ units[rows].T >= ALIKE) @ (space.weights[rows] * amounts**NAMING_EXPONENT)
    return np.asarray(
        (impacts / np.where(space.weights, space.weights, 1)) ** (1 / NAMING_EXPONENT)
    )


def word_share(bench: BenchModel, formula: Formula, text: str) -> float:
    """How much of the formula's character is this word or descriptor, from 0 to 1."""
    words = smell_vector(bench, *bench.amounts(formula))[: len(smell_space(bench).words)]
    return float(np.nan_to_num(words[_word_columns(bench, text)].sum() / words.sum()))


def _related(bench: BenchModel, vector: Floats, eligible: Bools) -> Bools:
    """Those whose leading word is in the smell. Others could only correct its arithmetic."""
    space = smell_space(bench)
    if not space.words:
        return eligible
    words = space.materials[:, : len(space.words)]
    related = eligible & ((vector[words.argmax(axis=1)] > 0.01) | ~words.any(axis=1))
    return related if related.any() else eligible


def degrees_from(bench: BenchModel, formula: Formula, smell: Formula | Material) -> float:
    """As `smell_distance`, to a smell that need not be in the palette."""
    vector, beyond = place_of(bench, smell)
    own = np.nan_to_num(smell_vector(bench, *bench.amounts(formula)))
    cosine = unit_rows(own[None])[0] @ vector / np.hypot(np.linalg.norm(vector), beyond)
    return float(np.degrees(np.arccos(cosine.clip(-1, 1))))


def descriptor_weights(bench: BenchModel, descriptor: str) -> Floats:
    """The weight of each of the bench's descriptors in this descriptor or odor word."""
    if descriptor in bench.descriptors:
        return np.array([name == descriptor for name in bench.descriptors], dtype=float)
    near = odor_words.descriptor_weights(descriptor, bench.descriptors)
    if not near:
        return parse_wish(descriptor, bench.descriptors).weights
    return np.array([near.get(column, 0.0) for column in range(len(bench.descriptors))])


def word_fits(bench: BenchModel, text: str) -> Floats:
    """How much each material smells of a word, from 0: by its odor words, or else its profile."""
    fits = _fits_by_words(bench, text)
    if fits.any():
        return fits
    offsets = np.nan_to_num(bench.model.offsets(bench.profiles))
    return np.asarray(unit_rows(offsets) @ descriptor_weights(bench, text)).clip(0)


def _fits_by_words(bench: BenchModel, text: str) -> Floats:
    return np.asarray(smell_space(bench).materials[:, _word_columns(bench, text)].sum(axis=1))


def _word_columns(bench: BenchModel, text: str) -> list[int]:
    parts = re.split(r"[,;/()]", text.casefold())
    stems = {word_stems(form) for part in parts for form in (part, part.removesuffix("er"))}
    return [at for at, word in enumerate(smell_space(bench).words) if word_stems(word) in stems]


def masking_words(bench: BenchModel, malodor: Smell) -> list[str]:
    """The accord that covers it, the leading word first."""
    return covering_accord(_words_of(bench, malodor))


def _words_of(bench: BenchModel, smell: Smell) -> dict[str, float]:
    if isinstance(smell, TargetProfile):
        profile = bench.model.convert_profile(smell.values)
        assert profile is not None
        return dict(odor_words.ranked(words_of_profile(bench, profile)))
    if isinstance(smell, Formula):
        return dict(character(bench, smell).weights)
    own, row = bench_with(bench, smell)
    return dict(character_of(own, np.array([row]), np.ones(1)).weights)


def _typical_place(bench: BenchModel, fits: Floats) -> Floats:
    """The blend of the few materials that fit best, preferring those that do much for little."""
    space = smell_space(bench)
    impacts = space.weights * usual_doses(bench)[:, 1] ** NAMING_EXPONENT
    prices = np.array([material.price or np.nan for material in bench.palette.materials])
    dearness = np.fmax(prices / np.nanmedian(prices), 1) if np.isfinite(prices).any() else 1
    merits = fits * np.minimum(impacts, 1) ** 0.3 / dearness**0.15
    best = np.argsort(-merits, kind="stable")[:3]
    return np.asarray(np.average(space.materials[best], axis=0, weights=merits[best] ** 4))


def _accord_place(bench: BenchModel, accord: Sequence[str], candidates: Bools) -> Floats:
    """Words that no candidate has are left out. With none left, any of the candidates will do."""
    fits = [_fits_by_words(bench, word) * candidates for word in accord]
    fits = [each for each in fits if each.max() >= LEADING_FIT]
    places = [_typical_place(bench, each) for each in fits or [candidates.astype(float)]]
    return np.asarray(np.average(places, axis=0, weights=1 / np.arange(2, len(places) + 2)))


def _shift_targets(bench: BenchModel, goal: Shift, eligible: Bools) -> DesignTargets:
    """More of a word blends in what smells of it, and less turns down the lines that do."""
    space, (rows, amounts) = smell_space(bench), bench.amounts(goal.formula)
    now = place_of(bench, goal.formula)[0]
    weights = space.weights[rows] * amounts**NAMING_EXPONENT
    wanted = np.where(weights > 0, weights**goal.saturation, 0)
    own = np.isin(np.arange(len(eligible)), rows)
    candidates, unwanted = np.zeros_like(eligible), np.zeros_like(eligible)
    additions = []
    for word, change in goal.changes:
        fits = word_fits(bench, word) * (own | eligible if change > 0 else own)
        if change > 0 and not fits.any():
            raise InputError(f'None of the materials that may be used smells of "{word}".')
        if change > 0:
            # Of two creamy materials, a strawberry takes the lactone and not the sandalwood.
            fits = fits * (0.5 + (unit_rows(space.materials) @ unit_rows(now[None])[0]).clip(0))
            candidates |= eligible & (fits >= fits.max() / 2)
            additions.append((FULL_SHIFT * change, _typical_place(bench, fits)))
        elif change and fits.any():
            unwanted |= fits >= fits.max() / 2
            wanted *= 1 + 0.99 * change * fits[rows] / fits.max()
    vector = now + (wanted / wanted.sum() - weights / weights.sum()) @ space.materials[rows]
    total = max(sum(share for share, _ in additions) / FULL_SHIFT, 1)
    vector = vector + sum(share / total * (place - vector) for share, place in additions)
    return DesignTargets(vector[None], True, candidates, unwanted=unwanted)
