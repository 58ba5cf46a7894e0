from datetime import date

import pytest
import xlsxwriter
from rdkit import Chem

from olfgui.model.data.molecules import Molecule, NameIndex, inchikey, read_molecules, structures
from olfgui.model.data.reading import AmbiguousFile
from olfgui.model.errors import InputError

A, B, C = "CCOC(C)=O", "CC(=O)C(C)=O", "CC/C=C\\CCO"
INDEX = NameIndex(
    [
        Molecule("ethyl acetate", A, "141-78-6"),
        Molecule("2,3-butanedione", B, "431-03-8"),
        Molecule("leaf alcohol", C, "928-96-1"),
        Molecule("gamma-dodecalactone", "CCCCCCCCC1CCC(=O)O1", "2305-05-7"),
    ]
)
KEYS = [inchikey(smiles) for smiles in (A, B, C)]


@pytest.fixture
def read(tmp_path):
    def rows(text, name="list.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return read_molecules(tmp_path / name, INDEX)

    return rows


@pytest.mark.parametrize(
    "text",
    [
        f"name,smiles\na,{A}\nb,{B}\nc,{C}\n",
        f"Trial 3\n\nNr;Canonical SMILES;sweet\n1;{A};1,5\n2;{B};n.d.\n3;{C};2\n",
        f"Isomeric SMILES\n{A}\n{B}\n{C}\n",
        f"{A}\n{B}\n\n{C}",
        f"{A},a\n{B},b\n{C},c\n",
        f"{A} the first\n{B} second\n{C}\n",
        f"name smiles\na {A}\nb {B}\nc {C}\n",
        f"molecule\n{A}\n{B}\n{C}\n",
        f"Was,Aufbau\na,{A}\nb,{B}\nc,{C}\n",
        "ethyl acetate\n2,3-butanedione\nleaf alcohol\n",
        "Compound name\nEthyl acetate\n2,3-Butanedione\nLeaf alcohol\n",
        'ethyl acetate,3\n"2,3-butanedione",4\nleaf alcohol,5\n',
        f"ethyl acetate\n431-03-8\n{C}\n",
        f"{A}\n{B}\nleaf alcohol\n",
        "CAS No.\n141-78-6\n431-03-8\n928-96-1\n",
        "Material\tCAS-Nr.\nhouse 1\t141-78-6\n\t431-03-8\nleaf alcohol\t\n",
        "InChI Key\n" + "\n".join(KEYS),
        'ethyl acetate\n"2,3-butanedione"\nleaf alcohol\n',
        "Sample\nethyl acetate\n2,3-butanedione\nleaf alcohol\n",
        "Name,Origin\nethyl acetate,CN\n431-03-8,CO\nleaf alcohol,CN\n",
        "Was;Menge\nethyl acetate;1,5\n2,3-butanedione;2\nleaf alcohol;3\n",
        f"Sample 1,{A}\nSample 2,{B}\nSample 3,{C}\n",
        f"smiles name\n{A} ethyl acetate\n{B} b\n{C} leaf alcohol\n",
        f"name,smiles\nethyl acetate,\nb,{B}\nc,{C}\n",
    ],
)
def test_a_list_is_read_however_it_is_laid_out(read, text):
    assert [inchikey(row.smiles) for row in read(text)] == KEYS


def test_a_bad_row_keeps_its_place_and_the_rest_go_on(read):
    rows = read(
        f"name,smiles\né,{A}\nleaf alcohol,C1CC\nx,ethyl acetate\nC,\nz,{B}\n", encoding="utf-16"
    )
    assert [row.name for row in rows] == ["é", "leaf alcohol", "x", "C", "z"]
    assert [row.smiles for row in rows] == [A, "", "", "", B]
    assert rows[1].place == "row 3" and "ring" in rows[1].problem


def test_a_name_and_a_number_that_disagree_are_asked_about(read):
    rows = read("name,cas\nethyl acetate,431-03-8\nleaf alcohol,928-96-1\n")
    assert not rows[0].smiles and {each.smiles for each in rows[0].candidates} == {A, B}
    assert rows[1].smiles == C


def test_a_name_is_not_copied_to_the_rows_below(read):
    rows = read(f"molecule,smiles\nx,{A}\n,{B}\ny,{C}\n,CCO\nz,CO\n,CC\n")
    assert [row.name for row in rows] == ["x", B, "y", "CCO", "z", "CC"]


def test_a_number_that_excel_made_a_date_is_recovered(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "list.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["CAS", "141-78-6"])
        sheet.write_datetime(2, 0, date(2305, 5, 7), book.add_format({"num_format": 14}))
    rows = read_molecules(tmp_path / "list.xlsx", INDEX)
    assert [row.smiles for row in rows] == [A, "CCCCCCCCC1CCC(=O)O1"]


def test_a_smiles_file_has_names_with_spaces_and_comments(read):
    rows = read(f"# mine\n{A} ethyl acetate\nC1CC\tbroken\n{B} 2,3-butanedione\n", "list.smi")
    assert [(row.name, row.smiles) for row in rows] == [
        ("ethyl acetate", A),
        ("broken", ""),
        ("2,3-butanedione", B),
    ]


def test_an_sdf_keeps_stereo_names_and_damaged_records(read):
    first, second, third = (Chem.MolToMolBlock(Chem.MolFromSmiles(s)) for s in (A, B, C))
    text = f"{first}> <NAME>\nester\n\n$$$$\n{second[:150]}\n$$$$\nleafy{third}$$$$\n"
    rows = read(text, "list.sdf")
    assert [row.name for row in rows] == ["ester", "Record 2", "leafy"]
    assert [inchikey(row.smiles) for row in rows] == [KEYS[0], "", KEYS[2]]
    assert inchikey(read(third, "one.mol")[0].smiles) == KEYS[2]


def test_files_without_molecules_or_with_too_many_are_refused(read, monkeypatch):
    with pytest.raises(InputError, match=r"list\.csv: no column was recognized"):
        read("sweet,sour\n1,2\n3,4\n")
    with pytest.raises(InputError, match="no SDF"):
        read("text", "list.sdf")
    monkeypatch.setattr(structures, "MAX_MOLECULES", 2)
    with pytest.raises(InputError, match="limit is 2"):
        read(f"{A}\n{B}\n{C}")


@pytest.mark.parametrize("header", ["descriptors", "Odor", "comment"])
def test_odor_words_do_not_name_a_row(read, header):
    rows = read(f"nonStereoSMILES,{header},fruity\n{A},fruity;sweet,1\n{B},buttery,0\n")
    assert [row.name for row in rows] == [A, B]


@pytest.mark.parametrize("header", ["Name\n", "Raw material\n", ""])
@pytest.mark.parametrize(
    "names",
    [
        ["Benzyl Acetate", "Ethyl Maltol", "Rose Oxide", "Musk Ketone"],
        ["Aldehyde C-12", "Aldehyde C-14", "Ambroxan 10% in DPG"],
        ["Galaxolide 50", "Ambroxan 10", "Calone 1951"],
        ["1,8-Cineole", "2,3-Butanedione", "2,6-Nonadienal"],
    ],
)
def test_a_plain_list_keeps_its_names_whole(read, header, names):
    assert [row.name for row in read(header + "\n".join(names))] == names


def test_it_is_asked_which_column_has_the_molecules(read, tmp_path):
    with pytest.raises(AmbiguousFile, match="Which one") as asked:
        read("Regal;Flasche;Menge\noben;ethyl acetate;1\nunten;leaf alcohol;2\n")
    _, second = asked.value.question.answers
    rows = read_molecules(tmp_path / "list.csv", INDEX, choices=second.choices)
    assert [row.smiles for row in rows] == [A, C]


def test_a_common_name_goes_before_a_systematic_one_and_a_number(read):
    rows = read(f"CID,SMILES,IUPACName,name\n650,{B},butanedione,diacetyl\n8857,{A},,\n")
    assert [row.name for row in rows] == ["diacetyl", "8857"]
