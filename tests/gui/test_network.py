import csv
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QSlider,
    QTabBar,
    QTableView,
    QToolTip,
)

from olfgui.gui.framework.tasks import workers
from olfgui.gui.panels.network.styles import NodeStyle, VocabularyMark, community_styles
from olfgui.gui.widgets.picture_file import PNG_SCALE
from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.demo import demo_panel
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.network.language import BROWN
from olfgui.model.network.storage import SETTINGS, NetworkSettings
from olfgui.model.popd.storage import SAVED_WORDS, VocabularyWords
from olfgui.report.table import DEMO_MARK
from tests.gui.driver import choose, shown_column

TAB, LEFT = "Odor network", Qt.MouseButton.LeftButton
LAB = {
    "ester a": "fruity apple pear",
    "ester b": "fruity apple",
    "ester c": "fruit pear banana",
    "ester d": "fruity apple banana sweet",
    "wood a": "woody cedar smoky",
    "wood b": "woody cedar",
    "wood c": "woody smoky sweet",
    "wood d": "cedar smoky",
    "amine": "fishy",
}


def tags(name, descriptions):
    words = sorted({word for text in descriptions.values() for word in text.split()})
    values = np.array([[word in text.split() for word in words] for text in descriptions.values()])
    samples = Factor(tuple(descriptions), np.arange(len(descriptions)))
    return Dataset(name, Source(name), Ratings("tags", samples, tuple(words), values * 1.0))


def crowd(words=300, materials=900):
    random = np.random.default_rng(0)
    picks = [
        (random.zipf(1.3, 4) * 5 + row % 5 + (row % 7 == 0) * np.arange(4)) % words
        for row in range(materials)
    ]
    return tags("crowd", {f"m{i}": " ".join(f"note{w}" for w in p) for i, p in enumerate(picks)})


def opened(app, dataset):
    panel = app.tab(TAB)
    app.add(dataset)
    return panel


@pytest.fixture
def panel(app):
    return opened(app, tags("lab", LAB))


def index(panel, word):
    return panel.state.table.word_index[word]


def spot(panel, *words):
    """Where a word is on the canvas, or the middle between two."""
    canvas = panel.network_page.canvas
    middle = canvas.scene.positions[[index(panel, word) for word in words]].mean(axis=0)
    return QPointF(*canvas.camera.on_screen(middle)).toPoint()


def click(app, panel, point):
    app.qtbot.mouseClick(panel.network_page.canvas, LEFT, pos=point)
    app.settle()


def drag(app, panel, start, shift):
    canvas = panel.network_page.canvas
    app.qtbot.mousePress(canvas, LEFT, pos=start)
    app.qtbot.mouseMove(canvas, start + shift / 2)
    canvas.grab()
    app.qtbot.mouseMove(canvas, start + shift)
    app.qtbot.mouseRelease(canvas, LEFT, pos=start + shift)
    app.settle()


def drawn(panel):
    return panel.network_page.canvas.frame.scene


def links(panel):
    scene = drawn(panel)
    ends = zip(scene.sources, scene.targets, strict=True)
    return {frozenset([scene.words[a], scene.words[b]]) for a, b in ends}


def lit(panel):
    return set(np.array(drawn(panel).words)[drawn(panel).in_focus])


def page(app, panel, title):
    turned = panel.pages.turn_to(title)
    app.settle()
    return turned


def figures(table, column=1):
    return dict(zip(shown_column(table, 0), shown_column(table, column), strict=True))


def undo(app):
    app.menu("Undo")
    app.settle()


def assert_readable(panel):
    frame = panel.network_page.canvas.frame
    for first, second in combinations([label.box for label in frame.labels], 2):
        assert not all(first[i] < second[i + 2] and second[i] < first[i + 2] for i in (0, 1))
    pixels = frame.camera.on_screen(frame.scene.positions)
    assert (pixels > 0).all() and (pixels < frame.camera.size).all()
    assert len(frame.scene.links) <= max(1.5 * len(pixels) + 1, 30)
    assert 0 in {label.word for label in frame.labels}


