"""The molecules that are known by name: in datasets, the catalogue and the starter palette."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from olfgui.model.data.cas import cas_number, is_valid_cas
from olfgui.model.data.catalogue import catalogue, references
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules.names import NameIndex, is_name
from olfgui.model.data.molecules.rows import row_of_smiles
from olfgui.model.data.molecules.structures import Molecule, looks_like_smiles, skeleton_key
from olfgui.model.data.problems import Problem
from olfgui.model.errors import InputError
from olfgui.model.resources import RESOURCES

_NAME_COLUMNS = ("name", "Name", "Original Name", "IUPACName")
# What people try that is in no list of odorants.
_EVERYDAY = (
    Molecule("water", "O", "7732-18-5"),
    Molecule("methane", "C", "74-82-8"),
    Molecule("ammonia", "N", "7664-41-7"),
    Molecule("carbon dioxide", "O=C=O", "124-38-9"),
    Molecule("sodium chloride", "[Na+].[Cl-]", "7647-14-5"),
    Molecule("glucose", "OCC1OC(O)C(O)C(O)C1O", "50-99-7"),
    Molecule("sucrose", "OCC1OC(OC2(CO)OC(CO)C(O)C2O)C(O)C(O)C1O", "57-50-1"),
)


def name_index(datasets: Sequence[Dataset] = ()) -> NameIndex:
    """The names in these datasets, the starter palette and the catalogue sets at hand.

    It takes a second the first time, so call it on a worker. Nothing is downloaded.
    """
    public = [*catalogue().values(), *references().values()]
    entries = [e for e in public if "molecules.csv" in e.files and e.at_hand()]
    folders = tuple(dict.fromkeys(entry.fetch() for entry in entries))
    return _index(tuple(m for dataset in datasets for m in _molecules_of(dataset)), folders)


def with_structures(dataset: Dataset, index: NameIndex | None = None) -> Dataset:
    """The dataset with the structures that its samples' names, CAS numbers or InChIKeys lead to.

    A sample that stays without one is added to the problems. The result has the edits worked in,
    so it is for computing with, not for the project.
    """
    ratings = dataset.ratings
    names = ratings.samples.levels
    smiles = list(ratings.smiles or [""] * len(names))
    if dataset.source.name in catalogue() or all(map(skeleton_key, smiles)):
        return dataset
    index = index or name_index([dataset])
    # Samples B, C and N are no structures, unless the samples are named that way throughout.
    written = [len(name) > 2 and looks_like_smiles(name) for name in names]
    by_smiles = sum(written) > len(names) / 2
    problems = []
    for row, identity in enumerate(ratings.identities or names):
        place, is_smiles = f"sample {names[row]}", by_smiles and skeleton_key(names[row])
        if smiles[row] or is_smiles:
            checked = row_of_smiles("", place, smiles[row] or names[row])
            smiles[row] = checked.smiles
            problems += [Problem("note", checked.problem, place)] * bool(checked.problem)
            continue
        texts = dict.fromkeys(filter(None, (identity, names[row])))
        lookups = [index.resolve(text, suggest=False, smiles=False) for text in texts]
        if found := next((lookup.molecule for lookup in lookups if lookup.molecule), None):
            smiles[row] = found.smiles
        else:
            problems.append(Problem("note", lookups[-1].problem, place))
    resolved = replace(ratings, smiles=tuple(smiles))
    return Dataset(dataset.name, dataset.source, resolved, dataset.problems + tuple(problems))


@lru_cache(maxsize=2)
def _index(own: tuple[Molecule, ...], folders: tuple[Path, ...]) -> NameIndex:
    return NameIndex(
        [*own, *_starter_palette(), *_EVERYDAY], [m for f in folders for m in _archive(f)]
    )


def _molecules_of(dataset: Dataset) -> Iterator[Molecule]:
    if dataset.source.name in catalogue() and dataset.source.name != "gs-lf":
        return  # Its archive has better names than its samples.
    ratings = dataset.ratings
    for name, smiles in zip(ratings.samples.levels, ratings.smiles, strict=False):
        if smiles:
            yield Molecule(name if is_name(name, smiles) else "", smiles, _valid(name))


@cache
def _starter_palette() -> tuple[Molecule, ...]:
    path = RESOURCES / "starter_palette.csv"
    rows = csv.DictReader(path.read_text("utf-8").splitlines())
    return tuple(Molecule(r["name"], r["smiles"], _valid(r["cas"])) for r in rows if r["smiles"])


@cache
def _archive(folder: Path) -> tuple[Molecule, ...]:
    """A Pyrfume archive's molecules, once under each of their names."""
    molecules, stimuli = _rows(folder / "molecules.csv"), _rows(folder / "stimuli.csv")
    smiles_of = {row.get("CID"): row.get("IsomericSMILES", "") for row in molecules}
    found = []
    for row in molecules + stimuli:
        stimulus = row.get("Stimulus", "")
        if smiles := smiles_of.get(row.get("CID", stimulus)):
            cas = _valid(row.get("CAS") or row.get("cas") or stimulus)
            names = [row[column] for column in _NAME_COLUMNS if row.get(column)] or [""]
            # PubChem's first synonym is often a CAS number.
            found += [
                Molecule(name if is_name(name) else "", smiles, cas or _valid(name))
                for name in names
            ]
    return tuple(found)


def _rows(path: Path) -> list[dict[str, str]]:
    from olfgui.model.data.reading import Choices, read_table  # pandas is slow to import

    try:
        table = read_table(path, Choices(None, "utf-8", ",", ".", header_row=1))
    except InputError:  # A damaged copy costs only its names.
        return []
    labels = [column.labels for column in table.columns]
    cells = [[factor.levels[code] for code in factor.codes.tolist()] for factor in labels]
    return [dict(zip(table.names, row, strict=True)) for row in zip(*cells, strict=True)]


def _valid(text: str) -> str:
    return cas_number(text) if is_valid_cas(text) else ""
