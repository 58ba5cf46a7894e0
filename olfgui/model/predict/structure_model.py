"""The default method for structures, in three stages.

1. Each auxiliary set of tags gets a model of its own, whose predictions describe a molecule's odor.
2. Kernel ridge regression on the structures and those predictions gives first values.
3. Ratings are blended with a fit to their square roots. Tags go through small neural networks.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np

from olfgui.model.predict.method import (
    Arrays,
    MethodFit,
    PredictionMethod,
    TrainingData,
    TrainingExamples,
    column_means,
    mean_filled,
    nest_arrays,
    nested_arrays,
)
from olfgui.model.predict.neural_network import (
    BATCH,
    RELU,
    Adam,
    Dropout,
    cross_entropy_slope,
    gradients,
    logits,
    random_layer,
    sigmoid,
    starting_at,
)
from olfgui.model.predict.smell_search import word_stems
from olfgui.model.predict.structure_features import (
    FRAGMENT_KINDS,
    PROBE,
    STRUCTURES,
    StructureFeatures,
    common_codes,
    describe,
    features_of,
    has_codes,
    kernel_basis,
    standardized,
    structure_kernel,
)
from olfgui.model.progress import Progress, part_of
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.kernel import Reals, kernel_ridge
from olfgui.model.stats.parallel import in_parallel
from olfgui.model.stats.scores import correlation_matrix

FEWEST_AUXILIARY = 30
SMALL_OVERLAP = 0.2

_last_auxiliary_fit: dict[bytes, tuple[Sequence[str], Arrays, Floats]] = {}
"""The last auxiliary set that was fitted. It is the same in every fold of a validation."""

MOST_IN_ONE_PART = 7_000
"""Time grows with the cube of this. More molecules are dealt into parts, which are averaged."""
TUNED_UP_TO = 1_500
RIDGES = (0.15, 0.3, 0.6, 1.2, 2.5, 6.0)
NEIGHBORHOOD_SIZES = (1, 3, 10, 50)

SQUARE_ROOT_SHARES = (0.0, 0.25, 0.5)

NETWORKS = (((384, 256), 0.3), ((512,), 0.5), ((384, 256), 0.3)) * 2
"""Hidden sizes and dropout of the networks for tags. A mean over shapes errs less."""
FRAGMENT_INPUTS = (300, 400, 300, 0)
"""How many of the commonest fragments of each kind are inputs."""
RELATED_SHARE = 0.3
"""The share of the answer that comes straight from the kernel's scores of correlated tags."""

EPOCHS = 15
ROUNDS = 30
LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.5
INPUT_DROPOUT = 0.3


