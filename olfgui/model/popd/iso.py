"""ISO 11035's way to shorten a vocabulary: keep the words that are used most, and most strongly."""

from dataclasses import dataclass

import numpy as np

from olfgui.model.data.dataset import Dataset
from olfgui.model.popd.nested_validation import FoldTrial, mean_r, outer_folds, run_trial
from olfgui.model.popd.predictor import DescriptorPredictor
from olfgui.model.popd.selection import DescriptorSelection, study_scale
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats, Ints
from olfgui.model.stats.parallel import in_parallel
from olfgui.model.stats.splits import Split


@dataclass(frozen=True, eq=False)
class IsoComparison:
    """Per descriptor of the selection's table."""

    frequency: Floats
    """The share of the ratings that are above the foot of the scale."""
    intensity: Floats
    """The mean rating, as a share of the scale."""
    geometric_mean: Floats
    dropped: Bools
    """The lowest geometric means, as many as the selection drops."""
    r: float
    """What to expect of those on new products, with the optimized method's predictor and folds."""

    def border(self) -> tuple[Floats, Floats]:
        """Frequencies and intensities along the line between the dropped and the kept."""
        if not self.dropped.any():
            return np.empty(0), np.empty(0)
        level = self.geometric_mean[self.dropped].max() * self.geometric_mean[~self.dropped].min()
        frequency = np.linspace(max(level / self.intensity.max(), self.frequency.min() * 0.9), 1)
        return frequency, level / frequency


def compare_with_iso(
    dataset: Dataset, selection: DescriptorSelection, progress: Progress = silent
) -> IsoComparison:
    ratings, scale = dataset.ratings, study_scale(dataset)
    table, count = selection.table, int(selection.dropped.sum())
    column_of = {name: column for column, name in enumerate(ratings.descriptors)}
    values = ratings.values[:, [column_of[name] for name in table.descriptors]] - scale.low
    level_of = {name: level for level, name in enumerate(ratings.samples.levels)}
    levels = np.array([level_of[name] for name in table.samples])
    totals = np.zeros((3, len(level_of), len(table.descriptors)))
    for total, term in zip(totals, (~np.isnan(values), values > 0, values), strict=True):
        np.add.at(total, ratings.samples.codes, np.nan_to_num(term * 1.0))

    def rank(samples: Ints) -> tuple[Floats, Floats, Floats, Bools]:
        rated, mentions, sums = totals[:, levels[samples]].sum(axis=1)
        frequency, intensity = mentions / rated, sums / rated / (scale.high - scale.low)
        mean = np.sqrt(frequency * intensity)
        return frequency, intensity, mean, mean.argsort(kind="stable").argsort() < count

    def try_fold(fold: Split) -> FoldTrial:
        return run_trial(
            table, fold, DescriptorPredictor(table.values[fold.train]), rank(fold.train)[3]
        )

    folds, trials = outer_folds(table, selection.seed) if count else [], []
    for tried in in_parallel(try_fold, folds):
        trials.append(tried)
        progress(len(trials) / len(folds), "Testing the ISO 11035 ranking")
    return IsoComparison(*rank(np.arange(len(levels))), mean_r(trials) if trials else np.nan)
