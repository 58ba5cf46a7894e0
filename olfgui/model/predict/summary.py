"""The figures of a validation without its predictions: small enough to keep in a project."""

from dataclasses import dataclass, fields

import numpy as np

from olfgui.model.predict.validation import Validation
from olfgui.model.project import Record
from olfgui.model.stats.arrays import Floats


@dataclass(frozen=True, eq=False)
class Summary:
    """Arrays have a row for each method. The first is the one in use, and the last is trivial."""

    methods: tuple[str, ...]
    descriptors: tuple[str, ...]
    tags: bool
    molecules: int
    level: float
    folds: int
    folds_done: int
    overall: Floats
    pooled_r: Floats
    trust: Floats
    """The share of ratings within their intervals, or the calibration error of tags."""
    by_descriptor: Floats
    reliability: Floats
    """For the first method and tags: probabilities in bins, and how often the tag was given."""

    @property
    def complete(self) -> bool:
        return self.folds_done == self.folds

    def record(self, stamp: object) -> Record:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {name: each for name, each in values.items() if isinstance(each, np.ndarray)}
        plain = {name: each for name, each in values.items() if name not in arrays}
        return Record({**plain, "stamp": stamp}, arrays)

    @staticmethod
    def restored(record: Record) -> Summary:
        values = {**record.fields, **record.arrays}
        values |= {name: tuple(values[name]) for name in ("methods", "descriptors")}
        return Summary(*(values[field.name] for field in fields(Summary)))


def summary_of(validation: Validation) -> Summary:
    scores, examples = validation.scores, validation.examples
    bins = scores[0].reliability
    return Summary(
        tuple(score.method.title for score in scores),
        examples.descriptors,
        examples.tags,
        len(set(examples.keys)),
        validation.level,
        validation.folds,
        validation.folds_done,
        np.array([score.overall for score in scores]),
        np.array([score.pooled_r for score in scores]),
        np.array([s.reliability.error if s.reliability else s.coverage for s in scores], float),
        np.array([score.by_descriptor for score in scores]),
        np.array([bins.predicted, bins.observed]) if bins else np.empty((2, 0)),
    )
