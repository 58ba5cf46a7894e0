"""The short ballot, and the profiles completed from it."""

import numpy as np

from olfgui.model.phrases import counted, listed
from olfgui.model.popd import Completion, Vocabulary
from olfgui.report.table import Column, Table


def ballot_table(vocabulary: Vocabulary) -> Table:
    """Headers to fill in: a row for each sample, assessor and replicate."""
    titles = ("Sample", "Assessor", "Replicate", *vocabulary.primary)
    columns = [Column(title, []) for title in titles]
    return Table("Ballot", columns, tuple(vocabulary.about.items()), vocabulary.demo)


def completion_headline(completion: Completion) -> str:
    done = np.isfinite(completion.low).any(axis=1).sum() if completion.predicted.any() else 0
    text = f"{counted(int(completion.predicted.sum()), 'descriptor')} predicted"
    text += f" for {done} of {counted(len(completion.samples), 'sample')}."
    unlike = [
        name for name, flag in zip(completion.samples, completion.unlike, strict=True) if flag
    ]
    if unlike:
        text += f" Unlike the products that the vocabulary was built on: {listed(unlike)}."
    return text


def completion_table(completion: Completion, *, plain_names: bool = False) -> Table:
    """With `plain_names`, for scripts, only the interval columns say what was predicted."""
    columns = [Column("Sample", completion.samples)]
    intervals = []
    for at, name in enumerate(completion.descriptors):
        predicted = bool(completion.predicted[at])
        columns.append(
            Column(name, completion.values[:, at], predicted=predicted and not plain_names)
        )
        if predicted:
            intervals.append(Column(f"{name} low", completion.low[:, at], predicted=True))
            intervals.append(Column(f"{name} high", completion.high[:, at], predicted=True))
    remarks = Column("Remark", completion.remarks)
    columns.insert(len(columns) if plain_names else 1, remarks)
    facts = (
        ("Intervals", "95%, from low to high"),
        *((f"Vocabulary: {name}", fact) for name, fact in completion.origin.items()),
    )
    return Table("Full profiles", columns + intervals, facts, completion.demo)
