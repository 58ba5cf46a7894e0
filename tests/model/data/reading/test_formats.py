import csv
import hashlib
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from olfgui.model.data.reading import AmbiguousFile, Choices, limits, read_dataset, read_table
from olfgui.model.errors import InputError
from olfgui.model.progress import Cancelled


def text(frame, **options):
    return frame.to_csv(index=False, **options)


def r_table(frame):
    named = frame.set_axis([str(row + 1) for row in frame.index])
    return named.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC)


def below_header(frame, line):
    return text(frame).replace("\n", f"\n{line}\n", 1)


def written_once(frame):
    return text(frame.assign(Judge=frame.Judge.mask(frame.Judge.duplicated())))


SAVINGS = {
    "french excel": lambda p: text(p, sep=";", decimal=",", lineterminator="\r\n").encode("cp1252"),
    "unicode text": lambda p: text(p, sep="\t").encode("utf-16"),
    "mark and quotes": lambda p: text(p, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "quoted decimal commas": lambda p: text(p, decimal=","),
    "old mac": lambda p: text(p, lineterminator="\r"),
    "bars": lambda p: text(p, sep="|"),
    "aligned": lambda p: p.to_string(index=False),
    "sep line": lambda p: "sep=;\n" + text(p, sep=";"),
    "titles": lambda p: "Spring test, room 2\nYear,2024\n\n" + text(p),
    "group names": lambda p: ",,,Nose,,,Mouth,\n" + text(p),
    "units": lambda p: below_header(p, ",,,cm,cm,cm,cm,cm"),
    "empty rows and columns": lambda p: "\n" + "".join(f",{n},\n\n" for n in text(p).split()),
    "stray spaces": lambda p: text(p).replace(",", " , "),
    "stray quote": lambda p: text(p).replace("Cru", '"Cru', 1),
    "write.csv": lambda p: p.set_axis(p.index + 1).to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "write.table": r_table,
    "mean row": lambda p: text(p) + "Mean,,,5,5,5,5,5\nSD,,,1,1,1,1,1\n\nExported by the lab\n",
    "joined files": lambda p: text(p[:24]) + text(p[24:]),
    "merged cells": written_once,
    "percent": lambda p: text(p.assign(Rose=p.Rose.astype(str) + " %")),
    "reversed": lambda p: text(p[p.columns[::-1]]),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_each_way_of_saving_gives_the_same_panel(saving, panel, read, assert_is_panel):
    assert_is_panel(read(SAVINGS[saving](panel)))


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_come_back_exactly(seed, read):
    rng = np.random.default_rng(seed)
    values = rng.normal(0, 30, (rng.choice([2, 30, 450]), rng.integers(2, 9))).round(2)
    values[1:][rng.random(values[1:].shape) < 0.05] = np.nan
    names = [f"{row:03} é, {row}" for row in range(len(values))]
    frame = pd.DataFrame(values, pd.Index(names, name="name")).add_prefix("d")
    content = frame.to_csv(
        sep=",;\t"[seed % 3], decimal=".,"[seed % 2], na_rep=["", "NA", "n/a", "-"][seed % 4]
    )
    dataset = read(content.replace("-", "−") if seed % 4 == 1 else content)
    assert dataset.ratings.samples.levels == tuple(names)
    np.testing.assert_allclose(dataset.ratings.values, values)
    assert not [problem for problem in dataset.problems if problem.kind != "note"]
    assert dataset.source.name == "table.csv"


def test_source_has_the_hash_of_the_bytes(read):
    content = b"name,a,b\nx,1.5,2\n"
    assert read(content).source.sha256 == hashlib.sha256(content).hexdigest()


def test_a_named_encoding_is_used(read):
    content = b"name,a,b\n%b,1.5,2\n" % "Дыня".encode("cp1251")
    assert read(content, encoding="cp1251").ratings.samples.levels == ("Дыня",)
    for wrong in ("utf-8", "nonsense", "hex"):
        with pytest.raises(InputError, match="encoding"):
            read(content, encoding=wrong)


def test_thousands_or_decimals_is_asked(read):
    content = "name\ta\tb\nx\t1,234\t2\ny\t950\t3\n"
    with pytest.raises(AmbiguousFile, match=r"table.csv: row 2, column B.*--decimal") as raised:
        read(content)
    answers = raised.value.question.answers
    values = [read(content, decimal=a.choices.decimal).ratings.values[0, 0] for a in answers]
    assert values == [1234, 1.234]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"name,a,b\n", "no rows"),
        (bytes(range(256)) * 9, "neither a workbook nor text"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"<html><table>", "web page"),
        (b"name,a,b\nx,1,2\ny,1,5,2\nz,3,4\n", "row 3 has more cells"),
        (b"name,a,b\nx,1,5,2,5\ny,1,5,2,5\n", "row 2 has more cells"),
        (b"name,a,b\n" + b"x,1,2\n" * 300 + b"y,1,5,2\n", "row 302 has 4 cells"),
    ],
    ids=range(8),
)
def test_what_cannot_be_read_is_refused_in_one_line(content, cause, read):
    with pytest.raises(InputError, match=f"^table.csv: .*{cause}[^\n]*$"):
        read(content)


