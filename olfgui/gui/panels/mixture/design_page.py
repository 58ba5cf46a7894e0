"""A proposal for the goal, live. It touches no formula until the user keeps it."""

from dataclasses import replace
from functools import partial
from math import isnan

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QLabel

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import WORKING, NoAnswer, Query
from olfgui.gui.panels.mixture import formula_table
from olfgui.gui.panels.mixture.controls import GoalControls
from olfgui.gui.panels.mixture.state import FORMULA_PAGE, MixtureEditor, MixtureState
from olfgui.gui.panels.mixture.widgets import CompactTable, NameBox, SmellPlot, main_button
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import layout
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.editable_table import CellEdit
from olfgui.model import mixture
from olfgui.model.errors import InputError
from olfgui.model.mixture import BenchModel, DesignResult, Formula, Goal, Proposal, storage
from olfgui.model.mixture.formula import FormulaVersions
from olfgui.model.mixture.proposals import gap_closed
from olfgui.model.mixture.storage import BY_HAND, MixtureSettings, SavedFormula
from olfgui.model.mixture.weighing import try_rounding
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress
from olfgui.model.project import Project
from olfgui.report import mixture as report
from olfgui.report.headline import Headline
from olfgui.report.proposals import shortlist_table
from olfgui.report.table import Table
from olfgui.report.weighing_sheet import weighing_sheet

NO_PALETTE = "Import your palette on the Palette page first, or take the starter palette there."
NO_HELP = "This is no better than adding nothing. Try a lower share of the smell."


class ShortlistTable(CompactTable):
    """Substitutes are shown whole, and the reason takes the room that is left."""

    def fit_columns(self, afresh: bool) -> None:
        self.view.resizeColumnsToContents()
        self.view.horizontalHeader().setStretchLastSection(True)


