"""What the cells of a table show about its columns, beside what the headers suggest."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import cast

import numpy as np

from olfgui.model.data.factors import (
    changes_ratings,
    combinations,
    count_combinations,
    factorized,
    first_rows,
    is_mean_of,
    numbered,
)
from olfgui.model.data.ratings import Factor
from olfgui.model.data.reading.choices import Answer, Choices, Layout, Role
from olfgui.model.data.reading.headings import (
    Meaning,
    answers_in_words,
    is_sensory,
    is_summary,
    meaning,
    meaning_of_names,
)
from olfgui.model.data.reading.table import Table
from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats
from olfgui.model.text import bare_heading, is_blank, mentioned_meaning, words_of

_ROWS_FOR_EFFECTS = 30_000
_ROWS_GLANCED = 2000
_MOST_UNNAMED_CODES = 5
OUTCOMES: tuple[Meaning, ...] = ("liking", "just about right")


class Evidence:
    """A table while its layout is being guessed: which columns are free, and what they hold."""

    ALSO_DESCRIPTORS = ("rank", "concentration", "round", "set")

    def __init__(self, table: Table, layout: Layout, choices: Choices) -> None:
        self.table, self.layout, self.choices = table, layout, choices
        self.names, self.cells = table.names, table.columns
        layout.shape = "wide" if table.grid.turned else choices.shape or "wide"
        for name, role in choices.stated_roles():
            if layout.roles().get(column := table.find(name), role) != role:
                raise InputError(f'column "{name}" was given two roles.')
            layout.columns(role).extend({column} - layout.stated)
            layout.stated.add(column)
        self.header_roles = ""
        """What the headers were guessed to name, which an answer about a column must not undo."""
        self._counted: dict[frozenset[int], int] = {}
        self._grouped: dict[frozenset[int], Factor] = {}
        series = Counter(map(_stem, table.names))
        self.alike = [series[_stem(name)] for name in table.names]
        """How many headers differ from each only in a number, or in a last letter A or B."""
        self.hints = list(map(self._hint, range(len(table.names))))
        """Each column's meaning, where its cells bear out its header. None for plain ratings."""
        for find in (self._codes, self._planned):
            for column in find(self.ratings()):
                name = table.names[column]
                self.hints[column] = meaning(name) or _asked_for(name) or "code"
        for column in filter(self._averages_others, self.free("value")):
            self.hints[column] = "statistic"

    def free(self, *hints: Meaning | None) -> list[int]:
        """The columns with no role that hold anything: all, or those with one of these hints."""
        taken = self.layout.roles()
        found = (c for c, hint in enumerate(self.hints) if hint in hints or not hints)
        return [c for c in found if c not in taken and len(self.cells[c].glance)]

    def ratings(self) -> list[int]:
        """The free columns of numbers that nothing marks as part of the design."""
        return list(filter(self.is_numeric, self.free(None, "value")))

    def unknown_names(self) -> list[int]:
        """The free columns that name something in most rows, with no word on what."""
        found = self.free(None, "name", "code", "tags")
        named = (c for c in found if self.hints[c] or not self.is_numeric(c))
        return [c for c in named if self.cells[c].empty.mean() < 0.3]

    def levels(self, column: int) -> tuple[str, ...]:
        return self.cells[column].labels.levels

    def is_numeric(self, column: int) -> bool:
        return self.cells[column].is_numeric

    def is_unique(self, column: int) -> bool:
        return self.cells[column].is_unique

    def count(self, columns: Sequence[int]) -> int:
        """How many different rows these columns have."""
        if (key := frozenset(columns)) not in self._counted:
            factors = [self.cells[c].labels for c in key]
            self._counted[key] = count_combinations(factors) if key else 1
        return self._counted[key]

    def repeats(self, columns: Sequence[int]) -> float:
        """The share of rows that these columns do not tell from an earlier row."""
        return 1 - self.count(columns) / len(self.table)

    def varies_within(self, column: int, keys: Sequence[int]) -> bool:
        return self.count([*keys, column]) > self.count(keys)

    def is_crossed(self, column: int, keys: Sequence[int], odds: float = 1e-3) -> bool:
        return _are_crossed(self.cells[column].labels, self._groups(keys), odds)

    def separates(self, column: int, keys: Sequence[int]) -> bool:
        """Whether it tells apart, by plan and not by chance, rows that `keys` do not."""
        repeated = len(self.table) - self.count(keys)
        if not repeated or not (told := self.count([*keys, column]) - self.count(keys)):
            return False
        if self.hints[column] in ("replicate", "session", "date", "site", "assessor"):
            return told > 0.1 * repeated
        is_clear = told >= max(0.9 * repeated, min(2, len(self.table) / 8), len(self.table) / 50)
        return is_clear or self.is_crossed(column, keys)

    def changes_ratings(self, column: int, share: float = 0.05) -> bool:
        """Whether one assessor rates one sample much differently at the column's levels."""
        keys, own = self.layout.key_columns(with_replicate=False), self.cells[column].labels
        rated = self._groups([c for c in keys if c not in self.layout.assessor])
        return changes_ratings(own, rated, self._groups(keys).codes, self._numbers(), share)

    def is_fixed_by(self, column: int, keys: Sequence[int]) -> bool:
        """Whether rows that share `keys` share its value, more often than chance allows."""
        # The first rows mostly show that a column varies, which spares coding all of it.
        if self._agreement(column, keys) < 1:
            return False
        top = self.cells[column].take(np.arange(min(len(self.table), _ROWS_GLANCED)))
        rows = np.flatnonzero(~top.blank)
        own, groups = top.labels.codes[rows], self._groups(keys).codes[rows]
        count = len(np.unique(groups))
        if not len(rows) or len(np.unique(groups * len(top) + own)) > count:
            return False
        by_chance = float(((np.bincount(own) / len(rows)) ** 2).sum()) ** (len(rows) - count)
        return by_chance < 1e-5 and (
            len(top) == len(self.table) or not self.varies_within(column, keys)
        )

    def could_be_agreement(self, column: int, keys: Sequence[int], others: Sequence[int]) -> bool:
        """Whether a panel that agrees as it does on `others` may well agree throughout on this."""
        top = max(np.nanmax(self.cells[c].numbers, initial=0) for c in others)
        if not self.cells[column].is_whole or np.nanmax(self.cells[column].numbers) > top + 2:
            return False
        best = max(self._agreement(c, keys) for c in others)
        return best ** (len(self.table) - self.count(keys)) > 1e-5

    def _agreement(self, column: int, keys: Sequence[int]) -> float:
        """The share of the first rows that have the number of an earlier row with their keys."""
        groups = self._groups(keys).codes[:_ROWS_GLANCED]
        numbers, first = self.cells[column].numbers[: len(groups)], first_rows(groups)[groups]
        differences = (numbers - numbers[first])[first != np.arange(len(groups))]
        differences = differences[~np.isnan(differences)]
        return float(np.mean(differences == 0)) if len(differences) else 1.0

    def may_be_code(self, column: int) -> bool:
        is_marked = self.hints[column] or column in self.layout.stated
        return self.cells[column].is_whole and not (is_marked or is_sensory(self.names[column]))

    def counts_rounds(self, column: int) -> bool:
        levels = self.levels(column)
        return self.is_numeric(column) and len(levels) < 4 and is_numbering(levels)

    def may_be_people(self, column: int, samples: list[int]) -> bool:
        """A few names, amounts or numbers in uneven steps are more likely conditions."""
        levels = self.levels(column)
        are_amounts = all(re.match(r"[\d.,]+ ?[^\d.,]|\d*[.,]\d", name) for name in levels[:20])
        pairs = [column, *samples]
        # A few regions or doses, each once with each sample, look just like a small panel.
        is_sure = len(levels) > 7 or self.repeats(pairs) > 0.3 or len(self.names[column]) < 4
        is_sure |= self.hints[column] == "name"
        is_sure &= len(levels) > 6 or not self.is_numeric(column) or is_numbering(levels)
        is_panel = len(levels) > 3 and self.count(pairs) > 0.3 * len(levels) * self.count(samples)
        return is_panel and is_sure and not (are_amounts or self.is_unique(column))

    def holds_lists(self, column: int) -> bool:
        """Whether cells list words that also occur in other cells."""
        cells = self.levels(column)[:500]
        words = [word.strip(" '[]") for cell in cells for word in re.split("[;,|]", cell)]
        return len(words) > 1.1 * len(cells) and len(set(words)) < 0.85 * len(words)

    def count_words(self, columns: Sequence[int]) -> float:
        """How many words a row has in these columns, on average."""
        rows = range(min(len(self.table), 200))
        return sum(len(words_of(self.cells[c].text(r))) for c in columns for r in rows) / len(rows)

    def needed(self, factors: list[int]) -> list[int]:
        """The columns that the others do not make redundant, those with most levels first."""
        factors, known = factors[:12], self.layout.key_columns() + self.free("replicate", "session")

        def worth(column: int) -> tuple[bool, bool, float]:
            """Blinding codes go first, then groups of samples, then what moves ratings least."""
            others = [c for c in factors if c != column]
            return (
                not self.is_numeric(column) or all(self.varies_within(c, [column]) for c in others),
                all(self.varies_within(column, [c]) for c in others),
                _influence(self.cells[column].labels, self._numbers()) if others else 0,
            )

        for column in sorted(factors, key=worth):
            rest = known + [c for c in factors if c != column]
            if rest and self.count([*rest, column]) < 1.02 * self.count(rest):
                factors.remove(column)
        return sorted(factors, key=lambda c: -self.count([c]))

    def assessor_votes(self, left: int, right: int) -> int:
        """Above zero if the left column looks like the assessor, below if the right one does."""
        return _assessor_votes(self.cells[left].labels, self.cells[right].labels, self._numbers())

    def quoted(self, column: int) -> str:
        return f'"{self.names[column]}"'

    def answer(self, label: str, **roles: list[int]) -> Answer:
        """The answer that gives these roles to these columns."""
        choices, options = self.choices, []
        if self.header_roles:
            choices, options = (
                replace(choices, headers=self.header_roles),
                [f"--headers {self.header_roles}"],
            )
        for role, columns in roles.items():
            for column in columns:
                choices = choices.with_role(self.names[column], cast(Role, role))
                options.append(f"--{'ignore' if role == 'other' else role} {self.quoted(column)}")
        return Answer(label, choices, " ".join(options))

    def _groups(self, columns: Sequence[int]) -> Factor:
        """Rows that are alike in these columns have one level."""
        factors = [self.cells[c].labels for c in columns]
        if len(factors) == 1:
            return factors[0]
        if (known := frozenset(columns)) not in self._grouped:
            key = combinations(factors) if factors else np.zeros(len(self.table), dtype=np.int64)
            self._grouped[known] = numbered(factorized(key)[0])
        return self._grouped[known]

    def _numbers(self) -> list[Floats]:
        rated = self.layout.rated_columns() + self.ratings() + self.free("liking")
        return [self.cells[c].numbers for c in rated[:30]]

    def _hint(self, index: int) -> Meaning | None:
        cells, alike = self.cells[index], self.alike[index]
        name = "" if self.table.is_unnamed(index) else self.names[index]
        meant = meaning(name) or (meaning(_stem(name)) if alike == 2 else None)
        if not cells.is_numeric:
            texts = [text for text in cells.labels.levels[:21] if not is_blank(text)]
            if answers := answers_in_words(texts):
                return cast(Meaning, answers[0])
            if meant in (None, "name", "code"):
                return meaning_of_names(texts) or meant or _asked_for(name)
            return "comment" if meant in OUTCOMES else meant
        if not name:
            return None if self.table.header is None else "bookkeeping" if index else "code"
        is_count = name == "N" and cells.is_whole and not cells.is_binary
        is_total = is_summary(name, surely=True) and meant != "value"
        if is_count or is_total or name.endswith((" low (predicted)", " high (predicted)")):
            return "statistic"
        if meant in OUTCOMES or (
            meant == "sample" and alike == 2 and np.nanmin(cells.numbers) > 15
        ):
            return meant
        if alike > 1 or name.lower() in self.ALSO_DESCRIPTORS[: None if index else 1]:
            return None  # One of a series, such as "Judge 1" and "Judge 2", or else to be tested.
        if meant in ("descriptor", "tags", "smiles", "inchikey") or cells.has_ticks:
            return meant if meant in ("replicate", "comment", "bookkeeping") else None
        counts = meant in ("order", "replicate", "session", "assessor", "site", "name", "code")
        is_measured = not cells.is_whole and (counts or (meant == "sample" and cells.is_unique))
        return None if is_measured and index else meant

    def _averages_others(self, column: int) -> bool:
        """Whether it is headed like a mean, and is the mean of the other ratings in its row."""
        if not (self.is_numeric(column) and is_summary(self.names[column], surely=True)):
            return False
        others = [self.cells[c].numbers[:_ROWS_GLANCED] for c in self.ratings() if c != column]
        return is_mean_of(self.cells[column].numbers[:_ROWS_GLANCED], others)

    def _codes(self, plain: list[int]) -> list[int]:
        """Columns of whole numbers that count the rows, or lie far above the rating scale."""
        tops = {c: np.nanmax(self.cells[c].glance.numbers) for c in plain[:50]}
        # In a table of means, a first column that alone is whole stands out more easily.
        has_means = len(self.table) > 3 and not any(self.cells[c].is_whole for c in plain[1:4])

        def is_code(column: int) -> bool:
            cells, others = self.cells[column], [top for c, top in tops.items() if c != column]
            lowest, steps = np.nanmin(cells.glance.numbers), np.diff(cells.numbers[:1000])
            rises = len(cells) >= (12 if column else 4) and (steps > 0).all()
            if has_means and others and not column and (lowest > max(others) or rises):
                return True
            is_above = others[2 if column else 0 :] and lowest > max(100, 2 * np.median(others))
            return bool(is_above or (rises and np.median(steps) == 1))

        found = [c for c in plain if self.may_be_code(c) and is_code(c)]
        return found if len(found) < len(plain) or plain == [0] else []

    def _planned(self, plain: list[int]) -> list[int]:
        """Columns of numbers that pair with others as evenly as a design does."""
        # In a few rows ratings pair evenly by chance, and a complete design needs no more codes.
        who, what = self.free("assessor"), self.free("sample")
        if len(self.table) < 24 and who and what and not self.repeats(who + what):
            return []
        others = [c for c in self.free() if c not in plain and self.hints[c] not in OUTCOMES]
        named = [c for c in self.layout.key_columns() + others if not self.is_unique(c)][:12]
        found: list[int] = []

        samples = (self.layout.sample or self.free("sample"))[:1]
        are_ticks = sum(self.cells[c].is_binary for c in plain) > len(plain) / 2

        def pairs_evenly(column: int, partners: list[int], odds: float) -> bool:
            cells = self.cells[column]
            # Values that do not recur, and ratings that follow the sample, are spread evenly too.
            if self.count([column]) > len(cells) / 2 or (are_ticks and cells.is_binary):
                return False
            for c in samples:
                is_loose = self.varies_within(column, [c]) and self.varies_within(c, [column])
                if is_loose and _influence(self.cells[c].labels, [cells.numbers]) > 3:
                    return False
            return any(c != column and self.is_crossed(column, [c], odds) for c in partners)

        for inwards in (plain, plain[::-1]):
            run = list(takewhile(self.may_be_code, inwards[: _MOST_UNNAMED_CODES + 1]))
            found += takewhile(partial(pairs_evenly, partners=named + run, odds=1e-3), run)
        # Among the ratings, so many pairs are tried that a code must show more clearly.
        inner = filter(self.may_be_code, plain[:60] if len(self.table) < 100_000 else [])
        found += [c for c in inner if pairs_evenly(c, named + found, 1e-6)]
        # If every column looks planned, the ratings are ranks, or made up by formula.
        has_ratings = {*plain} - {*found} or self.layout.rated_columns() or self.free("liking")
        return found if has_ratings or self.layout.shape == "tags" else []


