"""The olive oil paper's pipeline: peak and final values, five outer and four inner folds.

Unlike there, the features of the reduced models are chosen inside each fold, and the replicates
of a sample stay together.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from olfgui.model.enose.models.features import BASIC_KINDS
from olfgui.model.enose.models.fitting import EnoseHyperparameters, column_scales, sample_folds
from olfgui.model.enose.models.study import MIN_SAMPLES_FOR_A_NUMBER, EnoseStudy, Labels
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.pca import principal_components
from olfgui.model.stats.penalized import tuned_elastic_net, tuned_ridge
from olfgui.model.stats.scores import column_correlations
from olfgui.model.stats.splits import Split
from olfgui.model.text import cell_number, name_key

OUTER_FOLDS, INNER_FOLDS, COMPONENTS = 5, 4, 4
ALPHAS = tuple(np.geomspace(1, 1e-3, 13).tolist())
"""For a target of unit spread."""
L1_RATIOS = (0.1, 0.5, 0.9)
COSTS = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
MIN_SAMPLES_PER_CLASS = 4
LAMPANTE_DEFECT = 3.5

type Fit = Callable[[Floats, Floats, list[Split]], tuple[Floats, float]]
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


def paper_pipeline(
    study: EnoseStudy, labels: Labels, progress: Progress = silent
) -> list[PaperRow]:
    """The rows of its Table 2 for a number, or of its Table 3 for two classes, and a baseline."""
    _check_applicable(study)
    everything = study.all_rows
    models: list[tuple[str, Fit, Ints]]
    if study.target.classes:
        sparse = _cached(partial(_classifier, "sparse logistic"))
        models = [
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
        models = [
            ("Ridge", partial(_regression, ()), everything),
            ("Elastic net", partial(_regression, L1_RATIOS), everything),
            ("Lasso", lasso, everything),
            ("Lasso, 2 sensors", two, everything),
        ]
        edible = np.flatnonzero(~_lampante(study, labels))
        if len(edible) < len(study.y) and len({*study.samples[edible]}) >= MIN_SAMPLES_FOR_A_NUMBER:
            models.append(("Lasso, 2 sensors, without lampante oils", two, edible))
    rows = []
    for done, (name, fit, runs) in enumerate(models):
        rows.append(
            _cross_validate(study, name, fit, runs, partial(progress, done / len(models), name))
        )
    return [
        *rows,
        _cross_validate(study, "Baseline", partial(_baseline, study), everything, lambda: None),
    ]


def paper_features(study: EnoseStudy) -> EnoseHyperparameters:
    return EnoseHyperparameters(tuple(range(len(study.sensors))))


def _check_applicable(study: EnoseStudy) -> None:
    classes, name = study.target.classes, study.target.name
    if len(classes) > 2:
        raise InputError(
            f"The paper's pipeline is for a number or two classes, and {name} has {len(classes)}."
        )
    fewest = min(
        (len({*study.samples[study.y == at]}) for at in range(len(classes))), default=len(study.y)
    )
    if study.sample_count < 2 * MIN_SAMPLES_PER_CLASS or fewest < MIN_SAMPLES_PER_CLASS:
        raise NotEnoughData(
            f"Not enough data for the paper's folds: they take {2 * MIN_SAMPLES_PER_CLASS} samples"
            + (f", and {MIN_SAMPLES_PER_CLASS} in each class." if classes else ".")
        )


def _lampante(study: EnoseStudy, labels: Labels) -> Bools:
    """By the EU's rule: no fruitiness, or a defect above 3.5."""
    defects = next((labels[name] for name in labels if "defe" in name_key(name)), None)
    if defects is None or "frui" not in name_key(study.target.name):
        return np.zeros(len(study.y), dtype=bool)
    intensities = np.array([cell_number(defects.get(run.id, "")) for run in study.runs])
    return (study.y == 0) | (intensities > LAMPANTE_DEFECT)


