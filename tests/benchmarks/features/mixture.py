"""A palette file, every goal, editing a formula, the weighing sheet and the linear model."""

from itertools import islice, product
from pathlib import Path

import numpy as np

from tests.benchmarks.meter import answer_dialogs, dragging

COMMANDS = [
    "materials palette.csv --out materials.csv",
    "smell formulas.csv --out smells.csv",
    "formula Base.csv --palette palette.csv --limits limits.csv --allergens allergens.csv",
    "design match --palette profiles.csv --target target.csv --max-materials 8 --out shares.csv",
    "design cancel --palette profiles.csv --odors odors.csv --mu 1 --out weights.csv",
]
LINKS = ["C", "CC", "C(C)", "C=C", "CO", "C(=O)", "C(=O)OC", "c1ccc(cc1)", "C(C)(C)"]
ENDS = ["O", "C=O", "C(=O)OC", "S", "C#N", "OC(C)=O", "c1ccccc1", "C1CCCCC1"]
DESCRIPTORS, LINES = 146, 20


def write(name, rows):
    Path(name).write_text("\n".join(",".join(map(str, row)) for row in rows), "utf-8")


def make(times, seed):
    rng, count = np.random.default_rng(seed), 5000 * times
    chains = ("C" + "".join(links) + end for *links, end in product(*[LINKS] * 4, ENDS))
    smiles = list(islice(chains, count))
    prices, dilutions = rng.lognormal(3, 1, count).round(2), rng.choice([100, 10], count)
    rows = [(f"M{n}", smiles[n], dilutions[n], prices[n]) for n in range(count)]
    write("palette.csv", [("Name", "SMILES", "Dilution %", "Price per kg"), *rows])
    chosen = rng.choice(count, (20 * times, LINES))
    write("Base.csv", [("Material", "Grams"), *((f"M{n}", 5) for n in chosen[0])])
    lines = [(f"F{f}", smiles[n], 5) for f, row in enumerate(chosen) for n in row]
    write("formulas.csv", [("formula", "smiles", "amount"), *lines])
    write(
        "limits.csv", [("Name", "Category 1", "Category 4"), *((f"M{n}", 1, 8) for n in range(300))]
    )
    write("allergens.csv", [("Name", "CAS"), *((f"M{n}", "") for n in chosen[0])])
    header = ("name", *(f"note {n}" for n in range(DESCRIPTORS)))
    for name, size in (("profiles", count), ("target", 1), ("odors", 4)):
        values = rng.gamma(0.4, 5, (size, DESCRIPTORS)).round(1) * (-1 if name == "odors" else 1)
        write(f"{name}.csv", [header, *((f"{name} {n}", *row) for n, row in enumerate(values))])
    return f"{count:,} materials, and {len(chosen)} formulas of {LINES} lines"


def api():
    from olfgui.model import mixture
    from olfgui.model.mixture import reading

    yield "Imports"
    palette = reading.read_palette(Path("palette.csv")).value
    [base] = reading.read_formulas(Path("Base.csv"), palette=palette).value
    yield "Read"
    model = mixture.default_model()
    yield "The odor model"
    bench = mixture.work_out(palette, model)
    yield "Profiles and strengths"
    skatole, vanillin = mixture.Material("Skatole"), mixture.Material("Vanillin")
    for goal in (
        mixture.Match(base),
        mixture.Mask((skatole, mixture.Material("Butyric acid"))),
        mixture.Mask((mixture.Material("sweat"),)),
        mixture.Hide(skatole, vanillin),
        mixture.Shift(base, (("sweet", 0.3),)),
        mixture.Replace(base, base.lines[0].material),
        mixture.Cheapen(base),
        mixture.Shorten(base, 5),
        mixture.Split(base),
    ):
        mixture.design_formula(bench, goal)
        yield type(goal).__name__


def window(window):
    tab = window.tabs.turn_to("Mixture designer")
    yield "Open the tab"
    palette = tab.bench_page.pages.turn_to("Palette")
    yield "Palette page"
    answer_dialogs("palette.csv")
    palette.import_button.click()
    yield "Preview the palette"
    window.importer.dialog.accept()
    yield "Import the palette"
    cells = palette.table.model
    cells.setData(cells.index(3, 4), "12")
    yield "Edit a price"
    palette.table.filter.setText("M12")
    yield "Filter"
    palette.untick_button.click()
    yield "Untick those shown"
    formula = tab.bench_page.pages.turn_to("Formula")
    yield "Formula page"
    answer_dialogs("Base.csv")
    formula.side.import_button.click()
    yield "Preview a formula"
    window.importer.dialog.accept()
    yield "Import a formula"
    formula.table.model.setData(formula.table.model.index(0, 1), "9")
    yield "Edit an amount"
    for view in (1, 2, 0):
        formula.smell.choice.setCurrentIndex(view)
        yield formula.smell.choice.currentText()
    design = tab.bench_page.pages.turn_to("Design")
    yield "Design page: mask"
    yield "Drag the cover", dragging(design.side.sliders["mask_cover"].slider, range(6, 18))
    base, first = ("formula", "Base"), tab.editor.open_formula.formula.lines[0].material
    for goal, settings in {
        "match": {"target": base},
        "split": {},
        "hide": {"food": ("molecule", "Skatole"), "within": base},
        "shift": {"words": (("sweet", 0.3),)},
        "replace": {"replaced": first},
        "cheapen": {},
        "shorten": {},
    }.items():
        tab.editor.set("the goal", goal=goal, **settings)
        yield f"Design: {goal}"
    design.keep_button.click()
    yield "Keep the proposal"
    answer_dialogs("sheet.pdf")
    formula.sheet_button.click()
    yield "Weighing sheet"
    for title in ("Time", "Versions", "Use limits", "Foods and GC-MS"):
        tab.bench_page.pages.turn_to(title)
        yield title
    limits = tab.bench_page.pages.turn_to("Use limits")
    for file, button in (("limits", limits.import_button), ("allergens", limits.allergens_button)):
        answer_dialogs(f"{file}.csv")
        button.click()
        yield f"Preview the {file}"
        window.importer.dialog.accept()
        yield f"Import the {file}"
    for view in range(1, limits.view.count()):
        limits.view.setCurrentIndex(view)
        yield limits.view.currentText()
    weighing = tab.bench_page.pages.turn_to("Weighing")
    yield "Weighing page"
    weighing.table.model.setData(weighing.table.model.index(0, 3), "90")
    yield "Record an overpour"
    weighing.recalculate_button.click()
    yield "Recalculate"
    trials = tab.bench_page.pages.turn_to("Trials")
    yield "Trials page"
    for comment in ("too sweet, needs more body", "still a bit too sweet"):
        trials.comment.setText(comment)
        trials.log_button.click()
        yield f"Log a trial: {comment}"
        trials.keep_button.click()
        yield f"Take the next trial: {comment}"
    tab.model.setCurrentIndex(1)
    yield "The linear model"
    yield "Drag the sparsity", dragging(tab.pages.current.side.sparsity.slider, range(30, 90, 5))
    window.workspace.undo()
    yield "Undo"
