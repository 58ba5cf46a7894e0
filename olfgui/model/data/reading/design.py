"""Guessing the sample, assessor and replicate: from headers first, then from the design.

The guiding fact is that the three together tell the rows apart.
"""

from olfgui.model.data.reading import structure
from olfgui.model.data.reading.choices import Undecided
from olfgui.model.data.reading.factors import determines
from olfgui.model.data.reading.survey import Survey
from olfgui.model.data.reading.words import is_sensory, words_of

_MOST_UNNAMED_CODES = 5


def guess_design(survey: Survey) -> None:
    layout = survey.layout
    _from_headers(survey)
    _complete_from_headers(survey)
    if not layout.sample or survey.repeats(layout.key_columns()) > 0.1:
        _from_structure(survey)
    _ask_if_row_code(survey)


def _from_headers(survey: Survey) -> None:
    layout = survey.layout
    samples = survey.free("sample") + [c for c in survey.free("name") if survey.is_unique(c)]
    helpers = survey.free("replicate", "session", "variant", "site")
    if not layout.assessor and (assessors := survey.free("assessor")):
        layout.assessor = [_best(survey, assessors, layout.key_columns() + samples[:1] + helpers)]
    if not layout.sample and samples:
        layout.sample = [
            _best(survey, samples, layout.key_columns() + helpers * bool(layout.assessor))
        ]


def _complete_from_headers(survey: Survey) -> None:
    """Add the dilution to the sample and the site to the assessor, and find the replicate."""
    layout, choices = survey.layout, survey.choices
    if not layout.sample:
        return
    repeaters = survey.free("replicate", "session")
    if not choices.sample:
        for column in survey.free("variant", "sample"):
            keys = layout.key_columns() + survey.free("replicate") + survey.free("site")
            if survey.count([*layout.sample, column]) == survey.count(layout.sample):
                continue
            stated = survey.hints[column] == "variant" and not survey.is_numeric(column)
            # A blinding code that changes with the session does not make a new sample.
            keys += repeaters * (survey.hints[column] == "sample")
            resolves = survey.repeats([*keys, column]) < 0.05 * survey.repeats(keys)
            if stated or (resolves and (layout.assessor or survey.hints[column] == "variant")):
                layout.sample.append(column)
    if layout.assessor and not choices.assessor:
        for column in survey.free("site", "assessor"):
            keys = layout.key_columns() + survey.free("replicate")
            crosses = survey.hints[column] == "site" and not any(
                determines(survey.labels(own[-1]), survey.labels(column))
                for own in (layout.sample, layout.assessor)
            )
            if crosses or survey.helps(column, keys):
                layout.assessor.insert(0, column)
    if not choices.replicate:
        layout.replicate = layout.replicate or survey.free("replicate")[:1]
        for column in survey.free("replicate", "session"):
            if survey.helps(column, layout.key_columns()) and not survey.is_unique(column):
                layout.replicate.append(column)


def _from_structure(survey: Survey) -> None:
    layout = survey.layout
    if layout.shape == "long" and not layout.value and layout.assessor and not layout.sample:
        return  # The samples are in the header.
    texts = [c for c in survey.free(None, "name", "code", "tags") if survey.is_name(c)]
    unique = [c for c in texts if survey.is_unique(c) and not survey.is_numeric(c)]
    if layout.shape == "tags" and _rows_are_descriptions(survey):
        unique += [c for c in texts if survey.is_unique(c) and survey.is_numeric(c)]
    if not layout.sample and not layout.assessor and (unique or layout.smiles):
        layout.sample = (unique + layout.smiles)[:1]
        if survey.is_unique(layout.sample[0]):
            parts = [c for c in texts if not survey.is_numeric(c) and c not in unique]
            layout.sample += [c for c in parts if survey.helps(c, layout.key_columns(), 0.01)][:1]
            return
    factors = _needed(
        survey, [c for c in texts if not survey.is_unique(c) and c not in layout.key_columns()]
    )
    if not layout.sample and not layout.assessor and len(factors) > 1:
        _sample_and_assessor(survey, factors[0], factors[1], alone=len(factors) == 2)
    elif not layout.sample:
        codes = [c for c in texts if survey.is_unique(c)]
        given = [c for c in codes if not structure.counts_rows(survey.table.columns[c])]
        named = sorted(factors, key=lambda c: survey.is_numeric(c))
        order = named + layout.smiles + given if layout.assessor else given + named + codes
        layout.sample = (order + layout.inchikey)[:1]
    if not layout.sample and layout.assessor:
        _ask_for_sample(survey)
    _complete_from_headers(survey)
    # People are more often named in words, and replicates in numbers.
    for column in sorted(factors, key=lambda c: survey.is_numeric(c) or survey.levels(c) < 4):
        if column not in layout.key_columns() and survey.helps(column, layout.key_columns()):
            _place(survey, column)


