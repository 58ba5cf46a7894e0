"""The next panel day: from ratings on the short ballot to full profiles."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from olfgui.gui.framework.tasks import Task, workers
from olfgui.gui.importing import Importer
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import InputError
from olfgui.model.popd import Completion, complete, load_vocabulary
from olfgui.model.popd.storage import VOCABULARIES, with_newest_vocabulary
from olfgui.model.progress import Progress
from olfgui.model.project import Record
from olfgui.report.popd_ballot import completion_headline, completion_table
from olfgui.report.table import Table


def store_vocabulary(workspace: Workspace, name: str, record: Record) -> None:
    project = with_newest_vocabulary(workspace.project, name, record)
    workspace.edit(project, f"keeping the vocabulary {name}")


class CompletionDialog(QDialog):
    def __init__(self, owner: QWidget, workspace: Workspace) -> None:
        super().__init__(owner)
        self.setWindowTitle("Complete ratings")
        self.resize(1000, 560)
        self._workspace = workspace
        self._asked: tuple[Record, Dataset] | None = None
        self.headline, self.notes, self.table = plain_label(), MessageBar(), TableView()
        self.importer = Importer(self, self._add_ratings)
        self._loader = Task(self, "Opening the vocabulary", self._add_vocabulary, self._fail)
        self._task = Task(self, "Completing the profiles", self._present, self._fail)
        self._task.stopped.connect(lambda: self.headline.setText("Stopped."))
        self.vocabularies = Choice("The vocabulary whose short ballot the panel used")
        self.ratings = Choice("The ratings made on the short ballot")

        self.open_vocabulary = button("Open…", "Open a saved vocabulary file", self._ask_vocabulary)
        self.open_ratings = button("Open…", "Open the filled-in ballot", self.importer.ask_file)
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        rows = (
            (QLabel("Vocabulary"), self.vocabularies, self.open_vocabulary),
            (QLabel("Ratings"), self.ratings, self.open_ratings),
        )
        for row, widgets in enumerate(rows):
            for place, widget in enumerate(widgets):
                grid.addWidget(widget, row, place)
        column = QVBoxLayout(self)
        column.addLayout(grid)
        for part in (self.headline, self.notes, self.table):
            column.addWidget(part)
        self.close_button = button("Close", "The ratings stay in the project", self.close)
        column.addWidget(self.close_button, 0, Qt.AlignmentFlag.AlignRight)
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)  # Or Enter in the table's filter would open a file.
        for signal in (self.vocabularies.chosen, self.ratings.chosen, workspace.changed):
            signal.connect(self.refresh)

    def begin(self) -> None:
        self.show()
        self.raise_()
        self.refresh()
        (self.open_ratings if self.vocabularies.count() else self.open_vocabulary).setFocus()

    @Slot()
    def refresh(self) -> None:
        if not self.isVisible():
            return
        project = self._workspace.project
        records = VOCABULARIES.records(project)
        self.vocabularies.set_options({name: name for name in reversed(records)})
        datasets = {key: each.name for key, each in project.datasets.items()}
        self.ratings.set_options({None: "", **datasets})
        record = records.get(name := self.vocabularies.value)
        dataset = project.datasets.get(self.ratings.value)
        if (record, dataset) == self._asked:
            return
        self._task.cancel()
        self.notes.say("")
        self.table.show_table(Table("", []))
        self._asked = (record, dataset) if record and dataset else None
        if record and dataset:
            self.headline.setText("Working…")
            self._task.start(partial(_complete, record, name, dataset))
        elif record:
            self.headline.setText("Open the ratings that were made on the short ballot.")
        else:
            self.headline.setText("Export a ballot first, or open a vocabulary file.")

    def hideEvent(self, event: QHideEvent) -> None:
        self._task.cancel()
        self._asked = None
        super().hideEvent(event)

    def _ask_vocabulary(self) -> None:
        if path := dialogs.ask_open_path(self, "Open vocabulary", "Vocabularies (*.json)"):
            self._loader.start(partial(_load, path))

    def _add_vocabulary(self, loaded: tuple[str, Record]) -> None:
        store_vocabulary(self._workspace, *loaded)
        self.vocabularies.set_value(loaded[0])
        self.refresh()

    def _add_ratings(self, dataset: Dataset) -> None:
        before = self._workspace.project
        added = before.with_dataset(dataset)
        # The explorer behind stays on the data that the vocabulary was made from.
        self._workspace.edit(added.with_current(before.current or added.current), "opening ratings")
        self.ratings.set_value(added.current)
        self.refresh()

    def _present(self, completion: Completion) -> None:
        assert self._asked is not None
        dataset = self._asked[1]
        notes = filter(
            None, [self._workspace.problem_warning(self.ratings.value), *completion.notes]
        )
        legend = "Predicted values are in italics; their 95% intervals are in the last columns."
        self.headline.setText(f"{completion_headline(completion)} {legend}")
        self.notes.say(" ".join(notes), "warning")
        self.table.show_table(completion_table(completion).of(dataset))

    def _fail(self, error: Exception) -> None:
        self.headline.clear()
        if isinstance(error, InputError):
            self.notes.say(str(error), "error")
        else:
            workers().failed.emit(error)


def _load(path: Path, _progress: Progress) -> tuple[str, Record]:
    return path.stem, VOCABULARIES.encode(load_vocabulary(path))


def _complete(record: Record, name: str, dataset: Dataset, progress: Progress) -> Completion:
    return complete(VOCABULARIES.decode(record, name), dataset, progress)
