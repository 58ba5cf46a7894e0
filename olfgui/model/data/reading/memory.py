"""Remembering the user's choices for the next file with the same header."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

from olfgui.model.data.reading.choices import ALL_SHEETS, NO_CHOICES, Choices
from olfgui.model.data.reading.document import Document
from olfgui.model.data.reading.header import find_header
from olfgui.model.errors import InputError
from olfgui.model.files import replacing
from olfgui.model.folders import user_folder


def remember_choices(document: Document, choices: Choices) -> None:
    """Keep the choices for documents with this one's header."""
    if file := _file_for(document):
        file.parent.mkdir(exist_ok=True)
        with replacing(file) as draft:
            draft.write_text(json.dumps(asdict(choices)), encoding="utf-8")


def recall_choices(document: Document) -> Choices:
    """What was last remembered for a document with this header, or no choices."""
    if not (file := _file_for(document)):
        return NO_CHOICES
    try:
        stored = json.loads(file.read_text(encoding="utf-8"))
        stored |= {key: tuple(value) for key, value in stored.items() if isinstance(value, list)}
        choices = Choices(**stored)
    except OSError, ValueError, TypeError, AttributeError:
        return NO_CHOICES
    known = choices.sheet in document.sheets or (
        choices.sheet == ALL_SHEETS and document.like_sheets
    )
    return choices if known else replace(choices, sheet=None)


def _file_for(document: Document) -> Path | None:
    """Named after the header as it is found with no choices, which is all that a new file has."""
    try:
        grid = document.grid(NO_CHOICES)
        header, first = find_header(grid.head)
    except InputError:
        return None
    cells = len(grid.head[first]) if header is None else grid.head[header]
    layout = json.dumps([cells, header, grid.separator, grid.encoding])
    return user_folder("config") / "layouts" / f"{hashlib.sha256(layout.encode()).hexdigest()}.json"
