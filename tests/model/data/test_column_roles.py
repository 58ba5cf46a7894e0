"""A role for each column: guessed, checked, asked about and accounted for."""

import pytest

from olfgui.model.data.cas import cas_number
from olfgui.model.data.column_roles import (
    ColumnRole,
    RoleChoices,
    TableKind,
    preview_with_roles,
    read_with_roles,
)
from olfgui.model.data.reading import AmbiguousFile, Document
from olfgui.model.errors import InputError
from olfgui.model.text import is_number

KIND = TableKind(
    "list",
    (
        ColumnRole("name", "Name", meaning="material", fits=lambda cell: not is_number(cell)),
        ColumnRole("cas", "CAS number", meaning="cas", fits=cas_number, told_by_cells=True),
        ColumnRole("amount", "Amount", meaning="amount", fits=is_number),
    ),
    required=(("name", "cas"),),
)


def rows(table, _progress):
    return list(zip(table.texts("name"), table.texts("cas"), table.texts("amount"), strict=True))


def read(text, choices=RoleChoices(), reader=rows):  # noqa: B008
    return read_with_roles(Document("list.csv", text.encode()), KIND, reader, choices)


def test_every_column_is_accounted_for():
    found = read("Stock list\n\nName,Ref,Grams,Amount,Shelf\nCitral,5392-40-5,some,2,B\n")
    assert found.value == [("Citral", "5392-40-5", "2")]
    assert list(map(str, found.columns)) == [
        '"Name": read as Name',
        '"Ref": read as CAS number',
        '"Grams": left out: "some" does not fit the role "Amount"',
        '"Amount": read as Amount',
        '"Shelf": left out: its heading matches no role',
    ]


@pytest.mark.parametrize("header", ["Name\n", "Raw material\n"])
@pytest.mark.parametrize(
    "names", [["Benzyl Acetate", "Rose Oxide"], ["2,3-Pentanedione", "1,8-Cineole"], ["A b c", "D"]]
)
def test_a_plain_list_keeps_its_names_whole(header, names):
    assert [row[0] for row in read(header + "\n".join(names)).value] == names


def test_a_lacking_role_is_asked_for_and_each_answer_works():
    text = "Thing,Maker,Grams\nCitral,Acme,2\nNerol,Apex,3\n"
    with pytest.raises(AmbiguousFile, match="--column Thing=name") as asked:
        read(text)
    firsts = [read(text, each.choices).value[0][0] for each in asked.value.question.answers]
    assert firsts == ["Citral", "Acme"]


def test_a_stated_role_displaces_the_guess():
    choices = RoleChoices(roles=(("maker", "name"), ("Grams", "other")))
    assert read("Name,Maker,Grams\nCitral,Acme,2\n", choices).value == [("Acme", "", "")]
    with pytest.raises(InputError, match="The roles are name, cas, amount, other"):
        read("Name\nCitral\n", RoleChoices(roles=(("Name", "title"),)))


def test_an_answer_that_ends_in_an_error_is_not_offered():
    def asking(table, _progress):
        if (unit := table.answer("unit", "Which unit?", {"g": "grams", "m": "metres"})) == "m":
            raise InputError("no mass.")
        return unit

    preview = preview_with_roles(Document("list.csv", b"Name\nCitral\n"), KIND, asking)
    (answer,) = preview.question.answers
    assert answer.option == "--answer unit=g"
    assert read("Name\nCitral\n", answer.choices, asking).value == "g"
