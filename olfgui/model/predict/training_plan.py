"""Which data of a project its models learn from, and their training and validation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from olfgui.model.data.catalogue import Entry, catalogue, load_public
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.demo import demo_materials
from olfgui.model.data.molecules import NameIndex, name_index, with_structures
from olfgui.model.data.spectra import Spectrum
from olfgui.model.phrases import listed
from olfgui.model.predict import storage
from olfgui.model.predict.method import PredictionMethod
from olfgui.model.predict.model import FEWEST_MOLECULES, PredictionModel
from olfgui.model.predict.spectral import SPECTRAL_METHODS, train_on_spectra, validate_on_spectra
from olfgui.model.predict.storage import NOTHING, PUBLIC_TAGS, ModelProvenance, dataset_digest
from olfgui.model.predict.training import METHODS, train, validate
from olfgui.model.predict.validation import ValidationSummary, summary_of
from olfgui.model.progress import Progress
from olfgui.model.project import Project, Record

SMALL_DATASET = 1000
"""Rated sets of up to this many samples gain from the public tags."""
PUBLIC_RATINGS = "dravnieks"
TAG_SETS = ("gs-lf", "leffingwell", "goodscents", "ifra", "sigma", "aromadb", "flavornet")
"""The best first."""


def best_public_data() -> list[Entry]:
    """Of the catalogue sets at hand: the one to learn, then any that helps. Empty if none is."""
    at_hand = [name for name in (PUBLIC_RATINGS, *TAG_SETS) if catalogue()[name].at_hand()]
    return [catalogue()[name] for name in at_hand[: 2 if PUBLIC_RATINGS in at_hand else 1]]


@dataclass(frozen=True, eq=False)
class RecordedResult[T]:
    """A model or a validation, with the record that stores it under a dataset's key."""

    value: T
    kind: str
    key: str | None
    record: Record

    def added_to(self, project: Project) -> Project:
        """The same project if it has the record already, or no longer has the dataset."""
        if self.key is None or self.key not in project.datasets:
            return project
        if project.records.get((self.kind, self.key)) is self.record:
            return project
        return project.with_record(self.kind, self.key, self.record)


@dataclass(frozen=True, eq=False)
class TrainingPlan:
    """All that one model learns from."""

    key: str | None
    """Of the dataset in the project. None for data that the project lacks."""
    dataset: Dataset
    resolved: Dataset
    """With the structures that its names lead to."""
    also: tuple[Dataset, ...]
    spectra: Sequence[Spectrum] | None
    """None for a model of structures."""
    provenance: ModelProvenance
    note: str
    """What the user should know of this choice, or ""."""

    @property
    def kind(self) -> str:
        return storage.STRUCTURE_MODEL if self.spectra is None else storage.SPECTRUM_MODEL

    @property
    def methods(self) -> Mapping[str, PredictionMethod]:
        return METHODS if self.spectra is None else SPECTRAL_METHODS

    def model(self, project: Project, progress: Progress) -> RecordedResult[PredictionModel]:
        """The project's model if it was made from the same, and else a new one."""
        record = project.records.get((self.kind, self.key or ""))
        stored = storage.usable_model(record, self.methods)
        if record and stored and stored[1] == self.provenance:
            # The dataset may have been renamed since.
            model = replace(stored[0], sources=(self.dataset.name, *stored[0].sources[1:]))
            return RecordedResult(model, self.kind, self.key, record)
        how = self.also, self.provenance.method, self.provenance.seed, progress
        if self.spectra is None:
            # The project has no place for a model of data that it lacks.
            model = (train if self.key else storage.cached_train)(self.resolved, *how)
        else:
            model = train_on_spectra(self.resolved, self.spectra, *how)
        record = storage.model_record(model, self.provenance)
        return RecordedResult(model, self.kind, self.key, record)

    def validation(
        self, project: Project, all_methods: bool, progress: Progress
    ) -> Iterator[RecordedResult[ValidationSummary]]:
        """The project's validation if it is of this model, and else a new one after each fold."""
        kind, provenance = f"{self.kind} validation", self.provenance
        record = project.records.get((kind, self.key or ""))
        if record and (stored := storage.usable_validation(record, provenance, all_methods)):
            yield RecordedResult(stored, kind, self.key, record)
            return
        names = list(dict.fromkeys([provenance.method, *(self.methods if all_methods else ())]))
        if self.spectra is None:
            folds = validate(
                self.resolved, self.also, names, seed=provenance.seed, progress=progress
            )
        else:
            folds = validate_on_spectra(
                self.resolved,
                self.spectra,
                self.also,
                names,
                seed=provenance.seed,
                progress=progress,
            )
        for summary in map(summary_of, folds):
            record = storage.validation_record(summary, provenance, all_methods)
            yield RecordedResult(summary, kind, self.key, record)