def is_numbering(levels: Sequence[str], lowest: int = 1) -> bool:
    """Whether the names count up in steps of one, as "1, 2, 3" and "Day 1, Day 2" do."""
    numbers = sorted(int(m[1]) for name in levels if (m := re.fullmatch(r"\D*(\d{1,9})", name)))
    return (
        len(numbers) == len(levels) == numbers[-1] - numbers[0] + 1 and lowest <= numbers[0] < 100
    )


def _asked_for(header: str) -> Meaning | None:
    """What a form's question, such as "Which sample did you get?", asks for."""
    if len(words_of(header)) <= 3 or is_sensory(header):
        return None
    meanings: tuple[Meaning, ...] = ("assessor", "sample", "replicate", "comment")
    return mentioned_meaning(header, meanings)


def _stem(header: str) -> str:
    return re.sub(r"\d| [a-b]$", "", bare_heading(header))


def _are_crossed(first: Factor, second: Factor, odds: float) -> bool:
    """Whether the pairs of levels are spread far more evenly than chance would spread them.

    A planned design is, even with gaps. Ratings never are. This is the lower tail of the
    chi-square test of equal counts, through the Chernoff bound.
    """
    if min(len(first.levels), len(second.levels)) < 2:
        return False
    counts = np.bincount(combinations([first, second])).astype(float)
    rows, pairs = len(first.codes), len(first.levels) * len(second.levels)
    ratio = max((counts @ counts * pairs / rows - rows) / (pairs - 1), 0.02)
    return ratio < 0.9 and (pairs - 1) / 2 * (1 - ratio + math.log(ratio)) < math.log(odds)


