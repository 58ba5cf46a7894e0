"""The List page: a whole file of molecules or spectra."""

import operator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal

from olfgui.gui.framework.tasks import Task
from olfgui.gui.panels.prediction.engine import Engine, Subject
from olfgui.gui.panels.prediction.page import Browser, Page
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.table import TableExporter
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.molecules import Molecule
from olfgui.model.phrases import capitalized, counted
from olfgui.model.predict import Prediction, PredictionModel
from olfgui.model.predict.batch import Batch, predict_batch, spliced
from olfgui.model.predict.kept_list import LIST, batch_of, list_record
from olfgui.model.progress import Progress, part_of
from olfgui.model.project import Record
from olfgui.report import prediction as words
from olfgui.report.document import Report
from olfgui.report.prediction import Said
from olfgui.report.prediction_tables import list_table, script_table
from olfgui.report.table import Table

HINT = (
    "Choose Open list or spectra, or drop a file here.\n\nA list is a CSV or Excel table with "
    "names, CAS numbers or SMILES, an SDF file or a SMILES file.\nSpectra are MSP, MassBank or "
    "JCAMP-DX files."
)
TEXT_COLUMNS = 4


@dataclass(frozen=True, eq=False)
class Results:
    batch: Batch
    model: PredictionModel
    found: Prediction
    table: Table
    said: Said


def _predict(
    batch: Batch,
    model: PredictionModel,
    dataset: Dataset,
    before: Results | None,
    progress: Progress,
) -> Results:
    if before and before.model is model and _is_mended(before.batch, batch):
        rows = [at for at, row in enumerate(batch.rows) if row is not before.batch.rows[at]]
        found = spliced(before.found, rows, model.predict([batch.input(at) for at in rows]))
    else:
        found = predict_batch(model, batch, part_of(progress, 0, 0.95))
    table = list_table(batch, found, model, dataset.source.demo).of(dataset)
    return Results(batch, model, found, table, words.batch_answer(batch, found, model))


def _is_mended(old: Batch, new: Batch) -> bool:
    """Whether it is the same list with questions answered."""
    return len(old.rows) == len(new.rows) and any(
        map(operator.is_, old.rows, new.rows, strict=False)
    )


def subject_of(batch: Batch, at: int) -> Subject | None:
    row, given = batch.rows[at], batch.input(at)
    spectrum = None if isinstance(given, str) else given
    return Subject(Molecule(row.name, row.smiles), spectrum) if given else None


class ListPage(Page):
    wants_to_learn = Signal(Path)

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._path = Path()
        """Of the last list opened. It is not kept in the project."""
        self._stored = engine.answer("")
        self._storer = Task(self, "Keeping the list", lambda made: self._store(*made))
        self._shown: Results | None = None
        self._row = 0
        self._answer = engine.answer("Predicting the list")
        self._exporter = TableExporter(self)
        self.browser = browser = Browser(engine)
        browser.table.picked.connect(self._pick)
        browser.table.view.activated.connect(self._open)
        browser.candidates.chosen.connect(self._settle)
        tip = "Save the predictions with their ranges, flags and any measured values"
        self.details_button = button("Export in detail…", tip, self._export_details)
        browser.table.tools.addWidget(self.details_button)
        tip = "Use this file's ratings, words or spectra as training data instead"
        self.learn_button = button(
            "Learn from it", tip, lambda: self.wants_to_learn.emit(self._path)
        )
        browser.table.tools.addWidget(self.learn_button)
        self.addWidget(browser)

    @property
    def batch(self) -> Batch | None:
        """The project's list, once it has been read from there."""
        if (record := self.engine.workspace.project.records.get(LIST)) is None:
            return None
        self._stored.ask(record, lambda _: batch_of(record))
        batch: Batch | None = self._stored.result
        self.spectral = bool(batch and batch.spectra is not None)
        return batch

    def take(self, batch: Batch, path: Path) -> None:
        self._path, self._row = path, 0
        self._storer.start(lambda _: (list_record(batch), f"opening {batch.source}"))

    def results(self) -> Results | None:
        """The predictions if they are ready. Asking for them starts the work."""
        if self.batch is None:
            return None
        model, teacher = self.engine.model(self.spectral), self.engine.teacher(self.spectral)
        if model is None or teacher is None:
            self._answer.forget()
            return None
        work = partial(_predict, self.batch, model, teacher.dataset, self._shown)
        self._answer.ask((self.batch, model), work)
        return self._answer.result

    def present(self) -> Said:
        if self.batch is None and LIST in self.engine.workspace.project.records:
            return self.blank(Said("Working…", warning=self._stored.obstacle))
        if self.batch is None:
            return self.blank(Said("Predict the odors of a whole list."), HINT)
        results, browser = self.results(), self.browser
        if results is None:
            said = Said(f"Predicting {self.batch.source}…", warning=self._answer.obstacle)
            said = said if self._answer.question else self.engine.waiting(self.spectral)
            return self.blank(
                said, f"{self.batch.source} has {counted(len(self.batch.rows), 'row')}."
            )
        if results is not self._shown:
            self._shown, self._row = results, min(self._row, len(self.batch.rows) - 1)
            browser.table.show_table(results.table)
            browser.table.pick(self._row)
        self.setCurrentIndex(1)
        self.learn_button.setVisible(self._path.name == self.batch.source)
        subject, row = subject_of(self.batch, self._row), self.batch.rows[self._row]
        browser.pictures.setVisible(subject is not None)
        browser.candidates.offer(row.candidates)
        warning = browser.card.present(subject).warning if subject else capitalized(row.problem)
        browser.remark.say("Which molecule is meant?" if row.candidates else warning, "warning")
        return results.said

    def report(self) -> Content | None:
        if (results := self.results()) is None:
            return None
        said, table = results.said, results.table
        brief = replace(table, title="Summary", columns=table.columns[:TEXT_COLUMNS])
        paragraphs = said.warning, said.details
        return Report(table.title, said.headline, paragraphs, [brief], appendix=[table]), []

    def _pick(self, row: int) -> None:
        self._row = row
        self.engine.updated.emit()

    def _open(self) -> None:
        if self.batch and (subject := subject_of(self.batch, self._row)):
            self.opened.emit(subject)

    def _settle(self, molecule: Molecule) -> None:
        assert self.batch is not None
        rows = list(self.batch.rows)
        rows[self._row] = replace(
            rows[self._row], smiles=molecule.smiles, problem="", candidates=()
        )
        settled = replace(self.batch, rows=tuple(rows))
        self._storer.start(lambda _: (list_record(settled), "the choice of a molecule"))

    def _store(self, record: Record, label: str) -> None:
        workspace = self.engine.workspace
        workspace.edit(workspace.project.with_record(*LIST, record), label)

    def _export_details(self) -> None:
        results, teacher = self.results(), self.engine.teacher(self.spectral)
        if results and teacher:
            parts = results.batch, results.found, results.model, results.found.descriptors
            self._exporter.make_and_export(
                f"Predictions for {results.batch.source}",
                lambda: script_table(*parts, details=True, marked=True).of(teacher.dataset),
            )
