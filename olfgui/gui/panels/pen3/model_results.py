"""The pages on a trained model, and the plots of its report."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QWidget

from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.panels.pen3.state import ModelState
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.plot import Key, Plot
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label
from olfgui.model.enose.models.diagnostics import (
    RunMap,
    SensorSearch,
    fold_weights,
    lda_map,
    legend_groups,
    pca_map,
    search_sensors,
)
from olfgui.model.enose.models.paper import PaperRow, paper_features, paper_pipeline
from olfgui.model.enose.models.study import EnoseStudy
from olfgui.model.enose.models.validation import EnoseScore
from olfgui.model.enose.verdicts import TrainingResult
from olfgui.model.stats.arrays import Floats
from olfgui.report.enose_models import (
    confusion_table,
    held_out_table,
    paper_table,
    scores_by_test,
    scores_table,
    sensors_table,
    smallest_set_sentence,
    weights_table,
)
from olfgui.report.headline import Headline

SYMBOLS = ("o", "s", "t1", "d", "t")
AGREEMENT, WEIGHTS, FEWER = "Predicted against the panel", "Coefficients per fold", "Fewer sensors"
PCA, LDA = "PCA map", "LDA map"


def draw_agreement(chart: Chart, study: EnoseStudy, score: EnoseScore) -> Chart:
    given, ends = study.y[score.rows], np.array([study.y.min(), study.y.max()])
    names = [study.runs[row].name for row in score.rows]
    series = [
        Series(Key("Perfect agreement", colors.GRAY, "dash"), ends, ends),
        Series(
            Key("Predicted, sample held out", colors.BLUE, "ring"), given, score.predictions, names
        ),
    ]
    chart.demo = study.simulated
    chart.show_series(series, f"{study.target.name}, labelled", f"{study.target.name}, predicted")
    return chart


def draw_map(chart: Chart, study: EnoseStudy, run_map: RunMap, *, by_day: bool = False) -> Chart:
    x, y = run_map.points.T
    styles = zip(cycle(colors.SERIES[:-1]), cycle(SYMBOLS))
    series = [
        Series(Key(name, *style), x[rows], y[rows], [study.runs[row].name for row in rows])
        for (name, rows), style in zip(legend_groups(study, by_day).items(), styles, strict=False)
    ]
    chart.demo = study.simulated
    chart.show_series(series, *run_map.axes)
    return chart


def draw_weights(plot: HeatMap, study: EnoseStudy, names: list[str], weights: Floats) -> HeatMap:
    largest = float(np.abs(np.nan_to_num(weights)).max()) or 1.0
    if len(study.target.classes) > 2:
        scale = Scale("Weight", 0, largest)
    else:
        scale = Scale("Coefficient", -largest, largest, colors.DIVERGING)
    plot.demo = study.simulated
    plot.set_axis_titles("Feature", "Fold")
    plot.show_matrix(weights, [str(fold + 1) for fold in range(len(weights))], names, scale)
    return plot


def draw_sensors(chart: Chart, study: EnoseStudy, search: SensorSearch) -> Chart:
    unit, title = (100, "Accuracy (%)") if study.target.classes else (1, "Mean error")
    counts = np.array([len(each.sensors) for each in search.sets], dtype=float)
    scores = unit * np.array([each.score.value for each in search.sets])
    names = [", ".join(study.sensors[at] for at in each.sensors) for each in search.sets]
    baseline = np.full(2, unit * search.smallest.score.baseline)
    best = [search.sets.index(search.smallest)]
    series = [
        Series(Key("Baseline", colors.GRAY, "dash"), counts[[0, -1]], baseline),
        Series(Key("", colors.BLUE, "line"), counts, scores, in_legend=False),
        Series(Key("Samples held out", colors.BLUE), counts, scores, names),
        Series(Key("Smallest set", colors.VERMILION, "ring"), counts[best], scores[best], size=16),
    ]
    chart.demo = study.simulated
    chart.item.getAxis("bottom").setTicks([[(count, f"{count:g}") for count in counts]])
    chart.show_series(series, "Number of sensors", title)
    return chart


def printed_plots(trained: TrainingResult, search: SensorSearch | None) -> Iterator[Plot]:
    """The plots of the report, made one at a time."""
    evaluation, study = trained.evaluation, trained.evaluation.study
    if not study.target.classes:
        yield draw_agreement(
            Chart(AGREEMENT), study, next(iter(scores_by_test(evaluation).values()))
        )
    yield draw_map(Chart(PCA), study, pca_map(study))
    if study.target.classes:
        yield draw_map(Chart(LDA), study, lda_map(study))
    yield draw_weights(HeatMap(WEIGHTS), study, *fold_weights(evaluation))
    if search:
        yield draw_sensors(Chart(FEWER), study, search)


FEATURES = (
    "S2M is the peak of sensor 2, F its final value, E its early value and A its average. "
    "An empty cell means that it was not used."
)


class ResultPage(Page[ModelState]):
    """Subclasses fill `body` and answer `draw`. It is empty while there is no model."""

    def __init__(self) -> None:
        self.caption = plain_label()
        super().__init__(self.caption)

    def present(self, state: ModelState) -> Headline:
        if state.trained is None:
            raise NoAnswer
        self.draw(state.trained)
        self.caption.setVisible(bool(self.caption.text()))
        return Headline()

    def draw(self, trained: TrainingResult) -> None:
        raise NotImplementedError

    def add_row(self, *parts: tuple[QWidget, int]) -> None:
        row = QHBoxLayout()
        for widget, share in parts:
            row.addWidget(widget, share)
        self.body.addLayout(row, 1)


class ScoresPage(ResultPage):
    def __init__(self) -> None:
        super().__init__()
        self.scores, self.confusion, self.runs = TableView(), TableView(), TableView()
        self.scores.setFixedHeight(9 * self.fontMetrics().height() + 4)
        self.chart = Chart(AGREEMENT)
        self._trained: TrainingResult | None = None
        self.test = Choice("The test whose answers are shown below")
        self.test.chosen.connect(self.refresh_soon)
        self.scores.tools.insertWidget(0, self.test, 1)
        self._chart_or_table = QStackedWidget()
        self._chart_or_table.addWidget(self.chart)
        self._chart_or_table.addWidget(self.confusion)
        self.body.addWidget(self.scores)
        self.add_row((self._chart_or_table, 3), (self.runs, 2))

    def draw(self, trained: TrainingResult) -> None:
        if trained is not self._trained:
            self._trained = trained
            self.test.set_options({name: name for name in scores_by_test(trained.evaluation)})
            self.test.set_value(next(iter(scores_by_test(trained.evaluation))))
        if not self.needs_drawing(trained, self.test.value):
            return
        evaluation, study, test = trained.evaluation, trained.evaluation.study, self.test.value
        self.scores.show_table(scores_table(evaluation))
        self.runs.show_table(held_out_table(evaluation, test))
        self._chart_or_table.setCurrentWidget(
            self.confusion if study.target.classes else self.chart
        )
        if study.target.classes:
            self.confusion.show_table(confusion_table(evaluation, test))
        else:
            draw_agreement(self.chart, study, scores_by_test(evaluation)[test])


class MapsPage(ResultPage):
    def __init__(self) -> None:
        super().__init__()
        self.pca, self.lda = Chart(PCA), Chart(LDA)
        tip = "If the days fall apart as the labels do, the model may be learning the day"
        self.by_day = Choice(tip, {False: "Color by label", True: "Color by day"})
        self.by_day.setMinimumContentsLength(13)
        self.by_day.chosen.connect(self.refresh_soon)
        self.pca.tools.insertWidget(1, self.by_day)
        self.add_row((self.pca, 1), (self.lda, 1))

    def draw(self, trained: TrainingResult) -> None:
        if not self.needs_drawing(trained, self.by_day.value):
            return
        study, caption = trained.evaluation.study, "Runs that lie close have like curves."
        draw_map(self.pca, study, pca_map(study), by_day=self.by_day.value)
        self.lda.setVisible(bool(study.target.classes))
        if study.target.classes:
            draw_map(self.lda, study, lda_map(study), by_day=self.by_day.value)
            caption += (
                " The PCA map, left, knows no labels. The LDA map is drawn to part these very "
                "runs, so it flatters."
            )
        self.caption.setText(caption)


class CoefficientsPage(ResultPage):
    def __init__(self) -> None:
        super().__init__()
        self.plot, self.table = HeatMap(WEIGHTS), TableView()
        self.body.addWidget(self.plot, 3)
        self.body.addWidget(self.table, 2)

    def draw(self, trained: TrainingResult) -> None:
        if not self.needs_drawing(trained):
            return
        evaluation = trained.evaluation
        names, weights = fold_weights(evaluation)
        draw_weights(self.plot, evaluation.study, names, weights)
        self.table.show_table(weights_table(evaluation, "default model", names, weights))
        self.caption.setText(f"A sound model has like weights in every fold. {FEATURES}")


class FewerSensorsPage(ResultPage):
    def __init__(self) -> None:
        super().__init__()
        self.chart, self.table = Chart(FEWER), TableView(whole_rows=True)
        self.query = Query[SensorSearch](self, "Trying fewer sensors", persistent=True)
        self.add_row((self.chart, 2), (self.table, 3))

    def draw(self, trained: TrainingResult) -> None:
        evaluation = trained.evaluation
        search = self.query.ask(trained, partial(search_sensors, evaluation))
        if search is None:
            raise NoAnswer(hint=self.query.error or "Trying fewer sensors…")
        if not self.needs_drawing(search):
            return
        self.caption.setText(smallest_set_sentence(evaluation, search))
        draw_sensors(self.chart, evaluation.study, search)
        self.table.show_table(sensors_table(evaluation, search))


class PaperPage(ResultPage):
    def __init__(self) -> None:
        super().__init__()
        self.table, self.plot = TableView(whole_rows=True), HeatMap(WEIGHTS)
        self._study: EnoseStudy | None = None
        self.table.picked.connect(self._draw_weights)
        self.query = Query[list[PaperRow]](self, "Running the paper's pipeline", persistent=True)
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self.plot, 1)

    def draw(self, trained: TrainingResult) -> None:
        evaluation = trained.evaluation
        rows = self.query.ask(trained, partial(paper_pipeline, evaluation.study, trained.labels))
        if rows is None:
            raise NoAnswer(hint=self.query.error or "Running the paper's pipeline…")
        if not self.needs_drawing(rows):
            return
        self._study = evaluation.study
        table = paper_table(evaluation, rows)
        self.caption.setText(
            f"{table.title}, on these runs: five outer and four inner folds. Pick a model to see "
            "its coefficients."
        )
        self.table.show_table(table)
        self.table.pick(2)  # The lasso or the L1 logistic regression, on all features.
        self._draw_weights(2)

    def _draw_weights(self, row: int) -> None:
        if self._study and self.query.result:
            study, model = self._study, self.query.result[row]
            self.plot.title = f"{WEIGHTS}: {model.name}"
            draw_weights(self.plot, study, paper_features(study).feature_names, model.weights)
