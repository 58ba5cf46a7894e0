"""The options of `olfgui smell`."""

from argparse import ArgumentParser
from pathlib import Path


def add_options(verb: ArgumentParser) -> None:
    add = verb.add_argument
    add("formulas", type=Path, metavar="FORMULAS", help="a table with formula, smiles and amount")
    add("--out", type=Path, required=True, metavar="OUT.csv", help="a profile for each formula")
    add(
        "--equal-intensity",
        action="store_true",
        help="each substance of a formula smells equally strong, whatever its amount",
    )
    add("--distances", type=Path, metavar="D.csv", help="how unlike each two formulas smell")
    add("--download", action="store_true", help="first fetch the public data that are missing")
    add = verb.add_argument_group("reading the file, where the guess is wrong").add_argument
    add("--sheet")
    add("--separator", help="one character, tab or space")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--encoding")
