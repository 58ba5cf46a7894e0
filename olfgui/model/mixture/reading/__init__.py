"""Palettes, formulas, use limits and compositions from users' files. Importing this loads pandas.

A bad row is reported and the rest go on. A file that is of no use raises InputError.
"""

from olfgui.model.mixture.reading.compositions import read_compositions
from olfgui.model.mixture.reading.formulas import ImportedFormulas, read_formulas
from olfgui.model.mixture.reading.palette import read_palette
from olfgui.model.mixture.reading.sheet import Imported
from olfgui.model.mixture.reading.use_limits import read_limits

__all__ = [
    "Imported",
    "ImportedFormulas",
    "read_compositions",
    "read_formulas",
    "read_limits",
    "read_palette",
]
