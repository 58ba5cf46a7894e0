"""The Models page: label the runs, see how well a model tells the label, and put it to use."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSignalBlocker, Signal, Slot
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.answer import Answer
from olfgui.gui.framework.tasks import Task, explained
from olfgui.gui.panel import Panel
from olfgui.gui.panels.pen3.model_results import (
    MapsView,
    PaperView,
    ResultView,
    ScoresView,
    SensorsView,
    WeightsView,
    printed,
)
from olfgui.gui.reporting import Content, DeferredReport
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import Advanced, Choice
from olfgui.gui.widgets.editable_table import CellEdit, EditableTable
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.pages import Pages
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import menu_text, plain_label, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.enose.health import RunSummary
from olfgui.model.enose.models import Settings
from olfgui.model.enose.models.study import Labels
from olfgui.model.enose.storage import (
    MODEL_SETTINGS,
    MODELS,
    has_model,
    load_labels,
    load_model_settings,
    stored_runs,
    with_details,
    with_labels,
    with_model,
    without_label,
)
from olfgui.model.enose.verdicts import (
    TrainingInputs,
    TrainingResult,
    provisional_targets,
    saved_model_verdicts,
    train_on_project,
)
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress
from olfgui.model.text import name_key
from olfgui.report.enose_models import (
    SAMPLE,
    label_title,
    labels_table,
    model_details,
    model_headline,
    model_report,
    model_warnings,
    verdicts_table,
)
from olfgui.report.table import DEMO_MARK, Table

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
NO_RUNS = "Record or import runs first. Then label them here, and a model learns to tell the label."
NO_LABELS = "Say what each run is: read labels from a table or a panel, or name one and type it in."
NO_PANEL = "First open the panel's ratings on the Datasets tab"
LEARNED = "Verdicts on runs that a model learned from are too good. "
LABELLING, VERDICTS = "Labels", "Verdicts"
RESULTS = {
    "Scores": ("How the model does on samples and days that it has not seen", ScoresView),
    "Maps": ("The runs in a plane, by PCA and by LDA", MapsView),
    "Coefficients": ("What the model rests on, fold by fold", WeightsView),
    "Fewer sensors": ("The smallest set of sensors that does as well", SensorsView),
    "Paper's pipeline": ("The published models for olive oil, on your runs", PaperView),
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
        self.views.turn_to("Scores" if load_labels(workspace.project) else LABELLING)
        self.views.turned.connect(self.refresh_soon)
        self.set_content(self.views)

        self.side.changed.connect(self._store)
        self.side.from_table.clicked.connect(self._ask_for_table)
        self.side.panels.aboutToShow.connect(self._list_panels)
        self.side.new_label.returnPressed.connect(self._add_label)
        self.side.add_label.clicked.connect(self._add_label)
        self.side.delete_label.clicked.connect(self._delete_label)
        self.side.forget.clicked.connect(self._remove_model)
        self.side.save.clicked.connect(self._save_model)

    @property
    def settings(self) -> Settings:
        return load_model_settings(self.workspace.project)

    def refresh(self) -> None:
        project, settings = self.workspace.project, self.settings
        runs, labels = stored_runs(project), load_labels(project)
        samples = [run for run in runs if run.kind == "sample"]
        labelled = labels.get(settings.target, {})
        mixed = len({run.simulated for run in samples if run.id in labelled}) > 1
        settings = settings if mixed else replace(settings, runs="all")
        self.side.show_settings(settings, list(labels), mixed=mixed)
        self.side.setEnabled(bool(samples))
        if samples and labels:
            inputs = TrainingInputs.from_project(project, settings)
            self.training.ask(inputs, partial(train_on_project, project, inputs))
        else:
            self.training.forget()
        self._show_models_in_use(settings)
        if not samples:
            self.show_hint(NO_RUNS)
            return
        self._show_sentences(bool(labels))
        view = self.views.current
        if isinstance(view, ResultView):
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
            if isinstance(view, SensorsView | PaperView) and view.answer.question is trained
        }
        search, paper = finished.get(SensorsView), finished.get(PaperView)
        title = f"E-nose model for {trained.evaluation.study.target.name}"
        make = partial(model_report, trained.evaluation, search, paper)
        return DeferredReport(title, make), printed(trained, search)

    def open_file(self, path: Path) -> bool:
        if path.suffix.lower() not in TABLE_SUFFIXES or not stored_runs(self.workspace.project):
            return False
        self._read_labels(path)
        return True

    def _show_sentences(self, labelled: bool) -> None:
        trained: TrainingResult | None = self.training.result
        if trained:
            evaluation = trained.evaluation
            warnings = " ".join(model_warnings(evaluation))
            self.show_answer(model_headline(evaluation), model_details(evaluation), warnings)
        elif self.training.obstacle:
            self.show_answer("There is no model yet.", self.training.obstacle)
        else:
            self.show_answer(
                "Training the model…" if labelled else "Label the runs.",
                "" if labelled else NO_LABELS,
            )

    def _show_models_in_use(self, settings: Settings) -> None:
        models, trained = MODELS.records(self.workspace.project), self.training.result
        saved = models.get(settings.target)
        is_new = trained is not None and not has_model(self.workspace.project, trained.model)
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
        question = tuple(runs), tuple(MODELS.records(self.workspace.project).values())
        project = self.workspace.project
        self.judging.ask(
            question,
            lambda progress: verdicts_table(
                samples, saved_model_verdicts(project, samples, progress)
            ),
        )

    def _show_verdicts(self, table: Table | None) -> None:
        self.verdicts.show_table(table or Table(VERDICTS, []))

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
        self.views.turn_to(LABELLING)
        self.labels.read(source)

    @Slot()
    def _add_label(self) -> None:
        if name := self.side.new_label.text().strip():
            project = with_labels(self.workspace.project, {name: {}})
            name = next(own for own in load_labels(project) if name_key(own) == name_key(name))
            settings = replace(self.settings, target=name, kind="auto")
            self.workspace.edit(MODEL_SETTINGS.with_value(project, settings), "the new label")
            self.side.new_label.clear()
            self.views.turn_to(LABELLING)
        else:
            self.side.new_label.setFocus()

    @Slot()
    def _delete_label(self) -> None:
        project = without_label(self.workspace.project, self.settings.target)
        self.workspace.edit(project, "deleting the label")

    @Slot()
    def _remove_model(self) -> None:
        project = MODELS.without(self.workspace.project, self.settings.target)
        self.workspace.edit(project, "stopping the verdicts")

    @Slot()
    def _save_model(self) -> None:
        if trained := self.training.result:
            project = with_model(self.workspace.project, trained.model)
            self.workspace.edit(project, "putting the model to use")


KINDS = {
    "auto": "Decide from the labels",
    "number": "A number",
    "classes": "Classes",
    "presence": "Present or absent",
}


class Controls(QWidget):
    changed = Signal(object)
    """New `Settings`."""

    def __init__(self) -> None:
        super().__init__()
        self._settings = Settings()
        tip = "Read labels from a table that has a column of file or sample names"
        self.from_table = with_tooltip(QPushButton("From a &table…"), tip)
        tip = "Give each run the mean ratings of its sample in a dataset of this project"
        self.from_panel = with_tooltip(QPushButton("From a pa&nel"), tip)
        self.panels = QMenu(self)
        self.from_panel.setMenu(self.panels)
        self.new_label = with_tooltip(QLineEdit(), "What the nose is to tell, to be typed in")
        self.new_label.setPlaceholderText("New label, such as fruity")
        self.add_label = with_tooltip(QPushButton("&Add"), "Add this label as a column to type in")
        self.target = Choice("The label that the model learns to tell")
        self.runs = Choice(
            "A model never learns from simulated and real runs together",
            {"all": "Choose…", "real": "Real runs", "simulated": "Simulated runs"},
        )
        tip = "Verdicts then come from this very model, whatever is labelled later"
        self.save = with_tooltip(QPushButton("&Keep this model for verdicts"), tip)
        self.forget = with_tooltip(
            QPushButton("Stop using it"), "Let go of the model that was kept"
        )
        self.in_use = plain_label()

        self.kind = Choice("What the label is. Present means a number above 0.", KINDS)
        self.group = Choice("Runs that share this are never split between learning and testing")
        tip = "Try each sensor's early value and average too, and keep them if they clearly help"
        self.curve_features = with_tooltip(QCheckBox("Try more curve features"), tip)
        tip = "Try scaling each day's runs by that day's reference runs, and keep it if it helps"
        self.drift_correction = with_tooltip(QCheckBox("Try drift correction"), tip)
        self.seed = with_tooltip(QSpinBox(), "Another seed deals the samples into other folds")
        self.seed.setRange(0, 9999)
        self.seed.setKeyboardTracking(False)
        self.delete_label = with_tooltip(
            QPushButton("Delete this label"), "Take it from all runs, and stop its verdicts"
        )
        self._lay_out()

        self.target.chosen.connect(lambda name: self._change(target=name, kind="auto"))
        for name in ("runs", "kind", "group"):
            getattr(self, name).chosen.connect(lambda value, n=name: self._change(**{n: value}))
        self.curve_features.clicked.connect(lambda on: self._change(curve_features=on))
        self.drift_correction.clicked.connect(lambda on: self._change(drift_correction=on))
        self.seed.valueChanged.connect(lambda seed: self._change(seed=seed))

    def show_settings(self, settings: Settings, labels: Sequence[str], *, mixed: bool) -> None:
        """`mixed` says that there are both simulated and real runs."""
        self._settings = settings
        self.target.set_options({name: name for name in labels})
        self.group.set_options({"": "Sample name"} | {n: n for n in labels if n != settings.target})
        for name in ("target", "runs", "kind", "group"):
            getattr(self, name).set_value(getattr(settings, name))
        self.curve_features.setChecked(settings.curve_features)
        self.drift_correction.setChecked(settings.drift_correction)
        with QSignalBlocker(self.seed):
            self.seed.setValue(settings.seed)
        self._form.setRowVisible(self.runs, mixed)
        for control in (self.target, self.delete_label):
            control.setEnabled(bool(labels))

    def _change(self, **changes: Any) -> None:
        self.changed.emit(replace(self._settings, **changes))

    def _lay_out(self) -> None:
        sources = QHBoxLayout()
        sources.addWidget(self.from_table)
        sources.addWidget(self.from_panel)
        typed = QHBoxLayout()
        typed.addWidget(self.new_label, 1)
        typed.addWidget(self.add_label)
        self._form = QFormLayout()
        self._form.addRow("P&redict", self.target)
        self._form.addRow("Learn from", self.runs)
        self.advanced = Advanced()
        self.advanced.form.addRow("Label is", self.kind)
        self.advanced.form.addRow("Replicates share", self.group)
        self.advanced.form.addRow(self.curve_features)
        self.advanced.form.addRow(self.drift_correction)
        self.advanced.form.addRow("Seed", self.seed)
        self.advanced.form.addRow(self.delete_label)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(QLabel("Label the runs"))
        column.addLayout(sources)
        column.addLayout(typed)
        column.addSpacing(10)
        column.addLayout(self._form)
        for widget in (self.save, self.forget, self.in_use, self.advanced):
            column.addWidget(widget)
        column.addStretch()


if TYPE_CHECKING:
    from olfgui.model.enose.tables import MatchedLabels


def _matched(
    source: Path | Dataset, runs: Sequence[RunSummary], progress: Progress
) -> MatchedLabels:
    from olfgui.model.enose import tables

    if isinstance(source, Path):
        return tables.labels_from_table(source, runs)
    return tables.labels_from_panel(source, runs)


class LabelsView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._target = workspace, ""
        self._runs: Sequence[RunSummary] = ()
        self._labels: Labels = {}
        self._editable = {SAMPLE}
        self._reader = Task(self, "Reading the labels", self._take, self._refuse)
        self.message = MessageBar(closable=True)
        self.table = EditableTable(self._editable)
        self.table.edited.connect(self._on_edited)
        tip = "Select runs below, type their label here, and press Enter"
        self.for_selected = with_tooltip(QLineEdit(), tip)
        self.for_selected.returnPressed.connect(self._label_selected)
        self.table.tools.insertWidget(0, self.for_selected, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 2, 0, 0)
        column.addWidget(self.message)
        column.addWidget(self.table)

    def show_labels(self, runs: Sequence[RunSummary], labels: Labels, target: str) -> None:
        self._target = target
        self.for_selected.setEnabled(bool(target))
        self.for_selected.setPlaceholderText(f"{target or 'Label'} of the selected runs")
        if (runs, labels) != (self._runs, self._labels):
            self._runs, self._labels = runs, labels
            self._editable.clear()
            self._editable.update([SAMPLE, *map(label_title, labels)])
            self.table.show_table(labels_table(runs, labels))

    def read(self, source: Path | Dataset) -> None:
        self._reader.start(partial(_matched, source, stored_runs(self._workspace.project)))

    def _take(self, matched: MatchedLabels) -> None:
        self._workspace.edit(with_labels(self._workspace.project, matched.labels), "the new labels")
        said = " ".join([f"Labelled {counted(matched.runs, 'run')}.", *matched.notes])
        self.message.say(said, "warning" if matched.notes else "note")

    def _refuse(self, error: Exception) -> None:
        self.message.say(explained(error, "The labels could not be read."), "error")

    @Slot()
    def _label_selected(self) -> None:
        title, text = label_title(self._target), self.for_selected.text().strip()
        rows = self.table.selected_rows().tolist()
        self.message.say("" if rows else "First select the runs that get this label.")
        self._on_edited([CellEdit(row, title, text) for row in rows])

    @Slot(list)
    def _on_edited(self, edits: list[CellEdit]) -> None:
        project, names = self._workspace.project, {label_title(n): n for n in self._labels}
        typed: dict[str, dict[str, str]] = {}
        renamed = {}
        for edit in edits:
            if edit.row >= len(self._runs):
                continue
            run = self._runs[edit.row]
            if edit.column != SAMPLE:
                typed.setdefault(names[edit.column], {})[run.id] = edit.text
            elif edit.text:
                renamed[run.id] = {"sample": edit.text}
        project = with_details(project, renamed)
        self._workspace.edit(with_labels(project, typed), "the labelling")
