"""The three measures of an assessor, each on colors that run from blue for good to red for poor."""

from dataclasses import dataclass

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.heat_map import Scale
from olfgui.model.panel.findings import Fault
from olfgui.model.panel.performance import Performance
from olfgui.model.stats.arrays import Floats

GOOD, POOR = colors.BLUE, colors.DIVERGING[-1]
# With no white in the middle, which would pass for a blank.
GOOD_TO_POOR = (GOOD, colors.SKY, colors.YELLOW, colors.ORANGE, POOR)
AGREEMENT, DISCRIMINATION, REPEATABILITY = "Agreement", "Discrimination", "Repeatability"


@dataclass(frozen=True, eq=False)
class Measure:
    values: Floats
    symbol: str
    scale: Scale
    faults: tuple[Fault, ...]
    """The findings that are marked on it."""


def measures_of(performance: Performance) -> dict[str, Measure]:
    # Not up to the largest value, or the best of panels would have someone in red.
    erratic = 3 * performance.pooled_repeatability or 1
    return {
        AGREEMENT: Measure(
            performance.agreement,
            "r",
            Scale("Correlation with the other assessors (r)", -0.5, 1, GOOD_TO_POOR[::-1]),
            ("reversed", "flat", "undiscriminating", "disagrees"),
        ),
        DISCRIMINATION: Measure(
            performance.discrimination_p,
            "p",
            Scale("p of the assessor's own ANOVA", 0, 0.2, GOOD_TO_POOR),
            ("flat", "undiscriminating"),
        ),
        REPEATABILITY: Measure(
            performance.repeatability,
            "SD",
            Scale("Standard deviation between replicates", 0, erratic, GOOD_TO_POOR),
            ("erratic",),
        ),
    }
