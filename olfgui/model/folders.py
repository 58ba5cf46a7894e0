"""Where olfgui keeps its own files. OLFGUI_HOME puts them all under one folder."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

import platformdirs


def user_folder(purpose: Literal["cache", "config", "data", "log"]) -> Path:
    """Never raises: the folder may be missing, full or read-only, which shows on writing to it."""
    if home := os.environ.get("OLFGUI_HOME"):
        folder = Path(home, purpose)
    else:
        try:
            folder = getattr(platformdirs.PlatformDirs("olfgui", False), f"user_{purpose}_path")
        except RuntimeError:  # An account with no home folder.
            return Path(os.devnull, purpose)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder
