"""A dataset in words and tables."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from olfgui.model.data.corrections import names_on, outcomes
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.edits import OutcomeKind, cells_off_scale, columns_by_name, merged_names
from olfgui.model.data.means import adjusted_means
from olfgui.model.data.overview import Sparsity
from olfgui.model.data.ratings import TICKED_KINDS, Factor, Profiles, Ratings
from olfgui.model.data.scale import Scale
from olfgui.model.phrases import capitalized, counted, listed
from olfgui.report.headline import Headline
from olfgui.report.privacy import assessor_labels, problem_texts
from olfgui.report.table import Column, Table

COLUMN_USES: dict[OutcomeKind | None, str] = {
    None: "Descriptor",
    "liking": "Outcome: liking",
    "just about right": "Outcome: just about right",
    "intensity": "Outcome: intensity",
}
OUTCOME_MARK = " (outcome)"


def summary(dataset: Dataset) -> str:
    ratings = dataset.ratings
    verb = {"cata": "ticked on", "tags": "tagged with"}.get(ratings.kind, "rated on")
    text = f"{counted(len(ratings.samples.levels), 'sample')} {verb} "
    kinds = dataset.outcome_kinds
    counts = {"descriptor": len(set(ratings.descriptors) - set(kinds)), "outcome": len(kinds)}
    text += " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    if ratings.assessors:
        text += f" by {counted(len(ratings.assessors.levels), 'assessor')}"
    if ratings.replicates and len(ratings.replicates.levels) > 1:
        text += f", in {len(ratings.replicates.levels)} replicates"
    return text + "."


def study_scale(dataset: Dataset) -> Scale | None:
    """The descriptors' scale, or else that of the outcomes that stand in for descriptors."""
    edits = dataset.edits
    if len(edits.outcomes) < len(dataset.as_read.descriptors):
        return edits.scale
    rated = (column for column, kind in edits.outcomes if kind != "just about right")
    return edits.scale_of(next(rated, 0))


def scale_text(scale: Scale | None) -> str:
    """Such as "1 to 9, 99 = not rated"."""
    if scale is None:
        return "not set"
    codes = " or ".join(f"{code:g}" for code in scale.missing_codes)
    return f"{scale}, {codes} = not rated" if codes else str(scale)


def profiles_details(dataset: Dataset) -> str:
    """What the profiles' values are, and what the scale and the corrections did to them."""
    ratings, edits, sentences = dataset.as_read, dataset.edits, []
    if ratings.kind == "cata":
        sentences.append("Each descriptor's value is the share of assessors who ticked it.")
    elif ratings.assessors:
        sentences.append("Each value is a mean adjusted for the assessors who rated the sample.")
    cells = set(map(tuple, cells_off_scale(ratings, edits).tolist()))
    cells -= {(row, column) for row, column, value in edits.cells if value is not None}
    if cells:
        sentences.append(f"Left out of every mean: {counted(len(cells), 'value')} off the scale.")
    if slips := sum(problem.kind == "slip" for problem in dataset.problems):
        found = counted(slips, "slip")
        sentences.append(f"Problems lists {found} in the published data, with the corrections.")
    return " ".join(sentences)


def columns_headline(dataset: Dataset) -> Headline:
    """How many of the file's columns were left out."""
    details = "Choose a descriptor or an outcome to change its use, its name or its scale."
    if not dataset.columns:
        return Headline(summary(dataset), details)
    used, count = sum(bool(use.used_as) for use in dataset.columns), len(dataset.columns)
    use = f"{used:,} used, {count - used:,} left out" if used < count else "all used"
    return Headline(f"The file has {counted(count, 'column')}: {use}.", details)


def columns_table(dataset: Dataset, *, names: bool) -> Table:
    """The descriptors and outcomes in the order of `names_on`, then the file's other columns.

    Those may be headed by assessors' names, so they are numbered unless `names` is set.
    """
    ratings, edits, kinds = dataset.as_read, dataset.edits, dataset.outcome_kinds
    included, in_file = columns_by_name(ratings, edits), dict[str, list[str]]()
    for old, new in merged_names(edits, "descriptor").items():
        if old in ratings.descriptors:
            in_file.setdefault(new, []).append(old)
    rows = []
    for name in names_on(dataset, "descriptor"):
        if name in included:
            is_ticked = ratings.kind in TICKED_KINDS and name not in kinds
            scale = "ticked or not" if is_ticked else scale_text(edits.scale_of(included[name][0]))
            remark = f"In the file: {listed(in_file[name])}" if name in in_file else ""
            rows.append((name, COLUMN_USES[kinds.get(name)], scale, remark))
        else:
            rows.append((name, "Left out", "", "It is unticked in the list on the left"))
    rated = set(ratings.descriptors)
    for number, use in enumerate(dataset.columns, 1):
        if use.name not in rated or not use.used_as:
            name = use.name if names else f"Column {number}"
            used_as = capitalized(use.used_as) or "Left out"
            rows.append((name, used_as, "", capitalized(use.reason)))
    titles = ("Column", "Used as", "Scale", "Remark")
    columns = [Column(title, [row[place] for row in rows]) for place, title in enumerate(titles)]
    return Table("Columns", columns).of(dataset)


