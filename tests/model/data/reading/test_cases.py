"""Small files laid out as labs' real ones are, each with its right reading."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from olfgui.model.data import adjusted_means
from olfgui.model.data.corrections import taken_back
from olfgui.model.data.reading import AmbiguousFile, Choices, Document, preview, read_dataset
from olfgui.model.errors import InputError

CASES = Path(__file__).with_name("cases")
FOUR = ("Citrus", "Woody", "Sweet", "Bitter")


def case(name, **choices):
    return read_dataset(CASES / f"{name}.csv", Choices(**choices))


@pytest.mark.parametrize(
    ("name", "samples", "assessors", "descriptors"),
    [
        ("two_sample_columns", 6, 12, ("sweet", "firm")),
        ("name_spellings", 5, 8, FOUR),
        ("bookkeeping_columns", 5, 8, FOUR),
        ("fixed_columns", 4, 8, ("Sweet", "Crisp")),
        ("liking_by_person", 4, 8, ("Rating",)),
        ("names_in_headers", 5, 5, tuple(sorted(FOUR))),
        ("descriptor_initials", 4, 4, ("Green", "Woody", "Floral")),
        ("stacked_header", 3, 8, ("intensity", "pleasantness")),
        ("just_about_right", 3, 12, ("Typicality",)),
        ("ticks_and_words", 3, 8, ("Fun", "Bold", "Plain")),
        ("word_lists", 3, 4, ("soapy", "sweet", "sharp", "green", "warm", "old")),
    ],
)
def test_the_design_is_found_and_every_column_accounted_for(name, samples, assessors, descriptors):
    dataset = case(name)
    ratings = dataset.ratings
    assert (len(ratings.samples.levels), len(ratings.assessors.levels)) == (samples, assessors)
    assert ratings.descriptors == descriptors
    filled = pd.read_csv(CASES / f"{name}.csv").dropna(axis=1, how="all")
    assert len(dataset.columns) == filled.shape[1] - (name == "stacked_header")
    assert all(bool(column.used_as) != bool(column.reason) for column in dataset.columns)


def test_left_out_columns_have_their_reasons():
    reasons = {c.name: c.reason for c in case("fixed_columns").columns if not c.used_as}
    assert reasons == {
        "Household": "it is fixed by the assessor",
        "Earnings": "it is fixed by the assessor",
        "pc1": "it is fixed by the sample",
    }


@pytest.mark.parametrize(("name", "column"), [("three_studies", "Study"), ("shelf_life", "Week")])
def test_studies_and_weeks_are_kept_apart(name, column):
    frame = pd.read_csv(CASES / f"{name}.csv")
    expected = frame.groupby([column, "Product"], sort=False)[list(FOUR)].mean()
    profiles = case(name).profiles
    np.testing.assert_allclose(profiles.values, expected)
    assert len(set(profiles.identities)) == 5
    with pytest.raises(AmbiguousFile, match=column):
        case(name, sample=("Product",), ignore=("Date",) if column == "Study" else ())


@pytest.mark.parametrize(("name", "top"), [("typing_slips", 10), ("missing_code", 9)])
def test_slips_and_codes_are_in_no_mean(name, top):
    given, dataset = pd.read_csv(CASES / f"{name}.csv")[list(FOUR)], case(name)
    assert dataset.scale.high == top
    np.testing.assert_array_equal(dataset.ratings.values, given.mask(given > top))
    assert len(dataset.problems) == (given > top).sum().sum()


def test_merged_spellings_can_be_parted():
    dataset = case("name_spellings")
    parted = replace(dataset, edits=taken_back(dataset.edits, dataset.problems[0]))
    assert "ARLO" in parted.profiles.samples and "ARLO" not in dataset.profiles.samples


def test_liking_alone_compares_the_samples():
    dataset = case("liking_and_condition")
    assert dataset.profiles.values.round(2).ravel().tolist() == [3.0, 5.17, 6.75]
    assert dataset.outcome_kinds == {"Blind.liking": "liking"}


def test_just_about_right_words_become_outcomes():
    frame, dataset = pd.read_csv(CASES / "just_about_right.csv"), case("just_about_right")
    expected = frame.Crunch.map({"low_crunch": -1, "JAR": 0, "high_crunch": 1})
    assert dataset.outcomes.to_frame().Crunch.tolist() == expected.tolist()
    liking = adjusted_means(dataset.outcomes).to_frame().Liking
    np.testing.assert_allclose(liking, frame.groupby("Product").Liking.mean())


def test_blocks_side_by_side_are_stacked():
    with pytest.raises(AmbiguousFile) as raised:
        case("blocks_side_by_side")
    choices = raised.value.question.answers[-1].choices
    profiles = read_dataset(CASES / "blocks_side_by_side.csv", choices).profiles
    assert (profiles.samples, profiles.descriptors) == (("KA", "LU", "MO"), ("Sweet", "Burnt"))
    assert profiles.values[2, 1] == pd.read_csv(CASES / "blocks_side_by_side.csv").Burnt2.mean()
    shown = preview(Document.open(CASES / "blocks_side_by_side.csv"), choices)
    assert [column.role for column in shown.columns[3:]] == ["sample", *["descriptor"] * 2] * 3


def test_one_sample_in_a_long_table():
    assert case("one_sample_long").profiles.values.shape == (1, 5)


@pytest.mark.parametrize(("name", "word"), [("pairs", "pair"), ("sorting",) * 2, ("temporal",) * 2])
def test_other_methods_are_named(name, word):
    with pytest.raises(InputError, match=f"{word} data.*no profile study"):
        case(name)


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (",X1,Y1,X2,Y2\nA,1.5,20,31,4\nB,12,8.5,2,40\nC,50,3,17,22\n", "napping"),
        (",A,B,C\nA,0,3.5,6\nB,3.5,0,2\nC,6,2,0\n", "pair"),
        ("Panelist,Triad,Correct\n1,AAB,1\n2,ABA,0\n3,BBA,1\n", "difference test"),
        ("Judge,Product,Group\n1,A,1\n1,B,2\n1,C,1\n2,A,1\n2,B,1\n2,C,2\n", "sorting"),
    ],
)
def test_other_methods_in_other_layouts(content, word, read):
    with pytest.raises(InputError, match=word):
        read(content)


def test_accented_words_are_shown_and_another_encoding_taken():
    assert "Oceniaj¹cy" in preview(Document.open(CASES / "polish_cp1250.csv")).accented_words
    assert "--encoding" in str(case("polish_cp1250").problems[-1])
    assert case("polish_cp1250", encoding="cp1250").ratings.descriptors[:2] == ("słodki", "kwaśny")


def test_an_archive_is_joined_by_its_cids_and_never_by_row_numbers(tmp_path):
    ratings = read_dataset(CASES / "archive_new_cid").ratings
    assert ["S" in smiles for smiles in ratings.smiles] == ratings.values[:, 0].tolist()
    folder = (CASES / "archive_new_cid").copy(tmp_path / "archive")
    (folder / "stimuli.csv").unlink()
    assert not any(read_dataset(folder).ratings.smiles)


def test_a_date_or_a_hidden_condition_is_asked_about(panel, read):
    dated = panel.drop(columns="Rep").assign(Date=panel.Rep.map({1: "5.1.2026", 2: "9.2.2026"}))
    warm = panel.assign(Rep=panel.Rep + 2, Rose=panel.Rose + 3, Served="warm")
    for frame, name in (
        (dated, "Date"),
        (pd.concat([panel.assign(Served="cold"), warm]), "Served"),
    ):
        with pytest.raises(AmbiguousFile, match=f'"{name}" tells apart'):
            read(frame)


def test_blocks_of_rows_take_their_titles(panel, read, assert_is_panel):
    blocks = panel.groupby("Judge")
    text = "".join(f"{j}\n{rows.drop(columns='Judge').to_csv(index=False)}\n" for j, rows in blocks)
    assert_is_panel(read(text))


def test_a_survey_with_three_rows_of_header(panel, read):
    panel = panel.assign(Product=panel.Product.factorize()[0] + 318).astype({"Product": str})
    form = panel[panel.Rep == 1].drop(columns="Rep").pivot(index="Judge", columns="Product")
    texts = [f"Please rate the intensity in sample {product} - {word}" for word, product in form]
    rows = [["ResponseId", *(f"Q{n}" for n in range(len(texts)))], ["Response ID", *texts]]
    rows += [[f'{{"ImportId":"{code}"}}' for code in rows[0]], *form.reset_index().to_numpy()]
    found = read(pd.DataFrame(rows).to_csv(header=False, index=False)).profiles.to_frame()
    np.testing.assert_allclose(found, form.mean().unstack(0).loc[found.index, found.columns])
