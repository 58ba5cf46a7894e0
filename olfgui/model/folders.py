"""Where olfgui keeps its own files. OLFGUI_HOME puts them all under one folder."""

import os
from pathlib import Path
from typing import Literal

import platformdirs


def user_folder(purpose: Literal["cache", "config", "data", "log"]) -> Path:
    home = os.environ.get("OLFGUI_HOME")
    if home:
        folder = Path(home, purpose)
    else:
        folder = getattr(platformdirs.PlatformDirs("olfgui", False), f"user_{purpose}_path")
    folder.mkdir(parents=True, exist_ok=True)
    return folder
