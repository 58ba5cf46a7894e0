"""Reading a file into the project. For a worker."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from olfgui.model.data.problems import Problem
from olfgui.model.errors import InputError
from olfgui.model.mixture import Material, Versions
from olfgui.model.mixture.kept import formulas, store
from olfgui.model.mixture.kept.example import without_example
from olfgui.model.mixture.kept.materials import Outcome
from olfgui.model.mixture.kept.settings import Settings
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress
from olfgui.model.project import Project

MOST_FORMULAS = 500


def import_palette(path: Path, project: Project, progress: Progress) -> Outcome:
    from olfgui.model.mixture import reading  # pandas is slow to import

    read = reading.read_palette(path, progress=progress)
    project = without_example(project)
    shelf, currency = store.stored_shelf(project), read.value.currency
    held = shelf.palette.currency if shelf.palette.materials else ""
    if currency and held and currency != held:
        raise InputError(f"{path.name}: its prices are in {currency}, and the palette's in {held}.")
    palette = replace(shelf.palette, currency=currency or held)
    project = store.with_shelf(project, replace(shelf, palette=palette))
    return _shelved(project, store.PALETTE, read.value.materials, "material", path, read.problems)


def import_foods(path: Path, project: Project, progress: Progress) -> Outcome:
    from olfgui.model.mixture import reading

    read = reading.read_compositions(path, progress=progress)
    return _shelved(project, store.COMPOSITIONS, read.value, "composition", path, read.problems)


def _shelved(
    project: Project,
    kind: str,
    materials: Sequence[Material],
    noun: str,
    path: Path,
    problems: Sequence[Problem],
) -> Outcome:
    shelf = store.stored_shelf(project, kind)
    news = f"Imported {counted(len(materials), noun)} from {path.name}."
    if replaced := [each.name for each in materials if shelf.palette.get(each.name)]:
        news += f" The entries for {listed(replaced, 3)} were replaced: Undo restores them."
    merged = replace(shelf, palette=shelf.palette.with_materials(materials))
    return Outcome(store.with_shelf(project, merged, kind), news, list(map(str, problems)))


def import_formulas(path: Path, project: Project, progress: Progress) -> Outcome:
    from olfgui.model.mixture import reading

    shelf, share = store.stored_shelf(project), Settings.of(project).product_share
    read = reading.read_formulas(path, progress=progress, palette=shelf.palette)
    if len(read.value) > MOST_FORMULAS:
        raise InputError(f"{path.name}: it has more formulas than the limit of {MOST_FORMULAS}.")
    news = f"Imported {counted(len(read.value), 'formula')} from {path.name}."
    if read.new:
        names = [material.name for material in read.new]
        # They may not be on the shelf, so no design brings them in unasked.
        shelf = store.Shelf(shelf.palette.with_materials(read.new), shelf.unticked | set(names))
        project = store.with_shelf(project, shelf)
        news += f" New in the palette, and not ticked: {listed(names, 4)}."
    if read.incomplete:
        news += f" Not all rows of {listed(sorted(read.incomplete), 3)} could be read."
    new = [formulas.Kept(Versions(replace(each, product_share=share))) for each in read.value]
    return Outcome(formulas.with_new_formulas(project, new), news, list(map(str, read.problems)))


def import_limits(path: Path, project: Project, progress: Progress) -> Outcome:
    from olfgui.model.mixture import reading

    read, before = reading.read_limits(path, progress=progress), store.stored_limits(project)
    limits = read.value
    if before.category in limits.categories:
        limits = replace(limits, category=before.category)
    news = f"Imported {counted(len(limits.limits), 'use limit')} from {path.name}"
    news += ", in place of the table before." if before.limits else "."
    return Outcome(store.with_limits(project, limits), news, list(map(str, read.problems)))
