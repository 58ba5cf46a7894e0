"""The Search by smell page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import WORKING, NoAnswer, Query
from olfgui.gui.panels.prediction.card import MoleculeBrowser
from olfgui.gui.panels.prediction.state import ListResults, PredictionState, Subject, subject_of
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.profile_plot import Trace
from olfgui.gui.widgets.text import menu_text, shortened, with_tooltip
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import Molecule, NameIndex, inchikey
from olfgui.model.errors import InputError
from olfgui.model.mixture import Origin
from olfgui.model.mixture.material_search import SearchableMaterials, searchable_materials
from olfgui.model.mixture.profiles import odor_model_of
from olfgui.model.mixture.stereo_forms import with_stereo_forms
from olfgui.model.mixture.storage import load_palette, palette_records
from olfgui.model.phrases import capitalized
from olfgui.model.predict import PredictionModel, SmellMatches, parse_wish
from olfgui.model.predict.smell_search import search_plainest_first
from olfgui.model.progress import Progress
from olfgui.model.project import Project
from olfgui.report import prediction as words
from olfgui.report.document import Report
from olfgui.report.headline import Headline
from olfgui.report.prediction_tables import matches_table, material_matches_table
from olfgui.report.table import Table

MOST_MATCHES = 100
MATERIALS, KNOWN, LIST = "materials", "known", "list"
MATERIALS_SOURCE = "your palette and the material library"


@dataclass(frozen=True)
class _SearchRequest:
    text: str
    like: Subject | None
    like_model: PredictionModel | None
    model: PredictionModel
    among: SearchableMaterials | ListResults | None
    """None for the molecules that the model knows."""


@dataclass(frozen=True, eq=False)
class _SearchResults:
    subjects: list[Subject]
    table: Table
    headline: Headline
    traces: Sequence[Trace] = ()
    """For materials, which need no prediction to be shown."""


class SearchPage(Page[PredictionState]):
    opened = Signal(Subject)

    def __init__(self) -> None:
        self.browser = MoleculeBrowser()
        super().__init__(self.browser)
        self._query = Query[_SearchResults](self, "Searching")
        self._materials = Query[SearchableMaterials](self, "Working out the materials' smells")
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
        molecules = state.molecule_list()
        options = {MATERIALS: "In palette and library", KNOWN: "In the training data"}
        self.among.set_options(options | {LIST: f"In {molecules.source}"} if molecules else options)
        self.among.set_value(self.among.value or MATERIALS)
        molecules = molecules if self.among.value == LIST else None
        spectral = molecules is not None and molecules.spectra is not None
        like_model = state.model(like.spectral) if like else None
        model, dataset = state.model(spectral), state.plan(spectral).dataset
        if not (self._text or like):
            raise NoAnswer("Find molecules by how they smell.", words.search_hint(model))
        among: SearchableMaterials | ListResults | None = None
        if molecules:
            among = state.list_results(molecules)
        elif self.among.value == MATERIALS:
            work = partial(_materials, state.project, model, dataset.source.demo)
            among = self._materials.require((palette_records(state.project), model), work)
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
        subject, card = results.subjects[self._row], self.browser.card
        if results.traces:
            card.profile.demo = dataset.source.demo
            card.show_material(subject.molecule, model, results.traces[self._row])
        else:
            card.show_subject(state, subject)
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
        if self._results and (subject := self._results.subjects[self._row]).input:
            self.opened.emit(subject)


def _materials(
    project: Project, model: PredictionModel, demo: bool, progress: Progress
) -> SearchableMaterials:
    saved = load_palette(project)
    # The starter materials are in nobody's stock.
    own = saved.palette.without(each.name for each in saved.palette.materials if each.demo)
    return searchable_materials(own, odor_model_of(model, demo), progress)


def _search(
    request: _SearchRequest, dataset: Dataset, index: NameIndex, _: Progress
) -> _SearchResults:
    model, among, like, warning = request.model, request.among, None, ""
    vocabulary = among.vocabulary if isinstance(among, SearchableMaterials) else ()
    wish = parse_wish(request.text, model.descriptors + vocabulary) if request.text else None
    if request.like and request.like_model:
        start = request.like_model.predict([request.like.input])
        if start.problems[0] or start.descriptors != model.descriptors:
            raise InputError(f"{request.like.molecule.name} has no profile to compare with.")
        if not request.like.spectral:
            start = with_stereo_forms(start, [request.like.molecule.smiles], request.like_model)
        [doubt] = words.doubts(start)
        like, warning = start.best[0], doubt and f"{doubt} Its profile is a guess."
    itself = inchikey(request.like.molecule.smiles) if request.like else ""
    like_name = request.like.molecule.name if request.like else ""
    asked = like_name, wish.reading if wish else ""
    if isinstance(among, SearchableMaterials):
        matches = _without(among.search(like, wish), among, itself)
        names = [among.names[row] for row in matches.rows]
        return _SearchResults(
            [
                Subject(Molecule(among.names[r], among.smiles[r], among.cas[r]))
                for r in matches.rows
            ],
            material_matches_table(matches, among, model).of(dataset),
            words.search_answer(
                names,
                matches.scores,
                *asked,
                MATERIALS_SOURCE,
                warning,
                bool(among.in_palette[matches.rows[:1]].any()),
            ),
            [_trace(among, row) for row in matches.rows],
        )
    profiles = among.prediction.best if among else model.known.values
    ranked = search_plainest_first(profiles, like, wish)
    doubts = words.doubts(among.prediction) if among else []
    places, subjects = [], []
    for place, row in enumerate(ranked.rows.tolist()):
        if among:
            subject = None if doubts[row] else subject_of(among.molecules, row)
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
    headline = words.search_answer(names, matches.scores, *asked, source, warning)
    return _SearchResults(subjects, table.of(dataset), headline)


def _without(ranked: SmellMatches, materials: SearchableMaterials, key: str) -> SmellMatches:
    """The best matches, but for the molecule of this InChIKey."""
    others = (
        at for at, r in enumerate(ranked.rows) if not key or inchikey(materials.smiles[r]) != key
    )
    places = list(islice(others, MOST_MATCHES))
    return SmellMatches(ranked.rows[places], ranked.scores[places])


def _trace(materials: SearchableMaterials, row: int) -> Trace:
    origin = materials.origins[row]
    rated = origin in (Origin.MEASURED, Origin.OWN)
    color = colors.GREEN if rated else colors.BLUE
    return Trace(capitalized(origin.value), color, materials.profiles[row], predicted=not rated)
