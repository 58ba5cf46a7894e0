"""All of RDKit that the program uses. Import RDKit from here only, and on first use.

RDKit's compiled modules share one scope while they load. If two threads load two of them at once,
functions land in the wrong module for good. Python lets one thread at a time import this module.
"""

from rdkit import Chem, __version__, rdBase
from rdkit.Chem import Descriptors, GraphDescriptors, rdFingerprintGenerator, rdMolDescriptors
from rdkit.Chem.Draw import rdMolDraw2D
from rdkit.Chem.MolStandardize.rdMolStandardize import TautomerEnumerator

__all__ = [
    "Chem",
    "Descriptors",
    "GraphDescriptors",
    "TautomerEnumerator",
    "__version__",
    "rdFingerprintGenerator",
    "rdMolDescriptors",
    "rdMolDraw2D",
]

rdBase.DisableLog("rdApp.*")
