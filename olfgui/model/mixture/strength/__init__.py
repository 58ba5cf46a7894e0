"""How strong a substance smells: the grams of linalool that one gram of it is worth."""

from functools import lru_cache

import numpy as np

from olfgui.model.data.molecules import parse_smiles
from olfgui.model.mixture.bench import EXPONENT, Origin
from olfgui.model.mixture.strength.estimate import estimate, is_potent
from olfgui.model.mixture.strength.tables import (
    Tables,
    fetch_strength_data,
    keys_of,
    strength_data_at_hand,
    tables_at_hand,
)
from olfgui.model.stats.arrays import Floats

__all__ = ["fetch_strength_data", "potency", "strength_data_at_hand", "tables_at_hand"]

BARELY_DETECTABLE = 1.4
"""On the labelled magnitude scale."""
PURE_GAS = 6.0
DOSES = np.logspace(-6, 0, 25)
LINALOOL = 5.5
"""What `from_curve` gives for it."""
DAMASCENONE = 5.7
"""The same for β-damascenone, whose threshold in water is like that of the potent classes."""
SLOPE, OFFSET = 0.6, 2.2
"""The line from the odor value to `from_curve`, over the materials that have a curve."""


@lru_cache(maxsize=200_000)
def potency(smiles: str, tables: Tables) -> tuple[float, Origin]:
    molecule = parse_smiles(smiles)
    keys = keys_of(molecule)
    vapor, threshold = estimate(molecule)
    if (known := tables.vapors.of(keys)) is not None:
        vapor = known[0]
    if (curve := tables.curves.of(keys)) is not None:
        level, origin = from_curve(curve, vapor), Origin.DOSE_RESPONSE
    elif (known := tables.thresholds.of(keys)) is not None:
        level, origin = from_threshold(known[0], vapor), Origin.THRESHOLD
    else:
        level, origin = from_threshold(threshold, vapor), Origin.ESTIMATED
        level = max(level, DAMASCENONE * is_potent(molecule))
    return float(10 ** (max(level, 0) - LINALOOL)), origin


def from_curve(curve: Floats, vapor: float) -> float:
    """The decades from neat to barely detectable, of the power law with the curve's mean height."""
    top, midpoint, width = curve
    in_air = np.log10(DOSES) + min(vapor, PURE_GAS)
    heights = top / (1 + np.exp((midpoint - in_air) / width))
    return float(np.log10(heights.sum() / BARELY_DETECTABLE / (DOSES**EXPONENT).sum()) / EXPONENT)


def from_threshold(threshold: float, vapor: float) -> float:
    """Strength levels off above the threshold, so the odor value alone would overstate it."""
    return OFFSET + SLOPE * (min(vapor, PURE_GAS) - threshold)
