"""The starter palette, with a formula and a malodor to try it on."""

from dataclasses import replace

from olfgui.model.mixture import Formula, Line, Versions, starter_palette
from olfgui.model.mixture.kept import formulas, store
from olfgui.model.mixture.kept.settings import MOLECULE, Settings
from olfgui.model.project import Project

_GRAMS = {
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
EXAMPLE = formulas.Kept(
    Versions(Formula("Example rose", tuple(Line(name, grams) for name, grams in _GRAMS.items())))
)


def with_example(project: Project) -> Project:
    """For a project of demo data whose palette has never been touched. Others stay as they are."""
    demo = project.datasets and all(each.source.demo for each in project.datasets.values())
    if not demo or any(kind.startswith("mixture ") for kind, _ in project.records):
        return project
    settings = Settings(
        goal="mask",
        target=(MOLECULE, "Isoeugenol"),
        malodors=((MOLECULE, "Skatole"),),
    )
    project = store.with_shelf(settings.stored_in(project), store.Shelf(starter_palette()))
    return formulas.with_new_formulas(project, [EXAMPLE])


def without_example(project: Project) -> Project:
    """The starter materials make way for the user's own, but for those changed or in use."""
    for key, kept in formulas.stored_formulas(project).items():
        if kept == EXAMPLE:
            project = project.without_record(formulas.KIND, key)
    shelf = store.stored_shelf(project)
    used = [part.name for each in shelf.palette.materials for part in each.parts if part.stocked]
    for kept in formulas.stored_formulas(project).values():
        used += [
            line.material for one in (kept.formula, *kept.versions.saved) for line in one.lines
        ]
    unused = starter_palette().without(used)
    gone = [each.name for each in unused.materials if shelf.palette.get(each.name) == each]
    return store.with_shelf(project, replace(shelf, palette=shelf.palette.without(gone)))
