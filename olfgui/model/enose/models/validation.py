"""How well the default model does on new samples and on new days, and which of the two counts."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.enose.models.folds import clearly_lower, day_folds, sample_folds
from olfgui.model.enose.models.linear import Linear, answers, squared_losses
from olfgui.model.enose.models.study import Study
from olfgui.model.enose.models.tuning import Recipe, held_out_path, tuned
from olfgui.model.errors import NotEnoughData
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.splits import Split

SURELY = 1.645
"""Standard errors: a one-sided test at 5%."""
GIVEN_AWAY = 0.5
"""Something goes with the label if knowing it alone leaves this part of the baseline's loss."""


@dataclass(frozen=True, eq=False)
class Score:
    """Of held-out runs: the share of right classes, or a number's mean absolute error."""

    value: float
    baseline: float
    """The same, for always answering the commonest class or the training runs' mean."""
    beats_baseline: bool
    """By more than chance would explain."""
    rows: Ints
    """The runs that could be tested: those whose class was among the training runs."""
    answers: Floats
    losses: Floats
    trivial_losses: Floats
    """The baseline's."""


@dataclass(frozen=True, eq=False)
class Validation:
    score: Score
    folds: list[Split]
    recipes: list[Recipe]
    models: list[Linear]
    outputs: Floats
    """The models' scores for `score.rows`."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    study: Study
    across_samples: Validation
    across_days: Validation | None
    goes_with_day: bool
    before_exposure: Score | None
    """What the sensors' baselines alone achieve, where that is much and no day can be tested."""

    @property
    def expected(self) -> Score | None:
        """What to expect of tomorrow's samples. None if these runs cannot tell."""
        days = self.across_days.score if self.across_days else None
        return days if self.goes_with_day or self.worse_across_days else self.across_samples.score

    @property
    def worse_across_days(self) -> bool:
        if self.across_days is None:
            return False
        samples, days = self.across_samples.score, self.across_days.score
        rows, first, second = np.intersect1d(samples.rows, days.rows, return_indices=True)
        return clearly_lower(
            samples.losses[first], days.losses[second], self.study.samples[rows], SURELY
        )


def evaluate(study: Study, progress: Progress = silent) -> Evaluation:
    folds = sample_folds(study.samples, study.y, study.settings.seed)
    samples = _validate(study, folds, part_of(progress, 0.0, 0.6), "Testing on unseen samples")
    if samples is None:
        raise NotEnoughData("Not enough data: no group can be told from what the others teach.")
    days = _validate(
        study,
        day_folds(study.samples, study.days),
        part_of(progress, 0.6, 1),
        "Testing on unseen days",
    )
    with_day = _goes_with_day(study)
    unexposed = None if with_day or days else _before_exposure(study, folds)
    return Evaluation(study, samples, days, with_day, unexposed)


def testable(study: Study, folds: list[Split]) -> list[Split]:
    """The folds that have something to learn, and of their tests those that can be passed."""
    kept = []
    for fold in folds:
        taught = study.y[fold.train]
        test = fold.test[np.isin(study.y[fold.test], taught)] if study.target.classes else fold.test
        samples = study.samples[fold.train]
        # Three samples, or fewer groups that hold several each.
        enough = len({*zip(samples, taught, strict=True)}) > min(len({*samples}), 2)
        if len(test) and np.ptp(taught) > 0 and enough:
            kept.append(Split(fold.train, test))
    return kept


def scored(study: Study, folds: list[Split], given: Floats) -> Score:
    """`given` are the answers for the folds' test runs, one fold after the other."""
    rows = np.concatenate([fold.test for fold in folds])
    y = study.y[rows]
    if study.target.classes:
        # Not each fold's own commonest class: in balanced data that is always the wrong one.
        losses, trivial = (given != y) * 1.0, (y != np.bincount(y.astype(int)).argmax()) * 1.0
        value, baseline = 1 - losses.mean(), 1 - trivial.mean()
    else:
        means = np.concatenate([np.full(len(f.test), study.y[f.train].mean()) for f in folds])
        losses, trivial = np.abs(given - y), np.abs(means - y)
        value, baseline = losses.mean(), trivial.mean()
    beats = losses.mean() < trivial.mean() and clearly_lower(
        losses, trivial, study.samples[rows], SURELY
    )
    return Score(float(value), float(baseline), bool(beats), rows, given, losses, trivial)


def rising_scores(study: Study, score: Score) -> tuple[float, float]:
    """The model's and the baseline's, such that higher is better: accuracy, or a number's R²."""
    if study.target.classes:
        return score.value, score.baseline
    variance = study.y[score.rows].var() or study.y.var()
    own, trivial = (
        1 - np.mean(each**2) / variance for each in (score.losses, score.trivial_losses)
    )
    return float(own), float(trivial)


def _validate(
    study: Study, folds: list[Split], progress: Progress, activity: str
) -> Validation | None:
    folds = testable(study, folds)
    recipes, models, outputs = [], [], []
    for done, fold in enumerate(folds):
        progress(done / len(folds), activity)
        recipes.append(tuned(study, fold.train))
        models.append(recipes[-1].fitted(study, fold.train))
        outputs.append(models[-1].scores(recipes[-1].design(study)[fold.test]))
    if not folds:
        return None
    joined = np.concatenate(outputs)
    return Validation(scored(study, folds, answers(joined)), folds, recipes, models, joined)


def _goes_with_day(study: Study) -> bool:
    """Whether a class has one day to itself, or the other samples of a run's day tell its label."""
    dated = study.days >= 0
    y, days, samples = study.y[dated], study.days[dated], study.samples[dated]
    if len(np.unique(days)) < 2:
        return False
    if study.target.classes:
        of_one_day = [value for value in np.unique(y) if np.ptp(days[y == value]) == 0]
        if np.isin(y, of_one_day).mean() > 0.5:
            return True
    guesses = np.full(len(y), np.nan)
    for day, sample in {*zip(days.tolist(), samples.tolist(), strict=True)}:
        if len(mates := y[(days == day) & (samples != sample)]):
            guesses[(days == day) & (samples == sample)] = _typical(study, mates)
    told = ~np.isnan(guesses)
    if told.mean() < 0.5:
        return False
    return _gives_away(study, y[told], guesses[told], samples[told])


def _typical(study: Study, y: Floats) -> float:
    return float(np.bincount(y.astype(int)).argmax() if study.target.classes else y.mean())


def _gives_away(study: Study, y: Floats, guesses: Floats, samples: Ints) -> bool:
    losses, trivial = (
        (given != y) * 1.0 if study.target.classes else (given - y) ** 2
        for given in (guesses, np.full(len(y), _typical(study, y)))
    )
    halved = bool(losses.mean() < GIVEN_AWAY * trivial.mean())
    return halved and clearly_lower(losses, trivial, samples, SURELY)


def _before_exposure(study: Study, folds: list[Split]) -> Score | None:
    """Clean air knows nothing of the sample, only of when it was measured."""
    if not all(run.baselines and run.sensors == study.sensors for run in study.runs):
        return None
    x = np.log(np.maximum([run.baselines for run in study.runs], 1e-9))
    path = held_out_path(x, study.y, len(study.target.classes), folds)
    given = answers(path[squared_losses(path, study.y).mean(axis=1).argmin()])
    tested = testable(study, folds)
    score = scored(study, tested, np.concatenate([given[fold.test] for fold in tested]))
    rows = score.rows
    return score if _gives_away(study, study.y[rows], score.answers, study.samples[rows]) else None
