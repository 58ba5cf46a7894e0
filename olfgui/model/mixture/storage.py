"""What the Mixture designer stores in a project: palettes, use limits, formulas and settings."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import count
from math import isnan
from weakref import WeakKeyDictionary

from olfgui.model.errors import InputError
from olfgui.model.mixture.bench import BenchModel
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
    goal_from_fields,
    goal_to_fields,
)
from olfgui.model.mixture.materials import NO_LIMITS, Material, Palette, UseLimits, name_key
from olfgui.model.mixture.profiles import TargetProfile
from olfgui.model.project import Project, Record
from olfgui.model.project.settings import stored_settings, with_settings

SETTINGS_KIND = "mixture settings"
BENCH, LINEAR = "bench", "linear"
SAMPLE, FORMULA, MATERIAL, FOOD, MOLECULE, BY_HAND, NEUTRAL = (
    "sample", "formula", "material", "food", "molecule", "by hand", "neutral",
)  # fmt: skip
type SmellChoice = tuple[str, str]
"""A smell: one of the kinds above or the key of a dataset, and a name."""
PALETTE_KIND, COMPOSITIONS_KIND, LIMITS_KIND = (
    "mixture palette",
    "mixture compositions",
    "mixture limits",
)
MATERIALS_PER_RECORD = 200
"""An edit makes, saves and keeps for undo only the record that it touches."""
_materials_by_record: WeakKeyDictionary[Record, tuple[Material, ...]] = WeakKeyDictionary()
FORMULA_KIND = "mixture formula"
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
    """Shares are from 0 to 1."""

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

    @staticmethod
    def of(project: Project) -> MixtureSettings:
        return stored_settings(MixtureSettings, project, SETTINGS_KIND, "0")

    def stored_in(self, project: Project) -> Project:
        return with_settings(project, SETTINGS_KIND, self, "0")


@dataclass(frozen=True, eq=False)
class SavedPalette:
    palette: Palette = field(default_factory=Palette)
    unticked: frozenset[str] = frozenset()
    """The names of the materials that a design may not bring in."""
    demo: bool = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "demo", any(each.demo for each in self.palette.materials))


def records_of(project: Project, kind: str) -> dict[str, Record]:
    """Those of one kind, which are named by numbers, in that order."""
    found = {name: record for (own, name), record in project.records.items() if own == kind}
    return {name: found[name] for name in sorted(found, key=int)}


def load_palette(project: Project, kind: str = PALETTE_KIND) -> SavedPalette:
    """A large one takes a moment."""
    return _decode_palette(tuple(records_of(project, kind).values()))


def with_palette(project: Project, stored: SavedPalette, kind: str = PALETTE_KIND) -> Project:
    records = {key: record for key, record in project.records.items() if key[0] != kind}
    palette = stored.palette
    for number, start in enumerate(range(0, len(palette.materials) or 1, MATERIALS_PER_RECORD)):
        materials = palette.materials[start : start + MATERIALS_PER_RECORD]
        unticked = [material.name for material in materials if material.name in stored.unticked]
        record = project.records.get((kind, str(number)))
        held = record and (
            _decode_materials(record),
            record.fields["unticked"],
            record.fields["currency"],
        )
        if record is None or held != (materials, unticked, palette.currency):
            fields = [material.to_fields() for material in materials]
            record = Record(
                {"materials": fields, "unticked": unticked, "currency": palette.currency}
            )
            _materials_by_record[record] = materials
        records[kind, str(number)] = record
    return replace(project, records=records)


def load_limits(project: Project) -> UseLimits:
    return _decode_limits(project.records.get((LIMITS_KIND, "0")))


def with_limits(project: Project, limits: UseLimits) -> Project:
    return project.with_record(LIMITS_KIND, "0", Record(limits.to_fields()))


@lru_cache(maxsize=4)
def _decode_palette(records: tuple[Record, ...]) -> SavedPalette:
    materials = tuple(material for record in records for material in _decode_materials(record))
    unticked = frozenset(name for record in records for name in record.fields["unticked"])
    return SavedPalette(
        Palette(materials, records[0].fields["currency"] if records else ""), unticked
    )


def _decode_materials(record: Record) -> tuple[Material, ...]:
    if record not in _materials_by_record:
        _materials_by_record[record] = tuple(map(Material.from_fields, record.fields["materials"]))
    return _materials_by_record[record]


@lru_cache(maxsize=2)
def _decode_limits(record: Record | None) -> UseLimits:
    return UseLimits.from_fields(record.fields) if record else NO_LIMITS


@dataclass(frozen=True)
class SavedFormula:
    versions: FormulaVersions
    goal: Goal | None = None
    proposal: int = 0
    """Which of the goal's proposals it began as: there is one for each malodor."""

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
        return SavedFormula(self.versions.with_version("As proposed"), goal, proposal)

    def followed_by(self, formula: Formula, why: str) -> SavedFormula:
        """What it replaces becomes a version, unless it is one already."""
        versions = self.versions
        if all(saved.lines != self.formula.lines for saved in versions.saved):
            versions = versions.with_version(why)
        return replace(self, versions=versions).edited(replace(formula, name=self.formula.name))