def _rows_are_descriptions(survey: Survey) -> bool:
    """Whether a row has several words. A running number then names a sample, and not just a row."""
    labels = [survey.labels(column) for column in survey.layout.descriptor]
    words = sum(len(words_of(own.levels[code])) for own in labels for code in own.codes[:200])
    return words > 1.5 * min(len(survey.table), 200)


def _needed(survey: Survey, factors: list[int]) -> list[int]:
    """The columns that the others do not make redundant, those with most levels first."""
    factors = factors[:8]
    factors += _coded_factors(survey, factors)
    ratings = survey.ratings(factors)
    known = survey.layout.key_columns() + survey.free("replicate")

    def worth(column: int) -> tuple[bool, bool, float]:
        """Blinding codes go first, then groups of samples, then what moves the ratings least."""
        own, others = survey.labels(column), [c for c in factors if c != column]
        is_code = survey.is_numeric(column) and any(
            not survey.is_numeric(c) and determines(own, survey.labels(c)) for c in others
        )
        is_group = any(determines(survey.labels(c), own) for c in others)
        return not is_code, not is_group, structure.influence(own, ratings)

    for column in sorted(factors, key=worth) if len(factors) > 1 else factors[:]:
        rest = known + [c for c in factors if c != column]
        if rest and survey.count([*rest, column]) < 1.02 * survey.count(rest):
            factors.remove(column)
    return sorted(factors, key=lambda c: -len(survey.labels(c).levels))


def _coded_factors(survey: Survey, named: list[int]) -> list[int]:
    """Columns of numbers at either end of the ratings that belong to the design."""
    plain = [c for c in survey.free(None, "value") if survey.is_numeric(c)]
    known = named + survey.layout.key_columns() + survey.free("replicate", "session")
    found: list[int] = []
    for inwards in (plain, plain[::-1]):
        run: list[int] = []
        for column in inwards[: _MOST_UNNAMED_CODES + 1]:
            cells = survey.table.columns[column]
            if not cells.is_whole or cells.is_binary or is_sensory(survey.table.names[column]):
                break
            run.append(column)
        for column in run:
            partners = (survey.labels(c) for c in known + run if c != column)
            if survey.is_unique(column) or not any(
                structure.are_crossed(survey.labels(column), other) for other in partners
            ):
                break
            found += [column] * (column not in found)
    # If every column looks planned, the ratings are made up by formula.
    has_ratings = (
        len(found) < len(plain) or bool(survey.layout.value) or survey.layout.shape == "tags"
    )
    return found if has_ratings and len(found) <= _MOST_UNNAMED_CODES else []


