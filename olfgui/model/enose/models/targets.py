"""What a column of labels is: an intensity, the presence of something, or classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.stats.arrays import Floats

Kind = Literal["auto", "number", "classes", "presence"]
NO_YES = ("no", "yes")
MOST_CODES = 3
"""So few different numbers are taken for codes of classes."""
MAX_CLASSES = 200
_CODED = {"class", "category", "type", "code", "variety", "cultivar", "origin"}
_NO_LABEL = {"unlabelled", "unlabeled", "unknown", "?"}


@dataclass(frozen=True)
class Target:
    name: str
    classes: tuple[str, ...] = ()
    """Empty for a number."""

    def worded(self, value: float) -> str:
        """A class as a verdict says it: "no defect", "grade A"."""
        if self.classes == NO_YES:
            return self.name if value else f"no {self.name}"
        named = self.classes[int(value)]
        return named if self.name.casefold() == "label" else f"{self.name} {named}"


def is_label(text: str) -> bool:
    from olfgui.model.data.reading.cells import is_blank  # The reader loads pandas.

    return not is_blank(text.strip()) and text.strip().casefold() not in _NO_LABEL


def read_target(
    name: str, texts: Sequence[str], runs: Sequence[str], kind: Kind
) -> tuple[Target, Floats]:
    """The target, and each run's number or the index of its class. `runs` are their names."""
    from olfgui.model.data.reading.cells import TICKS, as_number, clean
    from olfgui.model.enose.curve_tables import common_unit

    texts = [clean(text) for text in texts]
    ticks = TICKS | {"present": 1.0, "absent": 0.0, "none": 0.0, "0": 0.0, "1": 1.0}
    words = {text.lower() for text in texts}
    if kind != "number" and words <= ticks.keys() and not words >= {"x", "y"}:
        return Target(name, NO_YES), np.array([ticks[text.lower()] for text in texts])
    unit = common_unit(texts)
    numbers = np.array(
        [as_number(text.removesuffix(unit), "." if "." in text else ",") for text in texts]
    )
    known = ~np.isnan(numbers)
    is_coded = name.strip().casefold() in _CODED and not (numbers[known] % 1).any()
    if (
        kind == "auto"
        and not is_coded
        and known.mean() > 0.5
        and len(set(numbers[known])) > MOST_CODES
    ):
        kind = "presence" if _is_absent_or_lumped(name, numbers[known]) else "number"
    if kind in ("number", "presence"):
        if not known.all():
            bad = int(known.argmin())
            raise InputError(f'{runs[bad]}: its {name} is "{texts[bad]}", which is not a number.')
        return (
            (Target(name), numbers)
            if kind == "number"
            else (Target(name, NO_YES), (numbers > 0).astype(float))
        )
    if known.all():
        if kind == "auto" and (set(numbers) == {0, 1} or _is_defect(name, numbers)):
            return Target(name, NO_YES), (numbers > 0).astype(float)
        texts = [f"{number:.15g}{unit}" for number in numbers]
    spellings = {text.casefold(): text for text in reversed(texts)}
    if len(spellings) > MAX_CLASSES:
        raise InputError(f"{name} has {len(spellings):,} classes, and the limit is {MAX_CLASSES}.")
    places = {key: float(place) for place, key in enumerate(sorted(spellings))}
    classes = tuple(spellings[key] for key in places)
    return Target(name, classes), np.array([places[text.casefold()] for text in texts])


def _is_defect(name: str, numbers: Floats) -> bool:
    return "defe" in name.casefold() and bool(numbers.min() == 0 and np.mean(numbers == 0) >= 0.2)


def _is_absent_or_lumped(name: str, numbers: Floats) -> bool:
    """A defect's intensities are 0 for many samples and alike for the rest: no case for a line."""
    present = numbers[numbers != 0]
    lumped = len(present) <= len(numbers) * 2 / 3 and present.min() >= 0.4 * present.max() > 0
    return _is_defect(name, numbers) or bool(lumped)
