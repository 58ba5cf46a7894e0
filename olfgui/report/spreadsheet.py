"""Tables as Excel workbooks, CSV files and text for the clipboard."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import batched, chain
from math import isfinite, isnan
from pathlib import Path
from traceback import clear_frames
from typing import Any

from olfgui.model.errors import InputError
from olfgui.model.files import draft_folder, write_file, write_text
from olfgui.model.progress import Progress, silent
from olfgui.report.document import Report
from olfgui.report.table import DEMO_MARK, Column, Table

EXCEL_ROWS, EXCEL_COLUMNS = 1_048_575, 16_384
ROWS_PER_STEP, CELLS_PER_STEP = 500, 50_000
FORMULA_START = re.compile(r"\s*[=+\-@]")
PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def write_table(
    path: Path, table: Table, progress: Progress = silent, encoding: str = "utf-8"
) -> None:
    """Write an Excel workbook if the name ends in .xlsx, and otherwise CSV in `encoding`."""
    if is_workbook(path):
        write_workbook(path, [table], progress)
    else:
        write_csv(path, table, progress, encoding)


def write_csv(
    path: Path, table: Table, progress: Progress = silent, encoding: str = "utf-8"
) -> None:
    write_text(path, _delimited(table, ",", progress), encoding)


def clipboard_text(table: Table, decimal_mark: str = ".") -> str:
    return "".join(_delimited(table, "\t", silent, decimal_mark))


def write_workbook(path: Path, tables: Sequence[Table], progress: Progress = silent) -> None:
    write_file(path, workbook_bytes(path, tables, progress))


def workbook_bytes(path: Path, tables: Sequence[Table], progress: Progress = silent) -> bytes:
    """A sheet for each table, and one that says where the figures come from.

    The rows pass through files beside `path`, as memory or the temporary folder may be too small.
    """
    import xlsxwriter

    for table in tables:
        check_sheet_size(path, table.row_count, len(table.columns))
    packed = io.BytesIO()
    with draft_folder(path) as folder:
        options = {"constant_memory": True, "tmpdir": str(folder), "use_zip64": True}
        book = xlsxwriter.Workbook(packed, options)
        try:
            for table in tables:
                _write_sheet(book, table, progress)
            _write_about_sheet(book, tables)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            cause = error.args[0]
            clear_frames(cause.__traceback__)  # Closes its zip file while `packed` is still open.
            raise cause from None
        finally:
            for sheet in book.worksheets():  # Windows cannot remove a file that is open.
                with suppress(OSError):
                    sheet.row_data_fh.close()
    return packed.getvalue()


def check_sheet_size(path: Path, rows: int, columns: int) -> None:
    if rows > EXCEL_ROWS or columns > EXCEL_COLUMNS:
        raise InputError(f"{path}: the table is too large for an Excel sheet. Export it as CSV.")


def report_sheets(report: Report) -> list[Table]:
    words = Column(report.title, [report.answer, *filter(None, report.paragraphs)])
    answer = Table("Answer", [words], tuple(report.facts.items()), report.of_demo_data)
    return [answer, *(replace(table, about=()) for table in [*report.tables, *report.appendix])]


def _write_about_sheet(book: Any, tables: Sequence[Table]) -> None:
    facts = dict(fact for table in tables for fact in table.about)
    if any(table.demo for table in tables):
        facts = {"Note": DEMO_MARK} | facts
    if facts:
        sheet = book.add_worksheet("About")
        sheet.set_column(0, 0, 24)
        for row, (name, fact) in enumerate(facts.items()):
            sheet.write_string(row, 0, name)
            sheet.write_string(row, 1, fact)


def _write_sheet(book: Any, table: Table, progress: Progress) -> None:
    name = re.sub(r"[\[\]:*?/\\']", " ", table.title)[:31].strip()
    taken = {"", "about", "history", *map(str.lower, book.sheetnames)}  # Excel keeps "History".
    sheet = book.add_worksheet(None if name.lower() in taken else name)
    bold, italic = book.add_format({"bold": True}), book.add_format({"italic": True})
    styles = [italic if column.predicted else None for column in table.columns]
    for place, heading in enumerate(_headings(table)):
        sheet.write_string(0, place, heading, bold)
        sheet.set_column(place, place, min(max(len(heading) + 2, 10 if place else 28), 44))
    sheet.freeze_panes(1, 1)
    for row, cells in enumerate(_rows(table, progress), start=1):
        for place, cell in enumerate(cells):
            # Stating the type keeps a name such as "=2+2" from becoming a formula.
            if not isinstance(cell, str) and isfinite(cell):
                sheet.write_number(row, place, cell, styles[place])
            elif cell != "":
                sheet.write_string(row, place, str(cell), styles[place])


def _delimited(
    table: Table, separator: str, progress: Progress, decimal_mark: str = "."
) -> Iterator[str]:
    """The text in pieces of a few lines."""
    rows = (
        [
            inert(cell) if isinstance(cell, str) else f"{cell:.15g}".replace(".", decimal_mark)
            for cell in cells
        ]
        for cells in chain([_headings(table)], _rows(table, progress))
    )
    for batch in batched(rows, _rows_per_step(table), strict=False):
        text = io.StringIO()
        csv.writer(text, delimiter=separator, lineterminator="\n").writerows(batch)
        yield text.getvalue()


def inert(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the text as a formula."""
    return "'" + text if FORMULA_START.match(text) and not PLAIN_NUMBER.fullmatch(text) else text


def _headings(table: Table) -> list[str]:
    headings = [column.heading for column in table.columns]
    if table.demo:
        headings[0] += f" [{DEMO_MARK}]"
    return headings


def _rows_per_step(table: Table) -> int:
    return min(ROWS_PER_STEP, 1 + CELLS_PER_STEP // max(len(table.columns), 1))


def _rows(table: Table, progress: Progress) -> Iterator[list[Any]]:
    arrays = [column.array() for column in table.columns]
    count = _rows_per_step(table)
    for start in range(0, table.row_count, count):
        progress(start / table.row_count, "Exporting")
        step = [array[start : start + count].tolist() for array in arrays]
        for cells in zip(*step, strict=True):
            yield ["" if isinstance(cell, float) and isnan(cell) else cell for cell in cells]
