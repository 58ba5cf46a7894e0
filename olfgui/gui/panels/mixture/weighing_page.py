"""A batch on the balance: what is wanted, what was weighed, and what is still to add."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Slot

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import WORKING, NoAnswer
from olfgui.gui.panels.mixture.controls import FormulaChoice
from olfgui.gui.panels.mixture.state import FORMULA_PAGE, MixtureEditor, MixtureState
from olfgui.gui.panels.mixture.widgets import TotalsTable, main_button, titled
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.editable_table import CellEdit
from olfgui.model.errors import InputError
from olfgui.model.mixture import batches, quantities
from olfgui.model.mixture.batches import Batch
from olfgui.model.mixture.formula import FormulaVersions
from olfgui.model.mixture.storage import SavedFormula
from olfgui.model.mixture.weighing import try_rounding
from olfgui.report import mixture as report
from olfgui.report import weighing_sheet as sheet
from olfgui.report.headline import Headline
from olfgui.report.table import Table

NOTHING_TO_WEIGH = "Give a formula its amounts and its batch on the Formula page."


class WeighingPage(Page[MixtureState]):
    def __init__(self, editor: MixtureEditor, save: Callable[[], object]) -> None:
        super().__init__()
        self._editor, self._state = editor, MixtureState()
        self._batch: Batch | None = None
        self._current: Batch | None = None
        """The open formula's. It shows unless an earlier trial has been picked since it changed."""
        self._picked: int | None = None
        self.formula = FormulaChoice(editor)
        self.trial = Choice("The open formula's batch, or any earlier one of the project")
        self.trial.chosen.connect(self._pick)
        self.again_button = button(
            "Weigh it again", "Start another batch, under the next trial number", self._repeat
        )
        self.recalculate_button = button(
            "Recalculate after the overpour",
            "Grow the batch until what was overpoured has its share again",
            self._recalculate,
        )
        self.keep_button = button(
            "Keep as a formula", "Make a new formula of what was really weighed", self._keep
        )
        self.sheet_button = main_button(
            "&Weighing sheet…", "Save this trial's sheet, with what is recorded so far", save
        )
        self._buttons = (
            self.recalculate_button,
            self.keep_button,
            self.again_button,
            self.sheet_button,
        )
        for widget in (
            titled("Formula", self.formula),
            titled("Trial", self.trial),
            *self._buttons,
        ):
            self.controls.addWidget(widget)
        self.table = TotalsTable((sheet.WEIGHED, sheet.LOT))
        self.table.view.horizontalHeader().setStretchLastSection(True)
        self.table.edited.connect(self._record)
        self.body.addWidget(self.table)

    def present(self, state: MixtureState) -> Headline:
        self._state, self._batch = state, None
        self.formula.present()
        for each in self._buttons:
            each.setEnabled(False)
        if (bench := state.bench) is None:
            raise state.no_answer()
        editor = self._editor
        project, step = editor.workspace.project, editor.settings.step
        known = {batch.number: batch for batch in batches.load_batches(project)}
        current, problem = None, ""
        if (saved := editor.open_formula) and saved.formula.grams:
            rounded, problem = try_rounding(bench, saved.formula, step)
            if not problem:
                current = batches.current_batch(project, rounded.formula, step)
                known[current.number] = current
        if (current and current.formula) != (self._current and self._current.formula):
            self._picked = None
        self._current = current
        batch = self._batch = known.get(self._picked or 0, current)
        labels = {n: f"{n}: {each.formula.name}, {each.date}" for n, each in known.items()}
        self.trial.set_options({**({} if current else {0: ""}), **dict(reversed(labels.items()))})
        self.trial.set_value(batch.number if batch else 0)
        if batch is None:
            raise NoAnswer(problem or "There is nothing to weigh yet.", NOTHING_TO_WEIGH)
        columns = sheet.batch_columns(bench, batch)
        demo = report.is_demo_formula(bench, batch.formula)
        self.table.show_table(Table(f"Trial {batch.number}", columns, demo=demo))
        self.table.show_totals(sheet.totals(columns, ("Grams", sheet.WEIGHED, "To add")))
        if not state.fresh:
            return Headline(WORKING)
        self.sheet_button.setEnabled(True)
        self.recalculate_button.setEnabled(bool(batch.overpoured))
        self.keep_button.setEnabled(None not in batch.weighed)
        self.again_button.setEnabled(any(batch.weighed))
        return sheet.batch_headline(bench, batch)

    def report(self) -> Content | None:
        bench, batch = self._state.bench, self._batch
        if not (bench and batch and self.sheet_button.isEnabled()):
            return None
        self._editor.reserve_number(batch)
        thresholds = self._editor.settings.allergen_thresholds
        return sheet.weighing_sheet(bench, batch.formula, batch.step, batch, thresholds), []

    @Slot(object)
    def _pick(self, number: int) -> None:
        self._picked = number
        self.refresh_soon()

    @Slot(list)
    def _record(self, edits: list[CellEdit]) -> None:
        batch = self._batch
        assert batch is not None
        try:
            for edit in edits:
                if edit.row >= len(batch.lots):
                    raise InputError("There are more pasted rows than lines to weigh.")
                if edit.column == sheet.LOT:
                    batch = batch.with_lot(edit.row, edit.text)
                else:
                    batch = batch.with_weighed(edit.row, quantities.grams(edit.text))
        except InputError as error:
            self.refuse(str(error))
        else:
            self._store(batch, f"the record of trial {batch.number}")

    def _recalculate(self) -> None:
        assert self._batch is not None
        self._store(self._batch.recalculated(), "the recalculation")

    def _repeat(self) -> None:
        assert self._batch is not None
        project = self._editor.workspace.project
        self._store(
            batches.new_batch(project, self._batch.formula, self._batch.step), "the new trial"
        )

    def _keep(self) -> None:
        assert self._batch is not None
        formula = self._batch.as_weighed()
        named = replace(formula, name=f"{formula.name}, trial {self._batch.number}")
        self._editor.add_formulas([SavedFormula(FormulaVersions(named))], "the new formula")
        self._editor.page_requested.emit(FORMULA_PAGE)

    def _store(self, batch: Batch, label: str) -> None:
        self._batch, self._picked, workspace = batch, batch.number, self._editor.workspace
        workspace.edit(batches.with_batch(workspace.project, batch), label)
