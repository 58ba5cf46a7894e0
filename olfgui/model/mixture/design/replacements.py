"""What can stand in for one line of a formula, while the other lines stay as they are."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.bench import BenchModel
from olfgui.model.mixture.character import NAMING_EXPONENT, character_of, smell_distance
from olfgui.model.mixture.design.feasibility import explain_conflict, feasible_region
from olfgui.model.mixture.design.palette_problem import (
    PaletteProblem,
    dose_bounds,
    eligible_materials,
    palette_problem,
)
from olfgui.model.mixture.design.practice import is_withdrawn, one_bottle_each
from olfgui.model.mixture.design.targets import with_constituents
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.goals import DesignConstraints, Replace, Substitution
from olfgui.model.mixture.library import library_materials
from olfgui.model.mixture.library.odor_words import ranked
from olfgui.model.mixture.materials import Origin
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.scores import unit_rows
from olfgui.model.text import name_key

SHORTLIST, SINGLES_TRIED, PAIRED = 5, 24, 8
MOST_GROWTH = 0.05
"""What a substitute may add to the batch, if the line and the solvent leave too little room."""
WORTH_WEIGHING = 0.93
"""A substitute has to leave less than this part of the difference that deleting the line makes."""
LEAST_FIT = 0.25
"""The share of what the line gave, in squares, that a substitute has to give back."""
LEAST_COSINE, MOST_BEHIND = 0.4, 0.3
"""Not listed: a material less like the line than this, or a fit this far behind the best."""
SECOND_MATERIAL_COST, OWN_LINE_COST, TENACITY_COST, PRICE_COST = 0.06, 0.18, 0.15, 0.6
"""Off the fit: for a pair, for raising another line, and for ten times the hours or the cost."""


def shortlist(
    bench: BenchModel, goal: Replace, given: DesignConstraints, progress: Progress
) -> tuple[Substitution, ...]:
    """The best substitutes first, and last the formula with solvent in place of the line."""
    start, row = goal.formula, bench.palette.row(goal.material)
    candidates = one_bottle_each(bench, eligible_materials(bench, goal, given), start)
    problem = palette_problem(bench, start, given, candidates, True)
    keys = [name_key(line.material) for line in problem.lines]
    if name_key(goal.material) not in keys:
        raise InputError(f'"{goal.material}" is not in {start.name}.')
    if bench.is_solvent(goal.material):
        raise InputError(f"{goal.material} is a solvent. Type another on the Formula page.")
    if (
        row is None
        or not bench.strengths[row]
        or bench.profile_origins[row] is Origin.PARTS_UNKNOWN
    ):
        raise InputError(
            f"The smell of {goal.material} is not known, so nothing can be proposed for it. "
            "Give it odor words in the palette."
        )
    search = _SubstituteSearch(bench, problem, keys.index(name_key(goal.material)), given, progress)

    def substitution(places: Ints, added: Floats, reason: str) -> Substitution:
        formula = search.formula(places, added)
        names = (problem.materials.names[at] for at in places)
        doses = tuple(zip(names, (added * start.grams / formula.grams).tolist(), strict=True))
        return Substitution(formula, doses, reason, smell_distance(bench, start, formula))

    deletion = substitution(np.zeros(0, np.intp), np.zeros(0), "Solvent takes its place.")
    found, uses = list[Substitution](), np.zeros(len(problem.rows), int)
    options = sorted(search.options(), key=lambda option: -option.merit)
    for option in options:
        if found and option.merit < options[0].merit - MOST_BEHIND:
            break
        # Five pairs with one material in common would be one idea.
        if len(found) == SHORTLIST or (len(option.places) > 1 and uses[option.places].max() > 1):
            continue
        each = substitution(option.places, option.added, search.reason(option))
        if not each.difference >= WORTH_WEIGHING * deletion.difference:
            found.append(each)
            uses[option.places] += 1
    return (*found, deletion)


def library_substitutes(bench: BenchModel, material: str, count: int = 3) -> list[str]:
    """The library's materials with the nearest odor words, of those that the palette lacks."""
    row = bench.palette.row(material)
    words, stocked = dict(ranked(bench.words[row] if row is not None else ())), set(bench.entries)
    shared = {
        entry.name: sum(weight * words.get(word, 0) for word, weight in ranked(entry.words))
        for entry in library_materials()
        if entry.dose and entry not in stocked and not is_withdrawn(entry.name)
    }
    return [name for name in sorted(shared, key=lambda n: -shared[n])[:count] if shared[name] >= 1]


