"""A run in a project's logbook, from its first reading until the project is saved with it."""

import json
from dataclasses import fields

import numpy as np

from olfgui.model.enose.runs import Run, RunInfo
from olfgui.model.enose.storage import as_fields, from_fields, with_runs
from olfgui.model.errors import InputError
from olfgui.model.project import Project, ProjectFile
from olfgui.model.project.logbook import Logbook

_INFO, _ROWS = b"I", b"R"


class RunLog:
    def __init__(self, logbook: Logbook) -> None:
        self._logbook = logbook
        self._info: dict[str, object] = {}
        self._count = 0

    def write(self, run: Run) -> None:
        """Whatever is new in `run`. Its state comes last, so "finished" implies every reading."""
        info = {member.name: getattr(run, member.name) for member in fields(RunInfo)}
        if info["id"] != self._info.get("id"):
            self._count = 0
            self._describe(info | {"state": "interrupted"})
        if len(run.times) > self._count:
            rows = np.column_stack([run.times[self._count :], run.ratios[self._count :]])
            self._logbook.append(run.id, _ROWS + rows.astype("<f8").tobytes())
            self._count = len(run.times)
        if info != self._info:
            self._describe(info)

    def _describe(self, info: dict) -> None:
        text = json.dumps(as_fields(RunInfo(**info)))
        self._logbook.append(info["id"], _INFO + text.encode())
        self._info = info


def recovered(file: ProjectFile) -> Project:
    """The file's project, with the runs that a crash kept from being saved in it."""
    project = file.project
    saved = {name for _, name in project.records}
    try:
        for name, entries in file.logbook.left_behind():
            rows = b"".join(entry[1:] for entry in entries if entry.startswith(_ROWS))
            if rows and name not in saved:
                last = [entry for entry in entries if entry.startswith(_INFO)][-1]
                info = RunInfo(**from_fields(json.loads(last[1:])))
                table = np.frombuffer(rows, "<f8").reshape(-1, 1 + len(info.sensors))
                project = with_runs(project, [Run.of(info, table[:, 0], table[:, 1:])])
            elif not file.read_only and (entries or name in saved):
                file.logbook.drop([name])
    except (OSError, ValueError, TypeError, LookupError) as error:
        file.close()
        raise InputError(
            f"{file.path}: the unsaved runs beside it, {file.path.name}-run-…, cannot be read: "
            f"{error}. Move them away to open the project without them."
        ) from error
    return project
