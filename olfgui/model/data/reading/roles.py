"""Guessing a table's shape and which of its columns hold the ratings."""

import re
from dataclasses import replace

import numpy as np

from olfgui.model.data.reading.choices import Answer, Choices, Undecided
from olfgui.model.data.reading.design import guess_design
from olfgui.model.data.reading.factors import determines
from olfgui.model.data.reading.layout import Layout
from olfgui.model.data.reading.structure import are_crossed
from olfgui.model.data.reading.survey import Survey
from olfgui.model.data.reading.table import Table
from olfgui.model.data.reading.words import is_intensity, is_sensory, words_of
from olfgui.model.errors import InputError


def stated_layout(table: Table, choices: Choices) -> Layout:
    layout = Layout("wide" if table.grid.turned else choices.shape or "wide")
    for name, role in choices.stated_roles():
        column = table.find(name)
        if column in layout.taken() and column not in layout.columns(role):
            raise InputError(f'column "{name}" was given two roles.')
        if column not in layout.taken():
            layout.columns(role).append(column)
    layout.stated = layout.taken()
    return layout


def guess_roles(table: Table, layout: Layout, choices: Choices) -> None:
    """Fill in what `layout` leaves open. If this raises, it holds what was found so far."""
    survey = Survey(table, layout, choices)
    for role in ("smiles", "inchikey"):
        layout.columns(role).extend(
            [c for c, hint in enumerate(survey.hints) if hint == role and c not in layout.other][:1]
        )
    if choices.shape is None and not table.grid.turned:
        _guess_shape(survey)
    if layout.shape == "long":
        _guess_long_columns(survey)
    elif layout.shape == "tags" and not layout.descriptor:
        layout.descriptor = _tag_columns(survey) or survey.free(None, "value")[1:]
    guess_design(survey)
    if layout.shape == "wide":
        layout.descriptor = sorted(layout.descriptor + _rating_columns(survey))
    elif layout.shape == "long" and not layout.value:
        layout.value = _rating_columns(survey)
    if not layout.descriptor or (layout.shape == "long" and not layout.value):
        raise InputError(
            f"no column holds ratings. The columns are {', '.join(table.names[:30])}. "
            "Check the separator and the header row, or name a column with --descriptor."
        )


def _guess_shape(survey: Survey) -> None:
    layout, table = survey.layout, survey.table
    measured = [c for c in survey.free(None, "value", "liking") if survey.is_numeric(c)]
    stated_text = [c for c in layout.descriptor if not survey.is_numeric(c)]
    if layout.value or (measured and _descriptor_names(survey, measured) is not None):
        layout.shape = "long"
    elif not measured and len(stated_text) == len(layout.descriptor):
        if stated_text or _tag_columns(survey):
            layout.shape = "tags"
        elif len(table.columns) > 1 and not any(c.is_numeric for c in table.columns[1:]):
            raise Undecided(
                "no column holds numbers. If the separator and the header row are right, "
                "are the cells words that describe each sample?",
                Answer("yes", replace(survey.choices, shape="tags"), "--shape tags"),
            )


def _descriptor_names(survey: Survey, measured: list[int]) -> int | None:
    """The column of a long table that names the descriptors."""
    stated = [c for c in survey.layout.descriptor if not survey.is_numeric(c)]
    if len(stated) == 1 and len(survey.layout.descriptor) == 1 and not survey.is_unique(stated[0]):
        return stated[0]
    has_value = any(survey.hints[c] == "value" for c in measured)
    texts = [c for c in survey.free(None, "name", "descriptor") if survey.is_name(c)]
    texts = [c for c in texts if not survey.is_numeric(c) and not _holds_lists(survey, c)]
    if not texts:
        return None
    labels = survey.layout.key_columns() + survey.free("sample", "assessor", "code", "name") + texts

    def recurs(column: int) -> bool:
        others = [c for c in labels if c != column and not survey.is_unique(c)]
        return not survey.is_unique(column) and any(
            not determines(survey.labels(c), survey.labels(column)) for c in others
        )

    for column in texts:
        if survey.hints[column] == "descriptor" and (has_value or recurs(column)):
            return column
    if has_value or sum(not survey.table.columns[c].is_whole for c in measured) <= 1:
        for column in texts:
            names = survey.labels(column).levels[:200]
            if sum(map(is_sensory, names)) >= len(names) / 2 and recurs(column):
                few = len(measured) == 1 or (len(measured) < 5 and len(set(labels)) > 2)
                return column if has_value or few else None
    unexplained = [c for c in texts if recurs(c)]
    if has_value and len(measured) == 1 and unexplained and len(set(labels)) > 2:
        return unexplained[-1]
    return None