def load_formulas(project: Project) -> dict[str, SavedFormula]:
    return {
        key: _decode_formula(record) for key, record in records_of(project, FORMULA_KIND).items()
    }


def with_formula(project: Project, key: str, saved_formula: SavedFormula) -> Project:
    goal = saved_formula.goal and goal_to_fields(saved_formula.goal)
    fields = {
        **saved_formula.versions.to_fields(),
        "goal": goal,
        "proposal": saved_formula.proposal,
    }
    return project.with_record(FORMULA_KIND, key, Record(fields))


def with_new_formulas(project: Project, new: Iterable[SavedFormula]) -> Project:
    """Each gets a name of its own, and the first is opened."""
    formulas = load_formulas(project)
    taken = {saved_formula.formula.name for saved_formula in formulas.values()}
    first = max(map(int, formulas), default=0) + 1
    for number, saved_formula in enumerate(new, first):
        name = free_name(saved_formula.formula.name, taken)
        taken.add(name)
        project = with_formula(
            project, str(number), saved_formula.with_each(partial(replace, name=name))
        )
    return replace(MixtureSettings.of(project), formula=str(first)).stored_in(project)


def free_name(name: str, taken: set[str]) -> str:
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)


@lru_cache(maxsize=4096)
def _decode_formula(record: Record) -> SavedFormula:
    fields = record.fields
    goal = fields["goal"] and goal_from_fields(fields["goal"])
    return SavedFormula(FormulaVersions.from_fields(fields), goal, fields["proposal"])


def load_goal(project: Project, bench: BenchModel, formula: Formula) -> Goal:
    settings = MixtureSettings.of(project)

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
    length = bench.length(start) if settings.goal in REVISIONS else 0
    return settings.most_materials if settings.most_materials >= length else length + 2


def load_constraints(project: Project, bench: BenchModel, start: Formula) -> DesignConstraints:
    settings, stored = MixtureSettings.of(project), load_palette(project)
    ticked = tuple(name for name in stored.palette.names if name not in stored.unticked)
    return DesignConstraints(
        ticked if len(ticked) < len(stored.palette.names) else None,
        None if settings.goal in ("shorten", "split") else material_limit(settings, bench, start),
        tuple(MaterialBound(*bound) for bound in settings.bounds),
        settings.most_cost or None,
        settings.batch,
        settings.product_share,
        settings.within_stock,
    )


def load_smell(pick: SmellChoice, project: Project, bench: BenchModel) -> Smell:
    kind, name = pick
    found: Smell | None = None
    if kind == BY_HAND:
        return TargetProfile("your profile", MixtureSettings.of(project).by_hand)
    if kind == MOLECULE:
        return Material(name)
    if kind == MATERIAL:
        found = bench.palette.get(name)
    elif kind == FOOD:
        found = load_palette(project, COMPOSITIONS_KIND).palette.get(name)
    elif kind == FORMULA:
        own = [saved_formula.formula for saved_formula in load_formulas(project).values()]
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
