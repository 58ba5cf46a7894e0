"""From a file to a table whose columns go by the meaning of their headers."""

import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from olfgui.model.data.molecules import cas_number, cas_of_date, is_valid_cas, parse_smiles
from olfgui.model.data.problems import Problem
from olfgui.model.data.reading import (
    Choices,
    Document,
    Grid,
    Table,
    column_letters,
    naming,
    table_of,
)
from olfgui.model.errors import InputError
from olfgui.model.mixture.quantities import solution
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress, part_of
from olfgui.model.text import (
    CURRENCY,
    GRAMS,
    SHARES,
    bare_heading,
    find_columns,
    fold_text,
    is_unknown,
    number_or_nan,
    share_unit,
)

_TOTAL = re.compile(
    r"(grand |sub ?|sous.)?(totals?|totaux|sum|somme|summe|gesamt(summe)?)( identif\w+)?\W*"
)
_BARE_NUMBER = re.compile(r"[\d.,]+(e[+-]?\d+)?", re.IGNORECASE)
MAX_ROWS = 500_000
MAX_BYTES = 100_000_000
_UNIT = re.compile(
    rf"(({CURRENCY.pattern})|{'|'.join([*GRAMS, *SHARES])}|w/w|min|ml|units?|per|100|[ /-])*"
)
CATEGORY = re.compile(
    r"(?:ifra )?(?:(?:cat(?:egory|egorie)?|kat(?:egorie)?|class|c) ?)?(1[0-2]|[1-9]) ?([a-d])?"
    r"(?: limit| max)?"
)
_BUILT_IN = {"9", "10"}
_LITERAL = re.compile(r'"[^"]*"|\\.')


@dataclass(frozen=True)
class Imported[Value]:
    """What a file held, and the problems of the rows and cells that could not be used."""

    value: Value
    problems: tuple[Problem, ...]


class MaterialSheet:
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
            is_data = any(text != h and not _TOTAL.fullmatch(fold_text(text)) for text, h in given)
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
        if not text or is_unknown(text):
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
                self._structures[text] = "" if is_unknown(text) else parse_smiles(text) and text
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
        # A dilution has no thousands. What is no number cannot be a fraction.
        numbers = [number_or_nan(text, "," if "," in text else ".") for text in bare_ones]
        stated = share_unit(self.header("dilution"))
        if stated and (stated != 0.01 or self.percents is not None):
            return stated
        if not numbers or not all(number <= 1 for number in numbers):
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

    def read[Value](self, value: Value, what: str, count: int) -> Imported[Value]:
        if not count:
            first = next((p for p in self.problems if p.kind == "bad cell"), None)
            raise InputError(str(first) if first else f"it has no {what}.")
        return Imported(value, tuple(self.problems))


@contextmanager
def open_sheet(
    path: Path, choices: Choices, meanings: Sequence[str], progress: Progress
) -> Iterator[MaterialSheet]:
    """Any InputError within gets the file's name."""
    with naming(path.name):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES / 1e6:.0f} MB. Split it.")
    document = Document.open(path)
    with naming(document.name):
        grid = document.grid(choices, part_of(progress, 0, 0.1))
        if grid.separator == " " and not choices.separator:
            # Names such as "mix 1 of 3" can pass for columns. The header tells.
            signs = (sign for sign in ",;" if _header_row(grid, meanings, sign))
            choices = replace(choices, separator=next(signs, None))
            grid = document.grid(choices)
        if choices.header_row is None:
            choices = replace(choices, header_row=_header_row(grid, meanings))
        table = table_of(grid, choices, part_of(progress, 0.1, 0.3))
        table = _with_units(table)
        if len(table) > MAX_ROWS:
            raise InputError(f"it has {len(table):,} rows, and the limit is {MAX_ROWS:,}.")
        percents = frozenset[str]() if grid.encoding else percent_cells(path, grid.sheet or "")
        yield MaterialSheet(table, meanings, percents, part_of(progress, 0.3, 1))


def _with_units(table: Table) -> Table:
    """A row of units under the header becomes part of it."""
    units = [column.text(0).strip("()[]") for column in table.columns]
    if (
        len(table) < 2
        or not any(units)
        or not all(len(u) < 16 and _UNIT.fullmatch(fold_text(u)) for u in units)
    ):
        return table
    names = (f"{name} ({u})" if u else name for name, u in zip(table.names, units, strict=True))
    return replace(table.without(np.arange(len(table)) == 0), names=tuple(names))


def _header_row(grid: Grid, meanings: Sequence[str], separator: str = "") -> int | None:
    """The row with the most known headers, from 1. With a separator, rows are split anew."""
    rows = [" ".join(row).split(separator) if separator else row for row in grid.head[:40]]
    known = [_known_headers(row, meanings) for row in rows]
    return known.index(max(known)) + 1 if max(known, default=0) > (1 if separator else 0) else None


def _known_headers(row: Sequence[str], meanings: Sequence[str]) -> int:
    cells = [cell for cell in row[:300] if cell]
    known = len(find_columns([c for c in cells if not re.search(r"^\W*\d|:$", c)], meanings))
    if known and "category" in meanings:
        known += sum(bool(CATEGORY.fullmatch(bare_heading(cell))) for cell in cells)
    return known


def percent_cells(path: Path, sheet: str) -> frozenset[str] | None:
    """References such as "B2". None for a kind of workbook whose formats are not read."""
    try:
        with zipfile.ZipFile(path) as book:
            styles = ElementTree.fromstring(book.read("xl/styles.xml"))
            formats = _BUILT_IN | {
                each.attrib["numFmtId"]
                for each in styles.iterfind("{*}numFmts/*")
                if "%" in _LITERAL.sub("", each.attrib["formatCode"])
            }
            percent = {
                str(number)
                for number, style in enumerate(styles.iterfind("{*}cellXfs/*"))
                if style.get("numFmtId") in formats
            }
            if not percent:
                return frozenset()
            cells = _parsed(book, _member(book, sheet)).iterfind("{*}sheetData/*/*")
            return frozenset(cell.attrib["r"] for cell in cells if cell.get("s") in percent)
    except zipfile.BadZipFile, KeyError, ElementTree.ParseError:
        return None


def _member(book: zipfile.ZipFile, sheet: str) -> str:
    sheets = _parsed(book, "xl/workbook.xml").iterfind("{*}sheets/*")
    links = {s.get("name"): v for s in sheets for key, v in s.items() if key.endswith("}id")}
    targets = {r.get("Id"): r.attrib["Target"] for r in _parsed(book, "xl/_rels/workbook.xml.rels")}
    return "xl/" + targets[links[sheet]].removeprefix("/xl/")


def _parsed(book: zipfile.ZipFile, member: str) -> ElementTree.Element:
    return ElementTree.fromstring(book.read(member))
