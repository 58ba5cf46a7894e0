"""Finding a molecule by its name, CAS number, InChIKey or SMILES, with no network.

The names come from the open datasets, the catalogue and the starter palette.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from pathlib import Path

from olfgui.model.data.cas import cas_number, cas_of_date, is_date, is_valid_cas
from olfgui.model.data.catalogue import catalogue, references
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules.structures import (
    Molecule,
    first_block,
    inchikey,
    looks_like_smiles,
    parse_smiles,
    quoted,
    skeleton_key,
    smiles_of_inchi,
    smiles_problem,
)
from olfgui.model.data.problems import Problem
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.resources import RESOURCES
from olfgui.model.text import chemical_key, fold_text

# The samples of the Dravnieks atlas: "Citral_high", and "Toluenelowconc_low" if there are two.
_ATLAS_LABEL = re.compile(r".+?(?:(high|low)conc)?_(?:high|low)")
# Formulas that are also the SMILES of something else.
_FORMULAS = {
    "CO": Molecule("carbon monoxide", "[C-]#[O+]", "630-08-0"),
    "NO": Molecule("nitric oxide", "[N]=O", "10102-43-9"),
    "COS": Molecule("carbonyl sulfide", "O=C=S", "463-58-1"),
    "OCS": Molecule("carbonyl sulfide", "O=C=S", "463-58-1"),
}
_NO_NAME = re.compile(
    r"-?\d[\d-]*|.+(high|low)conc|unii-\w+|ec \d{3}-\d{3}-\d|"
    r"(s?chembl|chebi|dtx[sc]id|einecs|akos|zinc|nsc|mfcd|brn"
    r"|ccris|hsdb|cid|ai3|fema( no\.?)?)[ :_-]*\d[\d-]{2,}",
    re.IGNORECASE,
)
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


@dataclass(frozen=True)
class MoleculeLookup:
    """One candidate is the answer, several are to be asked about, and none has a `problem`."""

    candidates: tuple[Molecule, ...] = ()
    problem: str = ""
    """Why there is no single answer, as a sentence to follow a place and a colon."""
    near: tuple[str, ...] = ()
    """Known names that are spelled much like an unknown one."""

    @property
    def molecule(self) -> Molecule | None:
        return self.candidates[0] if len(self.candidates) == 1 else None


def is_name(text: str, smiles: str = "") -> bool:
    """False for a CID, a CAS number, a database's code, the structure and "Toluenelowconc"."""
    return text != smiles and not _NO_NAME.fullmatch(text)


