"""What the tables of materials have in common: names, CAS numbers, dilutions and kinds of rows."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from olfgui.model.data.column_roles import LEFT_OUT, ColumnRole, RoleTable, TableKind, headed_table
from olfgui.model.data.molecules import cas_number, cas_of_date, is_valid_cas, parse_smiles
from olfgui.model.data.reading import Choices, Document, Table
from olfgui.model.errors import InputError
from olfgui.model.mixture.quantities import solution
from olfgui.model.progress import Progress
from olfgui.model.text import (
    CURRENCY,
    GRAMS,
    SHARES,
    bare_heading,
    cell_number,
    find_columns,
    fold_text,
    heading_means,
    heading_unit,
    is_number,
    is_unknown,
    number_or_nan,
    share_unit,
)

MAX_ROWS = 500_000
USUAL_DILUTIONS = {100, 75, 50, 40, 30, 25, 20, 15, 10, 5, 2, 1, 0.5, 0.2, 0.1, 0.01, 0.001}
"""In percent. Perfumers dilute in round steps, which tells a dilution from a share of a formula."""
LOWEST_GRADE = 80
"""A purity from this percentage up is a grade of the neat material, and no solution."""
_TOTAL = re.compile(
    r"(grand |sub ?|sous.)?(totals?|totaux|sum|somme|summe|gesamt(summe)?)"
    r"( (identif\w+|weight|grams|area|amount))?( ?\(.*\))?\W*"
)
_BARE_NUMBER = re.compile(r"[\d.,]+(e[+-]?\d+)?", re.IGNORECASE)
_UNIT = re.compile(
    rf"(({CURRENCY.pattern})|{'|'.join([*GRAMS, *SHARES])}|w/w|min|ml|units?|per|100|[ /-])*"
)
_REGISTRY_NUMBER = re.compile(r"\d{2,} ?[-\u2010-\u2014] ?\d+ ?[-\u2010-\u2014] ?\d+")
_EC_NUMBER = re.compile(r"[2-9]\d\d-\d{3}-\d")
_PYRAMID = re.compile(
    r"((top|head|heart|mid(dle)?|base|bottom|tete|coeur|cœur|fond|kopf|herz|basis|notes?|de|to)\W*)+"
)
_CLOCK_TIME = re.compile(r"0?1:(\d\d):00")


def is_name(cell: str) -> bool:
    return not is_number(cell.removesuffix("%"))


def is_pyramid_level(cell: str) -> bool:
    """Whether it says "Top", "Heart notes" or the like, which name no smell and no material."""
    return bool(_PYRAMID.fullmatch(fold_text(cell)))


def starts_with_number(cell: str) -> bool:
    return bool(re.match(r"[<≤~ -]*[.,]?\d", cell))


def is_dilution(cell: str) -> bool:
    try:
        solution(cell)
    except InputError:
        return starts_with_number(cell)
    return True


NAME = ColumnRole("name", "Name", "It names the material", "material", is_name)
CAS = ColumnRole("cas", "CAS number", "It identifies the substance", "cas")
SMILES = ColumnRole("smiles", "SMILES", "It holds the structure", "smiles")
UNIT = ColumnRole("unit", "Unit", "It holds the unit of each row's number", "unit", is_name)
DILUTION = ColumnRole(
    "dilution",
    "Dilution",
    "The share of neat material, such as 10% in DPG",
    "dilution",
    is_dilution,
)
IDENTIFYING = ("name", "cas", "smiles")


def material_table(document: Document, choices: Choices, kind: TableKind) -> Table:
    """A row of units under the header becomes part of it."""
    table = headed_table(document, choices, kind)
    meanings = [role.meaning for role in kind.roles if role.meaning]
    is_data = len(table.names) == 1 or any(map(is_valid_cas, table.names))
    if choices.header_row is None and is_data and not find_columns(table.names, meanings):
        table = headed_table(document, replace(choices, header_row=0), kind)
    if len(table) > MAX_ROWS:
        raise InputError(f"it has {len(table):,} rows, and the limit is {MAX_ROWS:,}.")
    units = [column.text(0).strip("()[]") for column in table.columns]
    if (
        len(table) < 2
        or not any(units)
        or not all(len(u) < 16 and _UNIT.fullmatch(fold_text(u)) for u in units)
    ):
        return table
    names = (
        f"{name} ({u})" if u.strip("-") else name
        for name, u in zip(table.names, units, strict=True)
    )
    return replace(table.without(np.arange(len(table)) == 0), names=tuple(names))


def guess_identity(table: RoleTable) -> None:
    """CAS numbers show under any heading. With no header, the first texts are the names."""
    for column in table.free_columns():
        cells = table.examples(column)
        if not table.has("cas") and 2 * sum(map(is_valid_cas, cells)) > len(cells):
            table.assign(column, "cas")
        elif table.table.header is None and not table.has("name") and table.fits(column, "name"):
            table.assign(column, "name")
    # Where names are headed in unknown words, CAS numbers must not pass for them unasked.
    texts = [c for c in table.free_columns() if table.fits(c, "name") and table.examples(c)]
    if not table.has("name") and texts and table.table.columns[texts[0]].is_unique:
        question = (
            f'no column is headed "Name". Does "{table.table.names[texts[0]]}" hold the names?'
        )
        if table.has("cas", "smiles") and texts[0] < 2:
            table.ask_role(texts[0], question, ["name", LEFT_OUT])


def numbers_of(table: RoleTable, column: int) -> list[float]:
    """Each row's number, or NaN. A percent sign and a "± 0.4" are ignored."""
    return [cell_number(cell, table.table.decimal) for cell in table.cells(column)]


