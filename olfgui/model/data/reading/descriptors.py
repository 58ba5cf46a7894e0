"""Which of the columns that the design leaves over hold ratings."""

from dataclasses import replace

import numpy as np

from olfgui.model.data.factors import determines
from olfgui.model.data.reading.structure import are_crossed
from olfgui.model.data.reading.survey import Survey
from olfgui.model.data.reading.words import (
    is_companion,
    is_intensity,
    is_pleasantness,
    is_sensory,
    is_summary,
    words_of,
)


def rating_columns(survey: Survey) -> list[int]:
    table, layout = survey.table, survey.layout
    found = [c for c in survey.free(None, "value") if survey.is_numeric(c)]
    found = [c for c in found if not is_summary(table.names[c], surely=True)] or found
    found += [c for c in survey.free("order", "variant") if _is_odor_word(survey, c)]
    found.sort()
    plain = [c for c in found if not is_companion(table.names[c])]
    if 0.3 * len(found) <= len(plain) <= 0.7 * len(found) and len(found) > 3:
        found = plain
    if layout.assessor:
        liking = survey.free("liking")
        # Overall intensity next to pleasantness is the pair that odor studies ask before the words.
        paired = {c + step for c in liking for step in (-1, 1)}
        if any(is_pleasantness(table.names[c]) for c in liking):
            paired = set(found)
        found = [c for c in found if not (is_intensity(table.names[c]) and c in paired)] or found
        found = _without_design_columns(survey, found)

    ticks = [c for c in found if table.columns[c].is_binary]
    if len(ticks) >= max(4, 0.75 * len(found)) and len(table) >= 20:
        found = [c for c in found if np.isin(table.columns[c].glance.numbers, (0, 1)).mean() > 0.8]
    elif len(ticks) < len(found) / 2:
        found = [c for c in found if not table.columns[c].has_ticks]
    spare = [c for c, hint in enumerate(survey.hints) if not hint and c not in found]
    spare = sorted(set(spare) - layout.taken())
    if found and len(table) <= 3:  # One blank or one slip is enough to hide a column of numbers.
        found += [c for c in spare if found[0] < c < found[-1] or not len(table.columns[c].glance)]
    elif found and len(ticks) >= len(found):  # A word that nobody ticked has an empty column.
        found += [c for c in spare if not len(table.columns[c].glance)]
    if found or (layout.descriptor and layout.shape == "wide"):
        return found
    return [c for c in survey.free("liking") if survey.is_numeric(c)]


def _is_odor_word(survey: Survey, column: int) -> bool:
    """Whether "Rank" or "Concentration" is rated here, rather than a part of the design."""
    layout = survey.layout
    words = words_of(survey.table.names[column])
    if words not in (["rank"], ["concentration"]) or not survey.is_numeric(column):
        return False
    if words == ["concentration"]:
        return survey.count([*layout.sample, column]) > survey.count(layout.sample)
    if not layout.assessor:
        return True
    sitting = layout.assessor + layout.replicate + survey.free("session")
    return survey.count([*sitting, column]) < 0.95 * survey.count(sitting + layout.sample)


def _without_design_columns(survey: Survey, found: list[int]) -> list[int]:
    """Leave out what is fixed by the assessor, the sample or the plan, such as age or order."""
    layout = survey.layout
    if len(survey.table) < 24 or not layout.sample:
        return found
    sample, assessor = survey.labels(layout.sample[0]), survey.labels(layout.assessor[-1])

    def is_planned(index: int) -> bool:
        column = survey.table.columns[index]
        if column.is_binary or is_sensory(survey.table.names[index]):
            return False
        # A few hundred rows mostly show that a column varies, which spares coding all of it.
        top = column.take(np.arange(min(len(column), 2000)))
        levels = len(top.labels.levels)
        if levels < 2 or np.bincount(top.labels.codes).max() > 0.8 * len(top):
            return False
        for factor in (sample, assessor):
            if len(factor.levels) * 4 <= len(column):
                start = replace(factor, codes=factor.codes[: len(top)])
                pairs = np.unique(start.codes * levels + top.labels.codes)
                if len(pairs) == len(np.unique(start.codes)) and determines(factor, column.labels):
                    return True
        return (
            column.is_whole and np.nanmin(top.numbers) == 1 and are_crossed(column.labels, assessor)
        )

    start, end = 0, len(found)
    while start < end and is_planned(found[start]):
        start += 1
    while start < end and is_planned(found[end - 1]):
        end -= 1
    return found[start:end] if end - start >= len(found) / 2 else found
