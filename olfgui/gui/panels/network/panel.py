"""The Odor network tab."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from olfgui.gui.framework.exports import Exporter
from olfgui.gui.framework.page import Pages
from olfgui.gui.framework.panel import Panel
from olfgui.gui.framework.query import WORKING, NoAnswer, Outdated, Query
from olfgui.gui.panels.network.controls import NetworkControls
from olfgui.gui.panels.network.language import LanguagePage
from olfgui.gui.panels.network.lists import HUBS, LISTS, ListsPage
from olfgui.gui.panels.network.merges import MergesPage
from olfgui.gui.panels.network.network import NetworkPage
from olfgui.gui.panels.network.picture import NetworkPicture
from olfgui.gui.panels.network.state import NetworkState
from olfgui.gui.panels.network.statistics import DegreeChart, DegreesPage, StatisticsPage
from olfgui.gui.panels.network.styles import NodeStyle, VocabularyMark, community_styles
from olfgui.gui.reporting import Content, DeferredReport
from olfgui.gui.widgets import colors, dialogs
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.picture_file import Printable
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.network import NetworkStatistics, TagTable, tag_table
from olfgui.model.network.cleaning import in_vocabulary
from olfgui.model.network.diagram import NetworkDiagram, build_diagram
from olfgui.model.network.statistics import iter_statistics
from olfgui.model.network.storage import SETTINGS, NetworkSettings, load_moved_words
from olfgui.model.popd.storage import VocabularyWords, all_vocabulary_words
from olfgui.model.progress import Progress, part_of
from olfgui.model.project import Project
from olfgui.model.stats.arrays import Ints
from olfgui.report.headline import Headline
from olfgui.report.network import data_notes, network_report, network_sentence
from olfgui.report.network_files import NETWORK_FORMATS, write_network
from olfgui.report.table import DEMO_MARK

EMPTY = (
    "Open odor words or ratings in the Datasets tab first. "
    "This tab then shows which words go together."
)
EXPORT_SCALE = 25
"""Gephi and Cytoscape draw a node some ten to thirty units wide."""
NETWORK = "Network"

type DiagramAnswer = tuple[NetworkDiagram, list[NodeStyle], Headline]


class NetworkPanel(Panel):
    pages: Pages[NetworkState]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.state: NetworkState | None = None
        """None while there is no network for the present settings."""
        self._diagram = Query[DiagramAnswer](self, "Building the network")
        self._statistics = Query[NetworkStatistics](self, "Measuring the network")
        self._marks = Query[Ints](self, "")
        self._exporter = Exporter(self, "Exporting the network")
        self.side = NetworkControls(workspace)
        self.export_button = button(
            "Export network…", "GraphML or GEXF for Gephi and Cytoscape, or CSV", self._export
        )
        self.controls.addWidget(self.side)
        self.controls.addStretch()
        self.controls.addWidget(self.export_button)

        self.network_page = NetworkPage(workspace)
        pages = Pages[NetworkState](
            (NETWORK, "Which words go together", lambda: self.network_page),
            (
                "Word merges",
                "Review, change and undo the cleaning of the words",
                partial(MergesPage, workspace),
            ),
            ("Lists", "Every word, community and link", partial(ListsPage, LISTS)),
            ("Hubs", "The words with the most links", partial(ListsPage, HUBS)),
            ("Statistics", "The figures of the data and of the network", StatisticsPage),
            ("Degrees", "How many links the words have, and what law fits that", DegreesPage),
            ("Language", "The same words in ordinary text", LanguagePage),
        )
        self.body.addWidget(self.add_pages(pages))
        pages.turn_to(NETWORK)

    def present(self, project: Project) -> Headline:
        settings, vocabularies = SETTINGS.load(project), all_vocabulary_words(project)
        others = {key: d.name for key, d in project.datasets.items() if key != project.current}
        self.side.show_settings(settings, others, list(vocabularies))
        self.side.setEnabled(project.current is not None)
        try:
            diagram, styles, headline = self._require_diagram(project, settings)
        except (NoAnswer, Outdated) as reason:
            self.state = None
            self.export_button.setEnabled(False)
            if isinstance(reason, NoAnswer):
                self.network_page.clear()
                # A cut that leaves no word has to stay within reach.
                self.side.cut.setVisible(self.side.cut.isVisible() and settings.cut is not None)
            raise
        table, seed, marks = diagram.table, settings.seed, None
        # Only now, so that the picture has the cores to itself.
        statistics = self._statistics.ask(
            (table, seed), partial(iter_statistics, diagram.network, seed)
        )
        if vocabulary := vocabularies.get(settings.vocabulary):
            marks = self._marks.ask(
                (table, vocabulary), lambda _: _vocabulary_marks(table, vocabulary)
            )
        moved_words = load_moved_words(project, diagram.layout_key)
        self.state = NetworkState(diagram, styles, settings, moved_words, statistics, marks)
        self.side.show_ranges(diagram)
        self.export_button.setEnabled(True)
        self.demo_mark.say(DEMO_MARK if table.demo else "")
        warnings = [self._statistics.error, *self._problem_warnings(settings)]
        headline = headline.updated(Headline(warnings=warnings))
        return headline.updated(self.pages.show_state(self.state))

    def show_word(self, word: str) -> None:
        self.pages.turn_to(NETWORK)
        self.network_page.search.setText(word)

    def report(self) -> Content | None:
        """It has the picture and the statistics, whichever page is in view."""
        state = self.state
        if state is None or state.statistics is None or not state.statistics.complete:
            return None
        self.network_page.show_state(state)
        with colors.for_print():
            picture = self.network_page.exported_picture()
        warnings = self._problem_warnings(state.settings)
        make = partial(
            network_report,
            state.table,
            state.network,
            state.communities,
            state.statistics,
            warnings,
        )
        return DeferredReport(f"{state.table.name} network", make), _printed_plots(picture, state)

    def _require_diagram(self, project: Project, settings: NetworkSettings) -> DiagramAnswer:
        if project.current is None:
            raise NoAnswer(hint=EMPTY)
        datasets, previous = settings.datasets(project), self._diagram.previous
        words = datasets, settings.tag_options
        table = previous[0].table if previous else None
        if table and (table.datasets, table.options) != words:
            table = None
        return self._diagram.require(
            (words, settings.weight_kind, settings.resolution, settings.splits, settings.seed),
            partial(_diagram_answer, table, datasets, settings),
            subject=project.current,
            working=NoAnswer(WORKING, "The first start takes a few seconds longer."),
            failure="There is no network to show.",
        )

    def _problem_warnings(self, settings: NetworkSettings) -> list[str]:
        project, warnings = self.workspace.project, []
        for key, dataset in project.datasets.items():
            # Cleaning merges the spellings of tags, and a material has the words of all its rows.
            harmless = settings.clean and dataset.as_read.kind == "tags"
            harmless &= all(
                each.kind != "bad cell" and each.axis != "sample" for each in dataset.problems
            )
            used = key == project.current or key in settings.merged_datasets
            if used and not harmless and (text := self.workspace.problem_warning(key)):
                warnings.append(text if key == project.current else f"{dataset.name}: {text}")
        return warnings

    def _export(self) -> None:
        if (state := self.state) is None:
            return
        positions = EXPORT_SCALE * state.diagram.positions(state.moved_words)
        stem = f"{state.table.name} network"
        if path := dialogs.ask_save_path(self, "Export network", stem, NETWORK_FORMATS):
            parts = state.table, state.network, state.communities, positions
            self._exporter.save(lambda _: write_network(path, *parts), path)


def _diagram_answer(
    table: TagTable | None,
    datasets: Sequence[Dataset],
    settings: NetworkSettings,
    progress: Progress,
) -> DiagramAnswer:
    """`table` is the last one, if the words are still the same."""
    table = table or tag_table(datasets, settings.tag_options, part_of(progress, 0, 0.5))
    diagram = build_diagram(table, settings, part_of(progress, 0.5, 1))
    network, communities = diagram.network, diagram.communities
    headline = Headline(network_sentence(table, network, communities), " ".join(data_notes(table)))
    return diagram, community_styles(communities.members, network.frequencies), headline


def _vocabulary_marks(table: TagTable, vocabulary: VocabularyWords) -> Ints:
    """A word that both a kept and a dropped descriptor stand for is kept."""
    among = [
        in_vocabulary(table.words, part) for part in (vocabulary.primary, vocabulary.redundant)
    ]
    return np.select(among, [VocabularyMark.KEPT, VocabularyMark.DROPPED], VocabularyMark.ABSENT)


def _printed_plots(picture: NetworkPicture | None, state: NetworkState) -> Iterator[Printable]:
    if picture:
        yield picture
    chart = DegreeChart()
    chart.show_degrees(state)
    yield chart