def test_an_empty_tab_says_what_to_do(app):
    panel = app.tab(TAB)
    assert panel.hint.isVisible() and "Datasets tab" in panel.hint.text()
    assert not panel.export_button.isEnabled()


def test_a_lab_file_opens_on_its_communities(app, tmp_path):
    path = tmp_path / "notes.csv"
    rows = [f'{name},"{text.replace(" ", ", ")}"' for name, text in LAB.items()]
    path.write_text("\n".join(["Material,Odor description", *rows]))
    panel = app.tab(TAB)
    app.window.open_path(path, with_preview=False)
    app.until(lambda: panel.state)
    app.settle()
    assert "9 words of 9 materials form 2 communities" in panel.headline.text()
    names = [entry.name for entry in panel.network_page.legend.entries]
    assert len(names) == 3 and any(name.startswith("fruity · apple") for name in names)
    assert_readable(panel)
    image = panel.network_page.canvas.grab().toImage()
    seen = [image.pixelColor(spot(panel, word)).name() for word in ("apple", "pear", "cedar")]
    assert seen[0] == seen[1] != seen[2]


def test_a_click_lists_the_materials_of_a_word_or_a_link(app, panel):
    detail = panel.network_page.detail
    click(app, panel, spot(panel, "fruity"))
    assert shown_column(detail.table, "Material") == ["ester a", "ester b", "ester c", "ester d"]
    click(app, panel, QPoint(1, 1))
    assert not detail.table.isVisible()
    panel.network_page.canvas.zoom(4)
    panel.network_page.canvas.reveal(np.array([index(panel, "woody"), index(panel, "cedar")]))
    app.settle()
    click(app, panel, spot(panel, "woody", "cedar"))
    assert shown_column(detail.table, "Material") == ["wood a", "wood b"]
    assert "Together in 2 materials; association 0.67" in detail.facts.text()


def test_long_names_leave_room_for_their_words(app):
    panel = app.tab(TAB)
    app.add(tags("long", {"2,6-dimethyl-" * 5: "rose woody", "b": "rose"}))
    click(app, panel, spot(panel, "rose"))
    view = panel.network_page.detail.table.view
    assert view.columnWidth(1) > view.columnWidth(0) and not view.horizontalScrollBar().maximum()
    assert view.rowHeight(0) > 2 * view.fontMetrics().height()


def test_hovering_shows_values_and_text_stays_text(app):
    panel = app.tab(TAB)
    app.add(tags("marks", {"a": "<b>rose woody", "b": "<b>rose"}))
    panel.side.clean.click()
    app.settle()
    app.qtbot.mouseMove(panel.network_page.canvas, spot(panel, "<b>rose"))
    app.until(QToolTip.text)
    assert "&lt;b&gt;rose<br>2 materials, linked to 1 word" in QToolTip.text()


def test_search_finds_merged_forms_and_focus_shows_neighbors(app, panel):
    viewer = panel.network_page
    app.qtbot.keyClicks(viewer.search, "AN")
    app.settle()
    assert lit(panel) == {"banana"}
    viewer.search.setText("tar")
    app.settle()
    assert "No word" in viewer.status.text()
    viewer.search.setText("smoked")  # A form that only the lexicon has.
    app.settle()
    assert "picks smoky" in viewer.status.text()
    viewer.search.setText("smok")
    app.qtbot.keyClick(viewer.search, Qt.Key.Key_Return)
    app.settle()
    app.click(viewer.focus)
    app.settle()
    assert lit(panel) == {"smoky", "woody", "cedar", "sweet"}
    assert all("smoky" in link for link in links(panel))
    app.qtbot.keyClick(viewer.canvas, Qt.Key.Key_Escape)
    app.settle()
    assert len(lit(panel)) == 9
    app.qtbot.mouseDClick(viewer.canvas, LEFT, pos=spot(panel, "pear"))
    app.settle()
    assert lit(panel) == {"pear", "fruity", "apple", "banana"}


