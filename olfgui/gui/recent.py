"""The files that were used last."""

import json
from pathlib import Path

from olfgui.gui.widgets.dialogs import preferences

MOST = 10


def paths() -> list[Path]:
    try:
        return [Path(name) for name in json.loads(str(preferences().value("recent", "[]")))]
    except ValueError, TypeError:  # The preferences are damaged. The next file starts a new list.
        return []


def add(path: Path) -> None:
    newest, known = path.resolve(), paths()
    if known[:1] != [newest]:
        names = [str(each) for each in dict.fromkeys([newest, *known])]
        preferences().setValue("recent", json.dumps(names[:MOST]))


def last_project() -> Path | None:
    name = str(preferences().value("project", ""))
    return Path(name) if name else None


def set_last_project(path: Path | None) -> None:
    if path != last_project():
        preferences().setValue("project", str(path or ""))
