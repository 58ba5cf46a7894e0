"""Vapor pressure and detection threshold from structure, where no table has them."""

from functools import cache
from typing import TYPE_CHECKING

from olfgui.model.data.molecules.structures import chem

if TYPE_CHECKING:
    from rdkit.Chem import Mol

LOWEST_THRESHOLD = -6.5
GROUPS = {
    "alcohol": "[OX2H][CX4]",
    "phenol": "[OX2H]c",
    "acid": "[CX3](=O)[OX2H]",
    "aldehyde": "[CX3H1](=O)[#6]",
    "ketone": "[#6][CX3](=O)[#6]",
    "ester": "[CX3;!R](=O)[OX2][#6]",
    "lactone": "[#6X3;R](=O)[#8X2;R]",
    "ether": "[OX2;!$(OC=O)]([#6])[#6]",
    "enone": "C=CC=O",
    "alkene": "C=C",
    "thiol": "[SX2;H1,H2]",
    "sulfide": "[#16X2H0]",
    "amine": "[NX3;!$(NC=O);!$(N=O);!$([N+])]",
    "amide": "[NX3]C=O",
    "aromatic nitrogen": "n",
    "nitrile": "C#N",
    "halogen": "[F,Cl,Br,I]",
}
POTENT = {
    "3-alkyl-2-methoxypyrazines": "[CH3]Oc1nccnc1[CX4][CX4]",
    "geosmin": "[CH3][CH]1[CH2][CH2][CH2]C2([CH3])[CH2][CH2][CH2][CH2]C12[OH]",
    "2-methylisoborneol": "[CH3]C1([CH3])[CH]2[CH2][CH2]C1([CH3])C([CH3])([OH])[CH2]2",
    "2,6-dihaloanisoles": "[CH3]Oc1c([Cl,Br])cccc1[Cl,Br]",
}
"""Smelled at about 10 ng in a liter of water or less. The tables have none to learn from."""


# Each feature's weight in the saturated vapor and in the threshold, both as logarithms of ppm.
# `python -m tests.benchmarks.mixture_strength` fits them and prints this table.
WEIGHTS = {
    "constant": (8.627, 1.564),
    "atoms to 5": (-0.067, 0.041),
    "atoms to 9": (-0.079, -0.618),
    "atoms to 14": (-0.219, 0.705),
    "weight": (-0.229, -0.612),
    "refractivity": (-1.447, -0.711),
    "log P": (0.348, 1.033),
    "polar surface": (-1.028, 0.612),
    "polar": (0.037, -0.835),
    "donors": (-0.752, -0.947),
    "rings": (-0.342, -0.011),
    "aromatic rings": (-0.456, -0.429),
    "rotatable bonds": (0.277, -0.115),
    "branches": (0.463, 0.086),
    "alcohol": (-0.358, 0.903),
    "phenol": (-0.399, -0.159),
    "acid": (-0.971, -1.355),
    "aldehyde": (-0.434, -0.931),
    "ketone": (-0.444, -0.454),
    "ester": (0.274, -0.082),
    "lactone": (-1.310, -0.931),
    "ether": (0.096, 0.220),
    "enone": (-0.157, -0.132),
    "alkene": (-0.008, -0.437),
    "thiol": (0.135, -3.794),
    "sulfide": (-0.594, -2.186),
    "amine": (0.418, 0.387),
    "amide": (-1.171, 0.333),
    "aromatic nitrogen": (-0.191, -0.361),
    "nitrile": (-0.818, 0.645),
    "halogen": (-0.456, 0.193),
}


def estimate(molecule: Mol) -> tuple[float, float]:
    seen = features(molecule).items()
    vapor, threshold = (sum(WEIGHTS[name][at] * value for name, value in seen) for at in (0, 1))
    return vapor, max(threshold, LOWEST_THRESHOLD)


def is_potent(molecule: Mol) -> bool:
    small = molecule.GetNumHeavyAtoms() <= 14
    return small and any(molecule.HasSubstructMatch(_pattern(s)) for s in POTENT.values())


def features(molecule: Mol) -> dict[str, float]:
    """Past the range of odorants, what could make a molecule seem ever stronger stops growing."""
    from olfgui.model.data.toolkit import rdMolDescriptors as describe

    atoms, polar = molecule.GetNumHeavyAtoms(), describe.CalcTPSA(molecule)
    logp, refractivity = describe.CalcCrippenDescriptors(molecule)
    return {
        "constant": 1,
        "atoms to 5": min(atoms, 5) / 2,
        "atoms to 9": min(atoms, 9) / 3,
        "atoms to 14": min(atoms, 14) / 4,
        "weight": describe.CalcExactMolWt(molecule) / 50,
        "refractivity": refractivity / 15,
        "log P": min(max(logp, -2), 7) / 2,
        "polar surface": polar / 30,
        "polar": float(polar > 0),
        "donors": min(describe.CalcNumHBD(molecule), 4),
        "rings": min(describe.CalcNumRings(molecule), 3),
        "aromatic rings": min(describe.CalcNumAromaticRings(molecule), 3),
        "rotatable bonds": min(describe.CalcNumRotatableBonds(molecule), 12) / 4,
        "branches": min(len(molecule.GetSubstructMatches(_pattern("[D3,D4]"))), 8) / 2,
        **{name: float(molecule.HasSubstructMatch(_pattern(s))) for name, s in GROUPS.items()},
    }


@cache
def _pattern(smarts: str) -> Mol:
    pattern: Mol = chem().MolFromSmarts(smarts)
    return pattern
