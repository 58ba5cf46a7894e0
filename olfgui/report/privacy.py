"""Pseudonyms that keep assessors' names and e-mail addresses out of exports."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, product

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.problems import Problem
from olfgui.model.phrases import listed
from olfgui.model.text import words_of

_GREEK = (  # noqa: SIM905
    "Alpha Beta Gamma Delta Epsilon Zeta Eta Theta Iota Kappa Lambda Mu Nu Xi Omicron Pi Rho Sigma "
    "Tau Upsilon Phi Chi Psi Omega"
).split()
_TREES = ("Birch", "Cedar", "Elm", "Fir", "Larch", "Maple", "Oak", "Pine", "Spruce", "Willow")
"""For a panel whose real codes are the Greek letters."""


def pseudonyms(names: Sequence[str]) -> dict[str, str]:
    """ "Anonymous Alpha" and so on. Labs code people by numbers and letters, so these have neither.

    A word that is part of a real name is passed over.
    """
    in_use = {word for name in names for word in words_of(name)}
    words = [word for word in _GREEK if word.lower() not in in_use]
    if len(words) < 2:
        words = list(_TREES)
    joined = ("-".join(each) for length in count(1) for each in product(words, repeat=length))
    return {name: f"Anonymous {word}" for name, word in zip(names, joined, strict=False)}


def assessor_codes(dataset: Dataset) -> dict[str, str]:
    """A pseudonym for each name, by order in the dataset as read, so that edits change nobody's."""
    assessors = dataset.as_read.assessors
    codes = pseudonyms(assessors.levels if assessors else ())
    for axis, spelling, name in dataset.edits.merged:
        if axis == "assessor" and spelling in codes:
            codes.setdefault(name, codes[spelling])
    return codes


def assessor_labels(dataset: Dataset, *, names: bool = False) -> dict[str, str]:
    """What tables and sentences call each assessor: a code, unless `names` are asked for."""
    return {name: name if names else code for name, code in assessor_codes(dataset).items()}


def problem_texts(dataset: Dataset, *, names: bool = False) -> list[str]:
    """The reader's problems. Only those about assessors' spellings quote a person's name."""
    codes = assessor_codes(dataset)

    def without_names(problem: Problem) -> Problem:
        who = listed([codes.get(name, "an assessor") for name in problem.names])
        return replace(problem, cause=f"{who} have nearly the same name, and may be one person.")

    return [
        str(without_names(problem) if problem.axis == "assessor" and not names else problem)
        for problem in dataset.problems
    ]