class NameIndex:
    """Earlier molecules go first: theirs is the name shown, and the stereo form taken.

    Public archives have the wrong structure for some CAS numbers, so theirs count only where
    `molecules` do not have the number.
    """

    def __init__(self, molecules: Sequence[Molecule], archived: Sequence[Molecule] = ()) -> None:
        self._by_name: dict[str, list[Molecule]] = defaultdict(list)
        self._by_cas: dict[str, list[Molecule]] = defaultdict(list)
        self._by_smiles: dict[str, Molecule] = {}
        own = set(molecules)
        settled = {molecule.cas for molecule in own}
        for molecule in dict.fromkeys([*molecules, *archived]):
            first = self._by_smiles.setdefault(molecule.smiles, molecule)
            if not (first.name and first.cas):
                name, cas = first.name or molecule.name, first.cas or molecule.cas
                self._by_smiles[molecule.smiles] = Molecule(name, molecule.smiles, cas)
            if key := chemical_key(molecule.name):
                self._by_name[key].append(molecule)
            if molecule.cas and (molecule.cas not in settled or molecule in own):
                self._by_cas[molecule.cas].append(molecule)

    def resolve(self, text: str, suggest: bool = True, smiles: bool = True) -> MoleculeLookup:
        """`suggest` looks for near spellings, which is slow. `smiles` allows a structure."""
        text = text.strip()
        if smiles_of_inchi(text):
            return self.resolve(smiles_of_inchi(text))
        if cas_number(text) or is_date(text):
            return self._resolve_cas(text)
        found = self._named(text)
        if not found and first_block(text):
            return self._resolve_key(text)
        if smiles and looks_like_smiles(text):
            try:
                parse_smiles(text)
                formula = [_FORMULAS[text]] if text in _FORMULAS else []
                found = [self.describe(text), *formula, *found]
            except InputError as error:
                if not found:
                    return MoleculeLookup(problem=str(error))
        if lookup := self._lookup_among(text, found):
            return lookup
        near = self._near_spellings(text) if suggest else ()
        advice = f"Did you mean {_listed_with_or(near)}?" if near else "Give its SMILES."
        return MoleculeLookup(
            (), f"{quoted(text)} is not a name in the data at hand. {advice}", near
        )

    def describe(self, smiles: str) -> Molecule:
        """This very structure with its name and CAS number, or named by its SMILES."""
        key = inchikey(smiles)
        same = [
            m for m in self._by_atoms.get(_atom_counts(smiles), ()) if inchikey(m.smiles) == key
        ]
        name = next((m.name for m in same if m.name and key), smiles)
        return Molecule(name, smiles, next((m.cas for m in same if m.cas and key), ""))

    def of_sample(self, name: str, smiles: str) -> Molecule:
        """A dataset's sample, with a better name if its own is a number, a label or its SMILES."""
        known = self.describe(smiles)
        # A user's own names are in the index, and stay.
        label = chemical_key(name) not in self._by_name and _ATLAS_LABEL.fullmatch(name)
        if label and known.name != smiles:
            strength = f" ({label[1]} concentration)" if label[1] else ""
            return replace(known, name=known.name + strength)
        return replace(known, name=name) if is_name(name, smiles) or not smiles else known

    def complete(self, start: str, most: int = 12) -> list[str]:
        """Names and CAS numbers for what has been typed: those that begin so, then the shortest."""
        typed = chemical_key(start)
        if len(typed) < 2:
            return []
        keys = [key for key in self._by_name if typed in key]
        keys.sort(key=lambda key: (not key.startswith(typed), len(key), key))
        numbers = sorted(cas for cas in self._by_cas if cas.startswith(start.strip()))
        return (numbers + [self._by_name[key][0].name for key in keys[:most]])[:most]

    def _named(self, text: str) -> list[Molecule]:
        found = self._by_name.get(chemical_key(text)) or self._by_name.get(
            chemical_key(text.removeprefix("n-")), []
        )
        # Spacing can matter: methyl phenylacetate is not methylphenyl acetate.
        return [m for m in found if fold_text(m.name) == fold_text(text)] or found

    def _resolve_cas(self, text: str) -> MoleculeLookup:
        number = cas_number(text) or cas_of_date(text)
        if not number:
            problem = "is a date. Excel may have made it from a CAS number: store that as text."
        elif not is_valid_cas(number):
            problem = "is no CAS number: its check digit is wrong, so it has a typing error."
        elif found := self._by_cas.get(number):
            named = [replace(m, name=m.name or self.describe(m.smiles).name) for m in found]
            if lookup := self._lookup_among(text, named):
                return lookup
            problem = "has no usable structure in the data at hand. Give its SMILES."
        else:
            problem = "is not a CAS number in the data at hand. Give its SMILES."
        return MoleculeLookup(problem=f"{quoted(text)} {problem}")

    def _resolve_key(self, text: str) -> MoleculeLookup:
        found = self._by_skeleton.get(first_block(text), [])
        exact = [m for m in found if inchikey(m.smiles) in text.upper()]
        flat = [m for m in found if "UHFFFAOY" in inchikey(m.smiles)]
        return self._lookup_among(text, exact or flat or found) or MoleculeLookup(
            problem=f"{quoted(text)} is not an InChIKey in the data at hand. Give its SMILES."
        )

    def _lookup_among(self, text: str, found: list[Molecule]) -> MoleculeLookup | None:
        distinct: dict[str, Molecule] = {}
        for molecule in found:
            if (key := skeleton_key(molecule.smiles)) and key not in distinct:
                known = self._by_smiles.get(molecule.smiles, molecule)
                name = molecule.name or molecule.smiles
                distinct[key] = Molecule(name, molecule.smiles, molecule.cas or known.cas)
        candidates = tuple(distinct.values())
        if len(candidates) < 2:
            return MoleculeLookup(candidates) if candidates else None
        meanings = _listed_with_or([f"{m.name} ({m.smiles})" for m in candidates])
        return MoleculeLookup(
            candidates, f"{quoted(text)} may be {meanings}. Give the SMILES you mean."
        )

    def _near_spellings(self, text: str) -> tuple[str, ...]:
        keys = get_close_matches(chemical_key(text[:200]), self._by_name, 3, 0.8)
        names = [self._by_name[key][0].name for key in keys] + self.complete(text, 3)
        return tuple(dict.fromkeys(names))[:4]

    @cached_property
    def _by_atoms(self) -> dict[tuple[int, ...], list[Molecule]]:
        """Spares working out the InChIKey of every known molecule to name one."""
        groups = defaultdict(list)
        for smiles, molecule in self._by_smiles.items():
            groups[_atom_counts(smiles)].append(molecule)
        return groups

    @cached_property
    def _by_skeleton(self) -> dict[str, list[Molecule]]:
        groups = defaultdict(list)
        keys = inchikey.many(list(self._by_smiles))
        for key, molecule in zip(keys, self._by_smiles.values(), strict=True):
            groups[key[:14]].append(molecule)
        return groups


