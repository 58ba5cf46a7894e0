from dataclasses import replace
from datetime import datetime, time

import pytest
import xlsxwriter
from pytest import approx

from olfgui.model.data.column_roles import RoleChoices
from olfgui.model.errors import InputError
from olfgui.model.mixture import Line, Material, Palette, Part, UseLimit, quantities, work_out
from olfgui.model.mixture.materials import starter_palette
from olfgui.model.mixture.reading import read_compositions, read_formulas, read_limits, read_palette
from olfgui.report.mixture import palette_table
from olfgui.report.spreadsheet import write_table


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_text(text, encoding)
        return tmp_path / "table.csv"

    return write


def bad_places(read):
    return [problem.place for problem in read.problems if problem.kind != "note"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10%", (0.1, "")),
        ("10 % in DPG", (0.1, "DPG")),
        ("0,1", (0.001, "")),
        ("1:10", (0.1, "")),
        ("1/100 (IPM)", (0.01, "IPM")),
        ("1 % dans l'éthanol", (0.01, "éthanol")),
        ("Pur", (1, "")),
        ("n/a", None),
    ],
)
def test_dilutions(text, expected):
    assert quantities.solution(text) == expected


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        ("€ 1.234,50", ".", 1234.5),
        ("$1,200", ".", 1200),
        ("1,200", ",", 1.2),
        ("0,25 €/g", ",", 250),
        ("CHF 1'200.-", ".", 1200),
        ("12 EUR per 100 g", ".", 120),
        ("?", ".", None),
    ],
)
def test_prices(text, decimal, expected):
    assert quantities.price(text, decimal=decimal) == expected


@pytest.mark.parametrize("text", ["-3", "nan%", "1e999", "12 drops", "1.2.3", "inf", "150%", "1:0"])
def test_what_is_no_amount_is_refused(text):
    for read in (quantities.grams, quantities.share, quantities.price):
        with pytest.raises(InputError):
            read(text)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "Material,CAS No.,Dilution,Price ($/kg),Stock (g),IFRA limit %\n"
            "Indole,120-72-9,10% in DPG,80,250,\nCitral,5392-40-5,,25.5,1000,0.6\n",
            "utf-8-sig",
        ),
        (
            "Orgue 2026;;\n\nMatière première;N° CAS;Dilution (%);Solvant;Prix €/g;"
            "Stock (kg);Limite\n"
            "Indole;120-72-9;10;DPG;0,08;0,25;\nCitral;5392-40-5;100;;0,0255;1;0,6 %\n"
            "Total;;;;;1,25;\n",
            "cp1252",
        ),
        (
            "Rohstoff\tCAS-Nr.\tVerdünnung\tPreis pro 100 g\tBestand\tHöchstmenge (ppm)\n"
            "Indole\t120-72-9\t1:10 DPG\t8,00 €\t250 g\t-\n"
            "Citral\t5392-40-5\trein\t2,55 €\t1 kg\t6000\n",
            "utf-16",
        ),
    ],
)
def test_one_palette_in_three_languages(file, text, encoding):
    read = read_palette(file(text, encoding))
    indole, citral = read.value.materials
    assert indole == Material("Indole", "120-72-9", "", 0.1, "DPG", 80, 250)
    assert replace(citral, price=25.5) == Material(
        "Citral", "5392-40-5", "", 1, "", 25.5, 1000, 0.006
    )
    assert citral.price == approx(25.5) and not read.problems


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("Dilution", ["1", "0.1", "10"], [0.01, 0.001, 0.1]),
        ("Dilution", ["1", "0.1", "1"], [1, 0.1, 1]),
        ("Dilution %", ["1", "0.1", ""], [0.01, 0.001, 1]),
        ("Dilution (fraction)", ["1", "0.1", ""], [1, 0.1, 1]),
        ("Dilution", ["1", "0.1", ""], None),
        ("Dilution", ["10%", "0.1", "1"], None),
    ],
)
def test_bare_dilutions_are_judged_by_their_column(file, header, cells, expected):
    path = file(f"Name,{header}\n" + "".join(f"m{n},{cell}\n" for n, cell in enumerate(cells)))
    if expected:
        assert [material.dilution for material in read_palette(path).value.materials] == expected
    else:
        with pytest.raises(InputError, match=r"table.csv: column B: what is a dilution of"):
            read_palette(path)


