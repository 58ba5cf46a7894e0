"""The Molecule page: one profile, and the known molecules nearest to it."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QWidget

from olfgui.gui.panels.prediction.card import Card, Findings
from olfgui.gui.panels.prediction.engine import Engine, Subject
from olfgui.gui.panels.prediction.page import Candidates, Page, column_of
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.picture_file import Printable
from olfgui.gui.widgets.splitter import splitter
from olfgui.gui.widgets.table import TableExporter, TableView
from olfgui.gui.widgets.text import menu_text, with_tooltip
from olfgui.model.data.molecules import Lookup, Molecule
from olfgui.model.phrases import capitalized
from olfgui.report.document import Report
from olfgui.report.prediction import Said, ranking, spoken
from olfgui.report.prediction_tables import profile_table, similar_table
from olfgui.report.table import Table

EXAMPLE = Subject(Molecule("Pentyl hexanoate", "CCCCCOC(=O)CCCCC"))
WORDS_OFFERED = 10


class MoleculePage(Page):
    searched = Signal(str)
    """The user chose this spelling."""
    wants_alike = Signal()
    word_chosen = Signal(str)

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.subject: Subject | Lookup = EXAMPLE
        self._said = Said("")
        self._listed: Findings | None = None
        self.card = card = Card(engine)
        self._exporter = TableExporter(self)
        self.alike_button = button(
            "Find smells like this",
            "Search for molecules that smell like it",
            self.wants_alike.emit,
        )
        self.export_button = button("Export…", "Save every value of this profile", self._export)
        card.profile.tools.insertWidget(1, self.export_button)
        tip = "See one of its odor words in the Odor network, with the words that go with it"
        self.word_button = with_tooltip(QPushButton("Explore a word"), tip)
        self.word_menu = QMenu(self)
        self.word_menu.aboutToShow.connect(self._offer_words)
        self.word_menu.triggered.connect(lambda action: self.word_chosen.emit(action.data()))
        self.word_button.setMenu(self.word_menu)
        onward = QWidget()
        row = QHBoxLayout(onward)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.alike_button)
        row.addWidget(self.word_button)
        self.similar = TableView(whole_rows=True)
        with_tooltip(self.similar.view, "The nearest training molecules. Click one to see it.")
        self.similar.view.clicked.connect(self._open_similar)
        self.similar.view.activated.connect(self._open_similar)
        side = column_of(
            card.structure,
            card.spectrum,
            card.caption,
            onward,
            self.similar,
            stretches=(4, 6, 0, 0, 6),
        )
        self.addWidget(splitter(card.profile, side, 0.56))
        self.candidates = Candidates()
        self.candidates.chosen.connect(self._choose)
        self.addWidget(self.candidates)

    def present(self) -> Said:
        if isinstance(self.subject, Lookup):
            return self._ask(self.subject)
        self.spectral = self.subject.spectral
        self._said = self.card.present(self.subject)
        self.setCurrentIndex(1 if self.card.shown else 0)
        findings = self.card.findings
        self.alike_button.setEnabled(bool(findings and findings.similar))
        self.export_button.setEnabled(
            bool(findings and findings.found and not findings.found.problems[0])
        )
        teacher = self.engine.teacher(self.spectral)
        self.word_button.setEnabled(self.alike_button.isEnabled() and bool(teacher and teacher.key))
        if self.card.shown is not self._listed:
            self._listed = self.card.shown
            self.similar.pick(None)
            self.similar.show_table((self._tables() or [Table("", [])])[-1])
        if self.subject is EXAMPLE and findings:
            advice = "This is an example: type your own molecule on the left."
            return replace(self._said, details=f"{advice} {self._said.details}")
        return self._said

    def report(self) -> Content | None:
        findings, tables, said = self.card.findings, self._tables(), self._said
        if isinstance(self.subject, Lookup) or findings is None or not tables:
            return None
        paragraphs = (said.warning, said.details, self.card.caption.text())
        plots: list[Printable] = [self.card.structure] if findings.svg else []
        plots += [self.card.spectrum] if self.spectral else []
        title = f"Odor of {findings.subject.molecule.name}"
        return Report(title, said.headline, paragraphs, tables), [*plots, self.card.profile]

    def _ask(self, lookup: Lookup) -> Said:
        if not (lookup.candidates or lookup.near):
            hint = "Names and CAS numbers are looked up in the open and downloaded datasets."
            return self.blank(
                Said("That molecule was not found.", capitalized(lookup.problem)), hint
            )
        self.setCurrentWidget(self.candidates)
        self.candidates.offer(lookup.candidates or lookup.near)
        if lookup.candidates:
            return Said("Which molecule do you mean?", "What you typed has several meanings.")
        return Said("That molecule was not found.", capitalized(lookup.problem))

    def _tables(self) -> list[Table]:
        findings, teacher = self.card.findings, self.engine.teacher(self.spectral)
        if not (teacher and findings and findings.found and findings.model):
            return []
        if findings.found.problems[0]:
            return []
        found, model, dataset = findings.found, findings.model, teacher.dataset
        tables = (
            profile_table(findings.subject.molecule.name, found, model, dataset.source.demo),
            similar_table([molecule.name for molecule in findings.similar], found, model),
        )
        return [table.of(dataset) for table in tables]

    def _offer_words(self) -> None:
        self.word_menu.clear()
        if (findings := self.card.findings) and (found := findings.found):
            for at in np.argsort(-ranking(found)[0], kind="stable")[:WORDS_OFFERED]:
                word = found.descriptors[at]
                self.word_menu.addAction(menu_text(spoken(word))).setData(word)

    def _export(self) -> None:
        self._exporter.export(self._tables()[0])

    def _choose(self, option: Molecule | str) -> None:
        if isinstance(option, str):
            self.searched.emit(option)
        else:
            self.opened.emit(Subject(option))

    def _open_similar(self, index: QModelIndex) -> None:
        if findings := self.card.findings:
            molecule = findings.similar[self.similar.model.rows[index.row()]]
            self._choose(molecule if molecule.smiles else molecule.name)
