"""One measurement of one sample, and the method that it followed."""

import hashlib
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Literal
from uuid import uuid4

import numpy as np

from olfgui.model.stats.arrays import Floats

PEN3_SENSORS = ("W1C", "W5S", "W3C", "W6S", "W5C", "W1S", "W1W", "W2S", "W2W", "W3S")
LONGEST_PHASE = 3600
"""In seconds. The run in progress is the only one that is held in memory."""
Kind = Literal["sample", "blank", "reference"]
State = Literal["finished", "interrupted"]


@dataclass(frozen=True)
class Method:
    """The phases of one cycle, in seconds. Only the measurement phase is stored."""

    name: str = ""
    flush: float = 120.0
    zero: float = 10.0
    presampling: float = 5.0
    measurement: float = 120.0
    interval: float = 1.0
    """Seconds between readings."""
    flow: float | None = None
    """Through the chamber, in ml/min, where it is known."""

    @property
    def lead(self) -> float:
        """Seconds from the start of a cycle to its measurement phase."""
        return self.flush + self.zero + self.presampling

    @property
    def cycle(self) -> float:
        return self.lead + self.measurement


@dataclass(frozen=True, eq=False, kw_only=True)
class RunInfo:
    """All that is known of a run but its readings. The field names are part of the project file."""

    id: str = field(default_factory=lambda: uuid4().hex)
    """Never changes. A file's run gets the same one whatever the file is called."""
    name: str
    """The file's name, or the sample's with its replicate."""
    sample: str
    """Shared by replicates. The user can change it."""
    replicate: int = 1
    kind: Kind = "sample"
    started: datetime | None = None
    """By the lab's clock. None for a table of curves that does not say."""
    sensors: tuple[str, ...] = PEN3_SENSORS
    method: Method = Method()
    operator: str = ""
    notes: str = ""
    baselines: tuple[float, ...] = ()
    """Each sensor's resistance in clean air, where the source gives it."""
    gaps: tuple[tuple[float, float], ...] = ()
    """From and to, in the run's seconds, where the source was away or lines were unreadable."""
    garbled: int = 0
    """Lines that were no reading."""
    state: State = "finished"
    simulated: bool = False
    origin: str = ""
    """The file's path, or the source's address."""
    content_hash: str = ""
    queued_as: str = ""
    """The id of its entry in the queue."""
    warnings: tuple[str, ...] = ()
    """Doubts from the time of reading or recording, as sentences."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(RunInfo):
    times: Floats
    """Seconds since the measurement phase began."""
    ratios: Floats
    """Readings × sensors, as G/G0: 1 is the baseline."""

    @staticmethod
    def of(info: RunInfo, times: Floats, ratios: Floats) -> Run:
        known = {member.name: getattr(info, member.name) for member in fields(RunInfo)}
        return Run(**known, times=times, ratios=ratios)

    @property
    def peaks(self) -> Floats:
        """Each sensor's value farthest from 1 on a log scale. Some sensors fall below 1."""
        distance = np.nan_to_num(np.abs(log_ratios(self.ratios)))
        return self.ratios[distance.argmax(axis=0), np.arange(len(self.sensors))]


def log_ratios(ratios: Floats) -> Floats:
    """Finite even for a dead sensor, which can read 0."""
    return np.log(np.maximum(ratios, 1e-6))


def content_hash(ratios: Floats) -> str:
    return hashlib.sha256(np.ascontiguousarray(ratios, "<f8").data).hexdigest()
