"""One number for each sensor of each run: what maps, quality limits and drift charts start from."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models.features import incompleteness
from olfgui.model.enose.runs import Run, RunInfo, log_ratios
from olfgui.model.enose.storage import load_run
from olfgui.model.errors import InputError
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, silent
from olfgui.model.project import Project
from olfgui.model.stats.arrays import Bools, Floats

type ResponseKind = Literal["final", "peak", "window"]


@dataclass(frozen=True)
class ResponseChoice:
    kind: ResponseKind = "final"
    window: tuple[float, float] = (50.0, 60.0)
    """From and to, in seconds of the measurement, both included."""
    left_out: tuple[str, ...] = ()
    """Sensors, by name."""

    @property
    def text(self) -> str:
        if self.kind == "window":
            return f"mean from {self.window[0]:g} to {self.window[1]:g} s"
        return "final value" if self.kind == "final" else "peak"


FINAL_VALUES = ResponseChoice()


@dataclass(frozen=True, eq=False)
class Responses:
    runs: Sequence[RunSummary]
    sensors: tuple[str, ...]
    values: Floats
    """Runs × sensors, as G/G0 or as a table's levels."""
    choice: ResponseChoice = FINAL_VALUES
    notes: tuple[str, ...] = ()
    """What was left out."""

    @property
    def unit(self) -> str:
        return "level" if self.runs[0].has_levels else "G/G0"

    @property
    def logs(self) -> Floats:
        return np.arcsinh(self.values) if self.runs[0].has_levels else log_ratios(self.values)

    @property
    def flaws(self) -> list[str]:
        """For each run, why nothing may be learned from it, or nothing."""
        return [
            incompleteness(run)
            or "; ".join(f"{s} is {fault}" for s, fault in run.faults.items() if s in self.sensors)
            or ("its file is not assigned to a sample" if run.doubt else "")
            for run in self.runs
        ]

    @property
    def sound(self) -> Bools:
        return np.array([not flaw for flaw in self.flaws])


def instrument_of(run: RunInfo) -> object:
    """Equal for runs whose numbers can be compared."""
    return run.sensors, run.simulated, run.has_levels


def comparable_runs(runs: Sequence[RunSummary]) -> list[RunSummary]:
    """Those of the instrument with the most runs. Real runs come before simulated ones."""
    counts = Counter(map(instrument_of, [run for run in runs if not run.simulated] or runs))
    most = counts.most_common(1)[0][0] if counts else None
    return [run for run in runs if instrument_of(run) == most]


def project_responses(
    project: Project,
    runs: Sequence[RunSummary],
    choice: ResponseChoice = FINAL_VALUES,
    progress: Progress = silent,
) -> Responses:
    """The chosen number of each sensor for these stored runs, all of one instrument."""
    return responses_of(runs, lambda run: load_run(project, run.id), choice, progress)


def responses_of(
    runs: Sequence[RunSummary],
    readings: Callable[[RunSummary], Run],
    choice: ResponseChoice = FINAL_VALUES,
    progress: Progress = silent,
) -> Responses:
    """Runs that do not cover the time window are left out. Raises InputError if nothing is left."""
    columns = [at for at, name in enumerate(runs[0].sensors) if name not in choice.left_out]
    if not columns:
        raise InputError("Tick at least one sensor.")
    kept, rows, short = [], [], []
    for done, run in enumerate(runs):
        progress(done / len(runs), "Reading the runs")
        if (values := _response(readings(run), choice)) is None:
            short.append(run.name)
        else:
            kept.append(run)
            rows.append(values[columns])
    if not kept:
        raise InputError(f"No run has readings of its sample for the {choice.text}.")
    note = f"Left out {counted(len(short), 'run')} without readings in the time window"
    notes = (f"{note}: {listed(short, 3)}.",) if short else ()
    sensors = tuple(runs[0].sensors[at] for at in columns)
    return Responses(kept, sensors, np.array(rows), choice, notes)


def _response(run: Run, choice: ResponseChoice) -> Floats | None:
    if choice.kind != "window":
        return run.peaks if choice.kind == "peak" else run.finals
    start, end = sorted(choice.window)
    exposed, step = run.exposed_count, run.method.interval
    inside = np.abs(run.times[:exposed] - (start + end) / 2) <= (end - start + step) / 2
    # A run that ends within the window would give the mean of an earlier stretch.
    if not (run.method.has_curves and inside.any()) or run.times[-1] + step < end:
        return None
    return run.ratios[:exposed][inside].mean(axis=0)
