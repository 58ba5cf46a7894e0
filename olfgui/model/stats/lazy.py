"""SciPy's distribution functions, for modules that the window imports at start-up."""

from importlib import import_module
from typing import Any


def special() -> Any:
    return import_module("scipy.special")
