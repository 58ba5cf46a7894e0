"""Matching the samples of a dataset with their spectra."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import cas_number, first_block, name_key, skeleton_key
from olfgui.model.data.spectra import Spectrum
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.predict.method import Examples, Lesson
from olfgui.model.predict.model import FEWEST_MOLECULES
from olfgui.model.predict.spectral_inputs import in_range
from olfgui.model.predict.training import MOST_DESCRIPTORS
from olfgui.model.progress import Progress, part_of, silent

MOST_RATED = 5_000
MOST_SPECTRA = 6_000
MOST_REPLICATES = 8


@dataclass(frozen=True)
class _Substance:
    block: str
    """The first block of its InChIKey, or ""."""
    smiles: str
    labels: tuple[str, ...]
    """Its CAS number and its name. They never overrule a structure."""

    def key(self, aliases: dict[str, str]) -> str:
        return self.block or next(filter(None, map(aliases.get, self.labels)), "")


def lesson_of_spectra(
    dataset: Dataset,
    spectra: Sequence[Spectrum],
    also: Sequence[Dataset] = (),
    seed: int = 0,
    progress: Progress = silent,
) -> Lesson:
    """The examples are the samples that have a spectrum, each with its molecule's first.

    `also` is every spectrum, then the rated samples that have none, then the tags. All carry their
    molecule's key, so that `Lesson.split` takes a tested molecule out of each.
    """
    sources = [dataset, *(source for source in also if source is not dataset)]
    samples = [_samples(source, part_of(progress, 0, 0.7)) for source in sources]
    library, aliases = _library(spectra, samples[0], part_of(progress, 0.7, 1))
    rated, *tags = (_examples(*pair, aliases) for pair in zip(sources, samples, strict=True))
    has_spectrum = np.array([key in library for key in rated.keys], bool)
    examples = rated.take(np.flatnonzero(has_spectrum))
    matched = dict.fromkeys(examples.keys)
    if len(matched) < FEWEST_MOLECULES:
        raise NotEnoughData(
            f"{dataset.name}: not enough data: {len(matched)} of its molecules have a spectrum, "
            f"and a model needs at least {FEWEST_MOLECULES}. Samples and spectra are matched by "
            "InChIKey or SMILES, or else by CAS number or name."
        )
    if len(matched) > MOST_RATED or len(rated.descriptors) > MOST_DESCRIPTORS:
        raise InputError(
            f"{dataset.name} has {len(matched):,} molecules with a spectrum and "
            f"{len(rated.descriptors):,} descriptors. A model learns from up to {MOST_RATED:,} "
            f"and {MOST_DESCRIPTORS:,}."
        )
    first = tuple(library[key][0] for key in examples.keys)
    return Lesson(
        replace(examples, inputs=first),
        (_listed(library, rated, tags), rated.take(np.flatnonzero(~has_spectrum)), *tags),
        seed,
    )


def _samples(dataset: Dataset, progress: Progress) -> list[_Substance]:
    names, blank = dataset.profiles.samples, ("",) * len(dataset.profiles.samples)
    identities, structures = dataset.ratings.identities or blank, dataset.ratings.smiles or blank
    found: list[_Substance] = []
    for name, identity, smiles in zip(names, identities, structures, strict=True):
        if len(found) % 200 == 0:
            progress(len(found) / len(names), f"Reading the structures of {dataset.name}")
        cas = cas_number(identity) or cas_number(name)
        found.append(_substance(first_block(identity), smiles, cas, name))
    return found


def _substance(block: str, smiles: str, cas: str, name: str) -> _Substance:
    from_smiles = skeleton_key(smiles) if smiles else ""
    labels = tuple(filter(None, (cas, name_key(name))))
    return _Substance(block or from_smiles, smiles.strip() if from_smiles else "", labels)


def _aliases(substances: Iterable[_Substance]) -> dict[str, str]:
    """The molecule of each CAS number and name, or "" if it stands for several."""
    keys: dict[str, str] = {}
    for substance in substances:
        for label in substance.labels if substance.block else ():
            if keys.setdefault(label, substance.block) != substance.block:
                keys[label] = ""
    return keys


def _library(
    spectra: Sequence[Spectrum], samples: Sequence[_Substance], progress: Progress
) -> tuple[dict[str, list[Spectrum]], dict[str, str]]:
    """The usable spectra by molecule, and the aliases that find them."""
    found = []
    for done, spectrum in enumerate(spectra):
        if done % 200 == 0:
            progress(done / len(spectra), "Matching the spectra")
        if in_range(spectrum):
            stated = spectrum.molecule, spectrum.smiles, spectrum.cas, spectrum.name
            found.append((spectrum, _substance(*stated)))
    aliases = _aliases([*samples, *(substance for _, substance in found)])
    library = defaultdict(list)
    for spectrum, substance in found:
        if not substance.key(aliases):  # Then its own CAS number or name is its key.
            unused = [label for label in substance.labels if label not in aliases]
            aliases |= dict.fromkeys(unused, "?" + "".join(unused[:1]))
        if key := substance.key(aliases):
            inchikey = spectrum.inchikey or ("" if key.startswith("?") else key)
            library[key].append(replace(spectrum, smiles=substance.smiles, inchikey=inchikey))
    return dict(library), aliases


def _examples(dataset: Dataset, samples: Sequence[_Substance], aliases: dict[str, str]) -> Examples:
    """The samples whose molecule is known, with their SMILES or ""."""
    profiles, keys = dataset.profiles, [sample.key(aliases) for sample in samples]
    values = profiles.values.astype(float)
    usable = np.array(list(map(bool, keys)), bool) & ~np.isnan(values).all(axis=1)
    columns = np.flatnonzero(~np.isnan(values[usable]).all(axis=0))
    return Examples(
        dataset.name,
        profiles.samples,
        tuple(keys),
        tuple(sample.smiles for sample in samples),
        tuple(profiles.descriptors[column] for column in columns),
        values[:, columns],
        dataset.ratings.kind == "tags",
    ).take(np.flatnonzero(usable))


def _listed(
    library: dict[str, list[Spectrum]], rated: Examples, tags: Sequence[Examples]
) -> Examples:
    """Every spectrum, with its molecule's SMILES from any source that has it."""
    smiles = {key: found.smiles for key in library for found in library[key] if found.smiles}
    for source in (*tags, rated):
        smiles |= {key: text for key, text in zip(source.keys, source.inputs, strict=True) if text}
    is_rated, is_tagged = set(rated.keys), {key for source in tags for key in source.keys}
    places = [(key, place) for key in library for place in range(len(library[key]))]
    # Of a very large library, the spectra that teach the most.
    places.sort(key=lambda at: (at[0] not in is_rated, at[1], at[0] not in is_tagged, at[0]))
    places = [(key, place) for key, place in places if place < MOST_REPLICATES][:MOST_SPECTRA]
    spectra = [replace(library[key][place], smiles=smiles.get(key, "")) for key, place in places]
    return Examples(
        "spectra",
        tuple(spectrum.name for spectrum in spectra),
        tuple(key for key, _ in places),
        tuple(spectra),
        (),
        np.empty((len(spectra), 0)),
        False,
    )
