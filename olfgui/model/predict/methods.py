"""The methods that predict from a structure, by the name that `--method` takes."""

from olfgui.model.predict.default import DEFAULT
from olfgui.model.predict.method import trivial
from olfgui.model.predict.papers.nuclear_norm import NUCLEAR_NORM
from olfgui.model.predict.structures import STRUCTURES

METHODS = {method.name: method for method in (DEFAULT, NUCLEAR_NORM, trivial(STRUCTURES))}
