"""Odor prediction for a list of new molecules and for their spectra."""

from pathlib import Path

import numpy as np

from tests.benchmarks.meter import answer_dialogs

TRAIN = "predict --train rated.csv --out out.csv"
COMMANDS = [f"{TRAIN} --for new.csv", f"{TRAIN} --for new.msp --spectra rated.msp"]
LINKS = ["C", "C", "CC", "C(C)", "C=C", "C(C)(C)", "OC", "c1ccc(cc1)", "C1CCC(CC1)", "C(=O)C"]


def make(times, seed):
    from tests.odorants import GROUPS, write_ratings, write_rows, write_spectra

    rng, listed = np.random.default_rng(seed), []
    for number in range(1150 * times):
        word, chain = rng.choice(list(GROUPS)), "".join(rng.choice(LINKS, rng.integers(2, 6)))
        listed.append((f"m{number}", f"C{chain}C{GROUPS[word]}", word))
    rated, new = listed[: 150 * times], listed[150 * times :]
    write_ratings(Path("rated.csv"), rated, seed)
    write_rows(Path("new.csv"), [("name", "smiles"), *(row[:2] for row in new)])
    write_spectra(Path("rated.msp"), rated)
    write_spectra(Path("new.msp"), new[::10])
    return f"{len(rated)} rated molecules and {len(new)} new ones"


def api():
    from olfgui.model.data.molecules import name_index
    from olfgui.model.data.reading import read_dataset
    from olfgui.model.predict import train
    from olfgui.model.predict.lists import predict_list, read_list

    dataset = read_dataset(Path("rated.csv"))
    yield "Imports and reading"
    index = name_index([dataset])
    yield "Index the names"
    model = train(dataset)
    yield "Train"
    model.predict([index.resolve("vanillin").molecule.smiles])
    yield "One molecule"
    predict_list(model, read_list(Path("new.csv"), index))
    yield "The list"


def window(window):
    window.open_path(Path("rated.csv"), with_preview=False)
    yield "Open the ratings"
    tab = window.tabs.turn_to("Odor prediction")
    yield "Train"
    tab.search_box.textEdited.emit("ethyl")
    yield "Complete a name"
    for text in ("vanillin", "CCCCCCCCCS", "vanilin", "methane"):
        tab.search_box.asked.emit(text)
        yield f"Look up {text}"
    answer_dialogs("molecule.pdf")
    window.save_report()
    yield "Report"
    window.open_path(Path("new.csv"))
    yield "Preview the list"
    window.importer.dialog.accept()
    yield "Predict the list"
    table = tab.listing.browser.table
    table.view.selectRow(3)
    yield "Pick a row"
    table.view.sortByColumn(5, table.view.horizontalHeader().sortIndicatorOrder())
    yield "Sort the list"
    answer_dialogs("list.xlsx")
    table.export()
    yield "Export the list"
    page = tab.pages.turn_to("Search by smell")
    yield "Search by smell"
    page.wish.setText("more fruity, less green")
    page.wish.returnPressed.emit()
    yield "Search"
    tab.library.add(Path("rated.msp"))
    yield "Add training spectra"
    window.open_path(Path("new.msp"))
    yield "Predict from spectra"
    for title in ("Validation", "Papers"):
        tab.pages.turn_to(title)
        yield title
