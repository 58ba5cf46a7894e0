"""Headers that name two things, such as a form's "Sample 318 [Sweet]", or "Judge 2_Sweet"."""

import re
from collections.abc import Iterator, Sequence

from olfgui.model.data.factors import count_combinations, factor_of
from olfgui.model.data.ratings import Factor
from olfgui.model.data.reading.structure import meaning_of_names
from olfgui.model.data.reading.words import is_sample_name, is_sensory

_TWO_PARTS = (r"(.+?) ?\[(.+)\]", r"(.+) - (.+)", r"(.+?)[_:. ] ?(.+)", r"(.+)[_:. ] ?(.+)")


def split_headers(headers: Sequence[str], surely_assessors: bool) -> tuple[Factor, Factor] | None:
    """Each header's sample and descriptor, where a row is an assessor."""
    for samples, descriptors in _pairings(headers):
        by_elimination = any(map(is_sensory, descriptors.levels)) and not any(
            map(is_sensory, samples.levels)
        )
        if all(map(is_sample_name, samples.levels)) or (surely_assessors and by_elimination):
            return samples, descriptors
    return None


def split_by_assessor(headers: Sequence[str]) -> tuple[Factor, Factor] | None:
    """Each header's assessor and descriptor, where a row is a sample."""
    pairs = _pairings(headers)
    return next((pair for pair in pairs if meaning_of_names(pair[0].levels) == "assessor"), None)


def split_at_brackets(headers: Sequence[str]) -> tuple[Factor, Factor] | None:
    """The two parts of each header that was joined from two rows."""
    return next(_pairings(headers), None)


def _pairings(headers: Sequence[str]) -> Iterator[tuple[Factor, Factor]]:
    """The ways to cut the headers in two, so that every part is paired with every other."""
    for pattern in _TWO_PARTS:
        matches = [match for header in headers if (match := re.fullmatch(pattern, header))]
        if not matches or len(matches) < len(headers):
            continue
        left, right = (factor_of([match[part] for match in matches]) for part in (1, 2))
        sizes = len(left.levels), len(right.levels)
        if min(sizes) > 1 and count_combinations([left, right]) >= 0.9 * sizes[0] * sizes[1]:
            yield left, right
            yield right, left
