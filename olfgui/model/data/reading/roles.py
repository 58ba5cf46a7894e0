"""Guessing a table's shape and then, in turn, the role of each column."""

import re
from dataclasses import replace

from olfgui.model.data.factors import determines
from olfgui.model.data.reading.choices import Answer, Choices, Undecided
from olfgui.model.data.reading.descriptors import rating_columns
from olfgui.model.data.reading.design import guess_design
from olfgui.model.data.reading.forms import split_at_brackets, split_by_assessor, split_headers
from olfgui.model.data.reading.layout import Layout
from olfgui.model.data.reading.survey import Survey
from olfgui.model.data.reading.table import Table
from olfgui.model.data.reading.words import (
    Meaning,
    is_cas_header,
    is_intensity,
    is_sensory,
    meaning,
    words_of,
)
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
    numbers = [c for c in survey.free("other") if is_cas_header(table.names[c])]
    named = survey.free("sample") or any(map(survey.is_name, survey.free(None, "name", "code")))
    if not (layout.sample or layout.smiles or named):
        layout.sample = numbers[:1]
    if choices.shape is None and not table.grid.turned:
        _guess_shape(survey)
    if layout.shape == "long":
        _guess_long_columns(survey)
    elif layout.shape == "tags" and not layout.descriptor:
        layout.descriptor = _with_spill(survey, _tag_columns(survey) or _other_texts(survey))
    if (
        layout.shape == "wide"
        and survey.hints[0] == "descriptor"
        and not survey.free("sample", "name")
        and not layout.smiles
    ):
        survey.hints[0] = None  # The corner of a turned table.
    if layout.shape == "wide" and _guess_form(survey):
        return
    guess_design(survey)
    if layout.shape == "wide":
        layout.descriptor = sorted(layout.descriptor + rating_columns(survey))
        if layout.sample and not layout.assessor:
            split = split_at_brackets if table.in_headers == "assessor" else split_by_assessor
            layout.in_headers = split([table.names[c] for c in layout.descriptor])
    elif layout.shape == "long" and not layout.value:
        layout.value = rating_columns(survey)
    if not layout.descriptor or (layout.shape == "long" and not layout.value):
        raise InputError(
            f"no column holds ratings. The columns are {', '.join(table.names[:30])}. "
            "Check the separator and the header row, or name a column with --descriptor."
        )


def _guess_form(survey: Survey) -> bool:
    """Whether the headers name the samples as well as the descriptors."""
    layout = survey.layout
    if layout.sample or survey.free("sample"):
        return False
    people = layout.assessor or survey.free("assessor")[:1]
    rated = sorted(layout.descriptor + [c for c in survey.free(None) if survey.is_numeric(c)])
    one_row_each = bool(people) and survey.is_unique(people[-1])
    headers = [survey.table.names[c] for c in rated]
    if survey.table.in_headers == "sample":
        layout.in_headers = split_at_brackets(headers)
    else:
        layout.in_headers = split_headers(headers, one_row_each)
    if layout.in_headers:
        layout.assessor, layout.descriptor = people or survey.free("name", "code")[:1], rated
        layout.replicate = layout.replicate or survey.free("replicate", "session")[:1]
    return layout.in_headers is not None


def _guess_shape(survey: Survey) -> None:
    layout, table = survey.layout, survey.table
    measured = [c for c in survey.free(None, "value", "liking") if survey.is_numeric(c)]
    stated_text = [c for c in layout.descriptor if not survey.is_numeric(c)]
    if layout.value or (measured and _descriptor_names(survey, measured) is not None):
        layout.shape = "long"
    elif set(measured) <= set(survey.free("liking")) and stated_text == layout.descriptor:
        if stated_text or _tag_columns(survey):
            layout.shape = "tags"
        elif (
            not measured
            and len(table.columns) > 1
            and not any(c.is_numeric for c in table.columns[1:])
        ):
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
    names = survey.table.names
    numbered = [c for c in measured if meaning(names[c]) == "descriptor"]
    if has_value and len(numbered) == 1 and survey.table.columns[numbered[0]].is_whole:
        return numbered[0]
    has_value |= (
        len(measured) == 1
        and is_intensity(names[measured[0]])
        and bool(survey.free("sample") and survey.free("assessor"))
    )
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

    # Descriptors beside their group, such as aroma or taste, with a column for each sample.
    across = set(labels) == set(texts) and len(measured) > 1 and not survey.layout.smiles
    across &= not survey.free("name") and not any(is_sensory(names[c]) for c in measured)
    for column in texts:
        if survey.hints[column] == "descriptor" and (has_value or across or recurs(column)):
            return column
    if has_value or sum(not survey.table.columns[c].is_whole for c in measured) <= 1:
        for column in texts:
            words = survey.labels(column).levels[:200]
            if sum(map(is_sensory, words)) >= len(words) / 2 and recurs(column):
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
        named = [c for c in measured if survey.hints[c] == "value"]
        named += [c for c in measured if is_intensity(survey.table.names[c])]
        layout.value = named[:1] or (measured if len(measured) == 1 else [])


def _holds_lists(survey: Survey, column: int) -> bool:
    """Whether cells list words that also occur in other cells."""
    cells = survey.labels(column).levels[:500]
    words = [word.strip(" '[]") for cell in cells for word in re.split("[;,|]", cell)]
    return len(words) > 1.1 * len(cells) and len(set(words)) < 0.85 * len(words)


def _texts(survey: Survey, *hints: Meaning | None) -> list[int]:
    """Columns of text, but for the first if it has to name the samples."""
    layout = survey.layout
    named = layout.sample or layout.smiles or survey.free("sample", "name", "code")
    first = 0 if named or len(survey.table.names) == 1 else 1
    return [c for c in survey.free(*hints) if c >= first and not survey.is_numeric(c)]


def _other_texts(survey: Survey) -> list[int]:
    """Where no header or list points to the words, the wordiest column has them."""
    texts = _texts(survey, None, "other")

    def wordiness(column: int) -> int:
        return sum(len(words_of(cell)) for cell in survey.labels(column).levels)

    # "Word 1", "Word 2" and so on go together.
    best = max(texts, key=wordiness, default=None)
    names = [words_of(name) for name in survey.table.names]
    return [c for c in texts if best is not None and names[c] == names[best]]


def _with_spill(survey: Survey, columns: list[int]) -> list[int]:
    """A list that holds the separator and is not in quotes runs on beyond the header."""
    table, found = survey.table, list(columns)
    while found and found[-1] + 1 in survey.free(None) and table.is_unnamed(found[-1] + 1):
        found.append(found[-1] + 1)
    return found


def _tag_columns(survey: Survey) -> list[int]:
    names = survey.table.names
    texts = _texts(survey, None, "descriptor", "tags", "value")
    named = [
        c
        for c in texts
        if survey.hints[c] or any(w.startswith(("descript", "label")) for w in words_of(names[c]))
    ]
    lists = [c for c in texts if _holds_lists(survey, c)]
    found = named or lists or (texts if len(texts) == 1 and is_sensory(names[texts[0]]) else [])
    return [c for c in found if "raw" not in words_of(names[c])] or found
