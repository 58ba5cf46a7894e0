"""Structures as inputs: what is read from a SMILES, and how alike two molecules are."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olfgui.model.data.molecules import inchikey, molecule_cache, parse_smiles
from olfgui.model.data.molecules.structures import chem, smiles_problem
from olfgui.model.phrases import listed
from olfgui.model.predict.method import Arrays, InputKind, TrainingData, nest_arrays, nested_arrays
from olfgui.model.predict.odorless import why_odorless
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.kernel import Reals
from olfgui.model.stats.parallel import in_parallel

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

FRAGMENT_KINDS = ("environments", "element environments", "atom pairs", "paths")

BLOCK = 256

PROBE = "COc1cc(C=CC(=O)OCC2CC(S)C(C)=N2)ccc1O"
"""For `PredictionMethod.probe`. It has many kinds of atom, bond and group."""
PECULIARITIES = (
    "It is a salt or an ion, and those hardly evaporate.",
    "It is a mixture of several molecules.",
    "It is inorganic.",
    "It is far smaller than the usual odorant.",
    "It is as polar as a sugar or a peptide, and those hardly evaporate.",
    "It is too heavy to evaporate much.",
)
SALT_METALS = (3, 11, 12, 13, 19, 20, 26, 29, 30)
"""Atomic numbers. Their salts are often written with bonds in place of charges."""
USUAL_SHARE = 0.1
"""A peculiarity of this much of the training set is no reason for doubt."""
NEAR_ENOUGH = (0.15, 0.3)
"""The least and the most similarity that is asked for. Between them, the training set decides."""


type Codes = NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class StructureFeatures:
    fragments: tuple[Codes, ...]
    """A set for each of `FRAGMENT_KINDS`."""
    properties: NDArray[np.float32]
    elements: tuple[int, ...]
    """Atomic numbers, without hydrogen."""
    atoms: int
    peculiarities: tuple[bool, ...]
    """Which of `PECULIARITIES` hold."""
    odorless: str
    """Why it probably has no smell, or ""."""


def features_of(smiles: Sequence[str], progress: Progress = silent) -> list[StructureFeatures]:
    return describe.many(smiles, progress, f"Describing {len(smiles):,} molecules")


@molecule_cache(20_000, fewest_for_processes=300)
def describe(smiles: str) -> StructureFeatures:
    molecule = parse_smiles(smiles)
    morgan, pairs, paths = _generators()
    atoms = [molecule.GetAtomWithIdx(index) for index in range(molecule.GetNumAtoms())]
    elements = [atom.GetAtomicNum() for atom in atoms]
    invariants = [2 * atom.GetAtomicNum() + atom.GetIsAromatic() for atom in atoms]
    fingerprints = (
        morgan.GetSparseCountFingerprint(molecule),
        morgan.GetSparseCountFingerprint(molecule, customAtomInvariants=invariants),
        pairs.GetSparseCountFingerprint(molecule),
        paths.GetSparseCountFingerprint(molecule),
    )
    values = np.hstack([measure(molecule) for measure in _measures()], dtype=float)
    values[~np.isfinite(values)] = 0
    return StructureFeatures(
        fragments=tuple(map(_codes, fingerprints)),
        properties=(np.sign(values) * np.log1p(np.abs(values))).astype(np.float32),
        elements=tuple(sorted(set(elements) - {1})),
        atoms=len(atoms),
        peculiarities=_peculiarities(molecule, atoms, set(elements)),
        odorless=why_odorless(molecule),
    )


def _peculiarities(molecule: Any, atoms: Sequence[Any], elements: set[int]) -> tuple[bool, ...]:
    from olfgui.model.data.toolkit import Chem, rdMolDescriptors

    pieces = Chem.GetMolFrags(molecule)
    donors = rdMolDescriptors.CalcNumLipinskiHBD(molecule)
    polar_area = rdMolDescriptors.CalcTPSA(molecule)
    charges = (sum(atoms[index].GetFormalCharge() for index in piece) for piece in pieces)
    return (
        any(charges) or (len(atoms) > 1 and not elements.isdisjoint(SALT_METALS)),
        len(pieces) > 1,
        6 not in elements,
        len(atoms) < 3,
        (donors >= 3 and polar_area > 60) or (donors >= 2 and polar_area > 90),
        rdMolDescriptors.CalcExactMolWt(molecule) > 350,
    )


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
        *(_unless_many_rings(name, getattr(Descriptors, name)) for name in names),
        rdMolDescriptors.PEOE_VSA_,
        rdMolDescriptors.SMR_VSA_,
        rdMolDescriptors.SlogP_VSA_,
        lambda molecule: [len(molecule.GetSubstructMatches(group)) for group in patterns],
    ]


def _unless_many_rings(name: str, measure: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Two measures compare every pair of rings. For a cyclodextrin that takes seconds."""
    if name not in ("NumBridgeheadAtoms", "NumSpiroAtoms"):
        return measure
    return lambda molecule: measure(molecule) if molecule.GetRingInfo().NumRings() < 50 else 0


