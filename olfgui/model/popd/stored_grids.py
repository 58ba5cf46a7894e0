"""The results of a search over CT × K as plain fields, for the project file."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from olfgui.model.popd.clustering import ClusteringSettings
from olfgui.model.popd.race import Grid
from olfgui.model.popd.usable import Usable


def grids_to_fields(grids: Sequence[Grid], table: Usable) -> dict[str, Any]:
    stored = [
        {
            "settings": asdict(grid.settings),
            "threshold": grid.threshold,
            "ks": grid.ks,
            "centers": grid.centers.tolist(),
            "counts": np.nan_to_num(grid.counts).tolist(),
            "splits": grid.splits.tolist(),
            "finished": grid.finished,
        }
        for grid in grids
    ]
    return {"table": _fingerprint(table), "grids": stored}


def grids_from(fields: Mapping[str, Any], table: Usable) -> list[Grid]:
    """None of them if they were worked out on other values, as before an exclusion."""
    if fields.get("table") != _fingerprint(table):
        return []
    return [
        Grid(
            ClusteringSettings(**stored["settings"]),
            stored["threshold"],
            tuple(stored["ks"]),
            np.array(stored["centers"]),
            np.where(np.array(stored["splits"]) > 0, stored["counts"], np.nan),
            np.array(stored["splits"]),
            stored["finished"],
        )
        for stored in fields["grids"]
    ]


def _fingerprint(table: Usable) -> str:
    # Single precision, since the last digits of a mean may differ on another computer.
    return hashlib.sha256(table.values.astype("<f4").tobytes()).hexdigest()
