"""Looking at runs without a model: PCA, LDA, group means, and PLS against panel scores."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models.study import Labels, LabelTarget, named_samples, read_target
from olfgui.model.enose.responses import FINAL_VALUES, ResponseChoice, Responses
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.project.codec import SettingsKind
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.pca import principal_components
from olfgui.model.text import name_key

type ExploreMethod = Literal["pca", "lda", "radar", "pls"]
BY_SAMPLE, BY_SERIES, BY_DAY, LABEL_PREFIX = "sample", "series", "day", "label:"
LAST_NUMBER = re.compile(r"[\s_#(-]{0,3}\d{1,6}\)?$")
MAX_GROUPS, MAX_AXES, MAX_PLS_COMPONENTS = 24, 10, 8
MIN_PLS_SAMPLES, PLS_FOLDS = 4, 10
ELLIPSE_RADIUS = np.sqrt(-2 * np.log(0.05))
"""In standard deviations: 95% of a normal distribution in a plane."""


@dataclass(frozen=True)
class ExploreSettings:
    method: ExploreMethod = "pca"
    grouping: str = ""
    """One of `groupings`. Empty for the likeliest."""
    target: str = ""
    """The label with the panel's scores."""
    response: ResponseChoice = FINAL_VALUES
    logarithms: bool = True
    standardized: bool = True
    x_axis: int = 0
    y_axis: int = 1
    ellipses: bool = True


EXPLORE_SETTINGS = SettingsKind("enose explore settings", ExploreSettings, "explore")

# Groups


def groupings(runs: Sequence[RunSummary], labels: Labels) -> dict[str, str]:
    """The ways of grouping these runs, with their titles. Those with replicates come first."""
    titles = {LABEL_PREFIX + name: name for name in labels} | {BY_SAMPLE: "Sample"}

    def is_poor(grouping: str) -> bool:
        sizes = Counter(filter(None, group_names(runs, labels, grouping)))
        return not 2 <= len(sizes) <= min(MAX_GROUPS, sizes.total() / 2)

    if is_poor(BY_SAMPLE) and not is_poor(BY_SERIES):
        titles[BY_SERIES] = "Name without its number"
    if any(run.started for run in runs):
        titles[BY_DAY] = "Day"
    return {grouping: titles[grouping] for grouping in sorted(titles, key=is_poor)}


def group_names(runs: Sequence[RunSummary], labels: Labels, grouping: str) -> list[str]:
    """Each run's group, or nothing. Names that differ only in case or spacing are one."""
    if grouping == BY_DAY:
        return [str(run.started.date()) if run.started else "" for run in runs]
    if grouping == BY_SAMPLE:
        names = ["" if run.doubt else run.sample for run in runs]
    elif grouping == BY_SERIES:
        names = ["" if run.doubt else LAST_NUMBER.sub("", run.sample) for run in runs]
    else:
        texts = labels.get(grouping.removeprefix(LABEL_PREFIX), {})
        names = [texts.get(run.id, "") for run in runs]
    spellings: dict[str, str] = {}
    return [spellings.setdefault(name_key(name), name) for name in names]


def rows_by_group(names: Sequence[str], among: Bools) -> dict[str, Ints]:
    rows: dict[str, list[int]] = {}
    for row in np.flatnonzero(among).tolist():
        if names[row]:
            rows.setdefault(names[row], []).append(row)
    return {name: np.array(each) for name, each in rows.items()}


# Maps


@dataclass(frozen=True, eq=False)
class ScoreMap:
    prefix: Literal["PC", "LD"]
    scores: Floats
    """Runs × axes."""
    loadings: Floats
    """Sensors × axes: PCA's unit vectors, or each sensor's correlation with an axis of LDA."""
    explained: Floats
    """Each axis's share of the variance: all of it for PCA, that between groups for LDA."""
    fitted: Bools
    """The runs that made the axes. The others are only placed on them."""

    @property
    def axis_names(self) -> list[str]:
        extra = self.scores.shape[1] - len(self.explained)
        names = [f"{self.prefix}{axis + 1}" for axis in range(len(self.explained))]
        return names + ["PC1 of the rest"] * extra

    @property
    def axis_titles(self) -> list[str]:
        shares = [f" ({share:.1%})" for share in self.explained]
        return [name + share for name, share in zip(self.axis_names, [*shares, ""], strict=False)]


