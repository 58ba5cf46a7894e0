import numpy as np
import pandas as pd
import pytest

from tests.model.mixture.linear.plain import like_the_papers, plain_cancellation

PALETTE = "name,sweet,green,sour\nrose,4,0,-1.5\nlemon,0,2,6\ncedar,-3,1,0\n"


@pytest.fixture
def files(tmp_path):
    def write(palette, other, option="--target"):
        for name, text in (("P.csv", palette), ("T.csv", other)):
            (tmp_path / name).write_text(text, encoding="utf-8")
        return (
            "--palette",
            tmp_path / "P.csv",
            option,
            tmp_path / "T.csv",
            "--out",
            tmp_path / "W.csv",
        )

    return write


@pytest.mark.parametrize(("mu", "whites"), [(1, False), (0, False), (0.25, True)])
def test_cancel_solves_equation_2_with_descriptors_matched_by_name(command, files, mu, whites):
    dictionary, odors = like_the_papers(25, 8, 2)
    # Names that a reader of panel data would take for something else.
    descriptors = ["round", "age", "liking", "order", "sum", "green", "note", "7"]
    names = [f"m{row % 24}" for row in range(25)]
    palette = pd.DataFrame(dictionary, names, descriptors)
    smells = pd.DataFrame(odors, ["fish", "smoke"], descriptors).iloc[:, ::-1]
    given = files(palette.to_csv(), smells.to_csv(), "--odors")
    answer = command("design", "cancel", *given, "--mu", mu, *["--whites"] * whites)
    expected = plain_cancellation(dictionary, odors, mu, whites)
    assert answer["objective"] == pytest.approx(expected, rel=1e-6, abs=1e-8)
    weights = pd.read_csv(given[-1], index_col=0)
    assert weights.index.tolist() == names and weights.columns.tolist() == ["fish", "smoke"]
    left = odors + weights.to_numpy().T @ dictionary
    left -= whites * left.mean(axis=1, keepdims=True)
    own = (left**2).sum() / 2 + mu * np.linalg.norm(weights, axis=1).sum()
    assert own == pytest.approx(answer["objective"])


@pytest.mark.parametrize(
    ("palette", "target"),
    [
        (PALETTE, "name,sweet,green,sour\ngoal,1,1.5,4.125\n"),
        (PALETTE, "\ufeffOdor; Sour ;SWEET;green\r\nmean;4,125;1;1,5\r\n"),
        (PALETTE, "sweet,green,sour\n1,1.5,4.125\n"),
        (PALETTE, ",sweet,green,sour\n0,1,1.5,4.125\n"),
        (PALETTE, "name,sweet,green,sour\n101,1,1.5,4.125\n"),
        (
            ",name,smiles,price,sweet,green,sour,supplier\n"
            "0,rose,CCO,12,4,0,-1.5,A\n1,lemon,CCC,,0,2,6,B\n2,cedar,,3,-3,1,0,A\n",
            "name,sweet,green,sour\nx,1,1.5,4.125\n",
        ),
    ],
)
def test_match_gives_each_material_its_share(command, files, palette, target):
    given = files(palette, target)
    answer = command("design", "match", *given)
    shares = pd.read_csv(given[-1], index_col=0)["share"]
    assert shares.to_dict() == pytest.approx({"rose": 0.25, "lemon": 0.75, "cedar": 0})
    assert answer["materials"] == ["lemon", "rose"] and answer["distance"] < 1e-9
    assert command("design", "match", *given, "--max-materials", 1)["materials"] == ["lemon"]


def test_one_material_with_a_number_for_its_name(command, files):
    given = files("code,sweet,green\n7,1,1\n", "name,green,sweet\nx,-2,-2\n", "--odors")
    assert command("design", "cancel", *given, "--mu", 2)["objective"] == pytest.approx(3)
    assert pd.read_csv(given[-1]).iloc[0].tolist() == pytest.approx([7, 1], rel=1e-4)


@pytest.mark.parametrize(
    ("palette", "target", "complaint"),
    [
        (
            PALETTE,
            "name,sweet,green\na,1,2\n",
            'T.csv: the header has no column of numbers for "sour"',
        ),
        (PALETTE, "name,sweet,green,sour,woody\na,1,2,3,4\n", "P.csv: the header has no column"),
        (PALETTE, "name,sweet,green,sour\na,1,2,3\nb,1,2,3\n", "T.csv: it has 2 rows"),
        (PALETTE, "name,sweet,green,sour\na,1,much,3\n", 'T.csv: row 2, column C: "much"'),
        (PALETTE, "name,sweet,green,sour\n", "T.csv: "),
        (PALETTE.replace("0,2", ",2"), PALETTE, "P.csv: row 3, column B: the cell is empty"),
        (PALETTE.replace("0,2", "inf,2"), PALETTE, "P.csv: row 3, column B"),
        ("", PALETTE, "P.csv: "),
    ],
)
def test_bad_files_are_refused_by_place(refusal, files, palette, target, complaint):
    given = files(palette, target)
    assert complaint in refusal("design", "match", *given)
    assert not given[-1].exists()


def test_bad_options_are_refused(refusal, files):
    given = files(PALETTE, PALETTE, "--odors")
    assert "from 0 up" in refusal("design", "cancel", *given, "--mu", "-1")
    assert "also read" in refusal("design", "cancel", *given[:-1], given[1])
    assert "from 1 up" in refusal("design", "match", *files(PALETTE, PALETTE), "--max-materials", 0)
