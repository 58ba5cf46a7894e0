"""The Odor prediction tab."""

from olfgui.gui.panels.prediction.panel import PredictionPanel

__all__ = ["PredictionPanel"]
