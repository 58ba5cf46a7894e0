"""A simulated PEN3 and a season of simulated olive oils. No figure from them says anything of
real oils: they show the program at work, and give its models a question with a known answer.
"""

import zlib
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, get_args

import numpy as np

from olfgui.model.enose.runs import PEN3_SENSORS, MeasurementMethod, Run, RunKind, content_hash
from olfgui.model.stats.arrays import Floats

type SimulatedFault = Literal["flat", "noisy", "saturated", "not recovered"]
SIMULATED_FAULTS: tuple[SimulatedFault, ...] = get_args(SimulatedFault.__value__)
DEFAULT_METHOD = MeasurementMethod()
DEMO_ORIGIN = "simulator"
"""The origin of the demo's runs. Those of the Measure page's simulator name their seed too."""
SEASON_START = datetime(2024, 11, 4, 9)
FRUITY_SENSOR, DEFECT_SENSOR, POOR_SENSOR, FAULTY_SENSOR = "W5S", "W3S", "W6S", "W1S"
PANEL_ERROR = 0.25
"""The standard deviation of the simulated panel's intensity around the oil's own."""

# A row per cause and a column per sensor. Each cause multiplies the response, by e to this power.
# fmt: off
_TYPICAL =    np.array([0.50, 6.00, 0.60, .002, 0.55, 1.80, 0.60, 1.20, 0.90, 0.25])
_PER_FRUITY = np.array([0.01, 0.30, 0.01, 0.00, 0.01, 0.02, 0.04, 0.02, 0.04, 0.00])
_PER_DEFECT = np.array([0.01, 0.00, 0.01, 0.00, 0.01, 0.03, 0.04, 0.03, 0.05, 0.15])
_DIRECTION =  np.array([  -1,    1,   -1,    1,   -1,    1,    1,    1,    1,    1])
_RISE =       np.array([ 7.0,  5.0,  6.0, 15.0,  6.0,  9.0, 40.0, 14.0, 45.0, 10.0])
_FADING =     np.array([0.05, 0.35, 0.05, 0.00, 0.03, 0.15, 0.00, 0.05, 0.00, 0.10])
_NOISE =      np.array([ 1.0,  0.8,  1.4,  2.0,  0.5,  0.4,  0.3,  0.5,  0.4,  0.5]) / 1000
_BASELINES =  np.array([3200, 2900,  820,  6.4,  170,   93,  8.7,   99,  5.7,  164]) * 1000
# fmt: on
_FADING_SECONDS, _RECOVERY_SECONDS = 90.0, 18.0


@dataclass(frozen=True)
class SimulatedOil:
    fruity: float
    defect: float


@dataclass(frozen=True, eq=False)
class SimulatedSeason:
    runs: list[Run]
    labels: dict[str, dict[str, str]]
    """What the simulated panel said: "fruity" and "defect", each by the id of the run."""


def oil_named(sample: str, seed: int = 0) -> SimulatedOil:
    """The known answer. Half of all oils have a defect, and those are less fruity."""
    rng = _seeded_rng(seed, "oil", sample)
    if rng.random() < 0.5:
        return SimulatedOil(float(np.clip(rng.normal(4.1, 0.8), 2.2, 6)), 0.0)
    return SimulatedOil(float(np.clip(rng.normal(2.5, 0.6), 1, 4)), float(rng.uniform(2, 3.4)))


