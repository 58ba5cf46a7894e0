"""A dataset in words and tables."""

from collections.abc import Mapping

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.data.overview import Sparsity
from olfgui.model.data.ratings import Factor
from olfgui.model.phrases import counted
from olfgui.report.table import Column, Table, profile_columns


def summary(dataset: Dataset, zeros: Sparsity) -> str:
    ratings = dataset.ratings
    verb = {"cata": "ticked on", "tags": "tagged with"}.get(ratings.kind, "rated on")
    text = f"{counted(len(ratings.samples.levels), 'sample')} {verb} "
    text += counted(len(ratings.descriptors), "descriptor")
    if ratings.assessors:
        text += f" by {counted(len(ratings.assessors.levels), 'assessor')}"
    if np.isfinite(zeros.overall):
        text += f"; {zeros.overall:.2%} of the profile values are zero"
    return text + "."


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
    columns += map(Column, ratings.descriptors, ratings.values.T)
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
