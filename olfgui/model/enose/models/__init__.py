"""Models that tell a sample's intensity or class from its curves, and how far to trust them."""

from olfgui.model.enose.models.features import features_of
from olfgui.model.enose.models.model_file import load_model, save_model
from olfgui.model.enose.models.prediction import verdict
from olfgui.model.enose.models.study import Settings, study_of
from olfgui.model.enose.models.training import train
from olfgui.model.enose.models.updating import updated_model
from olfgui.model.enose.models.validation import evaluate

__all__ = [
    "Settings",
    "evaluate",
    "features_of",
    "load_model",
    "save_model",
    "study_of",
    "train",
    "updated_model",
    "verdict",
]
