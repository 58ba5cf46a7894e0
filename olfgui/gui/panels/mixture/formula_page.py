"""The open formula, to edit and to weigh out."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Slot

from olfgui.gui.answer import Answer
from olfgui.gui.panels.mixture import lines
from olfgui.gui.panels.mixture.desk import Desk
from olfgui.gui.panels.mixture.fields import NameBox, main_button
from olfgui.gui.panels.mixture.formula_controls import FormulaControls
from olfgui.gui.panels.mixture.page import Page, Said
from olfgui.gui.panels.mixture.sheet import Sheet
from olfgui.gui.panels.mixture.smell_plot import SmellPlot
from olfgui.gui.reporting import Content
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.editable_table import CellEdit
from olfgui.model import mixture
from olfgui.model.errors import InputError
from olfgui.model.mixture import BenchModel, Proposal
from olfgui.model.mixture.proposals import gap_closed, initial_proposals
from olfgui.model.mixture.storage import SavedFormula
from olfgui.model.mixture.weighing import try_rounding
from olfgui.model.phrases import listed
from olfgui.model.stats.arrays import Floats
from olfgui.report import mixture as report
from olfgui.report.table import Table

NO_FORMULA = "Design one on the Design page, or use New or Import on the left."
NO_LINES = "Add materials above the table, or paste names and grams from a spreadsheet."


class FormulaPage(Page):
    def __init__(self, desk: Desk, save: Callable[[], object]) -> None:
        super().__init__(desk)
        self._aims = Answer(self, "", lambda _: desk.updated.emit())
        self.settings = FormulaControls(desk)
        self.sheet_button = main_button(
            "&Weighing sheet…", "Save a sheet to print and weigh from, as PDF and Excel", save
        )
        self.column.addWidget(self.settings)
        self.column.addWidget(self.sheet_button)
        self.table = Sheet(lines.EDITABLE, ticked=[lines.LOCK])
        self.table.model.swatches = lines.SWATCHES
        self.table.edited.connect(self._edit)
        self.adder = NameBox("Add a material of the palette", "Add a material", clears=True)
        self.adder.entered.connect(self._add)
        self.remove_button = button("Remove", "Take the selected lines out", self._remove)
        self.table.add_tools((self.adder, 2), (self.remove_button, 0))
        self.plot = SmellPlot()
        self.set_body(self.table, self.plot, 67)

    def present(self) -> Said:
        desk = self.desk
        kept, bench, step = desk.kept, desk.bench, desk.settings.step
        self.settings.present()
        self.sheet_button.setEnabled(False)
        if kept is None:
            return self.empty("There is no formula yet.", NO_FORMULA)
        if bench is None:
            return self.waiting()
        rounded, obstacle = try_rounding(bench, kept.formula, step)
        formula = rounded.formula
        weighing = mixture.weigh(bench, formula)
        self.adder.offer(bench.palette.names)
        columns = lines.line_columns(bench, weighing, step)
        self.plot.demo = demo = lines.is_demo(bench, formula)
        self.table.show_table(
            Table(formula.name, list(columns.values()), report.about(bench), demo)
        )
        aim = self._aim(bench, kept)
        self.plot.show_smell(bench, weighing.profile, aim, (desk.open_key, len(formula.lines)))
        if not formula.grams:
            return self.answer(f"{formula.name} has no amounts yet.", NO_LINES)
        self.sheet_button.setEnabled(desk.fresh and not obstacle)
        warnings = [*lines.cautions(kept.goal), obstacle, *report.warnings(bench, formula)]
        warnings.append(self._aims.obstacle)
        if strays := [name for name in formula.fractions() if not bench.palette.get(name)]:
            warnings.append(f"Not in the palette: {listed(strays, 4)}.")
        sentence = f"{formula.name}: {report.formula_sentence(weighing, bench.palette.currency)}"
        if "over" in columns["Limit"].cells:
            sentence += " It is over a use limit."
        details = [
            _progress(bench, aim, weighing.profile),
            lines.solvent_sentence(weighing),
            lines.solutions(bench, formula),
        ]
        if not desk.fresh:
            details = ["Working… The smell, costs and limits shown are from before your change."]
        return self.answer(sentence, " ".join(filter(None, details)), warnings)

    def report(self) -> Content | None:
        desk = self.desk
        self.present()
        if not (desk.bench and desk.kept and self.sheet_button.isEnabled()):
            return None
        step = desk.settings.step
        rounded = mixture.round_formula(desk.bench, desk.kept.formula, step)
        sheet = report.weighing_sheet(desk.bench, rounded, step)
        paragraphs = [*lines.cautions(desk.kept.goal), *sheet.paragraphs]
        return replace(sheet, paragraphs=paragraphs), [self.plot]

    def _aim(self, bench: BenchModel, kept: SavedFormula) -> Proposal | None:
        """What the formula was designed for, or else its last version to compare it with."""
        if goal := kept.goal:
            self._aims.ask((bench, goal), lambda progress: initial_proposals(bench, goal, progress))
            return self._aims.result and self._aims.result[kept.proposal]
        self._aims.forget()
        if not kept.versions.saved:
            return None
        before = bench.profile(kept.versions.saved[-1])
        return Proposal(kept.formula, before, before, np.full_like(before, np.nan), "")

    @Slot(list)
    def _edit(self, edits: list[CellEdit]) -> None:
        desk = self.desk
        kept, bench = desk.kept, desk.bench
        assert kept is not None and bench is not None
        # An amount is typed among the rounded ones on screen, so those are what it joins.
        amounts = any(edit.column not in (lines.MATERIAL, lines.LOCK) for edit in edits)
        shown = try_rounding(bench, kept.formula, desk.settings.step)[0].formula
        try:
            formula = lines.edited(shown if amounts else kept.formula, edits, bench.palette)
        except InputError as error:
            desk.refused.emit(str(error))
        else:
            desk.keep(kept.edited(formula), f"the edit of {formula.name}")

    @Slot(str)
    def _add(self, name: str) -> None:
        row = self.table.model.table.row_count
        self._edit([CellEdit(row, lines.MATERIAL, name)])
        self.present()
        self.table.begin_typing(row, lines.GRAMS)

    def _remove(self) -> None:
        if rows := self.table.selected_rows().tolist():
            self._edit([CellEdit(row, lines.MATERIAL, "") for row in rows])
        else:
            self.desk.refused.emit("Select the lines to remove first.")


def _progress(bench: BenchModel, aim: Proposal | None, profile: Floats) -> str:
    """How far the formula as it stands meets its goal."""
    if aim is None or np.isnan(profile).any():
        return ""
    if np.isnan(aim.target).all():
        return "Before is the last saved version."
    now = replace(aim, after=aim.after_with(profile))
    if aim.before is not None and np.array_equal(aim.before, aim.target):
        kept = gap_closed(bench, replace(now, before=None))
        return f"It is predicted to keep {kept:.0%} of the character that it had before."
    return f"Its predicted smell comes {gap_closed(bench, now):.0%} of the way to the target."
