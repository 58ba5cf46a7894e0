"""Kinds of value, and the options for reading a file, that several verbs take."""

from argparse import ArgumentParser, ArgumentTypeError
from math import inf

DATA_HELP = "a file, a project, a Pyrfume folder, a catalogue name such as dravnieks, or demo"


def add_reading_options(verb: ArgumentParser) -> None:
    add = verb.add_argument_group("reading the file, where the guess is wrong").add_argument
    repeatable = {
        "--sample": "names the sample",
        "--assessor": "names the assessor; give a site first",
        "--descriptor": "is a descriptor",
        "--ignore": "is to be left out",
    }
    for option, role in repeatable.items():
        add(option, action="append", default=[], metavar="COLUMN", help=f"{role} (repeatable)")
    add("--replicate", metavar="COLUMN", help="names the replicate")
    add("--value", metavar="COLUMN", help="holds the numbers of a long table")
    add("--shape", choices=["wide", "long", "transposed", "tags"])
    add("--sheet")
    add("--header-row", type=whole_number, metavar="N", help="counted from 1; 0 for none")
    add("--separator", help="one character, tab or space")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--encoding")


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text} is not a whole number from 0 up")
    return int(text)


def number(text: str, above: float = -inf, up_to: float = inf, wanted: str = "a number") -> float:
    try:
        if above < (value := float(text.replace(",", "."))) <= up_to and value < inf:
            return value
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text} is not {wanted}")


def above_zero(text: str) -> float:
    return number(text, 0, inf, "a number above 0")


def correlation(text: str) -> float:
    return number(text, 0, 1, "a number above 0 and up to 1")
