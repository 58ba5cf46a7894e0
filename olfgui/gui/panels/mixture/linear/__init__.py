"""The paper's linear model, within the Mixture designer."""

from olfgui.gui.panels.mixture.linear.view import LinearModelView

__all__ = ["LinearModelView"]
