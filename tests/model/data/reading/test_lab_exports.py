"""Layouts of sensory software, of web forms and of workbooks that people keep by hand."""

import numpy as np
import pandas as pd
import pytest

from olfgui.model.data.reading import AmbiguousFile, read_dataset
from olfgui.model.errors import InputError

WORDS = ["Lemon", "Rose", "Smoke", "Honey", "Clove"]
PEOPLE = ["Anna", "Ben", "Carla", "Dev", "Eva", "Finn", "Gina"]


@pytest.fixture
def once(panel):
    return panel[panel.Rep == 1].drop(columns="Rep").reset_index(drop=True)


def stamps(count):
    return [f"3/4/2026 10:{row % 60:02}:00 AM" for row in range(count)]


def assert_means(dataset, frame):
    profiles = dataset.profiles
    assert list(profiles.descriptors) == WORDS and len(dataset.ratings.assessors.levels) == 7
    expected = frame.groupby("Product")[WORDS].mean().rename(index=str)
    np.testing.assert_allclose(profiles.values, expected.loc[list(profiles.samples)])


@pytest.mark.parametrize("header", ["Sample_Start_Time_Stamp", "When the sample was handed out"])
def test_times_are_no_samples(header, panel, read):
    assert_means(read(panel.assign(**{header: stamps(len(panel))})), panel)


def test_a_name_is_preferred_to_a_letter(panel, read):
    frame = panel.rename(columns={"Product": "Sample Name"})
    frame.insert(0, "Sample Code", panel.Product.str[0])
    assert_means(read(frame), panel)


@pytest.mark.parametrize("question", ["Enter the sample code", "Which sample did you get?"])
def test_a_survey_asks_for_the_code(question, once, read):
    once["Product"] = once.Product.map({"Alba": 417, "Brío": 862, "Cru": 235, "Dune": 590})
    records = {
        "Response Type": 0,
        "Duration (in seconds)": 300 + once.index * 7 % 90,
        "Response ID": [f"R_{row * 7919:x}" for row in once.index],
    }
    frame = pd.concat([pd.DataFrame(records), once], axis=1)
    assert_means(read(frame.rename(columns={"Product": question})), once)


@pytest.mark.parametrize("is_stamped", [True, False])
def test_the_name_on_a_form_is_the_assessor(is_stamped, once, read):
    if not is_stamped:
        once["Product"] = "Sample " + once.Product.str[0]
    frame = once.pivot(index="Judge", columns="Product").rename_axis("Name")
    frame.columns = [f"{product} [{word}]" for word, product in frame.columns]
    frame = frame.reset_index()
    if is_stamped:
        assert_means(read(frame.assign(Timestamp=stamps(7)), headers="sample,descriptor"), once)
    else:
        assert_means(read(frame), once)


@pytest.mark.parametrize("name", ["Summary", "Everyone"])
def test_a_sheet_of_means_is_no_assessor(name, once, tmp_path):
    sheets = {f"Judge {n}": rows for n, (_, rows) in enumerate(once.groupby("Judge"), 1)}
    sheets[name] = once
    with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
        for title, rows in sheets.items():
            rows.groupby("Product")[WORDS].mean().round(1).to_excel(writer, sheet_name=title)
        once[["Product"]][:4].reindex(columns=["Product", *WORDS]).to_excel(
            writer, sheet_name="Template", index=False
        )
    assert_means(read_dataset(tmp_path / "book.xlsx"), once)


def test_an_average_does_not_replace_the_assessors_beside_it(once, read):
    long = once.melt(["Product", "Judge"], var_name="Attribute")
    frame = long.pivot_table("value", ["Product", "Attribute"], "Judge", sort=False)
    assert_means(read(frame.assign(Average=frame.mean(axis=1).round(2)).reset_index()), once)


def test_sorting_into_a_set_number_of_groups_is_asked_about(read):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.permutation(12) % 4 + 1 for name in PEOPLE})
    frame.insert(0, "Product", [f"Wine {number}" for number in range(12)])
    with pytest.raises(AmbiguousFile, match="sorting"):
        read(frame)
    described = frame.iloc[:, :6].set_axis(["Product", *WORDS], axis=1)
    assert list(read(described).ratings.descriptors) == WORDS


@pytest.mark.parametrize("products", [3, 5])
def test_a_small_panel_may_agree_throughout(products, read):
    rng = np.random.default_rng(0)
    rows = [
        [f"P{product}", judge, product + 1, *(product // 2 + 2 + (rng.random(4) < 0.3))]
        for product in range(products)
        for judge in PEOPLE[:3]
    ]
    dataset = read(pd.DataFrame(rows, columns=["Product", "Judge", *WORDS]))
    assert list(dataset.ratings.descriptors) == WORDS


def test_one_unused_point_does_not_end_the_scale(once, read):
    ratings = np.random.default_rng(0).integers(0, 7, (len(once), 5))
    ratings[0, 0], ratings[9, 2] = 7, 9
    once[WORDS] = ratings
    assert_means(read(once), once)


def test_the_label_of_a_block_says_what_its_title_names(once, read):
    blocks = (
        f"Sample: {product}\n" + rows.drop(columns="Product").to_csv(index=False)
        for product, rows in once.groupby("Product")
    )
    assert_means(read("\n".join(blocks)), once)


@pytest.mark.parametrize("name", ["Panel mean", "ALL"])
def test_rows_of_means_are_no_assessor(name, once, read):
    means = once.groupby("Product", as_index=False)[WORDS].mean().round(2).assign(Judge=name)
    assert_means(read(pd.concat([once, means])), once)
    assert_means(read(once.replace({"Kat": "ALL"})), once)


def test_a_column_of_bare_names_is_asked_about(once, tmp_path):
    frame = once.pivot(index="Judge", columns="Product").rename_axis("Name")
    frame.columns = [f"{product} - {word} aroma" for word, product in frame.columns]
    frame.to_csv(path := tmp_path / "table.csv")
    with pytest.raises(AmbiguousFile) as asked:
        read_dataset(path)
    first, second = (read_dataset(path, a.choices).ratings for a in asked.value.question.answers)
    assert set(first.samples.levels) == set(second.assessors.levels) == set(once.Product)


@pytest.mark.parametrize("header", ["Your initials", "Name"])
def test_anonymous_is_not_the_assessor(header, once, read):
    assert_means(read(once.rename(columns={"Judge": header}).assign(Email="anonymous")), once)


def test_a_box_that_is_saved_as_its_word_is_a_tick(once, read):
    once[WORDS] = np.random.default_rng(0).random((len(once), 5)) < 0.5
    boxes = {f"Check all that apply - {word}": np.where(once[word], word, "") for word in WORDS}
    assert_means(read(once[["Judge", "Product"]].assign(Liking=once.index % 9 + 1, **boxes)), once)


def test_a_scale_of_words_is_named_as_the_cause(once, read):
    steps = np.random.default_rng(0).choice(["faint", "weak", "strong"], (len(once), 3))
    once[["Sweet", "Sour", "Bitter"]] = steps
    with pytest.raises(InputError, match="the ratings are texts such as"):
        read(once.drop(columns=WORDS))
