"""Full profiles from ratings made on the short ballot."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.ratings import Ratings
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.popd.novelty import unlike_known
from olfgui.model.popd.predictor import Predictor
from olfgui.model.popd.scale import Scale
from olfgui.model.popd.validation import Validation
from olfgui.model.popd.vocabulary import Vocabulary
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Bools, Floats

CONFIDENCE = 0.95
MOST_BLANK_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Completion:
    """Samples × all descriptors."""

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
    """Assessors and replicates are averaged first. A table of means keeps its rows."""
    from scipy.special import stdtrit

    ratings, ballot = dataset.ratings, vocabulary.ballot
    if is_table_of_means(ratings):
        samples = tuple(ratings.samples.levels[code] for code in ratings.samples.codes)
        given = ratings.values
    else:
        samples, given = dataset.profiles.samples, dataset.profiles.values
    sources = _match(ballot, ratings.descriptors)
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
    scale = vocabulary.scale.covering(values)

    # A dropped descriptor that was rated all the same keeps its ratings.
    predicted = np.array([name in vocabulary.r for name in ballot]) & np.isnan(values).all(axis=0)
    places = np.array([ballot.index(name) for name in vocabulary.descriptors])
    kept = np.array([name not in vocabulary.r for name in vocabulary.descriptors])
    targets, new = np.flatnonzero(predicted[places]), values[:, places]
    rated = ~np.isnan(new) & kept
    enough = rated.sum(axis=1) > (1 - MOST_BLANK_SHARE) * kept.sum()

    predictor = Predictor(vocabulary.profiles)
    validation = Validation(vocabulary.profiles, vocabulary.groups, vocabulary.seed)
    factor = validation.spread_factors(kept, targets, part_of(progress, 0, 0.7))
    reach = factor * stdtrit(max(int(vocabulary.groups.max()) - 1, 1), (1 + CONFIDENCE) / 2)
    unlike = np.zeros(len(samples), dtype=bool)
    # A blank is not a zero: its sample is predicted from the descriptors that were rated.
    patterns = np.unique(rated[enough], axis=0)
    for done, usable in enumerate(patterns):
        progress(0.7 + 0.3 * done / len(patterns), "Completing the profiles")
        rows = np.flatnonzero((rated == usable).all(axis=1))
        center, spread = predictor.distribution(new[rows], usable, targets)
        for array, side in ((low, -1), (values, 0), (high, 1)):
            ratings_found = predictor.to_ratings(center + side * reach * spread)
            array[np.ix_(rows, places[targets])] = ratings_found.clip(scale.low, scale.high)
        unlike[rows] = unlike_known(predictor, vocabulary.groups, new[rows], usable)

    names = np.array(vocabulary.descriptors, dtype=object)
    strays = _stray_ratings(ratings, list(sources.values()), vocabulary.scale)
    remarks = tuple(
        _remark(list(names[kept & ~rated[row]]), enough[row], unlike[row], strays[row])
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


def is_table_of_means(ratings: Ratings) -> bool:
    return ratings.assessors is None and ratings.replicates is None


def _stray_ratings(ratings: Ratings, columns: list[int], scale: Scale) -> list[str]:
    """For each row of the result, a remark if one of its ratings is off the vocabulary's scale."""
    values, by_row = ratings.values[:, columns], is_table_of_means(ratings)
    remarks = [""] * (len(values) if by_row else len(ratings.samples.levels))
    for row, column in np.argwhere((values > scale.high) | (values < min(scale.low, 0))).tolist():
        remarks[row if by_row else ratings.samples.codes[row]] = (
            f"Check the scale: {ratings.descriptors[columns[column]]} has {values[row, column]:g}, "
            f"and the vocabulary was built on {scale.low:g} to {scale.high:g}."
        )
    return remarks


def _remark(blanks: list[str], enough: bool, unlike: bool, stray: str) -> str:
    if not enough:
        return "Not completed: half or more of the ballot is blank."
    remarks = [f"Predicted without the blank {listed(blanks)}."] if blanks else []
    if unlike:
        remarks.insert(0, "Unlike the products that the vocabulary was built on: rate it in full.")
    return " ".join([stray, *remarks]).strip()


def _match(wanted: Sequence[str], given: Sequence[str]) -> dict[str, int]:
    """The column of each wanted name: as spelled, or else the only one alike in its letters."""
    found = {name: given.index(name) for name in wanted if name in given}
    left = [name for name in wanted if name not in found]
    spare = [column for column in range(len(given)) if column not in found.values()]
    wanted_letters = [_letters(name) for name in left]
    given_letters = [_letters(given[column]) for column in spare]
    for name, letters in zip(left, wanted_letters, strict=True):
        if letters and wanted_letters.count(letters) == given_letters.count(letters) == 1:
            found[name] = spare[given_letters.index(letters)]
    return found


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())
