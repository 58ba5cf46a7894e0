"""Full profiles from ratings made on the short ballot."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.ratings import Ratings
from olfgui.model.data.scale import Scale
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.popd.panel_signal import SignalModel
from olfgui.model.popd.predictor import DescriptorPredictor
from olfgui.model.popd.selection import matching_columns, study_scale
from olfgui.model.popd.validation import CrossValidation
from olfgui.model.popd.vocabulary import Vocabulary
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.splits import group_folds

CONFIDENCE = 0.95
MOST_BLANK_SHARE = 0.5

NOVELTY_FOLDS = 20
USUAL_SHARE = 0.99
# Keeps directions in which the known products hardly vary from deciding everything.
LEAST_VARIANCE = 0.1


@dataclass(frozen=True, eq=False)
class Completion:
    """Full profiles, as samples × all descriptors, on the scale of the ratings."""

    samples: tuple[str, ...]
    descriptors: tuple[str, ...]
    values: Floats
    predicted: Bools
    """Per descriptor."""
    low: Floats
    high: Floats
    """95% intervals of the predicted values. NaN elsewhere."""
    unlike: Bools
    """Per sample: it is unlike those the vocabulary was built on, so its predictions are unsafe."""
    remarks: tuple[str, ...]
    """Per sample."""
    notes: tuple[str, ...]
    demo: bool
    origin: Mapping[str, str]
    """What the vocabulary says of itself."""


def complete(vocabulary: Vocabulary, dataset: Dataset, progress: Progress = silent) -> Completion:
    """Predict the descriptors that `vocabulary` drops from the ratings in `dataset`.

    Assessors and replicates are averaged first. A table of means keeps its rows. Raises InputError
    if a primary descriptor is missing.
    """
    ratings, ballot = dataset.ratings, vocabulary.ballot
    if is_table_of_means(ratings):
        samples = tuple(ratings.samples.levels[code] for code in ratings.samples.codes)
        given = ratings.values
    else:
        samples, given = dataset.profiles.samples, dataset.profiles.values
    sources = matching_columns(ballot, ratings.descriptors)
    if missing := [name for name in vocabulary.primary if name not in sources]:
        raise InputError(
            f"{dataset.source.name}: the vocabulary needs {listed(missing, 20)}, "
            "for which the column is missing or empty."
        )
    values, low, high = np.full((3, len(samples), len(ballot)), np.nan)
    for name, source in sources.items():
        values[:, ballot.index(name)] = given[:, source]
    if np.isnan(values).all():
        raise InputError(f"{dataset.source.name}: holds no ratings.")
    scale = vocabulary.scale
    if scale.excludes(values).any():  # The first study did not use the whole of its scale.
        own = study_scale(dataset)
        scale = Scale(min(scale.low, own.low), max(scale.high, own.high))

    # A dropped descriptor that was rated all the same keeps its ratings.
    predicted = np.array([name in vocabulary.r for name in ballot]) & np.isnan(values).all(axis=0)
    places = np.array([ballot.index(name) for name in vocabulary.descriptors])
    kept = np.array([name not in vocabulary.r for name in vocabulary.descriptors])
    targets, new = np.flatnonzero(predicted[places]), values[:, places]
    rated = ~np.isnan(new) & kept
    enough = rated.sum(axis=1) > (1 - MOST_BLANK_SHARE) * kept.sum()

    predictor = DescriptorPredictor(vocabulary.profiles)
    predict = _intervals(vocabulary, predictor, kept, targets, part_of(progress, 0, 0.7))
    unlike = np.zeros(len(samples), dtype=bool)
    # A blank is not a zero: its sample is predicted from the descriptors that were rated.
    patterns = np.unique(rated[enough], axis=0)
    for done, usable in enumerate(patterns):
        progress(0.7 + 0.3 * done / len(patterns), "Completing the profiles")
        rows = np.flatnonzero((rated == usable).all(axis=1))
        for array, found in zip((low, values, high), predict(new[rows], usable), strict=True):
            array[np.ix_(rows, places[targets])] = found.clip(scale.low, scale.high)
        unlike[rows] = unlike_training(predictor, vocabulary.groups, new[rows], usable)

    for name, constant in vocabulary.panel.constants.items() if vocabulary.panel else ():
        if predicted[column := ballot.index(name)]:
            low[enough, column] = values[enough, column] = high[enough, column] = constant

    names = np.array(vocabulary.descriptors, dtype=object)
    off_scale = _off_scale_remarks(ratings, list(sources.values()), vocabulary.scale)
    remarks = tuple(
        _remark(list(names[kept & ~rated[row]]), enough[row], unlike[row], off_scale[row])
        for row in range(len(samples))
    )
    used = set(sources.values())
    ignored = [name for column, name in enumerate(ratings.descriptors) if column not in used]
    notes = (f"Not in the vocabulary, and left out: {listed(ignored)}.",) if ignored else ()
    demo = vocabulary.demo or dataset.source.demo
    return Completion(
        samples,
        ballot,
        values,
        predicted,
        low,
        high,
        unlike,
        remarks,
        notes,
        demo,
        vocabulary.about,
    )


def _intervals(
    vocabulary: Vocabulary,
    predictor: DescriptorPredictor,
    kept: Bools,
    targets: Ints,
    progress: Progress,
) -> Callable[[Floats, Bools], Floats]:
    """From new ratings and their usable columns to the targets' low ends, values and high ends."""
    from scipy.special import stdtrit

    quantile = stdtrit(max(int(vocabulary.groups.max()) - 1, 1), (1 + CONFIDENCE) / 2)
    sides = quantile * np.array([-1, 0, 1])[:, None, None]
    if panel := vocabulary.panel:
        model = SignalModel(
            vocabulary.profiles, panel.studies, panel.noise, panel.shrinkage, panel.power
        )

        def by_panel_method(new: Floats, usable: Bools) -> Floats:
            stated = model.equations(usable)[1] + np.diag(model.noise)
            seen = (np.subtract(*model.held_out(usable)) ** 2).mean(axis=0)
            spread = np.sqrt(np.maximum(stated, seen))
            return (model.predict(new, usable) + sides * spread)[..., targets]

        return by_panel_method
    validation = CrossValidation(vocabulary.profiles, vocabulary.groups, vocabulary.seed)
    factor = validation.spread_factors(kept, targets, progress)

    def by_optimized_method(new: Floats, usable: Bools) -> Floats:
        center, spread = predictor.distribution(new, usable, targets)
        return predictor.to_ratings(center + sides * factor * spread)

    return by_optimized_method


