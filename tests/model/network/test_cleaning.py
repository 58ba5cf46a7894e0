import json
import random

import pytest

from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.network import TagOptions, WordMerges, match_descriptors, tag_table
from olfgui.model.network.cleaning import in_vocabulary
from olfgui.model.network.storage import NetworkSettings
from olfgui.model.project.codec import decode, encode
from olfgui.model.text.odor_words import lexicon, smells_in
from tests.model.network.networks import RAW, tagged, words_by_material


def stored_merges(pairs):
    return decode(NetworkSettings, {"merges": pairs}, "The record").merges


@pytest.mark.parametrize(
    ("text", "smells"),
    [
        ("powerful green grass somewhat fruity gassy", "green|grass|fruity|gassy"),
        ("slightly fruity odor", "fruity"),
        ("Black Currant with a hint of rose-like notes", "black currant|rose"),
        ("lily-of-the-valley", "lily of the valley"),
        ("sweet burnt rubber and lemon peel", "sweet|burnt rubber|lemon peel"),
        ("rose jasmine violet", "rose|jasmine|violet"),
        ("burnt roasted coffee", "burnt|roasted coffee"),
        ("lemon, grass", "lemon|grass"),
        ("currant black currant", "black currant"),
        ("hay new mown hay", "new mown hay"),
        ("fruity yuzu odor", "fruity|yuzu"),
        ("not sweet", ""),
        ("more woody than jasmine", "woody"),
        ("not at all sweet, woody", "woody"),
        ("non-sweet woody", "woody"),
        ("not black currant but green", "green"),
        ("neither sweet nor fruity. Smoky", "smoky"),
        ("not sweet or sour", ""),
        ("sweet or sour", "sweet|sour"),
        ("floral without green grassy notes", "floral"),
        ("sulfur-free garlic", "garlic"),
        ("not only sweet but also green", "sweet|green"),
        ("not yuzu", ""),
        ("almost odorless", ""),
        ("no odor", ""),
    ],
)
def test_free_text(text, smells):
    assert "|".join(smells_in(text)) == smells


@pytest.mark.parametrize(
    "tag",
    ["a", "B", "W12", "tag_3", "A-12", "odor 1", "101", "1,8-cineole", "sea salt", "süß", "c++"],
)
def test_codes_and_unknown_words_stay_intact(tag):
    assert smells_in(tag) == [tag]


def test_made_up_words_are_never_changed_or_merged():
    rng = random.Random(0)
    stems = {"zq" + "".join(rng.choices("abcdefgh", k=3)) for _ in range(60)}
    words = {stem + ending for stem in stems for ending in ("", "y", "s", "ic")}
    assert set(tag_table([tagged(*sorted(words))]).words) == words


def test_different_smells_stay_apart():
    words = ["pine", "pineapple", "apple", "rose", "rosemary", "butter", "butterscotch", "pepper"]
    words += ["peppermint", "mint", "lemon", "lemongrass", "grape", "grapefruit", "musk", "musty"]
    words += ["clove", "clover", "pea", "pear", "peach", "tar", "tart", "currant", "black currant"]
    assert set(tag_table([tagged(*words)]).words) == set(words)


def test_every_smell_of_the_lexicon_survives_cleaning():
    assert not set(lexicon().smells) & set(lexicon().grammar)
    assert all(smells_in(smell) == [smell] for smell in lexicon().smells)


def test_forms_merge_under_the_commonest_spelling():
    data = tagged("Fruity;blackcurrant", "fruit;fruity;black currant", "black currant", "odorless")
    table = tag_table([data])
    assert dict(zip(table.words, table.frequencies, strict=True)) == {
        "black currant": 3,
        "fruity": 2,
    }
    changes = {each.raw: (each.action, each.materials) for each in table.changes}
    assert changes["fruit"] == ("merged", 1) and changes["odorless"] == ("dropped", 1)
    assert table.materials == ("m0", "m1", "m2") and "1 material with no word" in table.notes[0]
    assert len(tag_table([data], RAW).words) == 4  # The reader has joined case and spaces.


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ({"fruit": "fruit"}, [{"fruity", "lime"}, {"fruit", "lemon"}, {"fruit"}]),
        ({"LIME": "lemon"}, [{"fruit", "lemon"}, {"fruit", "lemon"}, {"fruit"}]),
        ({"fruit": None}, [{"fruity", "lime"}, {"lemon"}]),
        ({"lime": "lemon", "lemon": "Citrus"}, [{"fruit", "citrus"}] * 2 + [{"fruit"}]),
        ({"lime": "lemon", "lemon": "lime"}, [{"fruit", "lime"}] * 2 + [{"fruit"}]),
        ({"faint": "faint"}, [{"fruit", "lime"}, {"fruit", "lemon", "faint"}, {"fruit"}]),
    ],
)
def test_the_users_changes(pairs, expected):
    data = tagged("fruity;lime", "fruit;lemon;faint", "a fruit odor")
    table = tag_table([data], TagOptions(merges=stored_merges(pairs)))
    assert list(words_by_material(table).values()) == expected


def test_changes_are_stored_and_taken_back():
    merges = (
        WordMerges().with_word("Lime", "citrus").with_word("lime", "lemon").with_word("x", None)
    )
    stored = encode(NetworkSettings, NetworkSettings(merges=merges))
    assert stored_merges(json.loads(json.dumps(stored))["merges"]) == merges
    assert merges.without("LIME").without("x") == WordMerges()
    with pytest.raises(InputError):
        stored_merges({"lime": 3})


def test_no_words_left():
    with pytest.raises(NotEnoughData, match="no odor word"):
        tag_table([tagged("odorless", "not sweet")])


def test_a_vocabulary_is_matched_to_words():
    words = ["fruit", "citrus", "grass", "violet", "pepper", "black pepper", "light", "pineapple"]
    names = [
        "FRUITY,CITRUS",
        "FRUITY,OTHER THAN CITRUS",
        "VIOLETS",
        "BLACK PEPPER",
        "LIGHT",
        "PINE",
    ]
    assert list(match_descriptors(words, names).values()) == [(0, 1), (0,), (3,), (5,), (6,), ()]
    assert in_vocabulary(words, names[1:3]).nonzero()[0].tolist() == [0, 3]
