import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPalette, QTransform

from olfgui.gui.framework.tasks import workers
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Chart, Series
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.picture_file import PictureSize
from olfgui.gui.widgets.plot import Key
from olfgui.report.table import DEMO_MARK

ROOT = Path(__file__).parents[2]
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


def test_a_picture_has_the_chosen_size_and_its_lines_keep_their_width(chart, tmp_path, qtbot):
    line = Series(Key("level", "#ff0000", "line"), np.array([0, 4.0]), np.array([2, 2.0]))
    chart.show_series([line], "x", "y")
    chart.export(tmp_path / "plot.png", PictureSize(127, 100, 600))
    chart.export(tmp_path / "plot.svg", PictureSize(127, 100, 600))
    qtbot.waitUntil(lambda: workers().idle, timeout=60_000)
    image = QImage(str(tmp_path / "plot.png"))
    assert (image.width(), image.height(), image.dotsPerMeterX()) == (3000, 2362, 23622)
    red = sum(image.pixelColor(1500, y).name() == "#ff0000" for y in range(image.height()))
    assert red == pytest.approx(2 * 600 / 96, abs=2)
    assert ElementTree.parse(tmp_path / "plot.svg").getroot().get("width") == "127mm"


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


def exported_at(dots_per_inch, folder):
    """For each text, where it stands in the PDF and its size; and the pictures, shrunk."""
    folder.mkdir()
    screen = {"name": "screen", "width": 1920, "height": 1080}
    screen |= dict.fromkeys(["logicalDpi", "logicalBaseDpi"], dots_per_inch)
    (folder / "screens.json").write_text(json.dumps({"screens": [screen]}))
    # A relative name, as a drive's colon would end the platform's argument.
    environment = {"QT_QPA_PLATFORM": "offscreen:configfile=screens.json", "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "tests.gui.export_plots", "."]
    subprocess.run(command, cwd=folder, env=os.environ | environment, check=True)
    texts = {}

    def note(text, page_matrix, text_matrix, _font, size):
        place = QTransform(*text_matrix) * QTransform(*page_matrix)
        if "descriptor" in text:
            scale = abs(place.determinant()) ** 0.5
            texts[len(texts), text.strip()] = place.dx(), place.dy(), size * scale

    PdfReader(folder / "report.pdf").pages[0].extract_text(visitor_text=note)
    pictures = {path.name: QImage(str(path)) for path in folder.glob("*.??g")}
    return texts, pictures


def test_exported_plots_are_alike_on_screens_of_any_density(qapp, tmp_path):
    def blurred(image):
        small = image.scaled(8, 6, mode=Qt.TransformationMode.SmoothTransformation)
        return np.array([small.pixelColor(*at).getRgb() for at in np.ndindex(8, 6)])

    usual_texts, usual_pictures = exported_at(96, tmp_path / "96")
    assert len(usual_texts) >= 16 and len(usual_pictures) == 6
    for dots_per_inch in (72, 144):
        texts, pictures = exported_at(dots_per_inch, tmp_path / str(dots_per_inch))
        assert texts.keys() == usual_texts.keys()
        for key, (*place, size) in usual_texts.items():
            assert texts[key][:2] == pytest.approx(place, abs=20)  # Points, on a page of 595 × 842.
            assert texts[key][2] == pytest.approx(size, rel=0.1)
        for name, usual in usual_pictures.items():
            assert pictures[name].width() == pytest.approx(usual.width(), abs=2)
            assert pictures[name].height() == pytest.approx(usual.height(), rel=0.02)
            assert np.abs(blurred(pictures[name]) - blurred(usual)).mean() < 10