@dataclass(frozen=True, eq=False)
class TrainingPlans:
    index: NameIndex
    library: storage.SpectrumLibrary
    of_structures: TrainingPlan
    of_spectra: TrainingPlan


def plan_training(
    project: Project, progress: Progress, fallback: Callable[[], Dataset] = demo_materials
) -> TrainingPlans:
    """The models learn the current dataset if it has structures, and otherwise another that has.

    `fallback` gives the dataset for when neither the project nor the catalogue has one at hand.
    """
    progress(0, "Looking up the molecules")
    settings, library = storage.SETTINGS.load(project), storage.load_library(project)
    index = name_index(list(project.datasets.values()))
    key, dataset, resolved = _dataset_with_structures(project, index, fallback)
    progress(0.5, "Looking up the molecules")
    tags = _auxiliary_dataset(project, dataset, settings.also)
    given = dataset.ratings.smiles or [""] * len(resolved.ratings.smiles)
    pairs = zip(given, resolved.ratings.smiles, strict=True)
    provenance = ModelProvenance(
        data=dataset_digest(dataset),
        also=dataset_digest(tags) if tags else "",
        method=settings.method,
        seed=settings.seed,
        named=sum(bool(new and not old) for old, new in pairs),
    )
    also = (with_structures(tags, index),) if tags else ()
    structural = TrainingPlan(key, dataset, resolved, also, None, provenance, _left_out(resolved))
    provenance = replace(provenance, method=settings.spectral_method, spectra=library.digest)
    spectral = TrainingPlan(key, dataset, resolved, also, library.spectra, provenance, "")
    current = project.datasets.get(project.current or "")
    if current is not None and key != project.current:
        note = (
            f"{current.name} has fewer than {FEWEST_MOLECULES} samples with a known structure, so "
            f"the model learns from {dataset.name}."
        )
        structural = replace(structural, note=note)
        if not current.source.demo:  # Its samples may still match spectra by their names.
            provenance = replace(provenance, data=dataset_digest(current), named=0)
            spectral = TrainingPlan(
                project.current, current, current, also, library.spectra, provenance, ""
            )
    lacks_tags = settings.also != NOTHING and not (tags or catalogue()[PUBLIC_TAGS].at_hand())
    plans = (_preferring_stored(project, plan, lacks_tags) for plan in (structural, spectral))
    return TrainingPlans(index, library, *plans)


def _dataset_with_structures(
    project: Project, index: NameIndex, fallback: Callable[[], Dataset]
) -> tuple[str | None, Dataset, Dataset]:
    """Its key, the dataset, and the same with the structures that its names lead to."""
    for key, dataset in _candidates(project, fallback):  # noqa: B007
        resolved = with_structures(dataset, index)
        if len(set(resolved.ratings.smiles) - {""}) >= FEWEST_MOLECULES:
            break
    return key, dataset, resolved


def _candidates(
    project: Project, fallback: Callable[[], Dataset]
) -> Iterator[tuple[str | None, Dataset]]:
    """The current dataset, the project's newest, the best public one, and the fallback."""
    if project.current:
        yield project.current, project.datasets[project.current]
    newest_first = list(project.datasets.items())[::-1]
    yield from ((key, each) for key, each in newest_first if not each.source.demo)
    yield from ((None, _public_dataset(each.name, each.fetch())) for each in best_public_data()[:1])
    yield None, fallback()


def _auxiliary_dataset(project: Project, main: Dataset, choice: str) -> Dataset | None:
    found = project.datasets.get(choice)
    small = main.ratings.kind != "tags" and len(main.ratings.samples.levels) <= SMALL_DATASET
    if choice == PUBLIC_TAGS or (found is None and choice != NOTHING and small):
        opened = (each for each in project.datasets.values() if each.source.name == PUBLIC_TAGS)
        found = next(opened, None)
        if found is None and catalogue()[PUBLIC_TAGS].at_hand():
            found = _public_dataset(PUBLIC_TAGS, catalogue()[PUBLIC_TAGS].fetch())
    return None if found is main else found


def _preferring_stored(project: Project, plan: TrainingPlan, lacks_tags: bool) -> TrainingPlan:
    """On a computer with fewer public datasets, a project keeps the model that they helped."""
    stored = storage.usable_model(project.records.get((plan.kind, plan.key or "")), plan.methods)
    if stored is None:
        return plan
    found, wanted = stored[1], plan.provenance
    also = found.also if lacks_tags else wanted.also
    best = replace(wanted, also=also, named=max(found.named, wanted.named))
    return replace(plan, provenance=found) if found == best else plan


@cache
def _public_dataset(name: str, _folder: Path) -> Dataset:
    return load_public(catalogue()[name])


def _left_out(dataset: Dataset) -> str:
    samples = zip(dataset.ratings.samples.levels, dataset.ratings.smiles, strict=True)
    names = [name for name, smiles in samples if not smiles]
    return f"Left out, as no usable structure is known: {listed(names, 4)}." if names else ""
