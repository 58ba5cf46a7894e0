"""The options of the verbs that analyze a panel's ratings or words."""

from argparse import ArgumentParser
from pathlib import Path

from olfgui.cli.options.values import (
    DATA_HELP,
    above_zero,
    add_reading_options,
    correlation,
    number,
    whole_number,
)


def for_inspect(verb: ArgumentParser) -> None:
    for_panel(verb)
    verb.add_argument("--means", type=Path, metavar="OUT.csv", help="write profiles")


def for_panel(verb: ArgumentParser) -> None:
    _add_data(verb)
    verb.add_argument("--names", action="store_true", help="show assessors' names")


def for_complete(verb: ArgumentParser) -> None:
    verb.add_argument("vocabulary", type=Path, help="a file saved by popd --save")
    _add_data(verb)
    verb.add_argument("--out", type=Path, required=True, metavar="FULL.csv")


def for_popd(verb: ArgumentParser) -> None:
    _add_data(verb)
    add = verb.add_argument
    add("--method", choices=["optimized", "clustering"], default="optimized")
    add("--threshold", type=correlation, default=0.8, metavar="R", help="default: 0.8")
    add("--seed", type=whole_number, default=0)
    add("--save", type=Path, metavar="V.json", help="save the vocabulary, for complete")
    add("--ballot", type=Path, metavar="OUT.xlsx", help="write the short ballot")
    add = verb.add_argument_group("the optimized method").add_argument
    add("--drop", type=whole_number, metavar="N", help="the best N, whatever the threshold")
    add("--must-keep", action="append", metavar="NAME", help="repeatable")
    add("--must-drop", action="append", metavar="NAME", help="repeatable")
    add = verb.add_argument_group("the paper's method, --method clustering").add_argument
    add("--k", type=whole_number, help="default: 41 for every 146 descriptors")
    add("--ct", type=correlation, help="default: 0.65")
    add("--clusterer", choices=["kmeans", "gmm"])
    add("--regressor", choices=["elasticnet", "lasso", "ridge"])
    add("--find-best", nargs="?", const="one", choices=["one", "all"], help="search CT × K")


def for_network(verb: ArgumentParser) -> None:
    _add_data(verb, "+")
    add = verb.add_argument
    add("--out", type=Path, metavar="G.graphml", help="write the network: .graphml, .gexf or .csv")
    add("--raw", action="store_true", help="take the words as they are written")
    add("--cut", type=number, metavar="LEVEL", help="the lowest mean rating that counts as a tag")
    add("--weight", choices=["count", "association"], default="count", help="for communities")
    add("--resolution", type=above_zero, default=1.0, help="higher gives smaller communities")
    add("--seed", type=whole_number, default=0)
    add("--language", metavar="TEXT", help="compare with a text file, or with brown (a download)")
    add("--window", type=whole_number, metavar="N", help="words of that text that count as near")


def _add_data(verb: ArgumentParser, count: str | None = None) -> None:
    verb.add_argument("data", nargs=count, help=DATA_HELP)
    add_reading_options(verb)
