import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QInputDialog

from olfgui.gui.panels.mixture import controls, formula_table
from olfgui.gui.widgets.editable_table import CellEdit
from olfgui.model import mixture
from olfgui.model.data.demo import demo_materials, demo_panel, starter_materials
from olfgui.model.data.molecules import inchikey, is_valid_cas
from olfgui.model.errors import InputError
from olfgui.model.mixture import Formula, Line, Material, Palette, editing, storage
from olfgui.model.mixture.reading import read_palette
from olfgui.model.project import Project
from tests.gui import perfumer
from tests.gui.driver import choose, shown_column
from tests.gui.perfumer import TAB, cell, drop, enter, figures, press, tick, turn, type_in


@pytest.fixture(autouse=True)
def no_public_data(monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)


@pytest.fixture
def tab(app, tmp_path):
    tab = app.tab(TAB)
    drop(app, tmp_path / "palette.csv", perfumer.PALETTE, "A palette")
    return tab


@pytest.fixture
def cologne(app, tab, tmp_path):
    return drop(app, tmp_path / "Cologne.csv", perfumer.COLOGNE, "Formulas")


@pytest.fixture
def answer_text(monkeypatch):
    return lambda text: monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (text, True))


def choose_goal(app, goal):
    design = turn(app, "Design")
    choose(design.side.goal, goal)
    app.settle()
    return design


def pick(app, picker, kind, name):
    choose(picker.kind, kind)
    app.settle()
    enter(app, picker.name, name)


def undo(app):
    app.menu("Undo")
    app.settle()


def test_the_starter_materials_are_sound():
    listed = starter_materials()
    assert all(is_valid_cas(each.cas) for each in listed)
    assert len({inchikey(each.smiles) for each in listed} - {""}) == len(listed)
    assert all(3 <= len(each.words) <= 6 for each in listed if each.role != "solvent")
    tags = demo_materials()
    assert tags.source.demo and "Model-labelled" in tags.source.credit
    assert tags.ratings.values.sum(axis=0).min() >= 3


def test_the_demo_works_at_once_and_makes_way_for_ones_own_palette(app, tmp_path):
    app.window.open_demo()
    tab = app.tab(TAB)
    assert tab.headline.text().startswith("Example rose") and app.workspace.untouched
    assert tab.model.currentText() == "Bench model" and "illustrative" in tab.demo_mark.text
    assert "Demo data" in app.report(tmp_path, tab.bench_page.pages.current.sheet_button)[0]
    assert turn(app, "Design").keep_button.isEnabled() and "Skatole" in tab.headline.text()
    type_in(app, turn(app, "Palette").table, "Nerol", "Stock g", "5")
    page = drop(app, tmp_path / "palette.csv", perfumer.PALETTE, "A palette")
    assert page.table.model.rowCount() == 13 and cell(page.table, "Nerol", "Stock g") == "5"
    assert not tab.editor.formulas


def test_an_empty_tab_offers_the_starter_palette_and_every_control_has_a_tooltip(app):
    tab = app.tab(TAB)
    for title in ("Design", "Formula", "Versions", "Use limits", "Foods and GC-MS", "Palette"):
        page = turn(app, title)
        assert page.hint.isVisible() and page.hint.text() and tab.report() is None
    press(app, page.starter_button)
    names = shown_column(page.table, "Material")
    assert "Vanillin" in names and "Skatole" not in names and page.table.model.table.demo
    for page in tab.bench_page.pages.built.values():
        controls = [
            c for k in (QAbstractButton, QComboBox) for c in page.control_box.findChildren(k)
        ]
        assert all(c.toolTip() for c in controls if isinstance(c, QComboBox) or c.text())


def card_of(app, page, table, name):
    table.view.setCurrentIndex(perfumer.index_of(table, name, "Material"))
    app.settle()
    return page.detail.card.toPlainText()


