"""The Mixture designer tab."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QMessageBox

from olfgui.gui.framework.page import Page, Pages
from olfgui.gui.framework.panel import Panel
from olfgui.gui.framework.query import Query
from olfgui.gui.importing import Importer
from olfgui.gui.panels.mixture.controls import OdorDataControls
from olfgui.gui.panels.mixture.design_page import DesignPage
from olfgui.gui.panels.mixture.foods_page import FoodsPage
from olfgui.gui.panels.mixture.formula_page import FormulaPage
from olfgui.gui.panels.mixture.limits_page import LimitsPage
from olfgui.gui.panels.mixture.palette_page import PalettePage
from olfgui.gui.panels.mixture.state import (
    ALLERGENS,
    DESIGN_PAGE,
    FOODS_PAGE,
    FORMULA_PAGE,
    LIMITS_PAGE,
    PALETTE_PAGE,
    TIME_PAGE,
    TRIALS_PAGE,
    VERSIONS_PAGE,
    WEIGHING_PAGE,
    MixtureEditor,
    MixtureState,
)
from olfgui.gui.panels.mixture.time_page import TimePage
from olfgui.gui.panels.mixture.trials_page import TrialsPage
from olfgui.gui.panels.mixture.versions_page import VersionsPage
from olfgui.gui.panels.mixture.weighing_page import WeighingPage
from olfgui.gui.panels.mixture.widgets import titled
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.workspace import Workspace
from olfgui.model.mixture import BenchModel, OdorModel, Palette, storage
from olfgui.model.mixture.editing import with_example
from olfgui.model.mixture.storage import BENCH, LINEAR, SavedPalette
from olfgui.model.progress import Progress
from olfgui.model.project import History, Project
from olfgui.report import mixture as report
from olfgui.report.headline import Headline

MODELS = {BENCH: "Bench model", LINEAR: "The paper's linear model"}
MODELS_TIP = (
    f"{report.MODEL}.\nThe paper's linear model: smells add and can cancel. "
    "It has not been tested on people."
)
UNTESTED = "The paper's linear model is in use. It has not been tested on people."
DEMO_PALETTE = "Demo: the starter materials' prices are illustrative."
FILE_CONTENTS = {
    PALETTE_PAGE: "A palette",
    FORMULA_PAGE: "Formulas",
    LIMITS_PAGE: "Use limits",
    ALLERGENS: "Allergens",
    FOODS_PAGE: "GC-MS or foods",
}


class MixturePanel(Panel):
    """It has a page for each model. The list of models chooses between them, in place of tabs."""

    manual_page = "for-perfumers.md"
    chooses_dataset = False
    warns_below = True
    pages: Pages[MixtureState]

    def __init__(self, workspace: Workspace, importer: Importer) -> None:
        super().__init__(workspace)
        self._importer = importer
        self._history: History | None = None
        self.state = MixtureState()
        self.question: QMessageBox | None = None
        """What a dropped file holds, while that is being asked."""
        self._palettes = Query[tuple[SavedPalette, Palette]](self, "")
        self._odor_model = Query[OdorModel](self, "Learning how materials smell")
        self._bench = Query[BenchModel](self, "Working out the palette")

        self.editor = editor = MixtureEditor(self, workspace, importer)
        editor.told.connect(self.tell)
        editor.refused.connect(self.refuse)
        editor.page_requested.connect(self._turn_to)

        self.bench_page = BenchModelPage(editor, self.save_report)
        pages = Pages[MixtureState](
            (MODELS[BENCH], "", lambda: self.bench_page),
            (MODELS[LINEAR], "", self._build_linear_page),
        )
        pages.tabBar().hide()
        pages.page(MODELS[BENCH])  # Now, so that its controls take their place in the Tab order.
        self.body.addWidget(self.add_pages(pages))

        self.model = Choice(MODELS_TIP, MODELS)
        self.model.chosen.connect(lambda key: editor.set("the mixture model", mixture_model=key))
        self.odor_data = OdorDataControls(editor, self._start_over, self.refresh_soon)
        self.controls.addWidget(titled("&Model", self.model))
        self.controls.addWidget(pages.control_box)
        self.controls.addStretch()
        self.controls.addWidget(self.odor_data)
        self.controls.addWidget(self.demo_mark)

    def present(self, project: Project) -> Headline:
        if with_example(project) is not project:
            self.workspace.keep_result(with_example)
        if self._history is not self.workspace.history:
            self._history = self.workspace.history
            self._start_over()
            self.bench_page.pages.turn_to(FORMULA_PAGE if self.editor.formulas else PALETTE_PAGE)
        state = self.state = self._ask_state(self.workspace.project)
        model = LINEAR if self.editor.settings.mixture_model == LINEAR else BENCH
        self.model.set_value(model)
        self.odor_data.present(state)
        notes = [DEMO_PALETTE] if state.saved_palette.demo else []
        notes += report.model_notes(state.bench) if state.bench else []
        self.demo_mark.say(" ".join(notes))

        self.pages.turn_to(MODELS[model])
        headline = self.pages.show_state(state)
        if model == LINEAR:
            return replace(headline, warnings=[UNTESTED, *headline.warnings])
        return headline

    def report(self) -> Content | None:
        self.refresh()
        return super().report()

    def open_file(self, path: Path) -> bool:
        """A formula would pass for a palette, and the other way round, so the user says."""
        if not path.is_file():
            return False
        box = self.question = QMessageBox(self)
        box.setWindowTitle("Import")
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"What does {path.name} hold?")
        role, shown = QMessageBox.ButtonRole.AcceptRole, self.bench_page.pages.title
        for page, title in FILE_CONTENTS.items():
            answer = box.addButton(title, role)
            answer.clicked.connect(lambda _=False, page=page: self.editor.import_file(path, page))
            if page == (shown if shown in FILE_CONTENTS else PALETTE_PAGE):
                box.setDefaultButton(answer)
        box.addButton("Ratings", role).clicked.connect(lambda: self._importer.open_path(path))
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.open()
        return True

    def _ask_state(self, project: Project) -> MixtureState:
        last = self.state
        palette = storage.palette_records(project)
        foods = storage.palette_records(project, storage.COMPOSITIONS)
        palettes = self._palettes.ask((palette, foods), partial(_load_palettes, project))
        source = storage.odor_model_source(project)
        bench = None
        if model := self._odor_model.ask(source, partial(storage.load_odor_model, project)):
            question = palette, model, storage.limit_records(project)
            work = partial(storage.load_bench, project, model, last.bench)
            bench = self._bench.ask(question, work)
        error = self._palettes.error or self._odor_model.error
        error = error or (self._bench.error if model else "")
        return MixtureState(
            *(palettes or (last.saved_palette, last.compositions)),
            loaded=last.loaded or palettes is not None,
            bench=None if error else bench or last.bench,
            fresh=bench is not None,
            error=error,
        )

    def _start_over(self) -> None:
        self.state = MixtureState()
        for query in (self._palettes, self._odor_model, self._bench):
            query.forget()
        self.refresh_soon()

    def _build_linear_page(self) -> Page[MixtureState]:
        from olfgui.gui.panels.mixture.linear_page import LinearModelPage  # Few will choose it.

        return LinearModelPage(self.workspace)

    @Slot(str)
    def _turn_to(self, title: str) -> None:
        self.editor.set("the mixture model", mixture_model=BENCH)
        self.pages.turn_to(MODELS[BENCH])
        self.bench_page.pages.turn_to(title)


class BenchModelPage(Page[MixtureState]):
    pages: Pages[MixtureState]

    def __init__(self, editor: MixtureEditor, save_report: Callable[[], object]) -> None:
        super().__init__()
        self._state = MixtureState()
        pages = Pages[MixtureState](
            (PALETTE_PAGE, "The materials on your shelf", partial(PalettePage, editor)),
            (DESIGN_PAGE, "From a goal to a proposed formula", partial(DesignPage, editor)),
            (FORMULA_PAGE, "Edit, scale and weigh out", partial(FormulaPage, editor, save_report)),
            (TIME_PAGE, "Top, heart and base, from minutes to days", partial(TimePage, editor)),
            (
                VERSIONS_PAGE,
                "Compare two versions, or go back to one",
                partial(VersionsPage, editor),
            ),
            (LIMITS_PAGE, "Your use limits, such as IFRA's", partial(LimitsPage, editor)),
            (
                WEIGHING_PAGE,
                "Record what was really weighed",
                partial(WeighingPage, editor, save_report),
            ),
            (TRIALS_PAGE, "Log each trial, and get the next", partial(TrialsPage, editor)),
            (FOODS_PAGE, "Compositions to match, mask or hide", partial(FoodsPage, editor)),
        )
        self.body.addWidget(self.add_pages(pages))
        self.controls.addWidget(pages.control_box)

    def present(self, state: MixtureState) -> Headline:
        self._state = state
        return self.pages.show_state(state)

    def report(self) -> Content | None:
        """The page's own, or else the weighing sheet of the open formula."""
        if self.pages.title in (DESIGN_PAGE, TIME_PAGE, TRIALS_PAGE, VERSIONS_PAGE, WEIGHING_PAGE):
            return super().report()
        page = self.pages.page(FORMULA_PAGE)
        page.show_state(self._state)
        return page.report()


def _load_palettes(project: Project, _progress: Progress) -> tuple[SavedPalette, Palette]:
    foods = storage.load_palette(project, storage.COMPOSITIONS)
    return storage.load_palette(project), foods.palette
