"""The views of a trained model."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from olfgui.gui.answer import Answer
from olfgui.gui.panels.pen3.models import plots
from olfgui.gui.panels.pen3.models.work import Trained
from olfgui.gui.widgets.charts import Chart
from olfgui.gui.widgets.controls import Choice
from olfgui.gui.widgets.heat_map import HeatMap
from olfgui.gui.widgets.table import TableView
from olfgui.gui.widgets.text import plain_label
from olfgui.model.enose.models.paper import paper_features, paper_pipeline
from olfgui.model.enose.models.sensors import search_sensors
from olfgui.model.enose.models.views import fold_weights
from olfgui.report import enose_model_tables as tables
from olfgui.report.enose_models import smallest_set_sentence

FEATURES = (
    "S2M is the peak of sensor 2, F its final value, E its early value and A its average. "
    "An empty cell means that it was not used."
)


class ResultView(QWidget):
    """Subclasses fill `column` and answer `draw`. It is empty while there is no model."""

    def __init__(self) -> None:
        super().__init__()
        self.trained: Trained | None = None
        self.caption, self._body = plain_label(), QWidget()
        self.column = QVBoxLayout(self._body)
        self.column.setContentsMargins(0, 0, 0, 0)
        outer = QVBoxLayout(self)
        outer.setContentsMargins(2, 2, 2, 0)
        outer.addWidget(self.caption)
        outer.addWidget(self._body, 1)
        outer.addStretch()

    def show_trained(self, trained: Trained | None) -> None:
        if trained is not self.trained or trained is None:
            self.trained = trained
            self.redraw()

    def redraw(self, *_: object) -> None:
        self.caption.setText("")
        self._body.setVisible(self.trained is not None and self.draw(self.trained))
        self.caption.setVisible(bool(self.caption.text()))

    def draw(self, trained: Trained) -> bool:
        """Whether there is anything to show."""
        raise NotImplementedError

    def add_row(self, *parts: tuple[QWidget, int]) -> None:
        row = QHBoxLayout()
        for widget, share in parts:
            row.addWidget(widget, share)
        self.column.addLayout(row, 1)


class ScoresView(ResultView):
    def __init__(self) -> None:
        super().__init__()
        self.scores, self.confusion, self.runs = TableView(), TableView(), TableView()
        self.scores.setFixedHeight(9 * self.fontMetrics().height() + 4)
        self.chart = Chart(plots.AGREEMENT)
        self.test = Choice("The test whose answers are shown below")
        self.test.chosen.connect(self.redraw)
        self.scores.tools.insertWidget(0, self.test, 1)
        self._picture = QStackedWidget()
        self._picture.addWidget(self.chart)
        self._picture.addWidget(self.confusion)
        self.column.addWidget(self.scores)
        self.add_row((self._picture, 3), (self.runs, 2))

    def show_trained(self, trained: Trained | None) -> None:
        if trained and trained is not self.trained:
            self.test.set_options({name: name for name in tables.tests_of(trained.evaluation)})
            self.test.set_value(next(iter(tables.tests_of(trained.evaluation))))
        super().show_trained(trained)

    def draw(self, trained: Trained) -> bool:
        evaluation, study, test = trained.evaluation, trained.evaluation.study, self.test.value
        self.scores.show_table(tables.scores_table(evaluation))
        self.runs.show_table(tables.held_out_table(evaluation, test))
        self._picture.setCurrentWidget(self.confusion if study.target.classes else self.chart)
        if study.target.classes:
            self.confusion.show_table(tables.confusion_table(evaluation, test))
        else:
            plots.draw_agreement(self.chart, study, tables.tests_of(evaluation)[test])
        return True


class MapsView(ResultView):
    def __init__(self) -> None:
        super().__init__()
        self.pca, self.lda = Chart(plots.PCA), Chart(plots.LDA)
        tip = "If the days fall apart as the labels do, the model may be learning the day"
        self.by_day = Choice(tip, {False: "Color by label", True: "Color by day"})
        self.by_day.setMinimumContentsLength(13)
        self.by_day.chosen.connect(self.redraw)
        self.pca.tools.insertWidget(1, self.by_day)
        self.add_row((self.pca, 1), (self.lda, 1))

    def draw(self, trained: Trained) -> bool:
        study, caption = trained.evaluation.study, "Runs that lie close have like curves."
        plots.draw_map(self.pca, study, trained.pca, by_day=self.by_day.value)
        self.lda.setVisible(trained.lda is not None)
        if trained.lda:
            plots.draw_map(self.lda, study, trained.lda, by_day=self.by_day.value)
            caption += (
                " The PCA map, left, knows no labels. The LDA map is drawn to part these very "
                "runs, so it flatters."
            )
        self.caption.setText(caption)
        return True


class WeightsView(ResultView):
    def __init__(self) -> None:
        super().__init__()
        self.plot, self.table = HeatMap(plots.WEIGHTS), TableView()
        self.column.addWidget(self.plot, 3)
        self.column.addWidget(self.table, 2)

    def draw(self, trained: Trained) -> bool:
        evaluation = trained.evaluation
        names, weights = fold_weights(evaluation)
        plots.draw_weights(self.plot, evaluation.study, names, weights)
        self.table.show_table(tables.weights_table(evaluation, "default model", names, weights))
        self.caption.setText(f"A sound model has like weights in every fold. {FEATURES}")
        return True


class SensorsView(ResultView):
    def __init__(self) -> None:
        super().__init__()
        self.chart, self.table = Chart(plots.FEWER), TableView(whole_rows=True)
        self.answer = Answer(self, "Trying fewer sensors", self.redraw)
        self.add_row((self.chart, 2), (self.table, 3))

    def draw(self, trained: Trained) -> bool:
        evaluation = trained.evaluation
        self.answer.ask(trained, partial(search_sensors, evaluation))
        if (search := self.answer.result) is None:
            self.caption.setText(self.answer.obstacle or "Trying fewer sensors…")
            return False
        self.caption.setText(smallest_set_sentence(evaluation, search))
        plots.draw_sensors(self.chart, evaluation.study, search)
        self.table.show_table(tables.sensors_table(evaluation, search))
        return True


class PaperView(ResultView):
    def __init__(self) -> None:
        super().__init__()
        self.table, self.plot = TableView(whole_rows=True), HeatMap(plots.WEIGHTS)
        self.table.picked.connect(self._draw_weights)
        self.answer = Answer(self, "Running the paper's pipeline", self.redraw)
        self.column.addWidget(self.table, 1)
        self.column.addWidget(self.plot, 1)

    def draw(self, trained: Trained) -> bool:
        evaluation = trained.evaluation
        self.answer.ask(trained, partial(paper_pipeline, evaluation.study, trained.labels))
        if (rows := self.answer.result) is None:
            self.caption.setText(self.answer.obstacle or "Running the paper's pipeline…")
            return False
        table = tables.paper_table(evaluation, rows)
        self.caption.setText(
            f"{table.title}, on these runs: five outer and four inner folds. Pick a model to see "
            "its coefficients."
        )
        self.table.show_table(table)
        self.table.pick(2)  # The lasso or the L1 logistic regression, on all features.
        self._draw_weights(2)
        return True

    def _draw_weights(self, row: int) -> None:
        if self.trained and self.answer.result:
            study, model = self.trained.evaluation.study, self.answer.result[row]
            self.plot.title = f"{plots.WEIGHTS}: {model.name}"
            plots.draw_weights(self.plot, study, paper_features(study).feature_names, model.weights)
