"""What became of each column, and which are descriptors and which outcomes."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QHBoxLayout, QLabel, QWidget

from olfgui.gui.framework.page import Page
from olfgui.gui.panels.datasets.dialogs import RenameDialog, ScaleDialog
from olfgui.gui.panels.datasets.state import DatasetState
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.table import TableView
from olfgui.gui.workspace import Workspace
from olfgui.model.data.corrections import names_on, with_outcome
from olfgui.model.data.edits import OutcomeKind, columns_by_name
from olfgui.model.errors import InputError
from olfgui.report.datasets import COLUMN_USES, columns_headline, columns_table
from olfgui.report.headline import Headline


class ColumnsPage(Page[DatasetState]):
    def __init__(self, workspace: Workspace) -> None:
        self.table = TableView(whole_rows=True)
        super().__init__(self.table)
        self._workspace, self._row = workspace, 0
        self._name, self._column_as_read = "", 0
        self.use = Choice(
            "A descriptor says what the product is like. An outcome judges it, and is kept out of "
            "the profiles that the other tabs analyze.",
            COLUMN_USES,
        )
        self.use.setMinimumContentsLength(24)
        self.use.chosen.connect(self._move)
        self.rename_button = button(
            "Rename…",
            "Give this column another name",
            lambda: RenameDialog(self, workspace, "descriptor", self._name).open(),
        )
        self.scale_button = button(
            "Its scale…",
            "Give this column a scale of its own",
            lambda: ScaleDialog(self, workspace, self._column_as_read).open(),
        )
        tools = QHBoxLayout()
        for widget in (QLabel("Use the chosen column as"), *self._tools()):
            tools.addWidget(widget)
        tools.addStretch()
        self.body.addLayout(tools)
        self.table.picked.connect(self._pick)

    def present(self, state: DatasetState) -> Headline:
        if self.needs_drawing(state):
            dataset = state.dataset
            table = columns_table(dataset, names=True)
            self.table.show_table(table, columns_table(dataset, names=state.export_names))
            self.table.view.resizeColumnToContents(0)
            self._row = min(self._row, table.row_count - 1)
            self.table.pick(self._row)
            self._pick(self._row)
        return columns_headline(state.dataset)

    def _tools(self) -> tuple[QWidget, ...]:
        return self.use, self.rename_button, self.scale_button

    @Slot(int)
    def _pick(self, row: int) -> None:
        dataset = self._workspace.dataset
        assert dataset is not None
        names = names_on(dataset, "descriptor")  # They are the table's first rows.
        self._row, self._name = row, names[row] if row < len(names) else ""
        columns = columns_by_name(dataset.as_read, dataset.edits).get(self._name)
        self._column_as_read = columns[0] if columns else 0
        self.use.set_value(dataset.outcome_kinds.get(self._name) if columns else "")
        for widget in self._tools():
            widget.setEnabled(bool(columns))

    @Slot(object)
    def _move(self, kind: OutcomeKind | None) -> None:
        assert self._workspace.dataset is not None
        try:
            edits = with_outcome(self._workspace.dataset, self._name, kind)
        except InputError as error:
            self.refuse(str(error))
            self._pick(self._row)
        else:
            self._workspace.edit_dataset(edits, f"changing the use of {self._name}")
