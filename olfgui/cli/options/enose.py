"""The options of `olfgui enose`."""

from argparse import ArgumentParser
from pathlib import Path

from olfgui.cli.options import enose_models
from olfgui.cli.options.values import above_zero, whole_number


def add_options(verb: ArgumentParser) -> None:
    verbs = verb.add_subparsers(dest="enose_verb", required=True)
    _for_record(verbs.add_parser("record", help="record from a source into a project"))
    export = verbs.add_parser("export", help="write every reading of a project as a table")
    export.add_argument("project", type=Path, metavar="PROJECT")
    export.add_argument("--out", type=Path, required=True, metavar="OUT.csv")
    enose_models.add_verbs(verbs)


def _for_record(verb: ArgumentParser) -> None:
    add = verb.add_argument
    sources = "a serial port, socket://HOST:PORT, a folder to follow, or simulator"
    add("--source", required=True, metavar="URL", help=sources)
    add("--project", type=Path, required=True, help="made if it does not exist")
    add("--seconds", type=above_zero, required=True, metavar="N")
    add("--sample", default="Recording", help="the sample's name")
    add("--operator", default="")
    add("--seed", type=whole_number, default=0, help="of the simulator")
    add = verb.add_argument_group("lines from a port or an address").add_argument
    add("--baud", type=whole_number, default=9600)
    add("--columns", default="", metavar="LIST", help="the sensors' columns, such as 2-11")
    add("--values", choices=["ratio", "resistance", "conductance"], default="ratio")
    add("--start", default="", metavar="TEXT", help=r"sent on connecting; \r and \n end a line")
    add("--stop", default="", metavar="TEXT", help="sent at the end")
