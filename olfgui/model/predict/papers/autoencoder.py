"""The autoencoder paper: its nine-layer model, its baseline, and the study that compares them.

The model is two five-layer autoencoders, joined by a mapping between their codes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil

import numpy as np

from olfgui.model.data.spectra import Spectrum
from olfgui.model.predict.method import (
    Arrays,
    MethodFit,
    PredictionMethod,
    TrainingData,
    mean_filled,
)
from olfgui.model.predict.model import require_molecules
from olfgui.model.predict.neural_network import (
    BATCH,
    SIGMOID,
    Adam,
    gradients,
    logits,
    random_layer,
    sigmoid,
    squared_error_slope,
    starting_at,
)
from olfgui.model.predict.spectrum_features import HIGHEST_MZ, LOWEST_MZ, RATED_SPECTRA, binned
from olfgui.model.predict.validation import (
    FEWEST_TO_VALIDATE,
    MethodComparison,
    MethodScore,
    compare,
)
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.kernel import Reals
from olfgui.model.stats.parallel import in_parallel
from olfgui.model.stats.pca import principal_components
from olfgui.model.stats.splits import Split, group_folds

STEPS = 150
MAPPING_UNITS = 50
MAPPING_STEPS = 200
JOINT_STEPS = 10

LEARNING_RATE = 0.02
WEIGHT_DECAY = 3e-5

MOST_COMPONENTS = 20

HIDDEN = (40, 60, 80)
CODES = (5, 10, 20, 30)
FOLDS = 6


@dataclass(frozen=True)
class AutoencoderSize:
    hidden: int
    """K in the paper."""
    code: int
    """D in the paper."""


def peak_heights(spectra: Sequence[Spectrum]) -> Floats:
    """The input of both of the paper's models: one height from 0 to 1 per whole mass."""
    return binned(spectra)[:, LOWEST_MZ:HIGHEST_MZ]


def _outputs(layers: Sequence[Reals], inputs: Floats) -> Floats:
    return sigmoid(logits(layers, inputs, SIGMOID))


def _new_layer(inputs: int, units: int, rng: np.random.Generator) -> Reals:
    return random_layer(inputs, units, (2 / (inputs + units)) ** 0.5, rng)


def _last_layer(inputs: int, targets: Floats, rng: np.random.Generator) -> Reals:
    return starting_at(targets.mean(axis=0), _new_layer(inputs, targets.shape[1], rng))


def _trained(
    start: Sequence[Reals], inputs: Floats, targets: Floats, steps: int, rate: float = LEARNING_RATE
) -> list[Reals]:
    """Minimize the squared error, with weight decay."""
    layers = [layer.copy() for layer in start]
    adam, parts = Adam(layers), ceil(len(inputs) / BATCH)
    batches = [
        (inputs[part::parts].astype(np.float32), targets[part::parts].astype(np.float32))
        for part in range(parts)
    ]
    for step in range(1, steps + 1):
        slopes = gradients(layers, *batches[step % parts], SIGMOID, squared_error_slope)
        for layer, slope in zip(layers, slopes, strict=True):
            # The constant keeps idle weights out of the processor's slow subnormal range.
            slope[:-1] += WEIGHT_DECAY * layer[:-1] + 1e-12
        adam.step(slopes, rate)
    return layers


def _three_layers(data: Floats, units: int, rng: np.random.Generator) -> list[Reals]:
    """A three-layer autoencoder."""
    start = [_new_layer(data.shape[1], units, rng), _last_layer(units, data, rng)]
    return _trained(start, data, data, STEPS)


def _five_layers(
    outer: Sequence[Reals], data: Floats, code: int, rng: np.random.Generator
) -> list[Reals]:
    """A five-layer autoencoder, from `outer` and a second three-layer one that encodes its code."""
    inner = _three_layers(_outputs(outer[:1], data), code, rng)
    return _trained([outer[0], *inner, outer[1]], data, data, STEPS, LEARNING_RATE / 2)


def _unit_scale(values: Floats) -> Floats:
    """The lowest value and the range, which bring ratings to what a sigmoid can give."""
    return np.array([values.min(), np.ptp(values) or 1.0])


