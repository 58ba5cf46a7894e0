"""What the Measure page remembers in the project. The field names are part of its file."""

import platform
from dataclasses import dataclass
from pathlib import Path

from olfgui.model.enose.runs import Method
from olfgui.model.enose.simulation import Fault
from olfgui.model.enose.sources import Source
from olfgui.model.enose.sources.folder import Folder
from olfgui.model.enose.sources.playback import Replay, Simulator
from olfgui.model.enose.sources.stream import Stream, Values
from olfgui.model.enose.storage import stored_methods
from olfgui.model.errors import InputError
from olfgui.model.project import Project, Record
from olfgui.model.project.settings import stored_settings, with_settings

KIND, NAME = "enose setup", "measure"
FOLLOWING = KIND, "following"
STANDARD = Method("Standard")


@dataclass(frozen=True)
class Setup:
    source: str = "simulator"
    method: str = STANDARD.name
    operator: str = ""
    folder: str = ""
    address: str = ""
    baud: int = 9600
    columns: str = ""
    values: Values = "ratio"
    start: str = ""
    stop: str = ""
    replayed: tuple[str, ...] = ()
    speed: int = 20
    seed: int = 0
    fault: Fault | None = None

    @property
    def needs_queue(self) -> bool:
        return self.source in ("lines", "simulator")

    def as_source(self, *, resumed: bool = False) -> Source:
        if self.source == "folder" and self.folder:
            return Folder(Path(self.folder), resumed=resumed)
        if self.source == "lines" and self.address:
            return Stream(self.address, self.baud, self.columns, self.values, self.start, self.stop)
        if self.source == "replay" and self.replayed:
            return Replay([Path(name) for name in self.replayed], self.speed)
        if self.source == "simulator":
            return Simulator(self.seed, self.speed, self.fault)
        missing = {"folder": "the folder that WinMuster saves to", "lines": "a port or an address"}
        raise InputError(f"First choose {missing.get(self.source, 'the files to replay')}.")


def stored_setup(project: Project) -> Setup:
    return stored_settings(Setup, project, KIND, NAME)


def with_setup(project: Project, setup: Setup) -> Project:
    return with_settings(project, KIND, setup, NAME)


def was_following(project: Project) -> bool:
    """Whether this computer followed the project's folder, and nobody pressed Stop."""
    setup, record = stored_setup(project), project.records.get(FOLLOWING, Record())
    return setup.source == "folder" and record.fields == _following(setup.folder).fields


def with_following(project: Project, folder: str | None) -> Project:
    if folder is None:
        return project.without_record(*FOLLOWING)
    return project.with_record(*FOLLOWING, _following(folder))


def _following(folder: str) -> Record:
    # A colleague who opens the project elsewhere must not start following too.
    return Record({"folder": folder, "computer": platform.node()})


def methods(project: Project) -> dict[str, Method]:
    return {STANDARD.name: STANDARD} | stored_methods(project)


def chosen_method(project: Project) -> Method:
    return methods(project).get(stored_setup(project).method, STANDARD)
