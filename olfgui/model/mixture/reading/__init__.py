"""Palettes, formulas, use limits and compositions from users' files. Importing this loads pandas.

A bad row is reported and the rest go on. A file that is of no use raises InputError.
"""

from olfgui.model.mixture.reading.compositions import read_compositions
from olfgui.model.mixture.reading.formulas import ReadFormulas, read_formulas
from olfgui.model.mixture.reading.limits import read_limits
from olfgui.model.mixture.reading.palette import read_palette
from olfgui.model.mixture.reading.sheet import Read

__all__ = [
    "Read",
    "ReadFormulas",
    "read_compositions",
    "read_formulas",
    "read_limits",
    "read_palette",
]
