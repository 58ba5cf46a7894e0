"""What a table would change in a project, and the edit that makes those changes.

Each import takes the project, a table with its roles and a progress callback.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from olfgui.model.data.column_roles import Change, RoleTable
from olfgui.model.errors import InputError
from olfgui.model.mixture import storage
from olfgui.model.mixture.contents import WELL_KNOWN
from olfgui.model.mixture.editing import EditResult, ProjectEdit, without_example
from olfgui.model.mixture.formula import FormulaVersions
from olfgui.model.mixture.limit_tables import LimitTables
from olfgui.model.mixture.materials import Material, Palette, Part, UseLimit, UseLimits
from olfgui.model.mixture.quantities import percent, without_dilution
from olfgui.model.mixture.reading.allergens import allergen_table
from olfgui.model.mixture.reading.compositions import compositions
from olfgui.model.mixture.reading.formulas import formula_rows
from olfgui.model.mixture.reading.palette import palette_rows
from olfgui.model.mixture.reading.use_limits import use_limits
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress
from olfgui.model.project import Project
from olfgui.model.text import name_key

MOST_FORMULAS = 500


def _limit_text(most: float) -> str:
    return {0.0: "prohibited", 1.0: "no restriction"}.get(most) or percent(most)


def _parts_text(parts: Sequence[Part]) -> str:
    return listed([f"{part.name} {percent(part.share)}" for part in parts], 4)


_FIELDS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "cas": ("CAS number", str),
    "smiles": ("SMILES", str),
    "dilution": ("Dilution", percent),
    "solvent": ("Solvent", str),
    "price": ("Price per kg", "{:,.2f}".format),
    "stock": ("Stock", "{:g} g".format),
    "limit": ("Use limit", _limit_text),
    "strength": ("Strength", "{:g}".format),
    "hours": ("Hours", "{:g} h".format),
    "profile": ("Profile", lambda pairs: ", ".join(f"{name} {value:g}" for name, value in pairs)),
    "words": ("Odor words", ", ".join),
    "same_as": ("Settled as", str),
    "details": ("Your columns", lambda pairs: ", ".join(text for _, text in pairs)),
    "parts": ("Composition", _parts_text),
}
"""A material's fields that a file can state, with their titles and how they are shown."""
_UNSTATED = (None, "", ())


@dataclass(frozen=True)
class ProjectImport:
    sentence: str
    """What the import would do."""
    changes: tuple[Change, ...]
    """To what the project has already."""
    edit: ProjectEdit


def import_palette(project: Project, table: RoleTable, progress: Progress) -> ProjectImport:
    """A material that is there already takes what the file states of it, and keeps all else."""
    rows, held = (
        palette_rows(table, progress),
        storage.load_palette(without_example(project)).palette,
    )
    currency, before = rows.palette.currency, held.currency if held.materials else ""
    if currency and before and currency != before:
        raise InputError(f"its prices are in {currency}, and the palette's in {before}.")
    materials = []
    for read in rows.palette.materials:
        old = held.get(read.name) or _only_bottle_of(read, held)
        if old and read.name not in rows.with_dilution:
            read = replace(read, dilution=old.dilution)
        if old and read.dilution != old.dilution and _is_another_bottle(table, old, read):
            name = f"{without_dilution(old.name)[0]} {percent(read.dilution)}"
            other = replace(old, name=name, price=None, stock=None, solvent="")
            old = held.get(name) or other
        materials.append(_updated(old, read) if old else read)
    held.with_materials(materials)  # It refuses accords that would contain each other.

    def edit(current: Project, _progress: Progress) -> EditResult:
        current = without_example(current)
        stored = storage.load_palette(current)
        palette = replace(stored.palette.with_materials(materials), currency=currency or before)
        message = f"Imported {counted(len(materials), 'material')} from {table.name}."
        return EditResult(storage.with_palette(current, replace(stored, palette=palette)), message)

    return _of_materials(held, materials, "material", edit)


def _only_bottle_of(read: Material, held: Palette) -> Material | None:
    """For a row that has a CAS number and no name."""
    bottles = [m for m in held.materials if m.cas == read.cas] if read.name == read.cas else []
    return bottles[0] if len(bottles) == 1 else None


def _is_another_bottle(table: RoleTable, old: Material, read: Material) -> bool:
    question = (
        f"{old.name} is at {percent(old.dilution)} in the palette and at {percent(read.dilution)} "
        "here. A corrected dilution changes every formula that uses the bottle. Is a material at "
        "another dilution a further bottle?"
    )
    options = {"add": "yes, add a bottle", "correct": "no, correct the dilution"}
    return table.answer("bottles", question, options) == "add"


