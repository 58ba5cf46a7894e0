"""The linear model's view. Its controls and its headline are shown by the tab that holds it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QTimer, Signal, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from olfgui.gui.answer import Answer
from olfgui.gui.panels.mixture.linear.controls import Controls
from olfgui.gui.panels.mixture.linear.figures import Coefficients, Figure, Map, Residuals
from olfgui.gui.panels.mixture.lines import NOT_FOOD
from olfgui.gui.reporting import Content, DeferredReport
from olfgui.gui.widgets.messages import MessageBar
from olfgui.gui.widgets.pages import Pages
from olfgui.gui.widgets.text import plain_label
from olfgui.gui.workspace import Workspace
from olfgui.model.mixture import storage
from olfgui.model.mixture.linear.study import (
    DICTIONARIES,
    PALETTE_DICTIONARY,
    SAMPLE_DICTIONARY,
    LinearModelInputs,
    LinearModelSettings,
)
from olfgui.report import mixture_linear
from olfgui.report.table import DEMO_MARK

if TYPE_CHECKING:
    from olfgui.gui.panels.mixture.panel import MixturePanel
    from olfgui.model.mixture.linear.study import LinearStudy


FIGURES = {
    "Coefficients": ("How much of each material is added", Coefficients),
    "Residuals": ("What is left of the odor", Residuals),
    "Map": ("The dictionary on its first two principal components", Map),
}


class LinearModelView(QWidget):
    answered = Signal(str)

    def __init__(self, workspace: Workspace, panel: MixturePanel) -> None:
        super().__init__()
        self._workspace, self._desk = workspace, panel.desk
        self._sources: LinearModelInputs | None = None
        self.study: LinearStudy | None = None
        """The one shown. It stays while the next is worked out, so that a slider does not blink."""
        self._answer = Answer(self, "Solving the linear model", self._show)
        self.controls = Controls()
        self.details, self.notes, self.hint = plain_label(), MessageBar(), plain_label()
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(60)
        self.pages: Pages[Figure] = Pages()
        for title, (tip, build) in FIGURES.items():
            self.pages.add(title, tip, build)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        for part, stretch in ((self.details, 0), (self.notes, 0), (self.hint, 1), (self.pages, 1)):
            column.addWidget(part, stretch)

        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.refresh)
        for signal in (workspace.changed, self._desk.updated):
            signal.connect(self._soon.start)
        self.controls.changed.connect(self._change)
        self.pages.turned.connect(self._draw)

    @property
    def settings(self) -> LinearModelSettings:
        return storage.load_linear_settings(self._workspace.project)

    @property
    def _in_effect(self) -> LinearModelSettings:
        """Until there is a palette, the samples stand in for it."""
        settings = self.settings
        lacking = (
            settings.dictionary == PALETTE_DICTIONARY and not self._desk.shelf.palette.materials
        )
        return replace(settings, dictionary=SAMPLE_DICTIONARY) if lacking else settings

    def report(self) -> Content | None:
        if (study := self._answer.result) is None:
            return None

        def plot(title: str) -> Any:
            figure = self.pages.page(title)
            figure.show_study(study)
            return figure.plot

        report = DeferredReport("Linear model", partial(mixture_linear.report, study))
        return report, map(plot, FIGURES)

    def open_file(self, path: Path) -> bool:
        """Palettes and foods are opened by the tab."""
        return False

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        super().showEvent(event)

    @Slot()
    def refresh(self) -> None:
        if not self.isVisible():
            return
        settings, desk, datasets = self._in_effect, self._desk, self._workspace.project.datasets
        self.controls.show_settings(
            settings, DICTIONARIES | {k: d.name for k, d in datasets.items()}
        )
        if desk.bench is None:
            self._rest("Working…", "The first time, learning how materials smell takes a while.")
            return
        given = desk.bench, desk.compositions, desk.shelf.unticked
        if self._sources is None or not self._sources.is_for(*given):
            self._sources = LinearModelInputs(*given)
            self.controls.offer(self._sources.odors)
        if not settings.odors:
            self._rest("Add an odor.", "On the left, add a food, a sample or a material.")
        elif settings.problem == "filter" and not settings.target:
            self._rest("Choose a target.", "On the left, choose what the air should smell of.")
        else:
            question = settings, datasets.get(settings.source)
            work = partial(self._sources.studies, *question, self.study)
            self._answer.ask((self._sources, *question), work)
            self._show(self._answer.result)

    def _rest(self, headline: str, hint: str) -> None:
        self._answer.forget()
        if self._desk.obstacle:
            headline, hint = "The materials' smells are not worked out.", self._desk.obstacle
        self._say(None, headline, hint)

    def _show(self, study: LinearStudy | None) -> None:
        if study is not None:
            self._say(study, mixture_linear.headline(study), "")
        elif self._answer.obstacle:
            self._say(None, "There is no answer yet.", self._answer.obstacle)
        elif not (self.study and self.study.is_like(self._in_effect, self.study.dictionary)):
            self._say(None, "Working…", "")

    def _say(self, study: LinearStudy | None, headline: str, hint: str) -> None:
        self.study = study
        self.details.setText(mixture_linear.details(study) if study else "")
        notes = [f"{DEMO_MARK}."] * study.demo + list(study.notes) if study else []
        if study and self.settings.problem in ("compounds", "ingredients"):
            notes.insert(0, NOT_FOOD)
        self.notes.say(" ".join(notes), "warning")
        self.hint.setText(hint)
        self.hint.setVisible(study is None)
        self.pages.setVisible(study is not None)
        self._draw()
        self.answered.emit(headline)

    @Slot()
    def _draw(self) -> None:
        if self.study:
            self.pages.current.show_study(self.study)

    @Slot(str, object)
    def _change(self, name: str, value: Any) -> None:
        settings = replace(self.settings, **{name: value})
        project = storage.with_linear_settings(self._workspace.project, settings)
        dragged = name in ("sparsity", "lingering")
        self._workspace.edit(
            project, "the linear model's setting", ("linear model", name) if dragged else None
        )
