import numpy as np
import pytest

from olfgui.model.data import corrections
from olfgui.model.data.atlas import as_published, corrected_atlas
from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.predict.storage import dataset_digest


def simulated(seed):
    """Applicability and use from 140 panelists' scores, with descriptors in families of six."""
    rng = np.random.default_rng(seed)
    odors = np.repeat(0.03 + 0.6 * np.eye(6)[np.arange(60) % 6], 6, axis=1)
    scores = (rng.random((140, 60, 36)) < odors) * rng.integers(1, 6, (140, 60, 36))
    use = 100 * (scores > 0).mean(axis=0)
    return np.sqrt(use * 20 * scores.mean(axis=0)).round(2), use.round(2)


def checked(applicability, use):
    samples = Factor(tuple(f"S{row}" for row in range(60)), np.arange(60))
    names = tuple(f"D{column}" for column in range(36))
    first, second = (Ratings("profiles", samples, names, each) for each in (applicability, use))
    return corrected_atlas(Dataset("atlas", Source("atlas"), first), second)


@pytest.mark.parametrize("seed", range(5))
def test_planted_slips_are_mended_and_can_be_put_back(seed):
    truth, use = simulated(seed)
    assert checked(truth, use).problems == ()
    typed = truth.copy()
    typed[3], use[3] = use[3], truth[3]
    typed[0, 1] = 0
    typed[1, 20], use[1, 20], truth[1, 20] = 45, 0.71, 0.45
    use[2, 30] = 70  # A slip in the use changes nothing.
    use[5, :18] = 0
    typed[:, 8], use[:, 8] = typed[:, 26], use[:, 26]
    dataset = checked(typed, use)
    assert [each.place for each in dataset.problems] == ["D8", "S0 (D1)", "S1 (D20)", "S3"]
    expected = np.delete(truth, 8, axis=1)
    assert dataset.ratings.values[0, 1] == pytest.approx(expected[0, 1], rel=0.15)
    np.testing.assert_array_equal(dataset.ratings.values[1:], expected[1:])
    assert corrections.OPEN not in corrections.outcomes(dataset)
    np.testing.assert_array_equal(as_published(dataset).ratings.values, typed)
    assert set(corrections.outcomes(as_published(dataset))) == {"Put back"}


def test_the_real_atlas_is_corrected_by_default(atlas):
    dataset = load_public(catalogue()["dravnieks"])
    frame = dataset.profiles.to_frame()
    assert frame.loc["Vanillin_high", "MUSHROOM"] == 0.42
    assert frame.loc["MethylAnthranilate_high", "BURNT CANDLE"] == 0.91
    assert "APPLE, FRUIT" not in frame and "SOUPY" in frame and frame.notna().all(axis=None)
    assert dataset_digest(dataset) != dataset_digest(atlas)  # No model of the slips is reused.
