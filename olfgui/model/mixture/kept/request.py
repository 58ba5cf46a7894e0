"""From the settings, where smells stand by name, to a goal and its constraints. For a worker."""

from math import isnan

from olfgui.model import mixture
from olfgui.model.errors import InputError
from olfgui.model.mixture import Bench, Bound, Constraints, Formula, Goal, Material, Profile, Smell
from olfgui.model.mixture.kept import formulas, store
from olfgui.model.mixture.kept import settings as kinds
from olfgui.model.mixture.kept.settings import Pick, Settings
from olfgui.model.mixture.materials import name_key
from olfgui.model.project import Project

GOALS = {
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


def goal_of(project: Project, bench: Bench, formula: Formula) -> Goal:
    settings = Settings.of(project)

    def smell(pick: Pick) -> Smell:
        return smell_of(pick, project, bench)

    match settings.goal:
        case "match":
            return mixture.Match(smell(settings.target))
        case "split":
            return mixture.Split(smell(settings.target))
        case "mask":
            toward = smell(settings.toward) if settings.toward[1] else None
            return mixture.Mask(tuple(map(smell, settings.malodors)), toward, settings.mask_cover)
        case "hide":
            foods = smell(settings.food), smell(settings.within)
            return mixture.Hide(*foods, settings.food_share, settings.hide_cover)
        case "shift":
            return mixture.Shift(formula, settings.words, settings.saturation)
        case "replace":
            return mixture.Replace(formula, settings.replaced)
        case "cheapen":
            return mixture.Cheapen(formula, settings.saving)
    return mixture.Shorten(formula, settings.shorter)


def most_materials(settings: Settings, bench: Bench, start: Formula) -> int:
    """A revision keeps its lines, so a number below theirs gives way, with room for two more."""
    length = bench.length(start) if settings.goal in REVISIONS else 0
    return settings.most_materials if settings.most_materials >= length else length + 2


def constraints_of(project: Project, bench: Bench, start: Formula) -> Constraints:
    settings, shelf = Settings.of(project), store.stored_shelf(project)
    ticked = tuple(name for name in shelf.palette.names if name not in shelf.unticked)
    return Constraints(
        ticked if len(ticked) < len(shelf.palette.names) else None,
        None if settings.goal in ("shorten", "split") else most_materials(settings, bench, start),
        tuple(Bound(*bound) for bound in settings.bounds),
        settings.most_cost or None,
        settings.batch,
        settings.product_share,
        settings.within_stock,
    )


def smell_of(pick: Pick, project: Project, bench: Bench) -> Smell:
    kind, name = pick
    found: Smell | None = None
    if kind == kinds.BY_HAND:
        return Profile("your profile", Settings.of(project).by_hand)
    if kind == kinds.MOLECULE:
        return Material(name)
    if kind == kinds.MATERIAL:
        found = bench.palette.get(name)
    elif kind == kinds.FOOD:
        found = store.stored_shelf(project, store.COMPOSITIONS).palette.get(name)
    elif kind == kinds.FORMULA:
        own = [kept.formula for kept in formulas.stored_formulas(project).values()]
        row = _place(name, tuple(formula.name for formula in own))
        found = None if row is None else own[row]
    elif kind == kinds.SAMPLE:
        row = _place(name, bench.model.sample_names)
        found = None if row is None else bench.model.sample(row)
    elif kind in project.datasets:
        profiles = project.datasets[kind].profiles
        if (row := _place(name, profiles.samples)) is not None:
            rated = zip(profiles.descriptors, map(float, profiles.values[row]), strict=True)
            found = Profile(name, tuple(pair for pair in rated if not isnan(pair[1])))
    if found is None:
        what = kind if kind in (kinds.MATERIAL, kinds.FOOD, kinds.FORMULA) else kinds.SAMPLE
        raise InputError(f'There is no {what} named "{name}". Pick one from the list.')
    return found


def _place(name: str, names: tuple[str, ...]) -> int | None:
    if name in names:
        return names.index(name)
    return next((at for at, each in enumerate(names) if name_key(each) == name_key(name)), None)
