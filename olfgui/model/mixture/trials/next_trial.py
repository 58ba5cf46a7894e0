"""The trial to make next: a few changes to the last one, within usual doses and the use limits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.bench import BenchModel
from olfgui.model.mixture.design.palette_problem import eligible_materials
from olfgui.model.mixture.design.practice import usual_doses
from olfgui.model.mixture.formula import Formula, Line
from olfgui.model.mixture.goals import DesignConstraints, Shift
from olfgui.model.mixture.trials.comments import BODY, LIFT, PLAIN, STRENGTH, Remark, read_comment
from olfgui.model.mixture.trials.log import Trial
from olfgui.model.mixture.trials.nose import (
    NOTICEABLE,
    LearnedNose,
    has_smell,
    leading_words,
    word_fits,
)
from olfgui.model.stats.arrays import Bools, Floats

MOST_CHANGES, LEAST_FACTOR, MOST_FACTOR = 6, 1.1, 4.0
"""How many lines a trial changes, and by how much each."""
OTHER_WORDS = 0.3
"""The weight of keeping what nobody has remarked on."""
CHANGE_COST = 0.3 * NOTICEABLE**2
NEW_MATERIAL_GAIN = 0.7
"""A material is brought in if it leaves at most this share of the distance to the aim."""
OWN_FIT = 0.3
"""From this fit on, a material counts as having a word."""
CANDIDATES_PER_WORD = 12
MARGIN = 0.995
"""Of a limit, so that rounding to the balance does not pass it."""


@dataclass(frozen=True)
class Change:
    """One line's change."""

    material: str
    before: float
    after: float
    """With `before`, in grams."""
    reason: Remark | None
    """The fault that it does most to mend. None where it is for a limit, or keeps the balance."""
    over_limit: bool = False
    """The last trial had it over a use limit."""


@dataclass(frozen=True)
class NextTrial:
    """A proposal. It has no changes if none is expected to come nearer to the aim."""

    after: Trial
    formula: Formula
    changes: tuple[Change, ...]
    unmet: tuple[Remark, ...]
    """Faults found in the last trial that it is not expected to lessen."""


def next_trial(nose: LearnedNose, last: Trial, only: tuple[str, ...] | None = None) -> NextTrial:
    """From `last`, which `nose` has learned from. `only` these materials may be brought in.

    Locked lines keep their percentage. Raises InputError if the log gives no aim.
    """
    bench = nose.bench
    if not has_smell(bench, last.formula):
        raise InputError(f"Nothing in trial {last.number} has a known smell.")
    aimed = nose.aimed_subjects(last.series)
    if not aimed:
        raise InputError("Say what should change, or pick a rated product to match.")
    search = _Search(nose, last, aimed, last.formula)
    grams = search.best_grams()
    faults = [each for each in read_comment(last.comment, bench.palette).remarks if each.excess]
    # What is plainly asked for and is in no line is brought in, even if its least dose is ample.
    missing = [f.subject for f in faults if f.excess <= -PLAIN and not search.has(f.subject)]
    asked_for = _addition(search, grams, missing, only)
    if line := asked_for or _addition(search, grams, search.still_lacking(grams), only):
        longer = replace(last.formula, lines=(*last.formula.lines, line))
        wider = _Search(nose, last, aimed, longer)
        if asked_for:
            wider.accept_start(missing)
        with_it = wider.best_grams()
        if wider.is_allowed(with_it) and (
            asked_for or wider.distance(with_it) < NEW_MATERIAL_GAIN * search.distance(grams)
        ):
            search, grams = wider, with_it
    if not search.is_allowed(grams):
        raise InputError(
            f"Trial {last.number} cannot be brought within the use limits. Unlock its lines, or "
            "lower its share of the product."
        )
    formula = search.formula_of(grams)
    subjects = [each.subject for each in faults]
    moves = nose.levels(formula, subjects) - nose.levels(last.formula, subjects)
    pairs = zip(faults, moves, strict=True)
    unmet = (each for each, move in pairs if -np.sign(each.excess) * move < NOTICEABLE / 5)
    return NextTrial(last, formula, search.changes(grams), tuple(unmet))


