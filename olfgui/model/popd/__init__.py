"""Primary odor perception descriptors: the words that a panel still has to rate."""

from olfgui.model.popd.clustering import ClusteringSelection, ClusteringSettings, ClusteringStudy
from olfgui.model.popd.completion import Completion, complete
from olfgui.model.popd.grid_search import best_settings, find_best
from olfgui.model.popd.nested_validation import ExpectedAccuracy, accuracy_curve, expectation
from olfgui.model.popd.optimized import OptimizedSelection, OptimizedStudy
from olfgui.model.popd.panel_method import PanelSelection, PanelStudy, suits_panel_method
from olfgui.model.popd.selection import (
    DescriptorSelection,
    OptimizedSettings,
    UsableProfiles,
    usable_part,
)
from olfgui.model.popd.storage import load_vocabulary, save_vocabulary
from olfgui.model.popd.vocabulary import Vocabulary, vocabulary_of

__all__ = [
    "ClusteringSelection",
    "ClusteringSettings",
    "ClusteringStudy",
    "Completion",
    "DescriptorSelection",
    "ExpectedAccuracy",
    "OptimizedSelection",
    "OptimizedSettings",
    "OptimizedStudy",
    "PanelSelection",
    "PanelStudy",
    "UsableProfiles",
    "Vocabulary",
    "accuracy_curve",
    "best_settings",
    "complete",
    "expectation",
    "find_best",
    "load_vocabulary",
    "save_vocabulary",
    "suits_panel_method",
    "usable_part",
    "vocabulary_of",
]
