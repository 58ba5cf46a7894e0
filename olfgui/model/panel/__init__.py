"""Panel check: whether the panel tells the products apart, and who needs training on what."""

from olfgui.model.panel.check import PanelCheck, check_panel
from olfgui.model.panel.product_map import ProductMap, product_map
from olfgui.model.panel.profile_plot import ProfilePlot, profile_plot
from olfgui.model.panel.sentences import caveats, headline, map_headline, training_advice
from olfgui.model.panel.tucker import Tucker1, tucker1

__all__ = [
    "PanelCheck",
    "ProductMap",
    "ProfilePlot",
    "Tucker1",
    "caveats",
    "check_panel",
    "headline",
    "map_headline",
    "product_map",
    "profile_plot",
    "training_advice",
    "tucker1",
]