def pca_of_runs(
    responses: Responses, *, logarithms: bool = True, standardized: bool = True
) -> ScoreMap:
    """Principal components of the sound runs. Raises NotEnoughData below three."""
    fitted = responses.sound
    if fitted.sum() < 3 or len(responses.sensors) < 2:
        raise NotEnoughData("A map needs at least 3 sound runs and 2 sensors.")
    x = _centered(responses.logs if logarithms else responses.values, fitted, scaled=standardized)
    count = min(MAX_AXES, x.shape[1], int(fitted.sum()) - 1)
    components = principal_components(x[fitted], count)
    scores = x @ components.loadings
    return ScoreMap("PC", scores, components.loadings, components.explained, fitted)


def lda_of_runs(responses: Responses, names: Sequence[str], *, logarithms: bool = True) -> ScoreMap:
    """Linear discriminants of the groups that have two sound runs or more.

    `names` has each run's group. Two groups give one axis, so the second is the first principal
    component of what that leaves.
    """
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    groups = [rows for rows in rows_by_group(names, responses.sound).values() if len(rows) > 1]
    if len(groups) < 2 or len(responses.sensors) < 2:
        raise NotEnoughData(
            "LDA needs at least 2 groups of 2 runs, and 2 sensors. Give replicates one name under "
            "Runs, or label them under Models."
        )
    fitted = np.isin(np.arange(len(names)), np.concatenate(groups))
    x = _centered(responses.logs if logarithms else responses.values, fitted)
    if not any(np.ptp(x[rows], axis=0).any() for rows in groups):
        raise NotEnoughData("LDA needs replicates that differ from each other.")
    lda = LinearDiscriminantAnalysis().fit(x[fitted], np.array(names)[fitted])
    scores = lda.transform(x)[:, :MAX_AXES]
    explained = lda.explained_variance_ratio_[: scores.shape[1]]
    if scores.shape[1] == 1:
        rest = x - scores @ np.linalg.lstsq(scores[fitted], x[fitted])[0]
        scores = np.hstack([scores, rest @ principal_components(rest[fitted], 1).loadings])
    correlations = x[fitted].T @ _centered(scores, fitted)[fitted] / (fitted.sum() - 1)
    return ScoreMap("LD", scores, correlations, explained, fitted)


def ellipse(points: Floats) -> Floats:
    """A closed curve around 95% of a normal distribution fitted to at least three points."""
    squares, axes = np.linalg.eigh(np.cov(points.T))
    angles = np.linspace(0, 2 * np.pi, 91)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * np.sqrt(np.maximum(squares, 0))
    return points.mean(axis=0) + ELLIPSE_RADIUS * ring @ axes.T


def _centered(x: Floats, fitted: Bools, *, scaled: bool = True) -> Floats:
    spread = np.where(np.ptp(x[fitted], axis=0) > 0, x[fitted].std(axis=0, ddof=1), 1)
    return (x - x[fitted].mean(axis=0)) / (spread if scaled else 1)


# Group means


@dataclass(frozen=True, eq=False)
class GroupMeans:
    groups: tuple[str, ...]
    counts: Ints
    means: Floats
    """Groups × sensors."""
    deviations: Floats
    """Standard deviations among a group's runs. NaN for a single run."""


def group_means(values: Floats, groups: Mapping[str, Ints]) -> GroupMeans:
    """Of runs × sensors, for the rows of each group."""
    if not groups:
        raise NotEnoughData("No sound run belongs to a group. Choose another grouping.")
    parts, unknown = [values[rows] for rows in groups.values()], np.full(values.shape[1], np.nan)
    return GroupMeans(
        tuple(groups),
        np.array([len(part) for part in parts]),
        np.array([part.mean(axis=0) for part in parts]),
        np.array([part.std(axis=0, ddof=1) if len(part) > 1 else unknown for part in parts]),
    )


# PLS


@dataclass(frozen=True, eq=False)
class PlsFit:
    target: str
    rated: Floats
    """The panel's score for each run. NaN for a run that took no part."""
    predicted: Floats
    """By a fit that saw nothing of the run's sample."""
    samples: int
    components: int
    """Of the fit to all runs, which gives the rest."""
    coefficients: Floats
    """The change of the score for one standard deviation of each sensor."""
    scores: Floats
    """Runs × components."""
    baseline_rmse: float
    """Of giving every held-out run the mean score of the others."""

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.nanmean((self.predicted - self.rated) ** 2)))

    @property
    def r2(self) -> float:
        return 1 - self.rmse**2 / float(np.nanvar(self.rated))


