import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from olfgui.model.network import OdorNetwork, lay_out
from olfgui.model.progress import Cancelled


def planted(seed, words, groups, loose=0):
    """Linked mostly within groups. The last `loose` words have no link."""
    random = np.random.default_rng(seed)
    linked = words - loose
    labels = np.concatenate([np.arange(linked) % groups, groups + np.arange(loose)])
    first = random.integers(linked, size=8 * linked)
    steps = np.where(random.random(len(first)) < 0.85, groups, 1)
    second = (first + steps * random.integers(1, 9, len(first))) % linked
    pairs = np.sort([first, second], axis=0)[:, first != second]
    (sources, targets), counts = np.unique(pairs, axis=1, return_counts=True)
    return np.minimum(random.zipf(1.6, words), 2000), sources, targets, counts, labels


def layout(frequencies, sources, targets, counts, labels, seed=0, **options):
    network = OdorNetwork(
        tuple(map(str, range(len(labels)))), frequencies, sources, targets, counts
    )
    return lay_out(network, labels, seed=seed, **options)


def overlaps(made):
    pairs = KDTree(made.positions).query_pairs(2 * made.radii.max(), output_type="ndarray")
    distances = np.hypot(*(made.positions[pairs[:, 0]] - made.positions[pairs[:, 1]]).T)
    return int((distances < made.radii[pairs].sum(axis=1)).sum())


@pytest.mark.parametrize(
    ("words", "groups", "loose"),
    [(4, 1, 0), (30, 3, 4), (400, 1, 0), (600, 8, 30), (600, 150, 0), (7000, 12, 100)],
)
@pytest.mark.parametrize("seed", range(3))
def test_no_word_covers_another_and_communities_stand_apart(seed, words, groups, loose):
    network = planted(seed, words, groups, loose)
    made, labels = layout(*network, seed), network[-1]
    assert np.isfinite(made.positions).all()
    assert overlaps(made) == 0
    nearest = KDTree(made.positions).query(made.positions, 2)[1][:, 1]
    assert (labels[nearest] == labels)[: words - loose].mean() > 0.9
    # No word strays so far that the others shrink to a speck.
    assert np.ptp(made.positions, axis=0).max() < 12 * np.sqrt(words)


def test_linked_words_lie_closer_than_others():
    frequencies, sources, targets, counts, labels = planted(0, 300, 1)
    made = layout(frequencies, sources, targets, counts, labels)
    distances = cdist(made.positions, made.positions)
    assert distances[sources, targets][made.backbone].mean() < 0.4 * distances.mean()


def test_a_word_used_more_is_never_smaller():
    network = planted(0, 100, 3)
    radii = layout(*network).radii[np.argsort(network[0])]
    assert (np.diff(radii) >= 0).all() and radii[-1] > 2 * radii[0]


def test_loose_words_are_lined_up_below_the_rest():
    y = layout(*planted(1, 200, 4, loose=12)).positions[:, 1]
    assert y[-12:].min() > y[:-12].max()
    assert len(np.unique(y[-12:].round(6))) <= 2


def test_the_seed_decides_the_picture():
    network = planted(2, 200, 4)
    first, again, other = (layout(*network, seed).positions for seed in (5, 5, 6))
    assert np.array_equal(first, again) and not np.allclose(first, other)


@pytest.mark.parametrize("words", [0, 1, 2, 50])
def test_a_network_without_links(words):
    none = np.arange(0)
    made = layout(np.ones(words, dtype=int), none, none, none, np.arange(words))
    assert made.positions.shape == (words, 2)
    assert words < 2 or overlaps(made) == 0


def test_it_can_be_cancelled():
    def cancel(fraction, activity):
        raise Cancelled

    with pytest.raises(Cancelled):
        layout(*planted(0, 50, 2), progress=cancel)
