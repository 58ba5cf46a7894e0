"""Panel check: whether the panel tells the products apart, and who needs training on what."""

from olfgui.model.panel.check import PanelCheck, check_panel
from olfgui.model.panel.differences import ProductDifferences, compare_products, product_sentences
from olfgui.model.panel.liking import liking_drivers, liking_penalties, liking_ratings
from olfgui.model.panel.maps import ProductMap, Tucker1, product_clusters, product_map, tucker1
from olfgui.model.panel.profiles import ProfilePlot, profile_plot
from olfgui.model.panel.scorecard import AssessorScore, scorecard
from olfgui.model.panel.sentences import caveats, headline, map_headline, training_advice
from olfgui.model.panel.serving import serving_effects

__all__ = [
    "AssessorScore",
    "PanelCheck",
    "ProductDifferences",
    "ProductMap",
    "ProfilePlot",
    "Tucker1",
    "caveats",
    "check_panel",
    "compare_products",
    "headline",
    "liking_drivers",
    "liking_penalties",
    "liking_ratings",
    "map_headline",
    "product_clusters",
    "product_map",
    "product_sentences",
    "profile_plot",
    "scorecard",
    "serving_effects",
    "training_advice",
    "tucker1",
]
