"""Changes to the palette and to the compositions. For a worker."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from olfgui.model import mixture
from olfgui.model.errors import InputError
from olfgui.model.mixture import Cheapen, Formula, Material, Palette, Replace, Shift, Shorten
from olfgui.model.mixture.kept import formulas, store
from olfgui.model.mixture.kept.settings import Settings
from olfgui.model.mixture.kept.store import Shelf
from olfgui.model.mixture.materials import name_key
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress
from olfgui.model.project import Project


@dataclass(frozen=True)
class Outcome:
    project: Project
    """Only its records may differ from those of the project given."""
    news: str = ""
    remarks: Sequence[str] = ()


Change = Callable[[Project, Progress], Outcome]
Revision = Callable[[Material], Material]


def adding(material: Material) -> Change:
    def change(project: Project, _progress: Progress) -> Outcome:
        shelf = store.stored_shelf(project)
        if shelf.palette.get(material.name):
            raise InputError(f"The palette has {material.name} already.")
        shelf = replace(shelf, palette=shelf.palette.with_materials([material]))
        return Outcome(store.with_shelf(project, shelf), f"Added {material.name} to the palette.")

    return change


def adding_accord(formula: Formula) -> Change:
    return lambda project, progress: adding_natural(formula.as_accord())(project, progress)


def adding_natural(blend: Material) -> Change:
    """If the palette has a bottle of that name, it gets the parts and keeps all else."""

    def change(project: Project, progress: Progress) -> Outcome:
        if (held := store.stored_shelf(project).palette.get(blend.name)) is None:
            return adding(blend)(project, progress)
        # An accord's dilution is the solvent in its formula's solutions.
        dilution = blend.dilution if any(part.stocked for part in blend.parts) else held.dilution
        fill = partial(
            replace, parts=blend.parts, presence_only=blend.presence_only, dilution=dilution
        )
        filled = revising([(held.name, fill)], store.PALETTE)(project, progress)
        return replace(filled, news=f"The palette's {blend.name} now has these parts.")

    return change


def adding_starter(project: Project, _progress: Progress) -> Outcome:
    shelf = store.stored_shelf(project)
    palette = mixture.starter_palette().with_materials(shelf.palette.materials)
    return Outcome(store.with_shelf(project, replace(shelf, palette=palette)))


def removing(names: Sequence[str], kind: str) -> Change:
    def change(project: Project, _progress: Progress) -> Outcome:
        shelf, gone = store.stored_shelf(project, kind), set(map(name_key, names))
        shelf = replace(shelf, palette=shelf.palette.without(names))
        news = f"Removed {listed(names, 3)}."
        if kind == store.PALETTE and (users := _users(project, shelf.palette, gone)):
            news += f" That leaves a line of unknown smell in {listed(users, 3)}."
        return Outcome(store.with_shelf(project, shelf, kind), news)

    return change


def ticking(ticks: Mapping[str, bool]) -> Change:
    def change(project: Project, _progress: Progress) -> Outcome:
        shelf = store.stored_shelf(project)
        unticked = {name for name in (*shelf.unticked, *ticks) if not ticks.get(name)}
        return Outcome(store.with_shelf(project, Shelf(shelf.palette, frozenset(unticked))))

    return change


def revising(revisions: Sequence[tuple[str | int, Revision]], kind: str) -> Change:
    """Each is for the material of a name, or for a new one, which goes by a number."""

    def change(project: Project, progress: Progress) -> Outcome:
        shelf = store.stored_shelf(project, kind)
        revised: dict[str | int, Material] = {}
        for done, (key, revise) in enumerate(revisions):
            progress(done / len(revisions), "Editing the palette")
            held = shelf.palette.get(key) if isinstance(key, str) else Material("New material")
            if material := revised.get(key, held):
                try:
                    revised[key] = revise(material)
                except InputError as error:
                    raise InputError(f"{material.name}: {error}") from None
        renamed = {k: m.name for k, m in revised.items() if isinstance(k, str) and m.name != k}
        materials = [revised.get(material.name, material) for material in shelf.palette.materials]
        materials += [material for key, material in revised.items() if isinstance(key, int)]
        if renamed and kind == store.PALETTE:
            project, materials = _renamed(project, materials, renamed)
        unticked = frozenset(renamed.get(name, name) for name in shelf.unticked)
        shelf = Shelf(replace(shelf.palette, materials=tuple(materials)), unticked)
        return Outcome(store.with_shelf(project, shelf, kind))

    return change


def _users(project: Project, palette: Palette, keys: set[str]) -> list[str]:
    held = {m.name: [p.name for p in m.parts if p.stocked] for m in palette.materials if m.parts}
    for kept in formulas.stored_formulas(project).values():
        held[kept.formula.name] = [line.material for line in kept.formula.lines]
    return [user for user, names in held.items() if not keys.isdisjoint(map(name_key, names))]


def _renamed(
    project: Project, materials: list[Material], names: Mapping[str, str]
) -> tuple[Project, list[Material]]:
    """Accords, formulas, versions and bounds follow a material to its new name."""
    by_key = {name_key(old): new for old, new in names.items()}

    def now(name: str) -> str:
        return by_key.get(name_key(name), name)

    def in_formula(formula: Formula) -> Formula:
        lines = tuple(replace(line, material=now(line.material)) for line in formula.lines)
        return replace(formula, lines=lines)

    def in_accord(accord: Material) -> Material:
        parts = tuple(replace(p, name=now(p.name)) if p.stocked else p for p in accord.parts)
        return replace(accord, parts=parts)

    for key, kept in formulas.stored_formulas(project).items():
        followed = kept.with_each(in_formula)
        if isinstance(goal := kept.goal, Shift | Replace | Cheapen | Shorten):
            followed = replace(followed, goal=replace(goal, formula=in_formula(goal.formula)))
        if followed != kept:
            project = formulas.with_formula(project, key, followed)
    settings = Settings.of(project)
    bounds = tuple((now(name), least, most) for name, least, most in settings.bounds)
    if bounds != settings.bounds:
        project = replace(settings, bounds=bounds).stored_in(project)
    return project, [in_accord(each) if each.parts else each for each in materials]