@dataclass(frozen=True, eq=False)
class AuxiliaryPredictions:
    """What auxiliary sets predict for some molecules."""

    profiles: Floats
    """Of length 1."""
    hints: Floats
    """For each descriptor to be learned, the prediction for the tags of the same name."""

    def take(self, rows: slice) -> AuxiliaryPredictions:
        return AuxiliaryPredictions(self.profiles[rows], self.hints[rows])

    def hints_for(self, columns: int) -> Floats:
        """The descriptors may be there twice, the second time as roots."""
        return np.tile(self.hints, columns // self.hints.shape[1])


def _fit(training: TrainingData, progress: Progress) -> MethodFit:
    examples = training.examples.by_molecule()
    values, size = examples.values, len(examples.keys)
    # Roughly in proportion to the time that each stage takes.
    others = sum(len(source.keys) for source in training.auxiliary)
    ends = np.cumsum([0, size, 1.6 * others, 0.6 * size, 3 * size + 1000 if examples.tags else 0])
    stages = [part_of(progress, *span) for span in pairwise((ends / ends[-1]).tolist())]
    molecules, parts = features_of(examples.inputs, stages[0]), dict[str, Arrays]()
    parts["auxiliary"], auxiliary = _fit_auxiliary(training, examples.keys, molecules, stages[1])
    targets, power = (values, 2) if examples.tags else (_with_square_roots(values), 1)
    parts["ridge"], held_out, density = _fit_ridge(molecules, targets, power, auxiliary, stages[2])
    if examples.tags:
        basis = nested_arrays(parts["ridge"], "0/library")
        parts["tagging"], held_out = _fit_networks(
            basis, molecules, held_out, density, values, training.seed, stages[3]
        )
    else:
        parts["roots"], held_out = _fit_blend(held_out, values)
    return MethodFit(nest_arrays(parts), held_out[training.examples.groups])


def _predict(arrays: Arrays, smiles: Sequence[str]) -> Floats:
    molecules, ridge = features_of(smiles), nested_arrays(arrays, "ridge")
    auxiliary = _predict_auxiliary(nested_arrays(arrays, "auxiliary"), molecules)
    values, density = _predict_ridge(ridge, molecules, auxiliary)
    if networks := nested_arrays(arrays, "tagging"):
        basis = nested_arrays(ridge, "0/library")
        return _predict_networks(networks, basis, molecules, values, density)
    return _predict_blend(nested_arrays(arrays, "roots"), values)


def _probe() -> Floats:
    found = describe(PROBE)
    return np.concatenate([found.properties, *map(np.sort, found.fragments)], dtype=float)


STRUCTURE_METHOD = PredictionMethod("default", "Default model", STRUCTURES, _fit, _predict, _probe)


# Stage 1: auxiliary tags


def _fit_auxiliary(
    training: TrainingData,
    keys: Sequence[str],
    molecules: Sequence[StructureFeatures],
    progress: Progress,
) -> tuple[Arrays, AuxiliaryPredictions | None]:
    """Models of the auxiliary sets, and their held-out predictions for the training molecules.

    A molecule's own tags must not shape these, or new molecules would look different.
    """
    sources = [source for source in training.auxiliary if len(set(source.keys)) >= FEWEST_AUXILIARY]
    if not sources:
        return {}, None
    parts, scores, shares, spreads = {}, [], [], []
    for number, source in enumerate(sources):
        rest = source.without(set(keys))
        if len(rest.keys) >= (1 - SMALL_OVERLAP) * len(source.keys):
            source = rest
        values = mean_filled(source.values)
        floor, span = values.min(), np.ptp(values) or 1
        stage = part_of(progress, number / len(sources), (number + 1) / len(sources))
        their_keys, parts[str(number)], held_out = _fit_source(source, floor, span, stage)
        predicted = _source_scores(parts[str(number)], molecules)
        rows = {key: row for row, key in enumerate(their_keys)}
        shared = [row for row, key in enumerate(keys) if key in rows]
        predicted[shared] = held_out[[rows[keys[row]] for row in shared]]
        scores.append(predicted)
        shares.append((values.mean(axis=0) - floor) / span)
        spreads.append(values.std(axis=0) / span)
    tags = [set(word_stems(tag)) for source in sources for tag in source.descriptors]
    words = [set(word_stems(name)) for name in training.examples.descriptors]
    named = np.array([[bool(tag) and tag <= name for name in words] for tag in tags], float)
    arrays = {
        "sources": np.array([len(sources)]),
        "named": (named / np.sqrt(np.concatenate(shares) @ named + 1e-3)).astype(np.float32),
        "emphasis": (np.concatenate(spreads) + 1e-3) ** -0.25,
        **nest_arrays(parts),
    }
    return arrays, _auxiliary_predictions(arrays, scores)


def _predict_auxiliary(
    arrays: Arrays, molecules: Sequence[StructureFeatures]
) -> AuxiliaryPredictions | None:
    if not arrays:
        return None
    parts = (nested_arrays(arrays, str(number)) for number in range(arrays["sources"][0]))
    return _auxiliary_predictions(arrays, [_source_scores(part, molecules) for part in parts])


def _source_scores(part: Arrays, molecules: Sequence[StructureFeatures]) -> Floats:
    pieces = (molecules[start : start + 2000] for start in range(0, len(molecules), 2000))
    return np.vstack([_predict_ridge(part, piece)[0] for piece in pieces])


def _auxiliary_predictions(arrays: Arrays, scores: Sequence[Floats]) -> AuxiliaryPredictions:
    tags = np.hstack(scores).clip(0)
    profiles = tags * arrays["emphasis"] + 1e-6
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True)
    return AuxiliaryPredictions(profiles.astype(np.float32), tags @ arrays["named"])


