"""One of the paper's seven problems, from the user's settings and the project's materials.

The paper takes the profile of all zeros for olfactory white, and needs profiles on both sides of
it. Ratings are never negative, so here every profile is taken less the odor model's mean profile.
"""

import tomllib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import name_index, with_structures
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.mixture.bench import BenchModel
from olfgui.model.mixture.identity import identify
from olfgui.model.mixture.linear.problems import (
    LinearSolution,
    adapt,
    between_key_frames,
    cancel,
    silencing_mu,
    smell_track,
    steer,
)
from olfgui.model.mixture.materials import Material, Origin, Palette, Part
from olfgui.model.mixture.profiles import OdorModel
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.resources import RESOURCES
from olfgui.model.stats.arrays import Floats, Ints, stacked
from olfgui.model.stats.pca import Components, principal_components

PROBLEMS = {
    "cancel": "Cancel odors (equation 2)",
    "whites": "Cancel to any white (3)",
    "compounds": "Hide a food with compounds (6)",
    "ingredients": "Hide a food with ingredients (7)",
    "filter": "Filter to a target (8)",
    "adapt": "Follow a changing odor (9)",
    "track": "Play a smell track",
}
WITH_COSTS = ("compounds", "ingredients", "filter")
IN_TIME = ("adapt", "track")
PALETTE_DICTIONARY, FOOD_DICTIONARY, SAMPLE_DICTIONARY = ":palette", ":foods", ":samples"
DICTIONARIES = {
    PALETTE_DICTIONARY: "The palette",
    FOOD_DICTIONARY: "The foods",
    SAMPLE_DICTIONARY: "The profiles' own samples",
}
"""Any other dictionary is a dataset's key."""
MOST_ODORS = 12
type OdorChoice = tuple[str, str]
"""Where it is from ("example", "food", "sample" or "material"), and its name."""
BROCCOLI: OdorChoice = ("example", "Cooked broccoli (example)")
MOST_CARTRIDGES = 40
MOST_MAPPED = 6000
type _Row = tuple[str, Floats | None, str, float | None]
"""A name, a profile less the mean, where that comes from, and a price."""


@dataclass(frozen=True)
class LinearModelSettings:
    """What the user asks of the linear model."""

    problem: str = "cancel"
    dictionary: str = PALETTE_DICTIONARY
    odors: tuple[OdorChoice, ...] = (BROCCOLI,)
    target: OdorChoice | None = None
    sparsity: float = 60
    """0 to 100: from a thousandth of the μ that leaves no material, to nearly that μ."""
    mu: float = 0.0
    """If above 0, it takes the place of `sparsity`."""
    by_cost: bool = False
    lingering: float = 60
    """The percentage of the air's smell that is still there a moment later."""
    moments: int = 10
    """From one odor or key frame to the next."""
    updates: int = 20
    """Of equation 9, at each moment."""

    @property
    def source(self) -> str:
        return FOOD_DICTIONARY if self.problem == "ingredients" else self.dictionary

    @property
    def uses_costs(self) -> bool:
        return self.by_cost and self.problem in WITH_COSTS

    def without_sliders(self) -> LinearModelSettings:
        return replace(self, sparsity=0, mu=0, lingering=0)


@cache
def cooked_broccoli() -> Material:
    text = (RESOURCES / "cooked_broccoli.toml").read_text("utf-8")
    compounds = tomllib.loads(text)["compounds"]
    total = sum(amount for _, amount, _ in compounds)
    parts = (Part(name, amount / total, smiles=smiles) for name, amount, smiles in compounds)
    return Material(BROCCOLI[1], parts=tuple(parts))


