"""Planning a study, saving its papers, and reading its filled ballots."""

import re
import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QDialog,
    QDoubleSpinBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.framework.exports import Exporter
from olfgui.gui.framework.tasks import Task, explained
from olfgui.gui.panels.datasets.dialogs import FormDialog
from olfgui.gui.panels.datasets.paper_ballots import paper_ballots_pdf
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.layout import row
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.scale import Scale
from olfgui.model.errors import InputError
from olfgui.model.files import write_file
from olfgui.model.panel.ballots import decode_ballots, read_key
from olfgui.model.panel.plan import (
    MOST_PRODUCTS,
    MOST_REPLICATES,
    StudyPlan,
    balance_sentence,
    numbered_assessors,
    plan_study,
)
from olfgui.model.panel.storage import PLANS
from olfgui.model.popd import Vocabulary, load_vocabulary
from olfgui.model.popd.storage import VOCABULARIES
from olfgui.report.plan import ballot_workbook, key_table, serving_table
from olfgui.report.table import Table

NO_PLAN = "Make a new plan, or open the key of one that was made elsewhere."


class NewPlanDialog(FormDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Plan a study", "Type or paste one name on each line.")
        self._workspace = workspace
        self.name = with_tooltip(QLineEdit("Study"), "The ratings will get this name")
        self.products = _list_box("The products' real names. Assessors see only codes.")
        self.assessors = _list_box("The assessors' names, or just how many they are")
        self.assessors.setPlaceholderText("Names, or a number")
        self.replicates = with_tooltip(
            QSpinBox(minimum=1, maximum=MOST_REPLICATES, value=2),
            "How often each assessor rates a product. Repeatability needs 2.",
        )
        self.each = with_tooltip(
            QSpinBox(minimum=1, maximum=MOST_PRODUCTS),
            "If the products are too many for one sitting, how many each assessor gets",
        )
        self.each.setSpecialValueText("All")
        self.descriptors = _list_box("What the ballot asks for")
        self.source = Choice("Fill in the descriptors and the scale from earlier work")
        self.source.set_options(self._sources())
        self.source.chosen.connect(self._take)
        self.low, self.high = (
            with_tooltip(QDoubleSpinBox(decimals=1, minimum=-1000, maximum=1000, value=value), tip)
            for value, tip in ((0, "The lowest rating"), (10, "The highest rating"))
        )
        for title, widget in (
            ("Name", self.name),
            ("Products", self.products),
            ("Assessors", self.assessors),
            ("Replicates", self.replicates),
            ("Products for each", self.each),
            ("Descriptors", self.descriptors),
            ("Take them from", self.source),
            ("Scale", row(self.low, QLabel("to"), self.high)),
        ):
            self.form.addRow(title, widget)

    def apply(self) -> None:
        name, project = self.name.text().strip() or "Study", self._workspace.project
        if PLANS.record(project, name):
            # Its ballots may be out, and only its key decodes them.
            raise InputError(f'There is a plan "{name}" already. Choose another name.')
        who = _names(self.assessors)
        plan = plan_study(
            _names(self.products),
            numbered_assessors(int(who[0])) if len(who) == 1 and who[0].isdecimal() else who,
            self.replicates.value(),
            products_each=None if self.each.value() == 1 else self.each.value(),
            descriptors=_names(self.descriptors),
            scale=Scale(self.low.value(), self.high.value()),
            name=name,
            seed=secrets.randbits(32),
        )
        self._workspace.edit(PLANS.with_value(project, name, plan), f"planning {name}")
        self.accept()

    def _sources(self) -> dict[tuple[str, str] | None, str]:
        project = self._workspace.project
        sources: dict[tuple[str, str] | None, str] = {None: "(typed above)"}
        for name in VOCABULARIES.records(project):
            sources["vocabulary", name] = f"Vocabulary: {name}"
        for key, dataset in project.datasets.items():
            sources["dataset", key] = f"Dataset: {dataset.name}"
        return sources | {("file", ""): "A vocabulary file…"}

    def _take(self, source: tuple[str, str] | None) -> None:
        project = self._workspace.project
        try:
            match source:
                case ("dataset", key):
                    dataset = project.datasets[key]
                    self._fill(dataset.ratings.descriptors, dataset.scale)
                case ("vocabulary", name):
                    self._fill_from(VOCABULARIES.load(project, name))
                case ("file", _):
                    if path := dialogs.ask_open_path(self, "Vocabulary", "Vocabularies (*.json)"):
                        self._fill_from(load_vocabulary(path))
        except InputError as error:
            self.message.say(str(error), "error")

    def _fill_from(self, vocabulary: Vocabulary | None) -> None:
        if vocabulary:
            self._fill(vocabulary.primary, Scale(vocabulary.scale.low, vocabulary.scale.high))

    def _fill(self, descriptors: tuple[str, ...], scale: Scale | None) -> None:
        self.descriptors.setPlainText("\n".join(descriptors))
        if scale:
            self.low.setValue(scale.low)
            self.high.setValue(scale.high)


class PlansDialog(QDialog):
    """The project's plans, each with its serving sheet and its ballots."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle("Plans and ballots")
        self.resize(980, 600)
        self._workspace, self._exporter = workspace, Exporter(parent, "Writing the ballots")
        self._reader = Task(self, "Reading the ballots", self._add, self._fail)
        self.choice = Choice("The plans in this project")
        self.choice.setMinimumContentsLength(30)
        self.choice.chosen.connect(self._show_plan)
        self.new_button = button("New plan…", "Choose products and assessors", self._ask_plan)
        self.open_key_button = button(
            "Open a key…", "Take in a plan from its key file, to decode its ballots", self._open_key
        )
        self.remove_button = button("Remove", "Take this plan out of the project", self._remove)
        self.balance, self.table, self.message = plain_label(), TableView(), MessageBar()
        self.table.export_button.setText("Serving sheet…")
        self.ballot_button = button(
            "Ballot for Excel…",
            "A row for each serving, which takes only numbers on the scale",
            partial(self._save, ".xlsx", "Excel workbook", ballot_workbook),
        )
        self.paper_button = button(
            "Ballots to print…",
            "A PDF with a page for each assessor and replicate",
            partial(self._save, ".pdf", "PDF", paper_ballots_pdf),
        )
        self.key_button = button(
            "Key…",
            "Save which product each code stands for. Keep it from the assessors.",
            lambda: self.table.exporter.export(key_table(self.plan)),
        )
        self.read_button = button(
            "Read filled ballots…", "Decode one file or several into a dataset", self._read
        )
        self._actions = self.ballot_button, self.paper_button, self.key_button, self.read_button
        layout = QVBoxLayout(self)
        layout.addWidget(
            row(self.choice, self.new_button, self.open_key_button, self.remove_button)
        )
        layout.addWidget(self.balance)
        layout.addWidget(self.table, 1)
        layout.addWidget(self.message)
        layout.addWidget(row(*self._actions))

    def open(self) -> None:
        self._list_plans()
        super().open()

    @property
    def plan(self) -> StudyPlan:
        plan = PLANS.load(self._workspace.project, self.choice.value)
        assert plan is not None
        return plan

    def _list_plans(self) -> None:
        names = list(PLANS.records(self._workspace.project))
        self.choice.set_options({name: name for name in names})
        self.choice.set_value(names[-1] if names else None)
        self._show_plan()

    def _show_plan(self) -> None:
        chosen = self.choice.value is not None
        for each in (*self._actions, self.remove_button, self.table):
            each.setEnabled(chosen)
        self.message.say("")
        self.balance.setText(balance_sentence(self.plan) if chosen else NO_PLAN)
        self.table.show_table(serving_table(self.plan) if chosen else Table("", []))

    def _ask_plan(self) -> None:
        dialog = NewPlanDialog(self, self._workspace)
        dialog.accepted.connect(self._list_plans)
        dialog.open()

    def _open_key(self) -> None:
        if path := dialogs.ask_open_path(self, "Open a key", dialogs.TABLE_FILES):
            project = self._workspace.project
            try:
                plan = read_key(path)
                if PLANS.record(project, plan.name):
                    raise InputError(f'There is a plan "{plan.name}" already. Rename the file.')
            except InputError as error:
                self._fail(error)
            else:
                self._workspace.edit(PLANS.with_value(project, plan.name, plan), "opening a key")
                self._list_plans()

    def _remove(self) -> None:
        name = self.choice.value
        self._workspace.edit(PLANS.without(self._workspace.project, name), f"removing {name}")
        self._list_plans()

    def _save(self, suffix: str, kind: str, make: Callable[[StudyPlan], bytes]) -> None:
        plan = self.plan
        if path := dialogs.ask_save_path(self, "Save", f"{plan.name} ballot", {suffix: kind}):
            self._exporter.save(lambda _: write_file(path, make(plan)), path)

    def _read(self) -> None:
        paths: list[Path] = dialogs.ask_open_paths(self, "Filled ballots", dialogs.TABLE_FILES)
        if paths:
            self._reader.start(partial(decode_ballots, self.plan, paths))

    def _add(self, dataset: Dataset) -> None:
        self._workspace.add_dataset(dataset)
        self.accept()

    def _fail(self, error: Exception) -> None:
        self.message.say(explained(error, "The file could not be read."), "error")


def _list_box(tip: str) -> QPlainTextEdit:
    box = with_tooltip(QPlainTextEdit(tabChangesFocus=True), tip)
    box.setFixedHeight(6 * box.fontMetrics().height())
    return box


def _names(box: QPlainTextEdit) -> list[str]:
    """A single line is split at its commas. In several lines a comma is part of a name."""
    text = box.toPlainText().strip()
    separators = r"[\n\t]" if re.search(r"[\n\t]", text) else r"[,;]"
    return [name.strip() for name in re.split(separators, text) if name.strip()]