def _fit_source(
    source: TrainingExamples, floor: float, span: float, progress: Progress
) -> tuple[Sequence[str], Arrays, Floats]:
    digest = hashlib.sha256(repr(source.inputs).encode() + source.values.tobytes()).digest()
    found = _last_auxiliary_fit.get(digest)
    if found is None:
        merged = source.by_molecule()
        molecules = features_of(merged.inputs, part_of(progress, 0, 0.6))
        targets = (merged.values - floor) / span
        arrays, held_out, _ = _fit_ridge(molecules, targets, 1, None, part_of(progress, 0.6, 1))
        found = merged.keys, arrays, held_out
        _last_auxiliary_fit.clear()
        _last_auxiliary_fit[digest] = found
    return found


# Stage 2: kernel ridge regression


def _fit_ridge(
    molecules: Sequence[StructureFeatures],
    values: Floats,
    power: int,
    auxiliary: AuxiliaryPredictions | None,
    progress: Progress,
) -> tuple[Arrays, Floats, Floats]:
    """The arrays, and each molecule's values and density had it been left out.

    A higher `power` makes the kernel more local.
    """
    count = ceil(len(molecules) / MOST_IN_ONE_PART)
    parts, held_out, density = (
        {},
        np.zeros(values.shape),
        np.zeros((len(values), len(NEIGHBORHOOD_SIZES))),
    )
    for number in range(count):
        stage = part_of(progress, number / count, (number + 1) / count)
        for offset in range(count):
            rows = slice((number + offset) % count, None, count)
            their_auxiliary = auxiliary and auxiliary.take(rows)
            if offset == 0:
                part, *found = _fit_part(
                    molecules[rows], values[rows], power, their_auxiliary, stage
                )
                parts[str(number)] = part
            else:
                stage(1, "Comparing the molecules")
                found = list(_predict_part(part, molecules[rows], their_auxiliary))
            held_out[rows] += found[0] / count
            density[rows] += found[1] / count
    return {"parts": np.array([count]), **nest_arrays(parts)}, held_out, density


def _predict_ridge(
    arrays: Arrays,
    molecules: Sequence[StructureFeatures],
    auxiliary: AuxiliaryPredictions | None = None,
) -> tuple[Floats, Floats]:
    """The values, and how dense the known molecules are around each."""
    parts = (nested_arrays(arrays, str(number)) for number in range(arrays["parts"][0]))
    values, density = zip(*(_predict_part(p, molecules, auxiliary) for p in parts), strict=True)
    return np.mean(values, axis=0), np.mean(density, axis=0)


def _fit_part(
    molecules: Sequence[StructureFeatures],
    values: Floats,
    power: int,
    auxiliary: AuxiliaryPredictions | None,
    progress: Progress,
) -> tuple[Arrays, Floats, Floats]:
    basis = kernel_basis(molecules)
    structures = structure_kernel(basis, molecules, part_of(progress, 0, 0.4))
    density = _density(structures, skipped=1)
    tuned = len(molecules) <= TUNED_UP_TO
    shares = (0.0,) if auxiliary is None else (0.0, 0.5, 1.0) if tuned else (0.0, 0.5)
    trials = [(share, ridge) for share in shares for ridge in (RIDGES if tuned else (1.0,))]
    profiles = auxiliary.profiles if auxiliary else None
    hints = auxiliary.hints_for(values.shape[1]) if auxiliary else None
    best = None
    for number, (share, ridge) in enumerate(trials):
        stage = part_of(
            progress, *(0.4 + 0.6 * done / len(trials) for done in (number, number + 1))
        )
        mixed = _mixed_kernel(structures, power, share, profiles, profiles)
        found = kernel_ridge(mixed, values, ridge, hints, stage)
        error = np.nansum((found.held_out - values) ** 2)
        if best is None or error < best[0]:
            best = error, share, found
    assert best is not None
    _, share, found = best
    arrays = {"weights": found.weights, "offset": found.offset, "slopes": found.slopes}
    arrays |= {"shape": np.array([power, share]), **nest_arrays({"library": basis})}
    if profiles is not None:
        arrays["profiles"] = profiles
    return arrays, found.held_out, density


