"""Looking over what was read: bad cells, repeated rows and doubtful names."""

import difflib
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from olfgui.model.data.factors import combinations, first_rows, occurrences
from olfgui.model.data.problems import Problem, first_problems
from olfgui.model.data.ratings import TICKED_KINDS, Axis, Factor, Ratings
from olfgui.model.data.reading.evaluations import Evaluations
from olfgui.model.stats.arrays import Bools, Ints
from olfgui.model.text import fold_text, spelling_key

_MOST_NAMES = 50_000
_MOST_COMPARISONS = 50_000
# Marks that mean something stay: 1.5 is not 15, and (+)-carvone is not (-)-carvone.
_IDLE_MARKS = re.compile(r"(?<!\d)[\s_.,']|[\s_.,'](?!\d)|(?<=[^\W\d])-(?=\w)|(?<=\d)-(?=[^\W\d])")


def bad_cells(found: Evaluations, ratings: Ratings) -> list[Problem]:
    people = [name.casefold() for name in ratings.assessors.levels] if ratings.assessors else []

    def describe(cell: list[int]) -> Problem:
        row, column = cell
        text = found.text(row, column)
        is_private = "@" in text or any(
            not name.isdigit()
            and (name in text.casefold() if len(name) > 2 else name == text.casefold())
            for name in people
        )
        quoted = "This text" if is_private else f'"{text[:40]}"'
        is_tick = ratings.kind in TICKED_KINDS and column not in found.outcomes
        cause = f"{quoted} is not {'a tick' if is_tick else 'a number'}, and was left blank."
        return Problem("bad cell", cause, found.place(row, column), row, column)

    return first_problems(found.bad[np.lexsort(found.bad.T[::-1])].tolist(), describe, "bad cells")


def repeated_rows(found: Evaluations, ratings: Ratings) -> tuple[Ints, list[Problem]]:
    """The rows to set aside as exact repeats, and a problem for every repeat."""
    key = combinations([f for f in (ratings.samples, ratings.assessors, ratings.replicates) if f])
    repeats = np.flatnonzero(occurrences(key))
    if not len(repeats):
        return repeats, []
    exact = exact_repeats(key, ratings)
    if (
        ratings.assessors is None
        and not exact[repeats].mean() > 0.5
        and len(repeats) > len(key) / 4
    ):
        # Nothing says who rated, so equal rows are as likely to be two people who agree.
        return repeats[:0], [Problem("note", "Samples have several rows each, which are averaged.")]
    first = first_rows(key)
    same = "sample and assessor" if ratings.assessors else "sample"
    if ratings.replicates:
        same = same.replace(" and", ",") + " and replicate"

    def problem(row: int) -> Problem:
        earlier = found.place(first[key[row]]).rpartition(", ")[2]
        outcome = (
            "and the same ratings. It was set aside."
            if exact[row]
            else "but other ratings. Both count in the mean."
        )
        cause = f"This has the same {same} as {earlier}, {outcome}"
        return Problem("duplicate row", cause, found.place(row), row)

    return np.flatnonzero(exact), first_problems(repeats.tolist(), problem, "repeated rows")


def exact_repeats(key: Ints, ratings: Ratings) -> Bools:
    """Rows that add nothing to an earlier row with their key."""
    rows = np.flatnonzero(np.bincount(key)[key] > 1)
    values, first = ratings.values[rows], first_rows(key)[key[rows]]
    within_first = ((values == ratings.values[first]) | np.isnan(values)).all(axis=1) & (
        rows != first
    )
    hashes = pd.util.hash_pandas_object(pd.DataFrame(values, index=key[rows], copy=False))
    exact = np.zeros(len(key), dtype=bool)
    exact[rows] = hashes.duplicated().to_numpy() | within_first
    return exact


def blank_rows(found: Evaluations, ratings: Ratings) -> list[Problem]:
    described = [c for c in range(len(found.descriptors)) if c not in found.outcomes] or list(
        found.outcomes
    )
    rows = np.flatnonzero(np.isnan(ratings.values[:, described[0]]))
    rows = rows[np.isnan(ratings.values[np.ix_(rows, described)]).all(axis=1)]
    if not len(rows):
        return []
    count = "This row has" if len(rows) == 1 else f"{len(rows):,} rows, from this one on, have"
    cause = (
        f"{count} no rating at all. Blanks stay blank and do not count in the means; "
        'if they mean "perceived nothing", write zeros in the file.'
    )
    return [Problem("note", cause, found.place(rows[0]))]


