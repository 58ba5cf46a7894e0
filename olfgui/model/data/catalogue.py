"""Public datasets: found in OLFGUI_DATA, or downloaded on request, checked and cached."""

import hashlib
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from olfgui.model.data.atlas import corrected_atlas
from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.edits import Edits, apply_edits
from olfgui.model.data.problems import Problem
from olfgui.model.data.rated_mixtures import mixture_ratings
from olfgui.model.errors import InputError
from olfgui.model.folders import user_folder
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.resources import RESOURCES

SERVER = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    credit: str
    terms: str
    remote: str
    folder: str
    files: Mapping[str, str]
    """Names and their SHA-256. The first holds the ratings; with more, it is a Pyrfume archive."""
    single_molecules: bool = False
    percent_use: str = ""
    """The file of an atlas that its applicabilities are checked against."""
    mixtures: bool = False
    """A study of mixtures, whose files have a layout of their own."""
    reference: bool = False
    """A table that a model looks things up in. It is no dataset, and has no DATA name."""

    def at_hand(self) -> bool:
        return self.local_folder() is not None or self._has_files(self._cache_folder())

    def local_folder(self) -> Path | None:
        root = os.environ.get("OLFGUI_DATA")
        return (
            Path(root, self.folder) if root and self._has_files(Path(root, self.folder)) else None
        )

    def fetch(self, progress: Progress = silent, server: str = SERVER) -> Path:
        """The folder with the files. What is missing or damaged in the cache is downloaded."""
        if local := self.local_folder():
            return local
        import pooch

        pooch.get_logger().setLevel("ERROR")
        for index, (name, sha256) in enumerate(self.files.items()):
            part = part_of(progress, index / len(self.files), (index + 1) / len(self.files))
            meter = _Meter(part, f"Downloading {self.name}")
            meter.update(0)
            downloader = pooch.HTTPDownloader(meter, chunk_size=16_384, timeout=TIMEOUT_SECONDS)
            url = f"{server}/{self.remote}/{name}"
            try:
                pooch.retrieve(url, sha256, name, self._cache_folder(), downloader=downloader)
            except OSError as error:
                raise InputError(
                    f"{self.name}: {name} could not be downloaded ({type(error).__name__}). "
                    "Check the internet connection, or set OLFGUI_DATA to a folder with a copy."
                ) from error
            except ValueError as error:
                raise InputError(
                    f"{self.name}: the downloaded {name} is not the published file, as its "
                    "checksum differs. It was discarded; try again."
                ) from error
        return self._cache_folder()

    def _cache_folder(self) -> Path:
        return user_folder("cache") / "catalogue" / self.folder

    def _has_files(self, folder: Path) -> bool:
        return all((folder / name).is_file() for name in self.files)


@dataclass
class _Meter:
    """A progress bar as pooch drives it."""

    progress: Progress
    activity: str
    total: int = 0
    received: int = 0

    def update(self, size: int) -> None:
        self.received += size
        self.progress(min(self.received / self.total, 1) if self.total else 0, self.activity)

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None:
        self.progress(1, self.activity)


@cache
def catalogue() -> dict[str, Entry]:
    return {name: entry for name, entry in _entries().items() if not entry.reference}


def references() -> dict[str, Entry]:
    return {name: entry for name, entry in _entries().items() if entry.reference}


@cache
def _entries() -> dict[str, Entry]:
    listing = tomllib.loads((RESOURCES / "catalogue.toml").read_text("utf-8"))
    return {name: Entry(name, **fields) for name, fields in listing.items()}


def load_public(entry: Entry, progress: Progress = silent, server: str = SERVER) -> Dataset:
    """The entry's dataset, with its slips corrected. `atlas.as_published` puts them back."""
    from olfgui.model.data.reading import Choices, read_dataset  # pandas is slow to import

    folder, first = entry.fetch(part_of(progress, 0, 0.6), server), next(iter(entry.files))
    path, sheet = (folder, first) if len(entry.files) > 1 else (folder / first, None)
    if entry.mixtures:
        source = Source(entry.name, entry.files[first])
        dataset = Dataset(entry.name, source, mixture_ratings(entry.name, folder))
    else:
        dataset = read_dataset(path, Choices(sheet=sheet), part_of(progress, 0.6, 1))
    if entry.single_molecules:
        dataset = _single_molecules(dataset)
    if entry.percent_use:
        use = read_dataset(folder, Choices(sheet=entry.percent_use)).as_read
        dataset = corrected_atlas(dataset, use)
    changed = tuple(
        Problem("note", f"{name} in OLFGUI_DATA differs from the published file.")
        for name, sha256 in entry.files.items()
        if hashlib.sha256((folder / name).read_bytes()).hexdigest() != sha256
    )
    source = replace(dataset.source, name=entry.name, credit=entry.credit, terms=entry.terms)
    return replace(dataset, name=entry.name, source=source, problems=dataset.problems + changed)


def _single_molecules(dataset: Dataset) -> Dataset:
    ratings = dataset.ratings
    mixture = np.array([not identity for identity in ratings.identities])[ratings.samples.codes]
    singles = apply_edits(ratings, Edits(dropped_rows=frozenset(np.flatnonzero(mixture).tolist())))
    return Dataset(dataset.name, dataset.source, singles)
