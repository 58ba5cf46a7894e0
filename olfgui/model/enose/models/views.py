"""Maps of the runs, and what the models of the folds rest on."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.enose.models.features import PLAIN
from olfgui.model.enose.models.linear import NEVER, class_means, spread
from olfgui.model.enose.models.study import Study
from olfgui.model.enose.models.targets import NO_YES
from olfgui.model.enose.models.training import whitening_of
from olfgui.model.enose.models.tuning import Recipe
from olfgui.model.enose.models.validation import Evaluation, Score
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.pca import principal_components


@dataclass(frozen=True, eq=False)
class RunMap:
    points: Floats
    """Runs × 2."""
    axes: tuple[str, str]


def pca_map(study: Study) -> RunMap:
    x = _plain(study)
    found = principal_components(x / spread(x), 2)
    first, second = (f"Component {n} ({share:.0%})" for n, share in enumerate(found.explained, 1))
    return RunMap(found.scores, (first, second))


def lda_map(study: Study) -> RunMap:
    """It is drawn to part the classes of these very runs, so it shows them too far apart."""
    x, codes, classes = _plain(study), study.y.astype(int), len(study.target.classes)
    means = class_means(x, study.y, classes)[0][codes]
    whitening = whitening_of(x - means)
    axes = principal_components(means @ whitening, 2).loadings
    points = x @ whitening @ axes
    if classes > 2:
        return RunMap(points, ("Discriminant 1", "Discriminant 2"))
    rest = principal_components(x @ whitening - points[:, :1] * axes[:, 0], 1).scores
    return RunMap(
        np.column_stack([points[:, 0], rest]), ("Discriminant", "Largest other difference")
    )


def _plain(study: Study) -> Floats:
    x = Recipe(tuple(study.good_sensors(np.arange(len(study.y))).tolist())).design(study)
    return x - x.mean(axis=0)


def fold_weights(evaluation: Evaluation) -> tuple[list[str], Floats]:
    """The features' names, and folds × features: weights per standard deviation, NaN if unused.

    Two classes have the weight toward the second. More have the spread of their weights.
    """
    study, validation = evaluation.study, evaluation.across_samples
    kinds = max(PLAIN, *(recipe.kinds for recipe in validation.recipes))
    names = Recipe(tuple(range(len(study.sensors))), kinds).feature_names
    table = np.full((len(validation.folds), len(names)), np.nan)
    parts = zip(table, validation.folds, validation.recipes, validation.models, strict=True)
    for row, fold, recipe, model in parts:
        weights = model.weights * recipe.design(study)[fold.train].std(axis=0)[:, None]
        if len(study.target.classes) > 2:
            summed = weights[:, model.intercepts > NEVER / 2].std(axis=1)
        else:
            summed = weights[:, -1] - (weights[:, 0] if study.target.classes else 0)
        row[[names.index(name) for name in recipe.feature_names]] = summed
    return names, table


def confusion(study: Study, score: Score) -> Ints:
    """Counts of runs, by their label and then by the model's answer."""
    counts = np.zeros((len(study.target.classes),) * 2, dtype=np.int64)
    np.add.at(counts, (study.y[score.rows].astype(int), score.answers.astype(int)), 1)
    return counts


def shown_groups(study: Study, by_day: bool) -> dict[str, Ints]:
    """The rows of each class, of each third of a number, or of each day, by a name for a legend."""
    if by_day:
        days = (np.flatnonzero(study.days == day) for day in np.unique(study.days))
        return {_day_name(study, rows[0]): rows for rows in days}
    if study.target.classes:
        names = (
            study.target.worded(at) if study.target.classes == NO_YES else name
            for at, name in enumerate(study.target.classes)
        )
        return {name: np.flatnonzero(study.y == at) for at, name in enumerate(names)}
    thirds = np.searchsorted(np.quantile(study.y, [1 / 3, 2 / 3]), study.y)
    parts = (np.flatnonzero(thirds == third) for third in np.unique(thirds))
    return {
        f"{study.target.name} {study.y[rows].min():g} to {study.y[rows].max():g}": rows
        for rows in parts
    }


def _day_name(study: Study, row: int) -> str:
    started, day = study.runs[row].started, study.days[row]
    return str(started.date()) if started else "No date" if day < 0 else f"Day {day + 1}"
