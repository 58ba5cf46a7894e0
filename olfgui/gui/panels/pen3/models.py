"""The Models page: label the runs, see how well a model tells the label, and put it to use."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Slot

from olfgui.gui.framework.page import Page, Pages
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.framework.tasks import Task
from olfgui.gui.panels.pen3 import model_results as results
from olfgui.gui.panels.pen3.labels import LabelsPage
from olfgui.gui.panels.pen3.model_controls import ModelControls
from olfgui.gui.panels.pen3.model_verdicts import VerdictsPage
from olfgui.gui.panels.pen3.state import ModelState
from olfgui.gui.reporting import Content, DeferredReport
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.text import menu_text
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.enose.importing import is_table
from olfgui.model.enose.models import Settings
from olfgui.model.enose.models.model_file import MODEL_SUFFIX, load_model
from olfgui.model.enose.models.training import EnoseModel
from olfgui.model.enose.storage import (
    MODEL_SETTINGS,
    MODELS,
    has_model,
    load_labels,
    load_model_settings,
    stored_runs,
    with_labels,
    with_model,
    without_label,
)
from olfgui.model.enose.verdicts import (
    TrainingInputs,
    TrainingResult,
    provisional_targets,
    train_on_project,
)
from olfgui.model.phrases import listed
from olfgui.model.project import Project
from olfgui.model.text import name_key
from olfgui.report.enose_models import (
    model_details,
    model_headline,
    model_history,
    model_report,
    model_warnings,
)
from olfgui.report.headline import Headline
from olfgui.report.table import DEMO_MARK

NO_RUNS = "Record or import runs first. Then label them here, and a model learns to tell the label."
NO_LABELS = "Say what each run is: read labels from a table or a panel, or name one and type it in."
NO_PANEL = "First open the panel's ratings on the Datasets tab"
LABELS, VERDICTS = "Labels", "Verdicts"


class ModelsPage(Page[Project]):
    pages: Pages[ModelState]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.training = Query[TrainingResult](self, "Training the model", persistent=True)
        self._opening = Task(self, "Opening the model", self._use_opened)
        self.demo_mark, self.side = MessageBar(), ModelControls()
        self.controls.addWidget(self.demo_mark)
        self.controls.addWidget(self.side)
        self.labels = LabelsPage(workspace)
        pages = Pages[ModelState](
            (LABELS, "What each run is. Type in the table.", lambda: self.labels),
            (
                "Scores",
                "How the model does on samples and days that it has not seen",
                results.ScoresPage,
            ),
            ("Maps", "The runs in a plane, by PCA and by LDA", results.MapsPage),
            ("Coefficients", "What the model rests on, fold by fold", results.CoefficientsPage),
            (
                "Fewer sensors",
                "The smallest set of sensors that does as well",
                results.FewerSensorsPage,
            ),
            (
                "Paper's pipeline",
                "The published models for olive oil, on your runs",
                results.PaperPage,
            ),
            (VERDICTS, "What the models in use say of each run", lambda: VerdictsPage(workspace)),
        )
        pages.turn_to("Scores" if load_labels(workspace.project) else LABELS)
        self.body.addWidget(self.add_pages(pages))

        self.side.changed.connect(self._store)
        self.side.from_table.clicked.connect(self._ask_for_table)
        self.side.panels.aboutToShow.connect(self._list_panels)
        self.side.new_label.returnPressed.connect(self._add_label)
        self.side.add_label.clicked.connect(self._add_label)
        self.side.delete_label.clicked.connect(self._delete_label)
        self.side.open_model.clicked.connect(self._ask_for_model)
        self.side.save.clicked.connect(self._save_model)

    @property
    def settings(self) -> Settings:
        return load_model_settings(self.workspace.project)

    def present(self, project: Project) -> Headline:
        settings, labels = self.settings, load_labels(project)
        samples = [run for run in stored_runs(project) if run.kind == "sample"]
        labelled = labels.get(settings.target, {})
        mixed = len({run.simulated for run in samples if run.id in labelled}) > 1
        settings = settings if mixed else replace(settings, runs="all")
        self.side.show_settings(settings, list(labels), mixed=mixed)
        self.side.teaching.setEnabled(bool(samples))
        if samples and labels:
            inputs = TrainingInputs.from_project(project, settings)
            self.training.ask(inputs, partial(train_on_project, project, inputs))
        else:
            self.training.forget()
        self._show_models_in_use(settings)
        if not samples and not MODELS.records(project):
            raise NoAnswer(hint=NO_RUNS)
        state = ModelState(project, samples, settings.target, self.training.result)
        if self.pages.title == VERDICTS:
            return self.pages.show_state(state)
        return self._training_headline(bool(labels)).updated(self.pages.show_state(state))

    def report(self) -> Content | None:
        trained = self.training.result
        if self.pages.title == VERDICTS:
            return self.pages.current.report()
        if trained is None:
            return None
        search = paper = None
        for page in self.pages.built.values():
            if isinstance(page, results.FewerSensorsPage) and page.query.question is trained:
                search = page.query.result
            elif isinstance(page, results.PaperPage) and page.query.question is trained:
                paper = page.query.result
        title = f"E-nose model for {trained.evaluation.study.target.name}"
        make = partial(model_report, trained.evaluation, trained.model, search, paper)
        return DeferredReport(title, make), results.printed_plots(trained, search)

    def open_file(self, path: Path) -> bool:
        if path.suffix.lower() == MODEL_SUFFIX:
            self._opening.start(lambda _: load_model(path))
            return True
        if not is_table(path) or not stored_runs(self.workspace.project):
            return False
        self._read_labels(path)
        return True

    def _training_headline(self, labelled: bool) -> Headline:
        if trained := self.training.result:
            evaluation = trained.evaluation
            return Headline(
                model_headline(evaluation), model_details(evaluation), model_warnings(evaluation)
            )
        if self.training.error:
            return Headline("There is no model yet.", self.training.error)
        return (
            Headline("Training the model…") if labelled else Headline("Label the runs.", NO_LABELS)
        )

    def _show_models_in_use(self, settings: Settings) -> None:
        models, trained = MODELS.records(self.workspace.project), self.training.result
        saved = models.get(settings.target)
        is_new = trained is not None and not has_model(self.workspace.project, trained.model)
        self.side.save.setEnabled(is_new)
        text = f"Verdicts are given on {listed(list(models))}." if models else ""
        if trained and (targets := provisional_targets(self.workspace.project)):
            text = (
                f"New runs get a verdict on {listed(targets)}, learned anew as the labels change. "
                "Once you keep a model, only kept models give verdicts."
            )
        if saved and is_new:
            text += f" The model in use for {settings.target} is not the one shown."
        self.side.in_use.setText(text)
        self.demo_mark.say(DEMO_MARK if trained and trained.evaluation.study.simulated else "")
        self.pages.offer(VERDICTS, bool(models))

    @Slot(object)
    def _store(self, settings: Settings) -> None:
        project = MODEL_SETTINGS.with_value(self.workspace.project, settings)
        self.workspace.edit(project, "the model's settings")

    @Slot()
    def _ask_for_table(self) -> None:
        if path := dialogs.ask_open_path(self, "Labels for the runs", dialogs.TABLE_FILES):
            self._read_labels(path)

    @Slot()
    def _list_panels(self) -> None:
        self.side.panels.clear()
        project = self.workspace.project
        simulated = any(run.simulated for run in stored_runs(project))
        datasets = [each for each in project.datasets.values() if simulated or not each.source.demo]
        if not datasets:
            self.side.panels.addAction(NO_PANEL).setEnabled(False)
        for dataset in datasets:
            self.side.panels.addAction(menu_text(dataset.name), partial(self._read_labels, dataset))

    def _read_labels(self, source: Path | Dataset) -> None:
        self.pages.turn_to(LABELS)
        self.labels.read(source)

    @Slot()
    def _add_label(self) -> None:
        if name := self.side.new_label.text().strip():
            project = with_labels(self.workspace.project, {name: {}})
            name = next(own for own in load_labels(project) if name_key(own) == name_key(name))
            settings = replace(self.settings, target=name, kind="auto")
            self.workspace.edit(MODEL_SETTINGS.with_value(project, settings), "the new label")
            self.side.new_label.clear()
            self.pages.turn_to(LABELS)
        else:
            self.side.new_label.setFocus()

    @Slot()
    def _delete_label(self) -> None:
        project = without_label(self.workspace.project, self.settings.target)
        self.workspace.edit(project, "deleting the label")

    @Slot()
    def _ask_for_model(self) -> None:
        kinds = f"E-nose models (*{MODEL_SUFFIX});;All files (*)"
        if path := dialogs.ask_open_path(self, "Open a model", kinds):
            self._opening.start(lambda _: load_model(path))

    def _use_opened(self, model: EnoseModel) -> None:
        project, name = self.workspace.project, model.target.name
        before = MODELS.load(project, name)
        # Its label gets a column, in which known runs can be marked.
        project = with_labels(with_model(project, model), {name: {}})
        self.workspace.edit(project, "opening the model")
        self.pages.offer(VERDICTS, True)
        self.pages.turn_to(VERDICTS)
        replaced = f" It replaces the {before.name}." if before else ""
        self.tell(model_history(model) + replaced)

    @Slot()
    def _save_model(self) -> None:
        if trained := self.training.result:
            project = with_model(self.workspace.project, trained.model)
            self.workspace.edit(project, "putting the model to use")
