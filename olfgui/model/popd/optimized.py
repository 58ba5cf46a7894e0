"""The default method: choose directly what to drop, and predict it from all that is kept."""

from collections import deque
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from olfgui.model.errors import NotEnoughData
from olfgui.model.phrases import listed
from olfgui.model.popd.chance import (
    CHANCE_LIMIT,
    DescriptorLinks,
    links_against_chance,
    products_needed,
)
from olfgui.model.popd.selection import (
    DescriptorSelection,
    OptimizedSettings,
    SearchGoal,
    UsableProfiles,
    search_goal,
)
from olfgui.model.popd.validation import CrossValidation
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Bools, Floats

if TYPE_CHECKING:
    from olfgui.model.popd.tabu_search import TabuSearch

FEWEST_PRODUCTS = 4
MOST_ATTEMPTS = 7
THOROUGH_EFFORT = 8
ROUNDS, MOST_DESCRIPTORS_FOR_ROUNDS = 8, 300
# The search's estimate can be a little off, and each miss costs another validation.
MARGIN = 0.01


@dataclass(frozen=True, eq=False, kw_only=True)
class OptimizedSelection(DescriptorSelection):
    """For a kept descriptor, `r` says how well the other kept ones would predict it."""

    settings: OptimizedSettings
    low: Floats
    high: Floats
    """95% intervals of r, widened for having picked these descriptors out of many."""
    chance: Floats
    """The chance that noise gives some descriptor as strong a link to the others."""
    validation: str
    unpinned: OptimizedSelection | None = None
    """The selection without the pins, if there are any: what they cost."""


class OptimizedStudy:
    """The optimized method on one table. It remembers every answer that it has worked out."""

    def __init__(self, table: UsableProfiles) -> None:
        if table.group_count < FEWEST_PRODUCTS:
            needed = products_needed(0.95, len(table.descriptors))
            raise NotEnoughData(
                f"Not enough data: {table.group_count} products cannot show which descriptors are "
                f"redundant. It takes about {needed} to find even near-duplicates."
            )
        self.table = table
        self._prepared: dict[int, tuple[TabuSearch, CrossValidation, DescriptorLinks]] = {}
        self._answers: dict[OptimizedSettings, OptimizedSelection] = {}

    def select(
        self, settings: OptimizedSettings | None = None, progress: Progress = silent
    ) -> OptimizedSelection:
        """The validated choice under `settings`, or under the defaults."""
        return deque(self.estimates(settings or OptimizedSettings(), progress), maxlen=1)[0]

    def cached(self, settings: OptimizedSettings) -> OptimizedSelection | None:
        return self._answers.get(settings)

    def validation(self, seed: int) -> CrossValidation:
        return self._prepare(seed, silent)[1]

    def estimates(
        self, settings: OptimizedSettings, progress: Progress = silent
    ) -> Iterator[OptimizedSelection]:
        """A provisional answer from the search's own estimates, and then the validated one."""
        if settings not in self._answers:
            for selection in self._search(settings, progress):
                if selection.provisional:
                    yield selection
            self._answers[settings] = selection
        yield self._answers[settings]

    def _prepare(
        self, seed: int, progress: Progress
    ) -> tuple[TabuSearch, CrossValidation, DescriptorLinks]:
        if seed not in self._prepared:
            progress(0, "Preparing the search")
            from olfgui.model.popd.tabu_search import TabuSearch  # numba is slow to import

            values, groups = self.table.values, self.table.groups
            search = TabuSearch(values, seed)
            links = links_against_chance(search.predictor.training, groups, seed, progress)
            self._prepared[seed] = search, CrossValidation(values, groups, seed), links
        search, validation, links = self._prepared[seed]
        # Calibrating changes a search, and an answer must not depend on the questions before it.
        return copy(search), validation, links

    def _search(
        self, settings: OptimizedSettings, progress: Progress
    ) -> Iterator[OptimizedSelection]:
        goal = search_goal(self.table, settings)
        search, validation, links = self._prepare(settings.seed, part_of(progress, 0, 0.15))
        if goal.count is None:
            goal = replace(goal, free=goal.free & (links.chance <= CHANCE_LIMIT))

        unpinned = None
        if settings.must_keep or settings.must_drop:
            plain = replace(settings, must_keep=frozenset(), must_drop=frozenset())
            unpinned = self.select(plain, part_of(progress, 0.15, 0.2))
            start = unpinned.dropped
            if (start == ((start & goal.free) | goal.forced)).all():
                yield replace(unpinned, settings=settings, unpinned=unpinned)
                return
            # Starting from the answer without pins, the leader sees what a pin changes and no more.
            search.calibrate(start, unpinned.r if goal.count is None else None)
            # More drops than without pins could only come from trying the same folds once more.
            goal = replace(goal, most=int((start | goal.forced).sum()))
            dropped = search.improve(goal, start, THOROUGH_EFFORT)
        else:
            dropped = search.choose(goal)

        unknown = np.full(len(dropped), np.nan)
        first = OptimizedSelection(
            table=self.table,
            dropped=dropped,
            r=search.estimate(dropped),
            threshold=settings.threshold,
            seed=settings.seed,
            provisional=True,
            notes=self.table.notes,
            settings=settings,
            low=unknown,
            high=unknown,
            chance=links.chance,
            validation=validation.description,
            unpinned=unpinned,
        )
        yield first
        if goal.count is None:
            if unpinned is None:
                part = part_of(progress, 0.2, 0.7)
                dropped = _best_of_rounds(search, validation, goal, dropped, part)
            part = part_of(progress, 0.7, 0.8)
            dropped = _search_until_validated(search, validation, links, goal, dropped, part)
        held_out = validation.run(~dropped, np.arange(len(dropped)), part_of(progress, 0.8, 1))
        # Benjamini and Yekutieli's correction for intervals of selected quantities.
        low, high = held_out.intervals(1 - 0.05 * max(int(dropped.sum()), 1) / len(dropped))
        final = replace(first, dropped=dropped, r=held_out.r, low=low, high=high)
        yield replace(final, provisional=False, notes=(*self.table.notes, *_warnings(final)))


