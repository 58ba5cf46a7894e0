"""The List page: a whole file of molecules or spectra."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer
from olfgui.gui.framework.tasks import Task
from olfgui.gui.panels.prediction.card import MoleculeBrowser
from olfgui.gui.panels.prediction.state import ListResults, PredictionState, Subject, subject_of
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.table import TableExporter
from olfgui.gui.workspace import Workspace
from olfgui.model.data.molecules import Molecule
from olfgui.model.phrases import capitalized
from olfgui.model.predict.lists import PredictionList
from olfgui.model.predict.storage import LIST, ONLY
from olfgui.model.project import Record
from olfgui.report.document import Report
from olfgui.report.headline import Headline
from olfgui.report.prediction_tables import script_table

HINT = (
    "Choose Open list or spectra, or drop a file here.\n\nA list is a CSV or Excel table with "
    "names, CAS numbers or SMILES, an SDF file or a SMILES file.\nSpectra are MSP, MGF, MassBank "
    "or JCAMP-DX files."
)
TEXT_COLUMNS = 4


class ListPage(Page[PredictionState]):
    opened = Signal(Subject)
    training_file_chosen = Signal(Path, bool)
    """The list's file, and whether it holds spectra."""

    def __init__(self, workspace: Workspace) -> None:
        self.browser = browser = MoleculeBrowser()
        super().__init__(browser)
        self._workspace = workspace
        self._path = Path()
        """Of the last list opened. It is not kept in the project."""
        self._row = 0
        self.results: ListResults | None = None
        self._encoder = Task(self, "Keeping the list", lambda made: self._store(*made))
        self._exporter = TableExporter(self)
        browser.table.picked.connect(self._pick)
        browser.table.view.activated.connect(self._open)
        browser.candidates.chosen.connect(self._choose_molecule)
        tip = "Save the predictions with their ranges, flags and any measured values"
        self.details_button = button("Export in detail…", tip, self._export_details)
        browser.table.tools.addWidget(self.details_button)
        tip = "Use this file's ratings, words or spectra as training data instead"
        self.learn_button = button("Learn from it", tip, self._learn)
        browser.table.tools.addWidget(self.learn_button)

    def open_list(self, molecules: PredictionList, path: Path) -> None:
        self._path, self._row = path, 0
        self._encoder.start(lambda _: (LIST.encode(molecules), f"opening {molecules.source}"))

    def present(self, state: PredictionState) -> Headline:
        self.results, browser = None, self.browser
        if (molecules := state.molecule_list()) is None:
            raise NoAnswer("Predict the odors of a whole list.", HINT)
        self.results = results = state.list_results(molecules)
        if self.needs_drawing(results):
            self._row = min(self._row, len(molecules.rows) - 1)
            browser.table.show_table(results.table)
            browser.table.pick(self._row)
        self.learn_button.setVisible(self._path.name == molecules.source)
        subject, row = subject_of(molecules, self._row), molecules.rows[self._row]
        browser.pictures.setVisible(subject is not None)
        browser.candidates.offer(row.candidates)
        if subject:
            remark = browser.card.show_subject(state, subject).warning_text
        else:
            remark = "Which molecule is meant?" if row.candidates else capitalized(row.problem)
        browser.remark.say(remark, "warning")
        return results.headline

    def report(self) -> Content | None:
        if self.results is None:
            return None
        headline, table = self.results.headline, self.results.table
        brief = replace(table, title="Summary", columns=table.columns[:TEXT_COLUMNS])
        paragraphs = headline.warning_text, headline.details
        return Report(table.title, headline.text, paragraphs, [brief], appendix=[table]), []

    def _pick(self, row: int) -> None:
        self._row = row
        self.refresh_soon()

    def _open(self) -> None:
        if self.results and (subject := subject_of(self.results.molecules, self._row)):
            self.opened.emit(subject)

    def _learn(self) -> None:
        if self.results:
            self.training_file_chosen.emit(self._path, self.results.molecules.spectra is not None)

    def _choose_molecule(self, molecule: Molecule) -> None:
        if self.results is None:
            return
        rows = list(self.results.molecules.rows)
        rows[self._row] = replace(
            rows[self._row], smiles=molecule.smiles, problem="", candidates=()
        )
        changed = replace(self.results.molecules, rows=tuple(rows))
        self._encoder.start(lambda _: (LIST.encode(changed), "the choice of a molecule"))

    def _store(self, record: Record, label: str) -> None:
        self._workspace.edit(self._workspace.project.with_record(LIST.kind, ONLY, record), label)

    def _export_details(self) -> None:
        if results := self.results:
            found = results.prediction
            parts = results.molecules, found, results.model, found.descriptors
            self._exporter.make_and_export(
                f"Predictions for {results.molecules.source}",
                lambda: script_table(*parts, details=True, marked=True).of(results.dataset),
            )
