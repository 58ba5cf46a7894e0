from tests.gui.random_walk import Walk


def test_a_short_random_walk_finds_no_fault(tmp_path, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    assert Walk(0, tmp_path).run(400) == []
