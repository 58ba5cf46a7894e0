"""A panel leader's day, from the raw export to the report."""

import numpy as np
import openpyxl
from PySide6.QtCore import Qt

from tests.gui.driver import shown_column
from tests.tables import families

WORDS = ["rose", "violette", "muguet", "poudré", "fumé", "cuir", "goudron", "brûlé", "citron"]
WORDS += ["orange", "zeste", "salé", "menthe"]
JUDGES = ["Anne", "Benoît", "Chloé", "David", "Émile", "Fanny", "Gaël", "Hugo"]
TRUTH = families(48)
FIRST_DAY = 40


def write_raw_export(path):
    """As a French lab's software saves it. Hugo uses the scale upside down."""
    rng = np.random.default_rng(0)
    lines = [";".join(["Produit", "Juge", "Séance", *WORDS])]
    for product, judge, session in np.ndindex(FIRST_DAY, len(JUDGES), 2):
        ratings = TRUTH[product] + rng.normal(0, 0.5, len(WORDS))
        ratings = (10 - ratings if JUDGES[judge] == "Hugo" else ratings).clip(0, 10)
        cells = [f"{rating:.1f}".replace(".", ",") for rating in ratings]
        lines.append(";".join([f"P{product}", JUDGES[judge], str(session + 1), *cells]))
    path.write_text("\r\n".join(lines), "cp1252")


def fill_in(ballot):
    book = openpyxl.load_workbook(ballot)
    sheet = book.worksheets[0]
    asked = [cell.value for cell in sheet[1]][3:]
    for product in range(FIRST_DAY, len(TRUTH)):
        for judge in JUDGES[:3]:
            sheet.append(
                [f"P{product}", judge, 1, *(TRUTH[product, WORDS.index(w)] for w in asked)]
            )
    book.save(ballot)
    return asked


def test_from_the_raw_export_to_the_report(app, answer_file_dialog, tmp_path):
    write_raw_export(answer_file_dialog(tmp_path / "export.csv"))
    app.menu("Open project or data")
    app.until(lambda: app.window.importer.dialog)
    app.window.importer.dialog.accept()
    datasets = app.tab("Datasets")
    first = "40 samples rated on 13 descriptors by 8 assessors, in 2 replicates."
    assert datasets.headline.text() == first

    check = datasets.pages.turn_to("Panel check")
    app.settle()
    assert "Hugo" in datasets.headline.text()
    text, _ = app.report(tmp_path)
    assert "Panel check of export" in text and "Hugo" not in text
    assert "may be chance, unless marked" in text.replace("\xa0", " ") and "Seed 0" in text
    assert app.window.status.currentMessage() == f"Saved report.pdf and report.xlsx in {tmp_path}"
    app.click(check.pages.current.exclude_button)
    app.settle()
    assert "no assessor" in datasets.headline.text()

    explorer = app.tab("POPD explorer")
    for word in ("rose", "violette"):
        app.click_row(explorer.table, word)
        app.settle()
        app.qtbot.keyClick(explorer.table.view, Qt.Key.Key_Tab)
        assert app.window.focusWidget() is explorer.detail.pin
        app.qtbot.keyClick(explorer.detail.pin, Qt.Key.Key_Down)  # To "Must keep".
        app.settle()
    ballot = answer_file_dialog(tmp_path / "ballot.xlsx")
    app.click(explorer.ballot_button)
    app.settle()
    assert app.window.status.currentMessage() == f"Saved ballot.xlsx in {tmp_path}"
    asked = fill_in(ballot)
    assert {"rose", "violette", "salé", "menthe"} < set(asked) and len(asked) == 6

    app.click(explorer.complete_button)
    completion = explorer.completion
    app.click(completion.open_ratings)
    app.until(lambda: completion.importer.dialog)
    completion.importer.dialog.accept()
    app.settle()
    predicted = np.array(shown_column(completion.table, "muguet (predicted)"), dtype=float)
    np.testing.assert_allclose(predicted, TRUTH[FIRST_DAY:, WORDS.index("muguet")], atol=0.8)
    app.qtbot.keyClick(completion.table.filter, Qt.Key.Key_Return)  # It must open no file.
    app.settle()
    assert not completion.notes.text and completion.importer.dialog is None
    app.click(completion.close_button)

    text, book = app.report(tmp_path)
    assert "Rate 6 of 13 descriptors" in text
    assert dict(book["About"].values)["Excluded"] == "1 of the assessors"
