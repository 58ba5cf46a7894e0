"""One measurement of one sample, and the method that it followed."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Literal
from uuid import uuid4

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Bools, Floats

PEN3_SENSORS = ("W1C", "W5S", "W3C", "W6S", "W5C", "W1S", "W1W", "W2S", "W2W", "W3S")
MAX_PHASE_SECONDS = 3600
"""The run in progress is the only one that is held in memory."""
MAX_DRAWN_READINGS, MAX_SCANNED_READINGS = 400, 30_000
COLLAPSE, STEADY_READINGS = 0.025, 10
"""A pulled sample: this share of the response is lost in one reading, after so many steady ones."""
type RunKind = Literal["sample", "blank", "reference"]
type RunState = Literal["finished", "interrupted"]
type ValueKind = Literal["ratio", "resistance", "conductance"]
"""What an instrument's numbers are."""
type TableValues = ValueKind | Literal["level"]
RUN_KINDS: tuple[RunKind, ...] = ("sample", "blank", "reference")
TABLE_VALUES: dict[TableValues, str] = {
    "ratio": "ratios, G/G0",
    "level": "levels, used as they are",
    "resistance": "resistances, turned into G/G0",
    "conductance": "conductances, turned into G/G0",
}
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xls", ".ods")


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

    @property
    def has_curves(self) -> bool:
        return self not in (ONE_READING, PEAK_AND_FINAL)


# What stands for the method of a table with a row per sample.
ONE_READING = MeasurementMethod("one value for each sensor", 0, 0, 0, 0)
PEAK_AND_FINAL = MeasurementMethod("peak and final values", 0, 0, 0, 0)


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
    """Each sensor's resistance in clean air, where the source gives it. Or its first level."""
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
    doubt: str = ""
    """Why its file was given no name from the queue, until the user says which sample it is."""
    warnings: tuple[str, ...] = ()
    """Doubts from the time of reading or recording, as sentences."""
    table_values: TableValues | None = None
    """What the numbers in its table are taken for. None if it is from no table."""

    @property
    def has_levels(self) -> bool:
        """Whether its readings are the table's own numbers, and not G/G0."""
        return self.table_values == "level"


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(RunInfo):
    """One measurement of one sample, with its readings."""

    times: Floats
    """Seconds since the measurement phase began."""
    ratios: Floats
    """Readings × sensors, as G/G0: 1 is the baseline. If it `has_levels`, as in its table."""

    @staticmethod
    def from_info(info: RunInfo, times: Floats, ratios: Floats) -> Run:
        known = {member.name: getattr(info, member.name) for member in fields(RunInfo)}
        return Run(**known, times=times, ratios=ratios)

    @property
    def peaks(self) -> Floats:
        """Each sensor's value farthest from its baseline on a log scale. Some sensors fall."""
        if not self.method.has_curves:
            return self.ratios[0]
        baseline = self.log_scaled(np.array(self.baselines)) if self.has_levels else 0
        distance = np.nan_to_num(np.abs(self.log_scaled(self.ratios) - baseline))
        return self.ratios[distance.argmax(axis=0), np.arange(len(self.sensors))]

    @property
    def exposed_count(self) -> int:
        """How many readings were taken before the sample was pulled. All, if it never was."""
        # Raw logs of other noses hold the recovery on purpose, and must all be read alike.
        if len(self.times) < 2 * STEADY_READINGS or self.table_values not in (None, "ratio"):
            return len(self.times)
        logs = self.log_scaled(self.ratios)
        return _readings_before_collapse(np.abs(logs - logs[0]).sum(axis=1))

    @property
    def finals(self) -> Floats:
        """Each sensor's last reading of the sample."""
        return self.ratios[self.exposed_count - 1]

    def log_scaled(self, values: Floats) -> Floats:
        """Levels can be 0 or negative, so theirs is the logarithm that is linear around 0."""
        return np.arcsinh(values) if self.has_levels else log_ratios(values)

    @property
    def after_gap(self) -> Bools:
        """For each reading, whether a gap comes before it."""
        marks = np.zeros(len(self.times) + 1, dtype=bool)
        marks[self.times.searchsorted([(start + end) / 2 for start, end in self.gaps])] = True
        return marks[:-1]


@dataclass(frozen=True, eq=False)
class Measurements:
    """What files hold: runs and, from tables, texts by a column's heading and then a run's id."""

    runs: list[Run]
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    names: dict[str, dict[str, str]] = field(default_factory=dict)
    """The columns that name runs and samples."""
    notes: tuple[str, ...] = ()
    """Rows and columns that were left out."""


def _readings_before_collapse(response: Floats) -> int:
    """Without the sample, the array's summed response drops at once, and does not come back."""
    drops = -np.diff(response)
    candidates = np.flatnonzero(drops > COLLAPSE * response.max())
    for at in candidates[candidates >= max(len(response) // 4, STEADY_READINGS)].tolist():
        usual = np.median(np.abs(drops[at - STEADY_READINGS : at]))
        stays_down = response[at + 1 :].max() < response[at] - drops[at] / 2
        if drops[at] > 8 * usual and stays_down:
            # The fastest sensors begin to fall a reading or two before the rest.
            onset = at
            while onset > at - 2 and drops[onset - 1] > max(3 * usual, drops[at] / 20):
                onset -= 1
            return onset + 1
    return len(response)


def with_table_values(run: Run, values: TableValues) -> Run:
    """The run with its table's numbers taken for `values`. Raises InputError if they cannot be.

    Resistances and conductances are set against the first 2% of their readings.
    """
    numbers = run.ratios
    if run.table_values == "resistance":
        numbers = np.divide(run.baselines, numbers, out=np.zeros_like(numbers), where=numbers > 0)
    elif run.table_values == "conductance":
        numbers = numbers / np.array(run.baselines)
    start = np.median(numbers[: max(len(numbers) // 50, 1)], axis=0)
    if values != "level" and (numbers < 0).any():
        raise InputError(f"{run.name} has negative values, which can only be levels.")
    if values in ("resistance", "conductance") and not (run.method.has_curves and start.all()):
        raise InputError(f"{run.name} has no reading in clean air to set its {values}s against.")
    if values == "resistance":
        numbers = np.divide(start, numbers, out=np.zeros_like(numbers), where=numbers > 0)
    elif values == "conductance":
        numbers, start = numbers / start, 1 / start
    baselines = tuple(start.tolist()) if values != "ratio" and run.method.has_curves else ()
    return replace(run, ratios=numbers, baselines=baselines, table_values=values)


def is_near_baseline(ratios: Sequence[float] | Floats) -> bool:
    """Whether most sensors of one reading are near 1."""
    return bool(np.median(np.abs(np.subtract(ratios, 1))) < 0.15)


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
