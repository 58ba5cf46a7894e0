import numpy as np
import pytest

from olfgui.model.mixture import Formula, Line, Material, OdorModel, Palette, work_out

WORDS = ("rose", "lemon", "wood", "fish", "sweet", "smoke")


@pytest.fixture(autouse=True)
def no_public_data(request, monkeypatch):
    if "real_data" not in request.fixturenames:
        monkeypatch.delenv("OLFGUI_DATA", raising=False)


@pytest.fixture(scope="session")
def model():
    """It has no predictor, so that every number in a test can be worked out by hand."""
    return OdorModel(
        "six words", WORDS, tuple(f"sample {word}" for word in WORDS), 9 * np.eye(6) + 1
    )


@pytest.fixture(scope="session")
def pure():
    """A material that smells mostly of one word."""

    def make(name, word, strength=1.0, **more):
        profile = tuple((other, 10.0 if other == word else 1.0) for other in WORDS)
        return Material(name, strength=strength, profile=profile, **more)

    return make


@pytest.fixture(scope="session")
def formula():
    def make(amounts, **more):
        return Formula("Trial", tuple(Line(*pair) for pair in amounts.items()), **more)

    return make


@pytest.fixture
def palette(pure):
    return Palette(
        (
            pure("Rosy", "rose", 1, smiles="CC(CCC=C(C)C)CCO", cas="106-22-9", price=30),
            pure("Dear rose", "rose", 2, price=900),
            pure("Lemony", "lemon", 4, smiles="CC(C)=CCCC(C)=CC=O", cas="5392-40-5", price=20),
            pure("Woody", "wood", 0.1, price=60),
            pure("Fishy", "fish", 1000, dilution=0.01, price=5),
            pure("Sugary", "sweet", 0.5, price=15),
            pure("Smoky", "smoke", 50, price=100),
            Material("DPG", price=4),
            Material("Mystery", price=1),
        )
    )


@pytest.fixture
def bench(palette, model):
    return work_out(palette, model)
