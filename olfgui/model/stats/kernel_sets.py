"""Tanimoto's similarity of sparse sets. Importing this loads numba, so do it on first use."""

from typing import Any

from numpy.typing import NDArray

from olfgui.model.stats.compiled import compiled


@compiled
def add_tanimoto(
    places: NDArray[Any],
    ends: NDArray[Any],
    starts: NDArray[Any],
    holders: NDArray[Any],
    sizes: NDArray[Any],
    shared: NDArray[Any],
    out: NDArray[Any],
) -> None:
    """Add to `out[i, j]` the similarity of query `i` and known set `j`, which has `sizes[j]`.

    Query `i` is `places[ends[i]:ends[i + 1]]`, with −1 for a member that no known set has. The
    known sets that have member `p` are `holders[starts[p]:starts[p + 1]]`. `shared` is scratch.
    """
    for query in range(len(out)):
        shared[:] = 0
        for place in places[ends[query] : ends[query + 1]]:
            if place >= 0:
                for holder in holders[starts[place] : starts[place + 1]]:
                    shared[holder] += 1
        size, row = ends[query + 1] - ends[query], out[query]
        for known in range(len(row)):
            # Two empty sets are alike.
            union = size + sizes[known] - shared[known]
            row[known] += shared[known] / union if union else 1
