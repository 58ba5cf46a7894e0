"""What a perfumer takes for granted in a design. It gives way to what they ask for."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from olfgui.model.mixture.design import Constraints, Limits
from olfgui.model.mixture.design.clash import any_formula
from olfgui.model.mixture.design.region import region_of
from olfgui.model.mixture.shelf import Shelf

LEAST, MOST = 0.5, 3.0
"""A revised line, in multiples of what it was."""
MORE_SOLVENT, MORE_SOLVENT_TO_SAVE = 0.05, 0.01
"""What a revision's dilutions may add, as a share of the formula. The second is room for traces."""


def with_habits(shelf: Shelf, given: Constraints, keeps_lines: bool) -> Constraints:
    """The constraints, tightened as far as leaves a formula possible."""
    tighter = _for_revision(shelf, given, keeps_lines) if shelf.lines else _for_new(shelf, given)
    count = len(shelf.rows)
    return next((c for c in tighter if any_formula(region_of(c, count)) is not None), given)


def _for_new(shelf: Shelf, given: Constraints) -> Iterator[Constraints]:
    if given.most_cost is not None and given.prices is not None and shelf.diluents.any():
        # Solvent that is charged at the limit itself cannot help to meet it.
        yield replace(given, prices=given.prices + given.most_cost * shelf.diluents)


def _for_revision(shelf: Shelf, given: Constraints, keeps_lines: bool) -> Iterator[Constraints]:
    more = MORE_SOLVENT if given.most_cost is None else MORE_SOLVENT_TO_SAVE
    own = given.limits or Limits((), sparse.csr_array((0, len(shelf.rows))), np.zeros(0))
    had = shelf.diluents @ shelf.amounts
    # Or a new bottle would fill up with solvent whatever the old dilutions give up.
    thinner = (shelf.diluents - had).clip(0) * (shelf.amounts == 0)
    undiluted = Limits(
        (*own.names, "the solvent of dilutions", "the solvent of new dilutions"),
        sparse.vstack([own.content, sparse.csr_array(np.array([shelf.diluents, thinner]))]),
        np.r_[own.highest, had + more, more],
    )
    region = region_of(given, len(shelf.rows))
    # A line that a bound, its stock or a limit moves far is held near where that puts it.
    near = np.maximum(shelf.amounts, region.lowest)
    near = np.where(region.highest < LEAST * near, region.highest, near)
    held = (shelf.amounts > 0) & (shelf.materials.potency > 0) & keeps_lines
    for limits in (undiluted, given.limits):
        for least in (LEAST, LEAST / 5) if keeps_lines else ():
            lowest = np.maximum(region.lowest, least * near * held)
            highest = np.minimum(region.highest, np.where(held, MOST * near, 1))
            yield replace(given, lowest=lowest, highest=highest, limits=limits)
        yield replace(given, limits=limits)