def _set_index(sets: Sequence[Codes]) -> Arrays:
    """For each code, the sets that hold it."""
    sizes = np.array([len(codes) for codes in sets], np.int32)
    everything = np.concatenate(sets)
    order = np.argsort(everything, kind="stable")
    codes, starts = np.unique(everything[order], return_index=True)
    return {
        "codes": codes,
        "starts": np.append(starts, len(order)).astype(np.int32),
        "holders": np.arange(len(sets), dtype=np.uint16).repeat(sizes)[order],
        "sizes": sizes,
    }


def _add_similarities(index: Arrays, sets: Sequence[Codes], out: Reals) -> Reals:
    """Add Tanimoto's similarities of `sets` (rows) and the indexed sets (columns) to `out`."""
    from olfgui.model.stats.kernel_sets import add_tanimoto  # numba is slow to import

    ends = np.cumsum([0, *map(len, sets)])
    places = _places(index["codes"], np.concatenate(sets))
    # Read-only like a project's arrays, so that numba compiles for one kind only.
    stored = [index[name].view() for name in ("starts", "holders", "sizes")]
    for array in stored:
        array.flags.writeable = False
    add_tanimoto(places, ends, *stored, np.empty_like(index["sizes"]), out)
    return out


def common_codes(index: Arrays, count: int) -> Codes:
    return np.sort(index["codes"][np.argsort(-np.diff(index["starts"]), kind="stable")[:count]])


def has_codes(codes: Codes, sets: Sequence[Codes]) -> Reals:
    """Sets × codes, 1 where the set holds the code."""
    held = np.zeros((len(sets), len(codes) + 1), np.float32)
    rows = np.arange(len(sets)).repeat([len(members) for members in sets])
    held[rows, _places(codes, np.concatenate(sets))] = 1
    return held[:, :-1]


def _places(codes: Codes, wanted: Codes) -> Ints:
    places = np.searchsorted(codes, wanted)
    found = places < len(codes)
    found[found] = codes[places[found]] == wanted[found]
    return np.where(found, places, -1)


def kernel_basis(molecules: Sequence[StructureFeatures]) -> Arrays:
    """What `structure_kernel` compares other molecules with."""
    properties = np.array([molecule.properties for molecule in molecules])
    # A property that hardly varies must not turn rounding noise into distance.
    scaling = {"center": properties.mean(axis=0), "scale": np.maximum(properties.std(axis=0), 0.02)}
    points = standardized(scaling, molecules).astype(np.float16)
    indexes = {
        kind: _set_index([molecule.fragments[number] for molecule in molecules])
        for number, kind in enumerate(FRAGMENT_KINDS)
    }
    reach = np.sqrt(2 * points.var(axis=0, dtype=float).sum() + 1e-6)
    return {**scaling, "points": points, "reach": np.array([reach]), **nest_arrays(indexes)}


def standardized(basis: Arrays, molecules: Sequence[StructureFeatures]) -> Reals:
    properties = np.array([molecule.properties for molecule in molecules])
    return ((properties - basis["center"]) / basis["scale"]).clip(-4, 4)