def simulated_run(
    sample: str,
    kind: RunKind = "sample",
    method: MeasurementMethod = DEFAULT_METHOD,
    seed: int = 0,
    *,
    started: datetime = SEASON_START,
    replicate: int = 1,
    fault: SimulatedFault | None = None,
    drift: float = 0.06,
    recovery: float = 0.0,
) -> Run:
    """A made-up run in G/G0. The sample's name decides the oil, and the day the sensors' drift.

    `drift` is the relative change of sensitivity between days. `recovery` adds so many seconds of
    the flush that follows, which a stored run does not have.
    """
    rng = _seeded_rng(seed, sample, replicate, started.isoformat())
    today = _seeded_rng(seed, started.date()).normal(size=(2, len(PEN3_SENSORS)))
    response = _response(sample, kind, seed) * np.exp(drift * today[0])
    response *= np.exp(rng.normal(0, 0.02) + rng.normal(0, 0.01, len(response)))
    readings = max(round((method.measurement + recovery) / method.interval), 1)
    times = np.arange(readings, dtype=np.float64) * method.interval
    exposed = np.minimum(times, method.measurement)[:, None]
    rise, fading = (_RISE, _FADING) * np.exp(rng.normal(0, 0.08, (2, len(response))))
    shape = -np.expm1(-exposed / rise) * (1 + fading * np.expm1(-exposed / _FADING_SECONDS))
    shape *= np.exp((exposed - times[:, None]) / _RECOVERY_SECONDS)
    logs = _DIRECTION * np.log1p(response * shape) + rng.normal(size=shape.shape) * _NOISE
    ratios = _with_fault(np.exp(logs), times, fault, rng).round(4)
    return Run(
        id=rng.bytes(16).hex(),
        name=f"{sample} #{replicate}",
        sample=sample,
        replicate=replicate,
        kind=kind,
        started=started,
        method=method,
        baselines=tuple((_BASELINES * np.exp(drift * today[1] / 3)).round().tolist()),
        simulated=True,
        origin=DEMO_ORIGIN,
        content_hash=content_hash(ratios),
        times=times,
        ratios=ratios,
    )


def olive_oil_season(
    seed: int = 0, oils: int = 42, replicates: int = 2, days: int = 7, drift: float = 0.06
) -> SimulatedSeason:
    """Made-up `runs`, and a panel's `labels` for them: fruity and defect intensities from 0 to 10.

    The oils are measured in order, with a week between days. Each day opens with its reference.
    """
    runs: list[Run] = []
    labels: dict[str, dict[str, str]] = {"fruity": {}, "defect": {}}
    for day, numbers in enumerate(np.array_split(np.arange(1, oils + 1), days)):
        queue: list[tuple[str, RunKind, int]] = [("Reference oil", "reference", r) for r in (1, 2)]
        queue += [(f"Oil {n:02}", "sample", r + 1) for n in numbers for r in range(replicates)]
        for place, (sample, kind, replicate) in enumerate(queue):
            started = SEASON_START + timedelta(weeks=day, seconds=place * DEFAULT_METHOD.cycle)
            run = simulated_run(
                sample,
                kind,
                DEFAULT_METHOD,
                seed,
                started=started,
                replicate=replicate,
                drift=drift,
            )
            runs.append(run)
            if kind == "sample":
                oil = oil_named(sample, seed)
                rated = oil.fruity + _seeded_rng(seed, "panel", sample).normal(0, PANEL_ERROR)
                labels["fruity"][run.id] = f"{rated:.1f}"
                labels["defect"][run.id] = f"{oil.defect:.1f}"
    return SimulatedSeason(runs, labels)


def _seeded_rng(seed: int, *keys: object) -> np.random.Generator:
    return np.random.default_rng([seed, *(zlib.crc32(str(each).encode()) for each in keys)])


def _response(sample: str, kind: RunKind, seed: int) -> Floats:
    """Each sensor's change of conductance, or of resistance for those that fall, at its height."""
    if kind == "blank":
        return _TYPICAL * 0.005
    oil = oil_named(sample, seed)
    own = _seeded_rng(seed, "aroma", sample).normal(size=len(_TYPICAL) + 1)
    unrelated = 0.05 * own[0] + 0.06 * own[1:]
    return _TYPICAL * np.exp(_PER_FRUITY * (oil.fruity - 3) + _PER_DEFECT * oil.defect + unrelated)


def _with_fault(
    ratios: Floats, times: Floats, fault: SimulatedFault | None, rng: np.random.Generator
) -> Floats:
    curve = ratios[:, PEN3_SENSORS.index(FAULTY_SENSOR)]
    if fault == "flat":
        curve[:] = 1.0
    elif fault == "noisy":
        curve *= np.exp(rng.normal(0, 0.25, len(curve)))
    elif fault == "saturated":
        curve[:] = np.minimum(curve**6, (curve**6).max() * 0.6)
    elif fault == "not recovered":
        ratios *= np.exp(_DIRECTION * np.log1p(_TYPICAL / 2 * np.exp(-times[:, None] / 60)))
    return ratios
