from olfgui.model.network import WordMerges, tag_table
from olfgui.model.network.diagram import build_diagram
from olfgui.model.network.storage import (
    SETTINGS,
    NetworkSettings,
    load_moved_words,
    with_moved_words,
)
from olfgui.model.project import Project, Record
from tests.model.network.networks import tagged

# As version 0.2.0 wrote them.
STORED_SETTINGS = {
    "others": ["x"],
    "clean": False,
    "merges": {"a": "", "b": "c"},
    "cut": 2,
    "weight_kind": "association",
    "resolution": 1.5,
    "splits": ["a"],
    "seed": 3,
    "backbone_only": False,
    "least_weight": 2,
    "vocabulary": "v",
    "window": 4,
}
STORED_LAYOUT_KEY = "5fafc7601314afcc"
DATASET = tagged("rose;green", "rose;pine;green", "musk;amber")


def test_stored_settings_open_whole():
    project = Project().with_dataset(DATASET)
    project = project.with_record("network settings", project.current, Record(STORED_SETTINGS))
    merges = WordMerges().with_word("a", None).with_word("b", "c")
    expected = NetworkSettings(
        ("x",), False, merges, 2, "association", 1.5, ("a",), 3, False, 2, "v", 4
    )
    assert SETTINGS.load(project) == expected


def test_stored_places_find_their_layout():
    project = Project().with_dataset(DATASET)
    name = f"{project.current}/{STORED_LAYOUT_KEY}"
    project = project.with_record("network places", name, Record({"pine": [1.0, 2.0]}))
    diagram = build_diagram(tag_table([DATASET]), NetworkSettings())
    positions = diagram.positions(load_moved_words(project, diagram.layout_key))
    assert positions[diagram.table.word_index["pine"]].tolist() == [1, 2]
    assert not with_moved_words(project, diagram.layout_key, {}).records
