import pytest

from olfgui.model.data.reading import read_dataset, read_text


@pytest.mark.parametrize("text", ["ethyl acetate\nβ-ionone\nVanillin\n", "name,a\nrose,−2\n"])
def test_a_short_utf8_list_is_not_taken_for_windows_text(tmp_path, text):
    (path := tmp_path / "list.txt").write_text(text, "utf-8")
    assert read_text(path) == text.rstrip()


def test_cas_numbers_name_the_samples_or_else_give_their_identity(tmp_path):
    path = tmp_path / "ratings.csv"
    path.write_text("CAS,sweet,green\n121-33-5,9,0.5\n78-70-6,4,2\n928-96-1,1,8\n")
    assert read_dataset(path).profiles.samples == ("121-33-5", "78-70-6", "928-96-1")
    path.write_text("Sample,CAS,sweet,green\nA,121-33-5,9,0.5\nB,78-70-6,4,2\nC,78-70-6,1,8\n")
    assert read_dataset(path).profiles.identities == ("121-33-5", "78-70-6", "78-70-6")
