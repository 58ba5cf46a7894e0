"""The options that say how a table with roles is read: a formula, a molecule list or curves."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from olfgui.model.data.column_roles import RoleChoices


def add_table_options(verb: ArgumentParser) -> None:
    add = verb.add_argument_group("reading the file, where the guess is wrong").add_argument
    repeatable = {
        "--column": ("HEADING=ROLE", "what a column holds; the role other leaves it out"),
        "--answer": ("KEY=ANSWER", "settles a question that was asked about the file"),
    }
    for option, (form, text) in repeatable.items():
        add(option, action="append", default=[], type=name_and_value, metavar=form, help=text)
    add("--sheet")
    add("--header-row", type=int, metavar="N", help="counted from 1; 0 for none")
    add("--separator", help="one character, tab or space")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--encoding")


def table_choices(options: Namespace) -> RoleChoices:
    """What the options of `add_table_options` state."""
    from olfgui.model.data.column_roles import RoleChoices  # pandas is slow to import

    return RoleChoices(
        sheet=options.sheet,
        encoding=options.encoding,
        separator=options.separator,
        decimal=options.decimal,
        header_row=options.header_row,
        roles=tuple(options.column),
        answers=tuple(options.answer),
    )


def name_and_value(text: str) -> tuple[str, str]:
    name, _, value = text.rpartition("=")
    if not (name and value):
        raise ArgumentTypeError(f'{text} is not two words with "=" between them')
    return name, value
