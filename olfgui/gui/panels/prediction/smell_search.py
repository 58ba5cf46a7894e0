"""The Search by smell page."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import WORKING, NoAnswer, Query
from olfgui.gui.panels.prediction.card import MoleculeBrowser
from olfgui.gui.panels.prediction.state import ListResults, PredictionState, Subject, subject_of
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.text import menu_text, shortened, with_tooltip
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import NameIndex, inchikey
from olfgui.model.errors import InputError
from olfgui.model.predict import PredictionModel, SmellMatches, parse_wish
from olfgui.model.predict.smell_search import search_plainest_first
from olfgui.model.progress import Progress
from olfgui.report import prediction as words
from olfgui.report.document import Report
from olfgui.report.headline import Headline
from olfgui.report.prediction_tables import matches_table
from olfgui.report.table import Table

MOST_MATCHES = 100


@dataclass(frozen=True)
class _SearchRequest:
    text: str
    like: Subject | None
    like_model: PredictionModel | None
    model: PredictionModel
    among: ListResults | None
    """None for the molecules that the model knows."""


@dataclass(frozen=True, eq=False)
class _SearchResults:
    subjects: list[Subject]
    table: Table
    headline: Headline


class SearchPage(Page[PredictionState]):
    opened = Signal(Subject)

    def __init__(self) -> None:
        self.browser = MoleculeBrowser()
        super().__init__(self.browser)
        self._query = Query[_SearchResults](self, "Searching")
        self._results: _SearchResults | None = None
        self._text, self._row = "", 0
        self.wish = with_tooltip(QLineEdit(), "Odor words, each after more or less. Then Enter.")
        self.wish.setPlaceholderText("Type a wish, such as: more rose, less green")
        self.wish.setClearButtonEnabled(True)
        self.wish.returnPressed.connect(self._take_wish)
        self.wish.textChanged.connect(lambda text: None if text else self._take_wish())
        self.like = with_tooltip(QCheckBox(), "Start from the smell on the Molecule page")
        self.like.toggled.connect(self.refresh_soon)
        self.among = Choice("Which molecules are searched")
        self.among.setMinimumContentsLength(22)
        self.among.chosen.connect(self.refresh_soon)
        self.tools.addWidget(self.wish, 1)
        self.tools.addWidget(self.like)
        self.tools.addWidget(self.among)
        self.browser.table.picked.connect(self._pick)
        self.browser.table.view.activated.connect(self._open)

    def present(self, state: PredictionState) -> Headline:
        self._results = None
        like = state.subject if isinstance(state.subject, Subject) else None
        self.like.setVisible(like is not None)
        self.like.setText(menu_text(f"Like {shortened(like.molecule.name)}") if like else "")
        like = like if self.like.isChecked() else None
        molecules, options = state.molecule_list(), {False: "Among known molecules"}
        self.among.set_options(options | {True: f"In {molecules.source}"} if molecules else options)
        self.among.set_value(bool(self.among.value))
        molecules = molecules if self.among.value else None
        spectral = molecules is not None and molecules.spectra is not None
        like_model = state.model(like.spectral) if like else None
        model, dataset = state.model(spectral), state.plan(spectral).dataset
        if not (self._text or like):
            raise NoAnswer("Find molecules by how they smell.", words.search_hint(model))
        among = state.list_results(molecules) if molecules else None
        request = _SearchRequest(self._text, like, like_model, model, among)
        results = self._query.ask(request, partial(_search, request, dataset, state.plans().index))
        if results is None:
            error = self._query.error
            raise NoAnswer(Headline("The search was not understood.", error) if error else WORKING)
        if not results.subjects:
            raise NoAnswer(results.headline)
        self._results = results
        if self.needs_drawing(results):
            self._row = 0
            self.browser.table.show_table(results.table)
            self.browser.table.pick(0)
        self.browser.card.show_subject(state, results.subjects[self._row])
        return results.headline

    def report(self) -> Content | None:
        if self._results is None:
            return None
        headline = self._results.headline
        paragraphs = headline.warning_text, headline.details
        return Report("Search by smell", headline.text, paragraphs, [self._results.table]), []

    def _take_wish(self) -> None:
        self._text = self.wish.text().strip()
        self.refresh_soon()

    def _pick(self, row: int) -> None:
        self._row = row
        self.refresh_soon()

    def _open(self) -> None:
        if self._results:
            self.opened.emit(self._results.subjects[self._row])


def _search(
    request: _SearchRequest, dataset: Dataset, index: NameIndex, _: Progress
) -> _SearchResults:
    model, among, like, warning = request.model, request.among, None, ""
    wish = parse_wish(request.text, model.descriptors) if request.text else None
    if request.like and request.like_model:
        start = request.like_model.predict([request.like.input])
        if start.problems[0] or start.descriptors != model.descriptors:
            raise InputError(f"{request.like.molecule.name} has no profile to compare with.")
        like, warning = (
            start.best[0],
            start.unlike[0] and f"{start.unlike[0]} Its profile is a guess.",
        )
    profiles = among.prediction.best if among else model.known.values
    ranked = search_plainest_first(profiles, like, wish)
    itself = inchikey(request.like.molecule.smiles) if request.like else ""
    places, subjects = [], []
    for place, row in enumerate(ranked.rows.tolist()):
        if among:
            subject = None if among.prediction.unlike[row] else subject_of(among.molecules, row)
        else:
            subject = Subject(index.of_sample(model.known.names[row], model.known.smiles[row]))
        if subject and not (itself and inchikey(subject.molecule.smiles) == itself):
            places.append(place)
            subjects.append(subject)
        if len(places) == MOST_MATCHES:
            break
    matches, demo = SmellMatches(ranked.rows[places], ranked.scores[places]), dataset.source.demo
    kinds = (
        words.statuses(among.prediction, demo)
        if among
        else [words.known_word(demo)] * len(profiles)
    )
    names = [subject.molecule.name for subject in subjects]
    wished = np.flatnonzero(wish.weights).tolist() if wish else []
    table = matches_table(
        matches, names, [kinds[row] for row in matches.rows], profiles[matches.rows], model, wished
    )
    source = among.molecules.source if among else dataset.name
    like_name = request.like.molecule.name if request.like else ""
    headline = words.search_answer(
        names, matches.scores, like_name, wish.reading if wish else "", source, warning
    )
    return _SearchResults(subjects, table.of(dataset), headline)
