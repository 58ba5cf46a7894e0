"""Sources that know a run beforehand and give it out by the clock: replay and the simulator."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from threading import Event

from olfgui.model.enose.importing import read_runs
from olfgui.model.enose.plan import Plan
from olfgui.model.enose.runs import Method, Run
from olfgui.model.enose.simulation import SEASON_START, Fault, simulated_run
from olfgui.model.enose.sources import TICK, Update, Updates, phase_at


@dataclass(frozen=True)
class Replay:
    """The runs keep their names and dates, so a replay adds to a project what an import would."""

    paths: Sequence[Path]
    speed: float = 1.0

    def __call__(self, plan: Plan, stop: Event) -> Updates:
        for run in read_runs(self.paths):
            measuring = Method(flush=0, zero=0, presampling=0, measurement=float(run.times[-1]))
            for update in _played(run, measuring, self.speed, stop):
                yield replace(update, from_file=True)
            if stop.is_set():
                return


@dataclass(frozen=True)
class Simulator:
    seed: int = 0
    speed: float = 1.0
    fault: Fault | None = None

    def __call__(self, plan: Plan, stop: Event) -> Updates:
        method = plan.method
        for place in count():
            if stop.is_set() or (info := plan.next(simulated=True)) is None:
                return
            made = simulated_run(
                info.sample,
                info.kind,
                method,
                self.seed,
                started=SEASON_START + timedelta(seconds=place),
                replicate=info.replicate,
                fault=self.fault,
            )
            info = replace(
                info,
                started=datetime.now() + timedelta(seconds=method.lead / self.speed),
                baselines=made.baselines,
                state="finished",
                origin=f"simulator, seed {self.seed}",
            )
            yield from _played(Run.of(info, made.times, made.ratios), method, self.speed, stop)


def _played(run: Run, method: Method, speed: float, stop: Event) -> Updates:
    begun = time.monotonic()
    while (elapsed := (time.monotonic() - begun) * speed) < method.cycle:
        phase, left = phase_at(method, elapsed)
        shown = int(run.times.searchsorted(elapsed - method.lead, "right"))
        part = replace(run, times=run.times[:shown], ratios=run.ratios[:shown], state="interrupted")
        yield Update(phase, left, part if shown else None)
        if stop.wait(min(TICK, (method.cycle - elapsed) / speed)):
            return
    yield Update("Measurement", 0, run, ended=True)