def test_another_tab_can_ask_for_a_word(app, panel):
    page(app, panel, "Hubs")
    app.tab("Datasets")
    app.workspace.word_requested.emit("Banana")
    app.settle()
    assert panel.network_page.isVisible() and lit(panel) == {"banana"}


def test_filtering_reaches_every_link_and_moves_nothing(app):
    panel = opened(app, crowd())
    assert_readable(panel)
    panel.network_page.canvas.zoom(1)
    counts, before, camera = (
        panel.state.network.counts,
        drawn(panel),
        panel.network_page.canvas.camera,
    )
    app.click(panel.side.backbone_only)
    app.settle()
    assert len(before.links) < len(drawn(panel).links) == len(counts)
    panel.side.min_weight.slider.setValue(3)
    app.settle()
    assert np.array_equal(drawn(panel).links, np.flatnonzero(counts >= 3))
    assert np.array_equal(drawn(panel).positions, before.positions)
    assert panel.network_page.canvas.camera == camera

    choose(panel.side.weight_kind, "Association")
    app.settle()
    assert len(drawn(panel).links) == len(counts)
    panel.side.min_weight.slider.setValue(20)
    app.settle()
    assert len(drawn(panel).links) == (panel.state.network.association >= 0.2 - 1e-9).sum()


def test_panning_and_zooming_keep_the_point_under_the_mouse_and_add_labels(app):
    panel = opened(app, crowd())
    canvas, start = panel.network_page.canvas, spot(panel, "note5")
    named = {label.word for label in canvas.frame.labels}
    drag(app, panel, QPoint(2, 2), QPoint(40, 30))
    held = spot(panel, "note5")
    assert held == start + QPoint(40, 30)
    rest = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(canvas, QWheelEvent(held, held, QPoint(), QPoint(0, 600), *rest, False))
    app.settle()
    assert (spot(panel, "note5") - held).manhattanLength() <= 4
    assert canvas.frame.camera.scale > 2.5 * canvas.camera.fitted_scale
    assert {label.word for label in canvas.frame.labels} - named
    app.click(panel.network_page.fit)
    assert spot(panel, "note5") == start


def test_a_dragged_word_stays_until_undone_or_put_back(app, panel):
    start, shift = spot(panel, "apple"), QPoint(50, -30)
    drag(app, panel, start, shift)
    assert spot(panel, "apple") == start + shift
    undo(app)
    assert spot(panel, "apple") == start
    drag(app, panel, start, shift)
    app.click(panel.network_page.put_back)
    app.settle()
    assert spot(panel, "apple") == start and not panel.network_page.put_back.isVisible()


def test_the_slider_ends_on_its_last_value_and_is_one_step_to_undo(app):
    panel = opened(app, crowd())
    before = panel.state.communities
    for steps in range(21, 61, 3):
        panel.side.resolution.slider.setValue(steps)
        QApplication.processEvents()
    app.settle()
    after = panel.state.communities
    assert after.resolution == 3 and len(after.names) > len(before.names)
    assert np.array_equal(drawn(panel).communities, after.labels)
    undo(app)
    assert np.array_equal(drawn(panel).communities, before.labels)


def test_splitting_a_community_leaves_the_others(app):
    panel = opened(app, crowd())
    viewer, before = panel.network_page, panel.state.communities
    viewer.legend.setCurrentRow(0)
    app.settle()
    assert len(lit(panel)) == len(shown_column(viewer.detail.table, 0)) == len(before.members[0])
    app.click(viewer.split)
    app.settle()
    after = panel.state.communities
    assert len(set(after.labels[before.members[0]])) > 1
    assert set(before.names[1:]) <= set(after.names)
    app.click(viewer.rejoin)
    app.settle()
    assert panel.state.communities.names == before.names


