"""From datasets and electron-ionization mass spectra to models of spectrum and odor."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import cas_number, first_block, inchikey, skeleton_key
from olfgui.model.data.spectra import Spectrum
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.predict.method import TrainingData, TrainingExamples, mean_method, method_named
from olfgui.model.predict.model import FEWEST_MOLECULES, PredictionModel, learn
from olfgui.model.predict.papers.autoencoder import AUTOENCODER, PLS
from olfgui.model.predict.spectrum_features import RATED_SPECTRA, share_in_range
from olfgui.model.predict.spectrum_model import SPECTRUM_METHOD
from olfgui.model.predict.training import MOST_DESCRIPTORS
from olfgui.model.predict.validation import MethodComparison, compare
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.text import chemical_key

MOST_RATED = 5_000
MOST_SPECTRA = 6_000
MOST_REPLICATES = 8


SPECTRAL_METHODS = {
    method.name: method
    for method in (SPECTRUM_METHOD, AUTOENCODER, PLS, mean_method(RATED_SPECTRA))
}


def train_on_spectra(
    dataset: Dataset,
    spectra: Sequence[Spectrum],
    also: Sequence[Dataset] = (),
    method: str = "default",
    seed: int = 0,
    progress: Progress = silent,
) -> PredictionModel:
    """Learn the descriptors of `dataset` from the spectra of its molecules.

    Spectra of other molecules help, and more so with their tags in `also`. The model's `predict`
    takes spectra. Its `values` rest on their peaks alone.
    """
    chosen = method_named(method, SPECTRAL_METHODS, "spectra")
    training = spectral_training_data(dataset, spectra, also, seed, part_of(progress, 0, 0.3))
    model = learn(training, chosen, part_of(progress, 0.3, 1))
    return replace(model, sources=(dataset.name, *(tags.source for tags in training.auxiliary[2:])))


def validate_on_spectra(
    dataset: Dataset,
    spectra: Sequence[Spectrum],
    also: Sequence[Dataset] = (),
    methods: Sequence[str] = ("default",),
    folds: int = 6,
    seed: int = 0,
    progress: Progress = silent,
) -> Iterator[MethodComparison]:
    """Compare `methods` and the trivial predictor. Yields after each fold."""
    chosen = [method_named(name, SPECTRAL_METHODS, "spectra") for name in methods]
    training = spectral_training_data(dataset, spectra, also, seed, part_of(progress, 0, 0.1))
    yield from compare(training, chosen, folds, part_of(progress, 0.1, 1))


@dataclass(frozen=True)
class _Substance:
    block: str
    """The first block of its InChIKey, or ""."""
    smiles: str
    labels: tuple[str, ...]
    """Its CAS number and its name. They never overrule a structure."""

    def key(self, aliases: dict[str, str]) -> str:
        return self.block or next(filter(None, map(aliases.get, self.labels)), "")


def spectral_training_data(
    dataset: Dataset,
    spectra: Sequence[Spectrum],
    also: Sequence[Dataset] = (),
    seed: int = 0,
    progress: Progress = silent,
) -> TrainingData:
    """The examples are the samples that have a spectrum, each with its molecule's first.

    The auxiliary sets are every spectrum, then the rated samples that have none, then the tags. All
    carry their molecule's key, so that a split takes a tested molecule out of each.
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
    return TrainingData(
        replace(examples, inputs=first),
        (_library_examples(library, rated, tags), rated.take(np.flatnonzero(~has_spectrum)), *tags),
        seed,
    )


def _samples(dataset: Dataset, progress: Progress) -> list[_Substance]:
    names, blank = dataset.profiles.samples, ("",) * len(dataset.profiles.samples)
    identities, structures = dataset.ratings.identities or blank, dataset.ratings.smiles or blank
    inchikey.many(structures, progress, f"Reading the structures of {dataset.name}")
    return [
        _substance(first_block(identity), smiles, cas_number(identity) or cas_number(name), name)
        for name, identity, smiles in zip(names, identities, structures, strict=True)
    ]


def _substance(block: str, smiles: str, cas: str, name: str) -> _Substance:
    from_smiles = skeleton_key(smiles) if smiles else ""
    labels = tuple(filter(None, (cas, chemical_key(name))))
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
    inchikey.many([spectrum.smiles for spectrum in spectra], part_of(progress, 0, 0.8))
    found = []
    for done, spectrum in enumerate(spectra):
        if done % 200 == 0:
            progress(0.8 + 0.2 * done / len(spectra), "Matching the spectra")
        if share_in_range(spectrum):
            stated = spectrum.molecule, spectrum.smiles, spectrum.cas, spectrum.name
            found.append((spectrum, _substance(*stated)))
    aliases = _aliases([*samples, *(substance for _, substance in found)])
    library = defaultdict(list)
    for spectrum, substance in found:
        if not substance.key(aliases):  # Then its own CAS number or name is its key.
            unused = [label for label in substance.labels if label not in aliases]
            aliases |= dict.fromkeys(unused, "?" + "".join(unused[:1]))
        if key := substance.key(aliases):
            stated_key = spectrum.inchikey or ("" if key.startswith("?") else key)
            library[key].append(replace(spectrum, smiles=substance.smiles, inchikey=stated_key))
    return dict(library), aliases


def _examples(
    dataset: Dataset, samples: Sequence[_Substance], aliases: dict[str, str]
) -> TrainingExamples:
    """The samples whose molecule is known, with their SMILES or ""."""
    profiles, keys = dataset.profiles, [sample.key(aliases) for sample in samples]
    values = profiles.values.astype(float)
    usable = np.array(list(map(bool, keys)), bool) & ~np.isnan(values).all(axis=1)
    columns = np.flatnonzero(~np.isnan(values[usable]).all(axis=0))
    return TrainingExamples(
        dataset.name,
        profiles.samples,
        tuple(keys),
        tuple(sample.smiles for sample in samples),
        tuple(profiles.descriptors[column] for column in columns),
        values[:, columns],
        dataset.ratings.kind == "tags",
    ).take(np.flatnonzero(usable))


def _library_examples(
    library: dict[str, list[Spectrum]], rated: TrainingExamples, tags: Sequence[TrainingExamples]
) -> TrainingExamples:
    """Every spectrum, with its molecule's SMILES from any source that has it."""
    smiles = {key: found.smiles for key in library for found in library[key] if found.smiles}
    for source in (*tags, rated):
        smiles |= {key: text for key, text in zip(source.keys, source.inputs, strict=True) if text}
    is_rated, is_tagged = set(rated.keys), {key for source in tags for key in source.keys}
    places = [(key, place) for key in library for place in range(len(library[key]))]
    # Of a very large library, the most useful spectra.
    places.sort(key=lambda at: (at[0] not in is_rated, at[1], at[0] not in is_tagged, at[0]))
    places = [(key, place) for key, place in places if place < MOST_REPLICATES][:MOST_SPECTRA]
    spectra = [replace(library[key][place], smiles=smiles.get(key, "")) for key, place in places]
    return TrainingExamples(
        "spectra",
        tuple(spectrum.name for spectrum in spectra),
        tuple(key for key, _ in places),
        tuple(spectra),
        (),
        np.empty((len(spectra), 0)),
        False,
    )
