"""What odor prediction stores in a project, and the cache of trained models."""

import hashlib
import io
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import Molecule, MoleculeRow
from olfgui.model.data.spectra import Spectrum
from olfgui.model.errors import InputError
from olfgui.model.files import write_file
from olfgui.model.folders import user_folder
from olfgui.model.predict.lists import PredictionList
from olfgui.model.predict.method import Arrays, PredictionMethod
from olfgui.model.predict.model import KnownSamples, PredictionModel
from olfgui.model.predict.training import METHODS, train
from olfgui.model.predict.validation import ValidationSummary
from olfgui.model.progress import Progress, silent
from olfgui.model.project import Project, Record
from olfgui.model.project.codec import INLINE, Converted, RecordKind, SettingsKind, StoredAs
from olfgui.model.stats.arrays import Floats, Ints

MODEL_VERSION = 7
"""Raised whenever stored arrays would no longer give the predictions that they gave."""
STRUCTURE_MODEL, SPECTRUM_MODEL = "odor model", "spectrum model"
"""Kinds of record. Each is named by the key of the dataset that the model learned from."""
ONLY = "all"
"""The name of the settings, the library and the list: a project has one of each."""
AUTOMATIC, NOTHING, PUBLIC_TAGS = "automatic", "nothing", "gs-lf"


@dataclass(frozen=True)
class PredictionSettings:
    also: str = AUTOMATIC
    """The auxiliary tags: `AUTOMATIC`, `NOTHING`, `PUBLIC_TAGS` or the key of a dataset."""
    method: str = "default"
    spectral_method: str = "default"
    seed: int = 0


SETTINGS = SettingsKind("prediction settings", PredictionSettings, ONLY)

# Models and their validations


@dataclass(frozen=True)
class ModelProvenance:
    """What a model is made from. Datasets and spectra stand as their digests."""

    data: str
    also: str = ""
    method: str = "default"
    seed: int = 0
    spectra: str = ""
    named: int = 0
    """How many samples owe their structure to their name. It grows with the names at hand."""


@dataclass(frozen=True, eq=False)
class _StoredModel:
    version: int
    provenance: Annotated[ModelProvenance, INLINE]
    sources: tuple[str, ...]
    descriptors: tuple[str, ...]
    tags: bool
    names: tuple[str, ...]
    smiles: tuple[str, ...]
    identities: tuple[str, ...]
    known: NDArray[Any]
    parameters: Annotated[Arrays, StoredAs("learned")]
    uncertainty: Annotated[Arrays, StoredAs("trust")]
    reference: Annotated[Arrays, StoredAs("memory")]


@dataclass(frozen=True, eq=False)
class _StoredValidation:
    summary: Annotated[ValidationSummary, INLINE]
    stamp: tuple[Any, ...]
    """What was validated. The summary holds for as long as this is the same."""


# The kinds for spectra have the same fields.
_MODEL = RecordKind(STRUCTURE_MODEL, _StoredModel)
_VALIDATION = RecordKind(f"{STRUCTURE_MODEL} validation", _StoredValidation)


def dataset_digest(dataset: Dataset) -> str:
    """Changes with every edit that changes what a model would learn, but not with a new name."""
    ratings, profiles = dataset.ratings, dataset.profiles
    texts = json.dumps([ratings.kind, ratings.smiles, profiles.samples, profiles.descriptors])
    # Rounded, since the last digits of adjusted means differ between computers.
    return hashlib.sha256(texts.encode() + profiles.values.astype("<f4").tobytes()).hexdigest()


def model_record(model: PredictionModel, provenance: ModelProvenance | None = None) -> Record:
    known = model.known
    stored = _StoredModel(
        MODEL_VERSION,
        provenance or ModelProvenance("", method=model.method.name, seed=model.seed),
        model.sources, model.descriptors, model.tags, known.names, known.smiles, known.identities,
        known.values.astype(np.float16) if model.tags else known.values,
        model.parameters, model.uncertainty, model.reference,
    )  # fmt: skip
    return _MODEL.encode(stored)


