"""The default for an ordinary study: a vocabulary from assessors' own ratings of a few products."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.means import adjusted_means
from olfgui.model.data.ratings import Ratings
from olfgui.model.errors import NotEnoughData
from olfgui.model.phrases import listed
from olfgui.model.popd.chance import CHANCE_LIMIT
from olfgui.model.popd.elimination import LEAST_R, StableChoice, stable_choice
from olfgui.model.popd.optimized import FEWEST_PRODUCTS
from olfgui.model.popd.panel_signal import PanelNoise, SignalModel, fit_signal, panel_noise
from olfgui.model.popd.selection import (
    DescriptorSelection,
    OptimizedSettings,
    SearchGoal,
    UsableProfiles,
    matching_columns,
    search_goal,
    study_scale,
    usable_part,
)
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.scores import column_correlations
from olfgui.model.text import name_key

NEEDED, FOLLOWS = "needed", "follows"
TELLS_NOTHING, HARDLY_USED = "tells nothing apart", "hardly used"
MUST_KEEP, MUST_DROP, SHORTENED = "must keep", "must drop", "dropped for length"

MOST_PRODUCTS, MOST_DESCRIPTORS = 30, 100
LEAST_NOISE_FREEDOM = 6
SIGNIFICANCE = 0.05
RARE_USE = 0.15
FOOT_OF_SCALE = 0.05
"""A mark this near the end of a line scale means "none"."""


@dataclass(frozen=True)
class WordReason:
    """Why a descriptor stays or goes."""

    status: str
    text: str


@dataclass(frozen=True, eq=False, kw_only=True)
class PanelSelection(DescriptorSelection):
    """For a kept descriptor, `r` is NaN."""

    settings: OptimizedSettings
    model: SignalModel
    reasons: Mapping[str, WordReason]
    """For every word of the ballot: the table's descriptors, then those that were set aside."""
    constants: Mapping[str, float]
    """Words that are dropped for having had one and the same rating throughout."""
    product_p: Floats
    use: Floats
    """The share of the ratings that are above the foot of the scale."""
    stability: Floats
    """The share of the reruns, each without a product, that decide the same."""
    pooled: tuple[str, ...]
    """The names of the other studies that count."""
    cost: float | None = None
    """The squared error to expect on new products, over the full ballot's."""

    @property
    def redundant(self) -> tuple[str, ...]:
        gone = {*super().redundant, *self.constants}
        return tuple(name for name in self.table.ballot if name in gone)


def suits_panel_method(ratings: Ratings) -> bool:
    """Whether assessors rated few products, and enough of the same ones to show their noise."""
    products = len(ratings.samples.levels)
    return (
        FEWEST_PRODUCTS <= products <= MOST_PRODUCTS
        and len(ratings.descriptors) <= MOST_DESCRIPTORS
        and _noise_freedom(ratings) >= LEAST_NOISE_FREEDOM
    )


def _noise_freedom(ratings: Ratings) -> int:
    if ratings.assessors is None:
        return 0
    assessors = len(ratings.assessors.levels)
    cells = len(np.unique(ratings.samples.codes * assessors + ratings.assessors.codes))
    return cells - assessors - len(ratings.samples.levels) + 1


def on_same_ballot(dataset: Dataset, other: Dataset) -> bool:
    """Whether assessors rated all of the descriptors of `dataset` in `other`, on its scale."""
    ours, theirs = dataset.ratings, other.ratings
    return (
        (ours.kind, dataset.source.demo) == (theirs.kind, other.source.demo)
        and len(matching_columns(ours.descriptors, theirs.descriptors)) == len(ours.descriptors)
        and _noise_freedom(theirs) > 0
        and study_scale(dataset).high == study_scale(other).high
    )


@dataclass(frozen=True, eq=False)
class _StudyPart:
    """One study, in the columns of the table."""

    means: Floats
    noise: PanelNoise
    used: Ints
    rated: Ints
    """Per descriptor, the number of ratings, of which `used` are above the foot of the scale."""


