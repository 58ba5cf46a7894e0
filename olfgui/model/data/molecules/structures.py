"""Structures: parsing a SMILES, and the keys by which two molecules are the same."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from types import ModuleType
from typing import TYPE_CHECKING

from olfgui.model.errors import InputError
from olfgui.model.turns import give_way

if TYPE_CHECKING:
    from rdkit.Chem import Mol

MAX_SMILES_LENGTH = 2000
MAX_ATOMS = 250
"""Without hydrogens. The largest odorants have about 25."""
MAX_MOLECULES = 100_000

_SMILES_SIGNS = re.compile(r"(?:\[[^\[\]\s]+\]|Cl|Br|[BCNOPSFIbcnops0-9()=#:/\\.%*$-])+")
_INCHIKEY = re.compile(r"(?:INCHIKEY=)?([A-Z]{14})(?:-[A-Z]{8}[SN]A(?:-[A-Z])?)?")


@dataclass(frozen=True)
class Molecule:
    name: str
    smiles: str
    cas: str = ""


@cache
def chem() -> ModuleType:
    """`rdkit.Chem`, imported on first use, with its log silenced."""
    from olfgui.model.data.toolkit import Chem

    return Chem


def quoted(text: str) -> str:
    """A user's text for a message of one line."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}…"'


def looks_like_smiles(text: str) -> bool:
    """Whether the text has only the signs of a SMILES. It may still be a wrong one."""
    return bool(_SMILES_SIGNS.fullmatch(text) and re.search("[A-Za-z]", text))


def parse_smiles(text: str) -> Mol:
    """The molecule, or an `InputError` with the reason. All of the text must be the SMILES."""
    give_way()  # Every loop over molecules comes through here.
    smiles = text.strip()
    if not smiles:
        raise InputError("there is no structure.")
    if len(smiles) > MAX_SMILES_LENGTH:
        raise InputError(f"{quoted(smiles)} is longer than {MAX_SMILES_LENGTH:,} characters.")
    # RDKit stops at a space or a foreign letter, and would take "CO 2" for methanol.
    whole = smiles.isascii() and looks_like_smiles(smiles)
    molecule = chem().MolFromSmiles(smiles, sanitize=False) if whole else None
    try:
        if molecule is None:
            raise InputError(_syntax_fault(smiles))
        return checked(molecule)
    except InputError as error:
        raise InputError(f"{quoted(smiles)} is no usable SMILES: {error}") from None


def checked(raw: Mol) -> Mol:
    """An unsanitized molecule made ready for use, or an `InputError` with the reason."""
    if raw.GetNumHeavyAtoms() > MAX_ATOMS:
        raise InputError(f"it has {raw.GetNumHeavyAtoms():,} atoms, and the limit is {MAX_ATOMS}.")
    if not raw.GetNumAtoms():
        raise InputError("it has no atoms.")
    if raw.HasSubstructMatch(_wildcard()):
        raise InputError("it has a placeholder (* or R) in place of an atom.")
    try:
        molecule: Mol = chem().RemoveHs(raw)  # This sanitizes too.
    except chem().AtomValenceException:
        raise InputError("an atom has more bonds than it can form.") from None
    except ValueError, RuntimeError:
        raise InputError("its aromatic atoms form no aromatic ring.") from None
    chem().AssignStereochemistry(molecule, cleanIt=True, force=True)
    return molecule


def check_count(molecules: int) -> None:
    if molecules > MAX_MOLECULES:
        raise InputError(
            f"it lists {molecules:,} molecules, and the limit is {MAX_MOLECULES:,}. "
            "Split it into smaller files."
        )


def smiles_of_inchi(text: str) -> str:
    """ "" unless the text is a good InChI."""
    is_inchi = text.startswith("InChI=") and text.isascii() and len(text) < MAX_SMILES_LENGTH
    molecule = chem().MolFromInchi(text) if is_inchi else None
    return chem().MolToSmiles(molecule) if molecule else ""


@lru_cache(maxsize=MAX_MOLECULES)
def inchikey(smiles: str) -> str:
    """The whole InChIKey, which tells stereoisomers apart. "" for a bad SMILES."""
    try:
        molecule = parse_smiles(smiles)
    except InputError:
        return ""
    return str(chem().MolToInchiKey(molecule))


def skeleton_key(smiles: str) -> str:
    """The InChIKey's first block: one molecule in any stereo form. "" for a bad SMILES."""
    return inchikey(smiles)[:14]


def first_block(text: str) -> str:
    """The first block of a written InChIKey, or "" if the text is none."""
    text = text.strip()
    # Fourteen letters alone may be a name, so these count only in capitals.
    found = _INCHIKEY.fullmatch(text.upper() if "-" in text else text)
    return found[1] if found else ""


@cache
def _wildcard() -> Mol:
    pattern: Mol = chem().MolFromSmarts("[#0]")
    return pattern


def _syntax_fault(smiles: str) -> str:
    if any(map(str.isspace, smiles)):
        return "it has a space in it."
    if smiles.count("(") != smiles.count(")") or smiles.count("[") != smiles.count("]"):
        return "a bracket is not closed."
    rings = re.findall(r"%\d\d|\d", re.sub(r"\[.*?\]", "", smiles))
    if looks_like_smiles(smiles) and any(rings.count(ring) % 2 for ring in rings):
        return "a ring is opened by a digit and never closed."
    return "it does not follow the rules of SMILES."
