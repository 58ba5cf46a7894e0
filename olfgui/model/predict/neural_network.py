"""A small dense neural network, for the default model of tags and for the autoencoders.

A network is a list of layers. A layer is a matrix of (inputs + 1) × outputs, whose last row is the
bias. scikit-learn's networks cannot leave out blank targets, drop out units, or be joined.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.model.stats.kernel import Reals

BATCH = 128
"""Samples in one step of training."""


def sigmoid(values: Reals) -> Reals:
    return 1 / (1 + np.exp(-values.clip(-30, 30)))


@dataclass(frozen=True)
class Activation:
    apply: Callable[[Reals], Reals]
    slope: Callable[[Reals], Reals]
    """The derivative, from the output."""


RELU = Activation(lambda values: np.maximum(values, 0), lambda output: output > 0)
SIGMOID = Activation(sigmoid, lambda output: output * (1 - output))


@dataclass(frozen=True)
class Dropout:
    """The shares of the inputs and of the hidden units that a step ignores. For `RELU` only."""

    inputs: float
    hidden: float
    rng: np.random.Generator

    def apply(self, signal: Reals, depth: int) -> Reals:
        share = self.hidden if depth else self.inputs
        return signal * (self.rng.random(signal.shape, np.float32) >= share) / (1 - share)


def random_layer(inputs: int, outputs: int, spread: float, rng: np.random.Generator) -> Reals:
    layer = rng.standard_normal((inputs + 1, outputs), np.float32) * spread
    layer[-1] = 0
    return layer


def starting_at(means: Reals, layer: Reals) -> Reals:
    """The last layer with biases that give `means`. Getting near 0 would saturate the others."""
    means = means.clip(1e-3, 1 - 1e-3)
    return np.vstack([layer[:-1], np.log(means / (1 - means))], dtype=np.float32)


def logits(layers: Sequence[Reals], inputs: Reals, activation: Activation) -> Reals:
    """The network's outputs before their sigmoid."""
    for layer in layers[:-1]:
        inputs = activation.apply(_weighted(layer, inputs))
    return _weighted(layers[-1], inputs)


def cross_entropy_slope(outputs: Reals, targets: Reals) -> Reals:
    """By the logits. A target that is NaN counts for nothing."""
    return np.nan_to_num(outputs - targets)


def squared_error_slope(outputs: Reals, targets: Reals) -> Reals:
    """Of half the squared error, by the logits."""
    return (outputs - targets) * SIGMOID.slope(outputs)


def gradients(
    layers: Sequence[Reals],
    inputs: Reals,
    targets: Reals,
    activation: Activation,
    loss_slope: Callable[[Reals, Reals], Reals],
    dropout: Dropout | None = None,
) -> list[Reals]:
    """Of the loss per sample, for each layer."""
    signals: list[Reals] = []
    for depth in range(len(layers)):
        signal = activation.apply(_weighted(layers[depth - 1], signals[-1])) if depth else inputs
        signals.append(dropout.apply(signal, depth) if dropout else signal)
    error = loss_slope(sigmoid(_weighted(layers[-1], signals[-1])), targets) / len(inputs)
    found = [np.empty_like(layer) for layer in layers]
    for depth in reversed(range(len(layers))):
        np.matmul(signals[depth].T, error, out=found[depth][:-1])
        found[depth][-1] = error.sum(axis=0)
        if depth:
            error = error @ layers[depth][:-1].T * activation.slope(signals[depth])
            if dropout:
                error /= 1 - dropout.hidden
    return found


class Adam:
    """Kingma and Ba's optimizer. It changes the layers in place."""

    def __init__(self, layers: Sequence[Reals]) -> None:
        self._layers, self._steps = layers, 0
        self._moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]

    def step(self, slopes: Sequence[Reals], rate: float) -> None:
        """This overwrites `slopes`, since new arrays would cost more than the sums."""
        self._steps += 1
        size = rate * (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for layer, slope, (mean, square) in zip(self._layers, slopes, self._moments, strict=True):
            mean *= 0.9
            mean += slope
            square *= 0.99
            # The constant keeps unused inputs from sinking into slow subnormal numbers.
            square += np.square(slope, out=slope) + 1e-16
            np.divide(mean, np.sqrt(square, out=slope), out=slope)
            slope *= size
            layer -= slope


def _weighted(layer: Reals, inputs: Reals) -> Reals:
    return inputs @ layer[:-1] + layer[-1]
