"""The Papers page, given the data that the models learn from."""

from olfgui.gui.panels.prediction.engine import Engine
from olfgui.gui.panels.prediction.page import Page
from olfgui.gui.panels.prediction.research import ResearchPages
from olfgui.gui.reporting import Content
from olfgui.report.prediction import Said


class PapersPage(Page):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._shown_for: object = None
        self.studies = ResearchPages()
        self.studies.changed.connect(engine.updated)
        self.addWidget(self.studies)

    def present(self) -> Said:
        if (teachers := self.engine.teachers) is None:
            return self.blank(self.engine.waiting(False))
        teacher, spectral = teachers.of_structures, teachers.of_spectra
        # A study is not lost to a change of settings, or to another dataset being opened.
        if (data := (teacher.dataset, spectral.recipe.spectra)) != self._shown_for:
            self._shown_for = data
            self.studies.show_data(teacher.resolved, spectral.spectra or ())
        self.setCurrentIndex(1)
        return self.studies.said

    def report(self) -> Content | None:
        return self.studies.report()