def restore_model(
    record: Record, methods: Mapping[str, PredictionMethod] = METHODS
) -> tuple[PredictionModel, ModelProvenance]:
    """Raises InputError if the model must be trained again."""
    if record.fields.get("version") != MODEL_VERSION or record.fields.get("method") not in methods:
        raise InputError("This model was made by another version of olfgui. Train it again.")
    stored = _MODEL.decode(record)
    method = methods[stored.provenance.method]
    if method.probe:
        then, now = stored.parameters.get("probe", np.empty(0)), method.probe()
        if then.shape != now.shape or not np.allclose(then, now, rtol=0, atol=1e-4):
            raise InputError("This model was made with another version of RDKit. Train it again.")
    known = KnownSamples(stored.names, stored.smiles, stored.identities, stored.known.astype(float))
    model = PredictionModel(
        method, stored.sources, stored.provenance.seed, stored.descriptors, stored.tags, known,
        stored.parameters, stored.uncertainty, stored.reference,
    )  # fmt: skip
    return model, stored.provenance


def usable_model(
    record: Record | None, methods: Mapping[str, PredictionMethod] = METHODS
) -> tuple[PredictionModel, ModelProvenance] | None:
    """As `restore_model`, but None if there is no record or the model must be trained again."""
    with suppress(InputError):
        return restore_model(record, methods) if record else None
    return None


def load_structure_model(project: Project, key: str) -> PredictionModel | None:
    """The model of structures for this dataset, unless there is none or the data have changed."""
    stored = usable_model(_MODEL.record(project, key))
    return stored[0] if stored and stored[1].data == dataset_digest(project.datasets[key]) else None


def validation_record(
    summary: ValidationSummary, provenance: ModelProvenance, all_methods: bool
) -> Record:
    return _VALIDATION.encode(_StoredValidation(summary, _stamp(provenance, all_methods)))


def usable_validation(
    record: Record, provenance: ModelProvenance, all_methods: bool
) -> ValidationSummary | None:
    """None unless it is the validation of this very model."""
    if record.fields.get("stamp") != list(_stamp(provenance, all_methods)):
        return None
    return _VALIDATION.decode(record).summary


def _stamp(provenance: ModelProvenance, all_methods: bool) -> tuple[Any, ...]:
    return MODEL_VERSION, *astuple(provenance), all_methods


def cached_train(
    dataset: Dataset,
    also: Sequence[Dataset] = (),
    method: str = "default",
    seed: int = 0,
    progress: Progress = silent,
) -> PredictionModel:
    """As `train`, but kept in the user's cache folder and reused while the data are the same.

    A cache that is damaged, full or read-only costs only the time to train again.
    """
    from olfgui.model.data.toolkit import __version__ as rdkit_version

    sources = [(source.name, dataset_digest(source)) for source in (dataset, *also)]
    key = json.dumps([MODEL_VERSION, rdkit_version, method, seed, sources]).encode()

    def path() -> Path:
        return user_folder("cache") / f"odor-model-{hashlib.sha256(key).hexdigest()[:32]}.npz"

    # A damaged archive raises errors of many kinds. Its checksums guard each array, but
    # not the list of them.
    with suppress(Exception), path().open("rb") as file:
        arrays = dict(np.load(file))
        fields = json.loads(arrays.pop("fields").tobytes())
        if fields["arrays"] == len(arrays):
            return restore_model(Record(fields, arrays))[0]
    model = train(dataset, also, method, seed, progress)
    record, archive = model_record(model), io.BytesIO()
    text = json.dumps({**record.fields, "arrays": len(record.arrays)}).encode()
    np.savez(archive, allow_pickle=False, fields=np.frombuffer(text, np.uint8), **record.arrays)
    with suppress(InputError, OSError):
        write_file(path(), archive.getvalue())
    return model


# The library of training spectra


@dataclass(frozen=True, eq=False)
class SpectrumLibrary:
    """The spectra that the model of spectra learns from."""

    spectra: tuple[Spectrum, ...] = ()
    files: tuple[str, ...] = ()
    digest: str = ""

    def with_file(self, file: str, spectra: Sequence[Spectrum]) -> SpectrumLibrary:
        """With the spectra of one more file. Each spectrum is there once."""
        distinct = {_spectrum_key(each): each for each in (*self.spectra, *spectra)}
        return SpectrumLibrary(
            tuple(distinct.values()),
            tuple(dict.fromkeys([*self.files, file])),
            hashlib.sha256(repr(list(distinct)).encode()).hexdigest(),
        )


