from pathlib import Path

import pandas as pd

PALETTE = Path(__file__).parent.parent / "model" / "mixture" / "cases" / "palette.csv"


def test_a_working_palette_is_known_without_a_download(command, tmp_path, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    path, out = tmp_path / "palette.csv", tmp_path / "out.csv"
    path.write_text(PALETTE.read_text("utf-8") + "Cumarin,,,9,9,,,\n", "utf-8")
    printed = command("materials", path, "--out", out)
    assert printed["kinds"] == {"molecule": 70, "natural": 15, "solvent": 3, "unknown": 1}
    assert printed["unknown"] == ["Cumarin"]
    table = pd.read_csv(out)
    assert list(table.columns[:6]) == ["name", "kind", "cas", "smiles", "words", "hours"]
    assert list(table.name) == list(pd.read_csv(path).Name)
    table = table.set_index("name")
    assert table.words["Florol"].startswith("muguet")
    assert table.hours["Lemon Oil"] < table.hours["Patchouli Oil"]
    assert table.suggestions["Cumarin"].startswith("Coumarin")
