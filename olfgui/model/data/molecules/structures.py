"""Structures: parsing and drawing a SMILES, and the keys by which two molecules are the same."""

import re
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING

from olfgui.model.data.molecules.processes import molecule_cache
from olfgui.model.errors import InputError

if TYPE_CHECKING:
    from rdkit.Chem import Mol

MAX_SMILES_LENGTH = 2000
MAX_ATOMS = 250
"""Without hydrogens. The largest odorants have about 25."""
MAX_MOLECULES = 100_000
DRAWING_SIZE = (360, 200)
DRAWING_COLOR = "#000000"
"""A drawing's only color, for whoever shows it to replace."""

_SMILES_SIGNS = re.compile(r"(?:\[[^\[\]\s]+\]|Cl|Br|[BCNOPSFIbcnops0-9()=#:/\\.%*$-])+")
_INCHIKEY = re.compile(r"(?:INCHIKEY=)?([A-Z]{14})(?:-[A-Z]{8}[SN]A(?:-[A-Z])?)?")


@dataclass(frozen=True)
class Molecule:
    """A structure with its name and CAS number, which are "" where unknown."""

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
        return sanitized(molecule)
    except InputError as error:
        raise InputError(f"{quoted(smiles)} is no usable SMILES: {error}") from None


def sanitized(raw: Mol) -> Mol:
    """An unsanitized molecule made ready for use, or an `InputError` with the reason."""
    if raw.GetNumHeavyAtoms() > MAX_ATOMS:
        raise InputError(f"it has {raw.GetNumHeavyAtoms():,} atoms, and the limit is {MAX_ATOMS}.")
    if not raw.GetNumAtoms():
        raise InputError("it has no atoms.")
    if raw.HasSubstructMatch(smarts_pattern("[#0]")):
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
    """The SMILES, or "" unless the text is a good InChI."""
    is_inchi = text.startswith("InChI=") and text.isascii() and len(text) < MAX_SMILES_LENGTH
    molecule = chem().MolFromInchi(text) if is_inchi else None
    return chem().MolToSmiles(molecule) if molecule else ""


@molecule_cache(MAX_MOLECULES, fewest_for_processes=1_500)
def inchikey(smiles: str) -> str:
    """The whole InChIKey, which tells stereoisomers apart. "" for a bad SMILES."""
    try:
        molecule = parse_smiles(smiles)
    except InputError:
        return ""
    return str(chem().MolToInchiKey(molecule))


def smiles_problem(smiles: str) -> str:
    """Why the SMILES cannot be used, or ""."""
    try:
        if not inchikey(smiles):
            parse_smiles(smiles)
    except InputError as error:
        return str(error)
    return ""


def skeleton_key(smiles: str) -> str:
    """The InChIKey's first block: one molecule in any stereo form. "" for a bad SMILES."""
    return inchikey(smiles)[:14]


def first_block(text: str) -> str:
    """The first block of a written InChIKey, or "" if the text is none."""
    text = text.strip()
    # Fourteen letters alone may be a name, so these count only in capitals.
    found = _INCHIKEY.fullmatch(text.upper() if "-" in text else text)
    return found[1] if found else ""


def structure_svg(smiles: str) -> str:
    """A skeletal formula with no background."""
    from olfgui.model.data.toolkit import rdMolDraw2D

    drawer = rdMolDraw2D.MolDraw2DSVG(*DRAWING_SIZE)
    options = drawer.drawOptions()
    options.useBWAtomPalette()
    options.clearBackground = False
    options.fixedBondLength = 45  # Or ethanol would fill the picture.
    rdMolDraw2D.PrepareAndDrawMolecule(drawer, parse_smiles(smiles))
    drawer.FinishDrawing()
    return str(drawer.GetDrawingText())


@cache
def smarts_pattern(smarts: str) -> Mol:
    """A substructure to search for, compiled once."""
    pattern: Mol = chem().MolFromSmarts(smarts)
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
