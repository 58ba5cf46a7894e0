"""The grids of an xlsx, xls, xlsb or ods workbook."""

import io
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice, product
from xml.etree import ElementTree

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from olfgui.model.data.reading import limits
from olfgui.model.data.reading.grid import HEAD_ROWS, CellGrid, Grid
from olfgui.model.data.reading.header import find_header
from olfgui.model.data.reading.headings import is_summary
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, silent
from olfgui.model.text import cell_text, holds_number

type _Cell = tuple[int, int]
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'[<:]c r="([A-Z]+)(\d+)"[^>/]*>(?!</)')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND_FILE))


class Workbook:
    def __init__(self, data: bytes) -> None:
        self._data, self._is_ods = data, False
        self._percents: dict[str, list[_Cell]] = {}
        self._loaded: dict[str, CalamineSheet] = {}
        with _explained():
            if data.startswith(_ZIP):
                with zipfile.ZipFile(io.BytesIO(data)) as archive:
                    _check_size(archive)
                    self._is_ods = "content.xml" in archive.namelist()
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in sheets)
        self._visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        if not sheets:
            raise InputError("it has no sheet of cells.")

    @cached_property
    def main_sheet(self) -> str:
        """The first visible sheet that is not much smaller than the largest, as notes are."""
        names = self._visible or self.sheets
        # The sheet with which olfgui's own exports say where they come from holds no data.
        names = names[:-1] if len(names) > 1 and names[-1] == "About" else names
        weights = [_weight(self._sheet(name)) for name in names]
        return next(
            n for n, weight in zip(names, weights, strict=True) if weight >= max(weights) / 2
        )

    @cached_property
    def like_sheets(self) -> tuple[str, ...]:
        """The visible sheets with data below the main sheet's header, but for their summaries."""
        names = [name for name in self._visible if not is_summary(name, surely=True)]
        if len(names) < 2 or not (header := self._header(self.main_sheet)):
            return ()
        alike = tuple(name for name in names if self._header(name) == header)
        # "SD" and "Max" beside "Mean" are statistics, but among people they are people.
        statistics = sum(is_summary(name, surely=False) for name in alike)
        return alike if len(alike) > max(2 * statistics, 1) else ()

    def _header(self, name: str) -> set[str]:
        try:
            head = self.grid(name, silent, HEAD_ROWS).head
            header, first = find_header(head)
        except InputError:
            return set()
        return (
            set() if header is None or not any(map(any, head[first:])) else {*head[header]} - {""}
        )

    def grid(self, name: str, progress: Progress, most_rows: int | None = None) -> Grid:
        sheet = self._sheet(name)
        if sheet.start is None or sheet.end is None:
            raise InputError(f"sheet {name} is empty.")
        height, width = sheet.end[0] + 1, sheet.end[1] + 1
        limits.check_cells(height, width)
        rows: list[list[object]] = []
        for cells in sheet.iter_rows(preserve_errors=True):
            if len(rows) == most_rows:
                break
            if len(rows) % 10_000 == 0:
                progress(len(rows) / height, f"Reading sheet {name}")
            # The library leaves out empty columns on the left, which places have to count.
            rows.append([""] * (width - len(cells)) + [_plain(cell) for cell in cells])
        for down, across in self._percent_cells(name) if most_rows is None else ():
            if down < height and across < width and isinstance(cell := rows[down][across], float):
                rows[down][across] = _as_percent(cell)
        merges = [] if self._is_ods else sheet.merged_cell_ranges
        for (top, left), (bottom, right) in merges:
            if (
                top < len(rows)
                and left < width
                and (left == right or isinstance(rows[top][left], str))
            ):
                for row in rows[top : bottom + 1]:
                    row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])
        return CellGrid(rows, name)

    def _sheet(self, name: str) -> CalamineSheet:
        if name not in self._loaded:
            with _explained():
                # The library refuses to look for merged cells in ods.
                sheet = self._book.get_sheet_by_name(name, load_merged_cells=not self._is_ods)
            self._loaded[name] = sheet
        return self._loaded[name]

    def _percent_cells(self, name: str) -> list[_Cell]:
        """The library gives 0.006 for a cell that shows 0.6%, and does not tell its format."""
        if name not in self._percents:
            with _explained():
                if self._data.startswith(_COMPOUND_FILE):
                    self._percents = _xls_percents(self._data)
                else:
                    find = _ods_percents if self._is_ods else _xlsx_percents
                    with zipfile.ZipFile(io.BytesIO(self._data)) as archive:
                        self._percents[name] = list(find(archive, name))
        return self._percents.get(name, [])


def _as_percent(fraction: float) -> str:
    text = f"{100 * fraction:.14g}"
    # Among decimal commas, 1.234 would be taken for thousands.
    return f"{text}0%" if re.fullmatch(r"-?[1-9]\d*\.\d{3}", text) else f"{text}%"


