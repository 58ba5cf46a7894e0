"""The Odor network tab."""

from olfgui.gui.panels.network.engine import warm_up
from olfgui.gui.panels.network.panel import NetworkPanel

__all__ = ["NetworkPanel", "warm_up"]
