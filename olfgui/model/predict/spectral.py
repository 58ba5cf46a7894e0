"""How a molecule is likely to smell, from its electron-ionization mass spectrum.

    model = train_on_spectra(dataset, library.spectra, also=[tags])
    found = model.predict(queries.spectra)                   # a `Prediction`
    model = restore(record.fields, record.arrays, SPECTRAL_METHODS)

Importing this loads numpy only.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.spectra import Spectrum
from olfgui.model.predict.method import method_named, trivial
from olfgui.model.predict.model import PredictionModel, learn
from olfgui.model.predict.papers.autoencoder import AUTOENCODER
from olfgui.model.predict.papers.pls import PLS
from olfgui.model.predict.spectral_default import DEFAULT
from olfgui.model.predict.spectral_inputs import RATED_SPECTRA
from olfgui.model.predict.spectral_lesson import lesson_of_spectra
from olfgui.model.predict.validation import Validation, compare
from olfgui.model.progress import Progress, part_of, silent

SPECTRAL_METHODS = {
    method.name: method for method in (DEFAULT, AUTOENCODER, PLS, trivial(RATED_SPECTRA))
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
    lesson = lesson_of_spectra(dataset, spectra, also, seed, part_of(progress, 0, 0.3))
    model = learn(lesson, chosen, part_of(progress, 0.3, 1))
    return replace(model, sources=(dataset.name, *(tags.source for tags in lesson.also[2:])))


def validate_on_spectra(
    dataset: Dataset,
    spectra: Sequence[Spectrum],
    also: Sequence[Dataset] = (),
    methods: Sequence[str] = ("default",),
    folds: int = 6,
    seed: int = 0,
    progress: Progress = silent,
) -> Iterator[Validation]:
    """Compare `methods` and the trivial predictor. Yields after each fold."""
    chosen = [method_named(name, SPECTRAL_METHODS, "spectra") for name in methods]
    lesson = lesson_of_spectra(dataset, spectra, also, seed, part_of(progress, 0, 0.1))
    yield from compare(lesson, chosen, folds, part_of(progress, 0.1, 1))