def _guess_long_columns(survey: Survey) -> None:
    layout = survey.layout
    measured = layout.value + [c for c in survey.free(None, "value") if survey.is_numeric(c)]
    if not layout.descriptor:
        found = _descriptor_names(survey, measured)
        texts = [c for c in survey.free(None, "descriptor", "tags") if not survey.is_numeric(c)]
        layout.descriptor = texts[-1:] if found is None else [found]
    if not layout.descriptor:
        raise InputError("no column seems to name the descriptors. Name it with --descriptor.")
    if not layout.value:
        named = [
            c for c in measured if survey.hints[c] == "value" or is_intensity(survey.table.names[c])
        ]
        layout.value = named[:1] or (measured if len(measured) == 1 else [])


def _holds_lists(survey: Survey, column: int) -> bool:
    """Whether cells list words that also occur in other cells."""
    cells = survey.labels(column).levels[:500]
    words = [word.strip(" '[]") for cell in cells for word in re.split("[;,|]", cell)]
    return len(words) > 1.1 * len(cells) and len(set(words)) < 0.85 * len(words)


def _tag_columns(survey: Survey) -> list[int]:
    names = survey.table.names
    texts = [
        c for c in survey.free(None, "descriptor", "tags", "value") if not survey.is_numeric(c)
    ]
    if not survey.layout.sample and not survey.free("sample", "name", "code"):
        texts = texts if survey.layout.smiles else [c for c in texts if c > 0]
    named = [
        c
        for c in texts
        if survey.hints[c] or any(w.startswith(("descript", "label")) for w in words_of(names[c]))
    ]
    lists = [c for c in texts if _holds_lists(survey, c)]
    found = named or lists or (texts if len(texts) == 1 and is_sensory(names[texts[0]]) else [])
    return [c for c in found if "raw" not in words_of(names[c])] or found


def _rating_columns(survey: Survey) -> list[int]:
    table, layout = survey.table, survey.layout
    found = [c for c in survey.free(None, "value") if survey.is_numeric(c)]
    found += [c for c in survey.free("order", "variant") if _is_odor_word(survey, c)]
    found.sort()
    if layout.assessor:
        liking = survey.free("liking")
        # Overall intensity next to pleasantness is the pair that odor studies ask before the words.
        found = [
            c for c in found if not (is_intensity(table.names[c]) and {c - 1, c + 1} & set(liking))
        ] or found
        found = _without_design_columns(survey, found)

    ticks = [c for c in found if table.columns[c].is_binary]
    if len(ticks) >= max(4, 0.75 * len(found)) and len(table) >= 20:
        found = [c for c in found if np.isin(table.columns[c].glance.numbers, (0, 1)).mean() > 0.8]
    elif len(ticks) < len(found) / 2:
        found = [c for c in found if not table.columns[c].has_ticks]
    if found and len(ticks) >= len(found):  # A word that nobody ticked has an empty column.
        taken = layout.taken()
        found += [
            c
            for c, column in enumerate(table.columns)
            if not len(column.glance) and not survey.hints[c] and c not in taken and len(table) > 3
        ]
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
