import pandas as pd
import pytest
from pytest import approx

VANILLIN, THIOL = "COc1cc(C=O)ccc1O", "SCc1ccco1"


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)

    def write(*rows):
        lines = ["formula,smiles,amount", *(",".join(map(str, row)) for row in rows)]
        (tmp_path / "in.csv").write_text("\n".join(lines))
        return tmp_path / "in.csv", "--out", tmp_path / "out.csv"

    return write


def table(path):
    return pd.read_csv(path, index_col=0, dtype={0: str})


def test_a_row_for_each_formula_in_order(command, files, tmp_path):
    arguments = files(
        ("mix 1 of 2", VANILLIN, 1), ("v", VANILLIN, 1), ("007", THIOL, 3),
        ("mix 1 of 2", THIOL, 1),
        ("split", THIOL, 5), ("split", "O=Cc1ccc(O)c(OC)c1", 2), ("split", VANILLIN, 3),
    )  # fmt: skip
    answer = command("smell", *arguments, "--distances", tmp_path / "d.csv")
    out = table(arguments[-1])
    assert list(out.index) == ["mix 1 of 2", "v", "007", "split"]
    assert list(out.columns) == answer["descriptors"] and not answer["demo"]
    mix, vanillin, thiol, split = out.to_numpy()
    assert mix == approx(split) and abs(mix - thiol).sum() < abs(mix - vanillin).sum() / 5
    assert table(tmp_path / "d.csv").iloc[0, 3] == 0
    command("smell", *arguments, "--equal-intensity")
    mix, *_, split = table(arguments[-1]).to_numpy()
    assert mix == approx((vanillin + thiol) / 2) and split == approx(mix)


def test_structures_that_differ_only_in_case_stay_apart(command, files):
    arguments = files(("a", "OC1CCCCC1", 1), ("b", "Oc1ccccc1", 1), ("c", "Oc1ccccc1", 1))
    command("smell", *arguments)
    first, second, third = table(arguments[-1]).to_numpy()
    assert first != approx(second) and second == approx(third)


def test_a_formula_with_a_bad_row_is_left_blank(command, files):
    arguments = files(("a", VANILLIN, 1), ("a", "C1CC", 1), ("b", THIOL, 1), ("c", THIOL, -1))
    answer = command("smell", *arguments)
    assert answer["left_blank"] == ["a", "c"] and "row 3, column B" in answer["problems"][0]
    assert list(table(arguments[-1]).isna().all(axis=1)) == [True, False, True]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("a", "C1CC", 1), "row 2, column B"),
        (("a", THIOL, "much"), "row 2, column C"),
        (("a", THIOL, ""), "row 2, column C"),
        (("a", THIOL, 0), "no amount above 0"),
    ],
)
def test_bad_input(refusal, files, row, cause):
    arguments = files(row)
    message = refusal("smell", *arguments)
    assert "in.csv" in message and cause in message and not arguments[-1].exists()


def test_it_learns_from_trials(command, refusal, files, tmp_path):
    glycol = "CC(O)CO"
    files(
        ("v", VANILLIN, 1), ("v", glycol, 9), ("t", THIOL, 1), ("t", glycol, 9999),
        ("both", VANILLIN, 1000), ("both", THIOL, 1), ("both", glycol, 8999), ("unrated", THIOL, 1),
    )[0].rename(tmp_path / "t.csv")  # fmt: skip
    (tmp_path / "r.csv").write_text("formula,Cake,Espresso\nt,0.2,4.1\nv,3.9,0.1\nboth,2.2,2.4\n")
    arguments = *files(("a", VANILLIN, 1), ("a", glycol, 19)), "--trials", tmp_path / "t.csv"
    assert "go together" in refusal("smell", *arguments)
    answer = command("smell", *arguments, "--ratings", tmp_path / "r.csv")
    out = table(tmp_path / "out.csv")
    assert list(out.columns) == ["Cake", "Espresso"] and out.Cake["a"] > 2 * out.Espresso["a"]
    assert "Trials without ratings: unrated." in answer["notes"]
    (tmp_path / "r.csv").write_text("formula,Cake,Espresso\nx,0.2,4.1\ny,3.9,0.1\n")
    assert "no row has the name" in refusal("smell", *arguments, "--ratings", tmp_path / "r.csv")
