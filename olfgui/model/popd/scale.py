"""The scale that a panel rates on, as far as its ratings show it."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.stats.arrays import Floats

USUAL_TOPS = (1, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20, 100, 150, 1000)


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    def covering(self, values: Floats) -> Scale:
        """This scale, or the next usual one if `values` show it to be too short."""
        return scale_of(np.array([self.low, self.high, np.nanmin(values), np.nanmax(values)]))


def scale_of(values: Floats) -> Scale:
    """The shortest usual scale that holds all the ratings."""
    lowest, highest = float(np.nanmin(values)), float(np.nanmax(values))
    reach = max(highest, -lowest)
    top = float(next((top for top in USUAL_TOPS if top >= reach), reach))
    if lowest < 0:
        return Scale(-top, top)
    return Scale(1.0 if lowest >= 1 and 1 < top <= 10 else 0.0, top)