def test_a_row_of_units(file):
    read = read_palette(file("Name,Dilution,Price,Stock\n,%,$/g,[kg]\nA,1.0E+01,2,3\n"))
    assert read.value.materials == (Material("A", dilution=0.1, price=2000, stock=3000),)


def test_what_excel_makes_of_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "palette.xlsx") as book:
        sheet = book.add_worksheet("Shelf")
        percent, date, clock = (
            book.add_format({"num_format": f}) for f in ("0.0%", "yyyy-mm-dd", "h:mm")
        )
        sheet.write_row(1, 1, ["Name", "CAS", "Dilution %", "Limit %"])
        sheet.write_row(2, 1, ["Lactone", None, 0.1, 0.006], percent)
        sheet.write_datetime(2, 2, datetime(2305, 5, 7), date)
        sheet.write_row(3, 1, ["Indole", None, None, 0.006])
        sheet.write_datetime(3, 3, time(1, 10), clock)
    assert read_palette(tmp_path / "palette.xlsx").value.materials == (
        Material("Lactone", "2305-05-7", dilution=0.1, limit=0.006),
        Material("Indole", dilution=0.1, limit=0.00006),
    )


def test_bad_rows_are_reported_and_the_rest_go_on(file):
    read = read_palette(
        file(
            "Name,CAS,SMILES,Dilution,Price/kg\nA,78-70-7,,,ask\nB,,C1CC,10%,€3\nC,,,150%,€4\n"
            ",,,10%,€5\nB,,,1%,$6\nD 10% in IPM,,,,\n"
        )
    )
    assert read.value.names == ("A", "B 10%", "B 1%", "D 10% in IPM")
    assert [material.price for material in read.value.materials] == [None, 3, None, None]
    assert (read.value.materials[3].dilution, read.value.materials[3].solvent) == (0.1, "IPM")
    assert [place.removeprefix("row ") for place in bad_places(read)] == [
        "2, column B", "2, column E", "3, column C", "4, column D", "5", "6, column E",
    ]  # fmt: skip


def test_accords_and_naturals_in_a_palette(file):
    text = 'Name,CAS,Composition\nA,,\nB,,\nMix,,A 3; B 1\nOil,8007-75-8,"A 30%, 1,8-cineole 5%"\n'
    *_, accord, oil = read_palette(file(text)).value.materials
    assert accord.parts == (Part("A", 0.75, stocked=True), Part("B", 0.25, stocked=True))
    assert oil.parts == (Part("A", 0.3), Part("1,8-cineole", 0.05))
    with pytest.raises(InputError, match="cannot contain itself"):
        read_palette(file("Name,Composition\nA,B 1\nB,A 1\n"))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_an_exported_palette_reads_back(palette, model, formula, tmp_path, suffix):
    parts = Part("Rosy", 0.5, "106-22-9", "CC(CCC=C(C)C)CCO"), Part("(E)-2-hexenal", 0.5)
    more = (
        Material("=Oil", parts=parts, words=("rose", "green tea"), stock=1234.5, limit=0),
        Material("Food", parts=parts, presence_only=True, dilution=0.005, solvent="TEC", limit=1),
        formula({"Rosy": 1, "=Oil": 3}).as_accord(),
    )
    palette = replace(palette.with_materials(more), currency="€")
    write_table(tmp_path / f"out.{suffix}", palette_table(work_out(palette, model)))
    assert read_palette(tmp_path / f"out.{suffix}").value == palette


def test_formulas_find_their_bottles(file):
    palette = Palette((Material("Indole", dilution=0.1), Material("Citral", "5392-40-5")))
    text = "Material,CAS,Dilution,Grams\nindole,,,2\nIndole,,1%,500 mg\nLemarome,5392-40-5,10%,1\n"
    path = file(text + "Indole,,100%,1\nHedione,,,3 spoons\n,,,4.5\n")
    read = read_formulas(path, RoleChoices(answers=(("blank", "stocked"),)), palette=palette)
    assert read.value[0].lines == (
        Line("Indole", 2), Line("Indole", 0.5, 0.1), Line("Citral", 1, 0.1), Line("Indole 100%", 1),
    )  # fmt: skip
    assert read.new == (Material("Indole 100%"),) and bad_places(read) == ["row 6, column D"]