@dataclass(eq=False)
class LinearModelInputs:
    """It keeps the latest dictionary, so that a change of settings needs no new predictions."""

    bench: BenchModel
    foods: Palette = field(default_factory=Palette)
    unticked: frozenset[str] = frozenset()
    _last_dictionary: tuple[Dataset | str, ProfileSet] | None = None

    def is_for(self, bench: BenchModel, foods: Palette, unticked: frozenset[str]) -> bool:
        return bench is self.bench and foods is self.foods and unticked == self.unticked

    @cached_property
    def odors(self) -> dict[str, OdorChoice]:
        """By a name to show."""
        found = {BROCCOLI[1]: BROCCOLI}
        for kind, names in (
            ("food", self.foods.names),
            ("sample", self.bench.model.sample_names),
            ("material", self.bench.palette.names),
        ):
            found |= {f"{name} ({kind})" if name in found else name: (kind, name) for name in names}
        return found

    def studies(
        self,
        settings: LinearModelSettings,
        dataset: Dataset | None,
        earlier: LinearStudy | None,
        progress: Progress,
    ) -> Iterator[LinearStudy]:
        """A quick answer from the earlier one, then one from nothing.

        Of equally good answers, the one that stays must not depend on the way to it.
        """
        if earlier and not earlier.in_time and earlier.is_like(settings, earlier.dictionary):
            yield self.study(settings, dataset, earlier, progress)
        yield self.study(settings, dataset, None, progress)

    def study(
        self,
        settings: LinearModelSettings,
        dataset: Dataset | None = None,
        earlier: LinearStudy | None = None,
        progress: Progress = silent,
    ) -> LinearStudy:
        """A `dataset` is the dictionary, in place of the palette or the foods."""
        model, source = self.bench.model, dataset or settings.source
        looking_up = part_of(progress, 0, 0.5)
        if self._last_dictionary is None or self._last_dictionary[0] != source:
            if dataset:
                found = _dataset_profiles(dataset, model, looking_up)
            elif source == FOOD_DICTIONARY:
                found = _food_profiles(self.foods.materials, model, looking_up)
            elif source == SAMPLE_DICTIONARY:
                found = _sample_profiles(model)
            else:
                found = _palette_profiles(self.bench, self.unticked)
            self._last_dictionary = source, found
        odors, target = _odor_profiles(settings.odors, self.bench, self.foods, looking_up), None
        if settings.problem == "filter" and settings.target:
            target = _odor_profiles([settings.target], self.bench, self.foods, looking_up)
        solving = part_of(progress, 0.5, 1)
        return solve_study(
            settings, model.descriptors, self._last_dictionary[1], odors, target, earlier, solving
        )


@dataclass(frozen=True, eq=False)
class LinearStudy:
    settings: LinearModelSettings
    descriptors: tuple[str, ...]
    dictionary: ProfileSet
    odors: ProfileSet
    columns: tuple[str, ...]
    """What each column of the weights is for: an odor, or a moment."""
    mu: float
    solution: LinearSolution
    materials: tuple[str, ...]
    """The names of `solution.used`."""
    notes: tuple[str, ...]

    @property
    def in_time(self) -> bool:
        return self.settings.problem in IN_TIME

    @property
    def demo(self) -> bool:
        return self.dictionary.demo or self.odors.demo

    def is_like(self, settings: LinearModelSettings, dictionary: ProfileSet) -> bool:
        """Whether it is the same problem but for where the sliders stand."""
        same_problem = self.settings.without_sliders() == settings.without_sliders()
        return dictionary is self.dictionary and same_problem


def solve_study(
    settings: LinearModelSettings,
    descriptors: tuple[str, ...],
    dictionary: ProfileSet,
    odors: ProfileSet,
    target: ProfileSet | None = None,
    earlier: LinearStudy | None = None,
    progress: Progress = silent,
) -> LinearStudy:
    """An `earlier` study that differs only in sparsity gives the solver its start."""
    problem = settings.problem
    notes = [*odors.notes, *(target.notes if target else ()), *dictionary.notes]
    # A food is no additive to itself.
    own = set() if problem == "track" else set(odors.names)
    usable = np.array([name not in own for name in dictionary.names])
    if settings.uses_costs:
        if (unpriced := int(np.isnan(dictionary.prices).sum())) == len(usable):
            raise InputError(f"Nothing in {dictionary.title} has a price. Penalize the amount.")
        if unpriced:
            notes.append(f"Left out for lack of a price: {counted(unpriced, 'material')}.")
        usable &= ~np.isnan(dictionary.prices)
    if not len(rows := np.flatnonzero(usable)):
        raise InputError(f"There is nothing in {dictionary.title} but the odors themselves.")
    # Of equal profiles, any mix would do as well. Taking one makes the answer short and repeatable.
    if settings.uses_costs:
        rows = rows[np.argsort(dictionary.prices[rows], kind="stable")]
    rows = np.sort(rows[np.unique(dictionary.profile_ids[rows], return_index=True)[1]])
    profiles = dictionary.profiles if len(rows) == len(usable) else dictionary.profiles[rows]
    costs = dictionary.prices[rows] if settings.uses_costs else None
    start = None
    if earlier and earlier.is_like(settings, dictionary) and not earlier.in_time:
        start = earlier.solution.weights[rows]

    columns: tuple[str, ...]
    if problem in WITH_COSTS:
        odor, columns = odors.profiles.sum(axis=0), (" + ".join(odors.names),)
        goal = target.profiles[0] if target else np.zeros(len(odor))
        mu = _mu(settings, 2 * silencing_mu(profiles, (odor - goal)[None], costs=costs))
        found = steer(profiles, odor, goal, mu, costs=costs, start=start, progress=progress)
    else:
        away, whites = (-1 if problem == "track" else 1) * odors.profiles, problem == "whites"
        mu, columns = _mu(settings, silencing_mu(profiles, away, whites)), odors.names
        found = cancel(profiles, away, mu, whites=whites, start=start, progress=progress)
    if problem in IN_TIME:
        # A device holds a few cartridges: those that equation 2 chooses for these odors.
        rows = rows[found.used[:MOST_CARTRIDGES]]
        found = _solve_over_time(settings, dictionary.profiles[rows], odors.profiles, mu, progress)
        columns = tuple(str(moment) for moment in range(len(found.before)))
    solution = replace(found, weights=_scatter_rows(found.weights, rows, len(usable)))
    answer = mu, solution, dictionary.named(solution.used), tuple(notes)
    return LinearStudy(settings, descriptors, dictionary, odors, columns, *answer)


