from dataclasses import replace

from tests.gui.driver import choose, shown_column
from tests.model.panel.panels import spoiled
from tests.model.panel.test_history import study


def test_the_page_says_who_slipped_and_what_drifted(app, tmp_path):
    app.add(study(0))
    tab = app.tab("Datasets")
    page = tab.pages.turn_to("Over time")
    app.settle()
    assert "takes two studies" in tab.headline.text()
    later = study(1, drift=4)
    app.add(replace(later, as_read=spoiled(later.as_read, 11, "constant")))
    assert tab.headline.text().startswith(
        "Over 2 studies, A11 has slipped; Control has drifted on d2"
    )
    assert shown_column(page.table, "Study 1")[0] == "train"
    choose(page.subject, "Control (drifted)")
    app.settle()
    assert shown_column(page.table, "Drifted")[2] == "yes"
    text, _ = app.report(tmp_path)
    assert "Anonymous Mu has slipped" in text and "A11" not in text
