"""Edits of a project's palettes and formulas.

An edit can be slow, so most functions here return it as a `ProjectEdit`, to be run later.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from olfgui.model.errors import InputError
from olfgui.model.mixture import storage
from olfgui.model.mixture.batches import load_batches, with_batch
from olfgui.model.mixture.formula import Formula, FormulaVersions, Line
from olfgui.model.mixture.goals import Cheapen, Replace, Shift, Shorten
from olfgui.model.mixture.materials import Material, Palette, starter_palette
from olfgui.model.mixture.storage import MOLECULE, MixtureSettings, SavedPalette
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress
from olfgui.model.project import Project
from olfgui.model.text import name_key

type MaterialEdit = Callable[[Material], Material]
_EXAMPLE_GRAMS = {
    "Phenethyl alcohol": 38,
    "Citronellol": 18,
    "Geraniol": 14,
    "Linalool": 6,
    "Geranyl acetate": 4,
    "alpha-Ionone": 3,
    "Eugenol": 1,
    "Damascenone": 3,
    "Rose oxide": 2,
    "Nonanal": 1,
    "Dipropylene glycol": 10,
}
EXAMPLE_FORMULA = storage.SavedFormula(
    FormulaVersions(
        Formula("Example rose", tuple(Line(name, grams) for name, grams in _EXAMPLE_GRAMS.items()))
    )
)


@dataclass(frozen=True)
class EditResult:
    project: Project
    """Only its records may differ from those of the project given."""
    message: str = ""
    remarks: Sequence[str] = ()


type ProjectEdit = Callable[[Project, Progress], EditResult]


def replay_edit(before: Project, after: Project, current: Project) -> Project | None:
    """`current` with the edit's records. None if those kinds of record have changed meanwhile."""
    old, new, now = before.records, after.records, current.records
    touched = [key for key in {**old, **new} if old.get(key) is not new.get(key)]
    kinds = {kind for kind, _ in touched}
    if any(old.get(key) is not now.get(key) for key in {*old, *now} if key[0] in kinds):
        return None
    if not touched:
        return current
    remaining = current.without_records(key for key in touched if key not in new)
    return remaining.with_records({key: new[key] for key in touched if key in new})


def add_material(material: Material) -> ProjectEdit:
    def change(project: Project, _progress: Progress) -> EditResult:
        stored = storage.load_palette(project)
        if stored.palette.get(material.name):
            raise InputError(f"The palette has {material.name} already.")
        stored = replace(stored, palette=stored.palette.with_materials([material]))
        return EditResult(
            storage.with_palette(project, stored), f"Added {material.name} to the palette."
        )

    return change


def add_accord(formula: Formula) -> ProjectEdit:
    return lambda project, progress: add_natural(formula.as_accord())(project, progress)


def add_natural(blend: Material) -> ProjectEdit:
    """If the palette has a bottle of that name, it gets the parts and keeps all else."""

    def change(project: Project, progress: Progress) -> EditResult:
        if (held := storage.load_palette(project).palette.get(blend.name)) is None:
            return add_material(blend)(project, progress)
        # An accord's dilution is the solvent in its formula's solutions.
        dilution = blend.dilution if any(part.stocked for part in blend.parts) else held.dilution
        fill = partial(
            replace, parts=blend.parts, presence_only=blend.presence_only, dilution=dilution
        )
        filled = edit_materials([(held.name, fill)], storage.PALETTE)(project, progress)
        return replace(filled, message=f"The palette's {blend.name} now has these parts.")

    return change


def add_starter_palette(project: Project, _progress: Progress) -> EditResult:
    stored = storage.load_palette(project)
    palette = starter_palette().with_materials(stored.palette.materials)
    return EditResult(storage.with_palette(project, replace(stored, palette=palette)))


def remove_materials(names: Sequence[str], kind: storage.PaletteKind) -> ProjectEdit:
    def change(project: Project, _progress: Progress) -> EditResult:
        stored, gone = storage.load_palette(project, kind), set(map(name_key, names))
        stored = replace(stored, palette=stored.palette.without(names))
        message = f"Removed {listed(names, 3)}."
        if kind == storage.PALETTE and (users := _users_of(project, stored.palette, gone)):
            message += f" That leaves a line of unknown smell in {listed(users, 3)}."
        return EditResult(storage.with_palette(project, stored, kind), message)

    return change


def set_ticks(ticks: Mapping[str, bool]) -> ProjectEdit:
    def change(project: Project, _progress: Progress) -> EditResult:
        stored = storage.load_palette(project)
        unticked = {name for name in (*stored.unticked, *ticks) if not ticks.get(name)}
        return EditResult(
            storage.with_palette(project, SavedPalette(stored.palette, frozenset(unticked)))
        )

    return change