def _mu(settings: LinearModelSettings, silencing: float) -> float:
    return settings.mu or silencing * 10 ** (0.0295 * settings.sparsity - 3)


def _solve_over_time(
    settings: LinearModelSettings, cartridges: Floats, odors: Floats, mu: float, progress: Progress
) -> LinearSolution:
    """The odors follow each other, starting from clean air and ending in it."""
    frames = np.pad(odors, [(1, 1), (0, 0)])
    course = between_key_frames(settings.moments * np.arange(len(frames), dtype=float), frames)
    if settings.problem == "adapt":
        return adapt(cartridges, course, mu, updates=settings.updates, progress=progress)
    return smell_track(cartridges, course, settings.lingering / 100, mu)


def _scatter_rows(weights: Floats, rows: Ints, count: int) -> Floats:
    every = np.zeros((count, weights.shape[1]))
    every[rows] = weights
    return every


@dataclass(frozen=True, eq=False)
class ProfileSet:
    """Named profiles, less the mean profile: the dictionary, or the odors."""

    title: str
    names: tuple[str, ...]
    profiles: Floats
    origins: tuple[str, ...]
    prices: Floats
    """NaN where unknown."""
    notes: tuple[str, ...]
    demo: bool
    mapped: Ints
    """The rows that a map shows: all, or an even choice of them."""
    components: Components
    profile_ids: Ints
    """Rows with the same profile have the same number."""
    nameless: frozenset[str] = frozenset()
    """Names that are only a SMILES."""

    def named(self, rows: Ints) -> tuple[str, ...]:
        """With a known name in place of a SMILES, which is too slow to look up for every row."""
        names = (self.names[row] for row in rows)
        return tuple(_name_of(name) if name in self.nameless else name for name in names)

    def on_map(self, profiles: Floats) -> Floats:
        return (profiles - self.components.center) @ self.components.loadings


def _palette_profiles(bench: BenchModel, unticked: Collection[str] = ()) -> ProfileSet:
    materials = bench.palette.materials
    rows = [
        _material_row(bench, row)
        for row, material in enumerate(materials)
        if material.name not in unticked and bench.profile_origins[row] is not Origin.SOLVENT
    ]
    return _profile_set("the palette", rows, bench.model.demo or any(m.demo for m in materials))


def _sample_profiles(model: OdorModel) -> ProfileSet:
    pairs = zip(model.sample_names, model.ratings - model.neutral, strict=True)
    rows: list[_Row] = [(name, profile, model.measured, None) for name, profile in pairs]
    return _profile_set("the samples", rows, model.demo)


def _dataset_profiles(
    dataset: Dataset, model: OdorModel, progress: Progress = silent
) -> ProfileSet:
    """The dataset's molecules, with the profiles that the model gives them."""
    ratings = with_structures(dataset).ratings
    structures = ratings.smiles or ("",) * len(ratings.samples.levels)
    model.predict_structures(structures, progress)
    pairs = list(zip(ratings.samples.levels, structures, strict=True))
    rows: list[_Row] = [(pair[0], *_substance_profile(*pair, model), None) for pair in pairs]
    found = _profile_set(dataset.name, rows, model.demo or dataset.source.demo)
    return replace(found, nameless=frozenset(name for name, smiles in pairs if name == smiles))