def has_usual_dilutions(table: RoleTable, column: int) -> bool:
    """Whether all cells are dilutions such as perfumers make, and not all are neat."""
    try:
        found = [solution(cell, decimal=table.table.decimal) for cell in table.examples(column)]
    except InputError:
        return False
    percents = {round(100 * each[0], 6) for each in found if each}
    return percents <= USUAL_DILUTIONS and bool(percents - {100})


def guess_dilution(table: RoleTable, *, bare: bool = False) -> None:
    """A purity far below 100% is a dilution. Unknown headings over dilutions are asked about.

    If `bare`, they need no percent sign. A palette has too many other round numbers for that.
    """
    for column in table.free_columns():
        heading = table.table.names[column]
        if table.has("dilution"):
            return
        if heading_means(heading, "purity"):
            percents = [number for number in numbers_of(table, column) if number > 0]
            lowest = LOWEST_GRADE / 100 if max(percents, default=0) <= 1 else LOWEST_GRADE
            if any(percent < lowest for percent in percents):
                table.assign(column, "dilution")
            else:
                table.leave_out(column, "it states grades of neat materials")
        elif (
            (
                share_unit(heading)
                or any("%" in c or (bare and c == "100") for c in table.examples(column))
            )
            and has_usual_dilutions(table, column)
            and not heading_unit(heading, GRAMS)
            and not heading_means(heading, "limit", "price", "stock", "impact")
        ):
            question = f'"{heading}" holds numbers such as dilutions have. What is it?'
            table.ask_role(column, question, ["dilution", LEFT_OUT])


def twin_columns(table: RoleTable, column: int) -> list[int]:
    """The column and the free ones that are headed like it but for a bracket or a number."""

    def form(each: int) -> tuple[str, float | None]:
        heading = table.table.names[each]
        return bare_heading(heading).rstrip(" 0123456789"), heading_unit(heading, GRAMS | SHARES)

    return [column, *(each for each in table.free_columns() if form(each) == form(column))]


class BadCell(InputError):
    def __init__(self, cause: str, column: int | None) -> None:
        super().__init__(cause)
        self.column = column


@dataclass
class Block:
    """The rows under one header. A file may have several such tables, one below the other."""

    above: list[list[str]]
    """The filled cells of the rows between the table before and this one's header."""
    rows: list[int] = field(default_factory=list)


