"""A perfumer's files, and working the Mixture designer's boxes and tables."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from tests.gui.driver import shown_column

TAB = "Mixture designer"
PALETTE = """Ma palette;;;;
Name;CAS;Dilution;Price €/kg;Stock g
Linalool;78-70-6;100%;18,5;500
Hedione;;;24;1000
Iso E Super;;;19;1000
Vanillin;;10% in DPG;8;200
Eugenol;97-53-0;;30;20
Citral;;;25;100
Geraniol;;;22;250
Benzyl acetate;;;8;300
Muscone;;;700;100
Cumarin;;10;7;200
Rose Maison 217;;;90;50
DPG;;;4;5000
"""
LIMITS = "Name,CAS,Category 1,Category 4\nEugenol,97-53-0,0.1,2\nLinalool,78-70-6,1,5\n"
COLOGNE = "Material,Grams\nLinalool,20\nHedione,30\nCitral,6\nEugenol,4\nMuscone,10\nDPG,30\n"
LAVENDER = "Compound,Area %\nLinalool,40\nLinalyl acetate,38\nCamphor,2\n"
CLOVE = "Compound,Area %\nEugenol,80\nbeta-Caryophyllene,15\n"


def drop(app, path, text, holds):
    path.write_text(text, "cp1252")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    left, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, left, plain))
    tab = app.window.tabs.current
    app.click(next(each for each in tab.question.buttons() if each.text() == holds))
    confirm_import(app)
    return tab.bench_page.pages.current


def confirm_import(app):
    """Import what the preview shows. One that has a question or an error stays open."""
    app.settle()
    if dialog := app.window.importer.dialog:
        dialog.accept()
        app.settle()


def turn(app, title):
    page = app.window.tabs.current.bench_page.pages.turn_to(title)
    app.settle()
    return page


def press(app, button):
    app.click(button)
    app.settle()


def enter(app, box, text):
    assert box.isVisible() and box.isEnabled()
    (box.lineEdit() if hasattr(box, "completes") else box).selectAll()
    app.qtbot.keyClicks(box, text)
    app.qtbot.keyClick(QApplication.activePopupWidget() or box, Qt.Key.Key_Return)
    app.settle()


def index_of(table, name, title):
    names = shown_column(table, getattr(table, "name_column", 0))
    place = [column.title for column in table.model.table.columns].index(title)
    return table.model.index(names.index(name), place)


def cell(table, name, title):
    return index_of(table, name, title).data()


def type_in(app, table, name, title, text):
    index = index_of(table, name, title)
    table.view.setCurrentIndex(index)
    table.view.edit(index)
    enter(app, table.view.indexWidget(index), text)


def tick(app, table, name, title):
    table.view.setCurrentIndex(index_of(table, name, title))
    app.qtbot.keyClick(table.view, Qt.Key.Key_Space)
    app.settle()


def figures(table, title="Grams"):
    cells = zip(shown_column(table, "Material"), shown_column(table, title), strict=True)
    return {name: float(text) for name, text in cells if text}
