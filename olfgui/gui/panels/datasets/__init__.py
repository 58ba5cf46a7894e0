"""The Datasets tab."""

from olfgui.gui.panels.datasets.panel import DatasetsPanel

__all__ = ["DatasetsPanel"]
