"""A table whose columns go by their meanings, and the problems found in it."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from olfgui.model.data.molecules import cas_number, cas_of_date, is_valid_cas, parse_smiles
from olfgui.model.data.problems import Problem
from olfgui.model.data.reading import Table
from olfgui.model.data.reading.grid import column_letters
from olfgui.model.errors import InputError
from olfgui.model.mixture.quantities import is_blank, plain, solution
from olfgui.model.mixture.reading.headers import find_columns, share_unit
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress

_TOTAL = re.compile(
    r"(grand |sub ?|sous.)?(totals?|totaux|sum|somme|summe|gesamt(summe)?)( identif\w+)?\W*"
)
_BARE_NUMBER = re.compile(r"[\d.,]+(e[+-]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Read[Value]:
    value: Value
    problems: tuple[Problem, ...]


class Sheet:
    """Unlike ratings, these tables have words among their numbers, as "10% in DPG" or
    "prohibited", and columns that are mostly empty. So `read_table`'s tidying is left out."""

    def __init__(
        self,
        table: Table,
        meanings: Sequence[str],
        percents: frozenset[str] | None,
        progress: Progress,
    ) -> None:
        self.table, self.decimal, self.percents = table, table.decimal, percents
        self.columns = find_columns(table.names, meanings)
        self.problems: list[Problem] = []
        self._progress = progress
        self._texts: dict[int, list[str]] = {}
        self._structures: dict[str, str] = {"": ""}

    def header(self, meaning: str) -> str:
        return self.table.names[self.columns[meaning]] if meaning in self.columns else ""

    def require(self, what: str, *meanings: str) -> None:
        if not self.columns.keys() & meanings:
            names = listed([f'"{name[:30]}"' for name in self.table.names], 12)
            raise InputError(f"it has no column of {what}. Its columns are {names}.")

    def texts(self, meaning: str) -> list[str]:
        """Empty texts where there is no such column."""
        column = self.columns.get(meaning, -1)
        if column not in self._texts:
            self._texts[column] = self._written(column) if column >= 0 else [""] * len(self.table)
        return self._texts[column]

    def _written(self, column: int) -> list[str]:
        letters, texts = column_letters(self.table.positions[column]), []
        for row, place in enumerate(self.table.rows.tolist()):
            cell = self.table.columns[column].cell(row)
            if not isinstance(cell, str):
                percent = self.percents and f"{letters}{place + 1}" in self.percents
                text = f"{100 * cell:.14g}%" if percent else f"{cell:.15g}"
                cell = text.replace(".", self.decimal)
            texts.append(cell)
        return texts

    def rows(self, *naming: str) -> Iterator[int]:
        """Those that are not empty, a total or a repeated header."""
        used = [self.texts(meaning) for meaning in self.columns]
        names = [(self.texts(meaning), self.header(meaning)) for meaning in naming]
        for row in range(len(self.table)):
            if row % 500 == 0:
                self._progress(row / len(self.table), "Reading the rows")
            given = [(texts[row], header) for texts, header in names if texts[row]]
            given = given or [(self.table.columns[0].text(row), self.table.names[0])]
            is_data = any(text != h and not _TOTAL.fullmatch(plain(text)) for text, h in given)
            if is_data and any(texts[row] for texts in used):
                yield row

    def is_remark(self, row: int) -> bool:
        """A lone cell that reads like a footnote."""
        cells = [text for column in self.table.columns if (text := column.text(row))]
        if len(cells) != 1 or len(self.table.columns) < 2:
            return False
        return bool(re.search(r"^[*#`]|: |(\S+ ){6}", cells[0]))

    def report(self, cause: str, row: int | None = None, meaning: str = "") -> None:
        place = self.table.place(row, self.columns.get(meaning))
        self.problems.append(Problem("note" if row is None else "bad cell", cause, place))

    def value[Value](
        self, meaning: str, row: int, read: Callable[..., Value | None], unit: float
    ) -> Value | None:
        """None for a blank. A bad cell raises an InputError that has the meaning as a note."""
        text = self.texts(meaning)[row]
        try:
            return read(text, unit, self.decimal) if text else None
        except InputError as error:
            error.add_note(meaning)
            raise

    def optional[Value](
        self, meaning: str, row: int, read: Callable[..., Value | None], unit: float
    ) -> Value | None:
        with self.reporting(row, "It counts as unknown."):
            return self.value(meaning, row, read, unit)
        return None

    @contextmanager
    def reporting(self, row: int, outcome: str = "The row was left out.") -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.report(f"{error} {outcome}", row, *getattr(error, "__notes__", ()))

    def cas(self, row: int) -> str:
        """The first, where the cell has several."""
        return next(iter(self.cas_numbers(row)), "")

    def cas_numbers(self, row: int) -> tuple[str, ...]:
        text = self.texts("cas")[row]
        if not text or is_blank(text):
            return ()
        if is_valid_cas(number := cas_number(text)) or (number := cas_of_date(text)):
            return (number,)
        written = re.findall(r"\d{2,} ?[-\u2010-\u2014] ?\d+ ?[-\u2010-\u2014] ?\d+", text)
        numbers = tuple(cas_number(number) for number in written if is_valid_cas(number))
        if len(numbers) < len(written) or (not written and re.search(r"[1-9]", text)):
            cause = "is not a valid CAS number, and was not used. Check it for a typing error."
            bad = next((number for number in written if not is_valid_cas(number)), text[:40])
            self.report(f'"{bad}" {cause}', row, "cas")
        return numbers

    def smiles(self, row: int) -> str:
        """A bad one is reported, and gives ""."""
        text = self.texts("smiles")[row]
        if text not in self._structures:
            try:
                self._structures[text] = "" if is_blank(text) else parse_smiles(text) and text
            except InputError as error:
                self.report(str(error), row, "smiles")
                return ""
        return self._structures[text]

    def dilution_unit(self) -> float:
        """Whether bare numbers are percentages or fractions, judged over the whole column."""
        if "dilution" not in self.columns:
            return 0.01
        texts = [self.texts("dilution")[row] for row in self.rows()]
        bare_ones = [text for text in texts if _BARE_NUMBER.fullmatch(text)]
        numbers = [_magnitude(text) for text in bare_ones]
        stated = share_unit(self.header("dilution"))
        if stated and (stated != 0.01 or self.percents is not None):
            return stated
        if not numbers or max(numbers) > 1:
            return 0.01
        if len(numbers) == len(texts) and 1 in numbers:
            self.report("No dilution is above 1, so 1 was read as neat.", None, "dilution")
            return 1.0
        raise InputError(
            f"{self.table.place(None, self.columns['dilution'])}: a dilution of {bare_ones[0]} may "
            f'be {numbers[0]:g}% or {100 * numbers[0]:g}%. Write a % sign in the cells, or put "%" '
            'or "fraction" in the header.'
        )

    def solution(self, row: int, unit: float) -> tuple[float, str] | None:
        # Excel turns 1:10 into a time of day.
        text = self.texts("dilution")[row]
        if time := re.fullmatch(r"0?1:(\d\d):00", text):
            return solution(f"1:{time[1]}")
        return self.value("dilution", row, solution, unit)

    def read[Value](self, value: Value, what: str, count: int) -> Read[Value]:
        if not count:
            first = next((p for p in self.problems if p.kind == "bad cell"), None)
            raise InputError(str(first) if first else f"it has no {what}.")
        return Read(value, tuple(self.problems))


def _magnitude(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return 100.0
