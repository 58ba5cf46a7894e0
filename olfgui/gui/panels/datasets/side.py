"""The left column: opening, renaming and removing datasets, and what they include."""

from dataclasses import replace

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QCheckBox, QGridLayout, QInputDialog, QVBoxLayout, QWidget

from olfgui.gui.importing import Importer
from olfgui.gui.panels.datasets.exclusions import Exclusions
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.data.corrections import with_excluded
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.problems import Axis
from olfgui.model.phrases import counted


class Side(QWidget):
    def __init__(self, workspace: Workspace, importer: Importer) -> None:
        super().__init__()
        self._workspace = workspace
        self.rename_button = button("Rename…", "Give this dataset another name", self._ask_name)
        self.remove_button = button("Remove", "Take this dataset out of the project", self._remove)
        self.open_button = button("Open data…", "Open a CSV, text or Excel file", importer.ask_file)
        self.paste_button = button("Paste", "Read cells copied from a spreadsheet", importer.paste)
        self.public_button = button(
            "Public datasets…", "The Dravnieks atlas and others", importer.ask_public
        )
        self.exclusions = Exclusions()
        self.exclusions.requested.connect(self.exclude)
        self.export_names = with_tooltip(
            QCheckBox("Names in exports"),
            "Put assessors' names in what you export or copy, instead of Assessor 1, Assessor 2…",
        )
        self.source = plain_label()

        buttons = QGridLayout()
        buttons.addWidget(self.rename_button, 0, 0)
        buttons.addWidget(self.remove_button, 0, 1)
        buttons.addWidget(self.open_button, 1, 0)
        buttons.addWidget(self.paste_button, 1, 1)
        buttons.addWidget(self.public_button, 2, 0, 1, 2)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 4)
        column.addLayout(buttons)
        column.addWidget(self.exclusions, 1)
        column.addWidget(self.export_names)
        column.addWidget(self.source)
        column.addStretch()

    def show_dataset(self, dataset: Dataset | None) -> None:
        self.rename_button.setEnabled(dataset is not None)
        self.remove_button.setEnabled(dataset is not None)
        self.exclusions.show_dataset(dataset)
        self.export_names.setVisible(bool(dataset and dataset.as_read.assessors))
        facts = [dataset.source.credit, dataset.source.terms] if dataset else []
        self.source.setText("\n\n".join(filter(None, facts)))
        self.source.setVisible(any(facts))

    @Slot(str, list, bool)
    def exclude(self, axis: Axis, names: list[str], excluded: bool = True) -> None:
        dataset = self._workspace.dataset
        if dataset is None:
            return
        edits = with_excluded(dataset.edits, axis, names, excluded)
        if changed := [name for _, name in edits.excluded ^ dataset.edits.excluded]:
            what = changed[0] if len(changed) == 1 else counted(len(changed), axis)
            verb = "excluding" if excluded else "including"
            self._workspace.edit_dataset(edits, f"{verb} {what}")

    def _ask_name(self) -> None:
        assert self._workspace.dataset is not None
        dialog = QInputDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Rename the dataset")
        dialog.setLabelText("New name")
        dialog.setTextValue(self._workspace.dataset.name)
        # By its key, since a file that is still being read may become current meanwhile.
        key = self._workspace.project.current or ""
        dialog.textValueSelected.connect(lambda name: self._rename(key, name.strip()))
        dialog.open()

    def _rename(self, key: str, name: str) -> None:
        project = self._workspace.project
        dataset = project.datasets.get(key)
        if dataset and name and name != dataset.name:
            renamed = project.with_dataset(replace(dataset, name=name), key)
            self._workspace.edit(renamed, f"renaming {dataset.name}")

    def _remove(self) -> None:
        project, dataset = self._workspace.project, self._workspace.dataset
        if project.current and dataset:
            self._workspace.edit(
                project.without_dataset(project.current), f"removing {dataset.name}"
            )