def _level_effects(factor: Factor, ratings: Sequence[Floats]) -> Floats:
    """Descriptors by levels: each level's departure from the mean, in standard errors."""
    effects = np.zeros((len(ratings), len(factor.levels)))
    rows = np.arange(min(len(factor.codes), _ROWS_FOR_EFFECTS))
    for effect, column in zip(effects, ratings, strict=True):
        rated = rows[~np.isnan(column[rows])]
        values, codes = column[rated], factor.codes[rated]
        if len(values) and values.std() > 0:
            sums = np.bincount(codes, (values - values.mean()) / values.std(), len(effect))
            effect[:] = sums / np.sqrt(np.bincount(codes, minlength=len(effect)).clip(1))
    return effects


def _influence(factor: Factor, ratings: Sequence[Floats]) -> float:
    """The mean square of a factor. About 1 if it has nothing to do with the ratings."""
    squares = (_level_effects(factor, ratings) ** 2).sum()
    levels = len(np.unique(factor.codes[:_ROWS_FOR_EFFECTS]))
    return float(squares / max(len(ratings) * (levels - 1), 1))


def _assessor_votes(first: Factor, second: Factor, ratings: Sequence[Floats]) -> int:
    def traits(factor: Factor, other: Factor) -> list[float]:
        effects = _level_effects(factor, ratings)
        return [
            # Panels mostly have more assessors than samples,
            len(factor.levels),
            # samples are chosen to differ,
            -_influence(factor, ratings),
            # an assessor is high or low on all descriptors at once,
            (effects.sum(axis=0) ** 2).sum() / max((effects**2).sum(), 1e-12),
            # each assessor gets the samples in an order of their own,
            _is_shuffled_within(other, factor),
            # and samples have three-digit codes.
            not all(re.fullmatch(r"\d{3}", name) for name in factor.levels),
        ]

    ahead = np.sign(np.subtract(traits(first, second), traits(second, first)).round(9))
    votes = int(ahead @ [1, 1, 1, 3, 2]) + 1  # Assessors also tend to come first.
    # Use of the scale is the surest of the weak signs, so they may not outvote it.
    return 0 if votes * ahead[2] < 0 and not ahead[3:].any() else votes


def _is_shuffled_within(inner: Factor, outer: Factor) -> bool:
    same_block = outer.codes[1:] == outer.codes[:-1]
    steps = np.diff(inner.codes)[same_block]
    steps = steps[steps != 0]
    return bool(same_block.mean() > 0.6 and len(steps) and (steps == 1).mean() < 0.5)
