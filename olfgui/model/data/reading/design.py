"""Guessing the sample, assessor and replicate: from headers first, then from the design.

The guiding fact is that the three together tell the rows apart.
"""

from dataclasses import replace

from olfgui.model.data.factors import determines
from olfgui.model.data.reading import structure
from olfgui.model.data.reading.candidates import coded_factors, needed
from olfgui.model.data.reading.choices import Answer, Undecided
from olfgui.model.data.reading.survey import Survey
from olfgui.model.data.reading.words import words_of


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
    # Some labs call a member of the panel by the panel's name.
    members = [
        c
        for c in survey.free("site")
        if {"panel", "jury"} & set(words_of(survey.table.names[c])) and survey.levels(c) > 4
    ]
    if not layout.assessor and (assessors := survey.free("assessor") or members):
        layout.assessor = [_best(survey, assessors, layout.key_columns() + samples[:1] + helpers)]
    if not layout.sample and samples:
        layout.sample = [
            _best(survey, samples, layout.key_columns() + helpers * bool(layout.assessor))
        ]
        layout.sample = _behind_servings(survey) or layout.sample


def _behind_servings(survey: Survey) -> list[int]:
    """The column of products, where "Sample" has another code in each replicate."""
    layout = survey.layout
    rounds = (layout.replicate or survey.free("replicate"))[:1]
    if not layout.assessor or not rounds or survey.levels(rounds[0]) < 2:
        return []
    servings = survey.count(layout.sample)
    return [
        c
        for c in survey.free(None, "name")
        if not survey.is_numeric(c)
        and 1 < survey.levels(c) < servings
        and survey.count([c, *rounds]) == servings == survey.count([c, *rounds, *layout.sample])
    ][:1]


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
    factors = needed(
        survey, [c for c in texts if not survey.is_unique(c) and c not in layout.key_columns()]
    )
    if not layout.sample and not layout.assessor and len(factors) > 1:
        _sample_and_assessor(survey, factors[0], factors[1], alone=len(factors) == 2)
    elif not layout.sample:
        codes = [c for c in texts if survey.is_unique(c)]
        given = [c for c in codes if not structure.counts_rows(survey.table.columns[c])]
        named = sorted(factors, key=lambda c: survey.is_numeric(c))
        order = named + layout.smiles + given if layout.assessor else given + named + codes
        # With nothing to be a variant of, a treatment or a batch is the sample.
        variants = [c for c in survey.free("variant") if layout.assessor or survey.is_name(c)]
        layout.sample = (order + layout.inchikey + variants)[:1]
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
        if layout.shape == "wide" and len(survey.ratings([column])) == 1:
            answers.insert(0, survey.answer("the descriptor", {"descriptor": [column]}))
        if survey.table.parts and column == len(survey.table.names) - 1:
            first = survey.labels(column).levels[0]
            alone = replace(survey.choices, sheet=first)
            answers[-1] = Answer("read only the first sheet", alone, f'--sheet "{first}"')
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
    people = layout.assessor or (texts and factors + coded_factors(survey, factors))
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