def test_a_community_that_holds_together_says_so(app):
    panel = opened(app, tags("trio", {"a": "rose woody smoky"}))
    panel.network_page.legend.setCurrentRow(0)
    app.settle()
    app.click(panel.network_page.split)
    app.settle()
    assert "holds together" in panel.feedback.text
    assert not SETTINGS.load(app.workspace.project).splits


def test_merges_can_be_reviewed_changed_and_undone(app, panel):
    merging = page(app, panel, "Word merges")
    app.click(merging.changed_only)
    assert figures(merging.list, "Became") == {"fruit": "fruity"}
    app.click(merging.changed_only)

    def words_after(row, action):
        app.click_row(merging.list, row)
        app.click(action)
        app.settle()
        return set(panel.state.network.words)

    assert {"fruit", "fruity"} <= words_after("fruit", merging.keep)
    assert "fruit" not in words_after("fruit", merging.reset)
    assert "fishy" not in words_after("fishy", merging.drop)
    merging.target.setText("woody")
    assert "cedar" not in words_after("cedar", merging.merge)
    assert panel.state.network.frequencies[index(panel, "woody")] == 4
    undo(app)
    words = panel.state.network.words
    assert "cedar" in words and "fishy" not in words


def test_datasets_merge_by_molecule_with_a_row_each(app):
    app.add(tags("other", {"ester a": "fruity winey", "ionone": "violet woody"}))
    panel = opened(app, tags("lab", LAB))
    panel.side.others.item(0).setCheckState(Qt.CheckState.Checked)
    app.settle()
    assert frozenset(["winey", "pear"]) in links(panel)
    statistics = page(app, panel, "Statistics")
    assert shown_column(statistics.datasets, "Materials") == ["9", "2", "10"]
    assert [figures(statistics.figures, at)["Words"] for at in (1, 2, 3)] == ["9", "4", "11"]
    hubs = page(app, panel, "Hubs")
    choose(hubs.choice, "Hubs across the merged datasets")
    app.settle()
    assert figures(hubs.table)["fruity"] == "2"
    project = app.workspace.project
    app.workspace.edit(project.without_dataset(next(iter(project.datasets))), "removing")
    app.settle()
    assert "winey" not in panel.state.table.word_index


def test_the_demo_works_through_its_cut(app):
    demo = demo_panel()
    panel = opened(app, demo)
    assert_readable(panel)
    suggested = panel.side.cut.value
    panel.side.cut.box.setValue(suggested + 1)
    app.settle()
    assert len(panel.state.table.rows) == (demo.profiles.values >= suggested + 1 - 1e-9).sum()
    app.workspace.edit(
        SETTINGS.with_value(app.workspace.project, NetworkSettings(cut=1e6)), "too high a cut"
    )
    app.settle()
    assert panel.hint.isVisible() and "reaches the cut" in panel.hint.text()
    app.click(panel.side.default_cut)
    app.settle()
    assert panel.side.cut.value == suggested and panel.network_page.isVisible()


def test_statistics_and_degrees_agree_with_networkx(app, answer_file_dialog, tmp_path):
    panel = opened(app, crowd())
    network = panel.state.network
    graph = nx.empty_graph(len(network.words))
    graph.add_edges_from(zip(network.sources, network.targets, strict=True))
    table = page(app, panel, "Statistics").figures
    assert figures(table)["Clustering"] == f"{nx.average_clustering(graph):.3f}"
    assert "…" not in figures(table).values()
    path = answer_file_dialog(tmp_path / "figures.csv")
    app.click(table.export_button)
    app.settle()
    [row] = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert float(row["Clustering"]) == pytest.approx(nx.average_clustering(graph))
    degrees = page(app, panel, "Degrees")
    assert "power law" in degrees.caption.text() and "Log-normal" in degrees.chart.legend.text()
    lists = page(app, panel, "Lists")
    assert figures(lists.table, "Links")[network.words[0]] == str(graph.degree[0])


