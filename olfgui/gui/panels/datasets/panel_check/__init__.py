"""The Panel check page and its views."""

from olfgui.gui.panels.datasets.panel_check.page import PanelCheckPage, printed_plots

__all__ = ["PanelCheckPage", "printed_plots"]
