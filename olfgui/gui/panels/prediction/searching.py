"""The Search by smell page."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QStackedWidget, QWidget

from olfgui.gui.panels.prediction.engine import Engine, Subject
from olfgui.gui.panels.prediction.listing import ListPage, Results, subject_of
from olfgui.gui.panels.prediction.molecule import MoleculePage
from olfgui.gui.panels.prediction.page import Browser, Page, column_of
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.text import menu_text, shortened, with_tooltip
from olfgui.model.data.molecules import NameIndex, inchikey
from olfgui.model.errors import InputError
from olfgui.model.predict import Matches, PredictionModel, parse_wish
from olfgui.model.predict.batch import search_plainest_first
from olfgui.model.predict.teachers import Teacher
from olfgui.model.progress import Progress
from olfgui.report import prediction as words
from olfgui.report.document import Report
from olfgui.report.prediction import Said
from olfgui.report.prediction_tables import matches_table
from olfgui.report.table import Table

MOST_MATCHES = 100


@dataclass(frozen=True, eq=False)
class _Question:
    text: str
    like: Subject | None
    like_model: PredictionModel | None
    model: PredictionModel
    among: Results | None
    """None for the molecules that the model knows."""


@dataclass(frozen=True, eq=False)
class _Found:
    subjects: list[Subject]
    table: Table
    said: Said


def _search(asked: _Question, teacher: Teacher, index: NameIndex, _: Progress) -> _Found:
    model, among, like, warning = asked.model, asked.among, None, ""
    wish = parse_wish(asked.text, model.descriptors) if asked.text else None
    if asked.like and asked.like_model:
        start = asked.like_model.predict([asked.like.spectrum or asked.like.molecule.smiles])
        if start.problems[0] or start.descriptors != model.descriptors:
            raise InputError(f"{asked.like.molecule.name} has no profile to compare with.")
        like, warning = (
            start.best[0],
            start.unlike[0] and f"{start.unlike[0]} Its profile is a guess.",
        )
    profiles = among.found.best if among else model.known.values
    ranked = search_plainest_first(profiles, like, wish)
    itself = inchikey(asked.like.molecule.smiles) if asked.like else ""
    places, subjects = [], []
    for place, row in enumerate(ranked.rows.tolist()):
        if among:
            subject = None if among.found.unlike[row] else subject_of(among.batch, row)
        else:
            subject = Subject(index.of_sample(model.known.names[row], model.known.smiles[row]))
        if subject and not (itself and inchikey(subject.molecule.smiles) == itself):
            places.append(place)
            subjects.append(subject)
        if len(places) == MOST_MATCHES:
            break
    matches, demo = Matches(ranked.rows[places], ranked.scores[places]), teacher.dataset.source.demo
    kinds = words.statuses(among.found, demo) if among else [words.known_word(demo)] * len(profiles)
    names = [subject.molecule.name for subject in subjects]
    wished = np.flatnonzero(wish.weights).tolist() if wish else []
    table = matches_table(
        matches, names, [kinds[row] for row in matches.rows], profiles[matches.rows], model, wished
    )
    source = among.batch.source if among else teacher.dataset.name
    like_name = asked.like.molecule.name if asked.like else ""
    said = words.search_answer(
        names, matches.scores, like_name, wish.reading if wish else "", source, warning
    )
    return _Found(subjects, table.of(teacher.dataset), said)


class SearchPage(Page):
    def __init__(self, engine: Engine, molecule: MoleculePage, listing: ListPage) -> None:
        super().__init__(engine)
        self._molecule, self._listing = molecule, listing
        self._answer = engine.answer("Searching")
        self._shown: _Found | None = None
        self._text, self._row = "", 0
        self.wish = with_tooltip(QLineEdit(), "Odor words, each after more or less. Then Enter.")
        self.wish.setPlaceholderText("Type a wish, such as: more rose, less green")
        self.wish.setClearButtonEnabled(True)
        self.wish.returnPressed.connect(self._take_wish)
        self.wish.textChanged.connect(lambda text: None if text else self._take_wish())
        self.like = with_tooltip(QCheckBox(), "Start from the smell on the Molecule page")
        self.like.toggled.connect(engine.updated)
        self.among = Choice("Which molecules are searched")
        self.among.setMinimumContentsLength(22)
        self.among.chosen.connect(engine.updated)
        bar = QWidget()
        row = QHBoxLayout(bar)
        row.setContentsMargins(2, 2, 2, 0)
        for widget in (self.wish, self.like, self.among):
            row.addWidget(widget, widget is self.wish)
        self.browser = Browser(engine)
        self.browser.table.picked.connect(self._pick)
        self.browser.table.view.activated.connect(self._open)
        self._below = QStackedWidget()
        self._below.addWidget(self.hint)
        self._below.addWidget(self.browser)
        self.addWidget(column_of(bar, self._below, stretches=(0, 1)))

    def present(self) -> Said:
        said = self._ask()
        found: _Found | None = None if said else self._answer.result
        self._below.setCurrentIndex(int(bool(found and found.subjects)))
        if found is None:
            obstacle = self._answer.obstacle
            return said or Said(
                "The search was not understood." if obstacle else "Working…", obstacle
            )
        if found is not self._shown:
            self._shown, self._row = found, 0
            self.browser.table.show_table(found.table)
            self.browser.table.pick(0)
        if found.subjects:
            self.browser.card.present(found.subjects[self._row])
        return found.said

    def report(self) -> Content | None:
        if self._ask() or (found := self._answer.result) is None:
            return None
        said = found.said
        return Report(
            "Search by smell", said.headline, (said.warning, said.details), [found.table]
        ), []

    def _ask(self) -> Said | None:
        """Start the search, or say why not."""
        engine, subject, batch = self.engine, self._molecule.subject, self._listing.batch
        like = subject if isinstance(subject, Subject) else None
        self.like.setVisible(like is not None)
        self.like.setText(menu_text(f"Like {shortened(like.molecule.name)}") if like else "")
        like = like if self.like.isChecked() else None
        options = {False: "Among known molecules"} | ({True: f"In {batch.source}"} if batch else {})
        self.among.set_options(options)
        self.among.set_value(bool(self.among.value))
        self.spectral = self.among.value and self._listing.spectral
        self.hint.setText("")
        for spectral in {self.spectral, like.spectral if like else self.spectral}:
            if engine.model(spectral) is None:
                return engine.waiting(spectral)
        model, teacher = engine.model(self.spectral), engine.teacher(self.spectral)
        assert model and teacher and engine.teachers
        if not (self._text or like):
            self.hint.setText(words.search_hint(model))
            return Said("Find molecules by how they smell.")
        among = self._listing.results() if self.among.value else None
        if self.among.value and among is None:
            return self._listing.present()
        parts = self._text, like, engine.model(like.spectral) if like else None, model, among
        self._answer.ask(parts, partial(_search, _Question(*parts), teacher, engine.teachers.index))
        return None

    def _take_wish(self) -> None:
        self._text = self.wish.text().strip()
        self.engine.updated.emit()

    def _pick(self, row: int) -> None:
        self._row = row
        self.engine.updated.emit()

    def _open(self) -> None:
        if self._shown:
            self.opened.emit(self._shown.subjects[self._row])
