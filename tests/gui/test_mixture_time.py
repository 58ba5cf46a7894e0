from tests.gui.driver import choose, shown_column
from tests.gui.perfumer import COLOGNE, PALETTE, TAB, drop, turn, type_in


def test_a_formula_shows_its_course_and_follows_the_users_hours(app, tmp_path, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    tab = app.tab(TAB)
    drop(app, tmp_path / "palette.csv", PALETTE, "A palette")
    drop(app, tmp_path / "Cologne.csv", COLOGNE, "Formulas")
    assert "Top, heart and base" in app.report(tmp_path)[0]
    page = turn(app, "Time")
    assert tab.headline.text().startswith("Cologne opens")
    assert shown_column(page.moments, "Led by")[-1].startswith("Muscone")
    choose(page.curves, "Leading materials")
    app.settle()
    assert "Hedione" in page.plot.legend.text()
    type_in(app, turn(app, "Palette").table, "Linalool", "Your hours", "10 days")
    turn(app, "Time")
    tiers = zip(*(shown_column(page.pyramid, c) for c in ("Material", "Pyramid")), strict=True)
    assert dict(tiers)["Linalool"] == "base"
