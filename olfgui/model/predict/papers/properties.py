"""Physicochemical properties, as RDKit works them out."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from olfgui.model.data.molecules import parse_smiles
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats

MOST_TAUTOMERS = 20
# They overflow, fail on salts, or take as long as all the others together.
_LEFT_OUT = ("Ipc", "AvgIpc", "BCUT2D", "qed", "SPS")


def table_of(
    describe: Callable[[str], Floats], smiles: Sequence[str], progress: Progress = silent
) -> Floats:
    rows: list[Floats] = []
    for text in smiles:
        progress(len(rows) / len(smiles), "Working out the molecules' properties")
        rows.append(describe(text))
    return np.array(rows)


@lru_cache(maxsize=32_768)
def eighteen(smiles: str) -> Floats:
    """The seven that the nuclear-norm paper names, and eleven more of their kind."""
    from olfgui.model.data.toolkit import Chem, GraphDescriptors, TautomerEnumerator
    from olfgui.model.data.toolkit import rdMolDescriptors as describe

    molecule, tautomers = parse_smiles(smiles), TautomerEnumerator()
    tautomers.SetMaxTautomers(MOST_TAUTOMERS)
    tautomers.SetMaxTransforms(5 * MOST_TAUTOMERS)
    elements = [atom.GetSymbol() for atom in molecule.GetAtoms()]
    return np.array(
        [
            describe.CalcExactMolWt(molecule),
            *describe.CalcCrippenDescriptors(molecule),
            describe.CalcTPSA(molecule),
            GraphDescriptors.BertzCT(molecule),
            molecule.GetNumHeavyAtoms(),
            describe.CalcNumHBD(molecule),
            describe.CalcNumHBA(molecule),
            describe.CalcNumRotatableBonds(molecule),
            len(tautomers.Enumerate(molecule)),
            describe.CalcNumRings(molecule),
            describe.CalcNumAromaticRings(molecule),
            describe.CalcNumAliphaticRings(molecule),
            describe.CalcFractionCSP3(molecule),
            len(Chem.FindPotentialStereo(molecule)),
            *map(elements.count, "NOS"),
        ],
        dtype=float,
    )


@cache
def descriptors() -> dict[str, Callable[[Any], float]]:
    from olfgui.model.data.toolkit import Descriptors

    return {name: work for name, work in Descriptors.descList if not name.startswith(_LEFT_OUT)}


@lru_cache(maxsize=4096)
def all_descriptors(smiles: str) -> Floats:
    molecule = parse_smiles(smiles)
    return np.array([work(molecule) for work in descriptors().values()], dtype=float)
