"""The POPD explorer tab."""

from olfgui.gui.panels.popd.panel import PopdPanel

__all__ = ["PopdPanel"]
