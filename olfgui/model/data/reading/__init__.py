"""The one table reader: from a lab's file to a dataset."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.data.reading.choices import AmbiguousFile, Answer, Choices, Question, Role, Shape
from olfgui.model.progress import Progress, silent

__all__ = ["AmbiguousFile", "Answer", "Choices", "Question", "Role", "Shape", "read_dataset"]
_NO_CHOICES = Choices()


def read_dataset(
    path: Path, choices: Choices = _NO_CHOICES, progress: Progress = silent
) -> Dataset:
    """Read a table of samples by descriptors, or a Pyrfume archive folder of one."""
    file = path / (choices.sheet or min(path.glob("behavior*.csv")).name) if path.is_dir() else path
    progress(0.0, f"Reading {file.name}")
    table = pd.read_csv(file, index_col=0, converters={0: str}).select_dtypes(["number", "bool"])
    codes, names = pd.factorize(table.index.astype(str))
    smiles: tuple[str, ...] = ()
    cids: tuple[str, ...] = ()
    if path.is_dir():
        stimuli = pd.read_csv(path / "stimuli.csv", dtype=str).fillna("")
        molecules = pd.read_csv(path / "molecules.csv", dtype=str).fillna("")
        cid_of = dict(
            zip(stimuli["Stimulus"], stimuli.get("CID", stimuli["Stimulus"]), strict=True)
        )
        smiles_of = dict(zip(molecules["CID"], molecules["IsomericSMILES"], strict=True))
        cids = tuple(cid_of.get(name, "") for name in names)
        smiles = tuple(smiles_of.get(cid, "") for cid in cids)
    values = table.to_numpy(dtype=float)
    ratings = Ratings(
        "tags" if np.isin(values, (0, 1)).all() else "profiles",
        Factor(tuple(names), codes),
        tuple(table.columns),
        values,
        smiles=smiles,
        identities=cids,
    )
    return Dataset(
        path.stem, Source(path.name, hashlib.sha256(file.read_bytes()).hexdigest()), ratings
    )
