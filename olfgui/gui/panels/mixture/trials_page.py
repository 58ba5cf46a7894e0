"""The log of a formula's trials with their evaluations, and the trial to make next."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QLineEdit

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import WORKING, NoAnswer, Query
from olfgui.gui.panels.mixture.controls import FormulaChoice
from olfgui.gui.panels.mixture.state import MixtureEditor, MixtureState
from olfgui.gui.panels.mixture.widgets import CompactTable, main_button, titled
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import layout
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.editable_table import CellEdit
from olfgui.gui.widgets.text import with_tooltip
from olfgui.model.errors import InputError
from olfgui.model.mixture import BenchModel, batches, storage
from olfgui.model.mixture.batches import Batch
from olfgui.model.mixture.storage import Evaluation, RatedProduct, SavedFormula
from olfgui.model.mixture.trials.comments import LONGEST_COMMENT, read_comment
from olfgui.model.mixture.trials.log import Trial, load_trials, panel_ratings, with_evaluation
from olfgui.model.mixture.trials.next_trial import NextTrial, next_trial
from olfgui.model.mixture.trials.nose import Forecast, LearnedNose, forecast
from olfgui.model.mixture.weighing import try_rounding
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress
from olfgui.report import trials as report
from olfgui.report.document import Report
from olfgui.report.headline import Headline
from olfgui.report.mixture import about, is_demo_formula
from olfgui.report.table import Table

EMPTY = (
    "Weigh the formula and smell it. Then type above what should change, such as “too lemony, "
    "needs more body”, or pick on the left the product as which a panel rated it."
)
NO_FORMULA = "Give a formula its amounts on the Formula page."
NONE = ""


@dataclass(frozen=True)
class _Answer:
    nose: LearnedNose
    forecasts: list[Forecast]
    proposal: NextTrial | None
    why_none: str


class _LogTable(CompactTable):
    """The evaluation and its reading share the room, and wrap."""

    name_column = 2

    def fit_columns(self, afresh: bool) -> None:
        super().fit_columns(afresh=True)
        view = self.view
        half = (view.columnWidth(2) + view.columnWidth(3)) // 2
        view.setColumnWidth(2, half)
        view.setColumnWidth(3, half)
        view.setWordWrap(True)
        view.resizeRowsToContents()


class TrialsPage(Page[MixtureState]):
    def __init__(self, editor: MixtureEditor) -> None:
        super().__init__()
        self._editor = editor
        self._batches: dict[int, Batch] = {}
        self._current: Batch | None = None
        self._logged: list[Trial] = []
        self._proposal: NextTrial | None = None
        self._report: Report | None = None
        self._answer = Query[_Answer](self, "Learning from the trials")

        self.trial = Choice(
            "The bottle that you smelled: the formula as it is, or an earlier batch"
        )
        self.trial.setMinimumContentsLength(22)
        self.comment = with_tooltip(
            QLineEdit(placeholderText="too lemony, needs more body", maxLength=LONGEST_COMMENT),
            "What should change, in odor words or materials' names",
        )
        self.comment.returnPressed.connect(self._log)
        self.log_button = button("&Log it", "Add this evaluation to the log", self._log)
        self.tools.addWidget(self.trial)
        self.tools.addWidget(layout.label_for("Evaluation", self.comment))
        self.tools.addWidget(self.comment, 1)
        self.tools.addWidget(self.log_button)

        self.formula = FormulaChoice(editor)
        self.dataset = Choice("The panel study in which trials were rated")
        self.dataset.chosen.connect(self.refresh_soon)
        self.product = Choice("The product of that study that is the trial to be logged")
        self.reference = Choice("The product of that study that the trials are to match")
        self.reference.chosen.connect(self._set_reference)
        self.keep_button = main_button(
            "Ma&ke this the formula", "The formula as it is now is kept as a version", self._keep
        )
        for widget in (
            titled("Formula", self.formula),
            layout.heading("Panel ratings"),
            titled("Dataset", self.dataset),
            titled("Rated as", self.product),
            titled("Match", self.reference),
            self.keep_button,
        ):
            self.controls.addWidget(widget)

        self.log, self.changes = _LogTable((report.EVALUATION,)), CompactTable(())
        self.log.edited.connect(self._correct)
        self.log.add_tools((layout.heading("Log"), 1))
        self.changes.add_tools((layout.heading("The next trial: all other lines stay"), 1))
        self.changes.view.horizontalHeader().setStretchLastSection(True)
        self.body.addWidget(layout.splitter(self.log, self.changes, 0.5, vertical=True))

    def present(self, state: MixtureState) -> Headline:
        editor, bench = self._editor, state.bench
        project, saved = editor.workspace.project, editor.open_formula
        self.formula.present()
        self._proposal = self._report = None
        self.keep_button.setEnabled(False)
        self.log_button.setEnabled(False)
        if bench is None:
            raise state.no_answer()
        if saved is None:
            raise NoAnswer("There is no formula yet.", NO_FORMULA)
        problem = self._offer_batches(bench, saved)
        self._offer_products(saved)
        trials = load_trials(project)
        own = self._logged = [each for each in trials if each.series == editor.open_key][::-1]
        if not own:
            raise NoAnswer(problem or f"No trial of {saved.formula.name} is logged yet.", EMPTY)

        # Locks and the share of the product are those of today.
        locked = {line.material for line in saved.formula.lines if line.locked}
        lines = tuple(
            replace(each, locked=each.material in locked) for each in own[0].formula.lines
        )
        last = replace(own[0], formula=replace(saved.formula, lines=lines))
        only = storage.load_constraints(project, bench, saved.formula).only
        work = partial(_learn, bench, trials, last, only)
        answer = self._answer.ask((bench, trials, last, only), work)

        products = {each.trial: each.product for each in saved.evaluations if each.product}
        names = [products[t.number].name if t.number in products else "" for t in own]
        forecasts = answer.forecasts[::-1] if answer else [Forecast()] * len(own)
        demo = is_demo_formula(bench, last.formula)
        log = replace(report.log_table(own, names, forecasts, bench.palette), demo=demo)
        self.log.show_table(log)
        warnings = report.unread_warnings(own[::-1], bench.palette)
        rated = filter(None, (*products.values(), saved.reference))
        if gone := [each.name for each in rated if not panel_ratings(project, each)]:
            warnings.append(f"The project no longer has the ratings of {listed(gone)}.")
        proposal = answer.proposal if answer else None
        changes = report.proposal_table(proposal or NextTrial(last, last.formula, (), ()))
        self.changes.show_table(changes := replace(changes, demo=demo))
        if answer is None or not state.fresh:
            return Headline(self._answer.error or WORKING, "", warnings)

        text = report.proposal_sentence(proposal) if proposal else answer.why_none
        details = [report.forecast_sentence(forecasts), report.nose_sentence(answer.nose)]
        tables: list[Table] = [log]
        if proposal:
            warnings.append(report.unmet_warning(proposal))
        if proposal and proposal.changes:
            self._proposal, tables = proposal, [changes, log]
            is_kept = proposal.formula.lines == saved.formula.lines
            self.keep_button.setEnabled(not is_kept)
            details += ["This is the formula now: weigh it, and log it."] if is_kept else []
        title = f"Trials of {saved.formula.name}"
        self._report = Report(title, text, [*warnings, *details], tables, about(bench), demo)
        return Headline(text, " ".join(filter(None, details)), warnings)

    def report(self) -> Content | None:
        return (self._report, []) if self._report else None

    def _offer_batches(self, bench: BenchModel, saved: SavedFormula) -> str:
        """This formula's batches, and its next one. It gives why that cannot be weighed, or ""."""
        project, step = self._editor.workspace.project, self._editor.settings.step
        logged = {each.trial for each in saved.evaluations}
        self._batches = {
            batch.number: batch
            for batch in batches.load_batches(project)
            if batch.number in logged or batch.formula.name == saved.formula.name
        }
        rounded, problem = try_rounding(bench, saved.formula, step)
        current = None
        if saved.formula.grams and not problem:
            current = batches.current_batch(project, rounded.formula, step)
            self._batches[current.number] = current
        labels = {
            number: f"Trial {number}, {'as it is now' if batch is current else batch.date}"
            for number, batch in sorted(self._batches.items(), reverse=True)
        }
        self.trial.set_options(labels)
        if current and current != self._current:
            self.trial.set_value(current.number)
        self._current = current
        self.log_button.setEnabled(bool(labels))
        return problem

    def _offer_products(self, saved: SavedFormula) -> None:
        datasets = self._editor.workspace.project.datasets
        self.dataset.set_options({NONE: "None", **{k: each.name for k, each in datasets.items()}})
        if self.needs_drawing(self._editor.open_key, saved.reference):
            used = (saved.reference, *(each.product for each in reversed(saved.evaluations)))
            if known := [each.dataset for each in used if each and each.dataset in datasets]:
                self.dataset.set_value(known[0])
        key = self.dataset.value
        names = datasets[key].profiles.samples if key else ()
        for choice in (self.product, self.reference):
            choice.set_options({NONE: "None", **{name: name for name in names}})
            choice.setEnabled(bool(names))
        reference = saved.reference
        self.reference.set_value(reference.name if reference and reference.dataset == key else NONE)

    def _rated_product(self, name: str) -> RatedProduct | None:
        return RatedProduct(self.dataset.value, name) if name else None

    def _evaluation(self, number: int) -> Evaluation:
        assert self._editor.open_formula is not None
        own = (each for each in self._editor.open_formula.evaluations if each.trial == number)
        return next(own, Evaluation(number))

    @Slot()
    def _log(self) -> None:
        if not self.log_button.isEnabled():
            return
        comment, product = self.comment.text().strip(), self._rated_product(self.product.value)
        if not (comment or product):
            self.refuse("Type an evaluation, or pick the product as which the trial was rated.")
            return
        before = self._evaluation(self.trial.value)
        comment = "; ".join(filter(None, (before.comment, comment)))
        if self._store([Evaluation(before.trial, comment, product or before.product)]):
            self.comment.clear()
            self.product.set_value(NONE)

    @Slot(list)
    def _correct(self, edits: list[CellEdit]) -> None:
        if any(edit.row >= len(self._logged) for edit in edits):
            self.refuse("There are more pasted rows than trials.")
            return
        corrected = []
        for edit in edits:
            before = self._evaluation(self._logged[edit.row].number)
            # Clearing a cell that is already empty is how a trial with ratings leaves the log.
            product = before.product if edit.text or before.comment else None
            corrected.append(Evaluation(before.trial, edit.text, product))
        self._store(corrected)

    def _store(self, evaluations: list[Evaluation]) -> bool:
        editor = self._editor
        project = editor.workspace.project
        try:
            for each in evaluations:
                read_comment(each.comment, storage.load_palette(project).palette)
                batch = self._batches[each.trial]
                project = with_evaluation(
                    project, editor.open_key, batch, each.comment, each.product
                )
        except InputError as error:
            self.refuse(str(error))
            return False
        editor.workspace.edit(project, "the evaluation")
        return True

    @Slot(object)
    def _set_reference(self, name: str) -> None:
        if saved := self._editor.open_formula:
            matching = replace(saved, reference=self._rated_product(name))
            self._editor.store_formula(matching, "the product to match")

    def _keep(self) -> None:
        saved, proposal = self._editor.open_formula, self._proposal
        assert saved is not None and proposal is not None
        why = f"Before the changes to trial {proposal.after.number}"
        self._editor.store_formula(saved.followed_by(proposal.formula, why), "the next trial")


def _learn(
    bench: BenchModel,
    trials: tuple[Trial, ...],
    last: Trial,
    only: tuple[str, ...] | None,
    progress: Progress,
) -> _Answer:
    forecasts = []
    for at, trial in enumerate(trials):
        if trial.series == last.series:
            progress(at / len(trials), "Learning from the trials")
            forecasts.append(forecast(bench, trials[:at], trial))
    nose = LearnedNose(bench, trials)
    try:
        return _Answer(nose, forecasts, next_trial(nose, last, only), "")
    except InputError as error:
        return _Answer(nose, forecasts, None, str(error))
