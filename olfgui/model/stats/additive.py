"""The least-squares fit of value = row effect + column effect, for any pattern of blanks."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from olfgui.model.stats.arrays import Floats, Ints

# Iterating takes about this many passes over the cells per problem, and inverting one per unknown.
_PASSES = 20
_DENSE_SHARE = 0.2


def equal_patterns(patterns: Iterable[bytes]) -> list[list[int]]:
    """The places of equal patterns of weights, which can share one design."""
    groups: dict[bytes, list[int]] = {}
    for place, pattern in enumerate(patterns):
        groups.setdefault(pattern, []).append(place)
    return list(groups.values())


class AdditiveDesign:
    """The normal equations of a table in which cell `(rows[i], columns[i])` has `weights[i]`.

    The factor with more levels is eliminated, which leaves a system the size of the other: 10 × 10
    for 1,000 consumers and 10 products.
    """

    def __init__(self, rows: Ints, columns: Ints, weights: Floats, shape: tuple[int, int]) -> None:
        from scipy import sparse  # Here, because the window imports this module at start-up.
        from scipy.sparse.csgraph import connected_components

        used = weights > 0
        rows, columns, weights = rows[used], columns[used], weights[used]
        links = sparse.csr_array((weights, (rows, shape[0] + columns)), (sum(shape),) * 2)
        group_count, groups = connected_components(links, directed=False)
        self.row_groups, self.column_groups = groups[: shape[0]], groups[shape[0] :]
        """Levels can be compared only within a group: those that a chain of cells links."""
        self.rank: int = sum(shape) - group_count
        """How many effects can be estimated."""

        self._transposed = shape[0] < shape[1]
        table = links[: shape[0], shape[0] :]
        table = table.T if self._transposed else table
        dense = len(weights) > _DENSE_SHARE * shape[0] * shape[1]
        self._weights = table.toarray() if dense else table
        totals = self._weights.sum(axis=1)[:, None]
        self._reciprocals = np.divide(1, totals, out=np.zeros_like(totals), where=totals > 0)
        # Holding one effect of each group at zero makes the equations solvable, and changes no
        # fitted value.
        self._diagonal = self._weights.sum(axis=0)
        kept_groups = self.row_groups if self._transposed else self.column_groups
        self._diagonal[np.unique(kept_groups, return_index=True)[1]] += 1

    def solve(self, by_row: Floats, by_column: Floats) -> tuple[Floats, Floats]:
        """Row and column effects from weighted totals. Each is levels × problems.

        Only their sums are determined: within a group, a constant may move from one to the other.
        """
        many, few = (by_column, by_row) if self._transposed else (by_row, by_column)
        few = few - self._weights.T @ (self._reciprocals * many)
        unknowns, problems = few.shape
        if unknowns <= _PASSES * problems:
            few = self._inverse @ few
        else:
            few = np.column_stack([self._iterate(totals) for totals in few.T])
        many = self._reciprocals * (many - self._weights @ few)
        return (few, many) if self._transposed else (many, few)

    @cached_property
    def _inverse(self) -> Floats:
        shared = self._weights.T @ (self._weights * self._reciprocals)
        return np.linalg.inv(np.diag(self._diagonal) - shared)

    def _iterate(self, totals: Floats) -> Floats:
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import LinearOperator, cg

        def reduced(effects: Floats) -> Floats:
            eliminated = self._reciprocals[:, 0] * (self._weights @ effects)
            return self._diagonal * effects - self._weights.T @ eliminated

        equations = LinearOperator((len(totals),) * 2, reduced, dtype=float)
        return cg(equations, totals, rtol=1e-13, M=diags_array(1 / self._diagonal))[0]
