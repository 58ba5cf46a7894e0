"""Which samples of several datasets are one molecule, and what to call them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.model.data.catalogue import catalogue
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules.structures import chem, parse_smiles
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Ints

_NUMBER = re.compile(r"-?\d[\d-]*")  # A CID or a CAS number.


@dataclass(frozen=True)
class Sample:
    name: str
    identity: str
    smiles: str

    @property
    def is_named(self) -> bool:
        return self.name != self.smiles and not _NUMBER.fullmatch(self.name)

    @property
    def is_vague(self) -> bool:
        """Whether it could be any isomer: only a CID or the SMILES itself says which it is."""
        return not has_stereo(self.smiles) and not _NUMBER.fullmatch(self.identity)

    @property
    def label(self) -> str:
        bare = self.smiles and _NUMBER.fullmatch(self.name)
        return f"{self.name} ({self.smiles})" if bare else self.name


def samples_of(dataset: Dataset) -> list[Sample]:
    ratings, names = dataset.ratings, _catalogue_names(dataset)
    unknown = ("",) * len(ratings.samples.levels)
    return [
        Sample((_NUMBER.fullmatch(level) and names.get(identity)) or level, identity, smiles)
        for level, identity, smiles in zip(
            ratings.samples.levels,
            ratings.identities or unknown,
            ratings.smiles or unknown,
            strict=True,
        )
    ]


def _catalogue_names(dataset: Dataset) -> dict[str, str]:
    """A dataset does not store its molecules' names, so they come from the catalogue's copy."""
    entry = catalogue().get(dataset.source.name)
    if entry is None or "molecules.csv" not in entry.files or not entry.at_hand():
        return {}
    from olfgui.model.data.reading.pyrfume import molecule_names  # pandas is slow to import

    try:
        return molecule_names(entry.fetch())
    except InputError:  # A damaged copy costs only the names.
        return {}


def molecule_numbers(samples: Sequence[Sample], progress: Progress) -> Ints:
    """The same number for samples of one molecule, counted in order of first appearance."""
    groups = _Groups(len(samples))
    groups.join_equal([sample.identity for sample in samples])
    groups.join_equal([sample.smiles for sample in samples])

    skeletons: dict[str, str | None] = {}
    for index, sample in enumerate(samples):
        if index % 500 == 0:
            progress(index / len(samples), "Matching molecules")
        if sample.smiles not in skeletons:
            skeletons[sample.smiles] = skeleton(sample.smiles)
    # Isomers can smell different, so they stay apart. A flat structure without an identity of its
    # own joins the flat molecule with its skeleton, or else the only isomer.
    shapes = [skeletons[sample.smiles] for sample in samples]
    flat = [not has_stereo(sample.smiles) for sample in samples]
    groups.join_equal([is_flat and shape for is_flat, shape in zip(flat, shapes, strict=True)])
    groups.join_vague(shapes, [sample.is_vague for sample in samples])
    groups.join_vague(
        [" ".join(sample.name.casefold().split()) for sample in samples],
        [not sample.identity and not sample.smiles for sample in samples],
    )
    roots = [groups.root(index) for index in range(len(samples))]
    return np.unique(roots, return_inverse=True)[1].astype(np.int64)


def has_stereo(smiles: str) -> bool:
    return any(mark in smiles for mark in "@/\\")


def skeleton(smiles: str) -> str | None:
    """One spelling for a structure in any stereo form. None if it cannot be read."""
    try:
        molecule = parse_smiles(smiles)
    except InputError:
        return None
    chem().RemoveStereochemistry(molecule)
    return str(chem().MolToSmiles(molecule))


class _Groups:
    """Disjoint sets, each known by its first member."""

    def __init__(self, size: int) -> None:
        self._parent = list(range(size))

    def root(self, index: int) -> int:
        while self._parent[index] != index:
            index = self._parent[index]
        return index

    def join(self, members: Iterable[int]) -> None:
        roots = {self.root(member) for member in members}
        for root in roots:
            self._parent[root] = min(roots)

    def join_equal(self, keys: Sequence[object]) -> None:
        for members in _alike(keys):
            self.join(members)

    def join_vague(self, keys: Sequence[object], vague: Sequence[bool]) -> None:
        """Vague members with one key join each other, and the precise ones if those are one set."""
        for members in _alike(keys):
            precise = {self.root(member) for member in members if not vague[member]}
            self.join(members if len(precise) == 1 else filter(vague.__getitem__, members))


def _alike(keys: Sequence[object]) -> Iterable[list[int]]:
    members = defaultdict(list)
    for index, key in enumerate(keys):
        if key:
            members[key].append(index)
    return members.values()
