"""Primary odor perception descriptors: the words that a panel still has to rate."""

from olfgui.model.popd.clustering import ClusteringSelection, ClusteringSettings, ClusteringStudy
from olfgui.model.popd.completion import Completion, complete
from olfgui.model.popd.goal import OptimizedSettings
from olfgui.model.popd.nested import Expectation, accuracy_curve, expectation
from olfgui.model.popd.optimized import OptimizedSelection, OptimizedStudy
from olfgui.model.popd.race import find_best
from olfgui.model.popd.selection import Selection
from olfgui.model.popd.usable import usable_part
from olfgui.model.popd.vocabulary import Vocabulary, load_vocabulary, save_vocabulary, vocabulary_of

__all__ = [
    "ClusteringSelection",
    "ClusteringSettings",
    "ClusteringStudy",
    "Completion",
    "Expectation",
    "OptimizedSelection",
    "OptimizedSettings",
    "OptimizedStudy",
    "Selection",
    "Vocabulary",
    "accuracy_curve",
    "complete",
    "expectation",
    "find_best",
    "load_vocabulary",
    "save_vocabulary",
    "usable_part",
    "vocabulary_of",
]
