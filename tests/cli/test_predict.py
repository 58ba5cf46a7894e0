import csv

import numpy as np
import pytest

from olfgui.model.data.demo import starter_materials
from olfgui.model.data.molecules import inchikey
from olfgui.model.data.reading import read_dataset
from olfgui.model.predict import train
from tests.odorants import GROUPS, molecules, write_ratings, write_rows, write_spectra

NEW = molecules([9])


@pytest.fixture(autouse=True)
def no_catalogue(monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)


@pytest.fixture
def ratings(tmp_path):
    return write_ratings(tmp_path / "ratings.csv", molecules())


@pytest.fixture
def predict(command, tmp_path):
    def run(data, table, *more):
        out = tmp_path / "out.csv"
        fields = command("predict", "--train", data, "--for", table, "--out", out, *more)
        return fields, list(csv.reader(out.read_text("utf-8").splitlines()))

    return run


def main_words(rows):
    return [list(GROUPS)[np.argmax(np.array(row[1:5], float))] for row in rows]


def test_rows_keep_their_order_and_a_bad_one_is_blank(predict, ratings, tmp_path):
    _, known, _ = molecules()[0]
    listed = [["a", NEW[2][1], 9], ["=b", "C1CC", 1], ["salt", "[Na+].[Cl-]", 2], ["d", known, 3]]
    table = write_rows(tmp_path / "new.csv", [["name", "smiles", "fruity"], *listed])
    fields, (header, *rows) = predict(ratings, table)
    assert header == ["name", *GROUPS, "remark"]
    assert [row[0] for row in rows] == ["a", "'=b", "salt", "d"]
    assert [row.pop() for row in rows] == ["", "", "probably odorless", ""]
    assert rows[1][1:] == [""] * 4
    # Even a molecule that was rated gets the model's prediction.
    expected = train(read_dataset(ratings)).predict([NEW[2][1], known]).values
    np.testing.assert_allclose(np.array([rows[0][1:], rows[3][1:]], float), expected, rtol=1e-4)
    assert fields["unlike"] == ["salt"] and fields["predicted"] == 3
    assert fields["problems"][0].startswith("row 3 (=b)")


def test_details_add_intervals_and_measured_values(predict, ratings):
    _, (header, first, *_) = predict(ratings, ratings, "--details")
    row = dict(zip(header, first, strict=True))
    assert float(row["fruity low"]) <= float(row["fruity"]) <= float(row["fruity high"])
    assert float(row["fruity measured"]) == read_dataset(ratings).profiles.values[0, 0]


def test_samples_that_are_only_names_are_learned_from(predict, tmp_path):
    rated = [[each.name, n % 7, n % 5 + 0.5] for n, each in enumerate(starter_materials()[:20])]
    rows = [["compound", "sweet", "green"], *rated, ["House accord", 1, 2]]
    data = write_rows(tmp_path / "lab.csv", rows)
    fields, _ = predict(data, data)
    assert fields["trained_on"] == 20
    assert "House accord" in fields["notes"][-1]


def test_a_bad_structure_in_the_training_data_is_reported(predict, tmp_path):
    data = write_ratings(tmp_path / "lab.csv", [*molecules(), ("typo", "C1CC", "green")])
    fields, _ = predict(data, data)
    assert fields["trained_on"] == 28 and fields["notes"][-1].startswith("sample typo")


def test_spectra_are_matched_on_the_first_block_or_given_themselves(predict, ratings, tmp_path):
    library = write_spectra(tmp_path / "library.msp", molecules())
    unknown = write_spectra(tmp_path / "unknown.msp", NEW)
    keys = [[name, inchikey(smiles)[:14] + "-AAAAAAAASA-N"] for name, smiles, _ in NEW]
    table = write_rows(tmp_path / "t.csv", [["name", "inchikey"], *keys, ["x", inchikey("CO")]])
    fields, (_, *rows) = predict(ratings, table, "--spectra", library, "--spectra", unknown)
    assert main_words(rows[:4]) == list(GROUPS) and rows[4] == ["x", "", "", "", ""]
    assert "no spectrum" in fields["problems"][0]
    # The model learns nothing from the spectra that it is asked about.
    assert predict(ratings, unknown, "--spectra", library)[1][1:] == rows[:4]


def test_a_row_takes_a_usable_spectrum_even_if_that_states_only_a_smiles(
    predict, ratings, tmp_path
):
    name, smiles, word = NEW[2]
    library = write_spectra(tmp_path / "library.msp", molecules())
    unknown = write_spectra(tmp_path / "unknown.msp", [NEW[2]])
    stated = f"InChIKey: {inchikey(smiles)}\n"
    useless = f"Name: air\n{stated}Num Peaks: 1\n18 999\n\n"
    unknown.write_text(useless + unknown.read_text().replace(stated, ""))
    table = write_rows(tmp_path / "t.csv", [["name", "smiles"], [name, smiles]])
    _, (_, *rows) = predict(ratings, table, "--spectra", library, "--spectra", unknown)
    assert main_words(rows) == [word]


def test_what_cannot_work_is_refused(refusal, ratings, tmp_path):
    def refused(table, *more, out=tmp_path / "out.csv"):
        return refusal("predict", "--train", ratings, "--for", table, "--out", out, *more)

    assert "--spectra" in refused(write_spectra(tmp_path / "unknown.msp", NEW))
    assert "no method" in refused(ratings, "--method", "magic")
    assert "also read" in refused(ratings, out=ratings)
    assert "missing.csv" in refused(tmp_path / "missing.csv")
    assert not (tmp_path / "out.csv").exists()


def test_a_column_of_the_list_can_be_given_its_role(predict, ratings, tmp_path):
    listed = [["Regal", "Flasche", "Menge"], ["oben", "vanillin", 1], ["unten", "linalool", 2]]
    table = write_rows(tmp_path / "new.csv", listed)
    fields, (_, *rows) = predict(ratings, table, "--column", "Flasche=name")
    assert [row[0] for row in rows] == ["vanillin", "linalool"] and fields["predicted"] == 2
