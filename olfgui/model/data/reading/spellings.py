"""Names that are probably one name, spelled in two ways."""

import difflib
import re

import numpy as np

from olfgui.model.data.problems import Axis, Problem
from olfgui.model.data.ratings import Factor
from olfgui.model.data.reading.words import folded
from olfgui.model.stats.arrays import Ints

_MOST_NAMES = 50_000
_MOST_COMPARISONS = 50_000
# Marks that mean something stay: 1.5 is not 15, and (+)-carvone is not (-)-carvone.
_IDLE_MARKS = re.compile(r"(?<!\d)[\s_.,']|[\s_.,'](?!\d)|(?<=[^\W\d])-(?=\w)|(?<=\d)-(?=[^\W\d])")


def similar_names(axis: Axis, names: Factor, slots: Ints | None) -> list[Problem]:
    """`slots` numbers the rest of each row's design, such as its assessor and replicate.

    Two spellings that fill the same slots were rated side by side, so they name different things.
    """
    if len(names.levels) > _MOST_NAMES:
        return []
    counts = np.bincount(names.codes, minlength=len(names.levels))
    keys = [
        _IDLE_MARKS.sub("", folded(name).replace("’", "'").replace("–", "-"))
        for name in names.levels
    ]
    commonest: dict[str, int] = {}
    pairs = []
    for code in np.argsort(-counts, kind="stable").tolist():
        if (first := commonest.setdefault(keys[code], code)) != code:
            pairs.append((first, code))
    if slots is not None:
        rare = (counts > 0) & (counts < 0.5 * np.quantile(counts, 0.75))
        usual = [key for key, code in commonest.items() if not rare[code]]
        typos = [code for code in commonest.values() if rare[code] and len(keys[code]) > 3]
        for code in typos[: _MOST_COMPARISONS // len(usual)]:
            pairs += [
                (commonest[key], code)
                for key in difflib.get_close_matches(keys[code], usual, n=1, cutoff=0.8)
                if re.findall(r"\d+", key) == re.findall(r"\d+", keys[code])
            ]

    groups: dict[int, list[int]] = {}
    for first, second in pairs[:200]:
        if slots is None or not _side_by_side(
            slots[names.codes == first], slots[names.codes == second]
        ):
            groups.setdefault(first, [first]).append(second)
    problems = []
    for codes in groups.values():
        spellings = tuple(names.levels[code] for code in codes)
        quoted = " and ".join(f'"{name}"' for name in spellings)
        cause = f"{quoted} may be the same {axis}. They were kept apart."
        problems.append(Problem("similar names", cause, axis=axis, names=spellings))
    return problems


def _side_by_side(common: Ints, rare: Ints) -> bool:
    return bool(len(rare) > len(common) / 2 and np.isin(rare, common).mean() > 0.5)
