"""The model that gives verdicts: fitted on all runs, with the uncertainty that validation found."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from olfgui.model.enose.models.features import PLAIN
from olfgui.model.enose.models.linear import NEVER, Linear, class_means, probabilities, spread
from olfgui.model.enose.models.study import Study
from olfgui.model.enose.models.targets import Target
from olfgui.model.enose.models.tuning import Recipe, tuned
from olfgui.model.enose.models.validation import Evaluation, Validation, evaluate
from olfgui.model.enose.runs import Method
from olfgui.model.progress import Progress, silent
from olfgui.model.project import Record
from olfgui.model.stats.arrays import Floats, Ints

COVERAGE = 0.9
SHARPNESSES = np.geomspace(1e-5, 4, 120)
# A run is unlike the training runs this much beyond the distance that holds most held-out ones.
FARTHER, USUAL = 1.5, 0.9
WHITENING_SHRINKAGE = 0.05


@dataclass(frozen=True, eq=False)
class Territory:
    """Where the training runs lie, by their peaks and final values."""

    whitening: Floats
    points: Floats
    """One per run, whitened."""

    def distances(self, x: Floats) -> Floats:
        """Mahalanobis's, to the nearest run."""
        squares = [((self.points - point) ** 2).sum(axis=1).min() for point in x @ self.whitening]
        return np.sqrt(squares)


@dataclass(frozen=True, eq=False)
class Predictor:
    recipe: Recipe
    linear: Linear
    uncertainty: float
    """Half the interval of a number, or the factor that makes class scores true log odds."""
    territory: Territory
    reach: float
    """The greatest distance of a run that is like the training runs."""
    caution: str


@dataclass(frozen=True, eq=False)
class Model:
    target: Target
    sensors: tuple[str, ...]
    methods: tuple[Method, ...]
    simulated: bool
    samples: int
    span: tuple[float, float]
    """The lowest and highest label."""
    reference: str
    usual_reference: Floats
    predictors: tuple[Predictor, ...]
    """One that corrects drift is followed by one for days without a reference run."""


def train(evaluation: Evaluation, progress: Progress = silent) -> Model:
    study = evaluation.study
    predictors = [_predictor(evaluation)]
    if predictors[0].recipe.corrected:
        predictors.append(_predictor(evaluate(replace(study, drift=None), progress)))
    return Model(
        study.target,
        study.sensors,
        study.methods,
        study.simulated,
        study.sample_count,
        (float(study.y.min()), float(study.y.max())),
        study.drift.reference if study.drift else "",
        study.drift.usual if study.drift else np.empty(0),
        tuple(predictors),
    )


def _predictor(evaluation: Evaluation) -> Predictor:
    study, rows = evaluation.study, np.arange(len(evaluation.study.y))
    recipe = tuned(study, rows)
    # A verdict is for a new sample and mostly on a new day, so the worse of both tests counts.
    tests = list(filter(None, [evaluation.across_samples, evaluation.across_days]))
    if evaluation.expected is None:  # Nothing shows that the model beats a guess.
        guess = float(np.quantile(np.abs(study.y - study.y.mean()), COVERAGE))
        uncertainty = float(SHARPNESSES[0]) if study.target.classes else guess
    elif study.target.classes:
        uncertainty = min(_sharpness(study, recipe, test) for test in tests)
    else:
        uncertainty = max(_half_interval(study, test) for test in tests)
    x = replace(recipe, kinds=PLAIN).design(study)
    # Where the label goes with the day, a new day is as strange as a new class.
    reach = max(
        np.quantile(np.concatenate(
            [_territory(study, x, fold.train).distances(x[fold.test]) for fold in test.folds]
        ), USUAL)
        for test in tests[: 1 if evaluation.goes_with_day else 2]
    )  # fmt: skip
    return Predictor(
        recipe,
        recipe.fitted(study, rows),
        uncertainty,
        _territory(study, x, rows),
        FARTHER * float(reach),
        _caution(evaluation),
    )