class MaterialSheet:
    """Reads the cells of a table of materials, and reports those that it cannot use."""

    def __init__(self, table: RoleTable, progress: Progress) -> None:
        self.table, self.decimal = table, table.table.decimal
        self._progress = progress
        self._structures: dict[str, str] = {"": ""}

    def rows(self) -> Iterator[int]:
        """Those that are not empty, a total, a footnote or a repeated header."""
        return self.counting([row for block in self.blocks() for row in block.rows])

    def counting(self, rows: list[int]) -> Iterator[int]:
        for row in rows:
            if row % 500 == 0:
                self._progress(row / len(self.table.table), "Reading the rows")
            yield row

    def blocks(self) -> list[Block]:
        """The same rows as `rows` gives, parted wherever the header is said again."""
        roles, table = self.table, self.table.table
        used = [roles.cells(c) for role in roles.kind.roles for c in roles.columns(role.key)]
        naming = [c for role in IDENTIFYING for c in roles.columns(role)]
        head = table.grid.head[: table.header or 0]
        blocks, skipped = [Block([list(filter(None, row)) for row in head])], list[int]()
        in_table = True
        for row, first in enumerate(roles.cells(0)):
            names = {c: text for c in naming if (text := roles.cells(c)[row])} or {0: first}
            if all(text == table.names[column] for column, text in names.items()):
                blocks.append(Block([self.filled_cells(each) for each in skipped]))
                skipped, in_table = [], True
            elif first.startswith("[") and first.endswith("]") and self.is_lone(row):
                in_table = False  # An instrument's export goes on with a section of something else.
            elif all(_TOTAL.fullmatch(fold_text(text)) for text in names.values()):
                continue
            elif in_table and any(cells[row] for cells in used) and not self._is_remark(row):
                blocks[-1].rows.append(row)
            else:
                skipped.append(row)
        return [block for block in blocks if block.rows]

    def filled_cells(self, row: int) -> list[str]:
        return [text for column in self.table.table.columns if (text := column.text(row))]

    def is_lone(self, row: int) -> bool:
        """Whether it has one cell in a table of several columns."""
        columns = self.table.table.columns
        return len(columns) > 1 and sum(not column.empty[row] for column in columns) == 1

    def _is_remark(self, row: int) -> bool:
        if not self.is_lone(row):
            return False
        return bool(re.search(r"^[*#`]|: |(\S+ ){6}", self.filled_cells(row)[0]))

    def is_named(self, row: int) -> bool:
        return any(self.table.texts(role)[row] for role in IDENTIFYING)

    def value[Value](
        self, column: int | None, row: int, read: Callable[..., Value | None], unit: float
    ) -> Value | None:
        """What `read` makes of a cell, or None for a blank. Raises `BadCell`."""
        text = self.table.cells(column)[row]
        try:
            return read(text, unit, self.decimal) if text else None
        except InputError as error:
            raise BadCell(str(error), column) from None

    def optional[Value](
        self, column: int | None, row: int, read: Callable[..., Value | None], unit: float
    ) -> Value | None:
        with self.reporting(row, "It counts as unknown."):
            return self.value(column, row, read, unit)
        return None

    @contextmanager
    def reporting(self, row: int, outcome: str = "The row was left out.") -> Iterator[None]:
        try:
            yield
        except InputError as error:
            column = error.column if isinstance(error, BadCell) else None
            self.table.report(f"{error} {outcome}", row, column)

    def cas(self, row: int) -> str:
        """The first, where the cell has several."""
        return next(iter(self.cas_numbers(row)), "")

    def cas_numbers(self, row: int, text: str | None = None) -> tuple[str, ...]:
        """Those of the row's cell, or of `text`, which is a part of it."""
        text = self.table.texts("cas")[row] if text is None else text
        if not text or is_unknown(text):
            return ()
        if is_valid_cas(number := cas_number(text)) or (number := cas_of_date(text)):
            return (number,)
        written = _REGISTRY_NUMBER.findall(text)
        numbers = tuple(cas_number(number) for number in written if is_valid_cas(number))
        bad = [n for n in written if not is_valid_cas(n) and not _EC_NUMBER.fullmatch(n)]
        if (bad or not written) and re.search(r"[1-9]", text):
            cause = "is not a valid CAS number, and was not used. Check it for a typing error."
            self.table.report(f'"{(bad or [text])[0][:40]}" {cause}', row, self.table.column("cas"))
        return numbers

    def smiles(self, row: int) -> str:
        """A bad one is reported, and gives ""."""
        text = self.table.texts("smiles")[row]
        if text not in self._structures:
            try:
                self._structures[text] = "" if is_unknown(text) else parse_smiles(text) and text
            except InputError as error:
                self.table.report(str(error), row, self.table.column("smiles"))
                return ""
        return self._structures[text]

    def dilution_unit(self) -> float:
        """Whether bare numbers are percentages or fractions, judged over the whole column."""
        table, column = self.table, self.table.column("dilution")
        if column is None:
            return 0.01
        if stated := share_unit(table.heading("dilution")):
            return stated
        texts = [table.cells(column)[row] for row in self.rows()]
        bare_ones = [text for text in texts if _BARE_NUMBER.fullmatch(text)]
        # A dilution has no thousands. What is no number cannot be a fraction.
        numbers = [number_or_nan(text, "," if "," in text else ".") for text in bare_ones]
        if not numbers or not all(number <= 1 for number in numbers):
            return 0.01
        if len(numbers) == len(texts) and 1 in numbers:
            table.report("No dilution is above 1, so 1 was read as neat.", None, column)
            return 1.0
        question = f"{table.table.place(None, column)}: what is a dilution of {bare_ones[0]}?"
        options = {"percent": f"{numbers[0]:g}%", "fraction": f"{100 * numbers[0]:g}%"}
        return 0.01 if table.answer("dilutions", question, options) == "percent" else 1.0

    def solution(self, row: int, unit: float) -> tuple[float, str] | None:
        """The dilution and the solvent that the row's cell states."""
        # Excel turns 1:10 into a time of day.
        if time := _CLOCK_TIME.fullmatch(self.table.texts("dilution")[row]):
            return solution(f"1:{time[1]}")
        found = self.value(self.table.column("dilution"), row, solution, unit)
        is_purity = heading_means(self.table.heading("dilution"), "purity")
        return (1.0, "") if found and is_purity and 100 * found[0] >= LOWEST_GRADE else found

    def require_any(self, count: int, what: str) -> None:
        """Refuse a file of which nothing could be used, with the first cause."""
        if not count:
            first = next((p for p in self.table.problems if p.kind == "bad cell"), None)
            raise InputError(str(first) if first else f"it has no {what}.")
