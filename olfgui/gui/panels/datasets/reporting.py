"""The report of a dataset: its panel check, if it has assessors, and its product map."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from olfgui.gui.panels.datasets.check.assessors import AssessorsView
from olfgui.gui.panels.datasets.check.differences import DifferencesView
from olfgui.gui.panels.datasets.check.map_views import MapViews
from olfgui.gui.panels.datasets.check.results import CheckResults, check_results
from olfgui.gui.panels.datasets.check.view import Scene
from olfgui.gui.widgets.plot import Plot
from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import InputError
from olfgui.model.panel import ProductMap, product_map
from olfgui.model.progress import Progress, part_of
from olfgui.report.document import Report
from olfgui.report.panel_report import panel_report
from olfgui.report.privacy import assessor_labels


@dataclass(frozen=True, eq=False)
class Findings:
    report: Report
    dataset: Dataset
    labels: dict[str, str]
    results: CheckResults | None
    products: ProductMap | None

    def plots(self) -> Iterator[Plot]:
        """From views of their own, which never show a name that must not leave the program."""
        if self.results:
            scene = Scene(self.results, self.labels, self.labels, "", None)
            differences = DifferencesView()
            differences.present(scene)
            yield differences.bars
            assessors = AssessorsView()
            assessors.present(scene)
            for place in range(assessors.measure.count()):
                assessors.measure.setCurrentIndex(place)
                yield assessors.map
        if self.products:
            maps = MapViews()
            maps.present(self.dataset, self.products)
            yield from (maps.scores, maps.loadings)


def findings(dataset: Dataset, names: bool, warning: str, progress: Progress) -> Findings:
    results = products = None
    if dataset.ratings.assessors is not None:
        results = check_results(dataset, part_of(progress, 0, 0.5))
    with suppress(InputError):  # Too few products for a map is no reason to have no report.
        products = product_map(dataset.ratings, progress=part_of(progress, 0.5, 1))
    labels = assessor_labels(dataset, names=names)
    report = panel_report(dataset, results.check if results else None, products, labels, warning)
    return Findings(report, dataset, labels, results, products)
