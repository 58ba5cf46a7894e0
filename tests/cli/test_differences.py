import pytest

from tests.model.panel.panels import consumer_study


def test_panel_gives_means_letters_and_liking(command, refusal, tmp_path):
    table = consumer_study(path := tmp_path / "apples.csv")
    found = command("panel", path, "--names", "--control", "Apple A")
    means = table[table.Product != "Ideal"].groupby("Product").Crisp.mean()
    assert found["means"]["Crisp"] == pytest.approx(means.to_dict())
    letters = found["letters"]["Crisp"]
    assert "a" in letters["Apple F"] and "a" not in letters["Apple A"]
    assert found["p_control"]["Crisp"]["Apple F"] < 0.001 and found["references"] == ["Ideal"]
    assert "too much Sweet JAR" in found["liking"]["Liking"]["verdict"]

    found = command("panel", path, "--not-reference", "Ideal", "--exclude-session", "1")
    assert "Ideal" in found["means"]["Crisp"] and "p_session" not in found
    assert 'no session is called "9"' in refusal("panel", path, "--exclude-session", "9")
