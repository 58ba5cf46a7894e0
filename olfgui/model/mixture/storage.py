"""What the Mixture designer stores in a project: palettes, use limits, formulas and settings."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import batched, compress, count
from math import isnan
from typing import Annotated

from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import InputError
from olfgui.model.mixture.bench import BenchModel, work_out
from olfgui.model.mixture.formula import Formula, FormulaVersions
from olfgui.model.mixture.goals import (
    Cheapen,
    DesignConstraints,
    Goal,
    Hide,
    Mask,
    Match,
    MaterialBound,
    Replace,
    Shift,
    Shorten,
    Smell,
    Split,
)
from olfgui.model.mixture.limit_tables import LEAVE_ON, RINSE_OFF, AllergenTable, LimitTables
from olfgui.model.mixture.linear.study import DICTIONARIES, PALETTE_DICTIONARY, LinearModelSettings
from olfgui.model.mixture.materials import Material, Palette, UseLimits
from olfgui.model.mixture.profiles import OdorModel, TargetProfile, default_model, odor_model
from olfgui.model.predict.storage import STRUCTURE_MODEL, load_structure_model
from olfgui.model.progress import Progress
from olfgui.model.project import Project, Record
from olfgui.model.project.codec import INLINE, RecordKind, SettingsKind
from olfgui.model.text import name_key

BENCH, LINEAR = "bench", "linear"
SAMPLE, FORMULA, MATERIAL, FOOD, MOLECULE, BY_HAND, NEUTRAL = (
    "sample", "formula", "material", "food", "molecule", "by hand", "neutral",
)  # fmt: skip
MALODOR = "malodor"
type SmellChoice = tuple[str, str]
"""A smell: one of the kinds above or the key of a dataset, and a name."""
MATERIALS_PER_RECORD = 200
"""An edit makes, saves and keeps for undo only the record that it touches."""
GOAL_TITLES = {
    "match": "Match a smell",
    "mask": "Mask malodors",
    "hide": "Hide one food in another",
    "shift": "Shift a formula",
    "replace": "Replace a material",
    "cheapen": "Make a formula cheaper",
    "shorten": "Make a formula shorter",
    "split": "Split a smell in two",
}
REVISIONS = ("shift", "replace", "cheapen", "shorten")
"""The goals that start from the open formula."""


@dataclass(frozen=True)
class MixtureSettings:
    """What the Mixture designer is set to. Shares are from 0 to 1."""

    mixture_model: str = BENCH
    odor_data: str = ""
    """The key of the dataset that profiles come from, or "" for the best public data at hand."""
    formula: str = ""
    """The key of the formula that is open."""
    step: float = 0.01

    goal: str = "match"
    target: SmellChoice = (SAMPLE, "")
    by_hand: tuple[tuple[str, float], ...] = ()
    malodors: tuple[SmellChoice, ...] = ()
    toward: SmellChoice = (NEUTRAL, "")
    mask_cover: float = 0.75
    food: SmellChoice = (FOOD, "")
    within: SmellChoice = (FOOD, "")
    food_share: float = 0.3
    hide_cover: float = 0.5
    words: tuple[tuple[str, float], ...] = ()
    saturation: float = 1.0
    replaced: str = ""
    saving: float = 0.25
    shorter: int = 5

    most_materials: int = 8
    most_cost: float = 0.0
    """Per kilogram. 0 is no limit."""
    bounds: tuple[tuple[str, float, float], ...] = ()
    """Materials, each with its least and greatest share."""
    within_stock: bool = True
    batch: float = 100.0
    product_share: float = 1.0
    """With `batch`, for a new formula."""
    fema_only: bool = False
    """A design brings in only materials that have a FEMA number."""
    usual_doses: bool = True
    leave_on: float = LEAVE_ON
    rinse_off: float = RINSE_OFF
    """With `leave_on`, the share of the product above which an allergen is declared."""

    @property
    def allergen_thresholds(self) -> tuple[float, float]:
        return self.leave_on, self.rinse_off


@dataclass(frozen=True, eq=False)
class SavedPalette:
    """The palette, or the compositions of foods and GC-MS analyses."""

    palette: Palette = field(default_factory=Palette)
    unticked: frozenset[str] = frozenset()
    """The names of the materials that a design may not bring in."""

    @cached_property
    def demo(self) -> bool:
        return any(material.demo for material in self.palette.materials)


@dataclass(frozen=True)
class RatedProduct:
    """A product in one of the project's datasets, which is given by its key."""

    dataset: str
    name: str


