"""Label the runs, see how well a model tells the label, and put it to use."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from olfgui.gui.answer import Answer
from olfgui.gui.panel import Panel
from olfgui.gui.panels.pen3.learning import (
    Lesson,
    model_settings,
    provisional_targets,
    records_of,
    with_model_settings,
)
from olfgui.gui.panels.pen3.models import results, work
from olfgui.gui.panels.pen3.models.controls import Controls
from olfgui.gui.panels.pen3.models.labelling import LabelsView
from olfgui.gui.panels.pen3.models.plots import printed
from olfgui.gui.reporting import Content, DeferredReport
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.pages import Pages
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import menu_text, plain_label
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models import Settings, with_labels
from olfgui.model.enose.models.keeping import LABELS, MODEL, stored_labels
from olfgui.model.enose.storage import stored_runs
from olfgui.model.phrases import listed
from olfgui.report import enose_models as sentences
from olfgui.report.enose_model_tables import model_report
from olfgui.report.table import DEMO_MARK, Table

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
NO_RUNS = "Record or import runs first. Then label them here, and a model learns to tell the label."
NO_LABELS = "Say what each run is: read labels from a table or a panel, or name one and type it in."
NO_PANEL = "First open the panel's ratings on the Datasets tab"
LEARNED = "Verdicts on runs that a model learned from are too good. "
LABELLING, VERDICTS = "Labels", "Verdicts"
RESULTS = {
    "Scores": ("How the model does on samples and days that it has not seen", results.ScoresView),
    "Maps": ("The runs in a plane, by PCA and by LDA", results.MapsView),
    "Coefficients": ("What the model rests on, fold by fold", results.WeightsView),
    "Fewer sensors": ("The smallest set of sensors that does as well", results.SensorsView),
    "Paper's pipeline": ("The published models for olive oil, on your runs", results.PaperView),
}


class ModelsPage(Panel):
    manual_page = "pen3-models.md"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, with_datasets=False)
        self.training = Answer(self, "Training the model", lambda _: self.refresh_soon())
        self.judging = Answer(self, "Giving verdicts", self._show_verdicts)
        self.side = Controls()
        self.controls.addWidget(self.side)
        self.labels, self.verdicts = LabelsView(workspace), TableView()
        self.views: Pages[QWidget] = Pages()
        self.views.add(LABELLING, "What each run is. Type in the table.", lambda: self.labels)
        for title, (tip, view) in RESULTS.items():
            self.views.add(title, tip, view)
        self.verdicts.tools.insertWidget(0, plain_label(LEARNED, wrap=False))
        self.views.add(VERDICTS, "What the models in use say of each run", lambda: self.verdicts)
        self.views.turn_to("Scores" if stored_labels(workspace.project) else LABELLING)
        self.views.turned.connect(self.refresh_soon)
        self.set_content(self.views)

        self.side.changed.connect(self._store)
        self.side.from_table.clicked.connect(self._ask_for_table)
        self.side.panels.aboutToShow.connect(self._list_panels)
        self.side.new_label.returnPressed.connect(self._add_label)
        self.side.add_label.clicked.connect(self._add_label)
        self.side.delete_label.clicked.connect(
            lambda: self._remove("deleting the label", LABELS, MODEL)
        )
        self.side.forget.clicked.connect(lambda: self._remove("stopping the verdicts", MODEL))
        self.side.save.clicked.connect(self._save_model)

    @property
    def settings(self) -> Settings:
        return model_settings(self.workspace.project)

    def refresh(self) -> None:
        project, settings = self.workspace.project, self.settings
        runs, labels = stored_runs(project), stored_labels(project)
        samples = [run for run in runs if run.kind == "sample"]
        labelled = labels.get(settings.target, {})
        mixed = len({run.simulated for run in samples if run.id in labelled}) > 1
        settings = settings if mixed else replace(settings, runs="all")
        self.side.show_settings(settings, list(labels), mixed=mixed)
        self.side.setEnabled(bool(samples))
        if samples and labels:
            lesson = Lesson.of(project, settings)
            self.training.ask(lesson, partial(work.trained, project, lesson))
        else:
            self.training.forget()
        self._show_models_in_use(settings)
        if not samples:
            self.show_hint(NO_RUNS)
            return
        self._show_sentences(bool(labels))
        view = self.views.current
        if isinstance(view, results.ResultView):
            view.show_trained(self.training.result)
        elif view is self.labels:
            self.labels.show_labels(samples, labels, settings.target)
        else:
            self._judge(runs, samples)

    def report(self) -> Content | None:
        trained = self.training.result
        if trained is None:
            return None
        finished = {
            type(view): view.answer.result
            for view in self.views.built.values()
            if isinstance(view, results.SensorsView | results.PaperView)
            and view.answer.question is trained
        }
        search, paper = finished.get(results.SensorsView), finished.get(results.PaperView)
        title = f"E-nose model for {trained.evaluation.study.target.name}"
        make = partial(model_report, trained.evaluation, search, paper)
        return DeferredReport(title, make), printed(trained, search)

    def open_file(self, path: Path) -> bool:
        if path.suffix.lower() not in TABLE_SUFFIXES or not stored_runs(self.workspace.project):
            return False
        self._read_labels(path)
        return True

    def _show_sentences(self, labelled: bool) -> None:
        trained: work.Trained | None = self.training.result
        if trained:
            evaluation = trained.evaluation
            warnings = " ".join(sentences.warnings(evaluation))
            self.show_answer(
                sentences.headline(evaluation), sentences.details(evaluation), warnings
            )
        elif self.training.obstacle:
            self.show_answer("There is no model yet.", self.training.obstacle)
        else:
            self.show_answer(
                "Training the model…" if labelled else "Label the runs.",
                "" if labelled else NO_LABELS,
            )

    def _show_models_in_use(self, settings: Settings) -> None:
        models, trained = records_of(self.workspace.project, MODEL), self.training.result
        saved = models.get(settings.target)
        is_new = trained is not None and (saved is None or saved.fields != trained.model.fields)
        self.side.save.setEnabled(is_new)
        self.side.forget.setVisible(saved is not None)
        said = f"Verdicts are given on {listed(list(models))}." if models else ""
        if trained and (targets := provisional_targets(self.workspace.project)):
            said = (
                f"New runs get a verdict on {listed(targets)}, learned anew as the labels change. "
                "Once you keep a model, only kept models give verdicts."
            )
        if saved and is_new:
            said += f" The model in use for {settings.target} is not the one shown."
        self.side.in_use.setText(said)
        self.demo_mark.say(DEMO_MARK if trained and trained.evaluation.study.simulated else "")
        self.views.offer(VERDICTS, bool(models))

    def _judge(self, runs: list[RunSummary], samples: list[RunSummary]) -> None:
        question = tuple(runs), tuple(records_of(self.workspace.project, MODEL).values())
        self.judging.ask(question, partial(work.judged, self.workspace.project, samples))

    def _show_verdicts(self, table: Table | None) -> None:
        self.verdicts.show_table(table or Table(VERDICTS, []))

    @Slot(object)
    def _store(self, settings: Settings) -> None:
        project = with_model_settings(self.workspace.project, settings)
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
        self.views.turn_to(LABELLING)
        self.labels.read(source)

    @Slot()
    def _add_label(self) -> None:
        if name := self.side.new_label.text().strip():
            project = with_labels(self.workspace.project, {name: {}})
            name = next(own for own in stored_labels(project) if own.casefold() == name.casefold())
            settings = replace(self.settings, target=name, kind="auto")
            self.workspace.edit(with_model_settings(project, settings), "the new label")
            self.side.new_label.clear()
            self.views.turn_to(LABELLING)
        else:
            self.side.new_label.setFocus()

    def _remove(self, edit: str, *kinds: str) -> None:
        project, target = self.workspace.project, self.settings.target
        for kind in kinds:
            project = project.without_record(kind, target)
        self.workspace.edit(project, edit)

    @Slot()
    def _save_model(self) -> None:
        if trained := self.training.result:
            name = trained.evaluation.study.target.name
            project = self.workspace.project.with_record(MODEL, name, trained.model)
            self.workspace.edit(project, "putting the model to use")
