"""Which data of a project the models learn from, when the user has not said."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.demo import demo_materials
from olfgui.model.data.molecules import NameIndex, name_index, with_structures
from olfgui.model.data.spectra import Spectrum
from olfgui.model.phrases import listed
from olfgui.model.predict import storage
from olfgui.model.predict.method import Method
from olfgui.model.predict.methods import METHODS
from olfgui.model.predict.model import FEWEST_MOLECULES, PredictionModel
from olfgui.model.predict.spectral import SPECTRAL_METHODS, train_on_spectra, validate_on_spectra
from olfgui.model.predict.summary import Summary, summary_of
from olfgui.model.predict.training import digest, train, validate
from olfgui.model.progress import Progress
from olfgui.model.project import Project, Record

AUTOMATIC, NOTHING, PUBLIC_TAGS = "automatic", "nothing", "gs-lf"
SMALL = 1000
"""Rated sets of up to this many samples gain from the public tags."""


@dataclass(frozen=True)
class Settings:
    also: str = AUTOMATIC
    """One of the three names above, or the key of a dataset."""
    method: str = "default"
    spectral_method: str = "default"
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Teacher:
    """All that one model learns from."""

    key: str | None
    """Of the dataset in the project. None for the starter materials, if it lacks them."""
    dataset: Dataset
    resolved: Dataset
    """With the structures that its names lead to."""
    also: tuple[Dataset, ...]
    spectra: Sequence[Spectrum] | None
    """None for a model of structures."""
    recipe: storage.Recipe
    note: str

    @property
    def kind(self) -> str:
        return storage.STRUCTURE_MODEL if self.spectra is None else storage.SPECTRUM_MODEL

    @property
    def methods(self) -> Mapping[str, Method]:
        return METHODS if self.spectra is None else SPECTRAL_METHODS

    def model(self, record: Record | None, progress: Progress) -> tuple[PredictionModel, Record]:
        """The model in `record` if it was made from the same, and else a new one."""
        recipe = self.recipe
        stored = (
            record
            and storage.recipe_of(record) == recipe
            and storage.model_of(record, self.methods)
        )
        if record and stored:
            return stored, record
        how = self.also, recipe.method, recipe.seed, progress
        if self.spectra is None:
            model = train(self.resolved, *how)
        else:
            model = train_on_spectra(self.resolved, self.spectra, *how)
        return model, storage.model_record(model, recipe)

    def summaries(self, others: bool, progress: Progress) -> Iterator[Summary]:
        """A validation of the method in use and perhaps the `others`, after each fold."""
        names = list(dict.fromkeys([self.recipe.method, *(self.methods if others else ())]))
        seed = self.recipe.seed
        if self.spectra is None:
            runs = validate(self.resolved, self.also, names, seed=seed, progress=progress)
        else:
            runs = validate_on_spectra(
                self.resolved, self.spectra, self.also, names, seed=seed, progress=progress
            )
        yield from map(summary_of, runs)


@dataclass(frozen=True, eq=False)
class Teachers:
    index: NameIndex
    of_structures: Teacher
    of_spectra: Teacher


def teachers_of(project: Project, settings: Settings, progress: Progress) -> Teachers:
    """The current dataset teaches if it has structures, and otherwise another that has."""
    progress(0, "Looking up the molecules")
    index = name_index(list(project.datasets.values()))
    newest_first = list(project.datasets)[::-1]
    others = sorted(newest_first, key=lambda key: project.datasets[key].source.demo)
    for key in [*filter(None, [project.current]), *others, None]:
        dataset = project.datasets[key] if key else _starter()
        resolved = with_structures(dataset, index)
        if len(set(resolved.ratings.smiles) - {""}) >= FEWEST_MOLECULES:
            break
    current = project.datasets.get(project.current or "")
    note = _left_out(resolved)
    if current is not None and key != project.current:
        note = (
            f"{current.name} has fewer than {FEWEST_MOLECULES} samples with a known structure, so "
            f"the model learns from {dataset.name}."
        )
    progress(0.5, "Looking up the molecules")
    also = _also(project, dataset, settings.also, index)
    given = dataset.ratings.smiles or [""] * len(resolved.ratings.smiles)
    named = sum(
        bool(new and not old) for old, new in zip(given, resolved.ratings.smiles, strict=True)
    )
    helper = digest(also[0]) if also else ""
    recipe = storage.Recipe(digest(dataset), helper, settings.method, settings.seed, "", named)
    structural = Teacher(key, dataset, resolved, also[1:], None, recipe, note)
    library = project.records.get(storage.SPECTRA)
    recipe = replace(
        recipe, method=settings.spectral_method, spectra=library.fields["digest"] if library else ""
    )
    spectral = replace(structural, spectra=storage.spectra_of(library), recipe=recipe, note="")
    if current is not None and key != project.current and not current.source.demo:
        # Its samples may still match spectra by their names.
        recipe = replace(recipe, data=digest(current), named=0)
        spectral = replace(
            spectral, key=project.current, dataset=current, resolved=current, recipe=recipe
        )
    any_helper = settings.also != NOTHING and not (also or catalogue()[PUBLIC_TAGS].at_hand())
    return Teachers(
        index, *(_as_kept(project, each, any_helper) for each in (structural, spectral))
    )


def _as_kept(project: Project, teacher: Teacher, any_helper: bool) -> Teacher:
    """On a computer with fewer public datasets, a project keeps the model that they helped."""
    record, wanted = project.records.get((teacher.kind, teacher.key or "")), teacher.recipe
    if record is None or storage.model_of(record, teacher.methods) is None:
        return teacher
    found = storage.recipe_of(record)
    helper = found.also if any_helper else wanted.also
    best = replace(wanted, also=helper, named=max(found.named, wanted.named))
    return replace(teacher, recipe=found) if found == best else teacher


def _also(project: Project, taught: Dataset, choice: str, index: NameIndex) -> tuple[Dataset, ...]:
    """The auxiliary dataset as it is and with structures, or nothing."""
    found = project.datasets.get(choice)
    small = taught.ratings.kind != "tags" and len(taught.ratings.samples.levels) <= SMALL
    if choice == PUBLIC_TAGS or (found is None and choice != NOTHING and small):
        opened = (each for each in project.datasets.values() if each.source.name == PUBLIC_TAGS)
        found = next(opened, None) or (_public() if catalogue()[PUBLIC_TAGS].at_hand() else None)
    return () if found is None or found is taught else (found, with_structures(found, index))


_starter = cache(demo_materials)


@cache
def _public() -> Dataset:
    return load_public(catalogue()[PUBLIC_TAGS])


def _left_out(dataset: Dataset) -> str:
    ratings = dataset.ratings
    names = [
        n for n, smiles in zip(ratings.samples.levels, ratings.smiles, strict=True) if not smiles
    ]
    if not names:
        return ""
    return f"Left out, as no usable structure is known: {listed(names, 4)}."