def _atom_counts(smiles: str) -> tuple[int, ...]:
    return tuple(map(smiles.upper().count, "CNOS"))


def _listed_with_or(names: Iterable[str]) -> str:
    return " or ".join(listed(list(names), 5).rsplit(" and ", 1))


def name_index(datasets: Sequence[Dataset] = ()) -> NameIndex:
    """The names in these datasets, the starter palette and the catalogue sets at hand.

    It takes a second the first time, so keep it. Nothing is downloaded.
    """
    public = [*catalogue().values(), *references().values()]
    entries = [e for e in public if "molecules.csv" in e.files and e.at_hand()]
    folders = tuple(dict.fromkeys(entry.fetch() for entry in entries))
    return _cached_index(tuple(m for dataset in datasets for m in _molecules_of(dataset)), folders)


def with_structures(dataset: Dataset, index: NameIndex | None = None) -> Dataset:
    """The dataset with the structures that its samples' names, CAS numbers or InChIKeys lead to.

    A sample that stays without one is added to the problems. The result has the edits worked in,
    so it is for computing with, not for the project.
    """
    ratings = dataset.ratings
    names = ratings.samples.levels
    smiles = list(ratings.smiles or [""] * len(names))
    if dataset.source.name in catalogue() or all(inchikey.many(smiles)):
        return dataset
    index = index or name_index([dataset])
    # Samples B, C and N are no structures, unless the samples are named that way throughout.
    written = [len(name) > 2 and looks_like_smiles(name) for name in names]
    by_smiles = sum(written) > len(names) / 2
    if by_smiles:
        inchikey.many(names)
    problems = []
    for row, identity in enumerate(ratings.identities or names):
        place, is_smiles = f"sample {names[row]}", by_smiles and skeleton_key(names[row])
        if smiles[row] or is_smiles:
            smiles[row] = smiles[row] or names[row]
            if problem := smiles_problem(smiles[row]):
                smiles[row] = ""
                problems.append(Problem("note", problem, place))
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
def _cached_index(own: tuple[Molecule, ...], folders: tuple[Path, ...]) -> NameIndex:
    return NameIndex(
        [*own, *_starter_palette(), *_EVERYDAY], [m for f in folders for m in _archive_molecules(f)]
    )


def _molecules_of(dataset: Dataset) -> Iterator[Molecule]:
    if dataset.source.name in catalogue() and dataset.source.name != "gs-lf":
        return  # Its archive has better names than its samples.
    ratings = dataset.ratings
    for name, smiles in zip(ratings.samples.levels, ratings.smiles, strict=False):
        if smiles:
            yield Molecule(name if is_name(name, smiles) else "", smiles, _valid_cas(name))


@cache
def _starter_palette() -> tuple[Molecule, ...]:
    path = RESOURCES / "starter_palette.csv"
    rows = csv.DictReader(path.read_text("utf-8").splitlines())
    return tuple(
        Molecule(r["name"], r["smiles"], _valid_cas(r["cas"])) for r in rows if r["smiles"]
    )


@cache
def _archive_molecules(folder: Path) -> tuple[Molecule, ...]:
    """A Pyrfume archive's molecules, once under each of their names."""
    molecules, stimuli = _csv_rows(folder / "molecules.csv"), _csv_rows(folder / "stimuli.csv")
    smiles_of = {row.get("CID"): row.get("IsomericSMILES", "") for row in molecules}
    found = []
    for row in molecules + stimuli:
        stimulus = row.get("Stimulus", "")
        if smiles := smiles_of.get(row.get("CID", stimulus)):
            cas = _valid_cas(row.get("CAS") or row.get("cas") or stimulus)
            names = [row[column] for column in _NAME_COLUMNS if row.get(column)] or [""]
            # PubChem's first synonym is often a CAS number.
            found += [
                Molecule(name if is_name(name) else "", smiles, cas or _valid_cas(name))
                for name in names
            ]
    return tuple(found)


def _csv_rows(path: Path) -> list[dict[str, str]]:
    from olfgui.model.data.reading import Choices, read_table  # pandas is slow to import

    try:
        table = read_table(path, Choices(None, "utf-8", ",", ".", header_row=1))
    except InputError:  # A damaged copy costs only its names.
        return []
    labels = [column.labels for column in table.columns]
    cells = [[factor.levels[code] for code in factor.codes.tolist()] for factor in labels]
    return [dict(zip(table.names, row, strict=True)) for row in zip(*cells, strict=True)]


def _valid_cas(text: str) -> str:
    return cas_number(text) if is_valid_cas(text) else ""
