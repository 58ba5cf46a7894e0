"""Structures as inputs: which known molecules a SMILES is near, and whether it is near enough."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from olfgui.model.data.molecules import inchikey, parse_smiles
from olfgui.model.data.molecules.structures import chem
from olfgui.model.phrases import listed
from olfgui.model.predict.features import Codes, environments
from olfgui.model.predict.likeness import add_similarities, set_index
from olfgui.model.predict.method import Arrays, Domain, Lesson
from olfgui.model.stats.arrays import Floats

PROBE = "COc1cc(C=CC(=O)OCC2CC(S)C(C)=N2)ccc1O"
"""For `Method.probe`. It has many kinds of atom, bond and group."""
KINDS = (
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
"""A kind that makes up this much of the training set is no reason for doubt."""
NEAR_ENOUGH = (0.15, 0.3)
"""The least and the most similarity that is asked for. Between them, the training set decides."""


@dataclass(frozen=True, eq=False)
class _Outline:
    environments: Codes
    elements: frozenset[int]
    atoms: int
    kinds: tuple[bool, ...]


@lru_cache(maxsize=30_000)
def _outline(smiles: str) -> _Outline:
    from olfgui.model.data.toolkit import rdMolDescriptors as measures

    molecule = parse_smiles(smiles)
    atoms = [molecule.GetAtomWithIdx(index) for index in range(molecule.GetNumAtoms())]
    elements, pieces = {atom.GetAtomicNum() for atom in atoms}, chem().GetMolFrags(molecule)
    donors, polar_area = measures.CalcNumLipinskiHBD(molecule), measures.CalcTPSA(molecule)
    charges = (sum(atoms[index].GetFormalCharge() for index in piece) for piece in pieces)
    kinds = (
        any(charges) or (len(atoms) > 1 and not elements.isdisjoint(SALT_METALS)),
        len(pieces) > 1,
        6 not in elements,
        len(atoms) < 3,
        (donors >= 3 and polar_area > 60) or (donors >= 2 and polar_area > 90),
        measures.CalcExactMolWt(molecule) > 350,
    )
    return _Outline(environments(molecule), frozenset(elements - {1}), len(atoms), kinds)


def _identify(smiles: str) -> str:
    key = inchikey(smiles)
    if not key:
        parse_smiles(smiles)  # For its reason.
    return key


def _remember(lesson: Lesson) -> Arrays:
    outlines = [_outline(smiles) for smiles in lesson.examples.inputs]
    index, groups = set_index([each.environments for each in outlines]), lesson.examples.groups
    sample = slice(None, None, len(outlines) // 500 + 1)
    similar = _similarities(index, outlines[sample])
    similar[groups[sample, None] == groups] = 0
    elements = Counter(element for each in outlines for element in each.elements)
    sizes = [each.atoms for each in outlines]
    return {
        **index,
        "near": np.quantile(similar.max(axis=1), [0.02]).clip(*NEAR_ENOUGH),
        "elements": np.array([e for e, count in elements.items() if count * 500 >= len(outlines)]),
        "atoms": np.array([min(sizes), max(sizes)]),
        "usual": np.mean([each.kinds for each in outlines], axis=0) >= USUAL_SHARE,
    }


def _compare(memory: Arrays, smiles: Sequence[str]) -> tuple[Floats, Sequence[str]]:
    outlines = [_outline(text) for text in smiles]
    similar = _similarities(memory, outlines)
    pairs = zip(outlines, similar.max(axis=1), strict=True)
    return similar, [_reason(memory, outline, nearest) for outline, nearest in pairs]


def _similarities(index: Arrays, outlines: Sequence[_Outline]) -> Floats:
    out = np.zeros((len(outlines), len(index["sizes"])), np.float32)
    return add_similarities(index, [outline.environments for outline in outlines], out)


def _reason(memory: Arrays, outline: _Outline, nearest: float) -> str:
    for reason, holds, usual in zip(KINDS, outline.kinds, memory["usual"], strict=True):
        if holds and not usual:
            return reason
    if foreign := sorted(outline.elements.difference(memory["elements"].tolist())):
        names = listed([chem().GetPeriodicTable().GetElementName(e).lower() for e in foreign])
        return f"It contains {names}, which few or none of the training molecules do."
    fewest, most = memory["atoms"].tolist()
    if not 0.7 * fewest <= outline.atoms <= 1.3 * most:
        return (
            f"It has {outline.atoms} atoms besides hydrogen, and the training molecules have "
            f"{fewest} to {most}."
        )
    if nearest < memory["near"][0]:
        return f"Even the nearest training molecule has a similarity of only {nearest:.2f}."
    return ""


STRUCTURES = Domain(_identify, _remember, _compare)