def score_labels(runs: Sequence[RunSummary], labels: Labels) -> list[str]:
    """The labels that hold numbers for these runs."""
    found = []
    for name, texts in labels.items():
        try:
            if not np.isnan(_panel_scores(runs, name, texts)).all():
                found.append(name)
        except InputError:
            continue
    return found


def pls_of_runs(
    responses: Responses, target: str, texts: Mapping[str, str], *, logarithms: bool = True
) -> PlsFit:
    """PLS regression of the scores in `texts`, by run id, on the standardized sensors.

    Whole samples are held out, and the number of components is chosen without them.
    """
    rated = np.where(responses.sound, _panel_scores(responses.runs, target, texts), np.nan)
    known = ~np.isnan(rated)
    runs = [run for run, used in zip(responses.runs, known, strict=True) if used]
    everything = responses.logs if logarithms else responses.values
    x, y = everything[known], rated[known]
    samples = _independent_samples(runs, y, target) if runs else np.array([], dtype=int)
    if len(set(samples)) < MIN_PLS_SAMPLES or not np.ptp(y):
        raise NotEnoughData(
            f"PLS needs at least {MIN_PLS_SAMPLES} samples with different scores for {target}."
        )
    held_out, plain = np.empty_like(y), np.empty_like(y)
    for test in _folds(samples, PLS_FOLDS):
        count = _best_count(x[~test], y[~test], samples[~test])
        held_out[test] = _pls(x[~test], y[~test], x[test])[0][:, count - 1]
        plain[test] = y[~test].mean()
    count = _best_count(x, y, samples)
    by_count, scores, coefficients = _pls(x, y, everything)
    predicted = np.where(responses.sound, by_count[:, count - 1], np.nan)
    predicted[known] = held_out
    baseline = float(np.sqrt(np.mean((plain - y) ** 2)))
    return PlsFit(
        target,
        rated,
        predicted,
        len(set(samples)),
        count,
        coefficients[:, count - 1],
        scores[:, :count],
        baseline,
    )


def _panel_scores(runs: Sequence[RunSummary], name: str, texts: Mapping[str, str]) -> Floats:
    rows = [row for row, run in enumerate(runs) if run.id in texts]
    scores = np.full(len(runs), np.nan)
    if rows:
        cells, names = [texts[runs[row].id] for row in rows], [runs[row].name for row in rows]
        scores[rows] = read_target(name, cells, names, "number")[1]
    return scores


def _independent_samples(runs: Sequence[RunSummary], y: Floats, target: str) -> Ints:
    """Runs that follow each other with one score are replicates, whatever their names."""
    samples = named_samples(runs, y, LabelTarget(target), {}).copy()
    for row in np.flatnonzero(np.diff(y) == 0).tolist():
        samples[samples == samples[row + 1]] = samples[row]
    return samples


def _folds(samples: Ints, most: int) -> list[Bools]:
    codes = np.unique(samples, return_inverse=True)[1]
    return [codes % most == fold for fold in range(min(most, int(codes.max()) + 1))]


def _best_count(x: Floats, y: Floats, samples: Ints) -> int:
    errors = sum(
        ((_pls(x[~test], y[~test], x[test])[0] - y[test, None]) ** 2).sum(axis=0)
        for test in _folds(samples, 5)
    )
    return int(np.argmin(errors)) + 1


def _pls(x: Floats, y: Floats, new: Floats) -> tuple[Floats, Floats, Floats]:
    """Predictions for `new`, its scores, and the coefficients, with 1, 2, 3 … components."""
    from sklearn.cross_decomposition import PLSRegression

    both = _centered(np.vstack([x, new]), np.arange(len(x) + len(new)) < len(x))
    x, new = both[: len(x)], both[len(x) :]
    count = min(MAX_PLS_COMPONENTS, int(np.linalg.matrix_rank(x))) if np.ptp(y) else 0
    rotations, slopes = np.zeros((x.shape[1], MAX_PLS_COMPONENTS)), np.zeros(MAX_PLS_COMPONENTS)
    if count:
        pls = PLSRegression(count, scale=False).fit(x, y)
        rotations[:, :count], slopes[:count] = pls.x_rotations_, pls.y_loadings_[0]
    coefficients = np.cumsum(rotations * slopes, axis=1)
    return y.mean() + new @ coefficients, new @ rotations, coefficients
