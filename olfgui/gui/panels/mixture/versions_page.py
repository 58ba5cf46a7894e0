"""Two versions side by side, of one formula or of two."""

from dataclasses import replace

import numpy as np

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.panels.mixture.controls import FormulaChoice, ask_version
from olfgui.gui.panels.mixture.smell_view import SmellView
from olfgui.gui.panels.mixture.state import FORMULA_PAGE, MixtureEditor, MixtureState
from olfgui.gui.panels.mixture.widgets import CompactTable, titled
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import layout
from olfgui.gui.widgets.controls import Choice, button
from olfgui.model import mixture
from olfgui.model.data.catalogue import catalogue
from olfgui.model.mixture import BenchModel, Formula
from olfgui.model.mixture.character import character
from olfgui.model.mixture.difference import LearnedDifferenceModel
from olfgui.model.mixture.formula import changed_count
from olfgui.model.mixture.public_mixtures import difference_model
from olfgui.model.mixture.weighing import try_rounding
from olfgui.model.phrases import counted, listed
from olfgui.report import mixture as report
from olfgui.report.document import Report
from olfgui.report.headline import Headline
from olfgui.report.smell import change_sentence, rated_difference_sentence, telling_apart_sentence

EMPTY = "Save a version on the left, then change the formula. Two formulas can be compared too."
UNKNOWN = "The comparison leaves out {}, whose smell is unknown."
NOW = 0
"""In the place of a version's number."""


class VersionsPage(Page[MixtureState]):
    def __init__(self, editor: MixtureEditor) -> None:
        super().__init__()
        self._editor = editor
        self._versions: dict[tuple[str, int], Formula] = {}
        self._report: Report | None = None
        self._defaults_for: object = None
        self.formula = FormulaChoice(editor)
        self.save_button = button(
            "Save a version…", "Keep the formula as it is now", lambda: ask_version(editor, self)
        )
        self.first = Choice("The version to compare with")
        self.second = Choice("The version whose changes are shown")
        for choice in (self.first, self.second):
            choice.chosen.connect(self.refresh_soon)
        self.restore_button = button(
            "Go back to the first", "The formula as it is now is kept as a version", self._restore
        )
        self.controls.addWidget(layout.column(titled("Formula", self.formula), self.save_button))
        self.controls.addWidget(layout.heading("Compare"))
        self.controls.addWidget(
            layout.column(titled("First", self.first), titled("Second", self.second))
        )
        self.controls.addWidget(self.restore_button)
        self._rated_pairs = Query[list[LearnedDifferenceModel]](self, "Learning from rated pairs")
        self.table, self.smell = (
            CompactTable(()),
            SmellView(self, "Predicted smell of two versions"),
        )
        self.plot = self.smell.plot
        self.body.addWidget(layout.splitter(self.table, self.smell, 0.50))

    def present(self, state: MixtureState) -> Headline:
        editor = self._editor
        self.formula.present()
        self.save_button.setEnabled(editor.open_formula is not None)
        self._offer_versions()
        self._report, bench = None, state.bench
        key, number = self.first.value or ("", NOW)
        self.restore_button.setEnabled(key == editor.open_key and number != NOW)
        if len(self._versions) < 2:
            raise NoAnswer("There is nothing to compare yet.", EMPTY)
        if bench is None:
            raise state.no_answer()
        first, second = (
            try_rounding(bench, self._versions[choice.value], editor.settings.step)[0].formula
            for choice in (self.first, self.second)
        )
        found = mixture.compare(bench, first, second)
        self.plot.demo = demo = report.is_demo_formula(bench, first) or report.is_demo_formula(
            bench, second
        )
        table = replace(report.comparison_table(found), demo=demo)
        self.table.show_table(table)
        about_plot = self.smell.show_formulas(bench, [first, second])
        changed = changed_count(found.first_percent, found.second_percent)
        headline = (
            f"{second.name} differs from {first.name} in {counted(changed, 'material')}. "
            + telling_apart_sentence(found.distance)
        ).strip()
        details = [change_sentence(character(bench, first), character(bench, second))]
        details += [
            f"{title}: {report.formula_sentence(weighing, bench.palette.currency)}"
            for title, weighing in (("First", found.first), ("Second", found.second))
        ]
        if about_plot:
            details += [about_plot, self._rated_difference(bench, first, second)]
        details = list(filter(None, details))
        unknown = dict.fromkeys((*found.first.unknown_smell, *found.second.unknown_smell))
        warnings = [UNKNOWN.format(listed(list(unknown)))] if unknown else []
        paragraphs = [*warnings, *details]
        self._report = Report("Two versions", headline, paragraphs, [table], report.about(bench))
        return Headline(headline, " ".join(details), warnings)

    def _rated_difference(self, bench: BenchModel, first: Formula, second: Formula) -> str:
        # In a list, since a Query's None means that the work goes on.
        found = self._rated_pairs.ask(
            (bench.model, catalogue()["pommix"].at_hand()),
            lambda _: list(filter(None, [difference_model(bench.model)])),
        )
        mixtures = [bench.odorants(first), bench.odorants(second)]
        if not found or not all(each.keys for each in mixtures):
            return ""
        return rated_difference_sentence(*found[0].predict(mixtures, np.array([[0, 1], [0, 0]])))

    def report(self) -> Content | None:
        return (self._report, [self.plot]) if self._report else None

    def _offer_versions(self) -> None:
        editor = self._editor
        self._versions, labels = {}, {}
        for key, saved in sorted(
            editor.formulas.items(), key=lambda item: item[0] != editor.open_key
        ):
            versions = saved.versions
            self._versions[key, NOW] = versions.current
            labels[key, NOW] = f"{versions.current.name}, now"
            for number, version in reversed(list(enumerate(versions.saved, 1))):
                name = versions.labels[number - 1]
                self._versions[key, number] = replace(version, name=name)
                labels[key, number] = f"v{number} {version.note} – {version.name}"
        for choice in (self.first, self.second):
            choice.set_options(labels)
        if self._defaults_for != self._versions and len(labels) > 1:
            now, *others = labels
            lines_now = self._versions[now].lines
            differing = (each for each in others if self._versions[each].lines != lines_now)
            self.second.set_value(now)
            self.first.set_value(next(differing, others[0]))
        self._defaults_for = self._versions

    def _restore(self) -> None:
        editor = self._editor
        assert editor.open_formula is not None
        restored = replace(self._versions[self.first.value], note="")
        editor.store_formula(
            editor.open_formula.followed_by(restored, "Before going back"),
            "going back to a version",
        )
        editor.page_requested.emit(FORMULA_PAGE)
