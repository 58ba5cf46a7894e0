"""The parts that a column can play, and the choices that give it one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from olfgui.gui.widgets import colors

if TYPE_CHECKING:
    from olfgui.model.data.reading import Choices, Preview, Role


@dataclass(frozen=True)
class Part:
    title: str
    color: str = ""
    offer: str = ""
    """Its entry in the menu. A part without one can only be guessed."""
    tip: str = ""


PARTS = {
    "sample": Part("Sample", colors.BLUE, "Sample", "It names the product that was rated"),
    "sample too": Part(
        "Sample", colors.BLUE, "Part of the sample", "It adds to the sample, as a dilution does"
    ),
    "assessor": Part("Assessor", colors.ORANGE, "Assessor", "It names who gave the ratings"),
    "site": Part(
        "Site",
        colors.ORANGE,
        "Site of the assessor",
        "Assessors with one name at two sites are two people",
    ),
    "replicate": Part("Replicate", colors.PURPLE, "Replicate", "It tells repeated ratings apart"),
    "descriptor": Part(
        "Descriptor",
        colors.GREEN,
        "Descriptor",
        "It holds ratings or tags. In a table with one rating per row, it names the descriptors",
    ),
    "value": Part("Value", colors.YELLOW, "Value", "It holds the rating, if each row has only one"),
    "other": Part("Other", "", "Other (not read)", "It is left out, as serving order or liking is"),
    "smiles": Part("Structure", colors.SKY),
    "inchikey": Part("Identity", colors.SKY),
    "undecided": Part("?"),
}
FOR_ONE_COLUMN = ("assessor", "replicate", "value")


def parts_of(preview: Preview, choices: Choices) -> dict[int, str]:
    """Each column's key in `PARTS`. Call it on the worker."""
    from olfgui.model.data.reading.words import meaning

    people = [column.name for column in preview.columns if column.role == "assessor"]
    person = (choices.assessor or sorted(people, key=lambda name: meaning(name) != "site"))[-1:]
    stuck = preview.question or preview.error

    def part(name: str, role: Role) -> str:
        if role == "assessor" and name not in person:
            return "site"
        return "undecided" if stuck and role == "other" and name not in choices.ignore else role

    return {column.position: part(column.name, column.role) for column in preview.columns}


def with_part(
    choices: Choices, preview: Preview, parts: dict[int, str], places: Sequence[int], part: str
) -> Choices:
    """The choices that give `part` to the columns at `places`.

    Stating a role stops the reader from guessing it, so the columns that are to keep it are stated
    too. One that loses its role is guessed anew.
    """
    names = [column.name for column in preview.columns if column.position in places]

    def having(wanted: str) -> list[str]:
        others = (column for column in preview.columns if column.position not in places)
        return [column.name for column in others if parts[column.position] == wanted]

    stated: dict[str, tuple[Role, list[str]]] = {
        "sample": ("sample", names),
        "sample too": ("sample", having("sample") + names),
        "assessor": ("assessor", having("site") + names),
        "site": ("assessor", having("site") + names + having("assessor")),
        "replicate": ("replicate", names),
        "descriptor": ("descriptor", names),
        "value": ("value", names),
        "other": ("other", names),
    }
    role, columns = stated[part]
    if role in ("sample", "assessor") or (role == "descriptor" and preview.shape == "long"):
        emptied: dict[str, Any] = {role: ()}
        choices = replace(choices, **emptied)
    for name in columns:
        choices = choices.with_role(name, role)
    return replace(choices, shape="long") if role == "value" else choices


def with_option(choices: Choices, preview: Preview, option: str, value: Any) -> Choices:
    """The choices with another sheet, shape, header row, separator, decimal mark or encoding."""
    if option == "decimal":
        return replace(choices, decimal=value)
    # The other options change which columns there are, or what they mean, so roles start afresh.
    kept: dict[str, Any] = {}
    if option != "sheet":
        names = ("sheet", "encoding", "separator", "decimal", "header_row", "shape")
        kept = {name: getattr(choices, name) for name in names}
    if option == "shape" and "transposed" in (value, preview.shape):
        kept["header_row"] = None
    if option == "header_row" and preview.shape == "transposed":
        kept["shape"] = "transposed"  # The row was counted in the table as it is shown, turned.
    return type(choices)(**kept | {option: value})
