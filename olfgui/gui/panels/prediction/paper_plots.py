"""The studies' plots. One whose figures are still being worked out stays empty."""

import numpy as np

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.text import shortened
from olfgui.model.predict.papers.autoencoder import (
    CODES,
    HIDDEN,
    AutoencoderStudy,
    ReconstructionErrors,
    sample_errors,
)
from olfgui.model.predict.papers.nuclear_norm import PenaltyStudy
from olfgui.model.predict.papers.spaces import FALSE_RATES, ClusteredSpace, SpaceComparison
from olfgui.model.stats.arrays import Floats

MOST_POINTS = 3_000
SHAPES = ("o", "t1", "s")
METHOD_KEYS = (Key("Nine layers", colors.BLUE), Key("PLS", colors.ORANGE, "t1"))


def penalty_errors(chart: Chart, study: PenaltyStudy) -> None:
    curve = study.curve
    trivial = np.full(len(curve.errors), curve.mean_error)
    series = [
        Series(Key("Mean profile", colors.GRAY, "dash"), curve.penalties, trivial),
        *_curve("Nuclear norm", colors.BLUE, curve.penalties, curve.errors, curve.best),
    ]
    chart.set_log_axes(x=True)
    chart.show_series(series, "Penalty λ", "Held-out root mean squared error")


def penalty_ranks(chart: Chart, study: PenaltyStudy) -> None:
    curve = study.curve
    series = _curve("Rank", colors.GREEN, curve.penalties, curve.ranks.astype(float), curve.best)
    chart.set_log_axes(x=True)
    chart.show_series(series, "Penalty λ", "Dimensions that the mapping uses")


def odor_classes(chart: Chart, study: SpaceComparison) -> None:
    words = [study.words(at) for at in range(study.perceptual.clusters.count)]
    titles = [f"Class {at + 1}: {'; '.join(each)}" for at, each in enumerate(words)]
    marks = [shortened(each[0].lower(), 14) for each in words]
    _clusters(chart, study, study.perceptual, titles, marks, "Odor")


def chemical_clusters(chart: Chart, study: SpaceComparison) -> None:
    marks = [str(at + 1) for at in range(study.physicochemical.clusters.count)]
    titles = [f"Cluster {mark}" for mark in marks]
    _clusters(chart, study, study.physicochemical, titles, marks, "Chemical")


def bic_curves(chart: Chart, study: SpaceComparison) -> None:
    series = []
    for name, color, clusters in (
        ("Odor space", colors.BLUE, study.perceptual.clusters),
        ("Chemical space", colors.ORANGE, study.physicochemical.clusters),
    ):
        counts = np.arange(1, len(clusters.bic) + 1).astype(float)
        series += _curve(name, color, counts, clusters.bic, clusters.count - 1)
    chart.show_series(series, "Number of clusters", "BIC (higher is better)")


def roc_curves(chart: Chart, study: SpaceComparison) -> None:
    series = [Series(Key("Guessing", colors.GRAY, "dash"), FALSE_RATES, FALSE_RATES)]
    if study.forests:
        for name, color, found in (
            ("All properties", colors.BLUE, study.forests.with_all),
            ("Selected", colors.ORANGE, study.forests.with_selected),
        ):
            key = Key(f"{name} ({found.area:.2f})", color, "line")
            series.append(Series(key, FALSE_RATES, found.true_rates))
    chart.show_series(series, "False positive rate", "True positive rate")


def spectral_errors(chart: Chart, study: AutoencoderStudy) -> None:
    _reconstruction(chart, study.spectral, "Error in spectra")


def sensory_errors(chart: Chart, study: AutoencoderStudy) -> None:
    _reconstruction(chart, study.sensory, "Error in profiles")


def predicted_and_measured(chart: Chart, study: AutoencoderStudy) -> None:
    series = []
    if validation := study.validation:
        examples, scores = validation.examples, validation.scores
        cells = np.argwhere((scores[0].folds == 0)[:, None] & ~np.isnan(examples.values))
        rows, columns = cells[:: -(-len(cells) // MOST_POINTS)].T
        names = [examples.names[row] for row in rows]
        notes = [examples.descriptors[column] for column in columns]
        measured = examples.values[rows, columns]
        ends = np.array([measured.min(), measured.max()])
        series = [Series(Key("Perfect", colors.GRAY, "dash"), ends, ends)]
        for key, score in zip(METHOD_KEYS[::-1], scores[1::-1], strict=True):
            series.append(
                Series(key, measured, score.predicted[rows, columns], names, notes, size=4)
            )
    chart.show_series(series, "Measured (one fold)", "Predicted")


def errors_per_sample(chart: Chart, study: AutoencoderStudy) -> None:
    """As in the paper, the worst twentieth of the samples are named."""
    series = []
    if validation := study.validation:
        errors = [sample_errors(score) for score in validation.scores[:2]]
        order = np.argsort(-errors[0], kind="stable")
        names = [validation.examples.names[at] for at in order]
        places = np.arange(1, len(order) + 1).astype(float)
        for key, each in zip(METHOD_KEYS[::-1], errors[::-1], strict=True):
            series.append(Series(key, places, each[order], names, size=6))
        worst = slice(min(len(order) // 20 + 1, 20))
        spots = places[worst], errors[0][order][worst]
        series.append(Series(METHOD_KEYS[0], *spots, names[worst], labelled=True, in_legend=False))
    chart.show_series(series, "Samples, the worst first", "Mean absolute error")


def _curve(name: str, color: str, x: Floats, y: Floats, chosen: int | None) -> list[Series]:
    """With a ring around the chosen point."""
    ring = [] if chosen is None else [chosen]
    return [
        Series(Key(name, color, "line"), x, y),
        Series(Key(name, color), x, y, size=5, in_legend=False),
        Series(Key("Chosen", color, "ring"), x[ring], y[ring], size=15),
    ]


def _reconstruction(chart: Chart, found: ReconstructionErrors, title: str) -> None:
    codes, best = np.array(CODES, float), found.best
    series = _curve("PCA", colors.GRAY, codes, found.pca.mean(axis=0), None)
    for at, (hidden, errors) in enumerate(zip(HIDDEN, found.autoencoder.mean(axis=0), strict=True)):
        chosen = CODES.index(best.code) if hidden == best.hidden else None
        series += _curve(f"{hidden} hidden units", colors.SERIES[at], codes, errors, chosen)
    chart.show_series(series, "Units of the code, or components", title)


def _clusters(
    chart: Chart,
    study: SpaceComparison,
    space: ClusteredSpace,
    titles: list[str],
    marks: list[str],
    kind: str,
) -> None:
    series, centers = [], []
    for cluster, title in enumerate(titles):
        rows = np.flatnonzero(space.clusters.labels == cluster)
        shape, shade = divmod(cluster, 6)
        key, (x, y) = Key(title, colors.SERIES[shade], SHAPES[shape]), space.places[rows].T
        names = [study.molecules.names[row] for row in rows]
        series.append(Series(key, x, y, names, size=5, in_legend=False))
        centers.append(np.median(space.places[rows], axis=0))
    key = Key(f"{kind} space: the middle of each cluster", colors.GRAY, "ring")
    x, y = np.transpose(centers)
    series.append(Series(key, x, y, marks, titles, labelled=True, size=10))
    chart.show_series(series, "First axis of the map", "Second axis")
