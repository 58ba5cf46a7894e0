"""Structures as inputs: which known molecules a SMILES is near, and whether it is near enough."""

from collections.abc import Sequence

import numpy as np

from olfgui.model.data.molecules import inchikey, parse_smiles
from olfgui.model.predict.protocol import Arrays, Domain, Lesson
from olfgui.model.stats.arrays import Floats


def _identify(smiles: str) -> str:
    key = inchikey(smiles)
    if not key:
        parse_smiles(smiles)  # For its reason.
    return key


def bits(smiles: Sequence[str]) -> Floats:
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    generator = GetMorganGenerator(radius=2, fpSize=1024, countSimulation=True)
    return np.array([generator.GetFingerprintAsNumPy(parse_smiles(text)) for text in smiles])


def tanimoto(first: Floats, second: Floats) -> Floats:
    shared = first.astype(np.float32) @ second.astype(np.float32).T
    return shared / (first.sum(axis=1)[:, None] + second.sum(axis=1) - shared)


def _remember(lesson: Lesson) -> Arrays:
    return {"bits": bits(lesson.examples.inputs)}


def _compare(memory: Arrays, smiles: Sequence[str]) -> tuple[Floats, Sequence[str]]:
    similar = tanimoto(bits(smiles), memory["bits"])
    far = "No training molecule is much like it."
    return similar, [far if nearest < 0.15 else "" for nearest in similar.max(axis=1)]


STRUCTURES = Domain(_identify, _remember, _compare)
