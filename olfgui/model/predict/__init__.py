"""How a molecule is likely to smell, and how far to trust that.

    model = train(dataset, also=[tags])
    found = model.predict(["CCOC(=O)CCC"])
    *_, comparison = validate(dataset, also=[tags])
    wish = parse_wish("more rose, less green", model.descriptors)
    matches = search(model.known.values, like=found.best[0], wish=wish)

`olfgui.model.predict.spectral` does the same from mass spectra. Importing loads numpy only.
"""

from olfgui.model.predict.method import MethodFit, PredictionMethod, TrainingData
from olfgui.model.predict.model import Prediction, PredictionModel, learn
from olfgui.model.predict.smell_search import OdorWish, SmellMatches, parse_wish, search
from olfgui.model.predict.storage import cached_train
from olfgui.model.predict.training import METHODS, lesson_of, train, validate
from olfgui.model.predict.validation import MethodComparison, MethodScore, compare

__all__ = [
    "METHODS",
    "MethodComparison",
    "MethodFit",
    "MethodScore",
    "OdorWish",
    "Prediction",
    "PredictionMethod",
    "PredictionModel",
    "SmellMatches",
    "TrainingData",
    "cached_train",
    "compare",
    "learn",
    "lesson_of",
    "parse_wish",
    "search",
    "train",
    "validate",
]
