"""The Models page of the PEN3 tab."""

from olfgui.gui.panels.pen3.models.page import ModelsPage

__all__ = ["ModelsPage"]
