"""A small neural network that predicts many tags at once."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from olfgui.model.predict.method import column_means
from olfgui.model.stats.arrays import Ints
from olfgui.model.stats.kernel import Reals

BATCH = 128
EPOCHS = 15
ROUNDS = 30
RATE = 2e-3
DECAY = 0.5
INPUT_DROPOUT = 0.3


def logits(layers: Sequence[Reals], inputs: Reals) -> Reals:
    """A layer is a matrix whose last row is the bias."""
    for layer in layers[:-1]:
        inputs = np.maximum(inputs @ layer[:-1] + layer[-1], 0)
    return inputs @ layers[-1][:-1] + layers[-1][-1]


def sigmoid(values: Reals) -> Reals:
    return 1 / (1 + np.exp(-values.clip(-30, 30)))


def training(
    inputs: Reals,
    tags: Reals,
    rows: Ints,
    hidden: Sequence[int],
    dropout: float,
    rng: np.random.Generator,
) -> Iterator[list[Reals]]:
    """Minimize the cross-entropy of `rows` where it is not NaN, by AdamW with dropout.

    Yields the layers `ROUNDS` times, so that no piece of the work keeps a thread for long.
    """
    layers = _initial([inputs.shape[1], *hidden, tags.shape[1]], column_means(tags[rows]), rng)
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    batches = max(len(rows) // BATCH, 1)
    steps = ROUNDS * max(round(EPOCHS * batches / ROUNDS), 2)
    for step in range(steps):
        if step % batches == 0:
            order = np.array_split(rng.permutation(rows), batches)
        batch = order[step % batches]
        gradients = _gradients(layers, inputs[batch], tags[batch], dropout, rng)
        done = (step + 1) / steps
        rate = RATE * min(done / 0.1, (1 - done) / 0.9 + 0.01)
        for layer, gradient, (mean, square) in zip(layers, gradients, moments, strict=True):
            layer[:-1] *= 1 - rate * DECAY
            mean *= 0.9
            mean += gradient
            square *= 0.99
            # The constant keeps unused inputs from sinking into slow subnormal numbers.
            square += np.square(gradient, out=gradient) + 1e-16
            np.divide(mean, np.sqrt(square, out=gradient), out=gradient)
            gradient *= rate * (1 - 0.99 ** (step + 1)) ** 0.5 / (1 - 0.9 ** (step + 1))
            layer -= gradient
        if (step + 1) % (steps // ROUNDS) == 0:
            yield layers


def _initial(sizes: Sequence[int], shares: Reals, rng: np.random.Generator) -> list[Reals]:
    layers = []
    for before, after in pairwise(sizes):
        layers.append(rng.standard_normal((before + 1, after), np.float32) / before**0.5)
        layers[-1][-1] = 0
    shares = shares.clip(1e-3, 1 - 1e-3)
    layers[-1] *= 0.1
    layers[-1][-1] = np.log(shares / (1 - shares))
    return layers


def _gradients(
    layers: Sequence[Reals], inputs: Reals, tags: Reals, dropout: float, rng: np.random.Generator
) -> list[Reals]:
    signals = [_dropped(inputs, INPUT_DROPOUT, rng)]
    for layer in layers[:-1]:
        signals.append(_dropped(np.maximum(signals[-1] @ layer[:-1] + layer[-1], 0), dropout, rng))
    error = np.nan_to_num(sigmoid(logits(layers[-1:], signals[-1])) - tags) / len(inputs)
    gradients = [np.empty_like(layer) for layer in layers]
    for depth in reversed(range(len(layers))):
        np.matmul(signals[depth].T, error, out=gradients[depth][:-1])
        gradients[depth][-1] = error.sum(axis=0)
        if depth:
            error = error @ layers[depth][:-1].T * (signals[depth] > 0) / (1 - dropout)
    return gradients


def _dropped(signal: Reals, share: float, rng: np.random.Generator) -> Reals:
    return signal * (rng.random(signal.shape, np.float32) >= share) / (1 - share)