def lone_names(found: Evaluations, ratings: Ratings) -> list[Problem]:
    """A sample or an assessor with one row, where the others have many, is mostly a slip."""
    problems = []
    for axis, factor in (("sample", ratings.samples), ("assessor", ratings.assessors)):
        if factor and np.median(counts := np.bincount(factor.codes)) >= 6:
            for row in np.flatnonzero(counts[factor.codes] == 1)[:5]:
                cause = f"The {axis} named here has no other row. Check the spelling."
                problems.append(Problem("note", cause, found.place(row)))
    return problems


def name_problems(
    ratings: Ratings, is_word_list: bool
) -> tuple[list[Problem], tuple[tuple[Axis, str, str], ...]]:
    """Names that are probably one name, and the merges of those that surely are."""
    rounds = ratings.replicates
    named: list[tuple[Axis, Factor, Ints | None]] = []
    if ratings.samples.levels != ratings.smiles:  # In a structure, case and dots have a meaning.
        others = [each for each in (ratings.assessors, rounds) if each]
        is_repeated = len(ratings.samples.levels) < len(ratings.values) / 2
        slots = combinations(others) if others else occurrences(ratings.samples.codes)
        named.append(("sample", ratings.samples, slots if others or is_repeated else None))
    if ratings.assessors:
        slots = combinations([each for each in (ratings.samples, rounds) if each])
        named.append(("assessor", ratings.assessors, slots))
    top = ratings.values[:2000]
    rows, columns = np.nonzero(top == 1 if is_word_list else ~np.isnan(top))
    has_gaps = len(rows) < 0.95 * top.size  # In a long table, a typo leaves gaps.
    codes = columns if has_gaps else np.arange(len(ratings.descriptors))
    named.append(("descriptor", Factor(ratings.descriptors, codes), rows if has_gaps else None))

    problems, merged = [], []
    for axis, factor, own_slots in named:
        may_be_typo = own_slots is not None and not (is_word_list and axis == "descriptor")
        for first, *others_spelled in _similar_names(factor, own_slots, may_be_typo):
            same = [
                n
                for n in others_spelled
                if spelling_key(n) == spelling_key(first) and own_slots is not None
            ]
            merged += [(axis, name, first) for name in same]
            for group, ending in (
                (same, f"were taken for one {axis}."),
                (
                    [n for n in others_spelled if n not in same],
                    f"may be the same {axis}. They were kept apart.",
                ),
            ):
                if group:
                    quoted = " and ".join(f'"{name}"' for name in (first, *group))
                    problems.append(
                        Problem(
                            "similar names", f"{quoted} {ending}", axis=axis, names=(first, *group)
                        )
                    )
    return first_problems(problems, lambda problem: problem, "similar names"), tuple(merged)


def _similar_names(names: Factor, slots: Ints | None, may_be_typo: bool) -> Iterator[list[str]]:
    """Groups of spellings, the commonest first. `slots` numbers the rest of each row's design.

    Two spellings that fill the same slots were rated side by side, so they name different things.
    """
    if len(names.levels) > _MOST_NAMES:
        return
    counts = np.bincount(names.codes, minlength=len(names.levels))
    keys = [_IDLE_MARKS.sub("", fold_text(name)) for name in names.levels]
    commonest: dict[str, int] = {}
    pairs = []
    for code in np.argsort(-counts, kind="stable").tolist():
        if (first := commonest.setdefault(keys[code], code)) != code:
            pairs.append((first, code))
    if may_be_typo:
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
    for first, second in pairs[:1000]:
        if slots is None or not _side_by_side(
            slots[names.codes == first], slots[names.codes == second]
        ):
            groups.setdefault(first, [first]).append(second)
    for codes in groups.values():
        yield [names.levels[code] for code in codes]


def _side_by_side(common: Ints, rare: Ints) -> bool:
    return bool(len(rare) > len(common) / 2 and np.isin(rare, common).mean() > 0.5)
