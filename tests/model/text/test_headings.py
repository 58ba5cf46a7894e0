import pytest

from olfgui.model.text import find_columns, heading_meaning, heading_means, mentioned_meaning


@pytest.mark.parametrize(
    ("meaning", "fitting", "others"),
    [
        ("assessor", ["Panelist ID", "Prüfer", "JudgeName", "N° du juge"], ["Expert blend"]),
        ("sample", ["Probennummer", "Products", "Échantillon"], ["Green product"]),
        ("name", ["Name", "Full name"], ["Sample name"]),
        ("code", ["#", "Blinding code"], ["Sample code"]),
        ("liking", ["Overall liking", "How much do you like it?"], ["Rose-like", "Like ammonia"]),
        ("cas", ["CAS", "CAS-Nr.", "N° CAS", "CASRN", "CAS Registry Number"], ["Cassis"]),
        ("smiles", ["IsomericSMILES", "SMILES string"], ["Smell"]),
        ("inchikey", ["InChIKey", "Standard InChI Key"], ["InChI"]),
        ("molecule", ["IUPAC name", "Stoffname", "Nom du composé"], ["Peak", "Aroma"]),
        ("price", ["Prix (€/kg)", "€/kg"], ["Spice"]),
        ("not a sensor", ["Temp (°C)", "No."], ["NO2", "W1C"]),
    ],
)
def test_headings_of_a_meaning(meaning, fitting, others):
    assert [h for h in fitting + others if heading_means(h, meaning)] == fitting


def test_earlier_meanings_go_first():
    assert heading_meaning("Sample order", ["order", "sample"]) == "order"
    assert mentioned_meaning("Which sample did you taste?", ["assessor", "sample"]) == "sample"


def test_each_meaning_takes_its_best_column():
    headings = ["Product", "Weight %", "Raw material", "Weight (g)"]
    assert find_columns(headings, ["material", "amount", "price"]) == {"material": 2, "amount": 3}