class DesignPage(Page[MixtureState]):
    def __init__(self, editor: MixtureEditor) -> None:
        super().__init__()
        self._editor, self._state = editor, MixtureState()
        self._design = Query[tuple[Goal, DesignResult]](self, "Designing")
        self._shown: tuple[Goal, DesignResult] | None = None
        self._shown_goal: object = None
        self._formula = Formula()
        """The proposal in the table, rounded."""
        self.side = GoalControls(editor)
        self.keep_button = main_button(
            "&Keep this formula",
            "Go on with it on the Formula page. A formula that it replaces is saved as a version.",
            self._keep,
        )
        self.hand_button = button("Edit target", "Change the target by hand", self._edit_target)
        self.controls.addWidget(self.side)
        self.controls.addWidget(self.keep_button)
        self.table = CompactTable(
            [formula_table.LEAST, formula_table.MOST], ticked=[formula_table.LOCK]
        )
        self.table.model.swatches = formula_table.SWATCHES
        self.table.edited.connect(self._bound)
        self.which = Choice("Each malodor has its own formula, from one set of materials")
        self.which.chosen.connect(self.refresh_soon)
        tip = "Have this material in the formula, at 1% or more. Change that under Least %."
        self.required = NameBox(tip, "Require a material", clears=True)
        self.required.entered.connect(self._require)
        self.free_button = button(
            "Clear bounds",
            "Free all materials",
            lambda: editor.set("clearing the bounds", bounds=()),
        )
        self.table.filter.hide()
        self.table.add_tools((self.which, 1), (self.required, 1), (self.free_button, 0))
        self.plot = SmellPlot()
        self.plot.tools.insertWidget(1, self.hand_button)
        self.shortlist = ShortlistTable([])
        self.shortlist.filter.hide()
        self.shortlist.add_tools((QLabel("Click a substitute to see its formula."), 1))
        self.shortlist.picked.connect(self._pick_substitute)
        self._substitute = 0
        """The row of the shortlist whose formula is shown."""
        lower = layout.splitter(self.table, self.plot, 0.64)
        self.body.addWidget(layout.splitter(self.shortlist, lower, 0.36, vertical=True))

    @property
    def finished(self) -> bool:
        return self._state.fresh and self._design.result is not None

    @property
    def _error(self) -> str:
        return self._design.error if self._state.fresh else ""

    def present(self, state: MixtureState) -> Headline:
        self._state = state
        editor = self._editor
        settings, bench = editor.settings, state.bench
        self.side.present(state)
        self.keep_button.setEnabled(False)
        if state.loaded and not state.palette.materials:
            raise NoAnswer("There are no materials to design with.", NO_PALETTE)
        if bench is None:
            raise state.no_answer()
        start = editor.open_formula.formula if editor.open_formula else Formula()
        if needed := _still_needed(settings, start):
            self._shown = None
            raise NoAnswer(f"{storage.GOAL_TITLES[settings.goal]}.", needed)
        project = editor.workspace.project
        if state.fresh:
            kinds = (storage.PALETTE, storage.COMPOSITIONS, storage.FORMULAS)
            records = [record for kind in kinds for record in kind.records(project).values()]
            question = bench, replace(settings, step=0), *records, *project.datasets.values()
            self._design.ask(question, partial(_design, project, bench, start))

        # The last proposal stays while a slider is dragged, as a blank would only flicker.
        subject = settings.goal, bench.model
        if self.finished or self._error or self._shown_goal != subject:
            shown = self._design.result if self.finished else None
            if shown is not self._shown:
                self._substitute = 0
            self._shown, self._shown_goal = shown, subject
        return self._show(bench)

    def report(self) -> Content | None:
        bench, step = self._state.bench, self._editor.settings.step
        if not (bench and self.has_answer and self.finished and (proposal := self._proposal)):
            return None
        rounded, problem = try_rounding(bench, proposal.formula, step)
        if problem:
            return None
        sheet = weighing_sheet(
            bench, rounded.formula, step, None, self._editor.settings.allergen_thresholds
        )
        opening = [proposal.sentence, *report.goal_warnings(self._shown and self._shown[0])]
        return replace(sheet, paragraphs=[*opening, *sheet.paragraphs]), [self.plot]

    @property
    def _proposal(self) -> Proposal | None:
        if self._shown and (shortlist := self._shown[1].shortlist):
            return shortlist[self._substitute][1]
        return self._shown[1].proposals[self.which.value or 0] if self._shown else None

    @Slot(int)
    def _pick_substitute(self, row: int) -> None:
        if self._shown and row != self._substitute and 0 <= row < len(self._shown[1].shortlist):
            self._substitute = row
            self.refresh_soon()

    def _show_shortlist(self, bench: BenchModel) -> None:
        self.shortlist.setVisible(self._editor.settings.goal == "replace")
        design = self._shown[1] if self._shown else DesignResult((), "")
        substitute = self._substitute
        self.shortlist.show_table(shortlist_table(bench, design))
        self.shortlist.pick(substitute if design.shortlist else None)

    def _show(self, bench: BenchModel) -> Headline:
        settings = self._editor.settings
        proposals = self._shown[1].proposals if self._shown else ()
        self.which.set_options({at: each.formula.name for at, each in enumerate(proposals)})
        self.which.set_value(self.which.value or 0)
        self.which.setVisible(len(proposals) > 1)
        self._show_shortlist(bench)
        self.required.offer(bench.palette.names)
        self.free_button.setEnabled(bool(settings.bounds))
        proposal = self._proposal
        self.hand_button.setVisible(settings.goal in ("match", "split") and bool(proposal))
        rounded, problem = try_rounding(
            bench, proposal.formula if proposal else Formula(), settings.step
        )
        formula = self._formula = rounded.formula
        weighing = mixture.weigh(bench, formula)
        saved = self._editor.open_formula
        revises = proposal and saved and settings.goal in storage.REVISIONS
        start = saved.formula if saved and revises else Formula()
        columns = formula_table.proposal_columns(bench, weighing, settings, start)
        self.plot.demo = demo = report.is_demo_formula(bench, formula)
        self.table.show_table(Table(formula.name, columns, report.about(bench), demo))
        self.plot.show_smell(bench, weighing.profile, proposal)
        if self._error:
            return Headline(self._error, "Change the goal, a constraint or a bound.")
        if not (proposal and self._shown and self.finished):
            return Headline(WORKING, "Below is the last proposal." if proposal else "")
        self.keep_button.setEnabled(True)
        self.keep_button.setText(f"&Keep {'these formulas' if proposals[1:] else 'this formula'}")
        details = [proposal.sentence] if proposals[1:] else []
        details += [
            report.formula_sentence(weighing, bench.palette.currency),
            report.solvent_sentence(weighing),
            report.solutions_sentence(bench, formula),
        ]
        if dropped := [name for name in start.fractions() if not formula.fractions().get(name)]:
            details.insert(0, f"It leaves out {listed(dropped, 4)}.")
        if bench.limits.tables:
            details.append(f"Use limits: {bench.limits.category or 'the strictest category'}.")
        warnings = [
            *report.goal_warnings(self._shown[0]),
            problem,
            *report.warnings(bench, formula),
        ]
        if settings.goal == "hide" and not gap_closed(bench, proposal):
            warnings.insert(0, NO_HELP)
        sentence = self._shown[1].sentence if proposals[1:] else proposal.sentence
        return Headline(sentence, " ".join(filter(None, details)), warnings)

    def _keep(self) -> None:
        assert self._shown is not None and self._proposal is not None
        editor, (goal, design) = self._editor, self._shown
        if editor.settings.goal in storage.REVISIONS and editor.open_formula:
            why = f"Before: {storage.GOAL_TITLES[editor.settings.goal].lower()}"
            revised = editor.open_formula.followed_by(self._proposal.formula, why)
            editor.store_formula(revised.as_proposed(goal), "keeping the proposal")
        else:
            new = [
                SavedFormula(FormulaVersions(p.formula)).as_proposed(goal, at)
                for at, p in enumerate(design.proposals)
            ]
            editor.add_formulas(new, "keeping the proposal")
        editor.page_requested.emit(FORMULA_PAGE)

    def _edit_target(self) -> None:
        assert self._state.bench is not None and self._proposal is not None
        values = zip(self._state.bench.descriptors, self._proposal.target.tolist(), strict=True)
        profile = tuple((name, round(value, 3)) for name, value in values if not isnan(value))
        self._editor.set("editing the target", merges=False, target=(BY_HAND, ""), by_hand=profile)

    @Slot(str)
    def _require(self, name: str) -> None:
        if material := self._state.palette.get(name):
            self._set_bounds([(material.name, formula_table.LEAST, "1")])
        else:
            self.refuse(f'The palette has no material named "{name}".')

    @Slot(list)
    def _bound(self, edits: list[CellEdit]) -> None:
        named = [(self.table.name_at(edit.row), edit) for edit in edits]
        self._set_bounds([(name, edit.column, edit.text) for name, edit in named if name])

    def _set_bounds(self, edits: list[tuple[str, str, str]]) -> None:
        try:
            edited = formula_table.edited_bounds(self._editor.settings.bounds, edits, self._formula)
        except InputError as error:
            self.refuse(str(error))
        else:
            self._editor.set("the bounds", merges=False, bounds=edited)


