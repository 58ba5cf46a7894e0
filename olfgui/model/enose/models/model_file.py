"""A model as a file of its own, for other projects and for the command line."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from olfgui.model.enose.models.training import EnoseModel
from olfgui.model.errors import InputError
from olfgui.model.files import write_text
from olfgui.model.json_text import json_text
from olfgui.model.project.codec import Arrays, decode, encode

FORMAT, FORMAT_VERSION, MODEL_SUFFIX = "olfgui e-nose model", 1, ".olfmodel"
MAX_BYTES = 500 * 10**6


def save_model(path: Path, model: EnoseModel) -> None:
    """Write the model as JSON, with all that its verdicts and updates need."""
    arrays: Arrays = {}
    fields = encode(EnoseModel, model, arrays)
    lists = {name: np.where(np.isnan(a), None, a).tolist() for name, a in arrays.items()}  # type: ignore[call-overload]
    content = {"model": fields, "arrays": lists}
    header = {"format": FORMAT, "version": FORMAT_VERSION, "sha256": _checksum(content)}
    write_text(path, [json_text(header | content), "\n"])


def load_model(path: Path) -> EnoseModel:
    """The model that was saved to `path`. Raises InputError, which says what is wrong."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: is past the limit of {MAX_BYTES // 10**6} MB.")
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is no e-nose model saved by olfgui, or is cut short.") from error
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise InputError(f"{path}: is no e-nose model saved by olfgui.")
    if isinstance(version := stored.get("version"), int | float) and version > FORMAT_VERSION:
        raise InputError(f"{path}: was saved by a newer olfgui. Update the program to open it.")
    content: dict[str, Any] = {key: stored.get(key) for key in ("model", "arrays")}
    if stored.get("sha256") != _checksum(content):
        raise InputError(f"{path}: the model is damaged or was edited. Save it again.")
    arrays = {name: np.array(values, float) for name, values in content["arrays"].items()}
    return decode(EnoseModel, content["model"], str(path), arrays)


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json_text(content).encode()).hexdigest()
