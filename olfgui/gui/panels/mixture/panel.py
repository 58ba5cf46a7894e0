"""The Mixture designer: it ties the desk, the pages and their controls together."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QMessageBox, QVBoxLayout, QWidget

from olfgui.gui.importing import Importer
from olfgui.gui.panel import Panel
from olfgui.gui.panels.mixture import imports, page
from olfgui.gui.panels.mixture.design_page import DesignPage
from olfgui.gui.panels.mixture.desk import Desk
from olfgui.gui.panels.mixture.fields import titled
from olfgui.gui.panels.mixture.foods_page import FoodsPage
from olfgui.gui.panels.mixture.formula_page import FormulaPage
from olfgui.gui.panels.mixture.limits_page import LimitsPage
from olfgui.gui.panels.mixture.news import News
from olfgui.gui.panels.mixture.page import Page
from olfgui.gui.panels.mixture.palette_page import PalettePage
from olfgui.gui.panels.mixture.source import Source
from olfgui.gui.panels.mixture.versions_page import VersionsPage
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.pages import Pages
from olfgui.gui.workspace import Workspace
from olfgui.model.mixture.editing import with_example
from olfgui.model.mixture.storage import BENCH, LINEAR
from olfgui.report import mixture as report

if TYPE_CHECKING:
    from olfgui.gui.panels.mixture.linear import LinearModelView

MODELS = {BENCH: "Bench model", LINEAR: "The paper's linear model"}
MODELS_TIP = (
    f"{report.MODEL}.\nThe paper's linear model: smells add and can cancel. "
    "It has not been tested on people."
)
UNTESTED = "The paper's linear model is in use. It has not been tested on people."
DEMO_PALETTE = "Demo: the starter materials' prices are illustrative."
CONTENTS = {
    imports.PALETTE: "A palette",
    imports.FORMULAS: "Formulas",
    imports.LIMITS: "Use limits",
    imports.FOODS: "GC-MS or foods",
}


class MixturePanel(Panel):
    manual_page = "for-perfumers.md"

    def __init__(self, workspace: Workspace, importer: Importer) -> None:
        super().__init__(workspace, with_datasets=False)
        self._importer = importer
        self._opened: object = None
        self.question: QMessageBox | None = None
        """What a dropped file holds, while that is being asked."""
        self.desk = desk = Desk(self, workspace)
        self.model = Choice(MODELS_TIP, MODELS)
        self.model.chosen.connect(lambda key: desk.set("the mixture model", mixture_model=key))
        self.source = Source(desk)
        self._side = QVBoxLayout()
        self.controls.insertWidget(0, titled("&Model", self.model))
        self.controls.addLayout(self._side)
        self.controls.addStretch()
        self.controls.addWidget(self.source)
        self.controls.addWidget(self.demo_mark)

        self.pages = Pages[Page]()
        pages: dict[str, tuple[str, Callable[[Desk], Page]]] = {
            page.PALETTE: ("The materials on your shelf", PalettePage),
            page.DESIGN: ("From a goal to a proposed formula", DesignPage),
            page.FORMULA: (
                "Edit, scale and weigh out",
                partial(FormulaPage, save=self.save_report),
            ),
            page.VERSIONS: ("Compare two versions, or go back to one", VersionsPage),
            page.LIMITS: ("Your use limits, such as IFRA's", LimitsPage),
            page.FOODS: ("Compositions to match, mask or hide", FoodsPage),
        }
        for title, (tip, build) in pages.items():
            self.pages.add(title, tip, partial(self._mounted, build))
        # Messages stand below, so that a table does not move while it is being typed in.
        self.warnings, self.news = MessageBar(), News()
        content = QWidget()
        self._middle = QVBoxLayout(content)
        self._middle.setContentsMargins(0, 0, 0, 0)
        self._middle.setSpacing(3)
        for widget, stretch in ((self.pages, 1), (self.warnings, 0), (self.news, 0)):
            self._middle.addWidget(widget, stretch)
        self.set_content(content)
        self.pages.turned.connect(self.refresh_soon)
        self.pages.turned.connect(self.news.clear)
        desk.updated.connect(self.refresh_soon)
        desk.page_wanted.connect(self._turn_to)
        desk.refused.connect(self.news.refuse)
        desk.changes.made.connect(self.news.tell)
        workspace.changed.connect(self.news.clear)  # It is of the last edit only.

    @cached_property
    def linear(self) -> LinearModelView:
        from olfgui.gui.panels.mixture.linear import LinearModelView  # Few will choose it.

        view = LinearModelView(self.workspace, self)
        view.answered.connect(lambda headline: self.show_answer(headline, notes=UNTESTED))
        self._middle.insertWidget(0, view, 1)
        self._add_controls(view.controls)
        return view

    def refresh(self) -> None:
        desk, workspace = self.desk, self.workspace
        if with_example(workspace.project) is not workspace.project:
            workspace.keep_result(with_example)
        desk.follow()
        if self._opened is not workspace.history:
            self._opened = workspace.history
            self.pages.turn_to(page.FORMULA if desk.formulas else page.PALETTE)
        linear = desk.settings.mixture_model == LINEAR
        self.model.set_value(desk.settings.mixture_model)
        self.source.present()
        notes = report.model_notes(desk.bench) if desk.bench else []
        self.demo_mark.say(" ".join([DEMO_PALETTE] * desk.shelf.demo + notes))
        self.pages.setVisible(not linear)
        shown = None if linear else self.pages.current
        for each in self.pages.built.values():
            if each is not shown:
                each.controls.hide()
        if linear or "linear" in vars(self):
            self.linear.setVisible(linear)
            self.linear.controls.setVisible(linear)
        if shown is None:
            self.warnings.say("")
            return
        said = shown.present()
        shown.controls.show()
        self.show_answer(said.headline, said.details or " ")
        self.warnings.say(" ".join(filter(None, said.warnings)), "warning")

    def report(self) -> Content | None:
        """The page's own, or else the weighing sheet of the open formula."""
        self.refresh()
        if self.desk.settings.mixture_model == LINEAR:
            return self.linear.report()
        if self.pages.title in (page.DESIGN, page.VERSIONS):
            return self.pages.current.report()
        return self.pages.page(page.FORMULA).report()

    def open_file(self, path: Path) -> bool:
        """A formula would pass for a palette, and the other way round, so the user says."""
        if not path.is_file():
            return False
        box = self.question = QMessageBox(self)
        box.setWindowTitle("Import")
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"What does {path.name} hold?")
        role, likely = QMessageBox.ButtonRole.AcceptRole, self.pages.title
        for kind, title in CONTENTS.items():
            answer = box.addButton(title, role)
            answer.clicked.connect(lambda _=False, k=kind: imports.import_file(self.desk, path, k))
            if kind == (likely if likely in CONTENTS else imports.PALETTE):
                box.setDefaultButton(answer)
        box.addButton("Ratings", role).clicked.connect(lambda: self._importer.open_path(path))
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.open()
        return True

    def _mounted(self, build: Callable[[Desk], Page]) -> Page:
        built = build(self.desk)
        self._add_controls(built.controls)
        built.controls.hide()
        return built

    def _add_controls(self, controls: QWidget) -> None:
        """They are made late, but come between the model and the source for the Tab key too."""
        self._side.addWidget(controls)
        chain: list[QWidget] = []
        widget = controls.nextInFocusChain()
        while widget and controls.isAncestorOf(widget):
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
                chain.append(widget)
            widget = widget.nextInFocusChain()
        for pair in pairwise([self.model, *chain]):
            self.setTabOrder(*pair)

    @Slot(str)
    def _turn_to(self, title: str) -> None:
        self.desk.set("the mixture model", mixture_model=BENCH)
        self.pages.turn_to(title)
