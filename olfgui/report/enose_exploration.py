"""Maps, group means and PLS of e-nose runs, in words and tables."""

from collections.abc import Sequence

import numpy as np

from olfgui.model.enose.exploration import GroupMeans, PlsFit, ScoreMap
from olfgui.model.enose.models.features import method_difference
from olfgui.model.enose.responses import Responses
from olfgui.model.phrases import counted, listed
from olfgui.report.enose import run_columns
from olfgui.report.headline import Headline
from olfgui.report.table import Column, Table

FEW_PLS_SAMPLES = 10


def responses_table(responses: Responses, names: Sequence[str]) -> Table:
    values = _numbers(responses.sensors, responses.values, ".4f")
    return _table("Sensor values", responses, [*_runs(responses, names), *values])


def map_tables(responses: Responses, names: Sequence[str], found: ScoreMap) -> list[Table]:
    """The scores, the loadings and each axis's share."""
    axes = found.axis_names
    fitted = Column("Made the axes", ["yes" if each else "no" for each in found.fitted])
    scores = [*_runs(responses, names), fitted, *_numbers(axes, found.scores)]
    loadings = [Column("Sensor", responses.sensors), *_numbers(axes, found.loadings)]
    shares = [
        Column("Axis", axes[: len(found.explained)]),
        Column("Share of the variance", found.explained, ".1%"),
    ]
    titled = {"Scores": scores, "Loadings": loadings, "Axes": shares}
    return [_table(title, responses, columns) for title, columns in titled.items()]


def map_headline(responses: Responses, found: ScoreMap, x: int, y: int) -> Headline:
    shown = [axis for axis in dict.fromkeys((x, y)) if axis < len(found.explained)]
    names, runs = found.axis_names, counted(int(found.fitted.sum()), "run")
    axes = listed([names[axis] for axis in shown or [x]])
    verb, share = "shows" if len(shown) < 2 else "show", found.explained[shown].sum()
    strongest = np.argsort(-np.abs(found.loadings[:, x]))[:3]
    details = f"{names[x]} follows {listed([responses.sensors[at] for at in strongest])} most."
    if found.prefix == "PC":
        return Headline(f"{axes} {verb} {share:.0%} of the variation among {runs}.", details)
    few = found.fitted.sum() < 3 * len(responses.sensors)
    return Headline(
        f"{axes} {verb} {share:.0%} of the differences between the groups of {runs}.",
        f"{details} LDA is drawn to part the groups, so it is no test of them: Models gives one.",
        ["With fewer than 3 runs for each sensor, LDA parts even random groups." if few else ""],
    )


def means_table(responses: Responses, means: GroupMeans) -> Table:
    columns = [Column("Group", means.groups), Column("Runs", means.counts, "d")]
    for at, sensor in enumerate(responses.sensors):
        columns.append(Column(f"{sensor} mean", means.means[:, at], ".3f"))
        columns.append(Column(f"{sensor} SD", means.deviations[:, at], ".3f"))
    return _table("Group means", responses, columns)


def means_headline(responses: Responses, means: GroupMeans) -> Headline:
    """`means` are on the scale that is drawn."""
    text = f"The mean {responses.unit} of {counted(len(means.groups), 'group')}."
    repeated = means.counts > 1
    if len(means.groups) > 1 and repeated.any():
        within = np.sqrt((means.deviations[repeated] ** 2).mean(axis=0))
        order = np.argsort(-means.means.std(axis=0) / np.maximum(within, 1e-9))[:3]
        sensors = listed([responses.sensors[at] for at in order])
        text = f"The {len(means.groups)} groups differ most clearly on {sensors}."
    return Headline(text, "A line is a group's mean, and its band one standard deviation each way.")


def pls_tables(responses: Responses, fit: PlsFit) -> list[Table]:
    about = "For a rated run, by a fit that saw nothing of its sample"
    scores = [
        *run_columns(responses.runs),
        Column(f"{fit.target}, by the panel", fit.rated, ".2f"),
        Column(fit.target, fit.predicted, ".2f", predicted=True, about=about),
        *_numbers([f"Component {at + 1}" for at in range(fit.components)], fit.scores),
    ]
    weights = [Column("Sensor", responses.sensors), Column("Coefficient", fit.coefficients, ".3f")]
    figures = [
        Column("Samples", [fit.samples], "d"),
        Column("Components", [fit.components], "d"),
        Column("R², cross-validated", [fit.r2], ".3f"),
        Column("RMSE, cross-validated", [fit.rmse], ".3f"),
        Column("RMSE of the mean score", [fit.baseline_rmse], ".3f"),
    ]
    titled = {"Scores": scores, "Coefficients": weights, "Fit": figures}
    return [_table(title, responses, columns) for title, columns in titled.items()]


def pls_headline(fit: PlsFit) -> Headline:
    figures = f"R² {fit.r2:.2f} and RMSE {fit.rmse:.3g} on samples left out"
    verb = "predicts" if fit.r2 > 0.1 else "does not predict"
    few = f"{fit.samples} samples are too few to rely on: get {FEW_PLS_SAMPLES} or more."
    return Headline(
        f"PLS {verb} {fit.target}: {figures}.",
        f"Always giving the mean score has an RMSE of {fit.baseline_rmse:.3g}. "
        f"{counted(fit.samples, 'sample')}, {counted(fit.components, 'component')}. "
        "Whether it holds on another day is tested under Models.",
        [few if fit.samples < FEW_PLS_SAMPLES else ""],
    )


def response_warnings(responses: Responses, names: Sequence[str] = ()) -> list[str]:
    """What was left out, and what else than smell may part the groups in `names`."""
    runs, found = responses.runs, list(responses.notes)
    flawed = [f"{run.name} ({f})" for run, f in zip(runs, responses.flaws, strict=True) if f]
    if flawed:
        found.append(f"Nothing is learned from {listed(flawed, 3)}.")
    methods = dict.fromkeys(run.method for run in runs)
    if other := next(filter(None, (method_difference(m, runs[0].method) for m in methods)), ""):
        found.append(f"Some runs have {other}.")
    pairs = zip(runs, names, strict=False)
    visits = {(run.started.date(), name) for run, name in pairs if run.started and name}
    if len({day for day, _ in visits}) == len(visits) and len({name for _, name in visits}) > 1:
        found.append("No two groups share a day, so drift may be what parts them.")
    return found


def _runs(responses: Responses, names: Sequence[str]) -> list[Column]:
    return [*run_columns(responses.runs), Column("Group", names)]


def _numbers(titles: Sequence[str], values: np.ndarray, style: str = ".3f") -> list[Column]:
    return [Column(title, cells, style) for title, cells in zip(titles, values.T, strict=True)]


def _table(title: str, responses: Responses, columns: Sequence[Column]) -> Table:
    about = (
        ("Values", f"{responses.unit}, {responses.choice.text}"),
        ("Sensors", ", ".join(responses.sensors)),
    )
    return Table(title, columns, about, demo=responses.runs[0].simulated)