def test_the_palette_is_edited_settled_and_exported(app, tab, answer_file_dialog, tmp_path):
    page, table = tab.bench_page.pages.current, tab.bench_page.pages.current.table
    assert "Cumarin and Rose Maison 217" in tab.notes.text
    assert cell(table, "Linalool", "Profile") == "model-labelled"
    assert cell(table, "Iso E Super", "Smells of").startswith("woody")
    assert "Hedione, a molecule" in card_of(app, page, table, "Hedione")
    choose(page.list_choice, "Unknown bottles")
    app.settle()
    assert page.unknown.model.rowCount() == 2
    assert cell(page.unknown, "Cumarin", "It is") == "Coumarin"
    perfumer.tick(app, page.unknown, "Cumarin", "Accept")
    type_in(app, page.unknown, "Rose Maison 217", "Your odor words", "rose, honey, zzyzx")
    assert page.unknown.model.rowCount() == 0 and '"zzyzx" (Rose Maison 217)' in tab.notes.text
    choose(page.list_choice, "The library")
    app.settle()
    assert cell(page.library, "Coumarin", "In palette") == "yes"
    assert "Linalyl acetate 35%" in card_of(app, page, page.library, "Lavender oil")
    choose(page.list_choice, "My palette")
    app.settle()
    type_in(app, table, "Rose Maison 217", "Your odor words", "rose, honey")
    assert cell(table, "Cumarin", "CAS") == "91-64-5" and not tab.notes.text
    assert cell(table, "Rose Maison 217", "Profile") == "from your words"

    type_in(app, table, "Citral", "Price/kg", "0,03/g")
    type_in(app, table, "Citral", "Your strength", "high")
    assert (cell(table, "Citral", "Price/kg"), cell(table, "Citral", "Strength")) == (
        "30.00",
        "your own",
    )
    before = app.workspace.project
    for title, text, cause in (
        ("CAS", "78-70-5", "no CAS number"),
        ("Dil. %", "150", "more than 100%"),
        ("Material", "linalool", "Two materials"),
    ):
        type_in(app, table, "Citral", title, text)
        assert cause in tab.feedback.text and app.workspace.project is before
    enter(app, page.adder, "Indole 10% in DPG")
    assert cell(table, "Indole 10% in DPG", "Dil. %") == "10"
    path = answer_file_dialog(tmp_path / "out.csv")
    press(app, table.export_button)
    exported = tab.state.palette
    assert read_palette(path).value == exported
    press(app, page.remove_button)
    assert "Indole 10% in DPG" not in shown_column(table, "Material")


def test_edits_made_while_others_are_worked_out_all_arrive(app, tab):
    table, released = tab.bench_page.pages.current.table, threading.Event()
    slow = editing.set_ticks({"Citral": False})
    tab.editor.submit("it", lambda *given: released.wait() and slow(*given))
    for name in ("Linalool", "Hedione"):
        table.model.setData(perfumer.index_of(table, name, "Stock g"), "7")
    released.set()
    app.settle()
    assert [figures(table, "Stock g")[name] for name in ("Linalool", "Hedione")] == [7, 7]
    assert tab.state.saved_palette.unticked == {"Citral"}


def test_an_edit_of_a_large_palette_makes_one_new_record():
    many = tuple(Material(f"m{number}") for number in range(2500))
    before = storage.with_palette(Project(), storage.SavedPalette(Palette(many), frozenset({"m7"})))
    edit = editing.edit_materials([("m2100", lambda m: replace(m, stock=1.0))], storage.PALETTE)
    after = edit(before, lambda *_: None).project
    assert sum(after.records[key] is not record for key, record in before.records.items()) == 1
    saved = storage.load_palette(after)
    assert saved.palette.names == Palette(many).names and saved.unticked == {"m7"}


def test_a_formula_is_edited_scaled_and_rounded(app, tab, cologne):
    table, plot = cologne.table, cologne.plot
    cost = (20 * 18.5 + 30 * 24 + 6 * 25 + 4 * 30 + 10 * 700 + 30 * 4) / 100
    assert f"{cost:.2f} €" in tab.headline.text() and cell(table, "Citral", "‰") == "60.0"
    assert set(shown_column(table, "Limit")) == {"unknown"}
    choose(cologne.smell.choice, "Profile and target")
    app.settle()
    citrus = tab.state.bench.descriptors.index("citrus")
    before, order = plot.describe(citrus), plot.order.copy()
    type_in(app, table, "Citral", "%", "50")
    assert figures(table)["Citral"] == 94 and plot.describe(citrus) != before
    assert (plot.order == order).all()
    undo(app)
    enter(app, cologne.side.batch, "1000")
    assert figures(table)["Eugenol"] == 40 and cell(table, "Eugenol", "Stock") == "short"
    enter(app, cologne.adder, "vanil")
    enter(app, table.view.indexWidget(table.view.currentIndex()), "3 mg")
    assert [cell(table, "Vanillin", title) for title in ("Grams", "Dil. %", "Neat g")] == [
        "0.30",
        "0.1",
        "0.0003",
    ]
    assert table.model.rowCount() == 7 and "Vanillin at 0.1%" in tab.details.text()
    type_in(app, table, "Vanillin", "Dil. %", "50")
    assert "cannot be stronger" in tab.feedback.text
    choose(cologne.side.step, "1 g")
    enter(app, cologne.side.batch, "2")
    assert "too small for a balance" in tab.notes.text and tab.report() is None


