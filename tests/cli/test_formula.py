from pathlib import Path

import pytest

CASES = Path(__file__).parents[1] / "model/mixture/cases"


@pytest.fixture(autouse=True)
def no_public_data(monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)


def limits_of(answer):
    return {c["substance"]: (c["percent"], c["limit"], c["status"]) for c in answer["limits"]}


def test_a_formula_with_purities(command):
    files = CASES / "formula_with_purity.csv", "--limits", CASES / "limits.csv"
    answer = command("formula", *files, "--category", "4")
    assert limits_of(answer)["Geraniol"] == (20, 5, "over")
    assert limits_of(answer)["Indole"] == (0.2, None, "unknown")
    assert answer["highest_doses"][0]["percent"] == 25 and answer["unknown"] == []
    assert answer["character"] and answer["timeline"][0]["character"]
    assert answer["allergens"] is None and "no table of allergens" in " ".join(answer["notes"])
    answer = command("formula", *files, "--product-share", "20%", "--complete")
    assert {check["status"] for check in answer["limits"]} == {"within"}


def test_a_natural_with_its_constituents_and_allergens(command, tmp_path):
    (allergens := tmp_path / "Allergens.csv").write_text("Name,CAS\nLinalool,201-134-4|78-70-6\n")
    answer = command(
        "formula", CASES / "formula_of_one_natural.csv", "--limits", CASES / "limits.csv",
        "--limits", allergens, "--compositions", CASES / "constituents.csv", "--rinse-off", 60,
    )  # fmt: skip
    assert limits_of(answer)["Geraniol"] == (40, 5, "over") and answer["unknown"] == []
    [linalool] = answer["allergens"]
    assert [linalool[key] for key in ("percent", "leave_on", "rinse_off")] == [55, True, False]


def test_what_is_refused(refusal, tmp_path):
    (broken := tmp_path / "broken.csv").write_text("Material,Grams\nCitral,-2\nDPG,5\nIndole,1\n")
    (bare := tmp_path / "list.csv").write_text("Name,CAS\nLinalool,78-70-6\n")
    one = "formula", CASES / "formula_with_purity.csv"
    assert "row 2" in refusal("formula", broken)
    assert "--name" in refusal("formula", CASES / "formulas.csv")
    assert "list.csv" in refusal(*one, "--limits", bare)
    assert "Category 4" in refusal(*one, "--limits", CASES / "limits.csv", "--category", "9")
    assert "percentage" in refusal(*one, "--product-share", "120")
