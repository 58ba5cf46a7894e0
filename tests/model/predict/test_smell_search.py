import numpy as np
import pytest

from olfgui.model.errors import InputError
from olfgui.model.predict import parse_wish, search

NAMES = (
    "ROSE", "FRUITY,CITRUS", "FRUITY,OTHER THAN CITRUS", "GREEN PEPPER", "HERBAL, GREEN,CUTGRASS",
    "BURNT,SMOKY", "Épicé", "Salt-t", "MUSHROOM", "OAK WOOD,COGNAC", "WOODY, RESINOUS",
)  # fmt: skip


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("more rose, less green", {0: 1, 4: -1}),
        ("Rosy but not smoke", {0: 1, 5: -1}),
        ("+roses -green pepper", {0: 1, 3: -1}),
        ("citrus", {1: 1}),
        ("greener and smokier, less peppery", {3: -1, 4: 1, 5: 1}),
        ("fruity", {1: 0.5, 2: 0.5}),
        ("less FRUITY, CITRUS", {1: -1}),
        ("less rose, green and mushroom", {0: -1, 4: -1, 8: -1}),
        ("less green; rose", {0: 1, 4: -1}),
        ("a bit more epice, no salt-t", {6: 1, 7: -1}),
        ("less cut grass", {4: -1}),
        ("not very woody", {10: -1}),
    ],
)
def test_wishes(text, weights):
    found = parse_wish(text, NAMES).weights
    assert {column: found[column] for column in np.flatnonzero(found)} == weights


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("more mushrom", '"mushrom" is not among the descriptors. Did you mean mushroom'),
        ("more xyzzy", "There are ROSE"),
        ("less", "Name a descriptor"),
        ("", "Name a descriptor"),
        ("rose " * 500, "up to 1,000"),
    ],
)
def test_a_wish_that_cannot_be_read_says_why(text, message):
    with pytest.raises(InputError, match=message):
        parse_wish(text, NAMES)


def test_likeness_is_pearson_s_r():
    profiles = np.random.default_rng(0).random((20, 6))
    profiles[7] = np.nan
    found = search(profiles, like=profiles[3])
    assert found.rows[0] == 3 and 7 not in found.rows and (np.diff(found.scores) <= 0).all()
    assert found.scores == pytest.approx(np.corrcoef(profiles[found.rows])[0])


def test_a_wish_alone_and_from_a_starting_point():
    profiles = np.array([[5, 5, 9, 0], [7, 3, 9, 0], [9, 0, 0, 9], [3, 7, 9, 0], [0, 9, 1, 1.0]])
    wish = parse_wish("more rose, less green", ["rose", "green", "musk", "fish"])
    assert search(profiles, wish=wish).rows.tolist() == [2, 1, 0, 3, 4]
    assert search(profiles, profiles[0], wish).rows[:3].tolist() == [1, 2, 0]


def test_lacking_what_is_unwanted_does_not_make_up_for_lacking_what_is_wanted():
    profiles = np.array([[0, 0], [17, 8], [58, 17], [2, 12], [1, 14], [3, 40.0]])
    rows = search(profiles, wish=parse_wish("more rose, less green", ["rose", "green"])).rows
    assert rows[:2].tolist() == [2, 1] and rows[-1] == 0
    assert search(profiles, wish=parse_wish("less green", ["rose", "green"])).rows[0] == 0
