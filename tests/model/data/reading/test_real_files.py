import numpy as np
import pandas as pd
import pytest

from olfgui.model.data.reading import AmbiguousFile, Choices, read_dataset

SHAPES = {
    "Data_Bread.xlsx": ("ratings", 5, 8, 2, 10),
    "torriDAFinal.csv": ("ratings", 8, 14, 3, 20),
    "perfumes_qda_experts.csv": ("ratings", 12, 12, 2, 12),
    "chocolat.csv": ("ratings", 6, 29, 2, 14),
    "desc_cocktail.csv": ("ratings", 16, 12, 2, 13),
    "cata.csv": ("cata", 5, 119, 1, 15),
    "TrainSet.txt": ("ratings", 676, 49, 2, 19),
    "DravnieksGrid.xlsx": ("profiles", 160, 1, 1, 146),
}


def shape_of(ratings):
    factors = (ratings.samples, ratings.assessors, ratings.replicates)
    return ratings.kind, *(len(f.levels) if f else 1 for f in factors), len(ratings.descriptors)


@pytest.mark.parametrize("name", SHAPES)
def test_panels_open_with_their_true_shape_and_no_false_alarm(name, real_data):
    dataset = read_dataset(real_data / "panels" / name)
    assert shape_of(dataset.ratings) == SHAPES[name]
    assert {problem.kind for problem in dataset.problems} <= {"note"}


@pytest.mark.parametrize("name", [name for name in SHAPES if name.endswith(".csv")])
def test_panels_open_without_their_header_words(name, real_data, read):
    header, body = (real_data / "panels" / name).read_bytes().split(b"\n", 1)
    mark = b";" if b";" in header else b","
    unhelpful = mark.join(b"V%d" % index for index in range(header.count(mark) + 1))
    content, stated = unhelpful + b"\n" + body, {}
    if name == "desc_cocktail.csv":  # Its sessions disagree on two aromas, as conditions would.
        with pytest.raises(AmbiguousFile, match='--replicate "V0"'):
            read(content)
        stated = {"replicate": "V0"}
    assert shape_of(read(content, **stated).ratings) == SHAPES[name]


def test_the_impossible_percentage_is_the_only_outlier(real_data):
    dataset = read_dataset(real_data / "panels/DravnieksGrid.xlsx", Choices(sheet="Use"))
    [problem] = dataset.problems
    assert dataset.as_read.values[problem.row, problem.column] == 432
    assert problem.place.startswith("sheet Use, row ")


def test_blank_rows_stay_blank(real_data):
    dataset = read_dataset(real_data / "panels/TrainSet.txt")
    assert np.isnan(dataset.ratings.values).all(axis=1).sum() == 9104
    assert "9,104 rows" in dataset.problems[0].cause


def test_the_atlas_archive_matches_pandas(real_data):
    folder = real_data / "pyrfume/dravnieks_1985"
    ratings = read_dataset(folder, Choices(sheet="behavior_1.csv")).ratings
    expected = pd.read_csv(folder / "behavior_1.csv", index_col=0)
    assert ratings.samples.levels == tuple(expected.index)
    assert ratings.descriptors == tuple(expected.columns)
    np.testing.assert_allclose(ratings.values, expected)
    assert len(set(ratings.identities) - {""}) == 138
    assert sum(map(bool, ratings.smiles)) == 144


@pytest.mark.parametrize(
    ("path", "samples"),
    [
        ("pyrfume/flavornet", 716),
        ("pyrfume/goodscents", 4626),
        ("pyrfume/leffingwell", 3522),
        ("pyrfume/sigma_2014", 936),
        ("pyrfume/aromadb", 869),
        ("pyrfume/ifra_2019", 1060),
        ("openpom/curated_GS_LF_merged_4983.csv", 4983),
    ],
)
def test_tag_sets(path, samples, real_data):
    ratings = read_dataset(real_data / path).ratings
    assert (ratings.kind, len(ratings.samples.levels)) == ("tags", samples)
    assert sum(map(bool, ratings.smiles)) > 0.9 * samples
