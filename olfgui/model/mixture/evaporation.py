"""A formula on a blotter: its top, heart and base, and its smell from minutes to days.

Each substance leaves in proportion to its share of what is still on the paper (Raoult's law), at
the rate at which it would last its own hours if it were alone. So heavy materials and solvents
hold the light ones back, and alcohol does not.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from olfgui.model.mixture.bench import BenchModel
from olfgui.model.mixture.character import Character, character_of, character_shares
from olfgui.model.mixture.formula import Formula, Line
from olfgui.model.mixture.identity import identify
from olfgui.model.mixture.library import find_material
from olfgui.model.mixture.materials import Material, Origin, Part
from olfgui.model.mixture.tenacity import (
    LONGEST_HOURS,
    HoursSource,
    Tenacity,
    substance_tenacity,
)
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats
from olfgui.model.text import fold_text

MOMENTS = {
    "1 min": 1 / 60,
    "15 min": 0.25,
    "1 hour": 1.0,
    "4 hours": 4.0,
    "8 hours": 8.0,
    "1 day": 24.0,
    "3 days": 72.0,
    "1 week": 168.0,
}
TIMES = np.union1d(np.geomspace(1 / 60, 168, 49)[1:-1], list(MOMENTS.values()))
"""In hours."""
TOP_HOURS, BASE_HOURS = 24.0, 150.0
"""A top note lasts at most the first, and a base note more than the second."""
LAST_TRACE = 1e-3
"""The share of a substance that is left when it is no longer smelled."""
PAPER = 1.0
"""The paper holds a substance back as this many doses of an involatile solvent would."""
LIFT_EXPONENT, LINALOOL_HOURS = 0.5, 12.0
"""A material's strength is its part in a formula as a whole. A fleeting one spends it sooner:
with a quarter of the hours, it gives off twice as much at first."""
CONSTITUENT_WEIGHT = 0.5
"""What a constituent's odor words count for, beside those of its natural."""
WORDS_SHOWN, LEADERS_SHOWN = 5, 3


class Tier(StrEnum):
    TOP = "top"
    HEART = "heart"
    BASE = "base"


_TIER_WORDS = {
    **dict.fromkeys(("top", "head", "tete", "kopf", "kopfnote"), Tier.TOP),
    **dict.fromkeys(("heart", "middle", "mid", "coeur", "cœur", "herz", "herznote"), Tier.HEART),
    **dict.fromkeys(("base", "bottom", "fond", "basis", "basisnote"), Tier.BASE),
}
_TIER_HEADINGS = {"note", "notes", "pyramid", "pyramide", "volatility", "volatilite", "tier"}


@dataclass(frozen=True)
class Fraction:
    """A part of a neat material that evaporates at one rate."""

    hours: float
    mass: float
    """Its share of the material's mass."""
    smell: float
    """Its share of the material's strength."""
    words: tuple[str, ...] = ()
    """Those of a constituent."""


@dataclass(frozen=True)
class BlotterMaterial:
    """One odorous material of a formula."""

    name: str
    share: float
    """Of the mass of the formula's neat odorous materials, from 0 to 1."""
    tenacity: Tenacity
    tier: Tier | None
    """The palette's own, or else by its hours. None if neither is known."""


@dataclass(frozen=True)
class Moment:
    """The smell at one time."""

    label: str
    hours: float
    strength: float
    """With the first minute's as 1."""
    words: tuple[str, ...]
    """The most telling first. None are left once the smell is gone."""
    leaders: tuple[tuple[str, float], ...]
    """The materials that are smelled most, each with its share of the smell."""
    tier_shares: tuple[float, ...]
    """The shares of top, heart and base in the smell."""


@dataclass(frozen=True, eq=False)
class Timeline:
    """The arrays have a row for each of `TIMES`."""

    materials: tuple[BlotterMaterial, ...]
    """Accords are taken apart, and solvents left out. The most fleeting come first."""
    unknown: tuple[str, ...]
    """Those whose hours or smell are not known. They have no part in the smell."""
    strengths: Floats
    """With the first minute's as 1."""
    shares: Floats
    """Times × materials: each one's part of the smell. All 0 once it is gone."""
    characters: tuple[Character, ...]

    @cached_property
    def words(self) -> tuple[str, ...]:
        """All that it smells of at any time."""
        return tuple(sorted({word for each in self.characters for word, _ in each.weights}))

    @cached_property
    def word_shares(self) -> Floats:
        """Times × words: each one's part of the smell."""
        named = [dict(each.weights) for each in self.characters]
        weights = np.array([[each.get(word, 0) for word in self.words] for each in named], float)
        return np.asarray(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1))

    def tier_mass(self, tier: Tier) -> float:
        """The tier's share of the mass of the neat odorous materials."""
        return sum(each.share for each in self.materials if each.tier is tier)

    def tier_shares(self, tier: Tier) -> Floats:
        """The tier's part of the smell at each time."""
        return self.shares @ np.array([each.tier is tier for each in self.materials], float)

    @property
    def moments(self) -> tuple[Moment, ...]:
        """One for each of `MOMENTS`, or none if nothing in the formula is known."""
        return tuple(map(self._moment, MOMENTS)) if self.strengths.any() else ()

    def _moment(self, label: str) -> Moment:
        at = int(np.searchsorted(TIMES, MOMENTS[label]))
        shares = self.shares[at]
        return Moment(
            label,
            MOMENTS[label],
            float(self.strengths[at]),
            self.characters[at].words[:WORDS_SHOWN],
            tuple(
                (self.materials[each].name, float(shares[each]))
                for each in _largest(shares, LEADERS_SHOWN)
            ),
            tuple(float(self.tier_shares(tier)[at]) for tier in Tier),
        )