def _food_profiles(
    foods: Sequence[Material], model: OdorModel, progress: Progress = silent
) -> ProfileSet:
    if not foods:
        raise NotEnoughData("There are no ingredients yet. Open a file of food compositions.")
    rows = [row for row, _ in _food_rows(foods, model, progress)]
    return _profile_set("the foods", rows, model.demo or any(food.demo for food in foods))


def _odor_profiles(
    odors: Sequence[OdorChoice], bench: BenchModel, foods: Palette, progress: Progress = silent
) -> ProfileSet:
    model, notes, unweighed = bench.model, [], []
    rows: list[_Row] = []
    for kind, name in odors:
        found: _Row | None = None
        if food := {"example": cooked_broccoli(), "food": foods.get(name)}.get(kind):
            found, note = _food_rows([food], model, progress)[0]
            notes.append(note)
            if food.presence_only:
                unweighed.append(name)
        elif kind == "sample" and name in model.sample_names:
            profile = model.ratings[model.sample_names.index(name)] - model.neutral
            found = name, profile, model.measured, None
        elif kind == "material" and (row := bench.palette.row(name)) is not None:
            found = _material_row(bench, row)
        if found is None:
            raise InputError(f"{name} is no longer in the project. Remove it from the odors.")
        if found[1] is None:
            raise NotEnoughData(f"{model.name} has no profile for {name}. Choose another odor.")
        rows.append(found)
    if unweighed:
        notes.append(f"The compounds of {listed(unweighed)} have no amounts, and count equally.")
    return _profile_set("the odors", rows, model.demo, tuple(filter(None, notes)))


@lru_cache(maxsize=10_000)
def _name_of(smiles: str) -> str:
    return name_index().describe(smiles).name


def _material_row(bench: BenchModel, row: int) -> _Row:
    material, profile = bench.palette.materials[row], bench.profiles[row]
    known = None if np.isnan(profile).any() else profile - bench.model.neutral
    price = None if material.price is None else material.price / material.dilution
    return material.name, known, bench.profile_origins[row], price


def _substance_profile(name: str, smiles: str, model: OdorModel) -> tuple[Floats | None, str]:
    profile, origin = model.of_structure(smiles) or (model.of_name(name), model.measured)
    return None if profile is None else profile - model.neutral, origin


def _food_rows(
    foods: Sequence[Material], model: OdorModel, progress: Progress
) -> list[tuple[_Row, str]]:
    """As in the paper, a food's concentrations are scaled to length 1 and weigh its compounds."""
    index, structures = cache(name_index), []
    for at, food in enumerate(foods):
        progress(0.3 * at / len(foods), "Looking up the compounds")
        structures.append([identify(p.name, p.cas, p.smiles, index).smiles for p in food.parts])
    model.predict_structures(
        [each for some in structures for each in some], part_of(progress, 0.3, 1)
    )
    found: list[tuple[_Row, str]] = []
    for food, own in zip(foods, structures, strict=True):
        progress(1.0, "Adding up the compounds")
        known = [
            (part.share, profile)
            for part, smiles in zip(food.parts, own, strict=True)
            if part.share
            and (profile := _substance_profile(part.name, smiles, model)[0]) is not None
        ]
        total, note = None, ""
        if known:
            shares, profiles = map(np.array, zip(*known, strict=True))
            total = shares @ profiles / np.linalg.norm(shares)
        if len(known) < 0.8 * len(food.parts):
            note = f"Only {len(known)} of {len(food.parts)} compounds in {food.name} are known."
        found.append(((food.name, total, Origin.PARTS_PREDICTED, food.price), note))
    return found


def _profile_set(
    title: str, rows: list[_Row], demo: bool, notes: tuple[str, ...] = ()
) -> ProfileSet:
    known = [row for row in rows if row[1] is not None]
    if not known:
        raise NotEnoughData(f"Nothing in {title} has a known smell. Choose another dictionary.")
    if unknown := len(rows) - len(known):
        notes += (f"Left out of {title} for lack of a profile: {counted(unknown, 'row')}.",)
    names, profiles, origins, prices = zip(*known, strict=True)
    values = stacked(profiles, len(profiles[0]))
    mapped = np.arange(0, len(names), 1 + len(names) // MOST_MAPPED)
    about = tuple(map(str, origins)), np.array(prices, float), notes, demo
    first: dict[bytes, int] = {}
    profile_ids = np.array([first.setdefault(row.round(9).tobytes(), len(first)) for row in values])
    components = principal_components(values[mapped], 2)
    return ProfileSet(title, names, values, *about, mapped, components, profile_ids)
