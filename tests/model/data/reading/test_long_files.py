import numpy as np
import pytest

from olfgui.model.data.reading import read_dataset, text_files
from olfgui.model.errors import InputError

VALUES = np.random.default_rng(0).uniform(0, 10, (900, 3)).round(1)


@pytest.fixture
def lines(monkeypatch):
    """A panel whose file is parsed in many pieces."""
    monkeypatch.setattr(text_files, "PIECE_BYTES", 700)
    rows = (f"Jé{at // 30},P{at % 30},{a},{b},{c},ok" for at, (a, b, c) in enumerate(VALUES))
    return ['"A title', 'of two lines"', "Judge,Product,sweet,sour,bitter,Comment", *rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "mixed"])
def test_pieces_join_into_the_whole_table(lines, tmp_path, encoding, end):
    lines[600] = lines[600].replace("ok", '"' + "a long remark\n" * 80 + '"')
    lines[703] = f"Jé23,P10,n/a,5x,{VALUES[700, 2]},ok"
    ends = ["\n" if at < 500 else "\r" for at in range(903)] if end == "mixed" else [end] * 903
    path = tmp_path / "panel.csv"
    path.write_bytes("".join(map(str.__add__, lines, ends, strict=False)).encode(encoding))
    dataset, expected = read_dataset(path), VALUES.copy()
    expected[700, :2] = np.nan
    np.testing.assert_array_equal(dataset.ratings.values, expected)
    assert dataset.ratings.assessors.levels == tuple(f"Jé{at}" for at in range(30))
    assert [(each.row, each.column) for each in dataset.problems if each.row] == [(700, 1)]


@pytest.mark.parametrize("row", range(500, 535, 3))
def test_an_overlong_row_is_named_wherever_the_cuts_fall(lines, tmp_path, row):
    lines[row] += ",7,8"
    path = tmp_path / "panel.csv"
    path.write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(InputError, match=f"row {row} has 8 cells"):
        read_dataset(path)
