import numpy as np
import pandas as pd
import pytest

from olfgui.model.data.reading import Choices, read_dataset

DESCRIPTORS = ["Lemon", "Rose", "Smoke", "Honey", "Clove"]


@pytest.fixture
def panel():
    """4 products x 7 judges x 2 replicates, each judge in a serving order of their own."""
    rng = np.random.default_rng(0)
    products, leniency = rng.uniform(2, 8, (4, 5)), rng.normal(0, 0.6, 7)
    rows = [
        [
            f"K{'abcdefg'[judge]}t",
            ["Alba", "Brío", "Cru", "Dune"][product],
            replicate + 1,
            *(products[product] + leniency[judge] + rng.normal(0, 0.5, 5)).round(1).tolist(),
        ]
        for judge in range(7)
        for replicate in range(2)
        for product in rng.permutation(4)
    ]
    return pd.DataFrame(rows, columns=["Judge", "Product", "Rep", *DESCRIPTORS])


@pytest.fixture
def read(tmp_path):
    """Read text, bytes or a data frame as a file."""

    def read(content, **choices):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(path, Choices(**choices))

    return read


@pytest.fixture
def assert_is_panel(panel):
    """Check a dataset's design, and its means against pandas."""

    def check(dataset, replicates=2, names=None):
        ratings, profiles = dataset.ratings, dataset.profiles
        expected = panel.groupby("Product")[DESCRIPTORS].mean().rename(index=names or {})
        found = pd.DataFrame(profiles.values, profiles.samples, profiles.descriptors)
        assert ratings.kind == "ratings"
        assert len(ratings.assessors.levels) == 7
        assert len(ratings.replicates.levels) == replicates
        assert found.shape == expected.shape
        np.testing.assert_allclose(found.loc[expected.index, DESCRIPTORS], expected)
        assert {problem.kind for problem in dataset.problems} <= {"note"}

    return check
