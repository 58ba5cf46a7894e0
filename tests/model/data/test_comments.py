import pytest

from olfgui.model.data.reading import read_dataset
from olfgui.model.network import TagOptions, tag_table
from olfgui.model.text.odor_words import words_in_comments


@pytest.mark.parametrize(
    ("comment", "words"),
    [
        ("ammonia!! hardly any salt", ["ammonia"]),
        ("mushroom, not salty enough", ["mushroom"]),
        ("not enough lemon but sweet", ["sweet"]),
        ("could be sweeter, needs more vanilla", []),
        ("too salty for me", ["salty"]),
        ("I didn't like the bitterness", ["bitterness"]),
        ("wasn't creamy at all, reminds me of my grandmother", []),
        ("less sour than the last one, squeaky", ["squeaky"]),
    ],
)
def test_a_comment_gives_the_words_that_it_affirms(comment, words):
    assert words_in_comments([comment]) == [words]


def test_all_tabs_get_one_product_by_word_table(tmp_path):
    path = tmp_path / "comments.csv"
    path.write_text(
        "Consumer,Product,Comment\n"
        'C1,Brie,"mushrooms, not salty enough"\nC2,Brie,mushroomy and nutty\n'
        "C3,Brie,a bit mushroom\n"
        "C1,Gouda,too salty for me\nC2,Gouda,salty and nuty\nC3,Gouda,Didn't like it\n"
    )
    dataset = read_dataset(path)
    counts = (3 * dataset.profiles.to_frame()).round().to_dict("list")
    assert counts == {"mushroom": [3, 0], "nutty": [1, 1], "salty": [0, 2]}
    assert set(tag_table([dataset], TagOptions(cut=0.1)).words) == set(counts)
