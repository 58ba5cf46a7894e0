"""Pass or fail, and the sensors' drift, in words and tables."""

from collections.abc import Collection, Sequence

import numpy as np

from olfgui.model.enose.drift_chart import DriftChart
from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.quality import MIN_DAYS, QualityCheck
from olfgui.model.phrases import counted, listed
from olfgui.report.enose import run_columns, run_title
from olfgui.report.headline import Headline
from olfgui.report.table import Column, Table

GOOD = "Good"


def quality_table(
    runs: Sequence[RunSummary], good: Collection[str], check: QualityCheck | None
) -> Table:
    ticks = ["yes" if run.id in good else "no" for run in runs]
    name, *described = run_columns(runs)
    columns = [name, Column(GOOD, ticks, about="The limit is learned from the ticked runs")]
    about: tuple[tuple[str, str], ...] = ()
    if check:
        places = {run.id: row for row, run in enumerate(check.responses.runs)}
        rows = [places[run.id] for run in runs]
        columns += [
            Column("Result", [check.outcomes[row] for row in rows]),
            Column(
                "Distance", check.scores[rows], ".2f", about="From the good runs. 1 is the limit."
            ),
            Column("Because of", [check.reasons[row] for row in rows]),
        ]
        about = (
            ("False alarms allowed", f"{check.false_alarms:.0%}"),
            ("Sensors", ", ".join(check.responses.sensors)),
        )
    return Table("Quality", columns + described, about, demo=runs[0].simulated)


def deviations_table(check: QualityCheck) -> Table:
    runs, pairs = (
        check.responses.runs,
        zip(check.responses.sensors, check.deviations.T, strict=True),
    )
    columns = [*run_columns(runs), *(Column(sensor, cells, "+.1f") for sensor, cells in pairs)]
    return Table("Standard deviations from good", columns, demo=runs[0].simulated)


def outcome_text(check: QualityCheck, row: int) -> str:
    reason = check.reasons[row]
    return f"{check.outcomes[row]} ({reason})" if reason else check.outcomes[row]


def quality_headline(check: QualityCheck) -> Headline:
    from scipy.stats import binom

    runs, good = check.responses.runs, int(check.good.sum())
    others = [row for row, run in enumerate(runs) if run.kind == "sample" and not check.good[row]]
    outcomes = [check.outcomes[row] for row in others]
    text = f"The limit is learned from {good} good runs. New runs will pass or fail by it."
    if others:
        skipped = outcomes.count("not judged")
        text = (
            f"Of {counted(len(others), 'run')}, {outcomes.count('pass')} passed and "
            f"{outcomes.count('fail')} failed"
            + (f", with {skipped} not judged" if skipped else "")
            + f". The latest, {run_title(runs[others[-1]])}: {outcome_text(check, others[-1])}."
        )
    warnings = []
    if check.strays:
        strays = listed([run_title(run) for run in check.strays], 4)
        warnings.append(
            f"Far from the other good runs: {strays}. Untick what was a mishap, or tick more "
            "good runs if they do vary so much."
        )
    if binom.sf(check.good_failed - 1, good, check.false_alarms) < 0.05:
        warnings.append("More good runs fail than should. See whether they are all good and alike.")
    if check.unit != "days" and any(run.started for run in runs):
        warnings.append(
            f"The good runs are from fewer than {MIN_DAYS} days, so later good runs may fail "
            "far more often than stated."
        )
    return Headline(
        text,
        f"The limit is set for {check.false_alarms:.0%} false alarms. With whole {check.unit} left "
        f"out in turn, {check.good_failed} of {good} good runs failed "
        f"({check.good_failed / good:.0%}).",
        warnings,
    )


def drift_table(chart: DriftChart, title: str, *, demo: bool) -> Table:
    """Each sensor's change on each day."""
    changes = zip(chart.sensors, (chart.gains - 1).T, strict=True)
    columns = [Column("Day", [str(day) for day in chart.days])]
    if chart.tolerance:
        columns.append(Column("Beyond the limit", [", ".join(chart.beyond(d)) for d in chart.days]))
    columns += [Column(sensor, cells, "+.0%") for sensor, cells in changes]
    about = (("Compared with", ", ".join(map(str, chart.calibration))),)
    return Table(title, columns, about, demo=demo)


def drift_headline(chart: DriftChart, reference: str, runs: Sequence[RunSummary]) -> Headline:
    """`runs` are all those of the instrument."""
    latest, (low, high) = chart.days[-1], chart.limits
    details = (
        f"The response to {reference} may change by {low - 1:+.0%} to {high - 1:+.0%} from that of "
        f"{listed([str(day) for day in chart.calibration])}."
    )
    unchecked = {run.started.date() for run in runs if run.started and run.started.date() > latest}
    overdue = f"Measure {reference}: the runs of {counted(len(unchecked), 'later day')} lack it."
    warnings = [overdue if unchecked else ""]
    if moved := chart.beyond(latest):
        changes = listed([f"{sensor} {gain - 1:+.0%}" for sensor, gain in moved.items()], 4)
        advice = (
            "Measure a fresh portion of the reference first. If it agrees, measure known samples "
            "again, renew your models and good runs, and press Recalibrated."
        )
        return Headline(f"Recalibrate: {changes} on {latest}.", f"{details} {advice}", warnings)
    if latest in chart.calibration:
        return Headline(f"Measure {reference} on another day to see the drift.", details, warnings)
    text = f"No need to recalibrate as of {latest}."
    if due := chart.forecast():
        text += f" At its present rate, {due[0]} reaches the limit around {due[1]}."
    return Headline(text, details, warnings)


def baseline_headline(chart: DriftChart) -> Headline:
    at = int(np.abs(np.log(chart.gains[-1])).argmax())
    change = f"{chart.gains[-1, at] - 1:+.0%} from {chart.days[0]} to {chart.days[-1]}"
    return Headline(
        f"In clean air, the resistance of {chart.sensors[at]} has moved most: {change}."
        if len(chart.days) > 1
        else "Measure on another day to see the drift.",
        "G/G0 takes out most of this. Only a daily reference sample says when to recalibrate.",
    )
