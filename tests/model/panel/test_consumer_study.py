from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from olfgui.model.data import corrections, join_datasets
from olfgui.model.data.reading import read_dataset
from olfgui.model.errors import NotEnoughData
from olfgui.model.panel import check_panel, liking, product_map
from olfgui.model.project import Project, ProjectFile
from tests.model.panel.panels import consumer_study


@pytest.fixture
def study(tmp_path):
    table = consumer_study(tmp_path / "apples.csv")
    return read_dataset(tmp_path / "apples.csv"), table[table.Product != "Ideal"]


@pytest.mark.parametrize(
    "name, is_reference",
    [
        *((name, True) for name in ("IDEAL", "Pomme idéale", "Idealprodukt", "My ideal product")),
        *((name, False) for name in ("Idealia", "L'Homme Idéal", "Control")),
    ],
)
def test_an_imaginary_product_is_found_by_its_name(tmp_path, name, is_reference):
    consumer_study(tmp_path / "apples.csv", name)
    assert (
        name not in read_dataset(tmp_path / "apples.csv").ratings.samples.levels
    ) == is_reference


def test_a_brand_that_was_tasted_and_liked_is_a_product(tmp_path):
    table = consumer_study(tmp_path / "milk.csv", "Ideal Milk")
    table.fillna({"Liking": 6}).to_csv(tmp_path / "milk.csv", index=False)
    assert not read_dataset(tmp_path / "milk.csv").edits.references


def test_the_ideal_apple_does_not_make_a_word_significant(real_data):
    dataset = read_dataset(real_data / "panels/cata.csv")
    assert check_panel(dataset.ratings).p[4] == pytest.approx(0.19, abs=0.005)


def test_a_reference_is_placed_on_the_map_and_can_be_renamed_or_made_a_product(study):
    dataset, _ = study
    assert dataset.reference_profiles.values.tolist() == [[1, 1, 0]]
    result = product_map(dataset.ratings, references=dataset.reference_profiles)
    center = dataset.profiles.values.mean(axis=0)
    assert result.reference_scores[0] == pytest.approx(([1, 1, 0] - center) @ result.loadings)
    for old, new in (("Ideal", "Dream"), ("Dream", "Wish")):
        dataset = replace(dataset, edits=corrections.with_name(dataset, "sample", old, new))
    assert dataset.reference_profiles.samples == ("Wish",)
    dataset = replace(dataset, edits=corrections.with_reference(dataset.edits, "Wish", False))
    assert "Wish" in dataset.ratings.samples.levels and dataset.reference_profiles is None


def test_sessions_order_and_references_survive_saving_and_joining(study, tmp_path):
    dataset, table = study
    joined = join_datasets([dataset, replace(dataset, name="more")], "assessors")
    assert joined.reference_profiles.samples == ("Ideal",) and joined.ratings.positions
    dataset = replace(dataset, edits=corrections.with_excluded(dataset.edits, "session", ["1"]))
    ProjectFile.create(tmp_path / "a.olfgui", Project().with_dataset(dataset)).close()
    with ProjectFile.open(tmp_path / "a.olfgui") as file:
        ratings = file.project.datasets[file.project.current].ratings
    assert ratings.positions.names() == list(map(str, table[table.Session == 2].Order))


def test_drivers_are_correlations_of_the_products_means(study):
    dataset, table = study
    means = table.groupby("Product")[["Crisp", "Liking"]].mean().astype(float)
    expected = stats.linregress(means.Crisp, means.Liking)
    found = liking.liking_drivers(dataset, liking.liking_ratings(dataset))
    assert (found.slopes[0], found.r[0], found.p[0]) == pytest.approx(
        (expected.slope, expected.rvalue, expected.pvalue)
    )
    assert liking.drivers_headline(found) == "The better liked products have more Crisp."
    few = corrections.with_excluded(dataset.edits, "sample", means.index[:3])
    with pytest.raises(NotEnoughData, match="at least 4 products"):
        liking.liking_drivers(replace(dataset, edits=few), liking.liking_ratings(dataset))


def test_penalties_are_mean_drops_and_only_the_planted_ones_matter(study):
    dataset, table = study
    found = {each.name: each for each in liking.liking_penalties(dataset)}
    assert {name for name in found if found[name].matters} == {"Crisp", "too much Sweet JAR"}
    sweet, penalty = table["Sweet JAR"], found["too much Sweet JAR"]
    drop = table.Liking[sweet > 3].mean() - table.Liking[sweet == 3].mean()
    assert (penalty.share, penalty.change) == pytest.approx(((sweet > 3).mean(), drop))

    one = table[table.Product == "Apple C"]
    groups = [np.array(one.Liking[one.Juicy == tick], dtype=float) for tick in (1, 0)]
    t = stats.ttest_ind(*groups, equal_var=False).statistic
    juicy = next(
        e for e in liking.liking_penalties(dataset, product="Apple C") if e.name == "Juicy"
    )
    assert juicy.p == pytest.approx(2 * stats.t.sf(abs(t), min(map(len, groups)) - 1))
