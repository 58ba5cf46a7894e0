"""Which columns may belong to the design, where their headers do not say."""

from olfgui.model.data.factors import determines
from olfgui.model.data.reading import structure
from olfgui.model.data.reading.survey import Survey
from olfgui.model.data.reading.words import is_sensory

_MOST_UNNAMED_CODES = 5


def needed(survey: Survey, factors: list[int]) -> list[int]:
    """The columns that the others do not make redundant, those with most levels first."""
    factors = factors[:8]
    factors += coded_factors(survey, factors)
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


def coded_factors(survey: Survey, named: list[int]) -> list[int]:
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
