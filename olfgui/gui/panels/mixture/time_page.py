"""The open formula on a blotter: its top, heart and base, and its smell over time."""

from functools import partial

import numpy as np

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.panels.mixture.controls import FormulaChoice
from olfgui.gui.panels.mixture.state import MixtureEditor, MixtureState
from olfgui.gui.panels.mixture.widgets import titled
from olfgui.gui.reporting import Content
from olfgui.gui.widgets import colors, layout
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import shortened
from olfgui.model.mixture.evaporation import MOMENTS, TIMES, Tier, Timeline, evaporate
from olfgui.model.stats.arrays import Floats
from olfgui.report import timeline as report
from olfgui.report.document import Report
from olfgui.report.headline import Headline
from olfgui.report.mixture import about, is_demo_formula

TIERS, MATERIALS, WORDS = "Top, heart and base", "Leading materials", "Leading odor words"
TIER_COLORS = {Tier.TOP: colors.ORANGE, Tier.HEART: colors.PURPLE, Tier.BASE: colors.BLUE}
MOST_CURVES = 7


class TimePage(Page[MixtureState]):
    def __init__(self, editor: MixtureEditor) -> None:
        super().__init__()
        self._editor = editor
        self._query = Query[Timeline](self, "Evaporating the formula", grace_ms=300)
        self._report: Report | None = None
        self.formula = FormulaChoice(editor)
        self.curves = Choice("What the curves show", {x: x for x in (TIERS, MATERIALS, WORDS)})
        self.curves.chosen.connect(self.refresh_soon)
        self.controls.addWidget(
            layout.column(titled("Formula", self.formula), titled("Curves", self.curves))
        )
        self.plot = Chart("Smell over time")
        self.plot.set_log_axes(x=True)
        ticks = [
            (np.log10(hours), label) for label, hours in MOMENTS.items() if hours not in (8, 72)
        ]
        self.plot.item.getAxis("bottom").setTicks([ticks])
        self.plot.box.setDefaultPadding(0.06)  # Room for the last tick's label.
        self.plot.box.setLimits(yMin=-2)
        self.pyramid, self.moments = TableView(), TableView()
        self.pyramid.model.swatches = {tier.value: color for tier, color in TIER_COLORS.items()}
        upper = layout.splitter(self.plot, self.pyramid, 0.5)
        self.body.addWidget(layout.splitter(upper, self.moments, 0.56, vertical=True))

    def present(self, state: MixtureState) -> Headline:
        self._report = None
        self.formula.present()
        saved, bench = self._editor.open_formula, state.bench
        if saved is None or not saved.formula.grams:
            raise NoAnswer("There is no formula with amounts yet.", "Make one on the Formula page.")
        if bench is None:
            raise state.no_answer()
        formula = saved.formula
        course = self._query.require(
            (bench, formula), partial(evaporate, bench, formula), subject=self._editor.open_key
        )
        headline = report.timeline_answer(formula.name, course)
        if not course.moments:
            raise NoAnswer(headline)
        self.plot.demo = demo = is_demo_formula(bench, formula)
        moments, pyramid = report.timeline_tables(course, demo)
        if self.needs_drawing(course, self.curves.value):
            self.moments.show_table(moments)
            self.pyramid.show_table(pyramid)
            series = _series(course, self.curves.value)
            self.plot.show_series(series, "Time on a blotter", "Predicted strength, % of the start")
        paragraphs = headline.warning_text, headline.details
        title = f"{formula.name} over time"
        self._report = Report(title, headline.text, paragraphs, [moments, pyramid], about(bench))
        return headline

    def report(self) -> Content | None:
        return (self._report, [self.plot]) if self._report else None


def _series(course: Timeline, curves: str) -> list[Series]:
    def line(name: str, color: str, shares: Floats) -> Series:
        return Series(Key(name, color, "line"), TIMES, 100 * course.strengths * shares)

    if curves == TIERS:
        whole = Series(Key("whole formula", colors.GRAY, "dash"), TIMES, 100 * course.strengths)
        return [whole, *(line(t.value, TIER_COLORS[t], course.tier_shares(t)) for t in Tier)]
    names, shares = (
        (course.words, course.word_shares)
        if curves == WORDS
        else (tuple(each.name for each in course.materials), course.shares)
    )
    # By their part of the smell at any time, so that the drydown has its curves too.
    leading = np.argsort(-shares.max(axis=0), kind="stable")[:MOST_CURVES]
    colored = zip(leading.tolist(), colors.SERIES, strict=False)
    return [line(shortened(names[at]), color, shares[:, at]) for at, color in colored]