def _cross_validate(
    study: EnoseStudy, name: str, fit: Fit, runs: Ints, checkpoint: Callable[[], object]
) -> PaperRow:
    ratios = np.exp(paper_features(study).features(study.levels))
    y, seed = study.y, study.settings.seed
    scores, all_weights = [], []
    for fold in sample_folds(study.samples[runs], y[runs], seed, OUTER_FOLDS):
        checkpoint()
        train, test = runs[fold.train], runs[fold.test]
        used = (BASIC_KINDS * study.good_sensors(train)[:, None] + np.arange(BASIC_KINDS)).ravel()
        x = _standardized(ratios[:, used], train)
        inner = sample_folds(study.samples[train], y[train], seed, INNER_FOLDS)
        weights, intercept = fit(x[train], y[train], inner)
        predicted = x @ np.nan_to_num(weights) + intercept
        errors = np.abs((predicted > 0 if study.target.classes else predicted) - y)
        scores.append([f(errors[part]) for f in (np.mean, np.max) for part in (train, test)])
        all_weights.append(np.full(ratios.shape[1], np.nan))
        all_weights[-1][used] = weights
    training, testing, *largest = np.mean(scores, axis=0).tolist()
    if study.target.classes:
        training, testing = 1 - training, 1 - testing
    return PaperRow(name, training, testing, largest[0], largest[1], np.array(all_weights))


def _standardized(x: Floats, rows: Ints) -> Floats:
    centered = x - x[rows].mean(axis=0)
    return centered / column_scales(centered[rows])


def _cached(fit: Fit) -> Fit:
    """The reduced models start from the full one's fit in the same fold."""
    fits: dict[bytes, tuple[Floats, float]] = {}

    def cached_fit(x: Floats, y: Floats, folds: list[Split]) -> tuple[Floats, float]:
        if (key := x.tobytes()) not in fits:
            fits[key] = fit(x, y, folds)
        return fits[key]

    return cached_fit


def _baseline(study: EnoseStudy, x: Floats, y: Floats, folds: list[Split]) -> tuple[Floats, float]:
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
    selector: Fit, fit: Fit, sensors: int, x: Floats, y: Floats, folds: list[Split]
) -> tuple[Floats, float]:
    """Fit again with one feature from each of the sensors that weigh most in a sparse model."""
    # Among weights of zero, the correlation with the label decides.
    importances = np.abs(selector(x, y, folds)[0]) + 1e-9 * np.abs(
        column_correlations(x, y[:, None])
    )
    importances = importances.reshape(-1, BASIC_KINDS)
    best = np.sort(np.argsort(-importances.sum(axis=1), kind="stable")[:sensors])
    chosen = BASIC_KINDS * best + importances[best].argmax(axis=1)
    weights = np.full(x.shape[1], np.nan)
    weights[chosen], intercept = fit(x[:, chosen], y, folds)
    return weights, intercept


def estimator(kind: str) -> Any:
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import SVC, LinearSVC

    if kind == "svm":
        return SVC(kernel="linear")
    if kind == "sparse svm":
        # This solver penalizes the intercept too, but hardly so when it is scaled up.
        return LinearSVC(penalty="l1", intercept_scaling=10.0, random_state=0, max_iter=10_000)
    if kind == "logistic":
        return LogisticRegression(solver="newton-cholesky", warm_start=True)
    return LogisticRegression(l1_ratio=1.0, solver="newton-cd-gram", warm_start=True)


def _classifier(kind: str, x: Floats, y: Floats, folds: list[Split]) -> tuple[Floats, float]:
    """At the lowest cost that has the best accuracy in the inner folds."""
    from sklearn import config_context

    with config_context(assume_finite=True, skip_parameter_validation=True):
        paths = [_classifier_path(kind, x[fold.train], y[fold.train], COSTS) for fold in folds]
        accuracies = []
        for fits in zip(*paths, strict=True):
            right = [
                np.mean((x[fold.test] @ weights + intercept > 0) == y[fold.test])
                for fold, (weights, intercept) in zip(folds, fits, strict=True)
            ]
            accuracies.append(round(np.mean(right), 9))
            if accuracies[-1] == 1:  # No higher cost can win.
                break
        return next(_classifier_path(kind, x, y, [COSTS[np.argmax(accuracies)]]))


def _classifier_path(
    kind: str, x: Floats, y: Floats, costs: Sequence[float]
) -> Iterator[tuple[Floats, float]]:
    """For each cost, the weights and the intercept for `x` as it is."""
    center, model = x.mean(axis=0), estimator(kind)
    basis = np.diag(1 / column_scales(x - center))
    if not kind.startswith("sparse"):
        basis = basis @ principal_components((x - center) @ basis, COMPONENTS).loadings
    for cost in costs:
        model.set_params(**{"C": cost} if kind.endswith("svm") else {"alpha": 1 / cost})
        weights = basis @ model.fit((x - center) @ basis, y).coef_[0]
        yield weights, float(model.intercept_[0] - center @ weights)
