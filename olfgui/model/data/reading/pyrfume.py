"""The molecules of a Pyrfume archive, which lie in files beside its behavior file."""

from dataclasses import replace
from pathlib import Path

from olfgui.model.data.ratings import Ratings
from olfgui.model.data.reading.choices import Choices
from olfgui.model.data.reading.document import Document
from olfgui.model.data.reading.table import table_of


def with_molecules(ratings: Ratings, folder: Path) -> Ratings:
    """Give each stimulus its CID as identity, and its structure."""
    cid_of = _lookup(folder / "stimuli.csv", "Stimulus", "CID")
    smiles_of = _lookup(folder / "molecules.csv", "CID", "IsomericSMILES")
    # Where an archive lists no CIDs, its stimuli are CIDs themselves.
    cids = tuple(
        cid_of.get(name, name if name in smiles_of else "") for name in ratings.samples.levels
    )
    return replace(ratings, identities=cids, smiles=tuple(smiles_of.get(cid, "") for cid in cids))


def molecule_names(folder: Path) -> dict[str, str]:
    """The common name for each CID."""
    return _lookup(folder / "molecules.csv", "CID", "name")


def _lookup(path: Path, key: str, value: str) -> dict[str, str]:
    if not path.is_file():
        return {}
    choices = Choices(encoding="utf-8", separator=",", decimal=".", header_row=1)
    table = table_of(Document.open(path).grid(choices), choices)
    if key not in table.names or value not in table.names:
        return {}
    keys, values = (table.columns[table.find(name)].labels for name in (key, value))
    return {keys.levels[k]: values.levels[v] for k, v in zip(keys.codes, values.codes, strict=True)}
