"""A proposal as a table in which each material's bounds can be typed."""

from collections.abc import Sequence
from math import nan

from olfgui.gui.panels.mixture import lines
from olfgui.gui.widgets.editable_table import TICKED
from olfgui.model.mixture import BenchModel, Formula, Weighing, quantities
from olfgui.model.mixture.storage import MixtureSettings
from olfgui.report.table import Column

LEAST, MOST = "Least %", "Most %"
FREE = (0.0, 1.0)
Bounds = tuple[tuple[str, float, float], ...]


def proposal_columns(
    bench: BenchModel, weighing: Weighing, settings: MixtureSettings, start: Formula
) -> list[Column]:
    """A material with bounds has a row even if it is left out. So have those of `start`."""
    formula, shown = weighing.formula, lines.line_columns(bench, weighing, settings.step)
    bounds = {name: (least, most) for name, least, most in settings.bounds}
    names = [line.material for line in formula.lines]
    was = start.fractions()
    absent = [name for name in {**was, **bounds} if name not in names]
    ends = [bounds.get(name, FREE) for name in names + absent]
    stocked = [100 * line.grams * line.dilution / (formula.grams or 1) for line in formula.lines]
    about = "Of the formula, for the material as it is stocked"
    shares = [Column("%", stocked + [0 if n in was else nan for n in absent], ".3g", about=about)]
    if was:
        before = [100 * was.get(name, 0) for name in names + absent]
        shares.append(Column("Was %", before, ".3g", about="In the formula that it starts from"))

    def padded(*titles: str) -> list[Column]:
        return [lines.padded(shown[title], len(absent)) for title in titles]

    return [
        Column(lines.MATERIAL, names + absent),
        *padded(lines.GRAMS, lines.DILUTION),
        *shares,
        *padded("Smell %", "Limit"),
        Column(LEAST, [100 * low or nan for low, _ in ends], about=f"{about}. Type a bound."),
        Column(MOST, [nan if top == 1 else 100 * top for _, top in ends], about="0 leaves it out"),
        Column(lines.LOCK, lines.ticks([low == top for low, top in ends]), about="Hold its share"),
    ]


def edited(bounds: Bounds, edits: Sequence[tuple[str, str, str]], formula: Formula) -> Bounds:
    """An edit is a material, a column and a text. A lock holds the share that `formula` has."""
    ends = {name: (least, most) for name, least, most in bounds}
    for name, column, text in edits:
        least, most = ends.get(name, FREE)
        if column == lines.LOCK:
            share = formula.fractions().get(name, least)
            least, most = (share, share) if text == TICKED else FREE
        elif column == LEAST:
            least = quantities.share(text) or 0.0
        else:
            most = 1.0 if (typed := quantities.share(text)) is None else typed
        ends[name] = least, most
    return tuple((name, *pair) for name, pair in ends.items() if pair != FREE)
