"""The two pages. What they show needs SciPy, so it is imported only once the worker has run."""

from importlib import import_module
from typing import TYPE_CHECKING

from olfgui.gui.panels.datasets.page import Answer, Page
from olfgui.model.data.dataset import Dataset
from olfgui.model.progress import Progress

if TYPE_CHECKING:
    from olfgui.gui.panels.datasets.check.check_views import CheckViews
    from olfgui.gui.panels.datasets.check.map_views import MapViews
    from olfgui.gui.panels.datasets.check.results import CheckResults
    from olfgui.model.panel import ProductMap


class PanelCheckPage(Page):
    views: CheckViews | None = None

    @staticmethod
    def compute(dataset: Dataset, progress: Progress) -> CheckResults:
        from olfgui.gui.panels.datasets.check.results import check_results

        import_module(f"{__package__}.check_views")  # Here, and not on the window's thread.
        return check_results(dataset, progress)

    def present(self, dataset: Dataset, result: CheckResults) -> Answer:
        from olfgui.gui.panels.datasets.check.check_views import CheckViews

        if self.views is None:
            self.views = CheckViews()
            self.views.answer_changed.connect(self.answer_changed)
            self.views.exclusion_requested.connect(self.exclusion_requested)
            self.column.addWidget(self.views)
        return self.views.present(result, self.export_names)


class ProductMapPage(Page):
    views: MapViews | None = None

    @staticmethod
    def compute(dataset: Dataset, progress: Progress) -> ProductMap:
        from olfgui.model.panel import product_map

        import_module(f"{__package__}.map_views")
        return product_map(dataset.ratings, progress=progress)

    def present(self, dataset: Dataset, result: ProductMap) -> Answer:
        from olfgui.gui.panels.datasets.check.map_views import MapViews

        if self.views is None:
            self.views = MapViews()
            self.views.answer_changed.connect(self.answer_changed)
            self.column.addWidget(self.views)
        return self.views.present(dataset, result)
