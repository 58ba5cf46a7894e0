"""The nine-layer model: two five-layer autoencoders, joined by a mapping between their codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from olfgui.model.data.spectra import Spectrum
from olfgui.model.predict.method import Arrays, Fit, Lesson, Method, mean_filled
from olfgui.model.predict.papers.layers import RATE, Layer, last_layer, new_layer, outputs, trained
from olfgui.model.predict.papers.pls import peak_heights
from olfgui.model.predict.spectral_inputs import RATED_SPECTRA
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats

STEPS = 150
MAPPING_UNITS = 50
MAPPING_STEPS = 200
JOINT_STEPS = 10


@dataclass(frozen=True)
class Size:
    hidden: int
    """K in the paper."""
    code: int
    """D in the paper."""


def shallow(data: Floats, units: int, rng: np.random.Generator) -> list[Layer]:
    """A three-layer autoencoder."""
    start = [new_layer(data.shape[1], units, rng), last_layer(units, data, rng)]
    return trained(start, data, data, STEPS)


def deepened(
    outer: Sequence[Layer], data: Floats, code: int, rng: np.random.Generator
) -> list[Layer]:
    """A five-layer autoencoder, from `outer` and a second three-layer one that encodes its code."""
    inner = shallow(outputs(outer[:1], data), code, rng)
    return trained([outer[0], *inner, outer[1]], data, data, STEPS, RATE / 2)


def unit_scale(values: Floats) -> Floats:
    """The lowest value and the range, which bring ratings to what a sigmoid can give."""
    return np.array([values.min(), np.ptp(values) or 1.0])


def _fit(spectral: Size, sensory: Size, lesson: Lesson, progress: Progress) -> Fit:
    rng = np.random.default_rng(lesson.seed)
    peaks, values = peak_heights(lesson.examples.inputs), mean_filled(lesson.examples.values)
    masses, scale = np.flatnonzero(peaks.any(axis=0)), unit_scale(values)
    peaks, profiles = peaks[:, masses], (values - scale[0]) / scale[1]
    coders: list[list[Layer]] = []
    for data, size in ((peaks, spectral), (profiles, sensory)):
        progress(0.4 * len(coders), "Training the autoencoders")
        coders.append(deepened(shallow(data, size.hidden, rng), data, size.code, rng))
    progress(0.8, "Joining the autoencoders")
    encoder, decoder, codes = coders[0][:2], coders[1][2:], outputs(coders[1][:2], profiles)
    mapping = [
        new_layer(spectral.code, MAPPING_UNITS, rng),
        new_layer(MAPPING_UNITS, MAPPING_UNITS, rng),
        new_layer(MAPPING_UNITS, MAPPING_UNITS, rng),
        last_layer(MAPPING_UNITS, codes, rng),
    ]
    mapping = trained(mapping, outputs(encoder, peaks), codes, MAPPING_STEPS)
    layers = trained([*encoder, *mapping, *decoder], peaks, profiles, JOINT_STEPS, RATE / 10)
    named = {f"layer{depth}": layer for depth, layer in enumerate(layers)}
    return Fit({"masses": masses, "scale": scale, **named})


def _predict(arrays: Arrays, spectra: Sequence[Spectrum]) -> Floats:
    layers = [arrays[f"layer{depth}"] for depth in range(8)]
    lowest, span = arrays["scale"]
    return np.asarray(lowest + span * outputs(layers, peak_heights(spectra)[:, arrays["masses"]]))


def nine_layers(spectral: Size, sensory: Size) -> Method:
    fit = partial(_fit, spectral, sensory)
    return Method("autoencoder", "Nine-layer autoencoder model", RATED_SPECTRA, fit, _predict)


AUTOENCODER = nine_layers(Size(80, 30), Size(40, 30))
