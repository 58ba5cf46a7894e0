from dataclasses import replace

import pytest

from olfgui.model.data.reading import read_dataset
from olfgui.model.enose.label_tables import labels_from_panel, labels_from_table
from olfgui.model.enose.runs import RunInfo
from olfgui.model.errors import InputError


def run(path, sample):
    return RunInfo(id=path, name=path.rpartition("/")[2], sample=sample, origin=f"/lab/{path}")


RUNS = [
    run("may/oil70001.nos", "oil7"),
    run("may/oil70002.nos", "oil7"),
    run("may/Huile é.nos", "Huile é"),
    run("may/test.nos", "test"),
    run("june/test.nos", "test"),
]


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "labels.csv").write_text(text, encoding)
    return labels_from_table(tmp_path / "labels.csv", RUNS)


def test_files_are_found_whatever_their_case_ending_and_folder(tmp_path):
    text = (
        "Fruity;File name\n3,5;OIL70001\n3,5;D:\\x\\oil70002.NOS\n2;huile e\n1;june/test\n9;gone\n"
    )
    matched = read(tmp_path, text, "cp1252")
    assert list(matched.labels["Fruity"].values()) == ["3.5", "3.5", "2", "1"]
    assert matched.labels["Fruity"]["june/test.nos"] == "1"
    assert matched.notes == [
        "No run was found for 1 row: gone.",
        "No row was found for 1 run: test.nos.",
    ]


def test_a_samples_row_labels_all_its_replicates(tmp_path):
    matched = read(tmp_path, "grade,oil\nA,Oil 07\nB,other\n")
    assert matched.labels == {"grade": {"may/oil70001.nos": "A", "may/oil70002.nos": "A"}}


def test_the_row_of_a_missing_file_does_not_label_its_namesake(tmp_path):
    matched = read(tmp_path, "file,y\nmay/oil70001.nos,A\njuly/oil70001.nos,B\n")
    assert matched.labels["y"] == {"may/oil70001.nos": "A"} and "july" in matched.notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,y\ntest.nos,A\n", "2 different runs"),
        ("file,y\noil70001,A\noil70001.nos,B\n", "row 2 and row 3 .* different y"),
        ("file,y\na,1\nb,2\n", "none of a and b"),
        ("file\noil70001.nos\n", "needs a column"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"labels.csv: .*{cause}"):
        read(tmp_path, text)


def test_a_panel_gives_its_means_unless_it_is_simulated(tmp_path):
    rows = ["Oil 7,Ann,3,0", "Oil 7,Bob,4,0", "Oil 8,Ann,1,2", "Oil 8,Bob,2,3"]
    (tmp_path / "panel.csv").write_text("\n".join(["sample,assessor,fruity,musty", *rows]))
    panel = read_dataset(tmp_path / "panel.csv")
    matched = labels_from_panel(panel, RUNS)
    assert matched.labels["fruity"] == {"may/oil70001.nos": "3.5", "may/oil70002.nos": "3.5"}
    with pytest.raises(InputError, match="simulated"):
        labels_from_panel(replace(panel, source=replace(panel.source, demo=True)), RUNS)
