import csv
import tempfile
import tracemalloc
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from olfgui.model.data.demo import demo_panel
from olfgui.model.errors import InputError
from olfgui.model.progress import Cancelled
from olfgui.report.spreadsheet import clipboard_text, write_csv, write_table
from olfgui.report.table import DEMO_MARK, Column, Table
from tests.full_disk import full_disk

NAMES = ["=1+1", "+A1", "-limonene", "@home", "007", 'a "b", c', "-5", "é\nü"]
NUMBERS = np.array([0.1, -2, np.nan, 1e-20, 3, 4, 5, 1 / 3])
TABLE = Table("a/b: c", [Column("=name", NAMES), Column("sweet", NUMBERS, predicted=True)])


def test_text_stays_text_in_a_workbook(tmp_path):
    write_table(tmp_path / "t.xlsx", TABLE)
    head, *rows = openpyxl.load_workbook(tmp_path / "t.xlsx").active.rows
    assert [cell.value for cell in head] == ["=name", "sweet (predicted)"]
    assert [(name.value, name.data_type) for name, _ in rows] == [(name, "s") for name in NAMES]
    np.testing.assert_allclose(np.array([cell.value for _, cell in rows], dtype=float), NUMBERS)
    assert rows[0][1].font.italic


def test_no_text_of_a_csv_file_starts_a_formula(tmp_path):
    write_table(tmp_path / "t.csv", TABLE)
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
        head, *rows = csv.reader(file)
    assert head[0] == "'=name"
    assert [name for name, _ in rows] == [f"'{name}" for name in NAMES[:4]] + NAMES[4:]
    np.testing.assert_allclose([float(number or "nan") for _, number in rows], NUMBERS)


def test_the_clipboard_takes_the_users_decimal_mark():
    assert clipboard_text(TABLE.part(np.array([0]), [1]), ",") == "sweet (predicted)\n0,1\n"


def test_demo_data_is_marked_with_its_origin(tmp_path):
    table = TABLE.of(demo_panel())
    write_table(tmp_path / "t.csv", table)
    write_table(tmp_path / "t.xlsx", table)
    assert DEMO_MARK in (tmp_path / "t.csv").read_text(encoding="utf-8")
    facts = dict(openpyxl.load_workbook(tmp_path / "t.xlsx")["About"].values)
    assert (facts["Note"], facts["Data"]) == (DEMO_MARK, "Demo panel")


def test_a_failed_export_leaves_the_earlier_file_whole(tmp_path):
    def cancel(*_):
        raise Cancelled

    path = tmp_path / "t.csv"
    path.write_text("earlier")
    with pytest.raises(Cancelled):
        write_csv(path, TABLE, cancel)
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]
    for name in ("t.csv", "t.xlsx"):
        with pytest.raises(InputError, match="cannot be written"):
            write_table(tmp_path / "absent" / name, TABLE)
    with pytest.raises(InputError, match="too large for an Excel sheet"):
        write_table(tmp_path / "t.xlsx", replace(TABLE, columns=[Column("x", np.zeros(2**20))]))


def numbers(rows, columns):
    values = np.random.default_rng(0).random((columns, rows))
    return Table("Numbers", [Column(f"c{at}", each) for at, each in enumerate(values)])


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize("rows", [30, 3000])
def test_a_full_disk_leaves_the_earlier_table_and_no_draft(tmp_path, name, rows):
    path = tmp_path / name
    path.write_text("earlier")
    with full_disk(), pytest.raises(InputError, match="cannot be written"):
        write_table(path, numbers(rows, 3))
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


def test_a_workbook_needs_no_temporary_folder(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
        write_table(tmp_path / "t.xlsx", numbers(5, 2))
    assert openpyxl.load_workbook(tmp_path / "t.xlsx").active.max_row == 6


def test_a_long_table_is_never_in_memory_as_text(tmp_path):
    table = numbers(20_000, 4)
    tracemalloc.start()
    try:
        write_table(tmp_path / "t.csv", table)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < (tmp_path / "t.csv").stat().st_size
