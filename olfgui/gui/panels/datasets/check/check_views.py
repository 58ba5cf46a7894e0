"""The views of the panel check, and the ways from one to another."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal

from olfgui.gui.panels.datasets.check.assessors import AssessorsView
from olfgui.gui.panels.datasets.check.differences import DifferencesView
from olfgui.gui.panels.datasets.check.profiles import ProfileView
from olfgui.gui.panels.datasets.check.results import CheckResults
from olfgui.gui.panels.datasets.check.tucker import TuckerView
from olfgui.gui.panels.datasets.check.view import Scene, View
from olfgui.gui.panels.datasets.page import Answer
from olfgui.gui.widgets.pages import Pages
from olfgui.model.panel import headline
from olfgui.report.privacy import assessor_labels

PROFILE_PLOT = "Profile plot"
VIEWS: list[tuple[str, str, Callable[[], View]]] = [
    ("Assessors", "Who needs training on what", AssessorsView),
    ("Descriptors", "On which descriptors the products differ", DifferencesView),
    (PROFILE_PLOT, "Each assessor's ratings of one descriptor beside the panel's", ProfileView),
    ("Tucker-1", "Which assessors use a descriptor in the same way", TuckerView),
]


class CheckViews(Pages[View]):
    answer_changed = Signal(Answer)
    exclusion_requested = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self._scene: Scene | None = None
        for title, tip, kind in VIEWS:
            self.add(title, tip, partial(self._build, kind))
        self.turned.connect(lambda: self.answer_changed.emit(self._present_current()))

    def present(self, results: CheckResults, export_names: bool) -> Answer:
        check, dataset, before = results.check, results.dataset, self._scene
        descriptor, assessor = check.descriptors[0], None
        if before and before.descriptor in check.descriptors:
            descriptor = before.descriptor
            assessor = before.assessor if before.assessor in check.assessors else None
        elif check.findings:
            descriptor, assessor = check.findings[0].descriptors[0], check.findings[0].assessor
        on_screen = assessor_labels(dataset, names=True)
        in_exports = assessor_labels(dataset, names=export_names)
        self._scene = Scene(results, on_screen, in_exports, descriptor, assessor)
        return self._present_current()

    def _present_current(self) -> Answer:
        assert self._scene
        self.current.present(self._scene)
        return Answer(
            headline(self._scene.results.check, self._scene.on_screen), self.current.guide
        )

    def _build(self, kind: Callable[[], View]) -> View:
        view = kind()
        view.profile_requested.connect(self._show_profile)
        view.exclusion_requested.connect(partial(self.exclusion_requested.emit, "assessor"))
        return view

    def _show_profile(self, descriptor: str, assessor: str | None) -> None:
        assert self._scene
        self._scene.descriptor, self._scene.assessor = descriptor, assessor
        self.turn_to(PROFILE_PLOT)
