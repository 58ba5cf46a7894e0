"""The default model of structure and odor: auxiliary tags, kernel ridge and a second stage."""

from collections.abc import Sequence

import numpy as np

from olfgui.model.predict import auxiliary, regression, roots, tagging
from olfgui.model.predict.features import features_of
from olfgui.model.predict.method import Arrays, Fit, Lesson, Method, section, sections
from olfgui.model.predict.structures import PROBE, STRUCTURES
from olfgui.model.progress import Progress, part_of
from olfgui.model.stats.arrays import Floats


def _fit(lesson: Lesson, progress: Progress) -> Fit:
    examples = lesson.examples
    keys, smiles, values = regression.by_molecule(examples)
    # Roughly in proportion to the time that each stage takes.
    size, others = len(keys), sum(len(source.keys) for source in lesson.also)
    ends = np.cumsum([0, size, 1.6 * others, 0.6 * size, (3 * size + 1000) * examples.tags])
    stages = [part_of(progress, *(ends[at : at + 2] / ends[-1]).tolist()) for at in range(4)]
    molecules = features_of(smiles, stages[0])
    borrowed, hearsay = auxiliary.fit(lesson, keys, molecules, stages[1])
    targets, power = (values, 2) if examples.tags else (roots.with_roots(values), 1)
    ridge, held_out, crowding = regression.fit(molecules, targets, power, hearsay, stages[2])
    parts = {"auxiliary": borrowed, "ridge": ridge}
    if examples.tags:
        library = regression.first_library(ridge)
        parts["tagging"], held_out = tagging.fit(
            library, molecules, held_out, crowding, values, lesson.seed, stages[3]
        )
    else:
        parts["roots"], held_out = roots.fit(held_out, values)
    return Fit(sections(parts), held_out[examples.groups])


def _predict(arrays: Arrays, smiles: Sequence[str]) -> Floats:
    molecules, ridge = features_of(smiles), section(arrays, "ridge")
    hearsay = auxiliary.predict(section(arrays, "auxiliary"), molecules)
    values, crowding = regression.predict(ridge, molecules, hearsay)
    if networks := section(arrays, "tagging"):
        library = regression.first_library(ridge)
        return tagging.predict(networks, library, molecules, values, crowding)
    return roots.predict(section(arrays, "roots"), values)


def _probe() -> Floats:
    (found,) = features_of([PROBE])
    return np.concatenate([found.properties, *map(np.sort, found.fragments)], dtype=float)


DEFAULT = Method("default", "Default model", STRUCTURES, _fit, _predict, _probe)
