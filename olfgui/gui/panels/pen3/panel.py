"""The PEN3 tab."""

from pathlib import Path

from olfgui.gui.framework.page import Page, Pages
from olfgui.gui.framework.panel import Panel
from olfgui.gui.importing import Importer
from olfgui.gui.panels.pen3.measure import MeasurePage
from olfgui.gui.panels.pen3.runs import RunsPage
from olfgui.gui.panels.pen3.session import RecordingSession
from olfgui.gui.project_saver import ProjectSaver
from olfgui.gui.workspace import Workspace
from olfgui.model.enose.importing import is_nos, is_table
from olfgui.model.enose.models.model_file import MODEL_SUFFIX
from olfgui.model.project import Project
from olfgui.report.headline import Headline


class Pen3Panel(Panel):
    manual_page = "for-technicians.md"
    chooses_dataset = False
    pages: Pages[Project]

    def __init__(
        self, workspace: Workspace, importer: Importer, project_saver: ProjectSaver
    ) -> None:
        super().__init__(workspace)
        self.session = RecordingSession(self, workspace, project_saver)
        self.session.changed.connect(self.refresh_soon)
        pages = Pages[Project](
            (
                "Measure",
                "Queue samples, watch their curves and get a verdict on each",
                self._measure_page,
            ),
            (
                "Runs",
                "All measurements of the project: import, name, compare and export them",
                lambda: RunsPage(workspace, self.session, importer),
            ),
            ("Explore", "PCA, LDA, a radar and PLS. No labels are needed.", self._explore_page),
            ("Quality", "Pass or fail, learned from good samples alone", self._quality_page),
            ("Drift", "Each sensor over months, and when to recalibrate", self._drift_page),
            ("Models", "Teach the nose from labelled runs", self._models_page),
        )
        self.controls.addWidget(pages.control_box, 1)
        self.body.addWidget(self.add_pages(pages))

    def present(self, project: Project) -> Headline:
        on_models = self.pages.title == "Models"
        self.manual_page = "pen3-models.md" if on_models else Pen3Panel.manual_page
        return self.pages.show_state(project)

    def open_file(self, path: Path) -> bool:
        if path.suffix.lower() == MODEL_SUFFIX:
            return self.pages.turn_to("Models").open_file(path)
        if self.pages.current.open_file(path):
            return True
        holds_runs = (
            is_nos(path) or is_table(path) or path.suffix.lower() == ".zip" or path.is_dir()
        )
        return holds_runs and self.pages.turn_to("Runs").open_file(path)

    def _measure_page(self) -> Page[Project]:
        page = MeasurePage(self.workspace, self.session)
        page.headline_changed.connect(self.show_headline)
        return page

    def _explore_page(self) -> Page[Project]:
        from olfgui.gui.panels.pen3.explore import ExplorePage

        return ExplorePage(self.workspace)

    def _quality_page(self) -> Page[Project]:
        from olfgui.gui.panels.pen3.quality import QualityPage

        return QualityPage(self.workspace)

    def _drift_page(self) -> Page[Project]:
        from olfgui.gui.panels.pen3.drift_chart import DriftPage

        return DriftPage(self.workspace)

    def _models_page(self) -> Page[Project]:
        from olfgui.gui.panels.pen3.models import ModelsPage

        return ModelsPage(self.workspace)
