"""The verbs and their options.

An option that names a file has one of the types in `paths`, which keeps outputs from doing harm.
"""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from math import inf, ulp
from typing import Any, NoReturn

from olfgui import __version__
from olfgui.cli.paths import (
    NETWORK_OUTPUT,
    TABLE_OUTPUT,
    VOCABULARY_OUTPUT,
    WORKBOOK_OUTPUT,
    DataName,
    InputPath,
    OutputPath,
)
from olfgui.cli.table_options import add_table_options, name_and_value
from olfgui.model.errors import InputError

DATA_HELP = "a file, a project, a Pyrfume folder, a catalogue name such as dravnieks, or demo"
RUNS_HELP = "a .nos file, a table of curves, a zip of tables, or a folder of these"


class _Parser(ArgumentParser):
    """Verbs and their own verbs inherit this class, so each takes --json."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        # No default here, or it would undo a --json given before the verb.
        self.add_argument(
            "--json", action="store_true", default=SUPPRESS, help="print one JSON object"
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def parser() -> ArgumentParser:
    top = _Parser("olfgui", description="Alone, or with files, olfgui opens its window.")
    top.add_argument("--version", action="version", version=f"olfgui {__version__}")
    top.set_defaults(json=False)
    verbs = top.add_subparsers(dest="verb", required=True)
    for name, (text, add_options) in VERBS.items():
        add_options(verbs.add_parser(name, help=text))
    return top


def _for_inspect(verb: ArgumentParser) -> None:
    _for_panel(verb, "+")
    verb.add_argument(
        "--files-are",
        choices=["replicates", "assessors", "conditions"],
        help="what several files are, where they rate the same samples",
    )
    verb.add_argument("--means", type=TABLE_OUTPUT, metavar="OUT.csv", help="write profiles")


def _for_panel(verb: ArgumentParser, count: str | None = None) -> None:
    _add_data(verb, count)
    verb.add_argument("--names", action="store_true", help="show assessors' names")


def _for_study(verb: ArgumentParser) -> None:
    _for_panel(verb)
    add = verb.add_argument
    add("--letters", choices=["tukey", "lsd"], default="tukey", help="the test of pairs")
    add("--control", metavar="PRODUCT", help="compare the other products with this one")
    for option, name, what in (
        ("--reference", "SAMPLE", "keep it out of every test, as an imaginary ideal is"),
        ("--not-reference", "SAMPLE", "test it as a product, whatever its name"),
        ("--exclude-session", "SESSION", "leave its ratings out"),
    ):
        add(option, action="append", default=[], metavar=name, help=f"{what}; repeatable")


def _for_plan(verb: ArgumentParser) -> None:
    add = verb.add_argument
    add("--products", required=True, metavar="A,B,C")
    add("--assessors", required=True, metavar="N", help="how many, or their names with commas")
    add("--replicates", type=_whole_number, default=1, metavar="N")
    add("--products-each", type=_whole_number, metavar="N", help="for incomplete blocks")
    add("--vocabulary", type=InputPath, metavar="V.json", help="gives descriptors and scale")
    add("--descriptors", default="", metavar="X,Y,Z")
    add("--scale", type=_number, nargs=2, metavar=("LOW", "HIGH"), help="default: 0 10")
    add("--seed", type=_whole_number, default=0)
    add("--out", type=WORKBOOK_OUTPUT, required=True, metavar="BALLOT.xlsx")
    add("--key", type=TABLE_OUTPUT, required=True, metavar="KEY.csv")
    add("--serving", type=TABLE_OUTPUT, metavar="OUT.xlsx", help="write the serving sheet")


def _for_complete(verb: ArgumentParser) -> None:
    verb.add_argument("vocabulary", type=InputPath, help="a file saved by popd --save")
    _add_data(verb)
    verb.add_argument("--out", type=TABLE_OUTPUT, required=True, metavar="FULL.csv")


def _for_popd(verb: ArgumentParser) -> None:
    _add_data(verb)
    add = verb.add_argument
    add(
        "--method",
        choices=["panel", "optimized", "clustering"],
        help="default: panel for assessors' ratings of few products, or else optimized",
    )
    add(
        "--threshold",
        type=_correlation,
        metavar="R",
        help="the lowest r of a dropped descriptor, for the other methods than panel; default: 0.8",
    )
    add(
        "--pool",
        type=DataName,
        action="append",
        metavar="DATA",
        help="another study on this ballot, or the liking of these products; repeatable",
    )
    add("--seed", type=_whole_number, default=0)
    add(
        "--save", type=VOCABULARY_OUTPUT, metavar="V.json", help="save the vocabulary, for complete"
    )
    add("--ballot", type=TABLE_OUTPUT, metavar="OUT.xlsx", help="write the short ballot")
    add = verb.add_argument_group("the panel method and the optimized method").add_argument
    add("--drop", type=_whole_number, metavar="N", help="the best N, whatever the threshold")
    add("--must-keep", action="append", metavar="NAME", help="repeatable")
    add("--must-drop", action="append", metavar="NAME", help="repeatable")
    add = verb.add_argument_group("the paper's method, --method clustering").add_argument
    add("--k", type=_whole_number, help="default: 41 for every 146 descriptors")
    add("--ct", type=_correlation, help="default: 0.65")
    add("--clusterer", choices=["kmeans", "gmm"])
    add("--regressor", choices=["elasticnet", "lasso", "ridge"])
    add("--find-best", nargs="?", const="one", choices=["one", "all"], help="search CT × K")


def _for_network(verb: ArgumentParser) -> None:
    _add_data(verb, "+")
    add = verb.add_argument
    add(
        "--out",
        type=NETWORK_OUTPUT,
        metavar="G.graphml",
        help="write the network: .graphml, .gexf or .csv",
    )
    add("--raw", action="store_true", help="take the words as they are written")
    add("--cut", type=_number, metavar="LEVEL", help="the lowest mean rating that counts as a tag")
    add("--weight", choices=["count", "association"], default="count", help="for communities")
    add("--resolution", type=_above_zero, default=1.0, help="higher gives smaller communities")
    add("--seed", type=_whole_number, default=0)
    add(
        "--language",
        type=DataName,
        metavar="TEXT",
        help="compare with a text file, or with brown (a download)",
    )
    add("--window", type=_whole_number, metavar="N", help="words of that text that count as near")


def _add_data(verb: ArgumentParser, count: str | None = None) -> None:
    verb.add_argument("data", nargs=count, type=DataName, help=DATA_HELP)
    _add_reading_options(verb)


def _for_predict(verb: ArgumentParser) -> None:
    add = verb.add_argument
    add("--train", dest="data", type=DataName, required=True, metavar="DATA", help=DATA_HELP)
    add(
        "--for",
        dest="table",
        type=DataName,
        required=True,
        metavar="TABLE",
        help="molecules or spectra",
    )
    roles = "what a column of TABLE holds: smiles, inchikey, cas, name, code or other (repeatable)"
    add(
        "--column",
        action="append",
        default=[],
        type=name_and_value,
        metavar="HEADING=ROLE",
        help=roles,
    )
    add("--out", type=TABLE_OUTPUT, required=True, metavar="OUT.csv", help="a CSV or .xlsx file")
    add(
        "--also",
        action="append",
        type=DataName,
        default=[],
        metavar="DATA",
        help="more tags (repeatable)",
    )
    spectra = "predict from mass spectra, matched by InChIKey (repeatable)"
    add("--spectra", action="append", default=[], type=InputPath, metavar="F.msp", help=spectra)
    methods = "default, nuclear-norm or mean; for spectra default, autoencoder, pls or mean"
    add("--method", default="default", metavar="NAME", help=methods)
    add("--seed", type=_whole_number, default=0)
    add("--details", action="store_true", help="add intervals, flags and measured values")
    _add_reading_options(verb)


def _for_materials(verb: ArgumentParser) -> None:
    add = verb.add_argument
    add("palette", type=InputPath, metavar="PALETTE", help="a table with a row for each bottle")
    add("--out", type=TABLE_OUTPUT, required=True, metavar="OUT.csv", help="what each one is")
    add_table_options(verb)


def _for_formula(verb: ArgumentParser) -> None:
    add = verb.add_argument
    add("formula", type=InputPath, metavar="FORMULA", help="a table of materials and amounts")
    add("--name", help="the formula, if the file holds several")
    add("--palette", type=InputPath, metavar="P", help="the bottles, with dilutions and prices")
    add("--limits", type=InputPath, action="append", default=[], metavar="L", help="repeatable")
    add("--complete", action="store_true", help="what the limits leave out is not limited")
    add("--category", default="", metavar="NAME", help="default: the strictest of all")
    add("--compositions", type=InputPath, metavar="C", help="the constituents of naturals")
    add("--product-share", type=_percentage, default=100, metavar="PERCENT", help="default: 100")
    add("--allergens", type=InputPath, metavar="A", help="the substances to declare")
    for option, default in (("--leave-on", 0.001), ("--rinse-off", 0.01)):
        text = f"an allergen is declared above this share of such a product; default: {default}"
        add(option, type=_percentage, metavar="PERCENT", help=text)
    add_table_options(verb)


def _for_smell(verb: ArgumentParser) -> None:
    add = verb.add_argument
    add(
        "formulas",
        type=InputPath,
        metavar="FORMULAS",
        help="a table with formula, smiles and amount",
    )
    add(
        "--out",
        type=TABLE_OUTPUT,
        required=True,
        metavar="OUT.csv",
        help="a profile for each formula",
    )
    add("--trials", type=InputPath, metavar="T.csv", help="rated formulas to learn from")
    add("--ratings", type=InputPath, metavar="R.csv", help="their ratings: formula × descriptor")
    add(
        "--equal-intensity",
        action="store_true",
        help="each substance of a formula smells equally strong, whatever its amount",
    )
    add(
        "--distances", type=TABLE_OUTPUT, metavar="D.csv", help="how unlike each two formulas smell"
    )
    add("--download", action="store_true", help="first fetch the public data that are missing")
    add_table_options(verb)


def _for_design(verb: ArgumentParser) -> None:
    goals = verb.add_subparsers(dest="goal", required=True)
    _add_bench_goals(goals)
    cancel = goals.add_parser("cancel", help="cancel several odors with one small set of materials")
    match = goals.add_parser("match", help="find the blend that is nearest to a profile")
    for goal in (cancel, match):
        _add_input(goal, "--palette", "P.csv", "a name × descriptor table of the materials")
    _add_input(cancel, "--odors", "O.csv", "a name × descriptor table of the odors")
    cancel.add_argument(
        "--mu", type=_from_zero, default=1.0, help="more uses fewer materials (default: 1)"
    )
    cancel.add_argument(
        "--whites", action="store_true", help="count any flat profile as cancelled (equation 3)"
    )
    cancel.add_argument(
        "--out",
        type=TABLE_OUTPUT,
        required=True,
        metavar="W.csv",
        help="the weights: material × odor",
    )
    _add_input(match, "--target", "T.csv", "a table with one row: the profile to match")
    match.add_argument("--max-materials", type=_from_one, metavar="N", help="use at most N")
    match.add_argument(
        "--out",
        type=TABLE_OUTPUT,
        required=True,
        metavar="W.csv",
        help="each material's share of the smell",
    )
    for goal in (cancel, match):
        goal.add_argument(
            "--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma, if in doubt"
        )


def _add_bench_goals(goals: Any) -> None:
    replace = goals.add_parser("replace", help="find a substitute for one material of a formula")
    cheapen = goals.add_parser("cheapen", help="lower a formula's cost and keep its smell")
    mask = goals.add_parser("mask", help="cover a malodor with a pleasant formula")
    for goal in (replace, cheapen, mask):
        _add_input(goal, "--palette", "P", "the bottles, with dilutions and prices")
    for goal in (replace, cheapen):
        _add_input(goal, "--formula", "F", "a table of materials and amounts")
        goal.add_argument("--name", help="the formula, if the file holds several")
        add_table_options(goal)
    replace.add_argument("--material", required=True, metavar="NAME", help="the one that has to go")
    cheapen.add_argument(
        "--saving", type=_percentage, required=True, metavar="PERCENT", help="of the cost"
    )
    mask.add_argument("--malodor", required=True, metavar="NAME", help="such as sweat or fish")
    mask.add_argument("--cost", type=_above_zero, metavar="PER_KG", help="the most it may cost")
    for goal in (cheapen, mask):
        text = "solvents apart; default: 8, or two more than a longer formula has"
        goal.add_argument("--max-materials", type=_from_one, metavar="N", help=text)
    for goal in (replace, cheapen, mask):
        add = goal.add_argument
        add("--limits", type=InputPath, action="append", default=[], metavar="L", help="repeatable")
        add("--category", default="", metavar="NAME", help="default: the strictest of all")
        add(
            "--product-share", type=_percentage, default=100, metavar="PERCENT", help="default: 100"
        )
        add("--any-dose", action="store_true", help="allow more or less than the usual doses")
        add("--out", type=TABLE_OUTPUT, required=True, metavar="OUT.csv", help="the proposal")
        goal.set_defaults(allergens=None, compositions=None, complete=False)


def _add_input(goal: ArgumentParser, option: str, name: str, text: str) -> None:
    goal.add_argument(option, type=InputPath, required=True, metavar=name, help=text)


def _from_zero(text: str) -> float:
    return _number(text, -ulp(0), inf, "a number from 0 up")


def _from_one(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text} is not a whole number from 1 up")
    return int(text)


def _for_enose(verb: ArgumentParser) -> None:
    verbs = verb.add_subparsers(dest="enose_verb", required=True)
    _for_record(verbs.add_parser("record", help="record from a source into a project"))
    export = verbs.add_parser("export", help="write every reading of a project as a table")
    export.add_argument("project", type=InputPath, metavar="PROJECT")
    export.add_argument("--out", type=TABLE_OUTPUT, required=True, metavar="OUT.csv")
    _add_enose_model_verbs(verbs)


def _for_record(verb: ArgumentParser) -> None:
    add = verb.add_argument
    sources = "a serial port, socket://HOST:PORT, a folder to follow, or simulator"
    add("--source", required=True, metavar="URL", help=sources)
    add("--project", type=InputPath, required=True, help="made if it does not exist")
    add("--seconds", type=_above_zero, required=True, metavar="N")
    add("--sample", default="Recording", help="the sample's name")
    add("--operator", default="")
    add("--seed", type=_whole_number, default=0, help="of the simulator")
    add = verb.add_argument_group("lines from a port or an address").add_argument
    add("--baud", type=_whole_number, default=9600)
    add("--columns", default="", metavar="LIST", help="the sensors' columns, such as 2-11")
    add("--values", choices=["ratio", "resistance", "conductance"], default="ratio")
    add("--start", default="", metavar="TEXT", help=r"sent on connecting; \r and \n end a line")
    add("--stop", default="", metavar="TEXT", help="sent at the end")


def _add_enose_model_verbs(verbs: Any) -> None:
    features = verbs.add_parser("features", help="write each run's peak and final values")
    add_table_options(features)
    add = features.add_argument
    add("paths", type=InputPath, nargs="+", metavar="PATH", help=RUNS_HELP)
    add("--out", type=TABLE_OUTPUT, required=True, metavar="OUT.csv")

    evaluate = verbs.add_parser("evaluate", help="find how well runs tell a label")
    _add_learning_options(evaluate)
    add = evaluate.add_argument
    add("--paper", action="store_true", help="also run the olive oil paper's pipeline")
    add("--sensors", action="store_true", help="also find the fewest sensors that do as well")

    train = verbs.add_parser("train", help="learn a label from runs, and save the model")
    _add_learning_options(train)
    train.add_argument("--out", type=OutputPath, required=True, metavar="MODEL")

    apply = verbs.add_parser("apply", help="give runs the verdicts of a saved model")
    add_table_options(apply)
    add = apply.add_argument
    add("model", type=InputPath, metavar="MODEL")
    add("paths", type=InputPath, nargs="+", metavar="DATA", help=f"{RUNS_HELP}; or a project")
    add("--known", type=InputPath, metavar="L.csv", help="names and labels of runs to update with")
    add("--save", type=OutputPath, metavar="MODEL", help="write the updated model")
    add("--reference", metavar="SAMPLE", help="the daily reference, if the model has none")
    add("--out", type=TABLE_OUTPUT, required=True, metavar="OUT.csv")


def _add_learning_options(verb: ArgumentParser) -> None:
    add_table_options(verb)
    add = verb.add_argument
    add("paths", type=InputPath, nargs="+", metavar="DATA", help=f"{RUNS_HELP}; or a project")
    add(
        "--labels",
        type=InputPath,
        metavar="L.csv",
        help="has a column of file names; not needed if the runs' table has the label",
    )
    add("--target", required=True, metavar="COLUMN", help="the label to predict")
    add("--group", default="", metavar="COLUMN", help="runs that share it stay in one fold")
    add(
        "--kind",
        choices=["auto", "number", "classes", "presence"],
        default="auto",
        help="what the label is; presence is whether a number is above 0",
    )
    add("--reference", metavar="SAMPLE", help="the sample that is measured daily to correct drift")
    add("--seed", type=_whole_number, default=0)


def _add_reading_options(verb: ArgumentParser) -> None:
    add = verb.add_argument_group("reading the file, where the guess is wrong").add_argument
    repeatable = {
        "--sample": "names the sample",
        "--assessor": "names the assessor; give a site first",
        "--descriptor": "is a descriptor",
        "--outcome": "judges the sample, as liking does",
        "--ignore": "is to be left out",
    }
    for option, role in repeatable.items():
        add(option, action="append", default=[], metavar="COLUMN", help=f"{role} (repeatable)")
    add("--replicate", metavar="COLUMN", help="names the replicate")
    add("--value", metavar="COLUMN", help="holds the numbers of a long table")
    add("--shape", choices=["wide", "long", "transposed", "tags"])
    add("--headers", metavar="ROLES", help="what headers name, such as assessor,descriptor")
    add("--scale", type=_number, nargs=2, metavar=("LOW", "HIGH"), help="other values do not count")
    add("--sheet")
    add("--header-row", type=_whole_number, metavar="N", help="counted from 1; 0 for none")
    add("--separator", help="one character, tab or space")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--encoding")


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


def _percentage(text: str) -> float:
    return _number(text.removesuffix("%"), 0, 100, "a percentage above 0 and up to 100")


def _correlation(text: str) -> float:
    return _number(text, 0, 1, "a number above 0 and up to 1")


VERBS = {
    "inspect": ("show how a file is read, and what is wrong with it", _for_inspect),
    "panel": ("check a panel: ANOVA per descriptor, and who needs training", _for_study),
    "plan": ("plan a study: serving orders, blind codes and a ballot", _for_plan),
    "popd": ("choose the descriptors that a panel still has to rate", _for_popd),
    "complete": ("fill in the descriptors that a short ballot drops", _for_complete),
    "network": ("show which odor words go together", _for_network),
    "predict": ("predict how molecules smell, from structures or spectra", _for_predict),
    "materials": ("say what each bottle of a palette is", _for_materials),
    "formula": ("describe a formula: its smell, use limits and allergens", _for_formula),
    "smell": ("predict how formulas smell", _for_smell),
    "design": (
        "replace a material, cheapen a formula, or mask, cancel or match a smell",
        _for_design,
    ),
    "enose": ("record e-nose runs, and learn from them", _for_enose),
}
