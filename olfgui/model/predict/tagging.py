"""The second stage for tags: networks that weigh the kernel's scores for all tags together."""

from collections.abc import Sequence

import numpy as np

from olfgui.model.predict import network
from olfgui.model.predict.features import FAMILIES, Features
from olfgui.model.predict.likeness import common_codes, has_codes, standardized
from olfgui.model.predict.method import Arrays, mean_filled, section
from olfgui.model.progress import Progress
from olfgui.model.stats.kernel import Reals
from olfgui.model.stats.parallel import in_parallel
from olfgui.model.stats.scores import correlation_matrix

NETWORKS = (((384, 256), 0.3), ((512,), 0.5), ((384, 256), 0.3)) * 2
"""Hidden sizes and dropout. Unlike shapes err differently, so their mean is better."""
FRAGMENTS = (300, 400, 300, 0)
"""How many of the commonest fragments of each family are inputs."""
RELATED = 0.3
"""The share of the answer that comes straight from the kernel's scores of correlated tags."""


def fit(
    library: Arrays,
    molecules: Sequence[Features],
    scores: Reals,
    crowding: Reals,
    tags: Reals,
    seed: int,
    progress: Progress,
) -> tuple[Arrays, Reals]:
    """`scores` are held out. Returns the arrays, and probabilities that are held out too."""
    arrays: dict[str, Reals] = {
        family: common_codes(section(library, family), count)
        for family, count in zip(FAMILIES, FRAGMENTS, strict=True)
    }
    evidence = _evidence(scores, crowding)
    arrays |= {"center": evidence.mean(axis=0), "scale": evidence.std(axis=0) + 1e-3}
    inputs = _inputs(arrays, library, molecules, evidence)
    count, targets = len(NETWORKS), tags.astype(np.float32)
    # Each network is blind to one part of the molecules, and gives those their held-out values.
    part = np.random.default_rng(seed).permutation(len(inputs)) % count
    runs = [
        network.training(
            inputs,
            targets,
            np.flatnonzero(part != number),
            *shape,
            np.random.default_rng([seed, number]),
        )
        for number, shape in enumerate(NETWORKS)
    ]
    for done in range(network.ROUNDS):
        progress(done / network.ROUNDS, "Learning how the tags go together")
        networks = list(in_parallel(lambda run: next(run), runs))
    held_out = np.empty(tags.shape)
    for number, layers in enumerate(networks):
        held_out[part == number] = network.logits(layers, inputs[part == number])
        arrays |= {f"{number}/{depth}": layer for depth, layer in enumerate(layers)}
    related = correlation_matrix(mean_filled(tags)) / (scores.std(axis=0) + 1e-3)[:, None]
    related *= RELATED * held_out.std(axis=0) / ((scores @ related).std(axis=0) + 1e-9)
    shift = RELATED * held_out.mean(axis=0) - scores.mean(axis=0) @ related
    arrays |= {"related": related.astype(np.float32), "shift": shift}
    return arrays, _blended(arrays, held_out, scores)


def predict(
    arrays: Arrays, library: Arrays, molecules: Sequence[Features], scores: Reals, crowding: Reals
) -> Reals:
    inputs = _inputs(arrays, library, molecules, _evidence(scores, crowding))
    answers = [
        network.logits([arrays[f"{number}/{depth}"] for depth in range(len(hidden) + 1)], inputs)
        for number, (hidden, _) in enumerate(NETWORKS)
    ]
    return _blended(arrays, np.mean(answers, axis=0), scores)


def _blended(arrays: Arrays, logits: Reals, scores: Reals) -> Reals:
    return network.sigmoid((1 - RELATED) * logits + scores @ arrays["related"] + arrays["shift"])


def _evidence(scores: Reals, crowding: Reals) -> Reals:
    return np.column_stack([np.sqrt(scores.clip(0) + 0.01), scores.sum(axis=1), crowding])


def _inputs(
    arrays: Arrays, library: Arrays, molecules: Sequence[Features], evidence: Reals
) -> Reals:
    fragments = [
        has_codes(arrays[family], [molecule.fragments[number] for molecule in molecules])
        for number, family in enumerate(FAMILIES)
    ]
    scaled = (evidence - arrays["center"]) / arrays["scale"]
    return np.hstack([scaled, standardized(library, molecules), *fragments], dtype=np.float32)
