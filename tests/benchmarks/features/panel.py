"""Reading a raw export, the panel check and its report."""

from pathlib import Path

import numpy as np

from tests.benchmarks.meter import answer_dialogs

COMMANDS = [
    "inspect raw.csv --means means.csv",
    "panel raw.csv",
    "plan --products A,B,C,D,E,F --assessors 12 --out ballot.xlsx --key key.csv",
]


def make(times, seed):
    rng = np.random.default_rng(seed)
    products, assessors, replicates, descriptors = 12 * times, 14, 3, 24
    truth = rng.uniform(2, 8, (products, 1, 1, descriptors))
    ratings = truth + rng.normal(0, 1, (products, assessors, replicates, descriptors))
    lines = [";".join(["Produit", "Juge", "Seance", *(f"note {n}" for n in range(descriptors))])]
    for product, who, replicate in np.ndindex(ratings.shape[:3]):
        cells = [f"{v:.1f}".replace(".", ",") for v in ratings[product, who, replicate].clip(0, 10)]
        lines.append(";".join([f"P{product}", f"J{who}", str(replicate + 1), *cells]))
    Path("raw.csv").write_text("\n".join(lines), "cp1252")
    return f"{products} products × {assessors} assessors × {replicates} × {descriptors} descriptors"


def api():
    from olfgui.model.data.reading import read_dataset
    from olfgui.model.panel import check_panel, compare_products, product_map, serving_effects

    yield "Imports"
    dataset = read_dataset(Path("raw.csv"))
    yield "Read"
    check_panel(dataset.ratings)
    yield "Panel check"
    product_map(dataset.ratings)
    yield "Product map"
    compare_products(dataset.ratings)
    yield "Means and letters"
    serving_effects(dataset.ratings)
    yield "Session and order"


def window(window):
    from olfgui.gui.panels.datasets.dialogs import JoinDialog, ScaleDialog
    from olfgui.gui.panels.datasets.plan import NewPlanDialog

    window.open_path(Path("raw.csv"))
    yield "Preview the file"
    window.importer.dialog.accept()
    yield "Open it"
    tab = window.tabs.current
    for title, view in (
        ("Profiles", "Sparsity"),
        ("Profiles", "Correlations"),
        ("Ratings", "Columns"),
        ("Ratings", "Rows"),
    ):
        tab.pages.turn_to(title).pages.turn_to(view)
        yield f"{title}: {view}"
    for title in ("Differences", "Liking"):
        tab.pages.turn_to(title)
        yield title
    client = tab.pages.turn_to("Client report")
    yield "Client report"
    answer_dialogs("client.docx")
    client.save(".docx", "Word")
    yield "Client report for Word"
    for title in ("Product map", "Problems", "Panel check"):
        tab.pages.turn_to(title)
        yield title
    for title in ("Descriptors", "Profile plot", "Tucker-1", "Heat map", "Scorecard"):
        tab.pages.current.pages.turn_to(title)
        yield f"Panel check: {title}"
    tab.side.exclude("assessor", ["J3"])
    yield "Exclude an assessor"
    answer_dialogs("check.pdf")
    window.save_report()
    yield "Report"
    scale = ScaleDialog(tab, window.workspace)
    scale.low.setText("0")
    scale.high.setText("9")
    scale.apply()
    yield "Change the scale"
    ratings = tab.pages.turn_to("Ratings").pages.current
    yield "Ratings on that scale"
    ratings.table.model.setData(ratings.table.model.index(0, 3), "1.25")
    yield "Correct a cell"
    window.workspace.add_dataset(window.workspace.dataset)
    tab.pages.turn_to("Over time")
    yield "Over time"
    tab.pages.turn_to("Ratings")
    join = JoinDialog(tab, window.workspace)
    join.answer.set_value("replicates")
    join.apply()
    yield "Join two sessions"
    plan = NewPlanDialog(tab, window.workspace)
    plan.products.setPlainText("A, B, C, D, E, F")
    plan.assessors.setPlainText("12")
    plan.apply()
    yield "Plan a study"
    window.menus.show_manual()
    yield "Manual"