def _is_percent_format(code: str) -> bool:
    """A sign in quotes or after a backslash is only printed, and does not scale the number."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", code)


def _xlsx_percents(archive: zipfile.ZipFile, name: str) -> Iterator[_Cell]:
    if "xl/styles.xml" not in archive.namelist():
        return
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {"9": "0%", "10": "0.00%"} | {
        each.get("numFmtId", ""): each.get("formatCode", "")
        for each in styles.iterfind("{*}numFmts/*")
    }
    percent_styles = {
        str(number)
        for number, style in enumerate(styles.iterfind("{*}cellXfs/*"))
        if _is_percent_format(codes.get(style.get("numFmtId", ""), ""))
    }
    if not percent_styles:
        return
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    key = {each.get("name"): _attributes(each)["id"] for each in sheets}[name]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {link.get("Id"): link.attrib["Target"] for link in links}[key]
    with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as sheet:
        row = 0
        for _, element in ElementTree.iterparse(sheet):
            if element.tag.endswith("}row"):
                row, column = int(element.get("r", row + 1)), 0
                for cell in element:
                    column = _column_number(cell.get("r", "").encode()) or column + 1
                    if cell.get("s", "0") in percent_styles:
                        yield row - 1, column - 1
                element.clear()


def _ods_percents(archive: zipfile.ZipFile, name: str) -> Iterator[_Cell]:
    content = archive.read("content.xml")
    if b"percentage" not in content:
        return
    tables = ElementTree.fromstring(content).iterfind("{*}body/{*}spreadsheet/{*}table")
    top = 0
    for row in {_attributes(t)["name"]: t for t in tables}[name].iterfind(".//{*}table-row"):
        height, left = int(_attributes(row).get("number-rows-repeated", 1)), 0
        for cell in map(_attributes, row):
            width = int(cell.get("number-columns-repeated", 1))
            if cell.get("value-type") == "percentage":
                yield from product(range(top, top + height), range(left, left + width))
            left += width
        top += height


def _xls_percents(data: bytes) -> dict[str, list[_Cell]]:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, AssertionError, struct.error) as error:
        raise ValueError(error) from error
    codes = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
    percent_styles = {number for number, code in enumerate(codes) if _is_percent_format(code)}
    return {
        sheet.name: [
            cell
            for cell in product(range(sheet.nrows), range(sheet.ncols))
            if sheet.cell_xf_index(*cell) in percent_styles
        ]
        for sheet in book.sheets()
    }


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    """By their names without the namespace."""
    return {key.rpartition("}")[2]: value for key, value in element.attrib.items()}


def _plain(cell: object) -> object:
    if type(cell) is int:
        return float(cell)
    return cell.value if type(cell) is CellError else cell


def _weight(sheet: CalamineSheet) -> float:
    """About how many numbers a sheet holds. Text counts a little, for lists of tags."""
    if sheet.start is None:
        return 0
    rows = islice(sheet.iter_rows(), sheet.start[0], sheet.start[0] + HEAD_ROWS)
    texts = [cell_text(cell) for row in rows for cell in row if cell != ""]
    return (sum(map(holds_number, texts)) + len(texts) / 10) * max(sheet.height / HEAD_ROWS, 1)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except PasswordError as error:
        raise InputError("it is locked with a password. Save a copy without one.") from error
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        RuntimeError,
        ElementTree.ParseError,
        LookupError,
        ValueError,
    ) as error:
        raise InputError("it is damaged, or not a workbook. Save it again as xlsx.") from error


def _check_size(archive: zipfile.ZipFile) -> None:
    """The library fills in the whole rectangle around a sheet's cells, so measure that first."""
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_bytes(unpacked, limits.MAX_UNPACKED_BYTES, "unpacked, it takes")
    for name in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            continue
        with archive.open(name) as sheet:
            block = sheet.read(4096)
            rows, columns = _extent(_DIMENSION.findall(block))
            if 0 < rows * columns <= limits.MAX_CELLS:
                continue
            # The stated extent also counts cells that only have a format.
            rows = columns = 0
            while block:
                down, across = _extent(_FILLED_CELL.findall(block))
                rows, columns = max(rows, down), max(columns, across)
                limits.check_cells(rows, columns)
                block = (more := sheet.read(1 << 20)) and block[-200:] + more


def _extent(references: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    letters = max((column for column, _ in references), key=lambda c: (len(c), c), default=b"")
    return max((int(row) for _, row in references), default=0), _column_number(letters)


def _column_number(reference: bytes) -> int:
    """3 for "C" or "C12"."""
    letters = reversed(reference.rstrip(b"0123456789"))
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters))
