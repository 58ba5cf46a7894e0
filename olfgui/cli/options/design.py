"""The options of `olfgui design`."""

from argparse import ArgumentParser, ArgumentTypeError
from math import inf, ulp
from pathlib import Path

from olfgui.cli.options.values import number


def add_options(verb: ArgumentParser) -> None:
    goals = verb.add_subparsers(dest="goal", required=True)
    cancel = goals.add_parser("cancel", help="cancel several odors with one small set of materials")
    match = goals.add_parser("match", help="find the blend that is nearest to a profile")
    for goal in (cancel, match):
        _add_file(goal, "--palette", "P.csv", "a name × descriptor table of the materials")
    _add_file(cancel, "--odors", "O.csv", "a name × descriptor table of the odors")
    cancel.add_argument(
        "--mu", type=_from_zero, default=1.0, help="more uses fewer materials (default: 1)"
    )
    cancel.add_argument(
        "--whites", action="store_true", help="count any flat profile as cancelled (equation 3)"
    )
    _add_file(cancel, "--out", "W.csv", "the weights: material × odor")
    _add_file(match, "--target", "T.csv", "a table with one row: the profile to match")
    match.add_argument("--max-materials", type=_from_one, metavar="N", help="use at most N")
    _add_file(match, "--out", "W.csv", "each material's share of the smell")
    for goal in (cancel, match):
        goal.add_argument(
            "--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma, if in doubt"
        )


def _add_file(goal: ArgumentParser, option: str, name: str, text: str) -> None:
    goal.add_argument(option, type=Path, required=True, metavar=name, help=text)


def _from_zero(text: str) -> float:
    return number(text, -ulp(0), inf, "a number from 0 up")


def _from_one(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text} is not a whole number from 1 up")
    return int(text)
