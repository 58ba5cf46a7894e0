"""An electronic nose: its runs, recording them, and models that tell a sample from its curves."""

from olfgui.model.enose.health import RunSummary, run_warnings
from olfgui.model.enose.importing import read_runs
from olfgui.model.enose.models import Settings, evaluate, features_of, study_of, train, verdict
from olfgui.model.enose.runs import MeasurementMethod, Run
from olfgui.model.enose.simulation import olive_oil_season, simulated_run
from olfgui.model.enose.storage import load_run, stored_runs, with_runs

__all__ = [
    "MeasurementMethod",
    "Run",
    "RunSummary",
    "Settings",
    "evaluate",
    "features_of",
    "load_run",
    "olive_oil_season",
    "read_runs",
    "run_warnings",
    "simulated_run",
    "stored_runs",
    "study_of",
    "train",
    "verdict",
    "with_runs",
]
