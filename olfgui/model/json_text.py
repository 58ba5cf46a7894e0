"""JSON of any size, without keeping the interpreter from the window for long."""

import json
from typing import Any

import numpy as np

ITEMS_AT_ONCE = 200


def json_text(value: Any, *, ensure_ascii: bool = True) -> str:
    """The text that `json.dumps` gives, made a piece at a time. numpy's numbers count as plain."""
    encode = json.JSONEncoder(ensure_ascii=ensure_ascii, default=_python_number).encode

    def text(part: Any) -> str:
        if isinstance(part, dict) and all(isinstance(key, str) for key in part):
            return "{" + ", ".join(f"{encode(key)}: {text(part[key])}" for key in part) + "}"
        if isinstance(part, list | tuple) and len(part) > ITEMS_AT_ONCE:
            pieces = (part[at : at + ITEMS_AT_ONCE] for at in range(0, len(part), ITEMS_AT_ONCE))
            return "[" + ", ".join(encode(piece)[1:-1] for piece in pieces) + "]"
        return encode(part)

    return text(value)


def _python_number(value: object) -> object:
    if isinstance(value, np.integer | np.floating | np.bool_):
        return value.item()
    raise TypeError(f"a record's fields cannot hold a {type(value).__name__}")