def _updated(old: Material, read: Material) -> Material:
    stated = {key: value for key in _FIELDS if (value := getattr(read, key)) not in _UNSTATED}
    stated["details"] = tuple(dict(old.details + read.details).items())
    stated["profile"] = tuple((dict(old.profile) | dict(read.profile)).items())
    if read.cas and old.cas and read.cas != old.cas:
        stated["smiles"] = read.smiles  # The old structure would go before the new number.
    if read.dilution == 1 and old.dilution < 1:
        stated["solvent"] = ""
    stated["presence_only"] = (read if read.parts else old).presence_only
    # Only its price makes a starter material illustrative.
    stated["demo"] = old.demo if read.price is None else read.demo
    return replace(old, **stated)


def _of_materials(
    held: Palette, materials: Sequence[Material], noun: str, edit: ProjectEdit
) -> ProjectImport:
    pairs = [(old, new) for new in materials if (old := held.get(new.name))]
    changes = tuple(change for old, new in pairs for change in _material_changes(old, new))
    changed, new = len({change.name for change in changes}), len(materials) - len(pairs)
    if not pairs:
        names = listed([material.name for material in materials], 4)
        return ProjectImport(f"{counted(new, noun)}: {names}.", (), edit)
    counts = {"new": new, "changed": changed, "as before": len(pairs) - changed}
    kinds = listed([f"{count:,} {kind}" for kind, count in counts.items() if count])
    return ProjectImport(f"{counted(len(materials), noun)}: {kinds}.", changes, edit)


def _material_changes(old: Material, new: Material) -> Iterator[Change]:
    for key, (title, shown) in _FIELDS.items():
        values = getattr(old, key), getattr(new, key)
        if values[0] != values[1]:
            before, after = ("" if value in _UNSTATED else shown(value) for value in values)
            yield Change(old.name, title, before, after)


def import_compositions(project: Project, table: RoleTable, progress: Progress) -> ProjectImport:
    """Each takes the place of the one with its name. The palette's naturals may get their parts."""
    materials, palette = compositions(table, progress), storage.load_palette(project).palette
    # What a file never names, it says nothing of. So limits need to know each one's file.
    materials = tuple(replace(each, details=(("File", table.name),)) for each in materials)
    known = Palette(materials)
    bottles = [new for old in palette.materials if (new := with_composition(old, known)) != old]
    if bottles:
        names = listed([bottle.name for bottle in bottles], 3)
        question = f"the palette has {names}. Are their smells to follow these compositions?"
        options = {"yes": "yes, set their parts", "no": "no, leave the palette"}
        bottles = bottles if table.answer("palette", question, options) == "yes" else []

    def edit(current: Project, _progress: Progress) -> EditResult:
        for kind, new in ((storage.COMPOSITIONS, materials), (storage.PALETTE, bottles)):
            if new:
                stored = storage.load_palette(current, kind)
                merged = replace(stored, palette=stored.palette.with_materials(new))
                current = storage.with_palette(current, merged, kind)
        message = f"Imported {counted(len(materials), 'composition')} from {table.name}."
        return EditResult(current, message)

    held = storage.load_palette(project, storage.COMPOSITIONS).palette
    own = _of_materials(held, materials, "composition", edit)
    return (
        replace(own, changes=own.changes + _of_materials(palette, bottles, "", edit).changes)
        if bottles
        else own
    )


def with_composition(bottle: Material, known: Palette) -> Material:
    """With the parts of the composition of its name, whatever its dilution."""
    found = known.get(without_dilution(bottle.name)[0])
    # A few restricted constituents would pass for its smell. Limits count them where they are.
    if found and sum(part.share for part in found.parts) < WELL_KNOWN:
        return bottle
    return (
        replace(bottle, parts=found.parts, presence_only=found.presence_only) if found else bottle
    )


def import_formulas(project: Project, table: RoleTable, progress: Progress) -> ProjectImport:
    """They are added beside those that are there. What the palette lacks is added, unticked."""
    rows = formula_rows(storage.load_palette(project).palette, table, progress)
    if len(rows.formulas) > MOST_FORMULAS:
        raise InputError(f"it has more formulas than the limit of {MOST_FORMULAS}.")
    if rows.new:
        known = storage.load_palette(project, storage.COMPOSITIONS).palette
        rows = replace(rows, new=tuple(with_composition(each, known) for each in rows.new))
    names, remarks = [material.name for material in rows.new], ""
    if names:
        remarks += f" New in the palette, and not ticked: {listed(names, 4)}."
    if rows.incomplete:
        remarks += f" Not all rows of {listed(sorted(rows.incomplete), 3)} could be read."
    formulas = counted(len(rows.formulas), "formula")

    def edit(current: Project, _progress: Progress) -> EditResult:
        stored, share = storage.load_palette(current), storage.load_settings(current).product_share
        if rows.new:
            # The user may not own them, so no design brings them in unasked.
            palette, unticked = (
                stored.palette.with_materials(rows.new),
                stored.unticked | set(names),
            )
            current = storage.with_palette(current, storage.SavedPalette(palette, unticked))
        new = [
            storage.SavedFormula(FormulaVersions(replace(formula, product_share=share)))
            for formula in rows.formulas
        ]
        message = f"Imported {formulas} from {table.name}.{remarks}"
        return EditResult(storage.with_new_formulas(current, new), message)

    sizes = [f"{f.name} ({counted(len(f.lines), 'line')}, {f.grams:,.6g} g)" for f in rows.formulas]
    return ProjectImport(f"{formulas}: {listed(sizes, 3)}.{remarks}", (), edit)