def _largest(shares: Floats, count: int) -> list[int]:
    return [at for at in np.argsort(-shares, kind="stable")[:count].tolist() if shares[at] > 0]


def material_tenacity(bench: BenchModel, row: int) -> Tenacity:
    """The hours on a blotter of the palette's material in this row, and where they come from.

    It can take seconds the first time that a structure has to be predicted.
    """
    material = bench.palette.materials[row]
    if material.hours is not None:
        return Tenacity(material.hours, HoursSource.OWN)
    if _is_accord(material):
        course = evaporate(bench, Formula(lines=(Line(material.name, 1),)))
        known = [] if course.unknown else [each.tenacity.hours or 0 for each in course.materials]
        return Tenacity(max(known), HoursSource.PARTS) if known else Tenacity()
    whole = substance_tenacity(bench.smiles[row], bench.entries[row])
    if whole.hours is None and (parts := _constituents(bench, material.parts)):
        hours = np.exp(np.average(np.log([p.hours for p in parts]), weights=_smells(parts)))
        return Tenacity(float(f"{hours:.3g}"), HoursSource.PARTS)
    return whole


def material_tier(material: Material, hours: float | None) -> Tier | None:
    """Top, heart or base: as the palette's own column says, or else by the hours."""
    for heading, text in material.details:
        word = fold_text(text).removesuffix(" note").strip()
        if fold_text(heading) in _TIER_HEADINGS and word in _TIER_WORDS:
            return _TIER_WORDS[word]
    if hours is None:
        return None
    return Tier.TOP if hours <= TOP_HOURS else Tier.HEART if hours <= BASE_HOURS else Tier.BASE


def remaining_shares(masses: Floats, hours: Floats, times: Floats) -> Floats:
    """Times × substances: the share of each that is still on the blotter.

    `masses` are shares of the dose. `hours` and `times` are in hours.
    """
    lifetimes = hours / -np.log(LAST_TRACE)
    # On a clock that runs faster as the film thins, each substance decays exponentially. The real
    # time has a closed form in that clock, scaled so that a neat substance lasts its hours.
    clock = np.append(0, np.geomspace(1e-5, 100 * max(times.max(), 1), 2000))
    film = -np.expm1(-clock[:, None] / lifetimes) @ (masses * lifetimes)
    real = (PAPER * clock + film) / (PAPER + (1 - LAST_TRACE) / -np.log(LAST_TRACE))
    return np.exp(-np.interp(times, real, clock)[:, None] / lifetimes)


