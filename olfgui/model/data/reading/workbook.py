"""The grids of an xlsx, xls, xlsb or ods workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice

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
from olfgui.model.data.reading.cells import as_text, is_number
from olfgui.model.data.reading.grid import HEAD_ROWS, CellGrid, Grid
from olfgui.model.data.reading.header import find_header
from olfgui.model.data.reading.words import is_summary
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, silent

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'[<:]c r="([A-Z]+)(\d+)"[^>/]*>')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND_FILE))


class Workbook:
    def __init__(self, data: bytes) -> None:
        self._has_merges = True
        self._loaded: dict[str, CalamineSheet] = {}
        with _explained():
            if data.startswith(_ZIP):
                with zipfile.ZipFile(io.BytesIO(data)) as archive:
                    _check_size(archive)
                    self._has_merges = "content.xml" not in archive.namelist()  # Not so for ods.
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
        merges = sheet.merged_cell_ranges if self._has_merges else []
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
                sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._has_merges)
            self._loaded[name] = sheet
        return self._loaded[name]


def _plain(cell: object) -> object:
    if type(cell) is int:
        return float(cell)
    return cell.value if type(cell) is CellError else cell


def _weight(sheet: CalamineSheet) -> float:
    """About how many numbers a sheet holds. Text counts a little, for lists of tags."""
    if sheet.start is None:
        return 0
    rows = islice(sheet.iter_rows(), sheet.start[0], sheet.start[0] + HEAD_ROWS)
    texts = [as_text(cell) for row in rows for cell in row if cell != ""]
    return (sum(map(is_number, texts)) + len(texts) / 10) * max(sheet.height / HEAD_ROWS, 1)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        raise InputError("it is locked with a password. Save a copy without one.") from error
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        RuntimeError,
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
    columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
    return max((int(row) for _, row in references), default=0), columns
