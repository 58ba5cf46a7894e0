from PySide6.QtCore import Qt, QUrl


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
