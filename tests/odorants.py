"""Made-up odorants: their smell and their spectrum follow from their functional group."""

import csv

import numpy as np

from olfgui.model.data.molecules import inchikey

GROUPS = {"fruity": "C(=O)OCC", "green": "C=O", "sulfurous": "S", "cheesy": "C(=O)O"}


def molecules(lengths=range(2, 9)):
    """Name, SMILES and main word."""
    return [(f"{word} {n}", "C" * n + end, word) for n in lengths for word, end in GROUPS.items()]


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def write_ratings(path, listed, seed=0):
    rng = np.random.default_rng(seed)
    rows = [
        [name, smiles, *(round(1 + 6 * (word == own) + rng.random(), 2) for word in GROUPS)]
        for name, smiles, own in listed
    ]
    return write_rows(path, [["name", "smiles", *GROUPS], *rows])


def write_spectra(path, listed):
    records = []
    for name, smiles, word in listed:
        start = 31 + 3 * list(GROUPS).index(word)
        peaks = {start + 14 * step: 999 - 120 * step for step in range(6)}
        peaks[125 + 2 * len(smiles)] = 100
        lines = [f"Name: {name}", f"InChIKey: {inchikey(smiles)}", f"SMILES: {smiles}"]
        lines.append(f"Num Peaks: {len(peaks)}")
        records.append("\n".join([*lines, *(f"{mass} {height}" for mass, height in peaks.items())]))
    path.write_text("\n\n".join(records))
    return path
