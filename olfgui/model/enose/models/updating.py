"""Bringing a model up to date with a few runs of known samples, after the sensors have drifted.

The known runs lie off the places where their labels were learned. The training runs are moved by
the mean of those offsets. Drift differs from sample to sample, and goes on, so the model is also
fitted to disregard the directions of the offsets.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from olfgui.model.enose.models.domain import (
    TrainingDomain,
    class_deviations,
    domain_whitening,
    log_responses,
)
from olfgui.model.enose.models.features import BASIC_KINDS, RunFeatures, correct_drift
from olfgui.model.enose.models.fitting import (
    LDA_SHRINKAGES,
    EnoseHyperparameters,
    LinearWeights,
    class_means,
    column_scales,
    fit_path,
    predictions_of,
)
from olfgui.model.enose.models.prediction import has_learned_from, why_not_applicable
from olfgui.model.enose.models.reference import reference_levels, usual_reference
from olfgui.model.enose.models.study import label_values
from olfgui.model.enose.models.training import (
    COVERAGE,
    DISTANCE_MARGIN,
    DISTANCE_QUANTILE,
    EnoseModel,
    HeldOutAnswers,
    ModelUpdate,
    TrainingRuns,
    in_units,
    runs_origin,
)
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats
from olfgui.model.text import is_unknown

UPDATE_SHRINKAGE = 0.003
LEVEL_UNIT = 0.02
"""Of a feature's typical size. In that unit levels are logarithms, and a gain is a shift."""
MAX_UPDATE_FOLDS = 20
PRIOR_RUNS = 2
"""With so many known runs, a class moves halfway from the common shift to their own."""
UPDATED_DISTANCE_MARGIN = 1.5
"""A few known runs show less of a class's range than its training runs did."""
MAX_WIDENING = 4
"""However far the sensors have drifted, an empty vial must stay unknown."""


def updated_model(
    model: EnoseModel,
    measured: Sequence[RunFeatures],
    texts: Mapping[str, str],
    progress: Progress = silent,
) -> EnoseModel:
    """The model as the sensors are at the time of the known runs. It replaces an earlier update.

    `measured` has the `features_of` the known runs, and of reference runs of their days. `texts`
    gives the known runs' labels by their ids. Raises InputError for a run or label that is unfit.
    """
    training, known = _checked(model, measured, texts)
    runs, classes = [each.run for each in known], len(model.target.classes)
    y = label_values(model.target, [texts[run.id] for run in runs], [run.name for run in runs])
    levels = np.array([each.of_sensors(model.sensors)[0] for each in known])
    peaks = levels[:, 0].copy()
    if reference := usual_reference(measured, runs, model.sensors):
        for row, run in enumerate(runs):
            today = reference_levels(measured, run, reference.sample, model.sensors)
            if today is not None:
                levels[row] = correct_drift(levels[row], today, reference.levels)
    predictor = model.predictors[0]
    params = replace(predictor.params, corrected=False)
    basic = replace(params, kinds=BASIC_KINDS)
    units: tuple[float, ...] = ()
    if model.has_levels and classes:
        typical = np.median(np.abs(np.sinh(params.features(training.levels))), axis=0)
        units = tuple(np.where(typical > 0, LEVEL_UNIT * typical, 1).tolist())
    x = in_units(params.features(training.levels), units)

    def refitted(levels: Floats, y: Floats) -> tuple[LinearWeights, TrainingDomain]:
        return (
            _shifted_weights(
                x, training.y, classes, in_units(params.features(levels), units), y, params.strength
            ),
            _shifted_domain(training, basic, classes, levels, y, predictor.domain.of_responses),
        )

    scores, distances = np.empty((len(y), max(classes, 1))), np.empty(len(y))
    folds = np.arange(len(y)) % MAX_UPDATE_FOLDS
    for fold in np.unique(folds):
        progress(fold / (folds.max() + 1), "Testing the update")
        test = folds == fold
        linear, domain = refitted(levels[~test], y[~test])
        scores[test] = linear.scores(in_units(params.features(levels[test]), units))
        distances[test] = domain.distances(basic.features(levels[test]))
    errors, uncertainty = np.abs(predictions_of(scores) - y), training.uncertainty
    if classes:
        missed = errors > 0
    else:
        # The shift rests on a few samples, and carries their errors.
        uncertainty *= np.sqrt(1 + 1 / len({run.sample for run in runs}))
        missed = errors > uncertainty
        if len(y) > 1:
            uncertainty = max(uncertainty, np.quantile(errors, COVERAGE))
    # Samples that have moved so far are still of the taught kinds, and others may move as far.
    moved = refitted(levels[:0], y[:0])[1].distances(basic.features(levels))
    max_distance = max(
        UPDATED_DISTANCE_MARGIN * training.max_distance,
        DISTANCE_MARGIN * np.quantile(distances, DISTANCE_QUANTILE),
        min(np.quantile(moved, DISTANCE_QUANTILE), MAX_WIDENING * training.max_distance),
    )
    linear, domain = refitted(levels, y)
    predictor = replace(
        predictor,
        params=params,
        linear=linear,
        domain=domain,
        level_units=units,
        uncertainty=float(uncertainty),
        max_distance=float(max_distance),
    )
    update = ModelUpdate(
        runs_origin(runs),
        tuple(run.name for run in runs),
        tuple(run.name for run, wrong in zip(runs, missed, strict=True) if wrong),
        tuple(name for at, name in enumerate(model.target.classes) if at not in y),
        HeldOutAnswers(peaks, scores),
    )
    # The old level of the reference would correct the same drift a second time.
    return replace(
        model,
        predictors=(predictor,),
        update=update,
        reference=reference.sample if reference else "",
        usual_reference=reference.levels if reference else np.empty(0),
        reference_spread=reference.spread if reference else (),
    )


