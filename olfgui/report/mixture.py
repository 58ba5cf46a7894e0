"""The bench in words and tables: palettes, formulas and comparisons."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from olfgui.model.mixture import (
    BenchModel,
    Formula,
    FormulaComparison,
    Goal,
    Hide,
    OdorModel,
    Origin,
    Proposal,
    Weighing,
    weigh,
)
from olfgui.model.mixture.materials import Material
from olfgui.model.mixture.profiles import angles
from olfgui.model.mixture.proposals import gap_closed
from olfgui.model.mixture.quantities import percent, without_dilution
from olfgui.model.mixture.strength import strength_data_at_hand
from olfgui.model.mixture.weighing import solvent_share
from olfgui.model.phrases import counted, listed
from olfgui.model.stats.arrays import Floats
from olfgui.report.materials import detail_columns
from olfgui.report.table import Column, Table
from olfgui.report.use_limits import limit_warnings, tables_text

MODEL = "Bench model: the average of the materials' profiles, weighted by how strong each smells"
NOT_FOOD = (
    "Do not taste this: its materials are not known to be food-grade. "
    "For a food, use only materials that are approved for it."
)


def composition_text(material: Material) -> str:
    """Braces mark a substance, and hold its CAS number and SMILES."""
    return "; ".join(
        part.name.replace(";", ",")
        + ("" if part.stocked else " {" + f"{part.cas} {part.smiles}".strip() + "}")
        + ("" if material.presence_only else f" {100 * part.share:.12g}%")
        for part in material.parts
    )


def palette_table(bench: BenchModel) -> Table:
    """`read_palette` reads it back."""
    materials = bench.palette.materials
    rated = [dict(material.profile) for material in materials]
    descriptors = dict.fromkeys(name for profile in rated for name in profile)

    def numbers(field: str, factor: float = 1) -> Floats:
        return factor * np.array([getattr(material, field) for material in materials], dtype=float)

    columns = [
        Column("Material", bench.palette.names),
        Column("CAS", [material.cas for material in materials]),
        Column("SMILES", [material.smiles for material in materials]),
        Column("Dilution %", numbers("dilution", 100)),
        Column("Solvent", [material.solvent for material in materials]),
        Column(f"Price {bench.palette.currency}".strip() + " per kg", numbers("price"), ",.2f"),
        Column("Stock g", numbers("stock"), ".6g"),
        Column(
            "Limit %", numbers("limit", 100), about="Of the finished product. Blank is unknown."
        ),
        Column("Strength", numbers("strength"), about="Your own, with linalool as 1"),
        Column("Hours", numbers("hours"), about="Your own, on a blotter"),
        Column("Words", ["; ".join(material.words) for material in materials]),
        Column("Composition", [composition_text(material) for material in materials]),
        Column("Settled as", [material.same_as for material in materials]),
        *detail_columns(materials, ()),
        Column(
            "Smells this strong",
            np.where(bench.strengths > 0, bench.strengths, np.nan),
            ".2g",
            True,
            "How strong the bottle smells, with neat linalool as 1",
        ),
        Column("Source of strength", [origin.value for origin in bench.strength_origins]),
        Column("Source of profile", [origin.value for origin in bench.profile_origins]),
        Column("Remark", bench.problems),
        *(Column(name, [each.get(name, np.nan) for each in rated]) for name in descriptors),
    ]
    return Table("Palette", columns, about(bench), _is_demo(bench, materials))


def comparison_table(comparison: FormulaComparison) -> Table:
    columns = [
        Column("Material", comparison.materials),
        Column("First %", comparison.first_percent),
        Column("Second %", comparison.second_percent),
        Column("Change", comparison.second_percent - comparison.first_percent, "+.4g"),
    ]
    names = ("First", comparison.first.formula.name), ("Second", comparison.second.formula.name)
    apart = f"{comparison.distance:.0f}°, where 0° is the same smell and 90° an unrelated one"
    known = [] if np.isnan(comparison.distance) else [("Predicted difference", apart)]
    return Table("Comparison", columns, (*names, *known))


def profiles_table(
    bench: BenchModel,
    source: str,
    names: Sequence[str],
    descriptors: Sequence[str],
    profiles: Floats,
    plain_names: bool = False,
) -> Table:
    """`source` is what they were predicted from. `plain_names` leaves out "predicted"."""
    columns = [
        Column(name, cells, predicted=not plain_names)
        for name, cells in zip(descriptors, profiles.T, strict=True)
    ]
    facts = (("Predicted from", source),)
    return Table("Profiles", [Column("formula", names), *columns], facts, bench.model.demo)


def distances_table(bench: BenchModel, source: str, names: Sequence[str], offsets: Floats) -> Table:
    """The angles between the ways in which the profiles differ from the mean one."""
    columns = [Column("formula", names), *map(Column, names, angles(offsets), strict=False)]
    return Table("Distances in degrees", columns, (("Predicted from", source),), bench.model.demo)


def formula_sentence(weighing: Weighing, currency: str = "") -> str:
    if not weighing.formula.grams:
        return "The formula is empty."
    cost = f"{weighing.least_cost_per_kg:,.2f} {currency}".strip() + " a kilogram"
    if weighing.cost_per_kg is None:
        cost = f"at least {cost}" if weighing.least_cost_per_kg else "an unknown cost"
    lines = counted(int(np.count_nonzero(weighing.grams)), "line")
    return f"{weighing.formula.grams:,.8g} g in {lines}, for {cost}."


def is_demo_formula(bench: BenchModel, formula: Formula) -> bool:
    rows = bench.amounts(formula)[0]
    return bench.model.demo or any(bench.palette.materials[row].demo for row in rows)


def goal_warnings(goal: Goal | None) -> list[str]:
    return [NOT_FOOD] if isinstance(goal, Hide) else []


def solvent_sentence(weighing: Weighing) -> str:
    """A formula of weak solutions looks cheaper and stronger than it is."""
    share = solvent_share(weighing)
    return f"{share:.0%} of it is the solvent of its dilutions." if share >= 0.25 else ""


def solutions_sentence(bench: BenchModel, formula: Formula) -> str:
    """The dilutions that have to be made up first, as a sentence."""
    made = []
    for line in formula.lines:
        if line.dilution < 1 and line.grams:
            material = bench.palette.get(line.material)
            neat_share = line.dilution * (material.dilution if material else 1)
            made.append(f"{without_dilution(line.material)[0]} at {percent(neat_share)}")
    return f"To weigh the small amounts, make up {listed(made, 4)} first." if made else ""


def goal_sentence(bench: BenchModel, proposal: Proposal | None, profile: Floats) -> str:
    """How far the formula as it stands meets its goal."""
    if proposal is None or np.isnan(profile).any():
        return ""
    if np.isnan(proposal.target).all():
        return "Before is the last saved version."
    now = replace(proposal, after=proposal.after_with(profile))
    if proposal.before is not None and np.array_equal(proposal.before, proposal.target):
        retained = gap_closed(bench, replace(now, before=None))
        return f"It is predicted to keep {retained:.0%} of the character that it had before."
    return f"Its predicted smell comes {gap_closed(bench, now):.0%} of the way to the target."


def warnings(bench: BenchModel, formula: Formula) -> list[str]:
    """The weightiest first."""
    weighing = weigh(bench, formula)
    rows = bench.amounts(formula)[0]
    partly = [
        bench.palette.names[r] for r in rows if bench.profile_origins[r] is Origin.PARTS_UNKNOWN
    ]
    found = {
        "Not enough in stock: {}.": weighing.short_of_stock,
        "The profile leaves out {}, whose smell is unknown.": weighing.unknown_smell,
        "The smell is known for only some of the parts of {}.": partly,
        "The cost leaves out {}, whose price is unknown.": weighing.unpriced,
    }
    others = [text.format(listed(names, 5)) for text, names in found.items() if names]
    return [*limit_warnings(bench, formula), *others]


def model_notes(bench: BenchModel, strengths: bool = True) -> list[str]:
    notes = []
    if bench.model.labelled:
        notes.append("The profiles come from the library's model-labelled words, not from a panel.")
    if strengths and not strength_data_at_hand():
        notes.append(
            "Without the public tables, the strengths that the library lacks are estimated."
        )
    return notes


def model_name(model: OdorModel) -> str:
    return f"{model.name} (model-labelled)" if model.labelled else model.name


def about(bench: BenchModel) -> tuple[tuple[str, str], ...]:
    return (
        ("Mixture model", MODEL),
        ("Profiles from", model_name(bench.model)),
        ("Use limits", tables_text(bench.limits)),
    )


def _is_demo(bench: BenchModel, materials: Sequence[Material]) -> bool:
    return bench.model.demo or any(material.demo for material in materials)
