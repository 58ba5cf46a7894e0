"""Palettes, formulas, use limits and compositions from users' files. Importing this loads pandas.

A bad row is reported and the rest go on. A file that is of no use raises InputError, and one that
needs an answer raises AmbiguousFile.
"""

from olfgui.model.data.column_roles import Imported
from olfgui.model.mixture.reading.allergens import ALLERGEN_TABLE, read_allergens
from olfgui.model.mixture.reading.compositions import COMPOSITION_TABLE, read_compositions
from olfgui.model.mixture.reading.formulas import FORMULA_TABLE, ImportedFormulas, read_formulas
from olfgui.model.mixture.reading.palette import PALETTE_TABLE, read_palette
from olfgui.model.mixture.reading.updates import (
    ProjectImport,
    import_allergens,
    import_compositions,
    import_formulas,
    import_limits,
    import_palette,
)
from olfgui.model.mixture.reading.use_limits import LIMIT_TABLE, read_limits

__all__ = [
    "ALLERGEN_TABLE",
    "COMPOSITION_TABLE",
    "FORMULA_TABLE",
    "LIMIT_TABLE",
    "PALETTE_TABLE",
    "Imported",
    "ImportedFormulas",
    "ProjectImport",
    "import_allergens",
    "import_compositions",
    "import_formulas",
    "import_limits",
    "import_palette",
    "read_allergens",
    "read_compositions",
    "read_formulas",
    "read_limits",
    "read_palette",
]
