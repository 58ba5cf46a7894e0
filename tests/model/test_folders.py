import pytest

from olfgui.model.folders import user_folder


def test_a_folder_that_cannot_be_made_fails_only_on_writing(private_home):
    private_home.touch()
    folder = user_folder("cache")
    with pytest.raises(OSError):
        (folder / "file").touch()


def test_an_account_needs_no_home_folder(monkeypatch, tmp_path):
    pwd = pytest.importorskip("pwd")
    for name in ("OLFGUI_HOME", "HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pwd, "getpwuid", lambda user: {}[user])
    monkeypatch.chdir(tmp_path)
    assert not user_folder("config").exists() and not any(tmp_path.iterdir())