def _best_of_rounds(
    search: TabuSearch,
    validation: CrossValidation,
    goal: SearchGoal,
    dropped: Bools,
    progress: Progress,
) -> Bools:
    """Search and validate in turn, and give the largest set that reached the threshold.

    The search steers by the mean of all validations so far, as one alone fits only its own set.
    """
    assert goal.threshold is not None
    near = goal.free & (search.best_r >= goal.threshold - 0.1)
    rounds = ROUNDS if len(dropped) <= MOST_DESCRIPTORS_FOR_ROUNDS else 1
    best, best_r, most_passed = dropped, np.full(len(dropped), np.nan), -1
    for done in range(rounds):
        targets, r = dropped | near, np.full(len(dropped), np.nan)
        part = part_of(progress, done / rounds, (done + 1) / rounds)
        r[targets] = validation.run(~dropped, np.flatnonzero(targets), part).r
        if (
            passed := (dropped & (r >= goal.threshold + MARGIN * (1 - goal.threshold))).sum()
        ) > most_passed:
            best, best_r, most_passed = dropped, r, int(passed)
        search.calibrate(dropped, r, weight=1 / max(done, 1))
        before, dropped = (
            dropped,
            search.improve(goal, dropped, THOROUGH_EFFORT if rounds > 1 else 1),
        )
        if rounds == 1 or ((dropped == before).all() and passed == dropped.sum()):
            return dropped
    search.calibrate(best, best_r)
    return search.improve(goal, best, effort=0)


def _search_until_validated(
    search: TabuSearch,
    validation: CrossValidation,
    links: DescriptorLinks,
    goal: SearchGoal,
    dropped: Bools,
    progress: Progress,
) -> Bools:
    """Search on, steering by validated r, until all that the search dropped reach the threshold."""
    assert goal.threshold is not None
    stricter = replace(goal, threshold=goal.threshold + MARGIN * (1 - goal.threshold))
    for attempt in count():
        r = np.full(len(dropped), np.nan)
        part = part_of(progress, 1 - 0.7**attempt, 1 - 0.7 ** (attempt + 1))
        r[dropped] = validation.run(~dropped, np.flatnonzero(dropped), part).r
        # Two twins prove each other, which is no proof once both are dropped.
        r[dropped & goal.free & ~links.proven(~dropped)] = 0
        short = dropped & goal.free & (r < goal.threshold)
        if not short.any():
            break
        search.calibrate(dropped, r)
        if attempt < MOST_ATTEMPTS:
            dropped = search.improve(stricter, dropped)
        else:  # Only restoring is sure to end.
            dropped = search.improve(stricter, dropped, effort=0)
            dropped[np.where(short, r, 1).argmin()] = False
    return dropped


def _warnings(selection: OptimizedSelection) -> Iterator[str]:
    table, unproven = selection.table, selection.chance > CHANCE_LIMIT
    names = np.array(table.descriptors, dtype=object)
    if (selection.dropped & unproven).any():
        yield (
            "Dropped on your word, though their r may be chance: "
            f"{listed(list(names[selection.dropped & unproven]))}."
        )
    needed = products_needed(selection.threshold, len(names))
    if selection.settings.count is None and table.group_count < needed:
        yield (
            f"Not enough data to drop more: with {table.group_count} products, only a very close "
            f"link can be told from chance. A link of r = {selection.threshold:g} among "
            f"{len(names)} descriptors takes about {needed} products."
        )