@dataclass(frozen=True)
class Evaluation:
    """What was thought of the batch with this trial number."""

    trial: int
    comment: str = ""
    product: RatedProduct | None = None
    """As which a panel rated it."""


@dataclass(frozen=True)
class SavedFormula:
    """A formula with its versions, and the goal that it was designed for."""

    versions: Annotated[FormulaVersions, INLINE]
    goal: Goal | None = None
    proposal: int = 0
    """Which of the goal's proposals it began as: there is one for each malodor."""
    evaluations: tuple[Evaluation, ...] = ()
    reference: RatedProduct | None = None
    """The product that its trials are to match."""

    @property
    def formula(self) -> Formula:
        return self.versions.current

    def edited(self, formula: Formula) -> SavedFormula:
        return replace(self, versions=replace(self.versions, current=formula))

    def with_each(self, change: Callable[[Formula], Formula]) -> SavedFormula:
        """With the formula and all its versions changed."""
        saved = tuple(map(change, self.versions.saved))
        return replace(self, versions=FormulaVersions(change(self.formula), saved))

    def as_proposed(self, goal: Goal, proposal: int = 0) -> SavedFormula:
        """It is saved as a version, so that changes by hand can be compared with it."""
        versions = self.versions.with_version("As proposed")
        return replace(self, versions=versions, goal=goal, proposal=proposal)

    def followed_by(self, formula: Formula, why: str) -> SavedFormula:
        """What it replaces becomes a version, unless it is one already."""
        versions = self.versions
        if all(saved.lines != self.formula.lines for saved in versions.saved):
            versions = versions.with_version(why)
        return replace(self, versions=versions).edited(replace(formula, name=self.formula.name))


@dataclass(frozen=True)
class _PaletteChunk:
    materials: tuple[Material, ...]
    unticked: tuple[str, ...]
    currency: str


type PaletteKind = RecordKind[_PaletteChunk]
PALETTE = RecordKind("mixture palette", _PaletteChunk, keeps_encoded_value=True)
COMPOSITIONS = RecordKind("mixture compositions", _PaletteChunk, keeps_encoded_value=True)
LIMITS = RecordKind("mixture limits", UseLimits)
ALLERGENS = RecordKind("mixture allergens", AllergenTable)
FORMULAS = RecordKind("mixture formula", SavedFormula)
SETTINGS = SettingsKind("mixture settings", MixtureSettings, "0")
LINEAR_SETTINGS = SettingsKind("linear model", LinearModelSettings, "settings")


def load_settings(project: Project) -> MixtureSettings:
    return SETTINGS.load(project)


def with_settings(project: Project, settings: MixtureSettings) -> Project:
    return SETTINGS.with_value(project, settings)


def load_linear_settings(project: Project) -> LinearModelSettings:
    """A dictionary whose dataset has been removed gives way to the palette."""
    settings = LINEAR_SETTINGS.load(project)
    if settings.dictionary in (*DICTIONARIES, *project.datasets):
        return settings
    return replace(settings, dictionary=PALETTE_DICTIONARY)


def with_linear_settings(project: Project, settings: LinearModelSettings) -> Project:
    return LINEAR_SETTINGS.with_value(project, settings)


def is_untouched(project: Project) -> bool:
    """Whether the project has no record of the bench model."""
    kinds = PALETTE, COMPOSITIONS, LIMITS, ALLERGENS, FORMULAS, SETTINGS.records
    return not any(kind.records(project) for kind in kinds)


def palette_records(project: Project, kind: PaletteKind = PALETTE) -> tuple[Record, ...]:
    """They stay the same objects for as long as the palette is unchanged."""
    return tuple(_in_order(kind.records(project)).values())


def load_palette(project: Project, kind: PaletteKind = PALETTE) -> SavedPalette:
    """A large one takes a moment."""
    return _join_chunks(kind, palette_records(project, kind))


