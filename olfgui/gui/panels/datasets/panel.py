"""The Datasets tab."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from olfgui.gui.framework.page import Pages
from olfgui.gui.framework.panel import Panel
from olfgui.gui.framework.query import NoAnswer
from olfgui.gui.framework.views import ViewsPage
from olfgui.gui.importing import Importer
from olfgui.gui.panels.datasets import overview, panel_check, product_map
from olfgui.gui.panels.datasets.client_report import ClientReportPage
from olfgui.gui.panels.datasets.columns import ColumnsPage
from olfgui.gui.panels.datasets.controls import DatasetControls
from olfgui.gui.panels.datasets.differences import DifferencesPage
from olfgui.gui.panels.datasets.liking import LikingPage
from olfgui.gui.panels.datasets.over_time import OverTimePage
from olfgui.gui.panels.datasets.problems import ProblemsPage
from olfgui.gui.panels.datasets.state import DatasetState
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.plot import Plot
from olfgui.gui.workspace import Workspace
from olfgui.model import panel as model
from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of
from olfgui.model.project import Project
from olfgui.report.headline import Headline
from olfgui.report.panel import panel_report
from olfgui.report.privacy import assessor_labels

EMPTY = (
    "Open a table of ratings with the button on the left, or drop a file on this window.\n"
    "To try the program first, choose File → Open the demo project."
)
PANEL_CHECK, OVER_TIME, PROBLEMS = "Panel check", "Over time", "Problems"
DIFFERENCES, LIKING, CLIENT_REPORT = "Differences", "Liking", "Client report"


class DatasetsPanel(Panel):
    pages: Pages[DatasetState]

    def __init__(self, workspace: Workspace, importer: Importer) -> None:
        super().__init__(workspace)
        self.side = DatasetControls(workspace, importer)
        self.side.export_names.toggled.connect(self.refresh_soon)
        self.controls.addWidget(self.side, 1)
        pages = Pages[DatasetState](
            ("Profiles", "The mean of each product on each descriptor", _profiles_page),
            (
                "Ratings",
                "The rows and columns as they were read",
                partial(_ratings_page, workspace),
            ),
            (PROBLEMS, "What is doubtful in the file", partial(ProblemsPage, workspace)),
            (
                PANEL_CHECK,
                "Whether the products differ, and who needs training on what",
                partial(panel_check.PanelCheckPage, self.side.exclude),
            ),
            (
                OVER_TIME,
                "How assessors and a control product change from study to study",
                partial(OverTimePage, workspace),
            ),
            (
                DIFFERENCES,
                "Which products differ on what",
                partial(DifferencesPage, workspace),
            ),
            (
                "Product map",
                "Which products are alike, and in what they differ",
                partial(product_map.ProductMapPage, workspace),
            ),
            (LIKING, "Which products are liked, and why", partial(LikingPage, workspace)),
            (
                CLIENT_REPORT,
                "The study's results, as PDF or for Word",
                partial(ClientReportPage, workspace),
            ),
        )
        self.problems_button = button(
            "Show", "List the problems, to mend them", partial(pages.turn_to, PROBLEMS)
        )
        self.open_problems = MessageBar(self.problems_button)
        self.body.addWidget(self.open_problems)
        self.body.addWidget(self.add_pages(pages), 1)

    def present(self, project: Project) -> Headline:
        dataset = self.workspace.dataset
        self.side.show_dataset(dataset)
        if dataset is None:
            raise NoAnswer(hint=EMPTY)
        for title in (PANEL_CHECK, OVER_TIME, DIFFERENCES, LIKING, CLIENT_REPORT):
            self.pages.offer(title, dataset.as_read.assessors is not None)
        self.open_problems.say(self.workspace.problem_warning(), "warning")
        self.problems_button.setEnabled(self.pages.title != PROBLEMS)
        return self.pages.show_state(DatasetState(dataset, self.side.export_names.isChecked()))

    def save_report(self) -> None:
        """It has the whole check, unless the page in view has a report of its own."""
        dataset, names = self.workspace.dataset, self.side.export_names.isChecked()
        if dataset and isinstance(page := self.pages.current, ClientReportPage):
            page.save(".pdf", "PDF")
        elif dataset is None or not dataset.ratings.values.size or self.pages.title == OVER_TIME:
            super().save_report()
        else:
            warning = self.workspace.problem_warning()
            compute = partial(_report, dataset, names, warning)
            self.reporter.compute_and_save(f"{dataset.name} report", compute)


def _profiles_page() -> ViewsPage[DatasetState]:
    return ViewsPage(
        ("Means", "The mean of each product on each descriptor", overview.ProfilesPage),
        ("Sparsity", "How many of the values are zero", overview.SparsityPage),
        ("Correlations", "Which descriptors go together", overview.CorrelationsPage),
    )


def _ratings_page(workspace: Workspace) -> ViewsPage[DatasetState]:
    return ViewsPage(
        (
            "Rows",
            "The rows as they were rated. Type in a cell to correct it",
            partial(overview.RatingsPage, workspace),
        ),
        (
            "Columns",
            "What each column is used as, or why it is left out",
            partial(ColumnsPage, workspace),
        ),
    )


def _report(dataset: Dataset, names: bool, warning: str, progress: Progress) -> Content:
    check = products = None
    if dataset.ratings.assessors is not None:
        check = model.check_panel(dataset.ratings, part_of(progress, 0, 0.5))
    with suppress(InputError):  # Too few products for a map is no reason to have no report.
        products = model.product_map(dataset.ratings, progress=part_of(progress, 0.5, 1))
    labels = assessor_labels(dataset, names=names)

    def plots() -> Iterator[Plot]:
        if check:
            yield from panel_check.printed_plots(dataset, check, labels)
        if products:
            yield from product_map.printed_plots(dataset, products)

    return panel_report(dataset, check, products, labels, warning), plots()