def _predict_part(
    part: Arrays, molecules: Sequence[StructureFeatures], auxiliary: AuxiliaryPredictions | None
) -> tuple[Floats, Floats]:
    structures = structure_kernel(nested_arrays(part, "library"), molecules)
    power, share = part["shape"].tolist()
    profiles = auxiliary.profiles if auxiliary else None
    hints = auxiliary.hints_for(len(part["slopes"])) if auxiliary else 0
    mixed = _mixed_kernel(structures, int(power), share, profiles, part.get("profiles"))
    values = mixed @ part["weights"] + part["offset"] + hints * part["slopes"]
    return values, _density(structures, skipped=0)


def _mixed_kernel(
    structures: Floats, power: int, share: float, first: Floats | None, second: Floats | None
) -> Floats:
    """`share` of the kernel asks that molecules be alike in their predicted tags too."""
    mixed = structures**power
    if share and first is not None and second is not None:
        mixed *= 1 - share
        mixed += (share / 2 * first) @ second.T * (1 + structures)
    return mixed


def _density(structures: Floats, skipped: int) -> Floats:
    """The mean similarity of the nearest few. A known molecule skips itself."""
    rest = max(structures.shape[1] - NEIGHBORHOOD_SIZES[-1] - skipped, 0)
    ascending = np.sort(np.partition(structures, rest, axis=1)[:, rest:], axis=1)
    nearest = ascending[:, ::-1][:, skipped:]
    return np.column_stack([nearest[:, :count].mean(axis=1) for count in NEIGHBORHOOD_SIZES])


# Stage 3 for ratings: square roots


def _with_square_roots(values: Floats) -> Floats:
    """Most ratings are near zero and a few are high.

    A fit to the ratings follows the few, and a fit to their square roots the many.
    """
    return np.hstack([values, np.sqrt(values - np.nanmin(values))])


def _fit_blend(held_out: Floats, values: Floats) -> tuple[Arrays, Floats]:
    """`held_out` predicts the values and their roots. Returns the arrays and the best blend."""
    bottom = np.nanmin(values)
    squares = held_out[:, values.shape[1] :].clip(0) ** 2
    # The square of a mean root falls short of the mean.
    gain = np.nansum(values - bottom) / (squares[~np.isnan(values)].sum() + 1e-30)
    offset = column_means(values - gain * squares)
    blends = [{"blend": np.array([gain, share]), "offset": offset} for share in SQUARE_ROOT_SHARES]
    best = min(blends, key=lambda blend: np.nansum((_predict_blend(blend, held_out) - values) ** 2))
    return best, _predict_blend(best, held_out)


def _predict_blend(arrays: Arrays, both: Floats) -> Floats:
    (gain, share), (plain, roots) = arrays["blend"], np.hsplit(both, 2)
    return (1 - share) * plain + share * (arrays["offset"] + gain * roots.clip(0) ** 2)


# Stage 3 for tags: networks that weigh the scores of all tags together


