"""Simulated projects, and a way to compare them that does not use the code under test."""

import shutil
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np

from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.edits import Edits
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.project import Project, Record


def small_dataset(name="Teas"):
    ratings = Ratings(
        "ratings",
        Factor(("thé vert", "=1+1"), np.array([0, 1, 0, 1])),
        ("smoky", "<b>sweet"),
        np.array([[1, 2.5], [3, np.nan], [432, 0.1], [4, 7]]),
        assessors=Factor(("A", "B"), np.array([0, 0, 1, 1])),
        replicates=Factor(("1",), np.zeros(4, dtype=np.int64)),
        smiles=("CCO", ""),
    )
    problems = (
        Problem("outlier", "432 is far from the rest.", "row 4, column C", 2, 0),
        Problem("similar names", "Alike.", axis="assessor", names=("A", "B")),
    )
    edits = Edits(
        cells=((2, 0, 4.32), (0, 1, None)),
        dropped_rows=frozenset({3}),
        merged=(("assessor", "B", "A"),),
        excluded=frozenset({("descriptor", "smoky")}),
    )
    return Dataset(name, Source("teas.csv", "ab12", demo=True), ratings, problems, edits)


def small_project():
    result = Record(
        {"threshold": 0.8, "primary": ["smoky"], "seed": None},
        {"r": np.array([[0.5, np.nan]]), "kept": np.array([True, False])},
    )
    records = {("vocabulary", "teas"): result, ("not yet invented", "x"): Record({"a": {"b": 1}})}
    return Project({"teas": small_dataset(), "more": small_dataset("More")}, "teas", records)


def numbered(project, number, size=400_000):
    """A change to several parts, each larger than SQLite's cache holds with the others."""
    for name in "abc":
        record = Record({"number": number}, {"filler": np.full(size, number)})
        project = project.with_record("numbered", name, record)
    return project


def described(value):
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if is_dataclass(value):
        return {field.name: described(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return [(key, described(item)) for key, item in value.items()]
    return value


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def first_release_project(folder):
    """Unpacks a project with every kind of record, and a run log, as commit b041dd4 wrote them.

    The data are invented. `expected.json` beside it has what that commit read. Never remake them.
    """
    shutil.unpack_archive(Path(__file__).with_name("first_release.zip"), folder)
    return folder / "lab.olfgui"