def edit_materials(
    revisions: Sequence[tuple[str | int, MaterialEdit]], kind: storage.PaletteKind
) -> ProjectEdit:
    """Each is for the material of a name, or for a new one, which goes by a number."""

    def change(project: Project, progress: Progress) -> EditResult:
        stored = storage.load_palette(project, kind)
        revised: dict[str | int, Material] = {}
        for done, (key, revise) in enumerate(revisions):
            progress(done / len(revisions), "Editing the palette")
            held = stored.palette.get(key) if isinstance(key, str) else Material("New material")
            if material := revised.get(key, held):
                try:
                    revised[key] = revise(material)
                except InputError as error:
                    raise InputError(f"{material.name}: {error}") from None
        renamed = {k: m.name for k, m in revised.items() if isinstance(k, str) and m.name != k}
        materials = [revised.get(material.name, material) for material in stored.palette.materials]
        materials += [material for key, material in revised.items() if isinstance(key, int)]
        if renamed and kind == storage.PALETTE:
            project, materials = _follow_renames(project, materials, renamed)
        unticked = frozenset(renamed.get(name, name) for name in stored.unticked)
        stored = SavedPalette(replace(stored.palette, materials=tuple(materials)), unticked)
        return EditResult(storage.with_palette(project, stored, kind))

    return change


def _users_of(project: Project, palette: Palette, keys: set[str]) -> list[str]:
    held = {m.name: [p.name for p in m.parts if p.stocked] for m in palette.materials if m.parts}
    for saved in storage.load_formulas(project).values():
        held[saved.formula.name] = [line.material for line in saved.formula.lines]
    return [user for user, names in held.items() if not keys.isdisjoint(map(name_key, names))]


def _follow_renames(
    project: Project, materials: list[Material], names: Mapping[str, str]
) -> tuple[Project, list[Material]]:
    """Accords, formulas, versions, batches and bounds follow a material to its new name."""
    by_key = {name_key(old): new for old, new in names.items()}

    def now(name: str) -> str:
        return by_key.get(name_key(name), name)

    def in_formula(formula: Formula) -> Formula:
        lines = tuple(replace(line, material=now(line.material)) for line in formula.lines)
        return replace(formula, lines=lines)

    def in_accord(accord: Material) -> Material:
        parts = tuple(replace(p, name=now(p.name)) if p.stocked else p for p in accord.parts)
        return replace(accord, parts=parts)

    for key, saved in storage.load_formulas(project).items():
        followed = saved.with_each(in_formula)
        if isinstance(goal := saved.goal, Shift | Replace | Cheapen | Shorten):
            followed = replace(followed, goal=replace(goal, formula=in_formula(goal.formula)))
        if followed != saved:
            project = storage.with_formula(project, key, followed)
    for batch in load_batches(project):
        if (renamed := in_formula(batch.formula)) != batch.formula:
            project = with_batch(project, replace(batch, formula=renamed))
    settings = storage.load_settings(project)
    bounds = tuple((now(name), least, most) for name, least, most in settings.bounds)
    if bounds != settings.bounds:
        project = storage.with_settings(project, replace(settings, bounds=bounds))
    return project, [in_accord(each) if each.parts else each for each in materials]


def with_example(project: Project) -> Project:
    """For a project of demo data whose palette has never been touched. Others stay as they are."""
    demo = project.datasets and all(each.source.demo for each in project.datasets.values())
    if not demo or not storage.is_untouched(project):
        return project
    settings = MixtureSettings(
        goal="mask",
        target=(MOLECULE, "Isoeugenol"),
        malodors=((MOLECULE, "Skatole"),),
    )
    project = storage.with_settings(project, settings)
    project = storage.with_palette(project, SavedPalette(starter_palette()))
    return storage.with_new_formulas(project, [EXAMPLE_FORMULA])


def without_example(project: Project) -> Project:
    """The starter materials make way for the user's own, but for those changed or in use."""
    for key, saved in storage.load_formulas(project).items():
        if saved == EXAMPLE_FORMULA:
            project = storage.without_formula(project, key)
    stored = storage.load_palette(project)
    used = [part.name for each in stored.palette.materials for part in each.parts if part.stocked]
    for saved in storage.load_formulas(project).values():
        used += [
            line.material for one in (saved.formula, *saved.versions.saved) for line in one.lines
        ]
    unused = starter_palette().without(used)
    gone = [each.name for each in unused.materials if stored.palette.get(each.name) == each]
    return storage.with_palette(project, replace(stored, palette=stored.palette.without(gone)))
