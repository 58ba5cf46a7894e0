"""The tab. Each of its pages has the shape of a tab itself."""

from pathlib import Path

from PySide6.QtWidgets import QScrollArea

from olfgui.gui.panel import Panel
from olfgui.gui.panels.pen3.measure import MeasurePage
from olfgui.gui.panels.pen3.runs import RunsPage
from olfgui.gui.panels.pen3.session import Session
from olfgui.gui.project_saver import ProjectSaver
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.pages import Pages
from olfgui.gui.workspace import Workspace
from olfgui.model.enose.importing import is_nos


class Pen3Panel(Panel):
    manual_page = "for-technicians.md"

    def __init__(self, workspace: Workspace, project_saver: ProjectSaver) -> None:
        super().__init__(workspace, with_datasets=False)
        for unused in (*self.findChildren(QScrollArea), self.headline):
            unused.hide()
        self.session = Session(self, workspace, project_saver)
        self.pages = Pages[Panel]()
        self.pages.add(
            "Measure",
            "Queue samples, watch their curves and get a verdict on each",
            lambda: MeasurePage(workspace, self.session),
        )
        self.pages.add(
            "Runs",
            "All measurements of the project: import, name, compare and export them",
            lambda: RunsPage(workspace, self.session),
        )
        self.pages.add("Models", "Teach the nose from labelled runs", self._models_page)
        self.pages.turn_to("Measure")
        self.set_content(self.pages)
        self.show_answer("")
        if layout := self.layout():
            layout.setContentsMargins(0, 0, 0, 0)

    @property
    def settled(self) -> bool:
        return self.pages.current.settled

    def refresh(self) -> None:
        """The pages follow the project by themselves."""

    def report(self) -> Content | None:
        return self.pages.current.report()

    def open_file(self, path: Path) -> bool:
        if is_nos(path) or path.suffix.lower() == ".zip" or path.is_dir():
            self.pages.turn_to("Runs")
        return self.pages.current.open_file(path)

    def _models_page(self) -> Panel:
        from olfgui.gui.panels.pen3.models import ModelsPage

        return ModelsPage(self.workspace)
