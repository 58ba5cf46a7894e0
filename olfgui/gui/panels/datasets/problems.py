"""The reader's problems, each with the means to settle it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from olfgui.gui.framework.page import Page
from olfgui.gui.panels.datasets.state import DatasetState
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label, with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.data import corrections
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.edits import Edits
from olfgui.model.data.problems import Problem
from olfgui.model.data.typed_cells import rating_on_scale
from olfgui.model.errors import InputError
from olfgui.model.panel.storage import with_accepted_problems
from olfgui.model.phrases import counted
from olfgui.report.datasets import problems_table
from olfgui.report.headline import Headline

COLUMN_WIDTHS_IN_LETTERS = (14, 23, 42)

Change = Callable[[Edits, Problem], Edits]


class ProblemsPage(Page[DatasetState]):
    """The buttons act on the current problem, and on all selected ones of its sort."""

    def __init__(self, workspace: Workspace) -> None:
        self.table, self.about = TableView(whole_rows=True), plain_label()
        self.refusal = MessageBar()
        super().__init__(self.table, self.about, self.refusal)
        self._workspace = workspace
        self._dataset: Dataset | None = None
        self._number = 0
        self._states: list[str] = []
        self.body.setStretch(0, 1)
        self.about.setMinimumHeight(2 * self.fontMetrics().lineSpacing())

        self.value = with_tooltip(QLineEdit(), "The rating that the cell should hold")
        self.value.setPlaceholderText("Right value")
        self.value.setMaximumWidth(self.fontMetrics().horizontalAdvance("0") * 14)
        self.value.returnPressed.connect(self._mend)
        self.spelling = Choice("The spelling that is right")
        self.spelling.setMinimumContentsLength(22)
        self.mend_button = button("Mend", "Use the typed value instead", self._mend)
        self.blank_button = button(
            "Leave the cell out",
            "Count it as not rated",
            partial(self._apply, "leaving out a cell", partial(corrections.with_cell, value=None)),
        )
        self.value_back_button = button(
            "Put the value back",
            "Let the file's value count, though it is off the scale",
            partial(self._apply, "putting back a value", self._with_value_put_back),
        )
        self.drop_button = button(
            "Leave the row out",
            "Use none of this row's ratings",
            partial(self._apply, "leaving out a row", partial(corrections.with_row, dropped=True)),
        )
        self.restore_button = button(
            "Put the row back", "Use this row's ratings after all", self._restore_row
        )
        self.merge_button = button(
            "Merge into this name",
            "Count all these spellings as the chosen one",
            partial(self._respell, "merging names", corrections.with_merge),
        )
        self.only_button = button(
            "Exclude the others",
            "Leave out the ratings under the other spellings",
            partial(self._respell, "excluding a spelling", corrections.with_only),
        )
        self.keep_button = button(
            "Keep as it is",
            "The file is right: change nothing, and stop counting this as open",
            partial(self._apply, "keeping it as it is", lambda edits, _: edits, accept=True),
        )
        self.back_button = button(
            "Take back",
            "Return to what the file says",
            partial(self._apply, "taking back a mend", corrections.taken_back),
        )
        tools = QHBoxLayout()
        tools.addStrut(self.mend_button.sizeHint().height())
        self._tools = list(self._offered(Problem("note", ""), "", Edits()))
        for widget in self._tools:
            tools.addWidget(widget)
        tools.addStretch()
        self.body.addLayout(tools)
        self.table.picked.connect(self._pick)
        self.table.view.selectionModel().selectionChanged.connect(self._offer_tools)

    def present(self, state: DatasetState) -> Headline:
        dataset, accepted = state.dataset, self._workspace.accepted_problems()
        if self.needs_drawing(state, accepted):
            self._list_problems(dataset, accepted, state.export_names)
        count = sum(problem.kind != "note" for problem in dataset.problems)
        if not count:
            notes = "The notes say what the reader decided." if dataset.problems else ""
            return Headline("No problems were found in this file.", notes)
        still_open = self._states.count(corrections.OPEN)
        return Headline(
            f"{counted(count, 'problem')} found in this file, {still_open or 'none'} still open.",
            "Choose a problem, then settle it below the list. Your file itself is never changed.",
        )

    def _list_problems(self, dataset: Dataset, accepted: frozenset[int], names: bool) -> None:
        is_new = self._dataset is None or self._dataset.problems is not dataset.problems
        self._dataset = dataset
        self._states = corrections.outcomes(dataset, accepted)
        if is_new:
            self._number = 0
            self.table.filter.clear()
        self.table.show_table(
            problems_table(dataset, accepted, names=True),
            problems_table(dataset, accepted, names=names),
        )
        if is_new:
            for place, letters in enumerate(COLUMN_WIDTHS_IN_LETTERS):
                width = letters * self.fontMetrics().horizontalAdvance("0")
                self.table.view.setColumnWidth(place, width)
            self.table.pick(0)
            self._pick(0)
        self._offer_tools()

    def _offered(self, problem: Problem, state: str, edits: Edits) -> dict[QWidget, bool]:
        """All the tools in their order, and whether each suits the problem."""
        dropped = problem.row in edits.dropped_rows
        is_cell = problem.row is not None and problem.column is not None and not dropped
        is_names, is_off_scale = problem.axis is not None, self._is_off_scale(problem)
        is_mended = state == corrections.KEPT or corrections.taken_back(edits, problem) != edits
        return {
            self.value: is_cell,
            self.mend_button: is_cell,
            self.blank_button: is_cell,
            self.value_back_button: is_cell and is_off_scale and state != "Put back",
            self.drop_button: problem.row is not None and not dropped,
            self.restore_button: dropped,
            self.spelling: is_names,
            self.merge_button: is_names,
            self.only_button: is_names,
            self.keep_button: state == corrections.OPEN
            and problem.kind != "bad cell"
            and not is_off_scale,
            self.back_button: is_mended and not dropped,
        }

    def _is_off_scale(self, problem: Problem) -> bool:
        dataset = self._dataset
        if dataset is None or problem.row is None or problem.column is None:
            return False
        scale = dataset.edits.scale_of(problem.column)
        return bool(scale and scale.excludes(dataset.as_read.values[problem.row, problem.column]))

    def _with_value_put_back(self, edits: Edits, problem: Problem) -> Edits:
        assert self._dataset and problem.row is not None and problem.column is not None
        if not self._is_off_scale(problem):
            return edits
        cell = (problem.row, problem.column)
        return corrections.with_value_put_back(replace(self._dataset, edits=edits), cell)

    def _chosen(self) -> list[int]:
        """The numbers of the problems to act on. The first is the one described."""
        problems = self._dataset.problems if self._dataset else ()
        numbers = [row for row in self.table.selected_rows().tolist() if row < len(problems)]
        numbers.sort(key=lambda number: number != self._number)
        if not numbers or problems[numbers[0]].axis:
            return numbers[:1]  # Each set of names needs its own choice of spelling.

        def sort_of(number: int) -> tuple[bool, bool]:
            return problems[number].row is None, problems[number].column is None

        return [number for number in numbers if sort_of(number) == sort_of(numbers[0])]

    @Slot(int)
    def _pick(self, number: int) -> None:
        self._number = number
        self.value.clear()
        self._offer_tools()

    @Slot()
    def _offer_tools(self) -> None:
        self.refusal.say("")
        chosen, dataset = self._chosen(), self._dataset
        if not (chosen and dataset):
            self.about.clear()
            for widget in self._tools:
                widget.hide()
            return
        problem = dataset.problems[chosen[0]]
        names = corrections.names_at(dataset.as_read, problem)
        facts = [f"{axis.capitalize()}: {name}." for axis, name in names.items()]
        if len(chosen) > 1:
            facts.append(f"The buttons act on {len(chosen)} selected problems.")
        self.about.setText(f"{problem}\n{'  '.join(facts)}")
        self.spelling.set_options({name: name for name in problem.names})
        for widget, suits in self._offered(problem, self._states[chosen[0]], dataset.edits).items():
            widget.setVisible(suits)

    @Slot()
    def _mend(self) -> None:
        assert self._dataset is not None
        column = self._dataset.problems[self._chosen()[0]].column
        assert column is not None
        try:
            value = rating_on_scale(self._dataset, column, self.value.text())
        except InputError as error:
            self.refusal.say(str(error), "error")
        else:
            self._apply("mending a cell", partial(corrections.with_cell, value=value))

    def _restore_row(self) -> None:
        assert self._dataset is not None
        # With its row back, a bad cell is a problem again, but a repeated row is settled.
        about_row = self._dataset.problems[self._chosen()[0]].column is None
        self._apply(
            "putting back a row", partial(corrections.with_row, dropped=False), accept=about_row
        )

    def _respell(self, label: str, change: Callable[[Edits, Problem, str], Edits]) -> None:
        self._apply(label, lambda edits, problem: change(edits, problem, self.spelling.value))

    def _apply(self, label: str, change: Change, *, accept: bool = False) -> None:
        project, dataset, chosen = self._workspace.project, self._workspace.dataset, self._chosen()
        assert dataset is not None and project.current is not None
        edits, before = dataset.edits, self._workspace.accepted_problems()
        for number in chosen:
            edits = change(edits, dataset.problems[number])
        if edits != dataset.edits:
            project = project.with_dataset(replace(dataset, edits=edits), project.current)
        accepted = before.union(chosen) if accept else before.difference(chosen)
        if accepted != before:
            project = with_accepted_problems(project, project.current or "", accepted)
        self._workspace.edit(project, label)