def _fit_networks(
    basis: Arrays,
    molecules: Sequence[StructureFeatures],
    scores: Reals,
    density: Reals,
    tags: Reals,
    seed: int,
    progress: Progress,
) -> tuple[Arrays, Reals]:
    """`scores` are held out. Returns the arrays, and probabilities that are held out too."""
    arrays: dict[str, Reals] = {
        kind: common_codes(nested_arrays(basis, kind), count)
        for kind, count in zip(FRAGMENT_KINDS, FRAGMENT_INPUTS, strict=True)
    }
    evidence = _evidence(scores, density)
    arrays |= {"center": evidence.mean(axis=0), "scale": evidence.std(axis=0) + 1e-3}
    inputs = _network_inputs(arrays, basis, molecules, evidence)
    count, targets = len(NETWORKS), tags.astype(np.float32)
    # Each network is blind to one part of the molecules, and gives those their held-out values.
    part = np.random.default_rng(seed).permutation(len(inputs)) % count
    runs = [
        _train_network(
            inputs,
            targets,
            np.flatnonzero(part != number),
            *shape,
            np.random.default_rng([seed, number]),
        )
        for number, shape in enumerate(NETWORKS)
    ]
    for done in range(ROUNDS):
        progress(done / ROUNDS, "Learning how the tags go together")
        networks = list(in_parallel(lambda run: next(run), runs))
    held_out = np.empty(tags.shape)
    for number, layers in enumerate(networks):
        held_out[part == number] = logits(layers, inputs[part == number], RELU)
        arrays |= {f"{number}/{depth}": layer for depth, layer in enumerate(layers)}
    related = correlation_matrix(mean_filled(tags)) / (scores.std(axis=0) + 1e-3)[:, None]
    related *= RELATED_SHARE * held_out.std(axis=0) / ((scores @ related).std(axis=0) + 1e-9)
    shift = RELATED_SHARE * held_out.mean(axis=0) - scores.mean(axis=0) @ related
    arrays |= {"related": related.astype(np.float32), "shift": shift}
    return arrays, _with_related_tags(arrays, held_out, scores)


def _train_network(
    inputs: Reals,
    tags: Reals,
    rows: Ints,
    hidden: Sequence[int],
    dropout: float,
    rng: np.random.Generator,
) -> Iterator[list[Reals]]:
    """Minimize the cross-entropy of `rows`, by AdamW with dropout.

    Yields the layers `ROUNDS` times, so that no piece of the work keeps a thread for long.
    """
    sizes = [inputs.shape[1], *hidden, tags.shape[1]]
    layers = [random_layer(before, after, before**-0.5, rng) for before, after in pairwise(sizes)]
    layers[-1] = starting_at(column_means(tags[rows]), 0.1 * layers[-1])
    adam, dropouts = Adam(layers), Dropout(INPUT_DROPOUT, dropout, rng)
    batches = max(len(rows) // BATCH, 1)
    steps = ROUNDS * max(round(EPOCHS * batches / ROUNDS), 2)
    for step in range(steps):
        if step % batches == 0:
            order = np.array_split(rng.permutation(rows), batches)
        batch, done = order[step % batches], (step + 1) / steps
        slopes = gradients(layers, inputs[batch], tags[batch], RELU, cross_entropy_slope, dropouts)
        rate = LEARNING_RATE * min(done / 0.1, (1 - done) / 0.9 + 0.01)
        for layer in layers:
            layer[:-1] *= 1 - rate * WEIGHT_DECAY
        adam.step(slopes, rate)
        if (step + 1) % (steps // ROUNDS) == 0:
            yield layers


def _predict_networks(
    arrays: Arrays,
    basis: Arrays,
    molecules: Sequence[StructureFeatures],
    scores: Reals,
    density: Reals,
) -> Reals:
    inputs = _network_inputs(arrays, basis, molecules, _evidence(scores, density))
    answers = [
        logits([arrays[f"{number}/{depth}"] for depth in range(len(hidden) + 1)], inputs, RELU)
        for number, (hidden, _) in enumerate(NETWORKS)
    ]
    return _with_related_tags(arrays, np.mean(answers, axis=0), scores)


def _with_related_tags(arrays: Arrays, answers: Reals, scores: Reals) -> Reals:
    return sigmoid((1 - RELATED_SHARE) * answers + scores @ arrays["related"] + arrays["shift"])


def _evidence(scores: Reals, density: Reals) -> Reals:
    return np.column_stack([np.sqrt(scores.clip(0) + 0.01), scores.sum(axis=1), density])


def _network_inputs(
    arrays: Arrays, basis: Arrays, molecules: Sequence[StructureFeatures], evidence: Reals
) -> Reals:
    fragments = [
        has_codes(arrays[kind], [molecule.fragments[number] for molecule in molecules])
        for number, kind in enumerate(FRAGMENT_KINDS)
    ]
    scaled = (evidence - arrays["center"]) / arrays["scale"]
    return np.hstack([scaled, standardized(basis, molecules), *fragments], dtype=np.float32)