@dataclass(frozen=True, eq=False)
class _Option:
    places: Ints
    added: Floats
    """Shares of the starting batch."""
    merit: float


class _SubstituteSearch:
    """Everything is indexed as in the problem. `old` is the line that goes."""

    def __init__(
        self,
        bench: BenchModel,
        problem: PaletteProblem,
        old: int,
        given: DesignConstraints,
        progress: Progress,
    ) -> None:
        self._bench, self._problem, self._old, self._progress = bench, problem, old, progress
        constraints, names = problem.constraints, problem.materials.names
        assert constraints.lowest is not None and constraints.highest is not None
        if constraints.lowest[old] > 0:
            raise InputError(f"{names[old]} is locked or has a least share. Free it to replace it.")
        self._region = region = feasible_region(constraints, len(names))
        if (constraints.lowest > constraints.highest).any() or constraints.lowest.sum() > 1 + 1e-9:
            raise InputError(explain_conflict(names, constraints, progress))
        self._rest = problem.amounts.clip(constraints.lowest, constraints.highest)
        self._rest[[old, problem.bulk]] = 0, constraints.lowest[problem.bulk]
        self._growth = 0 if any(line.locked for line in problem.lines) else MOST_GROWTH
        without = self._filled(self._rest)
        assert constraints.prices is not None
        if (cost := np.nansum(constraints.prices * without)) > (given.max_cost or np.inf):
            raise InputError(
                f"The other lines alone cost {cost:,.2f} a kilogram, which clashes with a cost of "
                f"at most {given.max_cost:g}. Loosen it, or make the formula cheaper first."
            )
        self._cost = float(np.nansum(constraints.prices * problem.amounts))
        self._prices = np.nan_to_num(constraints.prices)
        # A limit that the other lines break already is shown with the proposal, and made no worse.
        self._allowed_loads = np.maximum(region.loads @ without, 1) + 1e-9
        self._least, most = dose_bounds(bench, problem, given)
        self._most = np.minimum(most, region.highest) - self._rest
        self._units = unit_rows(problem.materials.profiles)
        aim = with_constituents(
            bench, problem.materials.profiles[old], bench.entries[problem.rows[old]]
        )
        self._aim = unit_rows(aim[None])[0]
        self._lengths = np.linalg.norm(problem.materials.profiles, axis=1)
        self._lost = self._impacts(np.array([old]), problem.amounts[[old]])[0]

    def options(self) -> Iterator[_Option]:
        problem, old = self._problem, self._old
        cosines = self._units @ self._aim
        keys = np.array([self._bench.keys[row] for row in problem.rows])
        usable = (keys != keys[old]) & (self._most > 0) & (problem.materials.potency > 0)
        nearest = np.argsort(-np.where(usable, cosines, -1), kind="stable")[:SINGLES_TRIED]
        nearest = nearest[usable[nearest] & (cosines[nearest] >= LEAST_COSINE)]
        singles = {at: self._option(np.array([at]), cosines[[at]]) for at in nearest.tolist()}
        yield from filter(None, singles.values())
        for pair in combinations(nearest[:PAIRED].tolist(), 2):
            self._progress(0.5, "Comparing substitutes")
            places = np.array(pair)
            ratios = np.linalg.lstsq(self._units[places].T, self._aim)[0]
            both = self._option(places, ratios) if ratios.min() > ratios.max() / 3 else None
            alone = [single.merit for at in pair if (single := singles[at])]
            if both and both.merit > max(alone, default=-np.inf):
                yield both

    def formula(self, places: Ints, added: Floats) -> Formula:
        return self._problem.formula(self._amounts(places, added), self._problem.start.grams)

    def reason(self, option: _Option) -> str:
        """In words: what it shares with the line, what it adds and lacks, and how long it lasts."""
        rows = self._problem.rows
        shares = option.added * self._problem.dilutions[option.places]
        new = character_of(self._bench, rows[option.places], shares / shares.sum()).weights
        old = character_of(self._bench, rows[[self._old]], np.ones(1)).weights
        had, has = ([word for word, _ in weights[:4]] for weights in (old, new))
        differences = {
            "shares {}": [word for word in had if word in dict(new)][:3],
            "adds {}": [word for word in has[:3] if word not in dict(old)][:2],
            "lacks {}": [word for word in had[:3] if word not in dict(new)][:2],
        }
        parts = [text.format(", ".join(words)) for text, words in differences.items() if words]
        if not np.isnan(decades := self._tenacity_decades(option.places)):
            lasting = "lasts longer" if decades > 0 else "fades sooner"
            parts.append("lasts about as long" if abs(decades) < 0.35 else lasting)
        if self._rest[option.places].any():
            parts.append("raises a line that is there")
        return f"{'; '.join(parts).capitalize()}."

    def _option(self, places: Ints, ratios: Floats) -> _Option | None:
        """`ratios` are the parts of the line's impact that fit best."""
        materials, rest = self._problem.materials, self._rest[places]
        # The best fit is fainter than the line. A perfumer doses nearer to the same impact.
        ratios = ratios / np.sqrt(np.linalg.norm(ratios @ self._units[places]))
        before = self._impacts(places, rest)
        per_gram = materials.potency[places] * self._lengths[places]
        added = ((before + ratios * self._lost) / per_gram) ** (1 / NAMING_EXPONENT) - rest
        # A usual dose is not reached by overdosing a trace many times.
        added = np.maximum(added, np.minimum(self._least[places] - rest, 2 * added))
        added = np.minimum(added, self._most[places])
        added *= min((1 + self._growth - self._rest.sum()) / added.sum(), 1)
        for _ in range(12):
            amounts = self._amounts(places, added)
            if (self._region.loads @ amounts / amounts.sum() <= self._allowed_loads).all():
                break
            added *= 0.8
        else:
            return None
        if not (added > 0).all():
            return None
        given = (self._impacts(places, rest + added) - before) / self._lost
        fit = 1 - float(np.sum((given @ self._units[places] - self._aim) ** 2))
        dearer = max(float(self._prices @ amounts) / self._cost, 1) if self._cost else 1
        merit = (
            fit
            - SECOND_MATERIAL_COST * (len(places) - 1)
            - OWN_LINE_COST * np.count_nonzero(rest)
            - TENACITY_COST * abs(float(np.nan_to_num(self._tenacity_decades(places))))
            - PRICE_COST * np.log10(dearer)
        )
        return _Option(places, added, merit) if fit >= LEAST_FIT else None

    def _impacts(self, places: Ints, amounts: Floats) -> Floats:
        return np.asarray(
            self._problem.materials.strengths(amounts, places) * self._lengths[places]
        )

    def _amounts(self, places: Ints, added: Floats) -> Floats:
        amounts = self._rest.copy()
        amounts[places] += added
        return self._filled(amounts)

    def _filled(self, amounts: Floats) -> Floats:
        filled, bulk = amounts.copy(), self._problem.bulk
        room = min(1 - amounts.sum(), self._region.highest[bulk] - amounts[bulk])
        filled[bulk] += room if room > 1e-9 else 0
        return filled

    def _tenacity_decades(self, places: Ints) -> float:
        """The logarithm of how much longer these last than the line. NaN if that is not known."""
        bench, rows = self._bench, self._problem.rows[[self._old, *places]]
        known = ((bench.palette.materials[row].hours, bench.entries[row]) for row in rows)
        hours = np.log10(np.array([own or (entry and entry.hours) for own, entry in known], float))
        return float(hours[1:].mean() - hours[0])
