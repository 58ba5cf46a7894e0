"""Ratings that the user types over those of the file."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from olfgui.model.data.corrections import typed_rating
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.edits import Edits, columns_by_name, kept_rows
from olfgui.model.errors import InputError


def rating_on_scale(dataset: Dataset, column: int, text: str) -> float:
    """The number typed for a column as read. Raises InputError if its scale does not allow it."""
    is_outcome = column in dict(dataset.edits.outcomes)
    value = typed_rating(text, "ratings" if is_outcome else dataset.as_read.kind)
    scale = dataset.edits.scale_of(column)
    if scale and value in scale.missing_codes:
        raise InputError(f'{value:g} stands for "not rated". Leave the cell empty instead.')
    if scale and not scale.low <= value <= scale.high:
        raise InputError(f"{value:g} is outside the scale of {scale}. Change the scale first.")
    return value


def with_typed_cells(dataset: Dataset, typed: Iterable[tuple[int, str, str]]) -> Edits:
    """The edits after typing, for each cell, its row of `dataset.ratings`, its column's name and
    a text. An empty text leaves the cell out. Raises InputError if any text is no rating.
    """
    ratings, edits = dataset.as_read, dataset.edits
    rows, columns = np.flatnonzero(kept_rows(ratings, edits)), columns_by_name(ratings, edits)
    cells = {(row, column): value for row, column, value in edits.cells}
    for row, name, text in typed:
        if row >= len(rows):
            raise InputError("The pasted cells reach past the last row.")
        value = rating_on_scale(dataset, columns[name][0], text) if text else None
        for column in columns[name]:  # Merged spellings are averaged, so each needs the value.
            cell = (int(rows[row]), column)
            if value == ratings.values[cell]:
                cells.pop(cell, None)
            else:
                cells[cell] = value
    return replace(edits, cells=tuple((*cell, value) for cell, value in cells.items()))