def design_sentence(dataset: Dataset) -> str:
    """Such as "8 samples × 14 assessors × 3 replicates, 20 descriptors, 2 problems"."""
    ratings = dataset.ratings
    factors = {
        "sample": ratings.samples,
        "assessor": ratings.assessors,
        "replicate": ratings.replicates,
    }
    design = " × ".join(counted(len(each.levels), noun) for noun, each in factors.items() if each)
    how = {"cata": " ticked or not", "tags": " as tags"}.get(ratings.kind, "")
    problems = sum(problem.kind != "note" for problem in dataset.problems)
    return (
        f"{design}, {counted(len(ratings.descriptors), 'descriptor')}{how}, "
        f"{counted(problems, 'problem') if problems else 'no problems'}"
    )


def problems_table(dataset: Dataset, accepted: Collection[int], *, names: bool) -> Table:
    """A row for each of the dataset's problems. Assessors go by codes unless `names` is set."""
    problems = dataset.problems
    done = outcomes(dataset, accepted, assessor_labels(dataset, names=names))
    texts = problem_texts(dataset, names=names)
    causes = [text.removeprefix(f"{p.place}: ") for p, text in zip(problems, texts, strict=True)]
    columns = [
        Column("Kind", [problem.kind.capitalize() for problem in problems]),
        Column("State", done, about="What has been done about it"),
        Column("Where", [problem.place for problem in problems], about="Its place in your file"),
        Column("Cause", causes, about="What the reader found, and what it did at first"),
    ]
    return Table("Problems", columns).of(dataset)


def profiles_table(dataset: Dataset) -> Table:
    """Each sample's means: the outcomes, if any, and then the descriptors."""
    profiles, outcomes = dataset.profiles, dataset.outcomes
    columns = _rated_columns(profiles, outcomes and adjusted_means(outcomes))
    # Two decimals, unless measurements in a small unit would all show as zero.
    largest = np.fmax.reduce(np.abs(profiles.values), axis=None, initial=0)
    style = ".2f" if largest >= 0.5 else ".3g"
    shares = profiles.descriptors if dataset.ratings.kind == "cata" else ()
    columns = [replace(each, style=".0%" if each.title in shares else style) for each in columns]
    return Table("Profiles", [Column("Sample", profiles.samples), *columns]).of(dataset)


def _rated_columns(
    described: Ratings | Profiles, outcomes: Ratings | Profiles | None
) -> list[Column]:
    """The outcomes come first, or they would be out of sight in a wide table."""
    judged = dict(zip(outcomes.descriptors, outcomes.values.T, strict=True)) if outcomes else {}
    columns = [Column(name + OUTCOME_MARK, values, ".10g") for name, values in judged.items()]
    for name, values in zip(described.descriptors, described.values.T, strict=True):
        if name not in judged:
            columns.append(Column(name, values, ".10g"))
    return columns


def ratings_table(dataset: Dataset, labels: Mapping[str, str]) -> Table:
    """`labels` says what to call each assessor."""
    ratings = dataset.ratings

    def named(title: str, factor: Factor, names: Mapping[str, str]) -> Column:
        levels = np.array([names.get(level, level) for level in factor.levels], dtype=object)
        return Column(title, levels[factor.codes])

    columns = [named("Sample", ratings.samples, {})]
    if ratings.assessors:
        columns.append(named("Assessor", ratings.assessors, labels))
    if ratings.replicates:
        columns.append(named("Replicate", ratings.replicates, {}))
    columns += _rated_columns(ratings, dataset.outcomes)
    return Table("Ratings", columns).of(dataset)


def sparsity_tables(dataset: Dataset, zeros: Sparsity) -> tuple[Table, Table]:
    """Per descriptor and per sample."""
    profiles, about = dataset.profiles, (("Overall sparsity", f"{zeros.overall:.4%}"),)

    def table(subject: str, names: tuple[str, ...], shares: np.ndarray) -> Table:
        zero = Column("Sparsity", shares, ".1%", about="The share of its values that are zero")
        columns = [Column(subject.capitalize(), names), zero]
        return Table(f"Sparsity per {subject}", columns, about).of(dataset)

    return (
        table("descriptor", profiles.descriptors, zeros.per_descriptor),
        table("sample", profiles.samples, zeros.per_sample),
    )
