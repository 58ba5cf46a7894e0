"""Models that tell a sample's intensity or class from its curves, and how far to trust them."""

from olfgui.model.enose.models.features import features_of
from olfgui.model.enose.models.study import Settings, study_of
from olfgui.model.enose.models.training import train, verdict
from olfgui.model.enose.models.validation import evaluate

__all__ = ["Settings", "evaluate", "features_of", "study_of", "train", "verdict"]
