"""The left column: the datasets of the project, their scale, and the names that they include."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QSignalBlocker, Qt, Signal, Slot
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QHBoxLayout,
    QInputDialog,
    QLineEdit,
    QTabBar,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.importing import Importer
from olfgui.gui.panels.datasets.dialogs import JoinDialog, RenameDialog, ScaleDialog
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.table_model import DISPLAY, ROOT, TOOLTIP, Index, Role
from olfgui.gui.widgets.text import plain_label, tooltip, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.data.corrections import names_on, reference_names, with_excluded, with_reference
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.ratings import TICKED_KINDS, Axis
from olfgui.model.phrases import counted, listed
from olfgui.report.datasets import scale_text, study_scale

AXES: tuple[Axis, ...] = ("assessor", "sample", "descriptor")
CHECK, State = int(Role.CheckStateRole), Qt.CheckState
FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsUserCheckable


class NameModel(QAbstractTableModel):
    toggled = Signal(str, bool)
    """A name, and whether it is to be excluded. The tick follows once the project has changed."""

    def __init__(self) -> None:
        super().__init__()
        self.names: Sequence[str] = ()
        self._excluded: set[str] = set()

    def show(self, names: Sequence[str], excluded: set[str]) -> None:
        self._excluded = excluded
        if names != self.names:
            self.beginResetModel()
            self.names = names
            self.endResetModel()
        elif names:
            self.dataChanged.emit(self.index(0, 0), self.index(len(names) - 1, 0))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        return FLAGS

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        name = self.names[index.row()]
        if role == CHECK:
            return State.Unchecked if name in self._excluded else State.Checked
        return name if role == DISPLAY else tooltip(name) if role == TOOLTIP else None

    def setData(self, index: Index, value: Any, role: int = CHECK) -> bool:
        self.toggled.emit(self.names[index.row()], State(value) == State.Unchecked)
        return True


class Exclusions(QWidget):
    requested = Signal(str, list, bool)
    """An axis, names on it, and whether they are to be excluded."""
    rename_requested = Signal(str, str)
    """An axis, and a name on it."""
    reference_requested = Signal(str, bool)
    """A sample, and whether it is to be a reference point."""

    def __init__(self) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self.axes = QTabBar()
        self.axes.setDocumentMode(True)
        for axis in AXES:
            tip = tooltip(f"Choose the {axis}s that every tab uses")
            self.axes.setTabToolTip(self.axes.addTab(f"{axis.capitalize()}s"), tip)
        self.filter = with_tooltip(QLineEdit(), "Show only the names that contain this text")
        self.filter.setPlaceholderText("Filter")
        self.filter.setClearButtonEnabled(True)
        self.all_button = button("All", "Include all names shown", lambda: self._set_shown(False))
        self.none_button = button("None", "Exclude all names shown", lambda: self._set_shown(True))
        tools = QHBoxLayout()
        tools.addWidget(self.filter, 1)
        for each in (self.all_button, self.none_button):
            each.setFixedWidth(self.fontMetrics().horizontalAdvance("None") + 18)
            tools.addWidget(each)

        self.model = NameModel()
        # A list view would lay out every name, and a table view looks only at those in sight.
        self.view = with_tooltip(QTableView(), "Untick a name to leave it out in every tab")
        self.view.setModel(self.model)
        self.view.setShowGrid(False)
        self.view.setWordWrap(False)
        self.view.setTabKeyNavigation(False)
        self.view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.view.horizontalHeader().hide()
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.verticalHeader().hide()
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.count = plain_label()
        self.rename_button = button("", "Give the name chosen in the list another", self._rename)
        self.reference = with_tooltip(
            QCheckBox("A reference point, not a product"),
            "Show the chosen name, such as an imaginary ideal, on the maps but in no test",
        )
        self.reference.clicked.connect(
            lambda ticked: self.reference_requested.emit(self._chosen_name, ticked)
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 6, 0, 0)
        column.setSpacing(3)
        column.addWidget(self.axes)
        column.addLayout(tools)
        column.addWidget(self.view, 1)
        column.addWidget(self.count)
        column.addWidget(self.reference)
        column.addWidget(self.rename_button)

        self.axes.currentChanged.connect(self._turn)
        self.view.selectionModel().currentChanged.connect(self._offer_renaming)
        self.filter.textChanged.connect(self._list_names)
        self.model.toggled.connect(lambda name, out: self.requested.emit(self.axis, [name], out))

    @property
    def axis(self) -> Axis:
        return AXES[self.axes.currentIndex()]

    @property
    def _chosen_name(self) -> str:
        index = self.view.currentIndex()
        return self.model.names[index.row()] if index.isValid() else ""

    def show_dataset(self, dataset: Dataset | None) -> None:
        before, self._dataset = self._dataset, dataset
        self.setVisible(dataset is not None)
        if dataset is None or dataset is before:
            return
        if before is None or before.as_read is not dataset.as_read:
            has_assessors = dataset.as_read.assessors is not None
            with QSignalBlocker(self.axes), QSignalBlocker(self.filter):
                self.axes.setTabVisible(0, has_assessors)
                self.axes.setCurrentIndex(0 if has_assessors else 1)
                self.filter.clear()
        self._list_names()

    @Slot()
    def _turn(self) -> None:
        self.filter.clear()
        self._list_names()

    @Slot()
    def _list_names(self) -> None:
        if self._dataset is None:
            return
        names, wanted = names_on(self._dataset, self.axis), self.filter.text().strip().casefold()
        excluded = self._dataset.edits.excluded
        shown = tuple(name for name in names if wanted in name.casefold()) if wanted else names
        self.model.show(shown, {name for axis, name in excluded if axis == self.axis})
        counts = {axis: sum(named == axis for named, _ in excluded) for axis in (*AXES, "session")}
        left_out = ", ".join(counted(count, axis) for axis, count in counts.items() if count)
        text = f"Excluded: {left_out}." if left_out else "Untick a name to exclude it."
        if references := sorted(reference_names(self._dataset.edits)):
            text += f" In no test: {listed(references, 3)}."
        self.count.setText(text)
        self._offer_renaming()

    @Slot()
    def _offer_renaming(self) -> None:
        self.rename_button.setText(f"Rename the {self.axis}…")
        self.rename_button.setVisible(self.axis != "assessor")
        self.rename_button.setEnabled(self.view.currentIndex().isValid())
        self.reference.setVisible(self.axis == "sample")
        self.reference.setEnabled(self.view.currentIndex().isValid())
        references = reference_names(self._dataset.edits) if self._dataset else frozenset()
        self.reference.setChecked(self._chosen_name in references)

    def _rename(self) -> None:
        self.rename_requested.emit(self.axis, self._chosen_name)

    def _set_shown(self, excluded: bool) -> None:
        self.requested.emit(self.axis, list(self.model.names), excluded)


class DatasetControls(QWidget):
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
        self.join_button = button(
            "Join datasets…",
            "Make one study of several files or sessions that are open",
            lambda: JoinDialog(self, workspace).open(),
        )
        self.plan_button = button(
            "Plan a study…",
            "Serving orders, blind codes and ballots. The filled ballots are read here too.",
            self._show_plans,
        )
        self.scale = plain_label()
        self.scale_button = button(
            "Change…",
            'Set the lowest and the highest rating, and the codes for "not rated"',
            lambda: ScaleDialog(self, workspace).open(),
        )
        self.exclusions = Exclusions()
        self.exclusions.rename_requested.connect(
            lambda axis, name: RenameDialog(self, workspace, axis, name).open()
        )
        self.exclusions.requested.connect(self.exclude)
        self.exclusions.reference_requested.connect(self.set_reference)
        self.export_names = with_tooltip(
            QCheckBox("Names in exports"),
            "Put assessors' names in what you export or copy, instead of their pseudonyms",
        )
        self.source = plain_label()

        buttons = QGridLayout()
        buttons.addWidget(self.rename_button, 0, 0)
        buttons.addWidget(self.remove_button, 0, 1)
        buttons.addWidget(self.open_button, 1, 0)
        buttons.addWidget(self.paste_button, 1, 1)
        buttons.addWidget(self.public_button, 2, 0)
        buttons.addWidget(self.plan_button, 2, 1)
        buttons.addWidget(self.join_button, 3, 0, 1, 2)
        scale_row = QHBoxLayout()
        scale_row.addWidget(self.scale, 1)
        scale_row.addWidget(self.scale_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 4)
        column.addLayout(buttons)
        column.addLayout(scale_row)
        column.addWidget(self.exclusions, 1)
        column.addWidget(self.export_names)
        column.addWidget(self.source)
        column.addStretch()

    def show_dataset(self, dataset: Dataset | None) -> None:
        self.rename_button.setEnabled(dataset is not None)
        self.remove_button.setEnabled(dataset is not None)
        self.join_button.setEnabled(len(self._workspace.project.datasets) > 1)
        self.scale.setText(f"Scale: {scale_text(study_scale(dataset) if dataset else None)}")
        for widget in (self.scale, self.scale_button):
            widget.setVisible(dataset is not None and dataset.as_read.kind not in TICKED_KINDS)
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

    @Slot(str, bool)
    def set_reference(self, name: str, is_reference: bool) -> None:
        if dataset := self._workspace.dataset:
            role = "reference point" if is_reference else "product"
            edits = with_reference(dataset.edits, name, is_reference)
            self._workspace.edit_dataset(edits, f"making {name} a {role}")

    def _show_plans(self) -> None:
        from olfgui.gui.panels.datasets.plan import PlansDialog  # It loads the table reader.

        (self.findChild(PlansDialog) or PlansDialog(self, self._workspace)).open()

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
