"""A form's export: one row per assessor, under headers such as "Sample 318 [Sweet]"."""

import re
from collections.abc import Sequence

from olfgui.model.data.ratings import Factor
from olfgui.model.data.reading.factors import count_combinations, factor_of
from olfgui.model.data.reading.words import is_sample_name, is_sensory

_TWO_PARTS = (r"(.+?) ?\[(.+)\]", r"(.+) - (.+)", r"(.+?)[_:. ] ?(.+)", r"(.+)[_:. ] ?(.+)")


def split_headers(headers: Sequence[str], surely_assessors: bool) -> tuple[Factor, Factor] | None:
    """Each header's sample and descriptor, if the headers pair every one with every other."""
    for pattern in _TWO_PARTS:
        matches = [match for header in headers if (match := re.fullmatch(pattern, header))]
        if not matches or len(matches) < len(headers):
            continue
        left, right = (factor_of([match[part] for match in matches]) for part in (1, 2))
        sizes = len(left.levels), len(right.levels)
        if min(sizes) < 2 or count_combinations([left, right]) < 0.9 * sizes[0] * sizes[1]:
            continue
        for samples, descriptors in ((left, right), (right, left)):
            by_elimination = any(map(is_sensory, descriptors.levels)) and not any(
                map(is_sensory, samples.levels)
            )
            if all(map(is_sample_name, samples.levels)) or (surely_assessors and by_elimination):
                return samples, descriptors
    return None
