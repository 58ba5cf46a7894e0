"""A batch on the balance: its trial number, what was really weighed, and overpours."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.materials import check_range
from olfgui.model.mixture.weighing import FEWEST_STEPS, SLACK
from olfgui.model.project import Project
from olfgui.model.project.codec import RecordKind
from olfgui.model.stats.arrays import Floats

TOLERANCE = 0.01
"""Of a line's amount. More than this, and than one step of the balance, is an overpour."""


@dataclass(frozen=True)
class Batch:
    """One weighing of a formula. The tuples have an entry for each of its lines."""

    number: int
    """The trial number. It runs through the project, so that no two bottles share one."""
    date: str
    formula: Formula
    """As it was to be weighed, in whole steps of the balance."""
    step: float
    weighed: tuple[float | None, ...]
    """All the grams of the line that are in the vessel. None until that is recorded."""
    lots: tuple[str, ...]
    factor: float = 1.0
    """By which the batch has grown, to make up for overpours."""

    @property
    def targets(self) -> Floats:
        """The grams of each line that the batch is to hold."""
        return self._in_steps(self.factor * np.array([line.grams for line in self.formula.lines]))

    @property
    def recorded(self) -> Floats:
        """`weighed`, with NaN for None."""
        return np.array(self.weighed, dtype=float)

    @property
    def to_add(self) -> Floats:
        """The grams still to weigh in. A rest that is too small to weigh is not asked for."""
        missing = self._in_steps(self.targets - np.nan_to_num(self.recorded))
        return np.where(missing * SLACK >= FEWEST_STEPS * self.step, missing, 0)

    @property
    def overpoured(self) -> list[int]:
        """The lines that hold too much."""
        allowed = self.targets + np.maximum(TOLERANCE * self.targets, self.step)
        return [int(row) for row in np.flatnonzero(self.recorded > allowed * SLACK)]

    def with_weighed(self, row: int, grams: float | None) -> Batch:
        """A mistyped overpour that is corrected takes its recalculation with it."""
        check_range(f"The amount of {self.formula.lines[row].material}", grams)
        batch = replace(self, weighed=(*self.weighed[:row], grams, *self.weighed[row + 1 :]))
        return replace(
            batch, factor=min(self.factor, replace(batch, factor=1.0).recalculated().factor)
        )

    def with_lot(self, row: int, lot: str) -> Batch:
        return replace(self, lots=(*self.lots[:row], lot, *self.lots[row + 1 :]))

    def recalculated(self) -> Batch:
        """Grown until the line that is furthest over has its planned share again."""
        rows = self.overpoured
        ratios = (self.recorded[row] / self.formula.lines[row].grams for row in rows)
        return replace(self, factor=float(max(ratios, default=self.factor)))

    def planned(self) -> Formula:
        """The formula with the `targets` as its amounts."""
        return self._with_grams(self.targets)

    def as_weighed(self) -> Formula:
        """The formula that is in the vessel. Lines not yet recorded count as planned."""
        return self._with_grams(np.where(np.isnan(self.recorded), self.targets, self.recorded))

    def _in_steps(self, grams: Floats) -> Floats:
        return np.asarray(((grams / self.step).round() * self.step).round(12))

    def _with_grams(self, grams: Floats) -> Formula:
        pairs = zip(self.formula.lines, grams.tolist(), strict=True)
        return replace(self.formula, lines=tuple(replace(line, grams=g) for line, g in pairs))


BATCHES = RecordKind("mixture batch", Batch)


def load_batches(project: Project) -> list[Batch]:
    """The oldest first."""
    return sorted(BATCHES.load_all(project).values(), key=lambda batch: batch.number)


def with_batch(project: Project, batch: Batch) -> Project:
    return BATCHES.with_value(project, str(batch.number), batch)


def new_batch(project: Project, rounded: Formula, step: float) -> Batch:
    """A batch of this rounded formula with the next trial number. It is not yet stored."""
    lines = tuple(line for line in rounded.lines if line.grams)
    number = max(map(int, BATCHES.records(project)), default=0) + 1
    today, count = date.today().isoformat(), len(lines)
    return Batch(number, today, replace(rounded, lines=lines), step, (None,) * count, ("",) * count)


def current_batch(project: Project, rounded: Formula, step: float) -> Batch:
    """The last batch of this very formula, or else a new one."""

    def recipe(batch: Batch) -> object:
        lines = [(line.material, line.grams, line.dilution) for line in batch.formula.lines]
        return batch.formula.name, batch.formula.product_share, batch.step, lines

    new = new_batch(project, rounded, step)
    return next((old for old in reversed(load_batches(project)) if recipe(old) == recipe(new)), new)