def is_table_of_means(ratings: Ratings) -> bool:
    return ratings.assessors is None and ratings.replicates is None


def _off_scale_remarks(ratings: Ratings, columns: list[int], scale: Scale) -> list[str]:
    """For each row of the result, a remark if one of its ratings is off the vocabulary's scale."""
    values, by_row = ratings.values[:, columns], is_table_of_means(ratings)
    remarks = [""] * (len(values) if by_row else len(ratings.samples.levels))
    for row, column in np.argwhere((values > scale.high) | (values < min(scale.low, 0))).tolist():
        remarks[row if by_row else ratings.samples.codes[row]] = (
            f"Check the scale: {ratings.descriptors[columns[column]]} has {values[row, column]:g}, "
            f"and the vocabulary was built on {scale.low:g} to {scale.high:g}."
        )
    return remarks


def _remark(blanks: list[str], enough: bool, unlike: bool, off_scale: str) -> str:
    if not enough:
        return "Not completed: half or more of the ballot is blank."
    remarks = [f"Predicted without the blank {listed(blanks)}."] if blanks else []
    if unlike:
        remarks.insert(0, "Unlike the products that the vocabulary was built on: rate it in full.")
    return " ".join([off_scale, *remarks]).strip()


def unlike_training(
    predictor: DescriptorPredictor, groups: Ints, values: Floats, rated: Bools
) -> Bools:
    """Whether each row lies further from the known products than they do from one another."""
    training = predictor.standard[:, rated]
    new = ((predictor.to_model_scale(values) - predictor.means) / predictor.units)[:, rated]
    folds = group_folds(groups, NOVELTY_FOLDS, np.random.default_rng(0))
    usual = np.concatenate(
        [_distances(training[fold.train], training[fold.test]) for fold in folds]
    )
    # Of n known products, the furthest is passed by one new one in n: few need a margin.
    margin = 1 + 8 / (groups.max() + 1)
    return _distances(training, new) > margin * np.quantile(usual, USUAL_SHARE)


def _distances(training: Floats, new: Floats) -> Floats:
    """Squared Mahalanobis distances."""
    center = training.mean(axis=0)
    covariance = (training - center).T @ (training - center) / len(training)
    covariance += (LEAST_VARIANCE * np.diag(covariance).mean() + 1e-12) * np.eye(len(center))
    return ((new - center) * np.linalg.solve(covariance, (new - center).T).T).sum(axis=1)