@dataclass(frozen=True, eq=False)
class _StoredLibrary:
    """A column for each attribute of the spectra. `ends` divides the peaks among them."""

    name: tuple[str, ...] = ()
    inchikey: tuple[str, ...] = ()
    smiles: tuple[str, ...] = ()
    cas: tuple[str, ...] = ()
    energy: tuple[float | None, ...] = ()
    files: tuple[str, ...] = ()
    digest: str = ""
    mz: Floats = field(default_factory=partial(np.empty, 0))
    height: Floats = field(default_factory=partial(np.empty, 0))
    ends: Ints = field(default_factory=lambda: np.empty(0, np.int64))


def _spectrum_key(spectrum: Spectrum) -> tuple[object, ...]:
    return spectrum.name, spectrum.inchikey, spectrum.mz.tobytes(), spectrum.intensity.tobytes()


def _columns(rows: Sequence[object], *names: str) -> dict[str, Any]:
    return {name: tuple(getattr(row, name) for row in rows) for name in names}


def _stored_library(library: SpectrumLibrary) -> _StoredLibrary:
    if not (spectra := library.spectra):
        return _StoredLibrary()
    return _StoredLibrary(
        **_columns(spectra, "name", "inchikey", "smiles", "cas", "energy"),
        files=library.files,
        digest=library.digest,
        mz=np.concatenate([each.mz for each in spectra]),
        height=np.concatenate([each.intensity for each in spectra]),
        ends=np.cumsum([len(each.mz) for each in spectra]),
    )


def _library_of(stored: _StoredLibrary) -> SpectrumLibrary:
    peaks = (np.split(column, stored.ends)[:-1] for column in (stored.mz, stored.height))
    columns = stored.name, *peaks, stored.inchikey, stored.smiles, stored.cas, stored.energy
    return SpectrumLibrary(tuple(map(Spectrum, *columns, strict=True)), stored.files, stored.digest)


LIBRARY = RecordKind(
    "training spectra",
    SpectrumLibrary,
    converted=Converted(_StoredLibrary, _stored_library, _library_of),
    keeps_encoded_value=True,
)


def load_library(project: Project) -> SpectrumLibrary:
    return LIBRARY.load(project, ONLY) or SpectrumLibrary()


# The list that is open in the tab


@dataclass(frozen=True)
class _StoredRows:
    name: tuple[str, ...]
    place: tuple[str, ...]
    smiles: tuple[str, ...]
    problem: tuple[str, ...]
    stated_key: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _StoredList:
    source: str
    rows: _StoredRows
    candidates: dict[int, tuple[tuple[str, str, str], ...]]
    spectra: dict[int, int] | None
    """For each row, which spectrum of `library` is its own."""
    library: Annotated[_StoredLibrary, INLINE]


def _stored_list(listed: PredictionList) -> _StoredList:
    spectra = listed.spectra or {}
    library = SpectrumLibrary().with_file(listed.source, list(spectra.values()))
    places = {_spectrum_key(spectrum): at for at, spectrum in enumerate(library.spectra)}
    own = {row: places[_spectrum_key(spectrum)] for row, spectrum in spectra.items()}
    return _StoredList(
        listed.source,
        _StoredRows(**_columns(listed.rows, "name", "place", "smiles", "problem", "stated_key")),
        {
            at: tuple((each.name, each.smiles, each.cas) for each in row.candidates)
            for at, row in enumerate(listed.rows)
            if row.candidates
        },
        None if listed.spectra is None else own,
        _stored_library(library),
    )


def _list_of(stored: _StoredList) -> PredictionList:
    texts, library = stored.rows, _library_of(stored.library).spectra
    candidates = [
        tuple(Molecule(*each) for each in stored.candidates.get(at, ()))
        for at in range(len(texts.name))
    ]
    columns = texts.name, texts.place, texts.smiles, texts.problem, candidates, texts.stated_key
    own = stored.spectra
    return PredictionList(
        stored.source,
        tuple(map(MoleculeRow, *columns, strict=True)),
        None if own is None else {row: library[at] for row, at in own.items()},
    )


LIST = RecordKind(
    "prediction list",
    PredictionList,
    converted=Converted(_StoredList, _stored_list, _list_of),
    keeps_encoded_value=True,
)
