"""The panel check in one call."""

from collections.abc import Collection
from dataclasses import dataclass

from olfgui.model.data.ratings import Ratings
from olfgui.model.panel.anova import Anova, Cochran, cochran_q, two_way_anova
from olfgui.model.panel.assessors import (
    SIGNIFICANCE,
    Fault,
    Finding,
    Performance,
    assess,
    find_faults,
)
from olfgui.model.panel.cells import cells_of, fit_additive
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
    """Raises NotEnoughData unless there are at least two assessors and two products."""
    cells = cells_of(ratings)
    fit = fit_additive(cells, cells.counts, part_of(progress, 0.1, 0.5))
    anova = two_way_anova(cells, fit)
    ticks = ratings.kind == "cata"
    cochran = cochran_q(cells, fit, part_of(progress, 0.5, 0.7)) if ticks else None
    progress(0.7, "Comparing each assessor with the rest")
    performance = assess(cells, fit)
    telling = (cochran or anova.product).p < SIGNIFICANCE
    findings, judged = find_faults(cells, fit, performance, telling, ticks)
    return PanelCheck(
        cells.products.levels,
        cells.assessors.levels,
        cells.descriptors,
        anova,
        cochran,
        performance,
        findings,
        judged,
    )