def test_pasted_shares_hold_together():
    formula = Formula(lines=(Line("a", 30), Line("b", 10), Line("c", 10)))
    edits = [CellEdit(1, "%", "25"), CellEdit(2, "‰", "450")]
    assert [
        x.grams for x in formula_table.edited_formula(formula, edits, Palette()).lines
    ] == pytest.approx([30, 25, 45])
    with pytest.raises(InputError, match="no share"):
        formula_table.edited_formula(formula, [CellEdit(1, "%", "100")], Palette())


def test_a_formula_is_pasted_from_a_spreadsheet(app, tab):
    page = turn(app, "Formula")
    press(app, page.side.new_button)
    QApplication.clipboard().setText("linalool\t1,5\nMystery\t2\n")
    app.qtbot.keyClick(page.table.view, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    app.settle()
    assert figures(page.table) == {"Linalool": 1.5, "Mystery": 2}
    assert "Not in the palette: Mystery" in tab.notes.text


def test_limits_are_summed_over_naturals_and_kept_by_designs(app, tab, cologne, tmp_path):
    press(app, drop(app, tmp_path / "Lavender.csv", perfumer.LAVENDER, "GC-MS or foods").add_button)
    page = drop(app, tmp_path / "limits.csv", perfumer.LIMITS, "Use limits")
    assert "2 over the limit" in tab.headline.text()
    choose(page.category, "Category 4")
    enter(app, page.share, "20")
    assert "0 over the limit" in tab.headline.text()
    turn(app, "Formula")
    enter(app, cologne.adder, "Lavender")
    enter(app, cologne.table.view.indexWidget(cologne.table.view.currentIndex()), "50")
    assert "over a use limit" in tab.headline.text()
    assert [cell(cologne.table, name, "Limit") for name in ("Lavender", "Eugenol", "Citral")] == [
        "over",
        "within",
        "unknown",
    ]
    turn(app, "Use limits")
    share = float(cell(page.checks, "Linalool", "% of product"))
    assert share == pytest.approx(20 * (20 + 0.4 * 50) / 150, 1e-3)
    design = choose_goal(app, "Make a formula cheaper")
    assert design.keep_button.isEnabled() and "over" not in shown_column(design.table, "Limit")


def test_a_match_keeps_to_ticks_bounds_and_locks_or_names_the_conflict(app, tab):
    tick(app, tab.bench_page.pages.current.table, "Geraniol", "Use")
    design = choose_goal(app, "Match a smell")
    controls, table = design.side, design.table
    assert "Pick a smell" in design.hint.text() and not controls.malodor.isVisible()
    pick(app, controls.pickers["target"], "A sample of Material library", "citronellol")
    enter(app, controls.most, "3")
    assert 0 < len(figures(table).keys() - {"DPG"}) <= 3 and "Geraniol" not in figures(table)
    enter(app, design.required, "Muscone")
    type_in(app, table, "Muscone", "Least %", "20")
    assert figures(table, "%")["Muscone"] >= 19.9
    enter(app, controls.cost, "50")
    assert "Muscone" in tab.headline.text() and "50" in tab.headline.text()
    assert not design.keep_button.isEnabled() and shown_column(table, 0) == ["Muscone"]
    press(app, design.free_button)
    name, share = next(iter(figures(table, "%").items()))
    tick(app, table, name, "Lock")
    press(app, design.hand_button)
    type_in(app, controls.by_hand, "vanilla", "Target", "3")
    assert "your profile" in tab.headline.text()
    assert figures(table, "%")[name] == pytest.approx(share, abs=0.11)


def test_masking_hiding_and_splitting(app, tab, tmp_path):
    for name, text in (("Lavender", perfumer.LAVENDER), ("Clove", perfumer.CLOVE)):
        drop(app, tmp_path / f"{name}.csv", text, "GC-MS or foods")
    design = choose_goal(app, "Hide one food in another")
    controls = design.side
    enter(app, controls.pickers["food"].name, "clo")
    enter(app, controls.pickers["within"].name, "Lavender")
    assert "Clove" in tab.headline.text() and "Eugenol" not in figures(design.table)
    assert "not known to be food-grade" in tab.notes.text
    press(app, design.keep_button)
    assert "food-grade" in tab.notes.text and "food-grade" in app.report(tmp_path)[0]
    undo(app)
    choose_goal(app, "Split a smell in two")
    pick(app, controls.pickers["target"], "A molecule, by name", "Isoeugenol")
    assert len(figures(design.table).keys() - {"DPG"}) == 2 and "Eugenol" in figures(design.table)
    choose_goal(app, "Mask malodors")
    for name in ("Skatole", "75-50-3", "no such thing"):
        enter(app, controls.malodor.name, name)
    assert "no such thing" in tab.headline.text() and not design.keep_button.isEnabled()
    press(app, controls.malodors.buttons[2])
    press(app, design.keep_button)
    names = [saved.formula.name for saved in tab.editor.formulas.values()]
    assert (
        names == ["Mask for Skatole", "Mask for 75-50-3"]
        and tab.bench_page.pages.title == "Formula"
    )
    assert all(
        key in tab.bench_page.pages.current.plot.legend.text()
        for key in ("Before", "After", "Target")
    )


def test_a_substitute_is_picked_from_the_shortlist(app, tab, cologne, tmp_path):
    drop(app, tmp_path / "more.csv", "Name\nHabanolide\nEthylene brassylate\n", "A palette")
    design = choose_goal(app, "Replace a material")
    choose(design.side.replaced, "Muscone")
    app.settle()
    first, second, *_, deletion = shown_column(design.shortlist, 0)
    assert first in tab.headline.text() and "delete" in deletion
    design.shortlist.view.selectRow(1)
    app.settle()
    assert second in tab.headline.text()
    press(app, design.keep_button)
    kept = tab.editor.open_formula.formula.fractions()
    assert all(name in second for name in kept.keys() & {"Habanolide", "Ethylene brassylate"})
    assert "Muscone" not in kept and kept["Linalool"] == pytest.approx(0.2)


def test_revisions_touch_the_formula_only_when_kept(app, tab, cologne):
    tick(app, cologne.table, "Hedione", "Lock")
    mine = tab.editor.open_formula.formula
    design = choose_goal(app, "Make a formula shorter")
    enter(app, design.side.shorter, "3")
    assert len(figures(design.table).keys() - {"DPG"}) == 3
    choose_goal(app, "Make a formula cheaper")
    enter(app, design.side.most, "2")
    assert design.side.most.value() == 7  # Its length without its solvent, and room for two.
    enter(app, design.side.most, "8")
    assert figures(design.table).get("Muscone", 0) < 10
    choose_goal(app, "Shift a formula")
    enter(app, design.side.word, "vanilla")
    assert "Vanillin" in figures(design.table)
    choose_goal(app, "Replace a material")
    choose(design.side.replaced, "Hedione")
    app.settle()
    assert "Hedione is locked" in tab.headline.text()
    choose(design.side.replaced, "Citral")
    app.settle()
    assert "Citral" not in figures(design.table) and tab.editor.open_formula.formula == mine
    assert [cell(design.table, "Citral", title) for title in ("%", "Was %")] == ["0", "6"]
    assert "It leaves out Citral" in tab.details.text() and "Without Citral" in tab.headline.text()
    press(app, design.keep_button)
    assert "Citral" not in figures(cologne.table)
    assert figures(cologne.table, "%")["Hedione"] == pytest.approx(30, abs=0.5)
    versions = turn(app, "Versions")
    assert cell(versions.table, "Citral", "Change") == "-6"
    press(app, versions.restore_button)
    assert (
        tab.editor.open_formula.formula == mine and len(tab.editor.open_formula.versions.saved) == 2
    )


def test_everything_is_reopened(
    app, tab, cologne, open_window, answer_text, answer_file_dialog, tmp_path
):
    answer_text("<b>Eau</b>")
    for button in ("version_button", "rename_button", "accord_button"):
        press(app, getattr(cologne.side, button))
    drop(app, tmp_path / "limits.csv", perfumer.LIMITS, "Use limits")
    drop(app, tmp_path / "Clove.csv", perfumer.CLOVE, "GC-MS or foods")
    table = turn(app, "Palette").table
    tick(app, table, "Citral", "Use")
    type_in(app, table, "Citral", "Material", "Citral extra")
    type_in(app, table, "Citral extra", "CAS", "5392-40-5")
    editor = tab.editor
    assert "Citral extra" in editor.open_formula.versions.saved[0].fractions()
    assert "Citral extra" in [part.name for part in tab.state.palette.get("<b>Eau</b>").parts]
    press(app, choose_goal(app, "Make a formula shorter").keep_button)
    path, details = answer_file_dialog(tmp_path / "lab.olfgui"), tab.details.text()
    app.menu("Save as")
    app.settle()
    held = (
        editor.formulas,
        editor.settings,
        tab.state.palette,
        tab.state.compositions,
        tab.state.bench.limits,
    )
    app.window.close()

    again = open_window()
    again.window.open_path(path)
    again.settle()
    editor = (tab := again.tab(TAB)).editor
    now = (
        editor.formulas,
        editor.settings,
        tab.state.palette,
        tab.state.compositions,
        tab.state.bench.limits,
    )
    assert (
        now == held
        and tab.state.saved_palette.unticked == {"Citral extra"}
        and tab.details.text() == details
    )


def test_the_models_are_chosen_and_named(app, tab, cologne, monkeypatch):
    fetched = []
    monkeypatch.setattr(controls, "fetch_public_data", fetched.append)
    press(app, tab.odor_data.download_button)
    assert len(fetched) == 1 and not tab.odor_data.download_button.isVisible() and tab.state.fresh
    ratings = replace(demo_materials().as_read, descriptors=tuple(f"w{n}" for n in range(48)))
    app.add(replace(demo_panel(), name="Lab", as_read=ratings))
    choose(tab.odor_data.choice, "Lab")
    app.settle()
    assert tab.state.bench.descriptors[0] == "w0"
    assert np.isfinite(
        mixture.weigh(tab.state.bench, tab.editor.open_formula.formula).profile
    ).all()
    choose(tab.model, "The paper's linear model")
    app.settle()
    app.until(lambda: "not been tested on people" in tab.notes.text)
    linear = tab.pages.current
    assert linear.side.isVisible() and not cologne.side.isVisible()
    undo(app)
    assert cologne.table.isVisible() and not linear.isVisible()
    assert "not been tested" not in tab.notes.text


def test_a_kept_proposal_can_be_compared_with_the_changes_made_by_hand(app, tab):
    design = choose_goal(app, "Mask malodors")
    assert not tab.feedback.isVisible()  # It was about the palette's page.
    enter(app, design.side.malodor.name, "Skatole")
    press(app, design.keep_button)
    table = tab.bench_page.pages.current.table
    type_in(app, table, next(iter(figures(table))), "Grams", "77")
    versions = turn(app, "Versions")
    assert "As proposed" in versions.first.currentText() and versions.table.isVisible()
    assert "in 1 material." in tab.headline.text()


def test_a_formula_that_is_mostly_solvent_says_so(app, tab, tmp_path):
    drop(app, tmp_path / "Weak.csv", "Material,Grams\nVanillin,90\nCitral,10\n", "Formulas")
    assert "81% of it is the solvent" in tab.details.text()


def test_the_tab_key_reaches_the_source_of_profiles_after_the_controls_above_it(app, tab, cologne):
    design = choose_goal(app, "Make a formula cheaper")
    widget, order = tab.model, []
    while (widget := widget.nextInFocusChain()) is not tab.odor_data.choice:
        order.append(widget)
    assert design.side.goal in order and design.keep_button in order
    assert design.table.view not in order


def test_the_tab_key_reaches_the_box_for_adding_before_the_table(app, tab, cologne):
    widget, order = cologne.adder, []
    while (widget := widget.nextInFocusChain()) is not cologne.table.view:
        order.append(widget)
    assert cologne.remove_button in order and tab.model not in order