class PanelStudy:
    """The panel method on one study. It remembers every answer that it has worked out.

    Those of `others` that are on the same ballot are pooled with it, unless `pool` is off. Liking
    counts from any of them that has the same products.
    """

    def __init__(self, dataset: Dataset, others: Sequence[Dataset] = (), pool: bool = True) -> None:
        self.table = table = usable_part(dataset.profiles)
        if not suits_panel_method(dataset.ratings) or len(table.samples) < FEWEST_PRODUCTS:
            raise NotEnoughData(
                "The panel method needs several assessors' own ratings of the same "
                f"{FEWEST_PRODUCTS} to {MOST_PRODUCTS} products, on at most {MOST_DESCRIPTORS} "
                "descriptors. Choose the optimized method."
            )
        studies = _distinct_studies(dataset, others if pool else (), table)
        self.pooled = tuple(study.name for study in studies[1:])
        parts = [_study_part(study, table) for study in studies]
        sizes = [len(part.means) for part in parts]
        self._values = np.concatenate([part.means for part in parts])
        self._studies = np.arange(len(parts)).repeat(sizes)
        noise = np.average([p.noise.covariance for p in parts], 0, np.subtract(sizes, 1))
        # Assessors who agree to the last digit would make every weight infinite.
        self._noise = noise + np.diag(1e-6 * self._values.var(axis=0))
        self._freedom = np.sum([part.noise.freedom for part in parts], axis=0)
        self._use = np.sum([p.used for p in parts], axis=0) / np.sum([p.rated for p in parts], 0)
        self._constants = _constant_words(studies, table)
        self._liking = _liking_correlations([dataset, *others], table)
        self._answers: dict[OptimizedSettings, PanelSelection] = {}

    def select(
        self, settings: OptimizedSettings | None = None, progress: Progress = silent
    ) -> PanelSelection:
        """The choice under `settings`, whose threshold plays no part, or under the defaults."""
        return deque(self.estimates(settings or OptimizedSettings(), progress), maxlen=1)[0]

    def cached(self, settings: OptimizedSettings) -> PanelSelection | None:
        return self._answers.get(settings)

    def estimates(
        self, settings: OptimizedSettings, progress: Progress = silent
    ) -> Iterator[PanelSelection]:
        """The choice, as provisional, and then the same choice with its cost."""
        if settings not in self._answers:
            progress(0, "Choosing the descriptors")
            selection = self._choose(settings)
            yield selection
            cost = self._cost(selection, progress)
            self._answers[settings] = replace(selection, cost=cost, provisional=False)
        yield self._answers[settings]

    def _decide(
        self, values: Floats, studies: Ints, settings: OptimizedSettings
    ) -> tuple[SignalModel, Floats, StableChoice]:
        model = fit_signal(values, studies, self._noise, settings.seed, CHANCE_LIMIT)
        p = model.product_p(self._freedom)
        return model, p, stable_choice(model, self._goal(settings, p), p <= SIGNIFICANCE)

    def _goal(self, settings: OptimizedSettings, p: Floats) -> SearchGoal:
        if settings.count is not None:  # The constant words are the first to go.
            least = len(settings.must_drop - set(self._constants))
            count = max(settings.count - len(self._dropped_constants(settings)), least)
            settings = replace(settings, count=count)
        settings = replace(settings, must_drop=settings.must_drop - set(self._constants))
        goal = search_goal(self.table, settings)
        free = goal.free & ~self._drives_liking(p)
        if goal.count is None:
            return replace(goal, free=free & _tells_products_apart(p))
        return replace(goal, free=free) if (free | goal.forced).sum() >= goal.count else goal

    def _dropped_constants(self, settings: OptimizedSettings) -> dict[str, float]:
        free = [(n, v) for n, v in self._constants.items() if n not in settings.must_keep]
        return dict(free[: settings.count])

    def _drives_liking(self, p: Floats) -> Bools:
        return (self._liking != 0) & (p <= SIGNIFICANCE)

    def _choose(self, settings: OptimizedSettings) -> PanelSelection:
        model, p, choice = self._decide(self._values, self._studies, settings)
        constants, names = self._dropped_constants(settings), self.table.descriptors
        r = np.where(choice.dropped, model.held_out_r(~choice.dropped), np.nan)
        reasons = {
            name: self._reason(column, settings, model, p, choice, r[column])
            for column, name in enumerate(names)
        }
        for name in self.table.ballot:
            if name in constants:
                text = f"Every rating of it is {constants[name]:g}."
                reasons[name] = WordReason(
                    TELLS_NOTHING if constants[name] > 1 else HARDLY_USED, text
                )
            elif name not in reasons:
                reasons[name] = WordReason(NEEDED, "It cannot be tested in this study.")
        notes = [note for note in self.table.notes if not (constants and "the same for" in note)]
        if not _tells_products_apart(p):
            notes.append(
                "Not enough data: the panel tells these products apart on no descriptor beyond "
                "chance. It takes products that differ more, or more assessors."
            )
        return PanelSelection(
            table=self.table,
            dropped=choice.dropped,
            r=r,
            threshold=LEAST_R,
            seed=settings.seed,
            provisional=True,
            notes=tuple(notes),
            settings=settings,
            model=model,
            reasons=reasons,
            constants=constants,
            product_p=p,
            use=self._use,
            stability=np.where(choice.dropped, choice.votes, 1 - choice.votes),
            pooled=self.pooled,
        )

    def _reason(
        self,
        column: int,
        settings: OptimizedSettings,
        model: SignalModel,
        p: Floats,
        choice: StableChoice,
        r: float,
    ) -> WordReason:
        name, telling = self.table.descriptors[column], p[column] <= SIGNIFICANCE
        if name in settings.must_keep | settings.must_drop:
            return WordReason(MUST_KEEP if name in settings.must_keep else MUST_DROP, "Pinned.")
        if not choice.dropped[column]:
            if self._drives_liking(p)[column]:
                way = "rises" if self._liking[column] > 0 else "falls"
                return WordReason(NEEDED, f"Liking {way} with it.")
            if not _tells_products_apart(p):
                return WordReason(NEEDED, "This study cannot judge it.")
            if choice.unstable[column] or not telling:
                return WordReason(NEEDED, "Too close to call, so it stays.")
            return WordReason(NEEDED, "It tells products apart.")
        if not telling:
            if self._use[column] < RARE_USE:
                return WordReason(HARDLY_USED, f"Used in {self._use[column]:.0%} of the ratings.")
            return WordReason(TELLS_NOTHING, "No difference beyond noise.")
        if r < LEAST_R or model.shrinkage == 1:
            return WordReason(SHORTENED, "It does not follow from the rest.")
        rated = np.flatnonzero(~choice.dropped)
        parts = model.equations(~choice.dropped)[0][column] * model.signal[column, rated]
        leading = [at for at in np.argsort(-parts)[:3] if parts[at] >= parts.max() / 3]
        sources = listed([self.table.descriptors[rated[at]] for at in leading])
        return WordReason(FOLLOWS, f"From {sources}.")

    def _cost(self, selection: PanelSelection, progress: Progress) -> float:
        """The choice is made again without each product, which then scores it.

        Both ballots are held against a repeat of the study, so each has that panel's noise too.
        """
        whole, noise, errors = selection.model, np.diag(self._noise), []
        if not selection.dropped.any():
            return 1.0
        for done, (rows, others) in enumerate(whole.folds):
            progress(done / len(whole.folds), "Estimating the accuracy on new products")
            model, _, choice = self._decide(others.values, others.studies, selection.settings)
            rated, measured = ~choice.dropped, whole.departures(rows)
            weights = model.equations(rated)[0]
            # Noise that a word shares with its predictors would not recur in a repeat.
            shared = 2 * (weights * self._noise[:, rated]).sum(axis=1)
            misses = (measured[:, rated] @ weights.T - measured) ** 2 + shared
            errors.append(np.where(rated, 2 * noise, misses).sum(axis=1))
        return float(np.concatenate(errors).mean() / (2 * noise.sum()))


