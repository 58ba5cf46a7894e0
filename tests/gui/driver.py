"""Working the main window as a user does."""

from unittest.mock import patch

import openpyxl
from pypdf import PdfReader
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu

from olfgui.gui.framework.tasks import workers

PATIENCE_MS = 120_000  # The first test to fit a model also compiles the kernels.


class Driver:
    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot
        self.workspace = window.workspace
        self.errors = []
        window.notifier.failed.connect(self.errors.append)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        """Wait until all work has ended and its results are shown."""
        QApplication.processEvents()
        self.until(lambda: workers().idle and self.window.tabs.current.settled)

    def take_error(self):
        self.until(lambda: self.errors)
        return self.errors.pop()

    def tab(self, title):
        panel = self.window.tabs.turn_to(title)
        self.settle()
        return panel

    def add(self, dataset):
        self.workspace.add_dataset(dataset)
        self.settle()

    def menu(self, text):
        """Choose the entry that starts with `text`."""
        menus = self.window.menuBar().findChildren(QMenu)
        entries = [entry for menu in menus for entry in menu.actions()]
        next(e for e in entries if e.text().replace("&", "").startswith(text)).trigger()

    def report(self, folder, button=None):
        """Save the tab's report. Returns the PDF's text and the workbook."""
        path = folder / "report.pdf"
        path.with_suffix(".xlsx").unlink(missing_ok=True)
        with patch.object(QFileDialog, "getSaveFileName", lambda *_: (str(path), "")):
            self.click(button or self.window.report_button)
            self.settle()
        return pdf_text(path), openpyxl.load_workbook(path.with_suffix(".xlsx"))

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled()
        spot = widget.rect().center()
        spot.setX(8)  # The box of a check box, and inside any button.
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=spot)

    def click_plot(self, plot, x, y):
        for _ in range(3):  # A plot takes its range when it is painted, and its axes then move it.
            self.settle()
            plot.canvas.grab()
        spot = plot.canvas.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))
        self.qtbot.mouseMove(plot.canvas.viewport(), spot)
        self.qtbot.mouseClick(plot.canvas.viewport(), Qt.MouseButton.LeftButton, pos=spot)

    def click_row(self, table, first_cell):
        index = table.model.index(shown_column(table, 0).index(first_cell), 0)
        table.view.scrollTo(index)
        spot = table.view.visualRect(index).center()
        self.qtbot.mouseClick(table.view.viewport(), Qt.MouseButton.LeftButton, pos=spot)


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def choose(choice, text):
    assert choice.findText(text) >= 0
    choice.setCurrentIndex(choice.findText(text))


def shown_column(table, column):
    """The texts of a `TableView`'s column, by its place or its title, as they stand on screen."""
    if isinstance(column, str):
        column = [each.heading for each in table.model.table.columns].index(column)
    return [table.model.index(row, column).data() for row in range(table.model.rowCount())]
