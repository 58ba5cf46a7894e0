"""The verbs and their options."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from math import inf
from pathlib import Path
from typing import NoReturn

from olfgui import __version__
from olfgui.model.errors import InputError

VERBS = {
    "inspect": "show how a file is read, and what is wrong with it",
    "panel": "check a panel: ANOVA per descriptor, and who needs training",
    "popd": "choose the descriptors that a panel still has to rate",
    "complete": "fill in the dropped descriptors for ratings made on a short ballot",
    "network": "show which odor words go together",
}
DATA_HELP = "a file, a project, a Pyrfume folder, a catalogue name such as dravnieks, or demo"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def parser() -> ArgumentParser:
    top = _Parser("olfgui", description="Alone, or with files, olfgui opens its window.")
    top.add_argument("--version", action="version", version=f"olfgui {__version__}")
    json_help = "print one JSON object"
    top.add_argument("--json", action="store_true", help=json_help)
    subparsers = top.add_subparsers(dest="verb", required=True)
    verbs = {name: subparsers.add_parser(name, help=text) for name, text in VERBS.items()}
    verbs["complete"].add_argument("vocabulary", type=Path, help="a file saved by popd --save")
    for name, verb in verbs.items():
        verb.add_argument("data", nargs="+" if name == "network" else None, help=DATA_HELP)
        # No default here, or it would undo a --json given before the verb.
        verb.add_argument("--json", action="store_true", default=SUPPRESS, help=json_help)
        _add_reading_options(verb)
    for name in ("inspect", "panel"):
        verbs[name].add_argument("--names", action="store_true", help="show assessors' names")
    verbs["inspect"].add_argument("--means", type=Path, metavar="OUT.csv", help="write profiles")
    verbs["complete"].add_argument("--out", type=Path, required=True, metavar="FULL.csv")
    _add_popd_options(verbs["popd"])
    _add_network_options(verbs["network"])
    return top


def _add_reading_options(verb: ArgumentParser) -> None:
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
    add("--header-row", type=_whole_number, metavar="N", help="counted from 1; 0 for none")
    add("--separator", help="one character, tab or space")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--encoding")


def _add_popd_options(verb: ArgumentParser) -> None:
    add = verb.add_argument
    add("--method", choices=["optimized", "clustering"], default="optimized")
    add("--threshold", type=_correlation, default=0.8, metavar="R", help="default: 0.8")
    add("--seed", type=_whole_number, default=0)
    add("--save", type=Path, metavar="V.json", help="save the vocabulary, for complete")
    add("--ballot", type=Path, metavar="OUT.xlsx", help="write the short ballot")
    add = verb.add_argument_group("the optimized method").add_argument
    add("--drop", type=_whole_number, metavar="N", help="the best N, whatever the threshold")
    add("--must-keep", action="append", metavar="NAME", help="repeatable")
    add("--must-drop", action="append", metavar="NAME", help="repeatable")
    add = verb.add_argument_group("the paper's method, --method clustering").add_argument
    add("--k", type=_whole_number, help="default: 41 for every 146 descriptors")
    add("--ct", type=_correlation, help="default: 0.65")
    add("--clusterer", choices=["kmeans", "gmm"])
    add("--regressor", choices=["elasticnet", "lasso", "ridge"])
    add("--find-best", nargs="?", const="one", choices=["one", "all"], help="search CT × K")


def _add_network_options(verb: ArgumentParser) -> None:
    add = verb.add_argument
    add("--out", type=Path, metavar="G.graphml", help="write the network: .graphml, .gexf or .csv")
    add("--raw", action="store_true", help="take the words as they are written")
    add("--cut", type=_number, metavar="LEVEL", help="the lowest mean rating that counts as a tag")
    add("--weight", choices=["count", "association"], default="count", help="for communities")
    add("--resolution", type=_above_zero, default=1.0, help="higher gives smaller communities")
    add("--seed", type=_whole_number, default=0)
    add("--language", metavar="TEXT", help="compare with a text file, or with brown (a download)")
    add("--window", type=_whole_number, metavar="N", help="words of that text that count as near")


def _whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text} is not a whole number from 0 up")
    return int(text)


def _number(text: str, above: float = -inf, up_to: float = inf, wanted: str = "a number") -> float:
    try:
        if above < (value := float(text.replace(",", "."))) <= up_to and value < inf:
            return value
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text} is not {wanted}")


def _above_zero(text: str) -> float:
    return _number(text, 0, inf, "a number above 0")


def _correlation(text: str) -> float:
    return _number(text, 0, 1, "a number above 0 and up to 1")
