"""The options of `olfgui enose features` and `olfgui enose evaluate`."""

from pathlib import Path
from typing import Any

from olfgui.cli.options.values import whole_number

RUNS_HELP = "a .nos file, a table of curves, a zip of tables, or a folder of these"


def add_verbs(verbs: Any) -> None:
    add = verbs.add_parser("features", help="write each run's peak and final values").add_argument
    add("paths", type=Path, nargs="+", metavar="PATH", help=RUNS_HELP)
    add("--out", type=Path, required=True, metavar="OUT.csv")

    add = verbs.add_parser("evaluate", help="find how well runs tell a label").add_argument
    add("paths", type=Path, nargs="+", metavar="FOLDER", help=RUNS_HELP)
    add("--labels", type=Path, required=True, metavar="L.csv", help="has a column of file names")
    add("--target", required=True, metavar="COLUMN", help="the label to predict")
    add("--group", default="", metavar="COLUMN", help="runs that share it stay in one fold")
    add(
        "--kind",
        choices=["auto", "number", "classes", "presence"],
        default="auto",
        help="what the label is; presence is whether a number is above 0",
    )
    add("--reference", metavar="SAMPLE", help="the sample that is measured daily to correct drift")
    add("--paper", action="store_true", help="also run the olive oil paper's pipeline")
    add("--sensors", action="store_true", help="also find the fewest sensors that do as well")
    add("--seed", type=whole_number, default=0)
