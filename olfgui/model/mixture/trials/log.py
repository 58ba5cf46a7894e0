"""The trials of a project: each is a batch of a formula, with its evaluation."""

from dataclasses import dataclass, replace
from math import isnan

from olfgui.model.mixture import storage
from olfgui.model.mixture.batches import Batch, load_batches, with_batch
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.storage import Evaluation, RatedProduct
from olfgui.model.project import Project


@dataclass(frozen=True)
class PanelRatings:
    """A product's mean ratings, by descriptor."""

    dataset: str
    """Ratings with the same one are on the same scale."""
    values: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Trial:
    """What was weighed, and what was thought of it."""

    number: int
    date: str
    formula: Formula
    comment: str = ""
    ratings: PanelRatings | None = None
    series: str = ""
    """The trials of one series have one aim. In a project it is their formula's key."""
    reference: PanelRatings | None = None
    """The ratings of the product that the series is to match."""


def load_trials(project: Project) -> tuple[Trial, ...]:
    """Those of all its formulas, by trial number."""
    batches = {batch.number: batch for batch in load_batches(project)}
    trials = (
        Trial(
            batch.number,
            batch.date,
            batch.as_weighed(),
            each.comment,
            panel_ratings(project, each.product),
            key,
            panel_ratings(project, saved.reference),
        )
        for key, saved in storage.load_formulas(project).items()
        for each in saved.evaluations
        if (batch := batches.get(each.trial))
    )
    return tuple(sorted(trials, key=lambda trial: trial.number))


def panel_ratings(project: Project, product: RatedProduct | None) -> PanelRatings | None:
    """None if the product or its dataset is no longer in the project."""
    if product is None or product.dataset not in project.datasets:
        return None
    profiles = project.datasets[product.dataset].profiles
    if product.name not in profiles.samples:
        return None
    row = profiles.values[profiles.samples.index(product.name)].tolist()
    rated = tuple(
        pair for pair in zip(profiles.descriptors, row, strict=True) if not isnan(pair[1])
    )
    return PanelRatings(product.dataset, rated) if rated else None


def with_evaluation(
    project: Project, key: str, batch: Batch, comment: str, product: RatedProduct | None = None
) -> Project:
    """The batch is logged for the formula of this key. With nothing said, it leaves the log."""
    saved = storage.load_formulas(project)[key]
    evaluations = [each for each in saved.evaluations if each.trial != batch.number]
    if comment.strip() or product:
        evaluations.append(Evaluation(batch.number, comment.strip(), product))
    saved = replace(saved, evaluations=tuple(sorted(evaluations, key=lambda each: each.trial)))
    return storage.with_formula(with_batch(project, batch), key, saved)
