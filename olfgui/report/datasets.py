"""A dataset in words and tables."""

from collections.abc import Collection, Mapping
from functools import partial

import numpy as np

from olfgui.model.data.corrections import outcomes
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.overview import Sparsity
from olfgui.model.data.ratings import Factor
from olfgui.model.phrases import counted
from olfgui.report.privacy import assessor_labels, problem_texts
from olfgui.report.table import Column, Table, profile_columns


def summary(dataset: Dataset) -> str:
    ratings = dataset.ratings
    verb = {"cata": "ticked on", "tags": "tagged with"}.get(ratings.kind, "rated on")
    text = f"{counted(len(ratings.samples.levels), 'sample')} {verb} "
    text += counted(len(ratings.descriptors), "descriptor")
    if ratings.assessors:
        text += f" by {counted(len(ratings.assessors.levels), 'assessor')}"
    if ratings.replicates and len(ratings.replicates.levels) > 1:
        text += f", in {len(ratings.replicates.levels)} replicates"
    return text + "."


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
    return Table("Profiles", profile_columns(dataset.profiles)).of(dataset)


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
    columns += map(
        partial(Column, style=".10g"), ratings.descriptors, ratings.values.T, strict=False
    )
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
