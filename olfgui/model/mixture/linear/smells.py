"""Materials, molecules and foods as the linear model sees them.

The paper takes the profile of all zeros for olfactory white, and needs profiles on both sides of
it. Ratings are never negative, so here every profile is taken less the odor model's mean profile.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import name_index, with_structures
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.mixture.bench import Bench, Origin
from olfgui.model.mixture.identity import identify
from olfgui.model.mixture.linear.settings import Odor, cooked_broccoli
from olfgui.model.mixture.materials import Material, Palette
from olfgui.model.mixture.profiles import OdorModel
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats, Ints, stacked
from olfgui.model.stats.pca import Components, principal_components

MOST_MAPPED = 6000


@dataclass(frozen=True, eq=False)
class Smells:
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
    twins: Ints
    """Rows with the same profile have the same number."""
    nameless: frozenset[str] = frozenset()
    """Names that are only a SMILES."""

    def named(self, rows: Ints) -> tuple[str, ...]:
        """With a known name in place of a SMILES, which is too slow to look up for every row."""
        names = (self.names[row] for row in rows)
        return tuple(_name_of(name) if name in self.nameless else name for name in names)

    def on_map(self, profiles: Floats) -> Floats:
        return (profiles - self.components.center) @ self.components.loadings


_Row = tuple[str, Floats | None, str, float | None]
"""A name, a profile less the mean, where that comes from, and a price."""


def of_palette(bench: Bench, unticked: Collection[str] = ()) -> Smells:
    materials = bench.palette.materials
    rows = [
        _of_material(bench, row)
        for row, material in enumerate(materials)
        if material.name not in unticked and bench.profile_origins[row] is not Origin.SOLVENT
    ]
    return _smells("the palette", rows, bench.model.demo or any(m.demo for m in materials))


def of_samples(model: OdorModel) -> Smells:
    pairs = zip(model.sample_names, model.ratings - model.neutral, strict=True)
    rows: list[_Row] = [(name, profile, model.measured, None) for name, profile in pairs]
    return _smells("the samples", rows, model.demo)


def of_dataset(dataset: Dataset, model: OdorModel, progress: Progress = silent) -> Smells:
    """The dataset's molecules, with the profiles that the model gives them."""
    ratings = with_structures(dataset).ratings
    structures = ratings.smiles or ("",) * len(ratings.samples.levels)
    model.learn_structures(structures, progress)
    pairs = list(zip(ratings.samples.levels, structures, strict=True))
    rows: list[_Row] = [(pair[0], *_of_substance(*pair, model), None) for pair in pairs]
    found = _smells(dataset.name, rows, model.demo or dataset.source.demo)
    return replace(found, nameless=frozenset(name for name, smiles in pairs if name == smiles))


def of_foods(foods: Sequence[Material], model: OdorModel, progress: Progress = silent) -> Smells:
    if not foods:
        raise NotEnoughData("There are no ingredients yet. Open a file of food compositions.")
    rows = [row for row, _ in _of_foods(foods, model, progress)]
    return _smells("the foods", rows, model.demo or any(food.demo for food in foods))


def of_odors(
    odors: Sequence[Odor], bench: Bench, foods: Palette, progress: Progress = silent
) -> Smells:
    model, notes, unweighed = bench.model, [], []
    rows: list[_Row] = []
    for kind, name in odors:
        found: _Row | None = None
        if food := {"example": cooked_broccoli(), "food": foods.get(name)}.get(kind):
            found, note = _of_foods([food], model, progress)[0]
            notes.append(note)
            unweighed += [name] * food.presence_only
        elif kind == "sample" and name in model.sample_names:
            profile = model.ratings[model.sample_names.index(name)] - model.neutral
            found = name, profile, model.measured, None
        elif kind == "material" and (row := bench.palette.row(name)) is not None:
            found = _of_material(bench, row)
        if found is None:
            raise InputError(f"{name} is no longer in the project. Remove it from the odors.")
        if found[1] is None:
            raise NotEnoughData(f"{model.name} has no profile for {name}. Choose another odor.")
        rows.append(found)
    if unweighed:
        notes.append(f"The compounds of {listed(unweighed)} have no amounts, and count equally.")
    return _smells("the odors", rows, model.demo, tuple(filter(None, notes)))


@lru_cache(maxsize=10_000)
def _name_of(smiles: str) -> str:
    return name_index().describe(smiles).name


def _of_material(bench: Bench, row: int) -> _Row:
    material, profile = bench.palette.materials[row], bench.profiles[row]
    known = None if np.isnan(profile).any() else profile - bench.model.neutral
    price = None if material.price is None else material.price / material.dilution
    return material.name, known, bench.profile_origins[row], price


def _of_substance(name: str, smiles: str, model: OdorModel) -> tuple[Floats | None, str]:
    profile, origin = model.of_structure(smiles) or (model.of_name(name), model.measured)
    return None if profile is None else profile - model.neutral, origin


def _of_foods(
    foods: Sequence[Material], model: OdorModel, progress: Progress
) -> list[tuple[_Row, str]]:
    """As in the paper, a food's concentrations are scaled to length 1 and weigh its compounds."""
    index, structures = cache(name_index), []
    for at, food in enumerate(foods):
        progress(0.3 * at / len(foods), "Looking up the compounds")
        structures.append([identify(p.name, p.cas, p.smiles, index).smiles for p in food.parts])
    model.learn_structures(
        [each for some in structures for each in some], part_of(progress, 0.3, 1)
    )
    found: list[tuple[_Row, str]] = []
    for food, own in zip(foods, structures, strict=True):
        progress(1.0, "Adding up the compounds")
        known = [
            (part.share, profile)
            for part, smiles in zip(food.parts, own, strict=True)
            if part.share and (profile := _of_substance(part.name, smiles, model)[0]) is not None
        ]
        total, note = None, ""
        if known:
            shares, profiles = map(np.array, zip(*known, strict=True))
            total = shares @ profiles / np.linalg.norm(shares)
        if len(known) < 0.8 * len(food.parts):
            note = f"Only {len(known)} of {len(food.parts)} compounds in {food.name} are known."
        found.append(((food.name, total, Origin.PARTS_PREDICTED, food.price), note))
    return found


def _smells(title: str, rows: list[_Row], demo: bool, notes: tuple[str, ...] = ()) -> Smells:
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
    twins = np.array([first.setdefault(row.round(9).tobytes(), len(first)) for row in values])
    components = principal_components(values[mapped], 2)
    return Smells(title, names, values, *about, mapped, components, twins)