def workbook(path, panel):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active["A1"] = "Tasted in spring"
    sheet = book.create_sheet("Scores")
    sheet.append([None, "Spring test"])
    sheet.append([])
    for row in [list(panel.columns), *panel.to_numpy().tolist()]:
        sheet.append([None, *row])
    sheet.merge_cells("B1:I1")
    for top in range(4, 60, 8):
        sheet.merge_cells(f"B{top}:B{top + 7}")
    book.save(path)
    return book


def test_a_workbook_with_notes_merges_and_an_error(tmp_path, panel, assert_is_panel):
    path = tmp_path / "book.xlsx"
    book = workbook(path, panel)
    dataset = read_dataset(path)
    assert_is_panel(dataset)
    assert "Sheet Scores was read. 1 other sheet was not read." in map(str, dataset.problems)
    book["Scores"]["F9"] = "#DIV/0!"
    book.save(path)
    assert read_dataset(path).problems[0].place == "sheet Scores, row 9, column F (Rose)"
    with pytest.raises(InputError, match="Its sheets are Notes, Scores"):
        read_dataset(path, Choices(sheet="Data"))


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_UNPACKED_BYTES", "MAX_CELLS"])
def test_a_workbook_past_a_limit_is_refused(limit, tmp_path, panel, monkeypatch):
    workbook(tmp_path / "book.xlsx", panel)
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(InputError, match="limit"):
        read_dataset(tmp_path / "book.xlsx")


def test_a_far_stray_cell_is_refused_but_a_far_format_is_not(tmp_path, panel, assert_is_panel):
    path = tmp_path / "book.xlsx"
    book = workbook(path, panel)
    book["Scores"]["ZZ900000"].number_format = "0.0"
    book.save(path)
    assert b"ZZ900000" in zipfile.ZipFile(path).read("xl/worksheets/sheet2.xml")[:1000]
    assert_is_panel(read_dataset(path))
    book["Scores"]["ZZ900000"] = 1
    book.save(path)
    with pytest.raises(InputError, match="900,000 rows and 702 columns"):
        read_dataset(path)


def test_progress_rises_and_can_cancel(tmp_path, panel):
    path = tmp_path / "panel.csv"
    panel.to_csv(path)
    seen = []
    read_dataset(path, progress=lambda fraction, _: seen.append(fraction))
    assert len(seen) > 3
    assert seen == sorted(seen)

    def cancel(fraction, _):
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_dataset(path, progress=cancel)


def test_a_table_can_be_read_without_roles(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("Labels\n\nfile;grade;score\n007;good;1,5\n008;poor;2\n")
    table = read_table(path)
    assert table.columns[table.find("File")].labels.levels == ("007", "008")
    assert table.columns[2].numbers.tolist() == [1.5, 2]
    assert table.place(1, 2) == "row 5, column C"


def percent_xlsx(path):
    book = openpyxl.Workbook()
    for row in (["name", "a", "b", "c"], ["x", 0.006, 0.006, 0.5], ["y", 0.006, 0.006, 0.5]):
        book.active.append(row)
    for row in book.active["B2:D3"]:
        for cell, code in zip(row, ["0.0%", "0.00%", '0.0"%"'], strict=True):
            cell.number_format = code
    book.save(path)


def percent_ods(path):
    def text(value):
        cell = f'table:table-cell office:value-type="string"><text:p>{value}</text:p>'
        return f"<{cell}</table:table-cell>"

    numbers = (
        '<table:table-cell table:number-columns-repeated="2" office:value-type="percentage" '
        'office:value="0.006"/><table:table-cell office:value-type="float" office:value="0.5"/>'
    )
    rows = ["".join(map(text, ["name", "a", "b", "c"])), text("x") + numbers, text("y") + numbers]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "table", "text"))
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Shares">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods", "csv"])
def test_percent_cells_mean_what_they_show(suffix, tmp_path):
    path = tmp_path / f"percent.{suffix}"
    write = {
        "xlsx": percent_xlsx,
        "ods": percent_ods,
        "xls": (Path(__file__).parent / "cases/percent.xls").copy,
        "csv": lambda path: path.write_text("name,a,b,c\nx,0.6%,0.6%,0.5\ny,0.6%,0.6%,0.5\n"),
    }
    write[suffix](path)
    cells = [[column.text(row) for column in read_table(path).columns[1:]] for row in (0, 1)]
    assert cells == [["0.6%", "0.6%", "0.5"]] * 2