@lru_cache(maxsize=4)
def _join_chunks(kind: PaletteKind, records: tuple[Record, ...]) -> SavedPalette:
    chunks = [kind.decode(record) for record in records]
    materials = tuple(material for chunk in chunks for material in chunk.materials)
    unticked = frozenset(name for chunk in chunks for name in chunk.unticked)
    return SavedPalette(Palette(materials, chunks[0].currency if chunks else ""), unticked)


def with_palette(project: Project, saved: SavedPalette, kind: PaletteKind = PALETTE) -> Project:
    palette, chunks = saved.palette, {}
    # An empty palette still has a record, which holds its currency.
    batches = list(batched(palette.materials, MATERIALS_PER_RECORD, strict=False)) or [()]
    for number, materials in enumerate(batches):
        unticked = tuple(each.name for each in materials if each.name in saved.unticked)
        chunks[str(number)] = _PaletteChunk(materials, unticked, palette.currency)
    before = kind.load_all(project)
    changed = {name: chunk for name, chunk in chunks.items() if chunk != before.get(name)}
    return kind.without(project, *(before.keys() - chunks)).with_records(kind.encode_all(changed))


def limit_records(project: Project) -> tuple[Record, ...]:
    """All that `load_limits` depends on."""
    kinds = LIMITS, ALLERGENS, COMPOSITIONS
    return tuple(record for kind in kinds for record in kind.records(project).values())


def load_limit_tables(project: Project) -> tuple[UseLimits, ...]:
    """The oldest first. Early projects have one table with no name, which may be empty."""
    stored = _in_order(LIMITS.load_all(project)).values()
    return tuple(t if t.name else replace(t, name="Your table") for t in stored if t.limits)


def with_limit_tables(project: Project, tables: Iterable[UseLimits]) -> Project:
    records = LIMITS.encode_all({str(number): table for number, table in enumerate(tables)})
    return LIMITS.without(project, *LIMITS.records(project)).with_records(records)


def load_allergens(project: Project) -> AllergenTable | None:
    return ALLERGENS.load(project, "0")


def with_allergens(project: Project, table: AllergenTable | None) -> Project:
    return ALLERGENS.with_value(project, "0", table) if table else ALLERGENS.without(project, "0")


def load_limits(project: Project) -> LimitTables:
    """With many compositions, it takes a moment."""
    constituents = load_palette(project, COMPOSITIONS).palette
    return LimitTables(load_limit_tables(project), constituents, load_allergens(project))


def load_formulas(project: Project) -> dict[str, SavedFormula]:
    """By key, the oldest first."""
    return _in_order(FORMULAS.load_all(project))


def _in_order[T](numbered: dict[str, T]) -> dict[str, T]:
    return {name: numbered[name] for name in sorted(numbered, key=int)}


def with_formula(project: Project, key: str, saved: SavedFormula) -> Project:
    return FORMULAS.with_value(project, key, saved)


def without_formula(project: Project, key: str) -> Project:
    return FORMULAS.without(project, key)


def with_product_share(project: Project, key: str, share: float) -> Project:
    """For the formula of this key, if there is one, and for those to be designed."""
    project = with_settings(project, replace(load_settings(project), product_share=share))
    if saved := FORMULAS.load(project, key):
        edited = saved.edited(replace(saved.formula, product_share=share))
        return with_formula(project, key, edited)
    return project


def with_new_formulas(project: Project, new: Iterable[SavedFormula]) -> Project:
    """Each gets a name of its own, and the first is opened."""
    formulas = load_formulas(project)
    taken = {saved.formula.name for saved in formulas.values()}
    first = max(map(int, formulas), default=0) + 1
    for number, saved in enumerate(new, first):
        name = free_name(saved.formula.name, taken)
        taken.add(name)
        project = with_formula(project, str(number), saved.with_each(partial(replace, name=name)))
    return with_settings(project, replace(load_settings(project), formula=str(first)))


def free_name(name: str, taken: set[str]) -> str:
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)


def odor_model_source(project: Project) -> tuple[Dataset | None, Record | None]:
    """All that `load_odor_model` depends on: the chosen dataset, and the model trained on it."""
    key = load_settings(project).odor_data
    return project.datasets.get(key), project.records.get((STRUCTURE_MODEL, key))


