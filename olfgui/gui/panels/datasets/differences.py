"""Which products differ on what, and whether sessions or the serving order had a part."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.framework.views import Views
from olfgui.gui.panels.datasets.state import GRACE_MS, NOTHING_LEFT, DatasetQuery, DatasetState
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Bars
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.layout import column, label_for, splitter
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.data.corrections import names_on, with_excluded
from olfgui.model.data.dataset import Dataset
from olfgui.model.panel.differences import (
    ProductDifferences,
    control_sentences,
    differences_headline,
    product_label,
)
from olfgui.model.panel.serving import serving_effects, serving_sentences
from olfgui.model.panel.study_settings import STUDY_SETTINGS, study_differences
from olfgui.report import study
from olfgui.report.headline import Headline

SESSIONS = "Session and order"


def change_settings(workspace: Workspace, label: str, **changes: Any) -> None:
    """`label` completes "Undo …"."""
    settings = replace(STUDY_SETTINGS.load(workspace.project), **changes)
    workspace.edit(STUDY_SETTINGS.with_value(workspace.project, settings), label)


def pair_test_choice(workspace: Workspace) -> Choice:
    choice = Choice(
        "Tukey allows for the number of pairs. LSD finds more differences, and more false ones.",
        {"tukey": "Tukey", "lsd": "LSD"},
    )
    choice.setMinimumContentsLength(6)
    choice.chosen.connect(lambda test: change_settings(workspace, "the choice of test", test=test))
    return choice


class MeanBars(Bars):
    """One descriptor's means, the highest first, with standard errors and letters."""

    def __init__(self) -> None:
        super().__init__("Means")
        self._errors = pg.ErrorBarItem(x=np.zeros(0), y=np.zeros(0), pen=colors.VERMILION)
        self._letters: list[pg.TextItem] = []
        self.box.addItem(self._errors)

    def show_means(self, found: ProductDifferences, at: int) -> None:
        order = np.argsort(-found.means[:, at], kind="stable")
        unit, title = (100, "Ticked by (%)") if found.ticks else (1, "Mean")
        means, errors = (np.nan_to_num(unit * a[order, at]) for a in (found.means, found.errors))
        self.title = found.descriptors[at]
        key = Key(self.title, colors.SKY, "s")
        self.show_bars([found.products[row] for row in order], means, key, title, "Product")
        self.set_legend([key, Key("± standard error", colors.VERMILION, "line")])
        self._errors.setData(x=means, y=np.arange(len(order)), width=2 * errors, beam=0.25)
        for text in self._letters:
            self.box.removeItem(text)
        self._letters = []
        ends = np.maximum(means + errors, 0)
        for place, row in enumerate(order[:60]):
            text = pg.TextItem(found.letters[at][row], colors.GRAY, anchor=(0, 0.5))
            text.setPos(ends[place], place)
            self.box.addItem(text, ignoreBounds=True)
            self._letters.append(text)
        low = min((means - errors).min(), 0)
        self.box.setXRange(low, ends.max() + 0.12 * (ends.max() - low) or 1, padding=0)


@dataclass(frozen=True, eq=False)
class DifferencesState:
    dataset: Dataset
    found: ProductDifferences


class DifferencesPage(Page[DatasetState]):
    pages: Views[DifferencesState]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.query = Query[DifferencesState](self, "Comparing the products", grace_ms=GRACE_MS)
        self.descriptor = Choice("The descriptor to show")
        self.descriptor.setMinimumContentsLength(16)
        views = Views[DifferencesState](
            self.tools,
            ("Means and letters", "Every product on every descriptor", LettersView),
            ("Each product", "What each product is high and low in", SentencesView),
            (
                "One descriptor",
                "Means with errors, and the test of each pair",
                partial(DescriptorView, self.descriptor),
            ),
            ("Against the control", "How each product differs from one of them", ControlView),
            (SESSIONS, "Whether they changed the ratings", partial(ServingView, workspace)),
        )
        self.body.addWidget(self.add_pages(views))
        self.test = pair_test_choice(workspace)
        self.control = Choice("The product that the others are compared with")
        self.control.setMinimumContentsLength(16)
        self.control.chosen.connect(
            lambda name: change_settings(workspace, "the choice of control", control=name)
        )
        self.descriptor.chosen.connect(self.refresh_soon)
        self.tools.insertWidget(2, self.descriptor)
        for title, choice in (("Letters by", self.test), ("Control", self.control)):
            self.tools.addWidget(label_for(title, choice))
            self.tools.addWidget(choice)

    def present(self, state: DatasetState) -> Headline:
        dataset, settings = state.dataset, STUDY_SETTINGS.load(self._workspace.project)
        if not dataset.ratings.values.size:
            raise NoAnswer(NOTHING_LEFT)
        self.descriptor.setVisible(self.pages.title == "One descriptor")
        self.descriptor.set_options({name: name for name in dataset.ratings.descriptors})
        self.test.set_value(settings.test)
        self.control.set_options({None: "None"} | {n: n for n in dataset.ratings.samples.levels})
        self.control.set_value(settings.control_in(dataset))
        result = self.query.require(
            (dataset, settings.test, self.control.value),
            lambda progress: DifferencesState(
                dataset, study_differences(dataset, settings, progress)
            ),
            subject=dataset.as_read,
        )
        notes = study.study_notes(dataset, result.found)
        overall = Headline(differences_headline(result.found), warnings=notes)
        return overall.updated(self.pages.show_state(result))


