"""One measurement of one sample, and the method that it followed."""

import hashlib
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Literal
from uuid import uuid4

import numpy as np

from olfgui.model.stats.arrays import Bools, Floats

PEN3_SENSORS = ("W1C", "W5S", "W3C", "W6S", "W5C", "W1S", "W1W", "W2S", "W2W", "W3S")
MAX_PHASE_SECONDS = 3600
"""In seconds. The run in progress is the only one that is held in memory."""
MAX_DRAWN_READINGS, MAX_SCANNED_READINGS = 400, 30_000
type RunKind = Literal["sample", "blank", "reference"]
type RunState = Literal["finished", "interrupted"]
type ValueKind = Literal["ratio", "resistance", "conductance"]
"""What an instrument's numbers are."""
RUN_KINDS: tuple[RunKind, ...] = ("sample", "blank", "reference")


@dataclass(frozen=True)
class MeasurementMethod:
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
    kind: RunKind = "sample"
    started: datetime | None = None
    """By the lab's clock. None for a table of curves that does not say."""
    sensors: tuple[str, ...] = PEN3_SENSORS
    method: MeasurementMethod = MeasurementMethod()
    operator: str = ""
    notes: str = ""
    baselines: tuple[float, ...] = ()
    """Each sensor's resistance in clean air, where the source gives it."""
    gaps: tuple[tuple[float, float], ...] = ()
    """From and to, in the run's seconds, where the source was away or lines were unreadable."""
    garbled: int = 0
    """Lines that were no reading."""
    state: RunState = "finished"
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
    """One measurement of one sample, with its readings."""

    times: Floats
    """Seconds since the measurement phase began."""
    ratios: Floats
    """Readings × sensors, as G/G0: 1 is the baseline."""

    @staticmethod
    def from_info(info: RunInfo, times: Floats, ratios: Floats) -> Run:
        known = {member.name: getattr(info, member.name) for member in fields(RunInfo)}
        return Run(**known, times=times, ratios=ratios)

    @property
    def peaks(self) -> Floats:
        """Each sensor's value farthest from 1 on a log scale. Some sensors fall below 1."""
        distance = np.nan_to_num(np.abs(log_ratios(self.ratios)))
        return self.ratios[distance.argmax(axis=0), np.arange(len(self.sensors))]

    @property
    def after_gap(self) -> Bools:
        """For each reading, whether a gap comes before it."""
        marks = np.zeros(len(self.times) + 1, dtype=bool)
        marks[self.times.searchsorted([(start + end) / 2 for start, end in self.gaps])] = True
        return marks[:-1]


def log_ratios(ratios: Floats) -> Floats:
    """Finite even for a dead sensor, which can read 0."""
    return np.log(np.maximum(ratios, 1e-6))


def content_hash(ratios: Floats) -> str:
    return hashlib.sha256(np.ascontiguousarray(ratios, "<f8").data).hexdigest()


def downsampled(run: Run) -> Run:
    """Few enough readings to draw many times a second. A gap is NaN.

    Each stretch gives its lowest and highest value, so spikes still show.
    """
    stride = len(run.times) // MAX_SCANNED_READINGS + 1
    times, ratios = run.times[::stride], run.ratios[::stride]
    if len(times) > MAX_DRAWN_READINGS:
        # A power of two keeps the stretches in place while the run grows.
        length = 2 ** int(np.ceil(np.log2(2 * len(times) / MAX_DRAWN_READINGS)))
        starts = np.arange(0, len(times), length)
        ends = np.minimum(starts + length, len(times)) - 1
        low, high = np.minimum.reduceat(ratios, starts), np.maximum.reduceat(ratios, starts)
        rising = ratios[ends] >= ratios[starts]
        pairs = np.stack([np.where(rising, low, high), np.where(rising, high, low)], axis=1)
        times = times[np.column_stack([starts, ends]).ravel()]
        ratios = pairs.reshape(len(times), -1)
    middles = [(start + end) / 2 for start, end in run.gaps[:MAX_DRAWN_READINGS]]
    at = times.searchsorted(middles)
    return replace(
        run, times=np.insert(times, at, middles), ratios=np.insert(ratios, at, np.nan, 0)
    )
