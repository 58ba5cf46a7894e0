"""The olive oil paper's pipeline: peak and final values, five outer and four inner folds.

Unlike there, the features of the reduced models are chosen inside each fold, and the replicates
of a sample stay together.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from olfgui.model.enose.models.features import PLAIN
from olfgui.model.enose.models.folds import sample_folds
from olfgui.model.enose.models.linear import spread
from olfgui.model.enose.models.replicates import FEWEST_FOR_A_NUMBER
from olfgui.model.enose.models.study import Labels, Study
from olfgui.model.enose.models.tuning import Recipe
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.pca import principal_components
from olfgui.model.stats.penalized import tuned_elastic_net, tuned_ridge
from olfgui.model.stats.scores import column_correlations
from olfgui.model.stats.splits import Split

OUTER, INNER, COMPONENTS = 5, 4, 4
ALPHAS = tuple(np.geomspace(1, 1e-3, 13).tolist())
"""For a target of unit spread."""
L1_RATIOS = (0.1, 0.5, 0.9)
COSTS = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
FEWEST_IN_A_CLASS = 4
LAMPANTE_DEFECT = 3.5

Fit = Callable[[Floats, Floats, list[Split]], tuple[Floats, float]]
"""From standardized features, labels and inner folds to weights and an intercept."""


@dataclass(frozen=True, eq=False)
class PaperRow:
    """One model. Each figure is the mean over the outer folds."""

    name: str
    training: float
    testing: float
    """The mean absolute error of a number, or the share of right classes."""
    largest_training: float
    largest_testing: float
    """The largest error."""
    weights: Floats
    """Folds × all features, per standard deviation. NaN where a fold did not use the feature."""


def paper_pipeline(study: Study, labels: Labels, progress: Progress = silent) -> list[PaperRow]:
    """The rows of its Table 2 for a number, or of its Table 3 for two classes, and a baseline."""
    _check(study)
    everything = np.arange(len(study.y))
    plan: list[tuple[str, Fit, Ints]]
    if study.target.classes:
        sparse = _remembered(partial(_classifier, "sparse logistic"))
        plan = [
            ("SVM on PCA", partial(_classifier, "svm"), everything),
            ("Logistic regression on PCA", partial(_classifier, "logistic"), everything),
            ("L1 logistic regression", sparse, everything),
            ("L1 logistic regression, 4 sensors", partial(_reduced, sparse, sparse, 4), everything),
            ("L1 logistic regression, 2 sensors", partial(_reduced, sparse, sparse, 2), everything),
            (
                "L1 SVM, 2 sensors",
                partial(_reduced, sparse, partial(_classifier, "sparse svm"), 2),
                everything,
            ),
        ]
    else:
        lasso = partial(_regression, (1.0,))
        two = partial(_reduced, lasso, lasso, 2)
        plan = [
            ("Ridge", partial(_regression, ()), everything),
            ("Elastic net", partial(_regression, L1_RATIOS), everything),
            ("Lasso", lasso, everything),
            ("Lasso, 2 sensors", two, everything),
        ]
        edible = np.flatnonzero(~_lampante(study, labels))
        if len(edible) < len(study.y) and len({*study.samples[edible]}) >= FEWEST_FOR_A_NUMBER:
            plan.append(("Lasso, 2 sensors, without lampante oils", two, edible))
    rows = []
    for done, (name, fit, runs) in enumerate(plan):
        rows.append(_row(study, name, fit, runs, partial(progress, done / len(plan), name)))
    return [*rows, _row(study, "Baseline", partial(_trivial, study), everything, lambda: None)]


def paper_features(study: Study) -> Recipe:
    return Recipe(tuple(range(len(study.sensors))))


def _check(study: Study) -> None:
    classes, name = study.target.classes, study.target.name
    if len(classes) > 2:
        raise InputError(
            f"The paper's pipeline is for a number or two classes, and {name} has {len(classes)}."
        )
    fewest = min(
        (len({*study.samples[study.y == at]}) for at in range(len(classes))), default=len(study.y)
    )
    if study.sample_count < 2 * FEWEST_IN_A_CLASS or fewest < FEWEST_IN_A_CLASS:
        raise NotEnoughData(
            f"Not enough data for the paper's folds: they take {2 * FEWEST_IN_A_CLASS} samples"
            + (f", and {FEWEST_IN_A_CLASS} in each class." if classes else ".")
        )


def _lampante(study: Study, labels: Labels) -> Bools:
    """By the EU's rule: no fruitiness, or a defect above 3.5."""
    from olfgui.model.data.reading.cells import as_number

    defects = next((labels[name] for name in labels if "defe" in name.casefold()), None)
    if defects is None or "frui" not in study.target.name.casefold():
        return np.zeros(len(study.y), dtype=bool)
    intensities = np.array([as_number(defects.get(run.id, "")) for run in study.runs])
    return (study.y == 0) | (intensities > LAMPANTE_DEFECT)


