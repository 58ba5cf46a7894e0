from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QTextDocument


def test_the_manual_opens_at_the_tabs_page_and_follows_links(app):
    app.menu("Manual")
    manual = app.window.menus.manual
    assert manual.page.toPlainText().startswith("For panel leaders")
    manual.page.anchorClicked.emit(QUrl("development.md#environment"))
    assert manual.contents.currentItem().text() == "Development"
    assert manual.page.verticalScrollBar().value() > 0


def test_search_turns_to_the_page_that_has_the_text(app, qtbot):
    app.menu("Manual")
    manual = app.window.menus.manual
    qtbot.keyClicks(manual.search, "olfgui_threads")
    qtbot.keyClick(manual.search, Qt.Key.Key_Return)
    assert manual.page.textCursor().selectedText() == "OLFGUI_THREADS"
    assert manual.contents.isRowHidden(0)


def test_back_returns_to_the_link_and_escape_closes(app, qtbot):
    app.menu("Manual")
    manual = app.window.menus.manual
    manual.page.scroll_to(300)
    manual.page.anchorClicked.emit(QUrl("popd.md"))
    app.click(manual.back)
    assert manual.contents.currentRow() == 0 and manual.page.verticalScrollBar().value() == 300
    assert not manual.back.isEnabled()
    manual.activateWindow()
    app.until(manual.isActiveWindow)
    qtbot.keyClick(manual.search, Qt.Key.Key_Escape)
    assert not manual.isVisible()


def test_search_reads_across_bold_text_and_says_when_it_finds_nothing(app):
    app.menu("Manual")
    manual = app.window.menus.manual
    manual.search.setText("choose file → open the demo")
    assert not manual.contents.isRowHidden(0) and not manual.nothing.isVisible()
    manual.search.setText("qqqq")
    assert manual.nothing.isVisible()


def test_pictures_are_scaled_to_the_page_beforehand(app):
    app.menu("Manual")
    page = app.window.menus.manual.page
    page.window().resize(900, 600)
    app.settle()
    kind = QTextDocument.ResourceType.ImageResource
    picture = page.document().resource(kind, QUrl("images/panel-check.png"))
    assert 500 < picture.width() < page.width() and not page.horizontalScrollBar().maximum()
