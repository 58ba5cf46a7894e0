"""Panel check: whether the panel tells the products apart, and who needs training on what."""

from olfgui.model.panel.check import PanelCheck, check_panel
from olfgui.model.panel.maps import ProductMap, Tucker1, product_map, tucker1
from olfgui.model.panel.profiles import ProfilePlot, profile_plot
from olfgui.model.panel.scorecard import AssessorScore, scorecard
from olfgui.model.panel.sentences import caveats, headline, map_headline, training_advice

__all__ = [
    "AssessorScore",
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
    "scorecard",
    "training_advice",
    "tucker1",
]