def evaporate(bench: BenchModel, formula: Formula, progress: Progress = silent) -> Timeline:
    """The course in time of one dip of the formula.

    It can take seconds the first time that a structure has to be predicted.
    """
    amounts, strays = _bottles(bench, formula)
    tenacities = {}
    for done, row in enumerate(amounts):
        progress(done / len(amounts), "Working out how long the materials last")
        tenacities[row] = material_tenacity(bench, row)
    palette, origins = bench.palette.materials, bench.profile_origins
    neat = {row: amount * palette[row].dilution for row, amount in amounts.items()}
    odorous = [row for row in amounts if origins[row] is not Origin.SOLVENT]
    odorous.sort(key=lambda row: tenacities[row].hours or np.inf)
    total = sum(neat[row] for row in odorous) + sum(strays.values())
    materials = [
        BlotterMaterial(
            palette[row].name,
            neat[row] / total,
            tenacities[row],
            material_tier(palette[row], tenacities[row].hours),
        )
        for row in odorous
    ]
    materials += [BlotterMaterial(name, m / total, Tenacity(), None) for name, m in strays.items()]
    known = [row for row in odorous if tenacities[row].hours and bench.strengths[row] > 0]
    unknown = (*(palette[row].name for row in odorous if row not in known), *strays)

    fractions = [(row, each) for row in known for each in _fractions(bench, row, tenacities[row])]
    film = [(neat[row] * each.mass, each.hours) for row, each in fractions]
    film += [(neat[row], tenacities[row].hours or LONGEST_HOURS) for row in amounts.keys() - known]
    film += [(amounts[row] - neat[row], _solvent_hours(palette[row].solvent)) for row in amounts]
    # What is left is the solvent of solutions made up for the formula, and unknown lines.
    film.append((max(1 - sum(mass for mass, _ in film), 0), _solvent_hours("")))
    masses, hours = np.array(film).T
    left = remaining_shares(masses, hours, TIMES)
    in_air = (left - LAST_TRACE).clip(0) * (LINALOOL_HOURS / hours) ** LIFT_EXPONENT
    in_air = in_air[:, : len(fractions)] * [each.smell for _, each in fractions]

    owners = np.array([[row == each for each in odorous] for row, _ in fractions], float)
    owners = owners.reshape(len(fractions), len(odorous))
    rows, factors = np.array(odorous, np.intp), in_air @ owners
    strengths, shares = np.zeros(len(TIMES)), np.zeros((len(TIMES), len(materials)))
    characters = [Character()] * len(TIMES)
    for at, doses in enumerate(factors * [amounts[row] for row in odorous]):
        if len(present := np.flatnonzero(doses)):
            smelled = bench, rows[present], doses[present]
            strengths[at] = bench.profile_and_strength(rows[present], doses[present])[1]
            shares[at, present] = character_shares(*smelled)
            # A natural smells of what is left of it, too.
            per_factor = shares[at, : len(rows)] / np.where(factors[at], factors[at], 1)
            parts = CONSTITUENT_WEIGHT * in_air[at] * (owners @ per_factor)
            facets = zip((each.words for _, each in fractions), parts, strict=True)
            characters[at] = character_of(*smelled, facets)
    return Timeline(
        tuple(materials), unknown, strengths / (strengths[0] or 1), shares, tuple(characters)
    )


def _is_accord(material: Material) -> bool:
    """One that the user has described as a whole is not taken apart."""
    whole = material.described or material.hours is not None
    return bool(material.parts) and all(part.stocked for part in material.parts) and not whole


def _bottles(bench: BenchModel, formula: Formula) -> tuple[dict[int, float], dict[str, float]]:
    """Shares of the mass with accords taken apart: by row, and by name for what is in no row."""
    amounts, strays = dict[int, float](), dict[str, float]()
    level = formula.fractions()
    while level:
        inner = dict[str, float]()
        for name, share in level.items():
            if not share:
                continue
            if (row := bench.palette.row(name)) is None:
                strays[name] = strays.get(name, 0) + share
            elif _is_accord(accord := bench.palette.materials[row]):
                for part in accord.parts:
                    added = share * accord.dilution * part.share
                    inner[part.name] = inner.get(part.name, 0) + added
            else:
                amounts[row] = amounts.get(row, 0) + share
        level = inner
    return amounts, strays


def _solvent_hours(name: str) -> float:
    """A solvent that is not named, or not known, counts as DPG."""
    entry = find_material(name) or find_material("Dipropylene glycol")
    return (entry and entry.hours) or LONGEST_HOURS


def _constituents(bench: BenchModel, parts: Sequence[Part]) -> list[Fraction]:
    """Those whose hours are known. `smell` is in grams of linalool for a gram of the whole."""
    fractions = []
    for part in parts:
        entry = find_material(part.name, part.cas)
        if (row := bench.palette.row(part.name)) is not None and (
            own := bench.palette.materials[row].hours
        ):
            hours: float | None = own
        else:
            smiles = entry.smiles if entry else identify(part.name, part.cas, part.smiles).smiles
            hours = substance_tenacity(smiles, entry).hours
        strength = entry.strength if entry and entry.strength is not None else 1
        if hours and part.share and strength:
            words = entry.words if entry else ()
            fractions.append(Fraction(hours, part.share, part.share * strength, words))
    return fractions


def _smells(fractions: Sequence[Fraction]) -> list[float]:
    return [each.smell for each in fractions]


def _fractions(bench: BenchModel, row: int, whole: Tenacity) -> list[Fraction]:
    """A natural evaporates constituent by constituent, and what is not listed at its own hours."""
    assert whole.hours
    material = bench.palette.materials[row]
    entry = bench.entries[row]
    typical = entry.parts if entry else ()
    parts = typical if material.presence_only else material.parts or typical
    listed = [] if whole.source is HoursSource.OWN else _constituents(bench, parts)
    rest = 1 - sum(each.mass for each in listed)
    if rest > 1e-9:
        listed.append(Fraction(whole.hours, rest, rest * ((entry and entry.strength) or 1)))
    total = sum(_smells(listed))
    return [replace(each, smell=each.smell / total) for each in listed]
