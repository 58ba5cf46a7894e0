"""Choosing the default model's sensors, features and shrinkage from its training runs alone."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.enose.models.features import KINDS, PLAIN, feature_name
from olfgui.model.enose.models.folds import clearly_lower, day_folds, sample_folds
from olfgui.model.enose.models.linear import Linear, fit_path, squared_losses
from olfgui.model.enose.models.study import Study
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.splits import Split


@dataclass(frozen=True)
class Recipe:
    sensors: tuple[int, ...]
    kinds: int = PLAIN
    corrected: bool = False
    strength: int = 0

    @property
    def feature_names(self) -> list[str]:
        return [feature_name(sensor, kind) for sensor in self.sensors for kind in range(self.kinds)]

    def features(self, levels: Floats) -> Floats:
        """Runs × features, from runs × kinds × sensors."""
        return levels[:, : self.kinds, self.sensors].transpose(0, 2, 1).reshape(len(levels), -1)

    def design(self, study: Study) -> Floats:
        return self.features(study.drift.levels if study.drift and self.corrected else study.levels)

    def fitted(self, study: Study, rows: Ints) -> Linear:
        path = fit_path(self.design(study)[rows], study.y[rows], len(study.target.classes))
        return path.at(self.strength)


def tuned(study: Study, rows: Ints) -> Recipe:
    """Drift correction, then more features, each only if it clearly helps on these runs."""
    folds = _inner_folds(study, rows)
    best, losses = best_strength(
        study, rows, Recipe(tuple(study.good_sensors(rows).tolist())), folds
    )
    additions = [
        (study.drift is not None, lambda recipe: replace(recipe, corrected=True)),
        (study.settings.curve_features, lambda recipe: replace(recipe, kinds=len(KINDS))),
    ]
    for allowed, added_to in additions:
        if allowed:
            rival, its_losses = best_strength(study, rows, added_to(best), folds)
            if clearly_lower(its_losses, losses, study.samples[rows]):
                best, losses = rival, its_losses
    return best


def _inner_folds(study: Study, rows: Ints) -> list[Split]:
    """Whole days where possible: within its own days, a model can learn each one's drift."""
    samples, y = study.samples[rows], study.y[rows]
    by_day = day_folds(samples, study.days[rows])
    if (
        len(np.unique(study.days[rows])) > 2
        and sum(len(fold.test) for fold in by_day) == len(rows)
        and all(len(fold.train) >= len(rows) / 2 for fold in by_day)
        and (not study.target.classes or all({*y[f.train]} == {*y} for f in by_day))
    ):
        return by_day
    return sample_folds(samples, y, study.settings.seed)


def best_strength(
    study: Study, rows: Ints, recipe: Recipe, folds: list[Split]
) -> tuple[Recipe, Floats]:
    """The recipe at its best strength, and each row's loss when it is held out."""
    y = study.y[rows]
    scores = held_out_path(recipe.design(study)[rows], y, len(study.target.classes), folds)
    losses = squared_losses(scores, y)
    strength = int(losses.mean(axis=1).round(12).argmin())
    if not study.target.classes:
        # A penalty that is weaker than it need be sets peaks against final values, unstably.
        best, samples = losses[strength], study.samples[rows]
        strength = next(
            at for at, own in enumerate(losses) if not clearly_lower(best, own, samples)
        )
    return replace(recipe, strength=strength), losses[strength]


def held_out_path(x: Floats, y: Floats, classes: int, folds: list[Split]) -> Floats:
    """Strengths × runs × outputs, for folds that test each run once."""
    parts = [fit_path(x[f.train], y[f.train], classes).scores(x[f.test]) for f in folds]
    return np.concatenate(parts, axis=1)[:, np.argsort(np.concatenate([f.test for f in folds]))]