def load_odor_model(project: Project, progress: Progress) -> OdorModel:
    key = load_settings(project).odor_data
    if key not in project.datasets:
        return default_model(progress)
    return odor_model(project.datasets[key], (), progress, load_structure_model(project, key))


def load_bench(
    project: Project, model: OdorModel, last: BenchModel | None, progress: Progress
) -> BenchModel:
    """The `last` one serves again if only a tick has changed."""
    palette, limits = load_palette(project).palette, load_limits(project)
    if last and last.model is model and (last.limits, last.palette) == (limits, palette):
        return last
    return work_out(palette, model, limits, progress)


def load_goal(project: Project, bench: BenchModel, formula: Formula) -> Goal:
    settings = load_settings(project)

    def smell(pick: SmellChoice) -> Smell:
        return load_smell(pick, project, bench)

    match settings.goal:
        case "match":
            return Match(smell(settings.target))
        case "split":
            return Split(smell(settings.target))
        case "mask":
            toward = smell(settings.toward) if settings.toward[1] else None
            return Mask(tuple(map(smell, settings.malodors)), toward, settings.mask_cover)
        case "hide":
            foods = smell(settings.food), smell(settings.within)
            return Hide(*foods, settings.food_share, settings.hide_cover)
        case "shift":
            return Shift(formula, settings.words, settings.saturation)
        case "replace":
            return Replace(formula, settings.replaced)
        case "cheapen":
            return Cheapen(formula, settings.saving)
    return Shorten(formula, settings.shorter)


def material_limit(settings: MixtureSettings, bench: BenchModel, start: Formula) -> int:
    """A revision keeps its lines, so a number below theirs gives way, with room for two more."""
    length = bench.material_count(start) if settings.goal in REVISIONS else 0
    return settings.most_materials if settings.most_materials >= length else length + 2


def load_constraints(project: Project, bench: BenchModel, start: Formula) -> DesignConstraints:
    settings, stored = load_settings(project), load_palette(project)
    ticked = tuple(name for name in stored.palette.names if name not in stored.unticked)
    if settings.fema_only:
        flavorings = set(compress(bench.palette.names, bench.contents.all_fema))
        ticked = tuple(name for name in ticked if name in flavorings)
    return DesignConstraints(
        ticked if len(ticked) < len(stored.palette.names) else None,
        None if settings.goal in ("shorten", "split") else material_limit(settings, bench, start),
        tuple(MaterialBound(*bound) for bound in settings.bounds),
        settings.most_cost or None,
        settings.batch,
        settings.product_share,
        settings.within_stock,
        settings.usual_doses,
    )


def load_smell(pick: SmellChoice, project: Project, bench: BenchModel) -> Smell:
    kind, name = pick
    found: Smell | None = None
    if kind == BY_HAND:
        return TargetProfile("your profile", load_settings(project).by_hand)
    if kind in (MOLECULE, MALODOR):
        return Material(name)
    if kind == MATERIAL:
        found = bench.palette.get(name)
    elif kind == FOOD:
        found = load_palette(project, COMPOSITIONS).palette.get(name)
    elif kind == FORMULA:
        own = [saved.formula for saved in load_formulas(project).values()]
        row = _index_of(name, tuple(formula.name for formula in own))
        found = None if row is None else own[row]
    elif kind == SAMPLE:
        row = _index_of(name, bench.model.sample_names)
        found = None if row is None else bench.model.sample(row)
    elif kind in project.datasets:
        profiles = project.datasets[kind].profiles
        if (row := _index_of(name, profiles.samples)) is not None:
            rated = zip(profiles.descriptors, map(float, profiles.values[row]), strict=True)
            found = TargetProfile(name, tuple(pair for pair in rated if not isnan(pair[1])))
    if found is None:
        what = kind if kind in (MATERIAL, FOOD, FORMULA) else SAMPLE
        raise InputError(f'There is no {what} named "{name}". Pick one from the list.')
    return found


def _index_of(name: str, names: tuple[str, ...]) -> int | None:
    if name in names:
        return names.index(name)
    return next((at for at, each in enumerate(names) if name_key(each) == name_key(name)), None)
