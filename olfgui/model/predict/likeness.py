"""How alike molecules are. The known ones are kept as arrays that are used as they are stored."""

from collections.abc import Sequence

import numpy as np

from olfgui.model.predict.features import FAMILIES, Codes, Features
from olfgui.model.predict.method import Arrays, section, sections
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Ints
from olfgui.model.stats.kernel import Reals
from olfgui.model.stats.parallel import in_parallel

BLOCK = 256


def set_index(sets: Sequence[Codes]) -> Arrays:
    """For each code, the sets that hold it."""
    sizes = np.array([len(codes) for codes in sets], np.int32)
    everything = np.concatenate(sets)
    order = np.argsort(everything, kind="stable")
    codes, starts = np.unique(everything[order], return_index=True)
    return {
        "codes": codes,
        "starts": np.append(starts, len(order)).astype(np.int32),
        "holders": np.arange(len(sets), dtype=np.uint16).repeat(sizes)[order],
        "sizes": sizes,
    }


def add_similarities(index: Arrays, sets: Sequence[Codes], out: Reals) -> Reals:
    """Add Tanimoto's similarities of `sets` (rows) and the indexed sets (columns) to `out`."""
    from olfgui.model.stats.kernel_sets import add_tanimoto

    ends = np.cumsum([0, *map(len, sets)])
    places = _places(index["codes"], np.concatenate(sets))
    # Read-only like a project's arrays, so that numba compiles for one kind only.
    stored = [index[name].view() for name in ("starts", "holders", "sizes")]
    for array in stored:
        array.flags.writeable = False
    add_tanimoto(places, ends, *stored, np.empty_like(index["sizes"]), out)
    return out


def common_codes(index: Arrays, count: int) -> Codes:
    return np.sort(index["codes"][np.argsort(-np.diff(index["starts"]), kind="stable")[:count]])


def has_codes(codes: Codes, sets: Sequence[Codes]) -> Reals:
    """Sets × codes, 1 where the set holds the code."""
    held = np.zeros((len(sets), len(codes) + 1), np.float32)
    rows = np.arange(len(sets)).repeat([len(members) for members in sets])
    held[rows, _places(codes, np.concatenate(sets))] = 1
    return held[:, :-1]


def _places(codes: Codes, wanted: Codes) -> Ints:
    places = np.searchsorted(codes, wanted)
    found = places < len(codes)
    found[found] = codes[places[found]] == wanted[found]
    return np.where(found, places, -1)


def library_of(molecules: Sequence[Features]) -> Arrays:
    """What `kernel` compares other molecules with."""
    properties = np.array([molecule.properties for molecule in molecules])
    # A property that hardly varies must not turn rounding noise into distance.
    scaling = {"center": properties.mean(axis=0), "scale": np.maximum(properties.std(axis=0), 0.02)}
    points = standardized(scaling, molecules).astype(np.float16)
    indexes = {
        family: set_index([molecule.fragments[number] for molecule in molecules])
        for number, family in enumerate(FAMILIES)
    }
    reach = np.sqrt(2 * points.var(axis=0, dtype=float).sum() + 1e-6)
    return {**scaling, "points": points, "reach": np.array([reach]), **sections(indexes)}


def standardized(library: Arrays, molecules: Sequence[Features]) -> Reals:
    properties = np.array([molecule.properties for molecule in molecules])
    return ((properties - library["center"]) / library["scale"]).clip(-4, 4)


def kernel(library: Arrays, molecules: Sequence[Features], progress: Progress = silent) -> Reals:
    """Molecules × the library's, from 0 to 1: half by their fragments, half by their properties."""
    known = library["points"].astype(np.float32)
    lengths = np.einsum("ij,ij->i", known, known)
    out = np.zeros((len(molecules), len(known)), np.float32)

    def fill(start: int) -> int:
        some, block = molecules[start : start + BLOCK], out[start : start + BLOCK]
        for number, family in enumerate(FAMILIES):
            sets = [molecule.fragments[number] for molecule in some]
            add_similarities(section(library, family), sets, block)
        block /= 2 * len(FAMILIES)
        points = standardized(library, some)
        squares = np.einsum("ij,ij->i", points, points)[:, None] + lengths - 2 * points @ known.T
        # The 0.1 keeps the root from magnifying rounding errors between twins.
        block += np.exp(np.sqrt(squares + 0.1) * float(-1.5 / (library["reach"][0] + 1))) / 2
        return start

    starts = range(0, len(molecules), BLOCK)
    for start in in_parallel(fill, starts) if len(starts) > 1 else map(fill, starts):
        progress(start / len(molecules), "Comparing the molecules")
    return out
