import pytest

from olfgui.model.text import chemical_key, fold_text, letters_key, name_key, sample_key


@pytest.mark.parametrize(
    ("key", "same", "different"),
    [
        (name_key, ["Rose  Oxide", " rose oxide"], ["Rosé", "Rose"]),
        (fold_text, ["Crème  d’Été", "creme d'ete"], ["a-b", "a b"]),
        (letters_key, ["Fruity, citrus", "FRUITY.CITRUS"], ["Note 1", "Note 2"]),
        (sample_key, ["Oil 07", "oil_7", "OIL7."], ["0.5%", "0.05%", "A+", "A", "1-2", "12"]),
        (chemical_key, ["β-Ionone", "beta ionone®", "b-ionone"], ["(+)-carvone", "(−)-carvone"]),
    ],
)
def test_which_spellings_are_one_name(key, same, different):
    assert len(set(map(key, same))) == 1
    assert len(set(map(key, different))) == len(different)
