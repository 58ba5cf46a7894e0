"""Models that tell a sample's intensity or class from its curves, and how far to trust them."""

from olfgui.model.enose.models.features import Features, features_of, peaks_and_finals
from olfgui.model.enose.models.keeping import verdicts, with_demo_oils, with_labels, with_model
from olfgui.model.enose.models.study import Settings, Study, study_of
from olfgui.model.enose.models.training import Model, train
from olfgui.model.enose.models.validation import Evaluation, evaluate
from olfgui.model.enose.models.verdict import Verdict, verdict

__all__ = [
    "Evaluation",
    "Features",
    "Model",
    "Settings",
    "Study",
    "Verdict",
    "evaluate",
    "features_of",
    "peaks_and_finals",
    "study_of",
    "train",
    "verdict",
    "verdicts",
    "with_demo_oils",
    "with_labels",
    "with_model",
]
