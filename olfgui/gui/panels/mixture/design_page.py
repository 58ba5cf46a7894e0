"""A proposal for the goal, live. It touches no formula until the user keeps it."""

from dataclasses import replace
from functools import partial
from math import isnan

from PySide6.QtCore import Slot

from olfgui.gui.answer import Answer
from olfgui.gui.panels.mixture import bounds, lines, page
from olfgui.gui.panels.mixture.desk import Desk
from olfgui.gui.panels.mixture.fields import NameBox, main_button
from olfgui.gui.panels.mixture.goal_controls import GoalControls
from olfgui.gui.panels.mixture.page import Page, Said
from olfgui.gui.panels.mixture.sheet import Sheet
from olfgui.gui.panels.mixture.smell_plot import SmellPlot
from olfgui.gui.reporting import Content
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
from olfgui.report.table import Table

NO_PALETTE = "Import your palette on the Palette page first, or take the starter palette there."
NO_HELP = "This is no better than adding nothing. Try a lower share of the smell."


class DesignPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._design = Answer(self, "Designing", lambda _: desk.updated.emit())
        self._shown: tuple[Goal, DesignResult] | None = None
        self._shown_goal: object = None
        self._formula = Formula()
        """The proposal in the table, rounded."""
        self.settings = GoalControls(desk)
        self.keep_button = main_button(
            "&Keep this formula",
            "Go on with it on the Formula page. A formula that it replaces is saved as a version.",
            self._keep,
        )
        self.hand_button = button("Edit target", "Change the target by hand", self._edit_target)
        self.column.addWidget(self.settings)
        self.column.addWidget(self.keep_button)
        self.table = Sheet([bounds.LEAST, bounds.MOST], ticked=[lines.LOCK])
        self.table.model.swatches = lines.SWATCHES
        self.table.edited.connect(self._bound)
        self.which = Choice("Each malodor has its own formula, from one set of materials")
        self.which.chosen.connect(lambda _: desk.updated.emit())
        tip = "Have this material in the formula, at 1% or more. Change that under Least %."
        self.required = NameBox(tip, "Require a material", clears=True)
        self.required.entered.connect(self._require)
        self.free_button = button(
            "Clear bounds", "Free all materials", lambda: desk.set("clearing the bounds", bounds=())
        )
        self.table.filter.hide()
        self.table.add_tools((self.which, 1), (self.required, 1), (self.free_button, 0))
        self.plot = SmellPlot()
        self.plot.tools.insertWidget(1, self.hand_button)
        self.set_body(self.table, self.plot, 64)

    @property
    def finished(self) -> bool:
        return self.desk.fresh and self._design.result is not None

    def present(self) -> Said:
        desk = self.desk
        settings, bench = desk.settings, desk.bench
        self.settings.present()
        self.keep_button.setEnabled(False)
        if desk.loaded and not desk.shelf.palette.materials:
            return self.empty("There are no materials to design with.", NO_PALETTE)
        if bench is None:
            return self.waiting()
        start = desk.kept.formula if desk.kept else Formula()
        if needed := _still_needed(settings, start):
            self._design.forget()
            self._shown = None
            return self.empty(f"{storage.GOAL_TITLES[settings.goal]}.", needed)
        project = desk.workspace.project
        if desk.fresh:
            kinds = (storage.PALETTE, storage.COMPOSITIONS, storage.FORMULAS)
            records = [record for kind in kinds for record in kind.records(project).values()]
            question = bench, replace(settings, step=0), *records, *project.datasets.values()
            self._design.ask(question, partial(_design, project, bench, start))
        else:
            self._design.forget()
        # The last proposal stays while a slider is dragged, as a blank would only flicker.
        subject = settings.goal, bench.model
        if self.finished or self._design.obstacle or self._shown_goal != subject:
            self._shown, self._shown_goal = self._design.result, subject
        return self._show(bench)

    def report(self) -> Content | None:
        bench, step = self.desk.bench, self.desk.settings.step
        if not (bench and self.finished and (proposal := self._proposal)):
            return None
        rounded, obstacle = try_rounding(bench, proposal.formula, step)
        if obstacle:
            return None
        sheet = report.weighing_sheet(bench, rounded, step)
        said = [proposal.sentence, *lines.cautions(self._shown and self._shown[0])]
        return replace(sheet, paragraphs=[*said, *sheet.paragraphs]), [self.plot]

    @property
    def _proposal(self) -> Proposal | None:
        return self._shown[1].proposals[self.which.value or 0] if self._shown else None

    def _show(self, bench: BenchModel) -> Said:
        settings = self.desk.settings
        proposals = self._shown[1].proposals if self._shown else ()
        self.which.set_options({at: each.formula.name for at, each in enumerate(proposals)})
        self.which.set_value(self.which.value or 0)
        self.which.setVisible(len(proposals) > 1)
        self.required.offer(bench.palette.names)
        self.free_button.setEnabled(bool(settings.bounds))
        proposal = self._proposal
        self.hand_button.setVisible(settings.goal in ("match", "split") and bool(proposal))
        rounded, obstacle = try_rounding(
            bench, proposal.formula if proposal else Formula(), settings.step
        )
        formula = self._formula = rounded.formula
        weighing = mixture.weigh(bench, formula)
        kept = self.desk.kept
        revises = proposal and kept and settings.goal in storage.REVISIONS
        start = kept.formula if kept and revises else Formula()
        columns = bounds.proposal_columns(bench, weighing, settings, start)
        self.plot.demo = demo = lines.is_demo(bench, formula)
        self.table.show_table(Table(formula.name, columns, report.about(bench), demo))
        self.plot.show_smell(bench, weighing.profile, proposal)
        if self._design.obstacle:
            return self.answer(self._design.obstacle, "Change the goal, a constraint or a bound.")
        if not (proposal and self._shown and self.finished):
            return self.answer("Working…", "Below is the last proposal." if proposal else "")
        self.keep_button.setEnabled(True)
        self.keep_button.setText(f"&Keep {'these formulas' if proposals[1:] else 'this formula'}")
        details = [proposal.sentence] if proposals[1:] else []
        details += [
            report.formula_sentence(weighing, bench.palette.currency),
            lines.solvent_sentence(weighing),
            lines.solutions(bench, formula),
        ]
        if dropped := [name for name in start.fractions() if not formula.fractions().get(name)]:
            details.insert(0, f"It leaves out {listed(dropped, 4)}.")
        if bench.limits.limits:
            details.append(f"Use limits: {bench.limits.category or 'the strictest category'}.")
        warnings = [*lines.cautions(self._shown[0]), obstacle, *report.warnings(bench, formula)]
        if proposal.cover < 1 and not gap_closed(bench, proposal):
            warnings.insert(0, NO_HELP)
        return self.answer(self._shown[1].sentence, " ".join(filter(None, details)), warnings)

    def _keep(self) -> None:
        assert self._shown is not None
        desk, (goal, design) = self.desk, self._shown
        if desk.settings.goal in storage.REVISIONS and desk.kept:
            why = f"Before: {storage.GOAL_TITLES[desk.settings.goal].lower()}"
            revised = desk.kept.followed_by(design.proposals[0].formula, why)
            desk.keep(revised.as_proposed(goal), "keeping the proposal")
        else:
            new = [
                SavedFormula(FormulaVersions(p.formula)).as_proposed(goal, at)
                for at, p in enumerate(design.proposals)
            ]
            desk.add(new, "keeping the proposal")
        desk.page_wanted.emit(page.FORMULA)

    def _edit_target(self) -> None:
        assert self.desk.bench is not None and self._proposal is not None
        values = zip(self.desk.bench.descriptors, self._proposal.target.tolist(), strict=True)
        profile = tuple((name, round(value, 3)) for name, value in values if not isnan(value))
        self.desk.set("editing the target", merges=False, target=(BY_HAND, ""), by_hand=profile)

    @Slot(str)
    def _require(self, name: str) -> None:
        if material := self.desk.shelf.palette.get(name):
            self._set_bounds([(material.name, bounds.LEAST, "1")])
        else:
            self.desk.refused.emit(f'The palette has no material named "{name}".')

    @Slot(list)
    def _bound(self, edits: list[CellEdit]) -> None:
        named = [(self.table.name_at(edit.row), edit) for edit in edits]
        self._set_bounds([(name, edit.column, edit.text) for name, edit in named if name])

    def _set_bounds(self, edits: list[tuple[str, str, str]]) -> None:
        try:
            edited = bounds.edited(self.desk.settings.bounds, edits, self._formula)
        except InputError as error:
            self.desk.refused.emit(str(error))
        else:
            self.desk.set("the bounds", merges=False, bounds=edited)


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
