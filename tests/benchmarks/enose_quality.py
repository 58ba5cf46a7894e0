"""False alarms and catches of the quality limit at 5%, on runs that had no part in learning it.

python -m tests.benchmarks.enose_quality
"""

import os
import re
from dataclasses import replace
from pathlib import Path
from statistics import mode

import numpy as np

from olfgui.model.enose import read_runs
from olfgui.model.enose.health import run_summary
from olfgui.model.enose.quality import check_quality
from olfgui.model.enose.responses import responses_of
from olfgui.model.enose.simulation import olive_oil_season

DATA = Path(os.environ.get("OLFGUI_DATA", "")) / "enose"


def failed(runs, good, *groups):
    """For each group, whether each of its judged runs failed."""
    by_id = {run.id: run for run in runs}
    responses = responses_of([run_summary(run) for run in runs], lambda run: by_id[run.id])
    check = check_quality(responses, [run.id for run in good])
    outcomes = dict(zip(by_id, check.outcomes, strict=True))
    return [
        [outcomes[run.id] == "fail" for run in group if outcomes[run.id] != "not judged"]
        for group in groups
    ]


def show(title, trials):
    alarms, caught = (np.concatenate(each) for each in zip(*trials, strict=True))
    print(
        f"{title}: {alarms.mean():.1%} of {len(alarms)} good runs failed, "
        f"and {caught.mean():.1%} of {len(caught)} others"
    )


def oils():
    for seed in range(10):
        season = olive_oil_season(seed, oils=96, days=12)
        samples = [run for run in season.runs if run.kind == "sample"]
        clean = [run for run in samples if float(season.labels["defect"][run.id]) == 0]
        good = [run for run in clean if run.started < samples[len(samples) // 2].started]
        later = [run for run in clean if run not in good]
        yield failed(season.runs, good, later, [run for run in samples if run not in clean])


def fruit(runs, split):
    for name in sorted({Path(run.origin).parent.name for run in runs}):
        own = [run for run in runs if Path(run.origin).parent.name == name]
        method = mode(run.method for run in own)
        good, held_out = split([run for run in own if run.method == method])
        if len(good) >= 10:
            yield failed(runs, good, held_out, [run for run in runs if run not in own])


def wines():
    runs = read_runs([DATA / "wine"])
    runs = [replace(run, sample=re.sub(r"_R\d+.*", "", run.name)) for run in runs]
    for grade in ("HQ", "LQ"):
        own = [run for run in runs if run.name.startswith(grade)]
        for bottle in sorted({run.sample for run in own}):
            held_out = [run for run in own if run.sample == bottle]
            good = [run for run in own if run not in held_out]
            yield failed(runs, good, held_out, [run for run in runs if run not in own])


if __name__ == "__main__":
    show("Simulated oils, six later days", oils())
    show("Wine, another bottle", wines())
    pen3 = sorted(read_runs([DATA / "pen3-fruit"]), key=lambda run: run.started)
    show("Fruit, every other run", fruit(pen3, lambda own: (own[::2], own[1::2])))
    show("Fruit, the later half", fruit(pen3, lambda r: (r[: len(r) // 2], r[len(r) // 2 :])))
