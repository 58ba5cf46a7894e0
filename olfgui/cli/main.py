"""Running a verb: its output, its progress and its exit status."""

import io
import json
import math
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from olfgui.cli.options import VERBS, parser
from olfgui.cli.paths import check_outputs
from olfgui.model.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130


def is_command(arguments: Sequence[str]) -> bool:
    """A word that names no file is taken for a mistyped verb, and gets the list of verbs."""
    if not arguments:
        return False
    first = arguments[0]
    if first in VERBS or first.startswith("-"):
        return True
    from olfgui.model.data.catalogue import catalogue

    return first.isalpha() and not Path(first).exists() and first not in {*catalogue(), "demo"}


def run(arguments: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        options = parser().parse_args(arguments)
        check_outputs(options)
        # Each verb loads only the libraries that it needs.
        verb = import_module(f"olfgui.cli.{options.verb}")
        fields, text = verb.run(options, _show_progress)
    except InputError as error:
        _clear_progress()
        print("olfgui:", " ".join(str(error).splitlines()), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    _clear_progress()
    try:
        print(json.dumps(_as_json(fields)) if options.json else text, flush=True)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _show_progress(fraction: float, activity: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{fraction:4.0%} {activity:<70.70}", end="", file=sys.stderr, flush=True)


def _clear_progress() -> None:
    if sys.stderr.isatty():
        print("\r" + " " * 75 + "\r", end="", file=sys.stderr, flush=True)


def _as_json(value: Any) -> Any:
    """JSON has no NaN or infinity: they become null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
