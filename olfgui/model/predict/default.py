"""The default model of structure and odor."""

from collections.abc import Sequence

import numpy as np

from olfgui.model.predict.protocol import Arrays, Fit, Lesson, Method, filled
from olfgui.model.predict.structures import STRUCTURES, bits, tanimoto
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats


def _fit(lesson: Lesson, progress: Progress) -> Fit:
    progress(0, "Learning")
    known, values = bits(lesson.examples.inputs), filled(lesson.examples.values)
    mean = values.mean(axis=0)
    inverse = np.linalg.inv(tanimoto(known, known) + np.eye(len(known)))
    weights = inverse @ (values - mean)
    held_out = values - weights / np.diag(inverse)[:, None]
    return Fit({"bits": known, "weights": weights, "mean": mean}, held_out)


def _predict(arrays: Arrays, smiles: Sequence[str]) -> Floats:
    return tanimoto(bits(smiles), arrays["bits"]) @ arrays["weights"] + arrays["mean"]


DEFAULT = Method("default", "Default model", STRUCTURES, _fit, _predict)
