"""The verbs and their options."""

from argparse import SUPPRESS, ArgumentParser
from typing import Any, NoReturn

from olfgui import __version__
from olfgui.cli.options import design, enose, predict, ratings, smell
from olfgui.model.errors import InputError

VERBS = {
    "inspect": ("show how a file is read, and what is wrong with it", ratings.for_inspect),
    "panel": ("check a panel: ANOVA per descriptor, and who needs training", ratings.for_panel),
    "popd": ("choose the descriptors that a panel still has to rate", ratings.for_popd),
    "complete": ("fill in the descriptors that a short ballot drops", ratings.for_complete),
    "network": ("show which odor words go together", ratings.for_network),
    "predict": ("predict how molecules smell, from structures or spectra", predict.add_options),
    "smell": ("predict how formulas smell", smell.add_options),
    "design": ("design a mixture that cancels or matches a smell", design.add_options),
    "enose": ("record e-nose runs, and learn from them", enose.add_options),
}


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
