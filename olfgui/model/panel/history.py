"""Assessors and control products across a lab's studies, and what has drifted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import NotEnoughData
from olfgui.model.panel.assessors import FEWEST_ASSESSORS, SIGNIFICANCE
from olfgui.model.panel.cells import divide
from olfgui.model.panel.check import check_panel
from olfgui.model.panel.scorecard import NOT_JUDGED, AssessorScore, scorecard
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.lazy import special
from olfgui.model.text import letters_key, sample_key, spelling_key


@dataclass(frozen=True)
class AssessorHistory:
    assessor: str
    scores: tuple[AssessorScore | None, ...]
    """One for each study. None where the assessor was absent or could not be judged."""

    @property
    def change(self) -> str:
        """The word "slipped" or "improved", or "". One "watch" may be chance, and is no change."""
        tiers = [each.tier for each in self.scores if each]
        if len(tiers) < 2:
            return ""
        *earlier, last = tiers
        if last == "good":
            return "improved" if earlier[-1] == "train" else ""
        lasting = last == "train" or earlier[-1] == "watch"
        return "slipped" if lasting and "good" in earlier else ""


@dataclass(frozen=True, eq=False)
class ControlHistory:
    """A product that several studies rated. The arrays' last axis is the descriptors."""

    product: str
    descriptors: tuple[str, ...]
    means: Floats
    """A row for each study, NaN where it was not rated or on another scale."""
    shift: Floats
    """The last study that rated it, less the earlier ones. Within assessors, if they stayed."""
    p: Floats
    """Of the shift, multiplied by the number of shifts tested in all the control products."""

    @property
    def drifted(self) -> list[int]:
        return np.flatnonzero(self.p < SIGNIFICANCE).tolist()


@dataclass(frozen=True, eq=False)
class PanelHistory:
    studies: tuple[str, ...]
    assessors: tuple[AssessorHistory, ...]
    controls: tuple[ControlHistory, ...]
    on_other_scales: tuple[str, ...]
    """Studies whose ratings of the control products cannot be compared with the current one's."""


def panel_history(
    datasets: Sequence[Dataset], current: Dataset, progress: Progress = silent
) -> PanelHistory:
    """Follow the assessors and products of `current` through `datasets`, which are oldest first.

    They are matched by name. Raises NotEnoughData if no other study shares any with it.
    """
    people, products = _people(current), _products(current)
    studies = [
        each
        for each in datasets
        if each.ratings.assessors is not None
        and each.source.demo == current.source.demo
        and (people.keys() & _people(each).keys() or products.keys() & _products(each).keys())
    ]
    if len(studies) < 2:
        raise NotEnoughData("No other study in this project has these assessors or products.")
    cards = [
        _scores(each, part_of(progress, at / len(studies), (at + 1) / len(studies)))
        for at, each in enumerate(studies)
    ]
    assessors = [
        AssessorHistory(name, tuple(card.get(key) for card in cards))
        for key, name in people.items()
        if sum(key in card for card in cards) > 1
    ]
    comparable = [each if _same_scale(each, current) else None for each in studies]
    rated = [_products(each) if each else {} for each in comparable]
    descriptors, found = current.ratings.descriptors, []
    for key, name in products.items():
        if sum(key in each for each in rated) > 1:
            progress(1, "Following the control products")
            ratings = [
                _by_assessor(study, own[key], descriptors) if study and key in own else {}
                for study, own in zip(comparable, rated, strict=True)
            ]
            found.append((name, *_shift(ratings, len(descriptors))))
    tests = sum(np.isfinite(p).sum() for *_, p in found)
    controls = [
        ControlHistory(name, descriptors, means, shift, np.minimum(p * tests, 1))
        for name, means, shift, p in found
    ]
    return PanelHistory(
        tuple(each.name for each in studies),
        tuple(assessors),
        tuple(sorted(controls, key=lambda each: -len(each.drifted))),
        tuple(each.name for each in studies if not _same_scale(each, current)),
    )


def _people(dataset: Dataset) -> dict[str, str]:
    ratings = dataset.ratings
    if ratings.assessors is None or "assessor" in ratings.numbered:
        return {}
    return {spelling_key(name): name for name in ratings.assessors.levels}


def _products(dataset: Dataset) -> dict[str, str]:
    ratings = dataset.ratings
    return (
        {} if "sample" in ratings.numbered else {sample_key(n): n for n in ratings.samples.levels}
    )


def _same_scale(a: Dataset, b: Dataset) -> bool:
    if a.scale and b.scale:  # A scale from 0 looks like one from 1 if nobody gave a 0.
        return a.scale.high == b.scale.high and abs(a.scale.low - b.scale.low) <= 1
    return a.ratings.kind == b.ratings.kind


def _scores(dataset: Dataset, progress: Progress) -> dict[str, AssessorScore]:
    if not _people(dataset):
        return {}
    try:
        scores = scorecard(check_panel(dataset.ratings, progress))
    except NotEnoughData:  # A session with the control alone.
        return {}
    return {spelling_key(each.assessor): each for each in scores if each.reasons != (NOT_JUDGED,)}


def _by_assessor(dataset: Dataset, product: str, descriptors: Sequence[str]) -> dict[str, Floats]:
    """Each assessor's mean ratings of the product, NaN for a descriptor that the study lacks."""
    ratings = dataset.ratings
    assert ratings.assessors is not None
    rows = ratings.samples.codes == ratings.samples.levels.index(product)
    own = {letters_key(name): at for at, name in enumerate(ratings.descriptors)}
    padded = np.column_stack([ratings.values[rows], np.full(rows.sum(), np.nan)])
    values = padded[:, [own.get(letters_key(name), -1) for name in descriptors]]
    who, names = ratings.assessors.codes[rows], ratings.assessors.levels
    prefix = "" if _people(dataset) else f"{dataset.name}/"  # Row numbers match nobody elsewhere.
    return {prefix + spelling_key(names[at]): _mean(values[who == at]) for at in np.unique(who)}


def _shift(studies: list[dict[str, Floats]], width: int) -> tuple[Floats, Floats, Floats]:
    """Each study's means, the shift of the last, and its p."""
    people = list(dict.fromkeys(name for study in studies for name in study))
    blank = np.full(width, np.nan)
    values = np.array([[study.get(name, blank) for name in people] for study in studies])
    last = max(at for at, study in enumerate(studies) if study)
    now, before = values[last], _mean(values[:last])

    # New assessors rate higher or lower, which is no drift. So those who stayed decide, if enough.
    shift, variance, count = _mean_and_its_variance(now - before)
    df = count - 1
    (a, va, na), (b, vb, nb) = map(_mean_and_its_variance, (now, before))
    apart = count < FEWEST_ASSESSORS
    welch_df = divide((va + vb) ** 2, divide(va**2, na - 1) + divide(vb**2, nb - 1))
    welch_df[np.minimum(na, nb) < FEWEST_ASSESSORS] = np.nan
    shift, variance, df = np.where(apart, [a - b, va + vb, welch_df], [shift, variance, df])
    t = np.abs(shift) / np.sqrt(np.maximum(variance, 1e-18))
    return _mean(values.transpose(1, 0, 2)), shift, 2 * special().stdtr(df, -t)


def _mean(values: Floats) -> Floats:
    return divide(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))


def _mean_and_its_variance(values: Floats) -> tuple[Floats, Floats, Floats]:
    mean, count = _mean(values), np.isfinite(values).sum(axis=0).astype(float)
    return mean, divide(_mean((values - mean) ** 2), count - 1), count
