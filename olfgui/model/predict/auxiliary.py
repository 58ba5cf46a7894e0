"""Borrowing from large sets of tags: what they predict for a molecule describes its odor well."""

import hashlib
from collections.abc import Sequence

import numpy as np

from olfgui.model.predict import regression
from olfgui.model.predict.features import Features, features_of
from olfgui.model.predict.method import Arrays, Examples, Lesson, mean_filled, section, sections
from olfgui.model.predict.regression import Hearsay
from olfgui.model.predict.words import stems
from olfgui.model.progress import Progress, part_of
from olfgui.model.stats.arrays import Floats

FEWEST_MOLECULES = 30
SMALL_OVERLAP = 0.2

_latest: dict[bytes, tuple[list[str], Arrays, Floats]] = {}
"""The last set that was fitted. It is the same in every fold of a validation."""


def fit(
    lesson: Lesson, keys: Sequence[str], molecules: Sequence[Features], progress: Progress
) -> tuple[Arrays, Hearsay | None]:
    """The arrays, and what they say of the lesson's molecules without having seen them.

    A molecule's own tags must not shape its hearsay, or new molecules would look different.
    """
    sources = [source for source in lesson.also if len(set(source.keys)) >= FEWEST_MOLECULES]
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
        predicted = _scores(parts[str(number)], molecules)
        rows = {key: row for row, key in enumerate(their_keys)}
        shared = [row for row, key in enumerate(keys) if key in rows]
        predicted[shared] = held_out[[rows[keys[row]] for row in shared]]
        scores.append(predicted)
        shares.append((values.mean(axis=0) - floor) / span)
        spreads.append(values.std(axis=0) / span)
    tags = [set(stems(tag)) for source in sources for tag in source.descriptors]
    words = [set(stems(name)) for name in lesson.examples.descriptors]
    named = np.array([[bool(tag) and tag <= name for name in words] for tag in tags], float)
    arrays = {
        "sources": np.array([len(sources)]),
        "named": (named / np.sqrt(np.concatenate(shares) @ named + 1e-3)).astype(np.float32),
        "emphasis": (np.concatenate(spreads) + 1e-3) ** -0.25,
        **sections(parts),
    }
    return arrays, _hearsay(arrays, scores)


def predict(arrays: Arrays, molecules: Sequence[Features]) -> Hearsay | None:
    if not arrays:
        return None
    parts = (section(arrays, str(number)) for number in range(arrays["sources"][0]))
    return _hearsay(arrays, [_scores(part, molecules) for part in parts])


def _scores(part: Arrays, molecules: Sequence[Features]) -> Floats:
    pieces = (molecules[start : start + 2000] for start in range(0, len(molecules), 2000))
    return np.vstack([regression.predict(part, piece)[0] for piece in pieces])


def _hearsay(arrays: Arrays, scores: Sequence[Floats]) -> Hearsay:
    tags = np.hstack(scores).clip(0)
    profiles = tags * arrays["emphasis"] + 1e-6
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True)
    return Hearsay(profiles.astype(np.float32), tags @ arrays["named"])


def _fit_source(
    source: Examples, floor: float, span: float, progress: Progress
) -> tuple[list[str], Arrays, Floats]:
    digest = hashlib.sha256(repr(source.inputs).encode() + source.values.tobytes()).digest()
    found = _latest.get(digest)
    if found is None:
        keys, smiles, values = regression.by_molecule(source)
        molecules = features_of(smiles, part_of(progress, 0, 0.6))
        stage = part_of(progress, 0.6, 1)
        found = keys, *regression.fit(molecules, (values - floor) / span, 1, None, stage)[:2]
        _latest.clear()
        _latest[digest] = found
    return found