def structure_kernel(
    basis: Arrays, molecules: Sequence[StructureFeatures], progress: Progress = silent
) -> Reals:
    """Molecules × those of the basis, from 0 to 1: half by fragments, half by properties."""
    known = basis["points"].astype(np.float32)
    lengths = np.einsum("ij,ij->i", known, known)
    out = np.zeros((len(molecules), len(known)), np.float32)

    def fill(start: int) -> int:
        some, block = molecules[start : start + BLOCK], out[start : start + BLOCK]
        for number, kind in enumerate(FRAGMENT_KINDS):
            sets = [molecule.fragments[number] for molecule in some]
            _add_similarities(nested_arrays(basis, kind), sets, block)
        block /= 2 * len(FRAGMENT_KINDS)
        points = standardized(basis, some)
        squares = np.einsum("ij,ij->i", points, points)[:, None] + lengths - 2 * points @ known.T
        # The 0.1 keeps the root from magnifying rounding errors between twins.
        block += np.exp(np.sqrt(squares + 0.1) * float(-1.5 / (basis["reach"][0] + 1))) / 2
        return start

    starts = range(0, len(molecules), BLOCK)
    for start in in_parallel(fill, starts) if len(starts) > 1 else map(fill, starts):
        progress(start / len(molecules), "Comparing the molecules")
    return out


def _identify(smiles: Sequence[str], progress: Progress) -> list[tuple[str, str]]:
    keys = inchikey.many(smiles, progress)
    return [(key, smiles_problem(text)) for key, text in zip(keys, smiles, strict=True)]


def _make_reference(training: TrainingData) -> Arrays:
    molecules = features_of(training.examples.inputs)
    index, groups = _set_index([each.fragments[0] for each in molecules]), training.examples.groups
    sample = slice(None, None, len(molecules) // 500 + 1)
    similar = _similarities(index, molecules[sample])
    similar[groups[sample, None] == groups] = 0
    elements = Counter(element for each in molecules for element in each.elements)
    sizes = [each.atoms for each in molecules]
    return {
        **index,
        "near": np.quantile(similar.max(axis=1), [0.02]).clip(*NEAR_ENOUGH),
        "elements": np.array([e for e, count in elements.items() if count * 500 >= len(molecules)]),
        "atoms": np.array([min(sizes), max(sizes)]),
        "usual": np.mean([each.peculiarities for each in molecules], axis=0) >= USUAL_SHARE,
    }


def _compare(reference: Arrays, smiles: Sequence[str]) -> tuple[Floats, Sequence[str]]:
    molecules = features_of(smiles)
    similar = _similarities(reference, molecules)
    pairs = zip(molecules, similar.max(axis=1), strict=True)
    return similar, [_why_unlike(reference, molecule, nearest) for molecule, nearest in pairs]


def _similarities(index: Arrays, molecules: Sequence[StructureFeatures]) -> Floats:
    out = np.zeros((len(molecules), len(index["sizes"])), np.float32)
    return _add_similarities(index, [molecule.fragments[0] for molecule in molecules], out)


def _why_unlike(reference: Arrays, molecule: StructureFeatures, nearest: float) -> str:
    for reason, holds, usual in zip(
        PECULIARITIES, molecule.peculiarities, reference["usual"], strict=True
    ):
        if holds and not usual:
            return reason
    if foreign := sorted(set(molecule.elements).difference(reference["elements"].tolist())):
        names = listed([chem().GetPeriodicTable().GetElementName(e).lower() for e in foreign])
        return f"It contains {names}, which few or none of the training molecules do."
    fewest, most = reference["atoms"].tolist()
    if not 0.7 * fewest <= molecule.atoms <= 1.3 * most:
        return (
            f"It has {molecule.atoms} atoms besides hydrogen, and the training molecules have "
            f"{fewest} to {most}."
        )
    if nearest < reference["near"][0]:
        return f"Even the nearest training molecule has a similarity of only {nearest:.2f}."
    return ""


STRUCTURES = InputKind(
    _identify, _make_reference, _compare, describe.each, lambda smiles: describe(smiles).odorless
)
