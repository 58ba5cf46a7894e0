"""Datasets: their types, their corrections, the table reader, the public catalogue and the demo.

The reader is in `olfgui.model.data.reading`, which loads pandas.
"""

from olfgui.model.data.dataset import ColumnUse, Dataset, Source
from olfgui.model.data.edits import Edits
from olfgui.model.data.joining import AmbiguousJoin, join_datasets
from olfgui.model.data.means import adjusted_means
from olfgui.model.data.problems import Problem
from olfgui.model.data.ratings import Factor, Profiles, Ratings
from olfgui.model.data.scale import Scale

__all__ = [
    "AmbiguousJoin",
    "ColumnUse",
    "Dataset",
    "Edits",
    "Factor",
    "Problem",
    "Profiles",
    "Ratings",
    "Scale",
    "Source",
    "adjusted_means",
    "join_datasets",
]
