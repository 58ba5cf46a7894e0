"""Exports one plot of each kind into the folder given, on the screen that Qt is started with."""

import sys
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from olfgui.gui.framework.tasks import workers
from olfgui.gui.reporting import write_report
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.charts import Bars, Chart, Series
from olfgui.gui.widgets.heat_map import HeatMap, Scale
from olfgui.gui.widgets.plot import Key
from olfgui.report.document import Report


def export_plots(folder):
    application = QApplication([])
    names, values = [f"descriptor {at}" for at in range(8)], np.arange(1.0, 9)
    chart, bars, heat_map = Chart("chart"), Bars("bars"), HeatMap("map")
    points = Series(Key("points", colors.VERMILION), values, values**2, names, labelled=True)
    chart.show_series([Series(Key("line", colors.BLUE, "line"), values, values), points], "x", "y")
    bars.show_bars(names, values, Key("F", colors.BLUE), "F", "Descriptor")
    heat_map.show_matrix(np.outer(values, values), names, names, Scale("r", 0, 64))
    plots = [chart, bars, heat_map]
    for plot in plots:
        plot.canvas.setFixedSize(600, 400)
        plot.show()
        plot.grab()
        for suffix in ("png", "svg"):
            plot.export(folder / f"{plot.title}.{suffix}")
    write_report(folder / "report.pdf", Report("Plots", "Yes."), [each.drawing() for each in plots])
    while not workers().idle:
        application.processEvents()


if __name__ == "__main__":
    export_plots(Path(sys.argv[1]))
