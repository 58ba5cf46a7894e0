"""The Odor network tab: it ties the controls, the engine and the pages together."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import Slot

from olfgui.gui.framework.exports import Exporter
from olfgui.gui.panel import Panel
from olfgui.gui.panels.network.controls import Controls
from olfgui.gui.panels.network.engine import Engine
from olfgui.gui.panels.network.figures import DegreesPage, StatisticsPage
from olfgui.gui.panels.network.language import LanguagePage
from olfgui.gui.panels.network.lists import HUBS, LISTS, ListsPage
from olfgui.gui.panels.network.merging import MergingPage
from olfgui.gui.panels.network.page import Page, State
from olfgui.gui.panels.network.picture import Picture
from olfgui.gui.panels.network.settings import Edit, Places, Settings, places_in, with_places
from olfgui.gui.panels.network.staging import positions_of
from olfgui.gui.panels.network.viewer import Viewer
from olfgui.gui.reporting import Content, DeferredReport
from olfgui.gui.widgets import colors, dialogs
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.pages import Pages
from olfgui.gui.widgets.picture_file import Printable
from olfgui.gui.workspace import Workspace
from olfgui.report import network as report
from olfgui.report.network_report import network_report
from olfgui.report.table import DEMO_MARK

EMPTY = (
    "Open odor words or ratings in the Datasets tab first. "
    "This tab then shows which words go together."
)
EXPORT_SCALE = 25
"""Gephi and Cytoscape draw a node some ten to thirty units wide."""


class NetworkPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.state: State | None = None
        self._shown_key: str | None = None
        self.engine = Engine(self)
        self.engine.updated.connect(self.refresh_soon)
        self._exporter = Exporter(self, "Exporting the network")
        self.settings = Controls()
        self.settings.changed.connect(self._store)
        self.settings.slid.connect(partial(self._store, as_one=True))
        self.resume_button = button("Go on", "Finish what was stopped", self._resume)
        self.export_button = button(
            "Export network…", "GraphML or GEXF for Gephi and Cytoscape, or CSV", self._export
        )
        self.controls.addWidget(self.settings)
        self.controls.addWidget(self.resume_button)
        self.controls.addStretch()
        self.controls.addWidget(self.export_button)

        self.viewer = Viewer()
        self.viewer.rearranged.connect(self._store_places)
        self.pages = Pages[Page]()
        pages: dict[str, tuple[str, Callable[[], Page]]] = {
            "Network": ("Which words go together", lambda: self.viewer),
            "Word merges": ("Review, change and undo the cleaning of the words", MergingPage),
            "Lists": ("Every word, community and link", partial(ListsPage, LISTS)),
            "Hubs": ("The words with the most links", partial(ListsPage, HUBS)),
            "Statistics": ("The figures of the data and of the network", StatisticsPage),
            "Degrees": ("How many links the words have, and what law fits that", DegreesPage),
            "Language": ("The same words in ordinary text", LanguagePage),
        }
        for title, (tip, build) in pages.items():
            self.pages.add(title, tip, partial(self._connected, build))
        self.pages.turn_to("Network")
        self.pages.turned.connect(self.refresh)
        self.set_content(self.pages)

    def refresh(self) -> None:
        project, engine = self.workspace.project, self.engine
        settings, vocabularies = Settings.of(project), self.workspace.vocabularies()
        engine.request(settings.datasets(project), settings)
        others = {key: d.name for key, d in project.datasets.items() if key != project.current}
        self.settings.show_settings(settings, others, list(vocabularies))
        self.settings.setEnabled(project.current is not None)
        self.resume_button.setVisible(engine.stopped)
        self.export_button.setEnabled(engine.drawing is not None)
        if (drawing := engine.drawing) is None:
            self.state = None
            self._wait()
            return
        places = places_in(project, drawing.layout_name)
        vocabulary = vocabularies.get(settings.vocabulary)
        self.state = State(drawing, settings, engine.figures, places, vocabulary)
        self._shown_key, table = project.current, drawing.study.table
        self.settings.show_ranges(drawing)
        self.demo_mark.say(DEMO_MARK if table.demo else "")
        self.show_answer(
            report.headline(table, drawing.study.network, drawing.communities),
            " ".join(note for note in report.notes(table) if note != DEMO_MARK),
            " ".join(filter(None, [engine.obstacle, *self._problem_warnings(settings)])),
        )
        self.pages.current.show_state(self.state)

    def report(self) -> Content | None:
        state = self.state
        if state is None or state.figures is None or not state.figures.complete:
            return None
        self.viewer.show_state(state)
        with colors.for_print():
            picture = self.viewer.picture()
        study, found = state.study, state.drawing.communities
        warnings = self._problem_warnings(state.settings)
        made = partial(network_report, study.table, study.network, found, state.figures, warnings)
        return DeferredReport(f"{study.table.name} network", made), _printed_plots(picture, state)

    def _problem_warnings(self, settings: Settings) -> list[str]:
        project, warnings = self.workspace.project, []
        for key, dataset in project.datasets.items():
            # Cleaning merges the spellings of tags, and a material has the words of all its rows.
            settled = settings.clean and dataset.as_read.kind == "tags"
            settled &= all(
                each.kind != "bad cell" and each.axis != "sample" for each in dataset.problems
            )
            used = key == project.current or key in settings.others
            if used and not settled and (text := self.workspace.problem_warning(key)):
                warnings.append(text if key == project.current else f"{dataset.name}: {text}")
        return warnings

    def _connected(self, build: Callable[[], Page]) -> Page:
        page = build()
        page.changed.connect(self._store)
        return page

    def _wait(self) -> None:
        current = self.workspace.project.current
        if current is None:
            self.show_hint(EMPTY)
        elif self.engine.obstacle:
            self.show_hint(self.engine.obstacle)
        elif current != self._shown_key:
            self.show_hint("The first start takes a few seconds longer.", "Working…")
        else:
            # Blanking the picture for the moment that a dragged slider takes would only flicker.
            self.headline.setText("Working… Below is the network for the previous settings.")
            return
        if current != self._shown_key:
            self.settings.cut.hide()
        self._shown_key = None
        self.viewer.clear()

    def _resume(self) -> None:
        self.engine.resume()
        self.refresh()

    def _store(self, edit: Edit, what: str, *, as_one: bool = False) -> None:
        """With `as_one`, a run of such changes is one step to undo."""
        project = self.workspace.project
        before = Settings.of(project)
        if project.current and (after := edit(before)) != before:
            run = (project.current, what) if as_one else None
            self.workspace.edit(after.stored_in(project), what, run)

    @Slot(object, str)
    def _store_places(self, places: Places, what: str) -> None:
        if state := self.viewer.state:
            project = with_places(self.workspace.project, state.drawing.layout_name, places)
            self.workspace.edit(project, what)

    def _export(self) -> None:
        assert self.state is not None
        study, found = self.state.study, self.state.drawing.communities
        positions = EXPORT_SCALE * positions_of(self.state.drawing, self.state.places)
        stem = f"{study.table.name} network"
        if path := dialogs.ask_save_path(self, "Export network", stem, report.NETWORK_FORMATS):
            if path.suffix.lower() == ".gexf":
                positions[:, 1] *= -1  # Gephi's y runs upwards.
            self._exporter.save(
                lambda _: report.write_network(path, study.table, study.network, found, positions),
                path,
            )


def _printed_plots(picture: Picture | None, state: State) -> Iterator[Printable]:
    if picture:
        yield picture
    degrees = DegreesPage()
    degrees.show_state(state)
    yield degrees.chart
