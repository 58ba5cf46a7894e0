"""Small networks of sigmoid layers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olfgui.model.stats.arrays import Floats

Layer = NDArray[np.float32]
"""(Inputs + 1) × outputs: the weights, and the biases as the last row."""

RATE = 0.02
DECAY = 3e-5


def new_layer(inputs: int, outputs: int, rng: np.random.Generator) -> Layer:
    layer = rng.normal(0, (2 / (inputs + outputs)) ** 0.5, (inputs + 1, outputs))
    layer[-1] = 0
    return layer.astype(np.float32)


def last_layer(inputs: int, targets: Floats, rng: np.random.Generator) -> Layer:
    """Starts at the targets' means. Most are near 0, and getting there would saturate the rest."""
    layer, means = new_layer(inputs, targets.shape[1], rng), targets.mean(axis=0).clip(1e-3, 0.999)
    layer[-1] = np.log(means / (1 - means))
    return layer


def outputs(layers: Sequence[Layer], inputs: Floats) -> Floats:
    return _activations(layers, inputs)[-1]


def gradients(layers: Sequence[Layer], inputs: Floats, targets: Floats) -> list[Layer]:
    """Of half the squared error per sample."""
    activations = _activations(layers, inputs)
    error, found = (activations[-1] - targets) / len(inputs), []
    for depth in reversed(range(len(layers))):
        error = error * activations[depth + 1] * (1 - activations[depth + 1])
        found.append(np.vstack([activations[depth].T @ error, error.sum(axis=0)]))
        if depth:
            error = error @ layers[depth][:-1].T
    return found[::-1]


def trained(
    start: Sequence[Layer], inputs: Floats, targets: Floats, steps: int, rate: float = RATE
) -> list[Layer]:
    """Adam, with weight decay. Up to 128 samples make one step."""
    layers = [layer.copy() for layer in start]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    parts = -(-len(inputs) // 128)
    batches: list[tuple[Any, Any]] = [
        (inputs[part::parts].astype(np.float32), targets[part::parts].astype(np.float32))
        for part in range(parts)
    ]
    for step in range(1, steps + 1):
        size = rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        slopes = gradients(layers, *batches[step % parts])
        for layer, slope, mean, square in zip(layers, slopes, means, squares, strict=True):
            slope[:-1] += DECAY * layer[:-1]
            # The small constants keep idle weights out of the processor's slow denormal range.
            slope += 1e-12
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            layer -= size * mean / (np.sqrt(square) + 1e-7)
    return layers


def _activations(layers: Sequence[Layer], inputs: Floats) -> list[Floats]:
    found = [inputs]
    for layer in layers:
        found.append(0.5 + 0.5 * np.tanh(0.5 * (found[-1] @ layer[:-1] + layer[-1])))
    return found
