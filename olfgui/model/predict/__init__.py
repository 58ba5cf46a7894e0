"""How a molecule is likely to smell, and how far to trust that.

    model = train(dataset, also=[tags], progress=progress)   # or `cached_train`
    found = model.predict(["CCOC(=O)CCC"], progress)         # a `Prediction`
    record = Record(model.fields, model.arrays)
    model = restore(record.fields, record.arrays)
    for validation in validate(dataset, [tags], ["default"], progress=progress):
        ...                                                  # ever fuller; the last is `complete`
    wish = parse_wish("more rose, less green", model.descriptors)
    matches = search(model.known.values, like=found.best[0], wish=wish)

A `Method` is a pair of functions over arrays and a `Domain`, which is a kind of input. `learn` and
`compare` give any method intervals, calibration, storage and validation from a `Lesson`.

Importing this package loads numpy only.
"""

from olfgui.model.predict.method import Domain, Examples, Fit, Lesson, Method
from olfgui.model.predict.methods import METHODS
from olfgui.model.predict.model import LEVEL, Known, Prediction, PredictionModel, learn
from olfgui.model.predict.search import Matches, Wish, parse_wish, search
from olfgui.model.predict.training import cached_train, lesson_of, restore, train, validate
from olfgui.model.predict.validation import Reliability, Score, Validation, compare

__all__ = [
    "LEVEL",
    "METHODS",
    "Domain",
    "Examples",
    "Fit",
    "Known",
    "Lesson",
    "Matches",
    "Method",
    "Prediction",
    "PredictionModel",
    "Reliability",
    "Score",
    "Validation",
    "Wish",
    "cached_train",
    "compare",
    "learn",
    "lesson_of",
    "parse_wish",
    "restore",
    "search",
    "train",
    "validate",
]
