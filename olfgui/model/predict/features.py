"""What is read from a structure: its fragments, and its physical and chemical properties."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olfgui.model.data.molecules import parse_smiles
from olfgui.model.progress import Progress, silent

Codes = NDArray[np.uint32]

_PROPERTIES = """MolWt HeavyAtomCount NumValenceElectrons MolLogP MolMR TPSA LabuteASA Chi0v Chi1v
Chi2v Chi3n Chi4n Kappa1 Kappa2 Kappa3 HallKierAlpha FractionCSP3 NHOHCount NOCount NumHAcceptors
NumHDonors NumHeteroatoms NumRotatableBonds RingCount NumAliphaticCarbocycles NumAromaticRings
NumAliphaticHeterocycles NumAromaticCarbocycles NumAromaticHeterocycles NumSaturatedCarbocycles
NumSaturatedHeterocycles NumBridgeheadAtoms NumSpiroAtoms MaxEStateIndex MinEStateIndex
MinAbsEStateIndex"""

_GROUPS = {
    "carbonyl": "[#6]=O",
    "aldehyde": "[CH]([#6])=O",
    "enal": "C=C[CH]=O",
    "aryl aldehyde": "c[CH]=O",
    "ketone": "[#6][#6](=O)[#6]",
    "methyl ketone": "[CH3]C(=O)[#6]",
    "enone": "C=CC(=O)[#6]",
    "aryl ketone": "cC(=O)[#6]",
    "diketone": "O=CC=O",
    "acid": "[OH]C=O",
    "ester": "O=[#6][#8][#6]",
    "formate": "O=[CH]O[#6]",
    "acetate": "O=C([CH3])O[#6]",
    "methyl ester": "O=CO[CH3]",
    "ethyl ester": "O=CO[CH2][CH3]",
    "aryl ester": "O=C(c)O[#6]",
    "unsaturated ester": "O=C(C=C)O[#6]",
    "lactone": "O=[#6]@[#8]",
    "gamma-lactone": "O=[C;r5]@O",
    "alcohol": "[OH][CX4]",
    "primary alcohol": "[OH][CH2]",
    "tertiary alcohol": "[OH][CX4;H0]",
    "enol": "[OH]C=C",
    "phenol": "[OH]c",
    "ether": "O([#6;!$(C=O)])[#6;!$(C=O)]",
    "cyclic ether": "O(@[CX4])@[CX4]",
    "aryl methyl ether": "[CH3]Oc",
    "acetal": "O[CX4]O",
    "epoxide": "[O;r3]",
    "furan": "[o;r5]",
    "sulfur": "[#16]",
    "thiol": "[SH]",
    "sulfide": "[SX2]([#6])[#6]",
    "methylthio": "S[CH3]",
    "disulfide": "SS",
    "thioester": "SC=O",
    "isothiocyanate": "S=C=N",
    "aromatic sulfur": "s",
    "thiazole": "s:c:n",
    "nitrogen": "[#7]",
    "amine": "[NX3;!$(NC=O);!$(Nc)][CX4]",
    "aniline": "[NX3]c",
    "amide": "NC=O",
    "imine": "[NX2]=C",
    "nitrile": "N#C",
    "pyridine": "[n;r6]",
    "pyrazine": "n1ccncc1",
    "pyrrole": "[nX3]",
    "halogen": "[F,Cl,Br,I]",
    "charge": "[!+0]",
    "methyl": "[CH3]",
    "aryl methyl": "[CH3]c",
    "benzyl": "[CH2]c1ccccc1",
    "phenyl": "[cH]1[cH][cH][cH][cH]c1",
    "isopropyl": "[CH]([CH3])[CH3]",
    "gem-dimethyl": "[CX4;H0]([CH3])[CH3]",
    "prenyl": "C(=C)([CH3])[CH3]",
    "butyl": "[CH3][CH2][CH2][CH2]",
    "chain": "[CH2;R0][CH2;R0][CH2;R0][CH2;R0]",
    "double bond": "C=C",
    "ring double bond": "C=;@C",
    "terminal double bond": "[CH2]=C",
    "hex-3-enyl": "[CH3][CH2][CH]=[CH][CH2]",
    "diene": "C=CC=C",
    "triple bond": "C#C",
    "ring fusion": "[x3,x4]",
    "five-ring": "[r5]",
    "large ring": "[r{10-}]",
}

FAMILIES = ("environments", "element environments", "atom pairs", "paths")


@dataclass(frozen=True, eq=False)
class Features:
    fragments: tuple[Codes, ...]
    """A set for each of `FAMILIES`."""
    properties: NDArray[np.float32]


def features_of(smiles: Sequence[str], progress: Progress = silent) -> list[Features]:
    found = []
    for done, text in enumerate(smiles):
        if done % 20 == 0:
            progress(done / len(smiles), f"Describing {len(smiles):,} molecules")
        found.append(_features(text))
    return found


def environments(molecule: Any) -> Codes:
    """The first of `FAMILIES`: Morgan's atom environments up to radius 2."""
    return _codes(_generators()[0].GetSparseCountFingerprint(molecule))


