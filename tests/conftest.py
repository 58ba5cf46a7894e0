import os
from pathlib import Path
from unittest.mock import patch

import pytest

from olfgui.gui.system_libraries import missing_libraries_message

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# As in the program, whose own threads fill the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    # Before pytest-qt imports Qt, which would fail with no word on what to install.
    if message := missing_libraries_message():
        raise pytest.UsageError(message)
    # The programs that tests start fail on the same warnings as the tests.
    os.environ.setdefault("PYTHONWARNINGS", ",".join(config.getini("filterwarnings")))


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data that OLFGUI_DATA names."""
    folder = os.environ.get("OLFGUI_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("OLFGUI_DATA does not name a folder of public data")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Keep settings, downloads and logs out of the developer's own folders."""
    monkeypatch.setenv("OLFGUI_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session", autouse=True)
def shared_odor_models():
    """Each test has an empty cache folder, and the default odor model takes ten seconds."""
    from olfgui.model.predict import storage

    train, models = storage.train, {}

    def train_once(dataset, also, method, seed, progress):
        sources = tuple((each.name, storage.dataset_digest(each)) for each in (dataset, *also))
        if (sources, method, seed) not in models:
            models[sources, method, seed] = train(dataset, also, method, seed, progress)
        return models[sources, method, seed]

    with patch.object(storage, "train", train_once):
        yield


@pytest.fixture(scope="session")
def atlas(real_data):
    """As published, since the papers' figures are for that."""
    from olfgui.model.data.atlas import as_published
    from olfgui.model.data.catalogue import catalogue, load_public

    return as_published(load_public(catalogue()["dravnieks"]))