def _sample_and_assessor(survey: Survey, first: int, second: int, alone: bool) -> None:
    layout = survey.layout
    if survey.is_numeric(second) and not survey.is_numeric(first) and survey.levels(second) < 4:
        layout.sample = [first]
        return
    ratings = survey.ratings([first, second])
    first, second = sorted([first, second])
    votes = structure.assessor_votes(survey.labels(first), survey.labels(second), ratings)
    assessor, sample = (first, second) if votes >= 0 else (second, first)
    if abs(votes) > 1 and (survey.levels(assessor) > 3 or not alone or layout.replicate):
        layout.sample, layout.assessor = [sample], [assessor]
        return
    raise Undecided(
        f"{survey.table.place(column=first)}: the headers do not say which of "
        f'"{survey.table.names[first]}" and "{survey.table.names[second]}" names the samples. '
        "Which does?",
        survey.answer(
            f'"{survey.table.names[sample]}"', {"sample": [sample], "assessor": [assessor]}
        ),
        survey.answer(
            f'"{survey.table.names[assessor]}"', {"sample": [assessor], "assessor": [sample]}
        ),
        survey.answer("both together", {"sample": [first, second]}),
    )


def _place(survey: Survey, column: int) -> None:
    """Give a role to a column that tells apart rows which the others do not."""
    layout, levels = survey.layout, survey.levels(column)
    small_count = survey.is_numeric(column) and levels <= (12 if layout.assessor else 3)
    if small_count and not layout.replicate:
        layout.replicate = [column]
    elif not layout.assessor and (levels > 3 or layout.replicate or small_count):
        layout.assessor = [column]
    else:
        answers = [
            survey.answer("part of the sample", {"sample": [*layout.sample, column]}),
            survey.answer(
                "the assessors' site" if layout.assessor else "the assessor",
                {"assessor": [column, *layout.assessor]},
            ),
            survey.answer("the replicate", {"replicate": [column]}),
            survey.answer("of no interest", {"other": [column]}),
        ]
        raise Undecided(
            f'{survey.table.place(column=column)}: "{survey.table.names[column]}" tells apart '
            "several ratings of one sample. What is it?",
            *answers,
        )


def _ask_if_row_code(survey: Survey) -> None:
    """A name for each row may be only a code, if other columns lay out a panel."""
    layout = survey.layout
    if len(layout.sample) != 1 or survey.choices.sample or not survey.is_unique(layout.sample[0]):
        return
    if len(survey.table) < 24 or (survey.hints[layout.sample[0]] and not layout.assessor):
        return
    factors = [
        c for c in survey.free(None, "code") if survey.is_name(c) and not survey.is_unique(c)
    ][:8]
    texts = [c for c in factors if not survey.is_numeric(c)]
    people = layout.assessor or (texts and factors + _coded_factors(survey, factors))
    for column in sorted(texts, key=survey.levels):
        if any(
            c != column
            and survey.levels(c) > 5
            and structure.are_crossed(survey.labels(c), survey.labels(column))
            for c in people
        ):
            raise Undecided(
                f"{survey.table.place(column=layout.sample[0])} has a name for each row, but the "
                "other columns look like a panel's. Which column names the samples?",
                *(
                    survey.answer(f'"{survey.table.names[c]}"', {"sample": [c]})
                    for c in (column, layout.sample[0])
                ),
            )


def _ask_for_sample(survey: Survey) -> None:
    whole = [
        c
        for c in survey.free(None, "code", "order")
        if survey.table.columns[c].is_whole and not survey.table.columns[c].is_binary
    ]
    raise Undecided(
        f"{survey.table.place(column=survey.layout.assessor[-1])} names the assessors, but no "
        "column seems to name the samples. Which one does?",
        *(
            survey.answer(f'"{survey.table.names[c]}"', {"sample": [c]})
            for c in [*whole[:2], survey.layout.assessor[-1]]
        ),
    )


def _best(survey: Survey, columns: list[int], keys: list[int]) -> int:
    """Of columns that name one thing: the coarsest that tells rows apart, in words if any."""
    if len(columns) == 1:
        return columns[0]
    repeats = {c: survey.repeats([*keys, c]) for c in columns}
    good = [c for c in columns if repeats[c] <= min(repeats.values()) + 0.02 * bool(keys)]
    return min(
        good,
        key=lambda c: (survey.levels(c), "@" in survey.labels(c).levels[0], survey.is_numeric(c)),
    )
