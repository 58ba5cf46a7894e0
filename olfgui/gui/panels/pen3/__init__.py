"""The PEN3 tab: measuring with an electronic nose, its runs, and the models that judge them."""

from olfgui.gui.panels.pen3.panel import Pen3Panel
from olfgui.model.enose.storage import was_following

__all__ = ["Pen3Panel", "was_following"]