class _Search:
    """Over the grams of each line of `start`, which is the last trial with at most one new line."""

    def __init__(self, nose: LearnedNose, last: Trial, aimed: list[str], start: Formula) -> None:
        bench = nose.bench
        self.nose, self.last, self.aimed, self.start = nose, last, aimed, start
        lines = start.lines
        self.grams = np.array([line.grams for line in lines], float)
        self.is_new = np.arange(len(lines)) >= len(last.formula.lines)
        found = [bench.palette.row(line.material) for line in lines]
        self.rows = list(dict.fromkeys(row for row in found if row is not None))
        self.holds = np.array([[own == row for row in self.rows] for own in found], float)
        self.holds *= np.array([line.dilution for line in lines])[:, None]
        """Lines × materials: the grams of the bottle in a gram of the line."""
        own_words = leading_words(bench, bench.amounts(last.formula)[0])
        self.subjects = list(dict.fromkeys(aimed + own_words))
        self.weights = np.where(np.arange(len(self.subjects)) < len(aimed), 1, OTHER_WORDS)
        self.smells = nose.smells(self.rows, self.subjects)
        self.aim = nose.aim(last.series, self.subjects)

        rules = bench.rules
        content = self.holds @ rules.content[self.rows].toarray() * start.product_share
        limited = content.any(axis=0) & (rules.most < 1)
        content, most = content[:, limited], rules.most[limited]
        shares = self.grams @ content / start.grams
        self.breaches = content[:, shares > most * (1 + 1e-9)].any(axis=1)
        self.banned = content[:, most == 0].any(axis=1)
        # What stands right at its limit may stay there.
        most = np.where(
            shares <= most * (1 + 1e-9), np.maximum(MARGIN * most, shares), MARGIN * most
        )
        ceilings = list((content[:, most > 0] / most[most > 0]).T)

        smelled = self.holds @ np.isfinite(self.smells.log_weights) > 0
        is_solvent = np.array([bench.is_solvent(line.material) for line in lines])
        self.movable = (smelled | (is_solvent & (STRENGTH in aimed))) & (self.grams > 0)
        self.locked = np.array([line.locked for line in lines]) & (self.grams > 0)
        self.lowest = np.where(self.breaches, 1e-6, 1 / MOST_FACTOR)
        self.highest = np.full(len(lines), MOST_FACTOR)
        for row, held in zip(self.rows, self.holds.T, strict=True):
            used, own = self.grams @ held, held > 0
            if (stock := bench.palette.materials[row].stock) is not None and used:
                self.highest[own] = np.minimum(self.highest[own], max(stock / used, 1))
            dose = usual_doses(bench)[row]
            if used and dose[1] < 1:
                if self.is_new[own].any():  # The shares sum to 1, so this is a floor.
                    ceilings.append(2 - held / dose[0])
                if used > dose[1] * start.grams * (1 + 1e-9):  # The user's own overdose may stay.
                    self.highest[own] = 1
                else:
                    ceilings.append(held / dose[1])
        self.ceilings = np.array(ceilings).reshape(-1, len(lines))
        """Each row, times the lines' shares of the mass, is at most 1."""

    def gaps(self, grams: Floats) -> Floats:
        return self.smells.levels(grams @ self.holds / grams.sum(axis=-1, keepdims=True)) - self.aim

    def distance(self, grams: Floats) -> float:
        return float(self.gaps(grams) ** 2 @ self.weights)

    def accept_start(self, subjects: list[str]) -> None:
        """Aim at no less of these than `start` has."""
        columns = [self.subjects.index(subject) for subject in subjects]
        self.aim[columns] += self.gaps(self.grams)[columns].clip(0)

    def has(self, subject: str) -> bool:
        return bool(self.smells.words[:, self.subjects.index(subject)].max() >= OWN_FIT)

    def still_lacking(self, grams: Floats) -> list[str]:
        """The formula's own lines come first, so a word of theirs must be asked for twice."""
        gaps = self.gaps(grams)[: len(self.aimed)]
        lacking = [self.aimed[at] for at in np.argsort(gaps)[:3] if gaps[at] < -NOTICEABLE / 2]
        asked = partial(self.nose.times_lacking, self.last.series)
        return [subject for subject in lacking if not self.has(subject) or asked(subject) > 1]

    def is_allowed(self, grams: Floats) -> bool:
        shares, planned = grams / grams.sum(), self.grams / self.last.formula.grams
        held = np.allclose(shares[self.locked], planned[self.locked], rtol=1e-3, atol=0)
        return held and bool((self.ceilings @ shares <= 1 + 1e-5).all())

    def best_grams(self) -> Floats:
        """First all lines move. Then only those whose move did the most."""
        forced = self.breaches | self.locked | self.is_new
        every = self._solve(self.movable | forced)
        undone = np.where(np.eye(len(every), dtype=bool), self.grams, every)
        worth = self.gaps(undone) ** 2 @ self.weights
        factors = every / np.where(self.grams, self.grams, 1)
        worth[np.abs(np.log(factors + 1e-30)) < np.log(LEAST_FACTOR)] = -1
        chosen = np.isin(np.arange(len(every)), np.argsort(-worth)[:MOST_CHANGES]) & (worth >= 0)
        few = self._solve((chosen & self.movable) | forced)
        felt = np.abs(few - self.grams) > (LEAST_FACTOR - 1) / 2 * self.grams
        fewer = self._solve((felt & self.movable) | forced)
        return next(filter(self.is_allowed, (fewer, few)), every)

    def _solve(self, free: Bools) -> Floats:
        from scipy import optimize

        start = np.where(self.banned, 0, self.grams)
        free = free & (start > 0)
        if not free.any():
            return start

        def grams_of(logs: Floats) -> Floats:
            grams = np.tile(start, (*logs.shape[:-1], 1))
            grams[..., free] *= np.exp(logs)
            return grams

        def shares_of(logs: Floats) -> Floats:
            grams = grams_of(logs)
            return np.asarray(grams / grams.sum())

        def cost(logs: Floats) -> tuple[float, Floats]:
            step = 1e-6
            near = logs + step * np.eye(len(logs) + 1, len(logs), -1)
            costs = self.gaps(grams_of(near)) ** 2 @ self.weights + CHANGE_COST * (near**2).sum(1)
            costs /= 10 * NOTICEABLE**2
            return costs[0], (costs[1:] - costs[0]) / step

        planned = (self.grams / self.last.formula.grams)[self.locked]

        def room(logs: Floats) -> Floats:
            return np.arcsinh(1 - self.ceilings @ shares_of(logs))

        def drift(logs: Floats) -> Floats:
            return np.asarray(shares_of(logs)[self.locked] / planned - 1)

        constraints = []
        if len(self.ceilings):
            constraints.append({"type": "ineq", "fun": room})
        if self.locked.any():
            constraints.append({"type": "eq", "fun": drift})
        bounds = np.log([self.lowest[free], np.where(self.locked, MOST_FACTOR, self.highest)[free]])
        found = optimize.minimize(
            cost,
            np.zeros(free.sum()),
            jac=True,
            method="SLSQP",
            bounds=bounds.T,
            constraints=constraints,
            options={"maxiter": 60, "ftol": 1e-6},
        )
        return grams_of(found.x)

    def formula_of(self, grams: Floats) -> Formula:
        pairs = zip(self.start.lines, grams.tolist(), strict=True)
        return replace(self.start, lines=tuple(replace(line, grams=g) for line, g in pairs if g))

    def changes(self, grams: Floats) -> tuple[Change, ...]:
        before = np.where(self.is_new, 0, self.grams)
        gaps, changes = self.gaps(before)[: len(self.aimed)], []
        for at in np.flatnonzero(~np.isclose(grams, before, rtol=1e-4, atol=0)):
            alone = np.where(np.arange(len(grams)) == at, grams, before)
            mended = gaps * (gaps - self.gaps(alone)[: len(gaps)])
            # The reason is a word of the material's own, not one that merely gives way to it.
            fits = self.holds[at] @ (self.smells.words + self.smells.is_strength)[:, : len(gaps)]
            mended *= (fits > 0.05) & (np.sign(gaps) * (grams[at] - before[at]) < 0)
            best = int(mended.argmax())
            reason = Remark(self.aimed[best], PLAIN * int(np.sign(gaps[best])))
            changes.append(
                Change(
                    self.start.lines[at].material,
                    float(before[at]),
                    float(grams[at]),
                    reason if mended[best] > 0 else None,
                    bool(self.breaches[at] and grams[at] < before[at]),
                )
            )
        return tuple(changes)