def import_limits(project: Project, table: RoleTable, progress: Progress) -> ProjectImport:
    """The table joins the others. One of its name is replaced or, if the user says so, updated."""
    limits, held = use_limits(table, progress), LimitTables(storage.load_limit_tables(project))
    before = next((each for each in held.tables if each.name == limits.name), UseLimits())
    read = counted(len(limits.limits), "use limit")
    lost = _limit_values(before).keys() - _limit_values(limits).keys()
    if lost:
        question = (
            f"the project has limits for {counted(len({name for name, _ in lost}), 'substance')} "
            "that this file does not state. What is to become of them?"
        )
        options = {"keep": "keep them", "remove": "remove them"}
        if table.answer("others", question, options) == "keep":
            limits = _merged_limits(before, limits)
    limits = replace(limits, name=table.name, complete=before.complete)
    if held.categories:
        limits = replace(limits, category=held.category)

    def edit(current: Project, _progress: Progress) -> EditResult:
        tables = {each.name: each for each in (*storage.load_limit_tables(current), limits)}
        message = f"Imported {read} from {table.name}."
        return EditResult(storage.with_limit_tables(current, tables.values()), message)

    old, new = _limit_values(before), _limit_values(limits)
    changes = tuple(
        Change(name, category, old.get((name, category), ""), new.get((name, category), ""))
        for name, category in (old | new if old else ())
        if old.get((name, category)) != new.get((name, category))
    )
    banned = sum(limit.banned_as_such or set(limit.most) == {0} for limit in limits.limits)
    categories = listed(limits.categories, 3) if len(limits.categories) < 4 else ""
    sentence = (
        f"{counted(len(limits.limits), 'use limit')} for "
        f"{categories or f'{len(limits.categories)} categories'}, with {counted(banned, 'ban')}."
    )
    if others := [each.name for each in held.tables if each is not before]:
        sentence += f" They will hold beside {listed(others, 3)}."
    return ProjectImport(sentence, changes, edit)


def import_allergens(project: Project, table: RoleTable, progress: Progress) -> ProjectImport:
    """They replace the table of allergens before."""
    read, before = allergen_table(table, progress), storage.load_allergens(project)
    count = counted(len(read.allergens), "allergen")

    def edit(current: Project, _progress: Progress) -> EditResult:
        message = f"Imported {count} from {table.name}."
        return EditResult(storage.with_allergens(current, read), message)

    names = listed([allergen.name for allergen in read.allergens], 4)
    replaced = f" They replace {before.name}." if before else ""
    return ProjectImport(f"{count}: {names}.{replaced}", (), edit)


def _limit_values(limits: UseLimits) -> dict[tuple[str, str], str]:
    """By substance and category, each limit that is known, as it is shown."""
    return {
        (limit.name, category): "conditional" if most is None else _limit_text(most)
        for limit in limits.limits
        for category, most in zip(limits.categories, limit.most, strict=True)
        if most is not None or limit.condition
    }


def _merged_limits(before: UseLimits, read: UseLimits) -> UseLimits:
    """The limits before, with those that were read in their place or added."""
    categories = tuple(dict.fromkeys((*before.categories, *read.categories)))
    values: dict[str, dict[str, float | None]] = {}
    merged: dict[str, UseLimit] = {}
    for table in (before, read):
        for limit in table.limits:
            # Rows of one name with other CAS numbers are other substances.
            same = (k for k, m in merged.items() if table is read and _is_same_substance(m, limit))
            key = next(same, f"{len(merged)}")
            old = merged.get(key, limit)
            merged[key] = replace(
                limit if limit.condition else old, name=old.name, cas=old.cas or limit.cas
            )
            for category, most in zip(table.categories, limit.most, strict=True):
                # A table with no categories of the one before holds for every product.
                general = table is read and len(read.categories) == 1 and _is_general(category)
                for each in categories if general else [category]:
                    if most is not None:
                        values.setdefault(key, {})[each] = most
    limits = (
        replace(m, most=tuple(map(values.get(k, {}).get, categories))) for k, m in merged.items()
    )
    return UseLimits(tuple(limits), categories, read.category)


def _is_general(category: str) -> bool:
    return not any(map(str.isdigit, category))


def _is_same_substance(old: UseLimit, new: UseLimit) -> bool:
    if old.cas and new.cas:
        is_named_so = name_key(old.name) == name_key(new.name)
        return set(old.cas) == set(new.cas) or (is_named_so and set(new.cas) <= set(old.cas))
    return name_key(old.name) == name_key(new.name)