def _tells_products_apart(p: Floats) -> bool:
    """Simes's test, which allows for the number of descriptors."""
    return bool((np.sort(p) <= CHANCE_LIMIT * np.arange(1, len(p) + 1) / len(p)).any())


def _columns(study: Dataset, names: Sequence[str]) -> list[int]:
    found = matching_columns(names, study.ratings.descriptors)
    return [found[name] for name in names]


def _distinct_studies(
    dataset: Dataset, others: Sequence[Dataset], table: UsableProfiles
) -> list[Dataset]:
    """A file that was opened twice, or joined to another, must not count as more evidence."""
    studies, seen = list[Dataset](), set[bytes]()
    for study in (dataset, *(other for other in others if on_same_ballot(dataset, other))):
        columns = _columns(study, table.descriptors)
        complete = np.isfinite(study.profiles.values[:, columns]).all(axis=1)
        values, rows = study.ratings.values[:, columns], set[bytes]()
        for product in np.flatnonzero(complete):
            own = np.nan_to_num(values[study.ratings.samples.codes == product])
            rows.add(np.sort(own, axis=0).tobytes())
        if len(rows) > 1 and not rows & seen and study.source.sha256 not in _hashes(studies):
            studies.append(study)
            seen |= rows
    return studies


def _hashes(studies: Sequence[Dataset]) -> set[str]:
    return {study.source.sha256 for study in studies} - {""}