def test_versions_side_by_side(file):
    first, second = read_formulas(
        file("Matière;Essai 1;Essai 2\nA;1,5;2\nB;;3\nTotal;1,5;5\n")
    ).value
    assert (first.name, first.lines) == ("Essai 1", (Line("A", 1.5),)) and second.grams == 5


def test_an_ifra_table(file):
    read = read_limits(
        file(
            "Overview of standards\n\nName of the IFRA Standard,CAS numbers,IFRA Standard type,"
            "Category 1 (%),Category 5A (%),Category 12 (%)\n"
            "Musk ambrette,83-66-9,PROHIBITION,,,\n"
            'Citral,"5392-40-5\n141-27-5; 106-26-3",RESTRICTION,Prohibited,0.15,No Restriction\n'
            "Linalool,78-70-6,SPECIFICATION,,see note,\n"
        )
    )
    assert read.value.categories == ("Category 1", "Category 5A", "Category 12")
    assert read.value.limits == (
        UseLimit("Musk ambrette", ("83-66-9",), (0, 0, 0)),
        UseLimit("Citral", ("5392-40-5", "141-27-5", "106-26-3"), (0, 0.0015, 1)),
        UseLimit("Linalool", ("78-70-6",), (None, None, None), specification=True),
    )
    assert bad_places(read) == ["row 6, column E"]


def test_limits_with_a_row_for_each_category(file):
    limits = read_limits(file("Stoff;Kategorie;Grenzwert\nCitral;4;0,6\nCitral;1;verboten\n")).value
    assert limits.categories == ("Category 4", "Category 1") and limits.limits[0].most == (0.006, 0)


@pytest.mark.parametrize("amounts", ["Area", "Area,Area %"])
def test_a_peak_table(file, amounts):
    rows = [
        ("Limonene", "000138-86-3", 6000, 60),
        ("unknown", "", 1000, 10),
        ("Citral", "", 3000, 30),
    ]
    kept = 2 + len(amounts.split(","))
    body = "".join(f"{n},5.{n},{','.join(map(str, row[:kept]))},97\n" for n, row in enumerate(rows))
    [oil] = read_compositions(
        file(f"Sample: lemon\n\nPk#,RT,Library/ID,CAS#,{amounts},Qual\n{body}")
    ).value
    assert oil.parts == (Part("Limonene", 0.6, "138-86-3"), Part("Citral", 0.3))


def test_units_of_a_long_table(file):
    text = (
        "food,compound,concentration,unit\na,x,5,mg/100g\nb,x,3,ng/g/h\na,y,2,ppm\nb,y,1,ng/g/h\n"
    )
    first, second = read_compositions(file(text)).value
    assert [part.share for part in first.parts + second.parts] == approx([5e-5, 2e-6, 0.75, 0.25])


def test_the_real_foods(real_data):
    measured = read_compositions(real_data / "foods/ingredient_volatiles.csv").value
    assert len(measured) == 360 and measured[0].parts[0].share == approx(0.198)
    present = read_compositions(real_data / "foods/ingredient_compounds_presence_only.csv").value
    assert len(present) == 1525 and Palette(present).get("durian").presence_only


@pytest.mark.parametrize("read", [read_palette, read_formulas, read_limits, read_compositions])
@pytest.mark.parametrize("text", ["", "Name\n", "a,b\n1,2\n"])
def test_a_useless_file_is_named(file, read, text):
    with pytest.raises(InputError, match=r"^table\.csv: "):
        read(file(text))


def test_only_unchanged_starter_materials_come_back_as_demo(model, tmp_path):
    first, second = starter_palette().materials[:2]
    palette = Palette((first, replace(second, price=1234), Material("Mine", price=5)))
    write_table(tmp_path / "p.csv", replace(palette_table(work_out(palette, model)), demo=True))
    assert [m.demo for m in read_palette(tmp_path / "p.csv").value.materials] == [
        True,
        False,
        False,
    ]


def test_a_typed_amount_with_two_readings_is_refused():
    assert (quantities.grams("1,25"), quantities.grams("1.250")) == (1.25, 1.25)
    with pytest.raises(InputError, match=r"may be 1250 or 1\.25"):
        quantities.grams("1,250")