def _fit_nine_layers(
    spectral: AutoencoderSize, sensory: AutoencoderSize, training: TrainingData, progress: Progress
) -> MethodFit:
    rng = np.random.default_rng(training.seed)
    peaks, values = peak_heights(training.examples.inputs), mean_filled(training.examples.values)
    masses, scale = np.flatnonzero(peaks.any(axis=0)), _unit_scale(values)
    peaks, profiles = peaks[:, masses], (values - scale[0]) / scale[1]
    coders: list[list[Reals]] = []
    for data, size in ((peaks, spectral), (profiles, sensory)):
        progress(0.4 * len(coders), "Training the autoencoders")
        coders.append(_five_layers(_three_layers(data, size.hidden, rng), data, size.code, rng))
    progress(0.8, "Joining the autoencoders")
    encoder, decoder, codes = coders[0][:2], coders[1][2:], _outputs(coders[1][:2], profiles)
    mapping = [
        _new_layer(spectral.code, MAPPING_UNITS, rng),
        _new_layer(MAPPING_UNITS, MAPPING_UNITS, rng),
        _new_layer(MAPPING_UNITS, MAPPING_UNITS, rng),
        _last_layer(MAPPING_UNITS, codes, rng),
    ]
    mapping = _trained(mapping, _outputs(encoder, peaks), codes, MAPPING_STEPS)
    layers = _trained(
        [*encoder, *mapping, *decoder], peaks, profiles, JOINT_STEPS, LEARNING_RATE / 10
    )
    named = {f"layer{depth}": layer for depth, layer in enumerate(layers)}
    return MethodFit({"masses": masses, "scale": scale, **named})


def _predict_nine_layers(arrays: Arrays, spectra: Sequence[Spectrum]) -> Floats:
    layers = [arrays[f"layer{depth}"] for depth in range(8)]
    lowest, span = arrays["scale"]
    return np.asarray(lowest + span * _outputs(layers, peak_heights(spectra)[:, arrays["masses"]]))


def nine_layers(spectral: AutoencoderSize, sensory: AutoencoderSize) -> PredictionMethod:
    fit = partial(_fit_nine_layers, spectral, sensory)
    return PredictionMethod(
        "autoencoder", "Nine-layer autoencoder model", RATED_SPECTRA, fit, _predict_nine_layers
    )


AUTOENCODER = nine_layers(AutoencoderSize(80, 30), AutoencoderSize(40, 30))


# Partial least squares


def pls_path(inputs: Floats, targets: Floats, components: int) -> Iterator[Arrays]:
    """The regression with 1, 2, … components. Columns are centered and not scaled."""
    from sklearn.cross_decomposition import PLSRegression

    center, mean = inputs.mean(axis=0), targets.mean(axis=0)
    rotations, loadings = np.zeros((len(center), 0)), np.zeros((len(mean), 0))
    # Components beyond the rank of the inputs add nothing, and scikit-learn refuses them.
    usable = min(components, np.linalg.matrix_rank(inputs - center, tol=1e-6))
    if usable and np.ptp(targets, axis=0).any():
        pls = PLSRegression(usable, scale=False, max_iter=5_000, tol=1e-14).fit(inputs, targets)
        rotations, loadings = pls.x_rotations_, pls.y_loadings_
    for count in range(1, components + 1):
        weights = rotations[:, :count] @ loadings[:, :count].T
        yield {"weights": weights, "offset": mean - center @ weights}


def _fit_pls(training: TrainingData, progress: Progress) -> MethodFit:
    inputs, targets = peak_heights(training.examples.inputs), mean_filled(training.examples.values)
    held_out = np.empty((MOST_COMPONENTS, *targets.shape))
    folds = group_folds(training.examples.groups, 5, np.random.default_rng(training.seed))
    for number, fold in enumerate(folds):
        progress(number / len(folds), "Choosing the number of components")
        for count, arrays in enumerate(
            pls_path(inputs[fold.train], targets[fold.train], MOST_COMPONENTS)
        ):
            held_out[count, fold.test] = inputs[fold.test] @ arrays["weights"] + arrays["offset"]
    best = int(np.argmin(((held_out - targets) ** 2).sum(axis=(1, 2))))
    *_, arrays = pls_path(inputs, targets, best + 1)
    return MethodFit(arrays, held_out[best])


