"""Choosing a vocabulary by both methods, and completing ratings with it."""

from pathlib import Path
from time import perf_counter

import numpy as np

from tests.benchmarks.meter import answer_dialogs, dragging

COMMANDS = [
    "popd means.csv --save v.json",
    "popd means.csv --method clustering",
    "complete v.json next.csv --out full.csv",
]


def make(times, seed):
    from tests.tables import write_csv

    rng = np.random.default_rng(seed)
    samples, descriptors, hidden = 140 * times, 140, 30
    loadings = rng.exponential(size=(hidden, descriptors)) ** 2
    loadings *= rng.random(loadings.shape) < 0.1
    for name in ("means.csv", "next.csv"):
        values = rng.exponential(size=(samples, hidden)) @ loadings
        write_csv(Path(name), values + rng.exponential(1.5, values.shape))
    return f"{samples} samples × {descriptors} descriptors"


def api():
    from olfgui.model import popd
    from olfgui.model.data.reading import read_dataset
    from tests.tables import panel_of, simulated_panel

    dataset = read_dataset(Path("means.csv"))
    table = popd.usable_part(dataset.profiles)
    yield "Imports and reading"
    selection = popd.OptimizedStudy(table).select(popd.OptimizedSettings())
    yield "Optimized method"
    popd.ClusteringStudy(table).select(popd.ClusteringSettings(41, 0.65))
    yield "The paper's method"
    popd.PanelStudy(panel_of(simulated_panel(0))).select()
    yield "Panel method, on an ordinary study"
    popd.complete(popd.vocabulary_of(dataset, selection), read_dataset(Path("next.csv")))
    yield "Complete the next ratings"


def window(window):
    window.open_path(Path("means.csv"), with_preview=False)
    yield "Open the file"
    explorer = window.tabs.turn_to("POPD explorer")
    yield "Optimized: first answer", lambda: explorer.state
    yield "Optimized: the rest"
    explorer.table.view.selectRow(3)
    yield "Click a descriptor"
    for title in ("Curve", "ISO 11035", "Map"):
        explorer.pages.turn_to(title)
        yield title
    answer_dialogs("vocabulary.pdf")
    window.save_report()
    yield "Report"
    answer_dialogs("saved.json")
    explorer.save_button.click()
    yield "Save the vocabulary"
    explorer.complete_button.click()
    yield "Open the completion"
    explorer.completion.importer.open_path(Path("next.csv"), with_preview=False)
    yield "Complete the next ratings"
    explorer.completion.close()
    controls = explorer.side
    controls.clustering.click()
    yield "The paper's method: first estimate", lambda: explorer.state
    yield "The paper's method: the rest"
    yield "Drag K through 30 steps", dragging(controls.k.slider, range(42, 72))
    controls.find_button.click()
    end = perf_counter() + 5
    yield "Five seconds of Find best", lambda: perf_counter() > end
