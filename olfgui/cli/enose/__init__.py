"""`olfgui enose`, which has a module for each of its own verbs."""

from argparse import Namespace
from importlib import import_module
from typing import Any

from olfgui.model.progress import Progress


def run(options: Namespace, progress: Progress) -> tuple[dict[str, Any], str]:
    return import_module(f"{__name__}.{options.enose_verb}").run(options, progress)
