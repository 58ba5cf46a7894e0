"""The Verdicts page: what the models in use say of each run, and keeping them up to date."""

from functools import partial

from olfgui.gui.framework.exports import Exporter
from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.framework.tasks import Task, explained
from olfgui.gui.panels.pen3.state import ModelState
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.table import TableView
from olfgui.gui.workspace import Workspace
from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models.model_file import MODEL_SUFFIX, save_model
from olfgui.model.enose.models.prediction import Verdict
from olfgui.model.enose.models.training import EnoseModel
from olfgui.model.enose.storage import MODELS, load_models, stored_runs, with_model
from olfgui.model.enose.verdicts import saved_model_verdicts, updated_on_project
from olfgui.report.enose_models import (
    model_history,
    update_sentence,
    update_warnings,
    verdicts_report,
    verdicts_sentence,
    verdicts_table,
)
from olfgui.report.headline import Headline


class VerdictsPage(Page[ModelState]):
    def __init__(self, workspace: Workspace) -> None:
        self.table = TableView(whole_rows=True)
        super().__init__(self.table)
        self.workspace = workspace
        self._history = workspace.history
        self._samples: list[RunSummary] = []
        self.query = Query[list[list[Verdict]]](self, "Giving verdicts")
        self._updating = Task(self, "Updating the model", self._use, self._on_not_updated)
        self._exporter = Exporter(self, "Saving the model")
        self.model = Choice("The model that these buttons act on")
        self.model.setMinimumContentsLength(20)
        self.update_button = button(
            "&Update with known runs",
            "Follow the sensors' drift by the selected runs that have a label or, with none "
            "selected, by the latest day's. Two runs of each known sample will do.",
            self._update,
        )
        self.save_button = button(
            "Save to a &file…", "For another project, or for the command line", self._save
        )
        self.stop_button = button("Stop using it", "Take this model out of use", self._stop)
        for control in (self.model, self.update_button, self.save_button, self.stop_button):
            self.tools.addWidget(control)
        self.tools.addStretch()

    def present(self, state: ModelState) -> Headline:
        project, models = state.project, load_models(state.project)
        self.model.set_options({model.target.name: model.name for model in models})
        history = " ".join(map(model_history, models))
        warnings = [text for model in models for text in update_warnings(model)]
        self._samples = samples = list(state.samples)
        if not samples:
            raise NoAnswer(Headline("No run to judge yet.", history), "Record or import runs.")
        verdicts = self.query.ask(
            (tuple(stored_runs(project)), tuple(MODELS.records(project).values())),
            partial(saved_model_verdicts, project, samples),
        )
        if verdicts is None:
            raise NoAnswer(hint=self.query.error or "Giving verdicts…")
        if self.needs_drawing(verdicts):
            self.table.show_table(verdicts_table(samples, verdicts, models))
        return Headline(verdicts_sentence(verdicts), history, warnings)

    def report(self) -> Content | None:
        if not self._samples or self.query.result is None:
            return None
        models = load_models(self.workspace.project)
        return verdicts_report(self._samples, self.query.result, models), []

    def _chosen(self) -> EnoseModel | None:
        return MODELS.load(self.workspace.project, self.model.value)

    def _update(self) -> None:
        if model := self._chosen():
            rows = list(self.table.selected_rows()) if self.has_answer else []
            selected = [self._samples[row] for row in rows]
            self._history = self.workspace.history
            self._updating.start(
                partial(updated_on_project, self.workspace.project, model, selected)
            )

    def _use(self, model: EnoseModel) -> None:
        if self.workspace.history is self._history:  # Or another project was opened meanwhile.
            self.workspace.edit(with_model(self.workspace.project, model), "updating the model")
            self.tell(update_sentence(model))

    def _on_not_updated(self, error: Exception) -> None:
        self.refuse(explained(error, "The model could not be updated."))

    def _save(self) -> None:
        model, kinds = self._chosen(), {MODEL_SUFFIX: "E-nose model"}
        if model and (path := dialogs.ask_save_path(self, "Save the model", model.name, kinds)):
            self._exporter.save(lambda _: save_model(path, model), path)

    def _stop(self) -> None:
        project = MODELS.without(self.workspace.project, self.model.value)
        self.workspace.edit(project, "stopping the verdicts")
