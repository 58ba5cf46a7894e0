"""A row of a list of molecules, and how its cells lead to a structure."""

from collections.abc import Sequence
from dataclasses import dataclass

from olfgui.model.data.molecules.names import NameIndex
from olfgui.model.data.molecules.structures import Molecule, parse_smiles, quoted, skeleton_key
from olfgui.model.errors import InputError


@dataclass(frozen=True)
class Row:
    name: str
    place: str
    """Where it is in the file, such as "row 12" or "record 3"."""
    smiles: str = ""
    """"" for a bad row."""
    problem: str = ""
    candidates: tuple[Molecule, ...] = ()
    """What an ambiguous name may mean."""
    stated_key: str = ""
    """The first block of the InChIKey that the row gives. It need not lead to a structure."""

    @property
    def key(self) -> str:
        return self.stated_key or skeleton_key(self.smiles)


def row_of_smiles(name: str, place: str, smiles: str) -> Row:
    try:
        parse_smiles(smiles)
    except InputError as error:
        return Row(name or smiles, place, problem=str(error))
    return Row(name or smiles, place, smiles)


def row_of_words(
    name: str, place: str, texts: Sequence[str], index: NameIndex, *, smiles: bool, suggest: bool
) -> Row:
    """From the row's InChIKey, CAS number and names. Those that are known must agree."""
    if not texts:
        return Row(name, place, problem="there is no structure, CAS number or name.")
    lookups = {text: index.resolve(text, False, smiles) for text in texts}
    known = {text: lookup for text, lookup in lookups.items() if lookup.candidates}
    if not known:
        return Row(name, place, problem=index.resolve(texts[0], suggest, smiles).problem)
    first = next(iter(known.values()))
    agreed = first.candidates
    for lookup in known.values():
        keys = {skeleton_key(molecule.smiles) for molecule in lookup.candidates}
        agreed = tuple(molecule for molecule in agreed if skeleton_key(molecule.smiles) in keys)
    if len(agreed) == 1:
        return Row(name, place, agreed[0].smiles)
    if agreed:
        return Row(name, place, problem=first.problem, candidates=agreed)
    problem = f"{' and '.join(map(quoted, known))} are different molecules in the data at hand."
    candidates = tuple(molecule for lookup in known.values() for molecule in lookup.candidates)
    return Row(name, place, problem=problem, candidates=candidates)