def _study_part(study: Dataset, table: UsableProfiles) -> _StudyPart:
    columns, scale = _columns(study, table.descriptors), study_scale(study)
    means, values = study.profiles.values[:, columns], study.ratings.values[:, columns]
    foot = max(scale.low, 0) + FOOT_OF_SCALE * (scale.high - scale.low)
    return _StudyPart(
        means[np.isfinite(means).all(axis=1)],
        panel_noise(study.ratings, columns, means),
        (np.abs(values) > foot).sum(axis=0),
        np.isfinite(values).sum(axis=0),
    )


def _constant_words(studies: Sequence[Dataset], table: UsableProfiles) -> dict[str, float]:
    names = [name for name in table.ballot if name not in table.descriptors]
    values = np.concatenate([study.ratings.values[:, _columns(study, names)] for study in studies])
    levels = (np.unique(column[np.isfinite(column)]) for column in values.T)
    return {name: float(at[0]) for name, at in zip(names, levels, strict=True) if len(at) == 1}


def _liking_correlations(datasets: Sequence[Dataset], table: UsableProfiles) -> Floats:
    """Per descriptor, its correlation with the products' mean liking. 0 unless significant."""
    from scipy.special import betainc

    found = np.zeros(len(table.descriptors))
    row_of = {name_key(name): row for row, name in enumerate(table.samples)}
    for dataset in datasets:
        if dataset.outcomes is None or "liking" not in dataset.outcome_kinds.values():
            continue
        means = adjusted_means(dataset.outcomes)
        rows = np.array([row_of.get(name_key(name), -1) for name in means.samples])
        for name, liking in zip(means.descriptors, means.values.T, strict=True):
            shared = (rows >= 0) & np.isfinite(liking)
            if dataset.outcome_kinds[name] == "liking" and shared.sum() >= FEWEST_PRODUCTS:
                r = column_correlations(table.values[rows[shared]], liking[shared, None])
                p = betainc((shared.sum() - 2) / 2, 0.5, (1 - r**2).clip(0))
                found = np.where((p <= SIGNIFICANCE) & (abs(r) > abs(found)), r, found)
    return found