def _checked(
    model: EnoseModel, measured: Sequence[RunFeatures], texts: Mapping[str, str]
) -> tuple[TrainingRuns, list[RunFeatures]]:
    if model.training is None:
        raise InputError(
            f"The {model.name} was kept without its training runs. Train and keep it again."
        )
    known = [
        each
        for each in {each.run.id: each for each in measured}.values()
        if not is_unknown(texts.get(each.run.id, "")) and not has_learned_from(model, each)
    ]
    if not known:
        raise NotEnoughData(
            f"No run that is new to the model has a label for {model.target.name}. "
            "Measure two runs of each known sample, and label them."
        )
    for each in known:
        if reason := why_not_applicable(model, each.run):
            raise InputError(f"{each.run.name} cannot be a known run: {reason}.")
    return model.training, sorted(known, key=lambda each: (each.run.name, each.run.id))


def _offsets(x: Floats, y: Floats, classes: int, known_x: Floats, known_y: Floats) -> Floats:
    """Each known run's features, less those that the training runs give for its label."""
    if classes:
        return known_x - class_means(x, y, classes)[0][known_y.astype(int)]
    slopes = (y - y.mean()) @ x / (len(y) * y.var())
    return known_x - x.mean(axis=0) - np.outer(known_y - y.mean(), slopes)


def _shifted(x: Floats, y: Floats, classes: int, offsets: Floats, known_y: Floats) -> Floats:
    """The training runs, where they would lie today."""
    if not len(offsets):
        return x
    shift = offsets.mean(axis=0)
    if not classes:
        return x + shift
    own, counts = class_means(offsets - shift, known_y, classes)
    return x + shift + (own * (counts / (counts + PRIOR_RUNS))[:, None])[y.astype(int)]


def _shifted_weights(
    x: Floats, y: Floats, classes: int, known_x: Floats, known_y: Floats, strength: int
) -> LinearWeights:
    offsets = _offsets(x, y, classes, known_x, known_y)
    x = _shifted(x, y, classes, offsets, known_y)
    if not classes:
        # A panel's error is an offset along the very direction that tells the number.
        return fit_path(x, y, 0).at(strength)
    within, center = class_deviations(x, y, classes), x.mean(axis=0)
    shrinkage = UPDATE_SHRINKAGE
    if len(x) < 2 * x.shape[1]:  # Too few runs to show their weakest directions.
        shrinkage = max(shrinkage, LDA_SHRINKAGES[strength])
    covariance = within.T @ within / len(within) + offsets.T @ offsets / max(len(offsets), 1)
    covariance += shrinkage * np.diag(column_scales(within) ** 2)
    means = class_means(x, y, classes)[0] - center
    weights = np.linalg.solve(covariance, means.T)
    return LinearWeights(weights, -(means.T * weights).sum(axis=0) / 2 - center @ weights)


def _shifted_domain(
    training: TrainingRuns,
    params: EnoseHyperparameters,
    classes: int,
    levels: Floats,
    known_y: Floats,
    of_responses: bool,
) -> TrainingDomain:
    x, known_x, y = params.features(training.levels), params.features(levels), training.y
    if of_responses:
        x, known_x = log_responses(x), log_responses(known_x)
    offsets = _offsets(x, y, classes, known_x, known_y)
    drift = offsets if classes else offsets[:0]
    whitening = domain_whitening(class_deviations(x, y, classes), drift, of_responses=of_responses)
    points = np.vstack([_shifted(x, y, classes, offsets, known_y), known_x])
    return TrainingDomain(whitening, points @ whitening, of_responses)