def _row(
    study: Study, name: str, fit: Fit, runs: Ints, checkpoint: Callable[[], object]
) -> PaperRow:
    ratios = np.exp(paper_features(study).features(study.levels))
    y, seed = study.y, study.settings.seed
    figures, all_weights = [], []
    for fold in sample_folds(study.samples[runs], y[runs], seed, OUTER):
        checkpoint()
        train, test = runs[fold.train], runs[fold.test]
        used = (PLAIN * study.good_sensors(train)[:, None] + np.arange(PLAIN)).ravel()
        x = _standardized(ratios[:, used], train)
        inner = sample_folds(study.samples[train], y[train], seed, INNER)
        weights, intercept = fit(x[train], y[train], inner)
        given = x @ np.nan_to_num(weights) + intercept
        errors = np.abs((given > 0 if study.target.classes else given) - y)
        figures.append([f(errors[part]) for f in (np.mean, np.max) for part in (train, test)])
        all_weights.append(np.full(ratios.shape[1], np.nan))
        all_weights[-1][used] = weights
    training, testing, *largest = np.mean(figures, axis=0).tolist()
    if study.target.classes:
        training, testing = 1 - training, 1 - testing
    return PaperRow(name, training, testing, largest[0], largest[1], np.array(all_weights))


def _standardized(x: Floats, rows: Ints) -> Floats:
    centered = x - x[rows].mean(axis=0)
    return centered / spread(centered[rows])


def _remembered(fit: Fit) -> Fit:
    """The reduced models start from the full one's fit in the same fold."""
    fits: dict[bytes, tuple[Floats, float]] = {}

    def once(x: Floats, y: Floats, folds: list[Split]) -> tuple[Floats, float]:
        if (key := x.tobytes()) not in fits:
            fits[key] = fit(x, y, folds)
        return fits[key]

    return once


def _trivial(study: Study, x: Floats, y: Floats, folds: list[Split]) -> tuple[Floats, float]:
    commonest = 1.0 if study.y.mean() > 0.5 else -1.0
    return np.full(x.shape[1], np.nan), commonest if study.target.classes else float(y.mean())


def _regression(
    l1_ratios: tuple[float, ...], x: Floats, y: Floats, folds: list[Split]
) -> tuple[Floats, float]:
    unit = float(y.std()) or 1.0
    if l1_ratios:
        model = tuned_elastic_net(x, y[:, None] / unit, ALPHAS, l1_ratios, folds)
    else:
        model = tuned_ridge(x, y[:, None] / unit, ALPHAS, folds)
    return model.weights[:, 0] * unit, float(model.intercepts[0]) * unit


def _reduced(
    chooser: Fit, fit: Fit, sensors: int, x: Floats, y: Floats, folds: list[Split]
) -> tuple[Floats, float]:
    """Fit again with one feature from each of the sensors that weigh most in a sparse model."""
    # Among weights of zero, the correlation with the label decides.
    merits = np.abs(chooser(x, y, folds)[0]) + 1e-9 * np.abs(column_correlations(x, y[:, None]))
    merits = merits.reshape(-1, PLAIN)
    best = np.sort(np.argsort(-merits.sum(axis=1), kind="stable")[:sensors])
    chosen = PLAIN * best + merits[best].argmax(axis=1)
    weights = np.full(x.shape[1], np.nan)
    weights[chosen], intercept = fit(x[:, chosen], y, folds)
    return weights, intercept


def estimator(kind: str, cost: float) -> Any:
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import SVC, LinearSVC

    if kind == "svm":
        return SVC(C=cost, kernel="linear")
    if kind == "logistic":
        return LogisticRegression(alpha=1 / cost, solver="newton-cholesky")
    if kind == "sparse svm":
        # This solver penalizes the intercept too, but hardly so when it is scaled up.
        return LinearSVC(
            penalty="l1", C=cost, intercept_scaling=10.0, random_state=0, max_iter=10_000
        )
    return LogisticRegression(alpha=1 / cost, l1_ratio=1.0, solver="newton-cd-gram")


def _classifier(kind: str, x: Floats, y: Floats, folds: list[Split]) -> tuple[Floats, float]:
    from sklearn import config_context

    def path(rows: Ints, costs: tuple[float, ...]) -> tuple[Floats, Floats]:
        center = x[rows].mean(axis=0)
        basis = np.diag(1 / spread(x[rows] - center))
        if not kind.startswith("sparse"):
            basis = basis @ principal_components((x[rows] - center) @ basis, COMPONENTS).loadings
        fits = [estimator(kind, cost).fit((x[rows] - center) @ basis, y[rows]) for cost in costs]
        weights = basis @ np.array([fit.coef_[0] for fit in fits]).T
        return weights, np.array([fit.intercept_[0] for fit in fits]) - center @ weights

    with config_context(assume_finite=True, skip_parameter_validation=True):
        right = np.zeros(len(COSTS))
        for fold in folds:
            weights, intercepts = path(fold.train, COSTS)
            right += ((x[fold.test] @ weights + intercepts > 0) == y[fold.test, None]).mean(axis=0)
        weights, intercepts = path(np.arange(len(y)), (COSTS[right.round(9).argmax()],))
    return weights[:, 0], float(intercepts[0])
