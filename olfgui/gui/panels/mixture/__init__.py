"""The Mixture designer tab."""

from olfgui.gui.panels.mixture.panel import MixturePanel

__all__ = ["MixturePanel"]