class LettersView(Page[DifferencesState]):
    def __init__(self) -> None:
        self.table = TableView()
        super().__init__(self.table)

    def present(self, state: DifferencesState) -> Headline:
        if self.needs_drawing(state):
            table = study.letters_table(state.found, state.dataset.reference_profiles)
            self.table.show_table(table.of(state.dataset))
        return Headline(details=study.letters_guide(state.found))


class SentencesView(Page[DifferencesState]):
    def __init__(self) -> None:
        self.table = TableView(whole_rows=True)
        self.table.view.setWordWrap(True)
        super().__init__(self.table)

    def present(self, state: DifferencesState) -> Headline:
        if self.needs_drawing(state):
            self.table.view.verticalHeader().setDefaultSectionSize(
                (3 if state.found.control else 2) * self.fontMetrics().height() + 8
            )
            self.table.show_table(study.sentences_table(state.found).of(state.dataset))
        return Headline(
            details="High and low are significant differences from the average product."
        )


class DescriptorView(Page[DifferencesState]):
    def __init__(self, descriptor: Choice) -> None:
        self._descriptor = descriptor
        self.bars, self.means, self.pairs = MeanBars(), TableView(), TableView()
        tables = splitter(self.means, self.pairs, 0.5, vertical=True)
        super().__init__(splitter(self.bars, tables, 0.52))

    def present(self, state: DifferencesState) -> Headline:
        found = state.found
        at = found.descriptors.index(self._descriptor.value)
        if self.needs_drawing(state, at):
            self.bars.demo = state.dataset.source.demo
            self.bars.show_means(found, at)
            self.means.show_table(study.means_table(found, at).of(state.dataset))
            self.pairs.show_table(study.pairs_table(found, at).of(state.dataset))
        name, p = found.descriptors[at], found.p[at]
        if found.reasons[at]:
            return Headline(f"{name} cannot be tested.")
        verdict = "The products differ" if found.differing[at] else "No difference was found"
        level = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
        return Headline(f"{verdict} on {name} ({level}).", study.letters_guide(found))


class ControlView(Page[DifferencesState]):
    def __init__(self) -> None:
        self.table = TableView()
        super().__init__(self.table)

    def present(self, state: DifferencesState) -> Headline:
        found = state.found
        if found.control is None:
            raise NoAnswer(hint="Choose the control in the list at the top right.")
        if self.needs_drawing(state):
            self.table.show_table(study.control_table(found).of(state.dataset))
        count, others = int(found.differ_from_control.sum()), len(control_sentences(found))
        verb = "differs" if count == 1 else "differ"
        control = product_label(found.control)
        text = f"{count} of the {others} other products clearly {verb} from {control}."
        return Headline(text, study.control_guide(found))


class ServingView(Page[DifferencesState]):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.table = workspace, TableView()
        self.sessions = with_tooltip(QListWidget(), "Untick a session to leave it out in every tab")
        self._side = column(QLabel("Sessions"), self.sessions)
        super().__init__(splitter(self.table, self._side, 0.88))
        self.query = DatasetQuery(self, lambda data, own: serving_effects(data.ratings, own))
        self.sessions.itemChanged.connect(self._toggle)

    def present(self, state: DifferencesState) -> Headline:
        dataset = state.dataset
        _, effects = self.query.of(dataset)
        if self.needs_drawing(effects):
            self.table.show_table(study.serving_table(effects).of(dataset))
            self._list_sessions(dataset)
        found = zip(serving_sentences(effects), effects.all, strict=True)
        ranked = sorted(
            found, key=lambda pair: (not (pair[1] and pair[1].clear.any()), not pair[1])
        )
        first, *others = (sentence for sentence, _ in ranked if sentence)
        return Headline(first, " ".join(others))

    def _list_sessions(self, dataset: Dataset) -> None:
        names = names_on(dataset, "session")
        self._side.setVisible(len(names) > 1)
        with QSignalBlocker(self.sessions):
            self.sessions.clear()
            self.sessions.addItems(names)
            for row, name in enumerate(names):
                is_out = ("session", name) in dataset.edits.excluded
                state = Qt.CheckState.Unchecked if is_out else Qt.CheckState.Checked
                self.sessions.item(row).setCheckState(state)

    def _toggle(self, item: QListWidgetItem) -> None:
        dataset, name = self._workspace.dataset, item.text()
        assert dataset is not None
        is_out = item.checkState() == Qt.CheckState.Unchecked
        edits = with_excluded(dataset.edits, "session", [name], is_out)
        # With no comparison left, this list would go out of sight, and the way back with it.
        left = replace(dataset, edits=edits).ratings
        if min(len(left.samples.levels), len((left.assessors or left.samples).levels)) < 2:
            with QSignalBlocker(self.sessions):
                item.setCheckState(Qt.CheckState.Checked)
            self.refuse(f"Without session {name} there would be nothing to compare.")
        else:
            verb = "excluding" if is_out else "including"
            self._workspace.edit_dataset(edits, f"{verb} session {name}")
