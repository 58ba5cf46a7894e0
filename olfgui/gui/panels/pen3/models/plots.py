"""Drawing a model's results, on the page and for its report."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from olfgui.gui.panels.pen3.models.work import Trained
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.plot import Key, Plot
from olfgui.model.enose.models import Study
from olfgui.model.enose.models.sensors import SensorSearch
from olfgui.model.enose.models.validation import Score
from olfgui.model.enose.models.views import RunMap, fold_weights, shown_groups
from olfgui.model.stats.arrays import Floats
from olfgui.report.enose_model_tables import tests_of

SYMBOLS = ("o", "s", "t1", "d", "t")
AGREEMENT, WEIGHTS, FEWER = "Predicted against the panel", "Coefficients per fold", "Fewer sensors"
PCA, LDA = "PCA map", "LDA map"


def draw_agreement(chart: Chart, study: Study, score: Score) -> Chart:
    given, ends = study.y[score.rows], np.array([study.y.min(), study.y.max()])
    names = [study.runs[row].name for row in score.rows]
    series = [
        Series(Key("Perfect agreement", colors.GRAY, "dash"), ends, ends),
        Series(Key("Predicted, sample held out", colors.BLUE, "ring"), given, score.answers, names),
    ]
    chart.demo = study.simulated
    chart.show_series(series, f"{study.target.name}, labelled", f"{study.target.name}, predicted")
    return chart


def draw_map(chart: Chart, study: Study, run_map: RunMap, *, by_day: bool = False) -> Chart:
    x, y = run_map.points.T
    styles = zip(cycle(colors.SERIES[:-1]), cycle(SYMBOLS))
    series = [
        Series(Key(name, *style), x[rows], y[rows], [study.runs[row].name for row in rows])
        for (name, rows), style in zip(shown_groups(study, by_day).items(), styles, strict=False)
    ]
    chart.demo = study.simulated
    chart.show_series(series, *run_map.axes)
    return chart


def draw_weights(plot: HeatMap, study: Study, names: list[str], weights: Floats) -> HeatMap:
    largest = float(np.abs(np.nan_to_num(weights)).max()) or 1.0
    if len(study.target.classes) > 2:
        scale = Scale("Weight", 0, largest)
    else:
        scale = Scale("Coefficient", -largest, largest, colors.DIVERGING)
    plot.demo = study.simulated
    plot.set_axis_titles("Feature", "Fold")
    plot.show_matrix(weights, [str(fold + 1) for fold in range(len(weights))], names, scale)
    return plot


def draw_sensors(chart: Chart, study: Study, search: SensorSearch) -> Chart:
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


def printed(trained: Trained, search: SensorSearch | None) -> Iterator[Plot]:
    """The plots of the report, made one at a time."""
    evaluation, study = trained.evaluation, trained.evaluation.study
    if not study.target.classes:
        yield draw_agreement(Chart(AGREEMENT), study, next(iter(tests_of(evaluation).values())))
    yield draw_map(Chart(PCA), study, trained.pca)
    if trained.lda:
        yield draw_map(Chart(LDA), study, trained.lda)
    yield draw_weights(HeatMap(WEIGHTS), study, *fold_weights(evaluation))
    if search:
        yield draw_sensors(Chart(FEWER), study, search)