def _addition(
    search: _Search, grams: Floats, lacking: list[str], only: tuple[str, ...] | None
) -> Line | None:
    """The material that is best for what is lacking, at the best of its usual doses."""
    bench, total = search.nose.bench, grams.sum()
    if not lacking:
        return None
    revision = Shift(search.start, tuple((subject, 1.0) for subject in lacking))
    eligible = eligible_materials(bench, revision, DesignConstraints(only))
    usable = [row for row in np.flatnonzero(eligible).tolist() if row not in search.rows]
    best, least = None, np.inf
    for row in _candidates(bench, usable, lacking):
        material = bench.palette.materials[row]
        low, high = usual_doses(bench)[row]
        limits = bench.rules.content[[row]].toarray()[0] * search.start.product_share
        room = np.nan_to_num(bench.rules.most[limits > 0] / limits[limits > 0], nan=1)
        high = min(high, 0.3, *room, 1 if material.stock is None else material.stock / total)
        if not 0 < low <= high:
            continue
        doses = np.geomspace(low, high, 7)
        amounts = np.column_stack([np.outer(1 - doses, grams @ search.holds / total), doses])
        # What it brings besides counts against it.
        brought = [word for word in leading_words(bench, [row]) if word not in search.subjects]
        subjects = search.subjects + brought
        levels = search.nose.smells([*search.rows, row], subjects).levels(amounts)
        weights = np.r_[search.weights, np.full(len(brought), OTHER_WORDS)]
        distances = (levels - search.nose.aim(search.last.series, subjects)) ** 2 @ weights
        if distances.min() < least:
            least = distances.min()
            best = Line(material.name, float(doses[distances.argmin()] * search.start.grams))
    return best


def _candidates(bench: BenchModel, rows: list[int], lacking: Sequence[str]) -> list[int]:
    """Those that have most of each lacking word."""
    found: list[int] = []
    for subject in lacking:
        among = rows
        if len(rows) > 2000:  # Their words alone narrow a large palette down.
            named = (r for r in rows if subject in (bench.palette.names[r], *bench.words[r]))
            among = rows[:500] if subject in (BODY, LIFT) else list(named)[:500]
        fits = word_fits(bench, among, [subject])[:, 0]
        found += [
            among[at] for at in np.argsort(-fits)[:CANDIDATES_PER_WORD] if fits[at] >= OWN_FIT
        ]
    return list(dict.fromkeys(found))
