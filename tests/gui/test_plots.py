from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QImage, QPalette

from olfgui.gui.framework.tasks import workers
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.plot import Key
from olfgui.report.table import DEMO_MARK

NAMES = ["conc <LOD", "<b>R&D</b>"]


def shown(qtbot, plot):
    qtbot.addWidget(plot)
    plot.resize(500, 400)
    plot.show()
    plot.grab()
    return plot


@pytest.fixture
def chart(qtbot):
    chart = Chart("A <title>")
    points = Series(
        Key("<i>key", colors.BLUE), np.array([0, 4.0]), np.array([1, 3.0]), NAMES, labelled=True
    )
    chart.show_series([points], "x <unit>", "y")
    return shown(qtbot, chart)


def test_users_text_stays_text_in_an_exported_drawing(chart, tmp_path, qtbot):
    chart.demo = True
    chart.export(tmp_path / "plot.svg")
    qtbot.waitUntil(lambda: workers().idle)
    text = "".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    for wanted in [*NAMES, "A <title>", "<i>key", "x <unit>", DEMO_MARK]:
        assert wanted in text


def test_an_exported_picture_has_the_points(chart, tmp_path, qtbot):
    chart.export(tmp_path / "plot.png")
    qtbot.waitUntil(lambda: workers().idle)
    image = QImage(str(tmp_path / "plot.png"))
    below_caption = image.height() // 2 - chart.canvas.height()
    spot = chart.canvas.mapFromScene(chart.box.mapViewToScene(QPointF(4, 3)))
    color = image.pixelColor(2 * spot.x(), 2 * (spot.y() + below_caption))
    assert color.blue() > color.red() + 60


def test_hovering_finds_the_nearest_point_or_cell(chart, qtbot):
    assert chart.describe(chart.index_at(QPointF(3.98, 3))).startswith(NAMES[1])
    assert chart.index_at(QPointF(2, 2)) is None
    heat = HeatMap("Heat")
    heat.show_matrix(np.array([[0.1, np.nan], [0.3, 0.4]]), NAMES, ["a", "b"], Scale("r", 0, 1))
    assert (
        shown(qtbot, heat).describe(heat.index_at(QPointF(0.2, 0.9))) == f"{NAMES[1]}\na\nr: 0.30"
    )


def test_plots_follow_a_change_to_a_dark_theme(chart, qapp):
    light = qapp.palette()
    qapp.setPalette(QPalette(QColor("#303030"), QColor("#202020")))
    try:
        qapp.processEvents()
        assert chart.canvas.grab().toImage().pixelColor(250, 100).lightness() < 80
        assert chart.item.getAxis("left").textPen().color().lightness() > 180
    finally:
        qapp.setPalette(light)
