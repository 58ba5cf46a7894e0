"""The Runs page: every measurement of the project."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QItemSelectionModel, QSignalBlocker, Qt, QTimer, Slot
from PySide6.QtWidgets import QSplitter

from olfgui.gui.framework.exports import Exporter
from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.framework.tasks import Task
from olfgui.gui.importing import Importer, TableImport
from olfgui.gui.panels.pen3.curves import MAX_RUNS, Curves, load_for_drawing, report_of_day
from olfgui.gui.panels.pen3.measure_controls import ask_run_files
from olfgui.gui.panels.pen3.queue import typed_value
from olfgui.gui.panels.pen3.session import LEFT_DEMO, RecordingSession
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.editable_table import CellEdit, EditableTable
from olfgui.gui.widgets.layout import label_for
from olfgui.gui.widgets.table import EXCEL_CSV_ENCODING
from olfgui.gui.workspace import Workspace
from olfgui.model.enose.health import RunSummary, run_warnings
from olfgui.model.enose.importing import ImportedRuns, import_runs, is_table, table_measurements
from olfgui.model.enose.runs import RUN_KINDS, TABLE_VALUES, Measurements, Run, TableValues
from olfgui.model.enose.storage import (
    run_ids_in,
    stored_runs,
    with_details,
    with_labels,
    with_values,
    without_runs,
)
from olfgui.model.errors import InputError
from olfgui.model.phrases import capitalized, counted
from olfgui.model.project import Project
from olfgui.report.enose import (
    import_sentence,
    measurements_sentence,
    run_title,
    runs_sentence,
    runs_table,
    write_readings,
)
from olfgui.report.headline import Headline

FIELDS = {
    "Sample": "sample",
    "No.": "replicate",
    "Kind": "kind",
    "Notes": "notes",
    "Operator": "operator",
}
EMPTY = (
    "Measure samples under Measure, or import WinMuster's .nos files or tables with a row for "
    "each reading or each sample. You can also drop files or a folder on this window."
)

READINGS_KINDS = {".csv": "CSV file", ".xlsx": "Excel workbook"}


def _table_import() -> TableImport[Measurements]:
    from olfgui.model.enose.tables import ENOSE_TABLE, read_table_runs  # pandas is slow to import

    return TableImport(ENOSE_TABLE, read_table_runs, measurements_sentence)


class RunsPage(Page[Project]):
    def __init__(self, workspace: Workspace, session: RecordingSession, importer: Importer) -> None:
        super().__init__()
        self.workspace, self.session = workspace, session
        self._runs: list[RunSummary] = []
        self._warnings: dict[str, list[str]] = {}
        self._importer = importer
        self._opened: list[Path] = []
        self._to_import: list[Path | Measurements] = []
        self._history = workspace.history
        self._import = Task(self, "Importing runs", self._on_imported)
        self._import.ended.connect(self._to_import.clear)
        self._exporter = Exporter(self, "Exporting readings")
        self._curves = Query[list[Run]](self, "")
        self._listed: Project | None = None
        workspace.changed.connect(self._follow_project)

        actions = {
            "&Import files…": (".nos files, tables, or zips of tables", self._ask_files),
            "Import a f&older…": ("All runs in a folder and below it", self._ask_folder),
            "E&xport readings…": (
                "Every reading of the rows shown, as CSV or for Excel",
                self._export,
            ),
            "&Judge again": ("Ask the models about the selected runs", self._judge),
            "&Delete": ("Remove the selected runs. Undo brings them back.", self._delete),
        }
        self.buttons = {t.replace("&", ""): button(t, *action) for t, action in actions.items()}
        for widget in self.buttons.values():
            self.controls.addWidget(widget)
        tip = "What the numbers in the tables of the selected runs are, or else of all runs"
        self.values = Choice(tip, {key: capitalized(text) for key, text in TABLE_VALUES.items()})
        self.values.chosen.connect(self._change_values)
        self._values_label = label_for("The tables' &values are", self.values)
        self.controls.addSpacing(10)
        self.controls.addWidget(self._values_label)
        self.controls.addWidget(self.values)
        self.controls.addStretch()

        self.table, self.curves = EditableTable(FIELDS, choices={"Kind": RUN_KINDS}), Curves()
        # Sharing the rows' selection, the header would ask about every selected cell as it paints.
        self.table.view.horizontalHeader().setSelectionModel(
            QItemSelectionModel(self.table.model, self)
        )
        self.table.edited.connect(self._on_edited)
        self.table.view.selectionModel().selectionChanged.connect(self.refresh_soon)
        split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        split.addWidget(self.table)
        split.addWidget(self.curves)
        split.setSizes([430, 570])
        self.body.addWidget(split)

    def present(self, project: Project) -> Headline:
        if project is not self._listed:
            self._list_runs(project)
        selected = self._selected()
        self.buttons["Export readings…"].setEnabled(bool(self._runs))
        for text in ("Judge again", "Delete"):
            self.buttons[text].setEnabled(bool(selected))
        self._show_values()
        if not self._runs:
            raise NoAnswer("This project has no runs yet.", EMPTY)
        drawn = selected[:MAX_RUNS] or self._runs[-1:]
        runs = self._curves.ask(tuple(drawn), lambda _: load_for_drawing(project, drawn))
        if runs and self.needs_drawing(runs):
            self.curves.show_runs(runs)
        shown = run_title(drawn[0]) if len(drawn) == 1 else f"{len(drawn)} of the selected runs"
        return Headline(
            runs_sentence(self._runs, self._warnings),
            f"The plots show {shown}. Select rows to compare them, and type to rename.",
            [self._curves.error, *(self._warnings[drawn[0].id] if len(drawn) == 1 else ())],
        )

    def report(self) -> Content | None:
        return report_of_day(self.workspace.project, next((run.id for run in self._selected()), ""))

    def open_file(self, path: Path) -> bool:
        if path.suffix.lower() == ".json":
            return False
        # Files that are dropped together come one by one.
        self._opened.append(path)
        QTimer.singleShot(0, self, self._import_opened)
        return True

    @Slot()
    def _import_opened(self) -> None:
        """A single table has its preview. Many files are a run each."""
        paths, self._opened = self._opened, []
        if len(paths) == 1 and is_table(paths[0]):
            self._importer.open_table(
                paths[0],
                _table_import,
                lambda table, _choices: self._start_import([table_measurements(table, paths[0])]),
            )
        elif paths:
            self._start_import(paths)

    def _start_import(self, sources: Sequence[Path | Measurements]) -> None:
        self._to_import += sources
        self._import.start(partial(import_runs, self.workspace.project, list(self._to_import)))

    def _selected(self) -> list[RunSummary]:
        rows = self.table.selected_rows().tolist()
        return [self._runs[row] for row in rows if row < len(self._runs)]

    def _list_runs(self, project: Project) -> None:
        before, self._runs, self._listed = len(self._runs), stored_runs(project), project
        self._warnings = run_warnings(self._runs)
        self.table.show_table(runs_table(project, self._runs, self._warnings))
        if len(self._runs) > before and not self._selected():
            self.table.view.scrollToBottom()  # To the run that the plots show.

    def _from_tables(self) -> list[RunSummary]:
        return [run for run in self._selected() or self._runs if run.table_values]

    def _show_values(self) -> None:
        kinds = {run.table_values for run in self._from_tables()}
        for widget in (self._values_label, self.values):
            widget.setVisible(bool(kinds))
        with QSignalBlocker(self.values):
            self.values.setCurrentIndex(-1)
        if len(kinds) == 1:
            self.values.set_value(kinds.pop())

    @Slot(object)
    def _change_values(self, values: TableValues) -> None:
        run_ids = [run.id for run in self._from_tables() if run.table_values != values]
        try:
            project = with_values(self.workspace.project, run_ids, values)
        except InputError as error:
            self.refuse(str(error))
            self.refresh_soon()
            return
        self.workspace.edit(project, "the change of the values")
        self.session.judge(run_ids)

    def _ask_files(self) -> None:
        for path in ask_run_files(self, "Import runs"):
            self.open_file(path)

    def _ask_folder(self) -> None:
        if folder := dialogs.ask_folder(self, "Import the runs in a folder"):
            self.open_file(folder)

    def _on_imported(self, imported: ImportedRuns) -> None:
        self._to_import.clear()
        left = bool(imported.records) and self.session.leave_demo()
        self.session.store(imported.records)
        if labels := imported.measurements.labels:
            self.workspace.edit(with_labels(self.workspace.project, labels), "the table's labels")
        self.session.judge(run_ids_in(imported.records))
        remarks = [*imported.errors, *imported.measurements.notes]
        self.tell(import_sentence(imported) + (f" {LEFT_DEMO}" if left else ""), remarks)

    @Slot()
    def _follow_project(self) -> None:
        if self.workspace.history is not self._history:
            self._history = self.workspace.history
            self._import.cancel()
            self._to_import.clear()

    def _export(self) -> None:
        if path := dialogs.ask_save_path(self, "Export readings", "Readings", READINGS_KINDS):
            runs = [self._runs[row] for row in self.table.model.rows]
            project = self.workspace.project
            write = partial(write_readings, path, project, runs, encoding=EXCEL_CSV_ENCODING)
            self._exporter.save(write, path)

    def _judge(self) -> None:
        self.session.judge((run.id for run in self._selected()), asked=True)

    def _delete(self) -> None:
        run_ids = [run.id for run in self._selected()]
        runs = counted(len(run_ids), "run")
        question = f"Delete {runs}? Undo can bring a run back until the project is closed."
        if dialogs.confirm(self, "Delete runs", question):
            self.workspace.edit(without_runs(self.workspace.project, run_ids), f"deleting {runs}")

    @Slot(list)
    def _on_edited(self, edits: list[CellEdit]) -> None:
        changes: dict[str, dict[str, object]] = {}
        try:
            for edit in edits:
                if edit.row < len(self._runs) and (edit.text or edit.column != "Sample"):
                    details = changes.setdefault(self._runs[edit.row].id, {})
                    details[FIELDS[edit.column]] = typed_value(edit)
        except InputError as error:
            self.refuse(str(error))
            return
        if changes:
            self.workspace.edit(with_details(self.workspace.project, changes), "editing runs")
