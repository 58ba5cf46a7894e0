"""The panel check in one call."""

from collections.abc import Collection
from dataclasses import dataclass, fields

import numpy as np

from olfgui.model.data.ratings import Ratings
from olfgui.model.panel.anova import Anova, Cochran, cochran_q, two_way_anova
from olfgui.model.panel.assessors import (
    SIGNIFICANCE,
    Fault,
    Finding,
    Performance,
    Screening,
    assess,
    find_faults,
    one_at_a_time,
    screen_assessors,
    without_assessors,
)
from olfgui.model.panel.cells import AdditiveFit, Cells, cells_of, fit_additive
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class PanelCheck:
    products: tuple[str, ...]
    assessors: tuple[str, ...]
    descriptors: tuple[str, ...]
    anova: Anova
    cochran: Cochran | None
    """For check-all-that-apply only."""
    performance: Performance
    findings: tuple[Finding, ...]
    judged: Bools
    """Per assessor: whether the data allowed a verdict on their agreement."""
    screening: Screening
    judged_on: Bools
    """Per descriptor: whether the reliable assessors tell the products apart on it."""
    doubts: tuple[Finding, ...]
    """Findings that fall away if one other assessor is left out."""

    @property
    def f_product(self) -> Floats:
        return self.anova.product.f

    @property
    def p_product(self) -> Floats:
        """The p that goes with `f_product`, also for check-all-that-apply."""
        return self.anova.product.p

    @property
    def p(self) -> Floats:
        """The p that decides: Cochran's for check-all-that-apply, and otherwise the ANOVA's."""
        return (self.cochran or self.anova.product).p

    @property
    def reasons(self) -> tuple[str, ...]:
        """Per descriptor, why `p` is NaN, or ""."""
        return (self.cochran or self.anova).reasons

    @property
    def discriminating(self) -> Bools:
        return self.p < SIGNIFICANCE

    def faults_by_cell(self, kinds: Collection[Fault]) -> dict[tuple[int, int], list[Fault]]:
        """The findings of these kinds, by their row and column in `performance`."""
        faults: dict[tuple[int, int], list[Fault]] = {}
        for finding in self.findings:
            if finding.fault in kinds:
                row = self.assessors.index(finding.assessor)
                for column in map(self.descriptors.index, finding.descriptors):
                    faults.setdefault((row, column), []).append(finding.fault)
        return faults


def check_panel(ratings: Ratings, progress: Progress = silent) -> PanelCheck:
    """The ANOVA of each descriptor, and how well each assessor does on it.

    Raises NotEnoughData unless there are at least two assessors and two products.
    """
    cells = cells_of(ratings)
    fit = fit_additive(cells, cells.counts, part_of(progress, 0.1, 0.5))
    anova = two_way_anova(cells, fit)
    ticks = ratings.kind == "cata"
    cochran = cochran_q(cells, fit, part_of(progress, 0.5, 0.7)) if ticks else None
    progress(0.7, "Comparing each assessor with the rest")
    screening = screen_assessors(cells, fit)
    unreliable, names = screening.unreliable, cells.assessors.levels
    rows = {name: row for row, name in enumerate(names)}

    def judge(left_out: Bools) -> _Judgement:
        progress(0.8, "Comparing each assessor with the rest")
        if not left_out.any():
            return _judge(cells, fit, (cochran or anova.product).p, screening, ticks)
        rest = without_assessors(cells, left_out)
        refit = fit_additive(rest, rest.counts, silent)
        test = cochran_q(rest, refit, silent) if ticks else two_way_anova(rest, refit).product
        return _judge(rest, refit, test.p, screening, ticks)

    # The others get the verdicts that they would get if the unreliable had not taken part.
    panel = judge(unreliable)
    to_train = {each.assessor for each in panel.findings}
    for spared in one_at_a_time(~unreliable):
        if to_train:
            again = judge(unreliable | spared).findings
            to_train &= {names[spared.argmax()], *(each.assessor for each in again)}
    findings = [each for each in panel.findings if each.assessor in to_train]
    doubts = [each for each in panel.findings if each.assessor not in to_train]
    performance, judged = panel.performance, panel.judged
    if unreliable.any():
        everyone = assess(cells, fit)
        found, judged = find_faults(cells, fit, everyone, screening, panel.telling, ticks)
        findings += [each for each in found if unreliable[rows[each.assessor]]]
        performance = _with_rows_of(performance, everyone, unreliable)
    return PanelCheck(
        cells.products.levels,
        names,
        cells.descriptors,
        anova,
        cochran,
        performance,
        tuple(sorted(findings, key=lambda each: rows[each.assessor])),
        judged,
        screening,
        panel.telling,
        tuple(doubts),
    )


@dataclass(frozen=True, eq=False)
class _Judgement:
    performance: Performance
    telling: Bools
    findings: tuple[Finding, ...]
    judged: Bools


def _judge(
    cells: Cells, fit: AdditiveFit, p: Floats, screening: Screening, ticks: bool
) -> _Judgement:
    performance, telling = assess(cells, fit), p < SIGNIFICANCE
    findings, judged = find_faults(cells, fit, performance, screening, telling, ticks)
    return _Judgement(performance, telling, findings, judged)


def _with_rows_of(performance: Performance, other: Performance, rows: Bools) -> Performance:
    names = [field.name for field in fields(Performance)]
    return Performance(
        *(
            np.where(rows[:, None], getattr(other, name), getattr(performance, name))
            for name in names
        )
    )