def _half_interval(study: Study, test: Validation) -> float:
    """A conformal interval from held-out errors, in which each sample counts once."""
    samples = study.samples[test.score.rows]
    level = min(COVERAGE * (1 + 1 / len(np.unique(samples))), 1)
    weights = 1 / np.bincount(samples)[samples]
    return float(np.quantile(test.score.losses, level, method="inverted_cdf", weights=weights))


def _sharpness(study: Study, recipe: Recipe, test: Validation) -> float:
    """Temperature scaling. As in Platt's method, no label counts as certain."""
    x, rows = recipe.design(study), test.score.rows
    scores = np.concatenate([recipe.fitted(study, f.train).scores(x[f.test]) for f in test.folds])
    taught = scores > NEVER / 2
    doubt = 1 / (len(np.unique(study.samples[rows])) + 2)
    truth = (1 - doubt) * (
        study.y[rows, None] == np.arange(scores.shape[1])
    ) + doubt * taught / taught.sum(axis=1, keepdims=True)
    # The floor keeps classes that lie far apart from softening the odds between close ones.
    losses = [
        -(truth * np.log(probabilities(sharpness * scores) + doubt / scores.shape[1])).sum()
        for sharpness in SHARPNESSES
    ]
    return float(SHARPNESSES[np.argmin(losses)])


def _territory(study: Study, x: Floats, rows: Ints) -> Territory:
    classes = study.y[rows] if study.target.classes else np.zeros(len(rows))
    means, _ = class_means(x[rows], classes, max(len(study.target.classes), 1))
    whitening = whitening_of(x[rows] - means[classes.astype(int)])
    return Territory(whitening, x[rows] @ whitening)


def whitening_of(deviations: Floats) -> Floats:
    scale = spread(deviations)
    strengths, axes = np.linalg.eigh(
        (deviations / scale).T @ (deviations / scale) / len(deviations)
    )
    shrunk = (1 - WHITENING_SHRINKAGE) * strengths + WHITENING_SHRINKAGE
    return axes / np.sqrt(shrunk) / scale[:, None]


def _caution(evaluation: Evaluation) -> str:
    name, expected = evaluation.study.target.name, evaluation.expected
    if evaluation.goes_with_day or evaluation.before_exposure:
        when = "day" if evaluation.goes_with_day else "session"
        return f"in training, {name} went with the {when} of measuring"
    if expected is None or not expected.beats_baseline:
        return f"the model for {name} is no better than guessing"
    return ""


def as_record(model: Model) -> Record:
    fields: dict[str, Any] = {
        "target": asdict(model.target),
        "methods": [asdict(method) for method in model.methods],
        **{
            name: getattr(model, name)
            for name in ("sensors", "simulated", "samples", "span", "reference")
        },
        "predictors": [
            {
                "recipe": asdict(p.recipe),
                "uncertainty": p.uncertainty,
                "reach": p.reach,
                "caution": p.caution,
            }
            for p in model.predictors
        ],
    }
    arrays = {"usual_reference": model.usual_reference}
    for place, predictor in enumerate(model.predictors):
        parts = vars(predictor.linear) | vars(predictor.territory)
        arrays |= {f"{name} {place}": array for name, array in parts.items()}
    return Record(fields, arrays)


def from_record(record: Record) -> Model:
    fields, arrays = record.fields, record.arrays
    predictors = tuple(
        Predictor(
            Recipe(**{**stored["recipe"], "sensors": tuple(stored["recipe"]["sensors"])}),
            Linear(arrays[f"weights {place}"], arrays[f"intercepts {place}"]),
            stored["uncertainty"],
            Territory(arrays[f"whitening {place}"], arrays[f"points {place}"]),
            stored["reach"],
            stored["caution"],
        )
        for place, stored in enumerate(fields["predictors"])
    )
    return Model(
        Target(fields["target"]["name"], tuple(fields["target"]["classes"])),
        tuple(fields["sensors"]),
        tuple(Method(**method) for method in fields["methods"]),
        fields["simulated"],
        fields["samples"],
        tuple(fields["span"]),
        fields["reference"],
        arrays["usual_reference"],
        predictors,
    )
