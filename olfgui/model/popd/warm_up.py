"""Compiling the kernels ahead of need."""

import numpy as np

from olfgui.model.data.ratings import Profiles
from olfgui.model.popd.clustering import ClusteringSettings, ClusteringStudy
from olfgui.model.popd.optimized import OptimizedStudy
from olfgui.model.popd.selection import OptimizedSettings, usable_part
from olfgui.model.progress import Progress, silent


def warm_up(progress: Progress = silent) -> None:
    """Run both methods on a tiny table. It takes some seconds once per installation."""
    values = np.random.default_rng(0).random((14, 3))
    table = usable_part(Profiles(tuple(map(str, range(14))), ("a", "b", "c"), values))
    next(OptimizedStudy(table).estimates(OptimizedSettings(), progress))
    study, settings = ClusteringStudy(table), ClusteringSettings(k=1)
    study.split_score(settings, study.centers(settings, progress), 0, progress)
