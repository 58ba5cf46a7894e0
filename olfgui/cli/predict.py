"""`olfgui predict`."""

from argparse import Namespace
from pathlib import Path

from olfgui.cli.inputs import Output, load_as_guessed, load_several
from olfgui.cli.text import problem_count_note
from olfgui.model.data.catalogue import catalogue
from olfgui.model.data.column_roles import RoleChoices
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.demo import demo_materials
from olfgui.model.data.molecules import MoleculeRow, name_index, with_structures
from olfgui.model.data.spectra import read_spectra
from olfgui.model.errors import InputError
from olfgui.model.predict import train
from olfgui.model.predict.lists import (
    PredictionList,
    predict_list,
    read_list,
    spectra_to_learn_from,
    with_spectra,
)
from olfgui.model.predict.spectral import train_on_spectra
from olfgui.model.progress import Progress, part_of
from olfgui.report.prediction import ODORLESS, learned_from, list_headline, row_notes
from olfgui.report.prediction_tables import script_table
from olfgui.report.spreadsheet import write_table

LINES_SHOWN = 50


def run(options: Namespace, progress: Progress) -> Output:
    reading, training = part_of(progress, 0, 0.1), part_of(progress, 0.1, 0.8)
    given = _training_data(options, reading)
    others = [load_as_guessed(n, reading) for n in dict.fromkeys(options.also) if n != options.data]
    index = name_index([given, *others])
    dataset, *also = (with_structures(each, index) for each in (given, *others))
    if options.table in catalogue() and not Path(options.table).is_file():
        molecules = _samples(load_as_guessed(options.table, reading))
    else:
        choices = RoleChoices(roles=tuple(options.column))
        molecules = read_list(Path(options.table), index, reading, choices)

    how = also, options.method, options.seed, training
    if options.spectra:
        files = [read_spectra(path, reading) for path in dict.fromkeys(options.spectra)]
        spectra = [spectrum for file in files for spectrum in file.spectra]
        notes = problem_count_note(given)
        notes += [f"{file.name}: {bad}" for file in files for bad in file.problems]
        molecules = with_spectra(molecules, spectra) if molecules.spectra is None else molecules
        model = train_on_spectra(dataset, spectra_to_learn_from(molecules, spectra, dataset), *how)
    elif molecules.spectra is not None:
        raise InputError(
            f"{molecules.source}: it holds spectra. Give the spectra of the molecules in "
            f"{dataset.name} with --spectra, for the model to learn from."
        )
    else:
        notes, model = problem_count_note(dataset), train(dataset, *how)

    found = predict_list(model, molecules, part_of(progress, 0.8, 0.95))
    descriptors = dataset.profiles.descriptors
    table = script_table(molecules, found, model, descriptors, details=options.details)
    write_table(options.out, table.of(given), part_of(progress, 0.95, 1))
    problems, unlike = row_notes(molecules, found.problems), row_notes(molecules, found.unlike)
    fields = {
        "rows": len(molecules.rows),
        "predicted": len(molecules.rows) - len(problems),
        "descriptors": descriptors,
        "kind": "probabilities" if model.tags else "ratings",
        "method": model.method.name,
        "seed": model.seed,
        "trained_on": len(model.known.names),
        "problems": problems,
        "unlike": [row.name for row, why in zip(molecules.rows, found.unlike, strict=True) if why],
        "odorless": [r.name for r, why in zip(molecules.rows, found.odorless, strict=True) if why],
        "notes": notes,
    }
    lines = [list_headline(molecules, found), learned_from(model)]
    odorless = row_notes(molecules, found.odorless)
    sections = {"Left blank": problems, ODORLESS: odorless, "Unlike": unlike, "Notes": notes}
    for title, texts in sections.items():
        if texts:
            lines += [f"{title}:", *(f"  {text}" for text in texts[:LINES_SHOWN])]
        if len(texts) > LINES_SHOWN:
            lines.append(f"  and {len(texts) - LINES_SHOWN:,} more, which --json lists")
    return fields, "\n".join(lines)


def _training_data(options: Namespace, progress: Progress) -> Dataset:
    if options.data == "demo" and not Path("demo").is_file():
        return demo_materials()  # The demo panel has no structures.
    return load_several(Namespace(**vars(options) | {"data": [options.data]}), progress)[0]


def _samples(dataset: Dataset) -> PredictionList:
    samples = zip(dataset.ratings.samples.levels, dataset.ratings.smiles, strict=True)
    rows = (
        MoleculeRow(name, f"sample {name}", smiles, "" if smiles else "it has no structure.")
        for name, smiles in samples
    )
    return PredictionList(dataset.name, tuple(rows))