def _design(
    project: Project, bench: BenchModel, start: Formula, progress: Progress
) -> tuple[Goal, DesignResult]:
    goal = storage.load_goal(project, bench, start)
    constraints = storage.load_constraints(project, bench, start)
    return goal, mixture.design_formula(bench, goal, constraints, progress)


def _still_needed(settings: MixtureSettings, formula: Formula | None) -> str:
    """What the user has yet to say, or "" if the goal is complete."""
    goal = settings.goal
    if goal in storage.REVISIONS and not (formula and formula.grams):
        return "This goal starts from a formula. Type or import one on the Formula page."
    kind, name = settings.target
    lines = formula.lines if formula else ()
    match goal:
        case "match" | "split" if kind == BY_HAND and not settings.by_hand:
            return "Type how strong some descriptors should be, on the left. Blank ones are free."
        case "match" | "split" if kind != BY_HAND and not name:
            return "Pick a smell on the left, or type its name."
        case "mask" if not settings.malodors:
            return "Pick a malodor on the left, or type its name."
        case "hide" if not (settings.food[1] and settings.within[1]):
            return "Pick the two foods on the left. Import them on the Foods and GC-MS page."
        case "shift" if settings.saturation == 1 and not any(dict(settings.words).values()):
            return "Add a word on the left, or move the saturation."
        case "replace" if all(line.material != settings.replaced for line in lines):
            return "Pick the material to replace on the left."
    return ""