@lru_cache(maxsize=12_000)
def _features(smiles: str) -> Features:
    molecule = parse_smiles(smiles)
    morgan, pairs, paths = _generators()
    atoms = map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms()))
    elements = [2 * atom.GetAtomicNum() + atom.GetIsAromatic() for atom in atoms]
    fragments = (
        environments(molecule),
        _codes(morgan.GetSparseCountFingerprint(molecule, customAtomInvariants=elements)),
        _codes(pairs.GetSparseCountFingerprint(molecule)),
        _codes(paths.GetSparseCountFingerprint(molecule)),
    )
    values = np.hstack([measure(molecule) for measure in _measures()], dtype=float)
    values[~np.isfinite(values)] = 0
    return Features(fragments, (np.sign(values) * np.log1p(np.abs(values))).astype(np.float32))


def _codes(fingerprint: Any) -> Codes:
    """A code for each occurrence of a fragment. Tanimoto on these sets is min-max on the counts."""
    counted = fingerprint.GetNonzeroElements()
    counts = np.fromiter(counted.values(), np.int64, len(counted))
    codes = np.fromiter(counted, np.uint64, len(counted)).repeat(counts)
    occurrence = np.arange(len(codes)) - (counts.cumsum() - counts).repeat(counts)
    return (codes + occurrence.astype(np.uint64) * np.uint64(2654435761)).astype(np.uint32)


@cache
def _generators() -> tuple[Any, Any, Any]:
    from olfgui.model.data.toolkit import rdFingerprintGenerator as generators

    return (
        generators.GetMorganGenerator(radius=2),
        generators.GetAtomPairGenerator(),
        generators.GetRDKitFPGenerator(maxPath=5, numBitsPerFeature=1),
    )


@cache
def _measures() -> list[Callable[[Any], Any]]:
    from olfgui.model.data.toolkit import Chem, Descriptors, rdMolDescriptors

    patterns = [Chem.MolFromSmarts(smarts) for smarts in _GROUPS.values()]
    names = _PROPERTIES.split()
    names += [f"{kind}{part}" for kind in ("EState_VSA", "VSA_EState") for part in range(1, 11)]
    return [
        *(_bounded(name, getattr(Descriptors, name)) for name in names),
        rdMolDescriptors.PEOE_VSA_,
        rdMolDescriptors.SMR_VSA_,
        rdMolDescriptors.SlogP_VSA_,
        lambda molecule: [len(molecule.GetSubstructMatches(group)) for group in patterns],
    ]


def _bounded(name: str, measure: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Two measures compare every pair of rings. For a cyclodextrin that stalls the window."""
    if name not in ("NumBridgeheadAtoms", "NumSpiroAtoms"):
        return measure
    return lambda molecule: measure(molecule) if molecule.GetRingInfo().NumRings() < 50 else 0
