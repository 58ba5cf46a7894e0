"""Why one descriptor can go, or cannot."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.popd.clustering import SPLITS, ClusteringSelection, ClusteringStudy
from olfgui.model.popd.optimized import OptimizedSelection, OptimizedStudy
from olfgui.model.popd.panel_method import PanelSelection
from olfgui.model.popd.predictor import MOST_PREDICTORS, DescriptorPredictor
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.parallel import in_parallel
from olfgui.model.stats.scores import column_correlations
from olfgui.model.stats.splits import Split

MOST_EXCHANGES = 3


@dataclass(frozen=True, eq=False)
class DescriptorExplanation:
    name: str
    intercept: float
    terms: tuple[tuple[str, float], ...]
    """The predictors and their weights, fitted on all samples, the most telling first."""
    in_square_roots: bool
    """Whether the equation is in square roots of the ratings."""
    measured: Floats
    predicted: Floats
    """Each sample's mean prediction while it was held out. NaN if it never was."""
    exchanges: tuple[tuple[str, float], ...] = ()
    """Descriptors that could change places with it, and the r of whichever is then dropped."""


def explain_clustering(
    study: ClusteringStudy, selection: ClusteringSelection, column: int, progress: Progress = silent
) -> DescriptorExplanation:
    """`column` is not a center."""
    table, settings, centers = study.table, selection.settings, selection.centers
    target, splits = np.array([column]), study.splits(settings.seed)
    sums, counts = np.zeros((2, len(table.samples)))

    def predict(split: Split) -> Floats:
        return study.predict(settings, centers, target, split)[:, 0]

    for done, predicted in enumerate(in_parallel(predict, splits)):
        progress(done / SPLITS, "Fitting the equation")
        sums[splits[done].test] += predicted
        counts[splits[done].test] += 1
    everyone = np.concatenate([splits[0].train, splits[0].test])
    model = study.fit(settings, centers, target, everyone)
    return DescriptorExplanation(
        table.descriptors[column],
        float(model.intercepts[0]),
        _terms(table.descriptors, table.values, np.sort(centers.columns), model.weights[:, 0]),
        in_square_roots=False,
        measured=table.values[:, column],
        predicted=sums / np.where(counts, counts, np.nan),
    )


def explain_optimized(
    study: OptimizedStudy, selection: OptimizedSelection, column: int, progress: Progress = silent
) -> DescriptorExplanation:
    """The equation is the regression alone, without the pull toward like samples."""
    table, kept, target = study.table, ~selection.dropped, np.array([column])
    validation, predictor = study.validation(selection.seed), DescriptorPredictor(table.values)
    ridge = predictor.ridge(kept, target, MOST_PREDICTORS)
    pool = ridge.pool[0]
    weights = (ridge.solve()[1] * ridge.scales)[0] * predictor.units[column] / predictor.units[pool]

    others = np.flatnonzero(kept != kept[column])
    correlations = column_correlations(predictor.training[:, others], predictor.training[:, target])
    exchanges = []
    for other in others[np.argsort(-np.abs(correlations))[:MOST_EXCHANGES]]:
        exchanged = kept.copy()
        exchanged[[column, other]] = kept[[other, column]]
        going = np.array([column if kept[column] else other])
        r = validation.run(exchanged, going, progress).r[0]
        exchanges.append((table.descriptors[other], float(r)))
    return DescriptorExplanation(
        table.descriptors[column],
        float(predictor.means[column] - predictor.means[pool] @ weights),
        _terms(table.descriptors, predictor.training, pool, weights),
        predictor.in_square_roots,
        table.values[:, column],
        validation.predictions(kept, target, progress)[:, 0],
        tuple(sorted(exchanges, key=lambda exchange: -exchange[1])),
    )


def explain_panel(
    selection: PanelSelection, column: int, _progress: Progress = silent
) -> DescriptorExplanation:
    """For a kept descriptor, how it would follow from the other kept ones."""
    model, table = selection.model, selection.table
    rated = ~selection.dropped & (np.arange(len(table.descriptors)) != column)
    weights, center = model.equations(rated)[0][column], model.values.mean(axis=0)
    measured = table.values[:, column]
    predicted, departures = (each[: len(measured), column] for each in model.held_out(rated))
    return DescriptorExplanation(
        table.descriptors[column],
        float(center[column] - center[rated] @ weights),
        _terms(table.descriptors, model.values, np.flatnonzero(rated), weights.round(9)),
        in_square_roots=False,
        measured=measured,
        predicted=measured - departures + predicted,
    )


def _terms(
    names: tuple[str, ...], values: Floats, columns: Ints, weights: Floats
) -> tuple[tuple[str, float], ...]:
    order = np.argsort(-np.abs(weights) * values[:, columns].std(axis=0), kind="stable")
    return tuple((names[columns[at]], float(weights[at])) for at in order if weights[at])
