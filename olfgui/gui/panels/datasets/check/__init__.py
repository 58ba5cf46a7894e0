"""The panel check and the product map, as pages of the Datasets tab."""

from olfgui.gui.panels.datasets.check.pages import PanelCheckPage, ProductMapPage
from olfgui.gui.panels.datasets.page import Page

PAGES: list[tuple[str, str, type[Page]]] = [
    ("Panel check", "Whether the products differ, and who needs training on what", PanelCheckPage),
    ("Product map", "Which products are alike, and in what they differ", ProductMapPage),
]
