from tests.gui.driver import choose
from tests.gui.perfumer import TAB, drop, turn

FORMULAS = """Formula,Material,Parts
Rose,Phenylethyl alcohol,60
Rose,Citronellol,25
Rose,Geraniol,15
Spiced,Phenylethyl alcohol,60
Spiced,Citronellol,25
Spiced,Eugenol,15
"""


def test_a_formula_is_described_and_compared_with_no_download(app, tmp_path, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    tab = app.tab(TAB)
    page = drop(app, tmp_path / "roses.csv", FORMULAS, "Formulas")
    assert page.plot.describe(0).startswith("rose")
    choose(page.smell.choice, "As a panel would rate it")
    app.settle()
    assert not len(page.plot.order)
    turn(app, "Versions")
    assert "of 100 untrained people would tell them apart" in tab.headline.text()
