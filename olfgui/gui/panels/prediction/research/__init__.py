"""The Papers page: three papers' studies, run on the dataset at hand."""

from olfgui.gui.panels.prediction.research.pages import ResearchPages

__all__ = ["ResearchPages"]
