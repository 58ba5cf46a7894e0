"""The Molecule page: one profile, and the known molecules nearest to it."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QMenu, QPushButton

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer
from olfgui.gui.panels.prediction.card import CandidateList, MoleculeCard, column_of
from olfgui.gui.panels.prediction.state import PredictionState, Subject
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.layout import row, splitter
from olfgui.gui.widgets.picture_file import Printable
from olfgui.gui.widgets.table import TableExporter, TableView
from olfgui.gui.widgets.text import menu_text, with_tooltip
from olfgui.model.data.molecules import Molecule, MoleculeLookup
from olfgui.model.phrases import capitalized
from olfgui.report.document import Report
from olfgui.report.headline import Headline
from olfgui.report.prediction import in_sentence, ranking
from olfgui.report.prediction_tables import profile_table, similar_table
from olfgui.report.table import Table

EXAMPLE = Subject(Molecule("Pentyl hexanoate", "CCCCCOC(=O)CCCCC"))
WORDS_OFFERED = 10


class MoleculePage(Page[PredictionState]):
    opened = Signal(Subject)
    searched = Signal(str)
    """The user chose this spelling."""
    alike_requested = Signal()
    word_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._tables: list[Table] = []
        """The profile and the similar molecules, once there is a prediction."""
        self._answer = Headline()
        self.card = card = MoleculeCard(self)
        self._exporter = TableExporter(self)
        self.alike_button = button(
            "Find smells like this",
            "Search for molecules that smell like it",
            self.alike_requested.emit,
        )
        self.export_button = button("Export…", "Save every value of this profile", self._export)
        card.profile.tools.insertWidget(1, self.export_button)
        tip = "See one of its odor words in the Odor network, with the words that go with it"
        self.word_button = with_tooltip(QPushButton("Explore a word"), tip)
        self.word_menu = QMenu(self)
        self.word_menu.aboutToShow.connect(self._offer_words)
        self.word_menu.triggered.connect(lambda action: self.word_chosen.emit(action.data()))
        self.word_button.setMenu(self.word_menu)
        self.similar = TableView(whole_rows=True)
        with_tooltip(self.similar.view, "The nearest training molecules. Click one to see it.")
        self.similar.view.clicked.connect(self._open_similar)
        self.similar.view.activated.connect(self._open_similar)
        side = column_of(
            card.structure,
            card.spectrum,
            card.caption,
            row(self.alike_button, self.word_button),
            self.similar,
            stretches=(4, 6, 0, 0, 6),
        )
        self._profile = splitter(card.profile, side, 0.56)
        self.candidates = CandidateList()
        self.candidates.chosen.connect(self._choose)
        self.body.addWidget(self._profile)
        self.body.addWidget(self.candidates)

    def present(self, state: PredictionState) -> Headline:
        subject, self._tables = state.subject, []
        self._profile.setVisible(isinstance(subject, Subject))
        if isinstance(subject, MoleculeLookup):
            return self._offer_candidates(subject)
        self.candidates.hide()
        self._answer = self.card.show_subject(state, subject)
        if self.card.shown is None:
            raise NoAnswer(self._answer)
        results = self.card.results
        if results and results.prediction and not results.prediction.problems[0]:
            found, model = results.prediction, state.model(subject.spectral)
            plan = state.plan(subject.spectral)
            tables = (
                profile_table(subject.molecule.name, found, model, plan.dataset.source.demo),
                similar_table([molecule.name for molecule in results.similar], found, model),
            )
            self._tables = [each.of(plan.dataset) for each in tables]
        self.export_button.setEnabled(bool(self._tables))
        self.alike_button.setEnabled(bool(results and results.similar))
        self.word_button.setEnabled(self.alike_button.isEnabled())
        if self.needs_drawing(self.card.shown):
            self.similar.pick(None)
            self.similar.show_table(self._tables[1] if self._tables else Table("", []))
        if subject is EXAMPLE and results:
            advice = "This is an example: type your own molecule on the left."
            return replace(self._answer, details=f"{advice} {self._answer.details}")
        return self._answer

    def report(self) -> Content | None:
        results, answer = self.card.results, self._answer
        if results is None or not self._tables:
            return None
        paragraphs = answer.warning_text, answer.details, self.card.caption.text()
        plots: list[Printable] = [self.card.structure] if results.svg else []
        if results.subject.spectral:
            plots.append(self.card.spectrum)
        title = f"Odor of {results.subject.molecule.name}"
        return Report(title, answer.text, paragraphs, self._tables), [*plots, self.card.profile]

    def _offer_candidates(self, lookup: MoleculeLookup) -> Headline:
        self.candidates.offer(lookup.candidates or lookup.near)
        if lookup.candidates:
            return Headline("Which molecule do you mean?", "What you typed has several meanings.")
        not_found = Headline("That molecule was not found.", capitalized(lookup.problem))
        if not lookup.near:
            hint = "Names and CAS numbers are looked up in the open and downloaded datasets."
            raise NoAnswer(not_found, hint)
        return not_found

    def _offer_words(self) -> None:
        self.word_menu.clear()
        if (results := self.card.results) and (found := results.prediction):
            for at in np.argsort(-ranking(found)[0], kind="stable")[:WORDS_OFFERED]:
                word = found.descriptors[at]
                self.word_menu.addAction(menu_text(in_sentence(word))).setData(word)

    def _export(self) -> None:
        if self._tables:
            self._exporter.export(self._tables[0])

    def _choose(self, option: Molecule | str) -> None:
        if isinstance(option, str):
            self.searched.emit(option)
        else:
            self.opened.emit(Subject(option))

    def _open_similar(self, index: QModelIndex) -> None:
        if results := self.card.results:
            molecule = results.similar[self.similar.model.rows[index.row()]]
            self._choose(molecule if molecule.smiles else molecule.name)
