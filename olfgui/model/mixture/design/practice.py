"""What a perfumer takes for granted: usual doses, a solvent for bulk, and what is not used."""

import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np

from olfgui.model.mixture.bench import BenchModel
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.goals import DesignConstraints
from olfgui.model.mixture.library import (
    MaterialKind,
    find_material,
    library_materials,
)
from olfgui.model.mixture.materials import DILUENT, Origin
from olfgui.model.mixture.strength import EXPONENT
from olfgui.model.predict.smell_search import word_stems
from olfgui.model.resources import RESOURCES
from olfgui.model.stats.arrays import Bools, Floats

USUAL_LOAD, MOST_DOSE, DOSE_RANGE = 0.3, 0.5, 100
"""With no dose in the library: up to the impact of 30% linalool, down to a hundredth of that."""
SELDOM_USED = 0.1
"""Of that, for what the library knows without a dose: mostly the constituents of naturals."""
HANDY_DOSE = 0.02
LEADING_WORDS = 3


@cache
def _practice() -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "materials" / "practice.toml").read_text("utf-8"))


@lru_cache(maxsize=2)
def usual_doses(bench: BenchModel) -> Floats:
    """Materials × 2: the usual least and greatest share of a formula, of the bottle as stocked."""
    doses = np.tile([0.0, 1.0], (len(bench.strengths), 1))
    for row in np.flatnonzero(bench.strengths > 0):
        material, entry = bench.palette.materials[row], bench.entries[row]
        if entry and entry.dose:
            doses[row] = np.array(entry.dose) / material.dilution
        else:
            load = bench.strengths[row] ** (1 / EXPONENT)
            most = min(USUAL_LOAD / load, MOST_DOSE / material.dilution, 1)
            most *= SELDOM_USED if entry else 1
            doses[row] = most / DOSE_RANGE, most
    return doses.clip(max=1)


def overdosed(bench: BenchModel, formula: Formula, start: Formula) -> list[str]:
    """The materials that are above their usual dose, and above their share of `start`."""
    before = dict(zip(*bench.amounts(start), strict=True))
    return [
        bench.palette.names[row]
        for row, share in zip(*bench.amounts(formula), strict=True)
        if share > 1.001 * max(usual_doses(bench)[row, 1], before.get(row, 0))
    ]


def one_bottle_each(bench: BenchModel, candidates: Bools, start: Formula) -> Bools:
    """Without further bottles of a substance, which would each bring its whole usual dose.

    The bottle that stays is the formula's own, or else the strongest that is handy to weigh.
    """
    materials, most = bench.palette.materials, usual_doses(bench)[:, 1]
    own = bench.amounts(start)[0].tolist()
    bottles: dict[str, list[int]] = {}
    for row in dict.fromkeys([*own, *np.flatnonzero(candidates).tolist()]):
        bottles.setdefault(bench.keys[row], []).append(row)

    def preference(row: int) -> tuple[float, ...]:
        bottle = materials[row]
        handy = min(most[row], HANDY_DOSE)
        return row in own, bottle.stock != 0, handy, bottle.dilution, -(bottle.price or np.inf)

    chosen = [max(rows, key=preference) if rows[1:] else rows[0] for rows in bottles.values()]
    return candidates & np.isin(np.arange(len(candidates)), chosen)


def is_withdrawn(library_name: str) -> bool:
    return library_name in _practice()["withdrawn"]


def is_flavor(bench: BenchModel, formula: Formula) -> bool:
    """Whether it is carried in a solvent, and that and all its materials have FEMA numbers."""
    rows = bench.amounts(formula)[0]
    carried = any(bench.profile_origins[row] is Origin.SOLVENT for row in rows)
    return carried and bool(np.asarray(bench.contents.all_fema)[rows].all())


@lru_cache(maxsize=2)
def pleasant_materials(bench: BenchModel) -> Bools:
    """Those with no unpleasant word among their first, or else in their strongest descriptor."""
    unpleasant = set(word_stems(_practice()["unpleasant"]))
    strongest = np.nan_to_num(bench.model.offsets(bench.profiles)).argmax(axis=1)
    leading = (
        " ".join(words[:LEADING_WORDS]) or bench.descriptors[column]
        for words, column in zip(bench.words, strongest, strict=True)
    )
    return np.array([unpleasant.isdisjoint(word_stems(text)) for text in leading], dtype=bool)


def malodor_names() -> list[str]:
    """The everyday names that a `Material` may have as a malodor, apart from their synonyms."""
    return [entry.name for entry in library_materials() if entry.kind is MaterialKind.MALODOR]


def covering_accord(malodor_words: Mapping[str, float]) -> list[str]:
    """The odor words, the leading one first, that cover a smell with these weighted words."""
    best = max(
        _practice()["covers"],
        key=lambda cover: sum(malodor_words.get(word, 0) for word in cover["malodor"]),
    )
    return list(best["accord"])


def bulk_solvent(
    bench: BenchModel, start: Formula, given: DesignConstraints, for_food: bool = False
) -> str:
    """The name of the solvent that fills a formula up: its own, the palette's, or else DPG."""
    own = [line for line in start.lines if line.grams and bench.is_solvent(line.material)]
    if own:
        return max(own, key=lambda line: line.grams).material
    usual = find_material("Propylene glycol" if for_food else DILUENT)
    materials = bench.palette.materials

    def preference(row: int) -> tuple[bool, ...]:
        entry = bench.entries[row]
        return (
            materials[row].stock != 0,
            given.only is None or materials[row].name in given.only,
            entry == usual,
            bool(entry and (entry.hours or 0) > 1),
        )

    rows = [row for row, origin in enumerate(bench.profile_origins) if origin is Origin.SOLVENT]
    return materials[max(rows, key=preference)].name if rows else DILUENT
