"""The Odor network tab."""

from olfgui.gui.panels.network.panel import NetworkPanel

__all__ = ["NetworkPanel"]