def _predict_pls(arrays: Arrays, spectra: Sequence[Spectrum]) -> Floats:
    return peak_heights(spectra) @ arrays["weights"] + arrays["offset"]


PLS = PredictionMethod("pls", "Partial least squares", RATED_SPECTRA, _fit_pls, _predict_pls)


# The study: sizes by how well held-out samples are rebuilt, beside PCA


@dataclass(frozen=True, eq=False)
class ReconstructionErrors:
    """Held-out mean absolute errors, on the scale from 0 to 1."""

    autoencoder: Floats
    """Folds × `HIDDEN` × `CODES`."""
    pca: Floats
    """Folds × `CODES`, as numbers of components."""

    @property
    def best(self) -> AutoencoderSize:
        errors = self.autoencoder.mean(axis=0)
        hidden, code = np.unravel_index(np.argmin(errors), errors.shape)
        return AutoencoderSize(HIDDEN[hidden], CODES[code])


def reconstruct(data: Floats, groups: Ints, seed: int, progress: Progress) -> ReconstructionErrors:
    folds = group_folds(groups, FOLDS, np.random.default_rng(seed))
    trials = [(fold, hidden) for fold in folds for hidden in HIDDEN]
    errors = []
    for found in in_parallel(partial(_autoencoder_errors, data, seed), trials):
        errors.append(found)
        progress(len(errors) / len(trials), "Trying sizes of autoencoder")
    return ReconstructionErrors(
        np.reshape(errors, (len(folds), len(HIDDEN), len(CODES))),
        np.array([_pca_errors(data, fold) for fold in folds]),
    )


def _autoencoder_errors(data: Floats, seed: int, trial: tuple[Split, int]) -> list[float]:
    (fold, hidden), rng = trial, np.random.default_rng(seed)
    known, tested = data[fold.train], data[fold.test]
    outer = _three_layers(known, hidden, rng)
    rebuilt = (_outputs(_five_layers(outer, known, code, rng), tested) for code in CODES)
    return [float(np.abs(guess - tested).mean()) for guess in rebuilt]


def _pca_errors(data: Floats, fold: Split) -> list[float]:
    components = principal_components(data[fold.train], max(CODES))
    tested = data[fold.test] - components.center
    axes = (components.loadings[:, :code] for code in CODES)
    return [float(np.abs(tested @ each @ each.T - tested).mean()) for each in axes]


@dataclass(frozen=True, eq=False)
class AutoencoderStudy:
    spectral: ReconstructionErrors
    sensory: ReconstructionErrors
    seed: int
    validation: MethodComparison | None = None
    """Of the nine-layer model with the best sizes, PLS and the mean profile."""


def study_autoencoders(
    training: TrainingData, progress: Progress = silent
) -> Iterator[AutoencoderStudy]:
    """For training data of spectra. Yields the sizes, and then the same with the predictions."""
    require_molecules(training.examples, FEWEST_TO_VALIDATE, "A test of a model")
    examples = training.examples
    peaks, values = peak_heights(examples.inputs), mean_filled(examples.values)
    lowest, span = _unit_scale(values)
    peaks, profiles = peaks[:, peaks.any(axis=0)], (values - lowest) / span
    study = AutoencoderStudy(
        reconstruct(peaks, examples.groups, training.seed, part_of(progress, 0, 0.35)),
        reconstruct(profiles, examples.groups, training.seed, part_of(progress, 0.35, 0.6)),
        training.seed,
    )
    yield study
    methods = [nine_layers(study.spectral.best, study.sensory.best), PLS]
    *_, validation = compare(training, methods, FOLDS, part_of(progress, 0.6, 1))
    yield replace(study, validation=validation)


def sample_errors(score: MethodScore) -> Floats:
    """Each sample's mean absolute error."""
    return np.asarray(np.nanmean(np.abs(score.predicted - score.measured), axis=1))