def test_stopped_work_can_go_on(app):
    panel = app.tab(TAB)
    app.workspace.add_dataset(crowd())
    panel.refresh()
    workers().cancel_shown()
    app.settle()
    assert panel.state is None and "Stopped" in panel.hint.text()
    app.click(panel.resume_button)
    app.settle()
    assert panel.state.statistics.complete and not panel.resume_button.isVisible()


def test_another_dataset_never_shows_the_last_one(app, panel):
    app.workspace.add_dataset(tags("pair", {"a": "rose minty"}))
    panel.refresh()
    assert panel.network_page.canvas.frame is None and not panel.export_button.isEnabled()
    app.settle()
    assert set(drawn(panel).words) == {"rose", "minty"}


def test_the_comparison_with_ones_own_text(app, panel, answer_file_dialog, tmp_path, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    language = page(app, panel, "Language")
    assert "Download" in language.brown.text() and BROWN.terms in language.credit.text()
    path = answer_file_dialog(tmp_path / "story.txt")
    path.write_text("Nothing smells here.")
    app.click(language.own)
    app.settle()
    assert "at least 3" in language.caption.text()
    path.write_text("A sweet apple. A pear lay on the cedar. Sweet cedar!")
    app.click(language.own)
    app.settle()
    assert (figures(language.table)["Words"], figures(language.table)["Links"]) == ("4", "2")
    choose(panel.side.window_size, "5 words")
    app.settle()
    assert figures(language.table)["Links"] == "3"


def test_a_vocabulary_marks_its_words(app, panel):
    words = VocabularyWords(("FRUIT", "Cedar"), ("apple",))
    app.workspace.edit(SAVED_WORDS.with_value(app.workspace.project, "short", words), "saving")
    app.settle()
    choose(panel.side.vocabulary, "short")
    app.settle()
    marks = [
        drawn(panel).marks[index(panel, word)] for word in ("fruity", "cedar", "apple", "pear")
    ]
    assert marks == [
        VocabularyMark.KEPT,
        VocabularyMark.KEPT,
        VocabularyMark.DROPPED,
        VocabularyMark.ABSENT,
    ]
    assert panel.network_page.legend.entries[0].name == "Kept by the vocabulary (2)"


def test_exports_hold_the_network_and_the_demo_mark(app, answer_file_dialog, tmp_path):
    panel = opened(app, demo_panel())
    network = panel.state.network

    def saved(suffix, button):
        path = answer_file_dialog(tmp_path / f"out{suffix}")
        app.click(button)
        app.settle()
        return path

    for suffix, read in ((".graphml", nx.read_graphml), (".gexf", nx.read_gexf)):
        path = saved(suffix, panel.export_button)
        assert read(path).size("weight") == network.counts.sum()
        assert DEMO_MARK in path.read_text()
    assert len(saved(".csv", panel.export_button).read_text().splitlines()) > len(network.counts)
    svg = ElementTree.parse(saved(".svg", panel.network_page.save_button))
    texts = [each.text for each in svg.iterfind(".//{*}text")]
    assert network.words[0] in texts and DEMO_MARK in texts[0]
    assert panel.network_page.legend.entries[0].name in texts
    image = QImage(str(saved(".png", panel.network_page.save_button)))
    assert (
        image.width() > PNG_SCALE * panel.network_page.canvas.width()
        and DEMO_MARK in image.text("Title")
    )

    for suffix in (".svg", ".png"):
        answer_file_dialog(tmp_path / "missing" / f"out{suffix}")
        app.click(panel.network_page.save_button)
        assert "cannot be written" in app.take_error()


def test_exported_text_is_as_large_on_screens_of_any_density(
    app, panel, answer_file_dialog, tmp_path
):
    usual_font, sizes = QApplication.font(), []
    try:
        for pixels in (9, 12, 18):  # Nine points at 72, 96 and 144 dots per inch.
            font = QApplication.font()
            font.setPixelSize(pixels)
            QApplication.setFont(font)
            path = answer_file_dialog(tmp_path / f"{pixels}.svg")
            app.click(panel.network_page.save_button)
            app.settle()
            texts = ElementTree.parse(path).iterfind(".//{*}text")
            sizes.append({each.get("font-size") for each in texts})
    finally:
        QApplication.setFont(usual_font)
    assert len(sizes[0]) > 1 and sizes[0] == sizes[1] == sizes[2]


def test_a_reopened_project_shows_the_same_picture(open_window, answer_file_dialog, tmp_path):
    app = open_window()
    panel = opened(app, crowd())
    panel.side.resolution.box.setValue(1.2)
    app.settle()
    panel.network_page.legend.setCurrentRow(0)
    app.settle()
    app.click(panel.network_page.split)
    app.settle()
    drag(app, panel, spot(panel, "note5"), QPoint(30, 30))
    before, settings = drawn(panel), panel.state.settings
    assert settings.splits and panel.state.moved_words
    path = answer_file_dialog(tmp_path / "lab.olfgui")
    app.menu("Save")
    app.settle()
    app.window.close()

    app = open_window()
    app.window.open_path(path)
    app.settle()
    panel = app.tab(TAB)
    assert panel.state.settings == settings
    assert np.array_equal(drawn(panel).positions, before.positions)


@pytest.mark.parametrize("descriptions", [{"a": "rose"}, {"a": "rose", "b": "woody"}])
def test_every_page_copes_without_links(app, descriptions):
    panel = opened(app, tags("bare", descriptions))
    assert "no links" in panel.headline.text()
    click(app, panel, spot(panel, "rose"))
    app.click(panel.network_page.focus)
    app.settle()
    assert lit(panel) == {"rose"} and shown_column(panel.network_page.detail.table, 0) == ["a"]
    for title in ("Word merges", "Lists", "Hubs", "Statistics", "Language"):
        page(app, panel, title)
    assert "Not enough data" in page(app, panel, "Degrees").caption.text()


def test_the_picture_follows_the_theme(app, panel):
    light, dark = QApplication.palette(), QPalette(QColor("#303030"))
    try:
        QApplication.setPalette(dark)
        app.settle()
        assert panel.network_page.canvas.frame.image.pixelColor(0, 0) == dark.base().color()
    finally:
        QApplication.setPalette(light)


def test_every_control_has_a_tooltip(app, panel):
    for title in ("Word merges", "Lists", "Statistics", "Degrees", "Language"):
        page(app, panel, title)
    for kind in (QAbstractButton, QComboBox, QAbstractSpinBox, QSlider):
        for control in panel.findChildren(kind):
            is_qts_own = isinstance(control.parent(), QLineEdit | QTabBar | QTableView)
            assert is_qts_own or control.toolTip() or control.parent().toolTip(), control


def test_communities_look_different_until_the_rare_ones_turn_gray():
    pairs, lone = np.arange(80).reshape(40, 2), np.array([80])
    styles = community_styles([*pairs, lone], frequencies=np.arange(81))
    assert len(set(styles[12:40]) - {NodeStyle()}) == 28
    assert {*styles[:12], styles[40]} == {NodeStyle()}


def test_importing_the_tab_loads_no_heavy_library():
    code = "import sys, olfgui.gui.panels.network; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"scipy", "pandas", "networkx", "numba"} & set(loaded.stdout.split())


def test_every_catalogue_set_opens_on_a_readable_picture(app, real_data):
    panel = app.tab(TAB)
    for entry in catalogue().values():
        if entry.name == "pommix":  # Its pairs of mixtures have a distance, and no words.
            continue
        app.add(load_public(entry))
        assert panel.state.table.name == entry.name
        assert_readable(panel)
        assert len(panel.network_page.canvas.frame.labels) >= 40
