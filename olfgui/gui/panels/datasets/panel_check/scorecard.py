"""The scorecard, above the chosen assessor's own ratings."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer

from olfgui.gui.framework.page import Page
from olfgui.gui.panels.datasets.panel_check.state import EXCLUDE_TIP, CheckState, Focus, Labels
from olfgui.gui.reporting import Reporter
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.controls import Choice, button
from olfgui.gui.widgets.labels import NameAxis
from olfgui.gui.widgets.layout import column, label_for, row, splitter
from olfgui.gui.widgets.plot import Key
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label
from olfgui.model.data.dataset import Dataset
from olfgui.model.data.ratings import Ratings
from olfgui.model.panel import AssessorScore, caveats, scorecard
from olfgui.model.panel.sentences import called
from olfgui.report.headline import Headline
from olfgui.report.privacy import assessor_codes
from olfgui.report.scorecard import feedback_report, scorecard_table, verdict_sentence

TIER_COLORS = {"good": colors.BLUE, "watch": colors.YELLOW, "train": colors.VERMILION}
GUIDE = "Click a row to see the ratings behind it. In brackets is the pseudonym that exports use."


class ReplicatesPlot(Chart):
    """Every rating that one assessor gave on one descriptor, beside the panel's means."""

    def __init__(self) -> None:
        super().__init__("Ratings")
        self._axis = NameAxis("bottom")
        self.item.setAxisItems({"bottom": self._axis})

    def show_ratings(
        self, dataset: Dataset, assessor: str, descriptor: str, labels: Labels
    ) -> None:
        ratings, at = dataset.ratings, dataset.ratings.descriptors.index(descriptor)
        assert ratings.assessors is not None
        means = dataset.profiles.values[:, at]
        order = np.argsort(means, kind="stable")
        rows = np.flatnonzero(
            (ratings.assessors.codes == ratings.assessors.levels.index(assessor))
            & np.isfinite(ratings.values[:, at])
        )
        products = ratings.samples.codes[rows]
        x = order.argsort()[products].astype(float)
        notes = []
        if (
            replicates := ratings.replicates
        ):  # Side by side, as equal ratings would hide each other.
            x += 0.3 * ((replicates.codes[rows] + 0.5) / len(replicates.levels) - 0.5)
            notes = [f"Replicate {replicates.levels[code]}" for code in replicates.codes[rows]]
        names, who = ratings.samples.levels, called(assessor, labels)
        places = np.arange(len(order), dtype=np.float64)
        panel = Series(Key("Panel", colors.BLUE, "line"), places, means[order])
        own = Series(
            Key(f"{who}, each replicate", colors.VERMILION),
            x,
            ratings.values[rows, at],
            [names[code] for code in products],
            notes,
        )
        self.title = f"Ratings of {descriptor}"
        self._axis.set_names([names[code] for code in order])
        self.show_series(
            [panel, own], "Product, from the panel's lowest to its highest", descriptor
        )


class ScorecardPage(Page[CheckState]):
    def __init__(self, focus: Focus) -> None:
        self.table, self.plot = TableView(whole_rows=True), ReplicatesPlot()
        self.table.model.swatches = TIER_COLORS
        self.verdict = plain_label()
        # Selecting it would take a name to the clipboard.
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.descriptor = Choice(
            "The descriptor whose ratings are shown. It starts at the weakest."
        )
        self.descriptor.setMinimumContentsLength(18)
        self.feedback_button = button(
            "Feedback sheet…",
            "Save a PDF to hand to this assessor. It has their name, and nobody else's.",
            self._save_feedback,
        )
        self.exclude_button = button(
            "Exclude", EXCLUDE_TIP, lambda: focus.exclusion_requested.emit(self.score.assessor)
        )
        evidence = row(
            self.plot,
            side := column(
                self.verdict,
                row(label_for("Descriptor", self.descriptor), self.descriptor),
                row(self.feedback_button, self.exclude_button),
            ),
        )
        side.setFixedWidth(side.fontMetrics().horizontalAdvance("0") * 40)
        super().__init__(splitter(self.table, evidence, 0.52, vertical=True))
        self._reporter = Reporter(self)
        self._as_read: Ratings | None = None
        self.table.picked.connect(self._pick)
        self.descriptor.chosen.connect(self._draw)

    def present(self, state: CheckState) -> Headline:
        if self.needs_drawing(state):
            same_study = state.dataset.as_read is self._as_read
            chosen = self.score.assessor if same_study else None
            self._state, self._as_read = state, state.dataset.as_read
            self._scores = scorecard(state.check)
            codes = assessor_codes(state.dataset)
            both = {name: f"{name} ({code})" for name, code in codes.items()}
            self.table.show_table(
                *(
                    scorecard_table(state.check, labels).of(state.dataset)
                    for labels in (both, state.in_exports)
                )
            )
            self.descriptor.set_options({name: name for name in state.check.descriptors})
            names = [each.assessor for each in self._scores]
            at = names.index(chosen) if chosen in names else len(names) - 1
            self.table.pick(at)
            view = self.table.view
            view.resizeColumnToContents(2)  # Each verdict has a swatch.
            # The table may get its size only now.
            QTimer.singleShot(0, view, lambda: view.scrollTo(view.currentIndex()))
            self._pick(at)
            self._details = " ".join([GUIDE, *caveats(state.check, state.on_screen)])
        return Headline(details=self._details)

    def _pick(self, at: int) -> None:
        self.score: AssessorScore = self._scores[at]
        self.verdict.setText(verdict_sentence(self.score, self._state.on_screen))
        self.descriptor.set_value(self.score.weakest)
        self._draw()

    def _draw(self) -> None:
        shown = self._state.dataset, self.score.assessor, self.descriptor.value
        self._state.show_plot(self.plot, partial(self.plot.show_ratings, *shown))

    def _save_feedback(self) -> None:
        state, score = self._state, self.score

        def plots() -> Iterator[ReplicatesPlot]:
            plot = ReplicatesPlot()
            plot.demo = state.dataset.source.demo
            plot.show_ratings(state.dataset, score.assessor, score.weakest, state.on_screen)
            yield plot

        report = feedback_report(state.dataset, state.check, score, state.on_screen)
        self._reporter.save((report, plots()))
