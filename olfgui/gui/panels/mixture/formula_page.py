"""The open formula, to edit and to weigh out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Slot

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.panels.mixture import formula_table
from olfgui.gui.panels.mixture.controls import FormulaControls
from olfgui.gui.panels.mixture.smell_view import SmellView
from olfgui.gui.panels.mixture.state import MixtureEditor, MixtureState
from olfgui.gui.panels.mixture.widgets import NameBox, TotalsTable, main_button
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import layout
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.editable_table import CellEdit
from olfgui.model import mixture
from olfgui.model.errors import InputError
from olfgui.model.mixture import BenchModel, Proposal
from olfgui.model.mixture.batches import current_batch, new_batch
from olfgui.model.mixture.character import character
from olfgui.model.mixture.evaporation import Timeline, evaporate
from olfgui.model.mixture.proposals import initial_proposals
from olfgui.model.mixture.storage import SavedFormula
from olfgui.model.mixture.weighing import try_rounding
from olfgui.model.phrases import listed
from olfgui.report import mixture as report
from olfgui.report.headline import Headline
from olfgui.report.smell import character_sentence
from olfgui.report.table import Table
from olfgui.report.timeline import timeline_answer, timeline_tables, unknown_warning
from olfgui.report.use_limits import fema_warning
from olfgui.report.weighing_sheet import totals, weighing_sheet

NO_FORMULA = "Design one on the Design page, or use New or Import on the left."
NO_LINES = "Add materials above the table, or paste names and grams from a spreadsheet."


class FormulaPage(Page[MixtureState]):
    def __init__(self, editor: MixtureEditor, save: Callable[[], object]) -> None:
        super().__init__()
        self._editor, self._state = editor, MixtureState()
        self._targets = Query[tuple[Proposal, ...]](self, "")
        self._course = Query[Timeline](self, "")
        self.side = FormulaControls(editor)
        self.sheet_button = main_button(
            "&Weighing sheet…", "Save a sheet to print and weigh from, as PDF and Excel", save
        )
        self.controls.addWidget(self.side)
        self.controls.addWidget(self.sheet_button)
        self.table = TotalsTable(formula_table.EDITABLE, ticked=[formula_table.LOCK])
        self.table.model.swatches = formula_table.SWATCHES
        self.table.edited.connect(self._edit)
        self.adder = NameBox("Add a material of the palette", "Add a material", clears=True)
        self.adder.entered.connect(self._add)
        self.remove_button = button("Remove", "Take the selected lines out", self._remove)
        self.table.add_tools((self.adder, 2), (self.remove_button, 0))
        self.smell = SmellView(self)
        self.plot = self.smell.plot
        self.body.addWidget(layout.splitter(self.table, self.smell, 0.72))

    def present(self, state: MixtureState) -> Headline:
        self._state = state
        editor = self._editor
        saved, bench, step = editor.open_formula, state.bench, editor.settings.step
        self.side.present()
        self.sheet_button.setEnabled(False)
        if saved is None:
            raise NoAnswer("There is no formula yet.", NO_FORMULA)
        if bench is None:
            raise state.no_answer()
        rounded, problem = try_rounding(bench, saved.formula, step)
        formula = rounded.formula
        weighing = mixture.weigh(bench, formula)
        self.adder.offer(bench.palette.names)
        columns = formula_table.line_columns(bench, weighing, step)
        self.plot.demo = demo = report.is_demo_formula(bench, formula)
        self.table.show_table(
            Table(formula.name, list(columns.values()), report.about(bench), demo)
        )
        self.table.show_totals(totals(list(columns.values()), formula_table.SUMMED))
        proposal = self._reference(bench, saved)
        subject = editor.open_key, len(formula.lines)
        about_plot = self.smell.show_formulas(bench, [formula], proposal, subject)
        if not formula.grams:
            return Headline(f"{formula.name} has no amounts yet.", NO_LINES)
        self.sheet_button.setEnabled(state.fresh and not problem)
        # The report needs each material's hours, which are slow to look up the first time.
        self._course.ask(
            (bench, frozenset(formula.fractions())), partial(evaporate, bench, formula)
        )
        warnings = [*report.goal_warnings(saved.goal), problem, *report.warnings(bench, formula)]
        warnings.append(self._targets.error)
        if strays := [name for name in formula.fractions() if not bench.palette.get(name)]:
            warnings.append(f"Not in the palette: {listed(strays, 4)}.")
        sentence = f"{formula.name}: {report.formula_sentence(weighing, bench.palette.currency)}"
        if editor.settings.fema_only:
            warnings.append(fema_warning(bench, formula))
        if "over" in columns["Limit"].cells:
            sentence += " It is over a use limit."
        details = [
            about_plot or character_sentence(character(bench, formula)),
            report.goal_sentence(bench, proposal, weighing.profile),
            report.solvent_sentence(weighing),
            report.solutions_sentence(bench, formula),
        ]
        if not state.fresh:
            details = ["Working… The smell, costs and limits shown are from before your change."]
        return Headline(sentence, " ".join(filter(None, details)), warnings)

    def report(self) -> Content | None:
        editor = self._editor
        bench = self._state.bench
        if not (bench and editor.open_formula and self.sheet_button.isEnabled()):
            return None
        step = editor.settings.step
        rounded = mixture.round_formula(bench, editor.open_formula.formula, step)
        batch = current_batch(editor.workspace.project, rounded.formula, step)
        if any(batch.weighed):  # That trial is in its bottle, so this sheet is for the next.
            batch = new_batch(editor.workspace.project, rounded.formula, step)
        editor.reserve_number(batch)
        sheet = weighing_sheet(
            bench, rounded.formula, step, batch, editor.settings.allergen_thresholds
        )
        paragraphs = [*report.goal_warnings(editor.open_formula.goal), *sheet.paragraphs]
        course = evaporate(bench, rounded.formula)
        paragraphs += [timeline_answer(rounded.formula.name, course).text, unknown_warning(course)]
        tables = [*sheet.tables, *timeline_tables(course, sheet.demo)]
        return replace(sheet, paragraphs=paragraphs, tables=tables), [self.plot]

    def _reference(self, bench: BenchModel, saved: SavedFormula) -> Proposal | None:
        """What the formula was designed for, or else its last version to compare it with."""
        if goal := saved.goal:
            proposals = self._targets.ask((bench, goal), partial(initial_proposals, bench, goal))
            return proposals[saved.proposal] if proposals else None
        self._targets.forget()
        if not saved.versions.saved:
            return None
        before = bench.profile(saved.versions.saved[-1])
        return Proposal(saved.formula, before, before, np.full_like(before, np.nan), "")

    @Slot(list)
    def _edit(self, edits: list[CellEdit]) -> None:
        editor = self._editor
        saved, bench = editor.open_formula, self._state.bench
        assert saved is not None and bench is not None
        # An amount is typed among the rounded ones on screen, so those are what it joins.
        amounts = any(
            edit.column not in (formula_table.MATERIAL, formula_table.LOCK) for edit in edits
        )
        shown = try_rounding(bench, saved.formula, editor.settings.step)[0].formula
        try:
            formula = formula_table.edited_formula(
                shown if amounts else saved.formula, edits, bench.palette
            )
        except InputError as error:
            self.refuse(str(error))
        else:
            editor.store_formula(saved.edited(formula), f"the edit of {formula.name}")

    @Slot(str)
    def _add(self, name: str) -> None:
        row = self.table.model.table.row_count
        self._edit([CellEdit(row, formula_table.MATERIAL, name)])
        self.show_state(self._state)
        self.table.begin_typing(row, formula_table.GRAMS)

    def _remove(self) -> None:
        if rows := self.table.selected_rows().tolist():
            self._edit([CellEdit(row, formula_table.MATERIAL, "") for row in rows])
        else:
            self.refuse("Select the lines to remove first.")
