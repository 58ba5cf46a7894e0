"""Which structures probably have no smell, because they do not reach the nose or are inert.

Odor data hold odorants almost only, so no model that learns from them can tell.
"""

from typing import TYPE_CHECKING

from olfgui.model.data.molecules.structures import chem, smarts_pattern

if TYPE_CHECKING:
    from rdkit.Chem import Mol

POLAR_AREA_WEIGHT, DONOR_WEIGHT, MOST_WEIGHT = 2.0, 50.0, 480.0
"""A square ångström of polar surface and a hydrogen bond donor hold a molecule back as this many
daltons do. Past the third figure it is more often odorless than not, by Mayhew's classes."""
NONMETALS = frozenset((1, 2, 5, 6, 7, 8, 9, 10, 14, 15, 16, 17, 18, 33, 34, 35, 36, 52, 53, 54, 86))
INERT = (
    "O", "[H][H]", "N#N", "O=O", "O=C=O", "[C-]#[O+]", "C", "CC", "CCC", "FC(F)(F)F",
    "FS(F)(F)(F)(F)F", "[He]", "[Ne]", "[Ar]", "[Kr]", "[Xe]", "[Rn]",
)  # fmt: skip
SALT = "It is a salt, a metal or a mineral, and those hardly evaporate."
POLAR = "It is too polar to evaporate, as sugars and amino acids are."
HEAVY = "It is too heavy to evaporate."
UNSENSED = "It is one of the small molecules that the nose does not sense."
_POLAR_GROUPS = {
    "[NX3H2,NX4H3][CX4][CX3](=O)[OX2H,OX1-]": 1,  # An amino acid is an inner salt.
    "[CX3](=O)[OX2H]": 2,
    "[#7X3][#6X3]=O": 2,
    "[OX2H][CX4]": 3,
    "[OX2H][P,B,Si,SX4]": 1,
    "O=[Si]=O": 1,
}
"""With this many of a group, hydrogen bonds make a solid or a syrup of even a small molecule."""
_NITRO = "[N+](=O)[O-]"
NITRO_POLAR_AREA = 43.1
"""It bonds to no hydrogen, and the nitro musks evaporate well enough."""


def why_odorless(molecule: Mol) -> str:
    """A sentence on why this structure probably has no smell, or "" if it may well have one."""
    pieces = chem().GetMolFrags(molecule, asMols=True)
    reasons = [_reason(piece) for piece in pieces]
    ions = [chem().GetFormalCharge(piece) for piece in pieces]
    if SALT in reasons or (len(pieces) > 1 and any(map(_is_mineral_acid, pieces))):
        # Ammonium salts of weak acids, and sulfides, give off what they were made from.
        gives_off = molecule.HasSubstructMatch(smarts_pattern("[SX0-2,SX1-;!$(S[#6,O])]")) or (
            any(ions)
            and molecule.HasSubstructMatch(smarts_pattern("[NH4+]"))
            and molecule.HasSubstructMatch(smarts_pattern("[CX3](=O)[O-]"))
        )
        return "" if gives_off else SALT
    return next((each for each in reasons if each != UNSENSED), UNSENSED) if all(reasons) else ""


def _reason(piece: Mol) -> str:
    from olfgui.model.data.toolkit import rdMolDescriptors as describe

    elements = {atom.GetAtomicNum() for atom in piece.GetAtoms()}
    if chem().GetFormalCharge(piece) or not elements <= NONMETALS:
        return SALT
    if chem().MolToSmiles(piece) in INERT:
        return UNSENSED
    if any(_count(piece, group) >= fewest for group, fewest in _POLAR_GROUPS.items()):
        return POLAR
    weight = describe.CalcExactMolWt(piece)
    polar_area = describe.CalcTPSA(piece) - NITRO_POLAR_AREA * _count(piece, _NITRO)
    polarity = POLAR_AREA_WEIGHT * polar_area + DONOR_WEIGHT * describe.CalcNumLipinskiHBD(piece)
    if weight + polarity < MOST_WEIGHT:
        return ""
    return POLAR if polarity > weight / 2 else HEAVY


def _is_mineral_acid(piece: Mol) -> bool:
    """Hydrochlorides and their like are often written without charges."""
    return chem().MolToSmiles(piece) in ("Cl", "Br", "O=S(=O)(O)O")


def _count(molecule: Mol, smarts: str) -> int:
    return len(molecule.GetSubstructMatches(smarts_pattern(smarts)))
