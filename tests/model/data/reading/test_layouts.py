import numpy as np
import pandas as pd
import pytest

from olfgui.model.data.reading import AmbiguousFile, read_dataset
from olfgui.model.errors import InputError

KEYS = ["Judge", "Product", "Rep"]
CODES = {"Alba": "318", "Brío": "907", "Cru": "452", "Dune": "126"}


def renamed(panel, *names):
    return panel.rename(columns=dict(zip(KEYS, names, strict=True)))


def numbered(column):
    return column.factorize(sort=True)[0] + 1


@pytest.mark.parametrize(
    "names",
    [
        ("Sujet", "Échantillon", "Séance"),
        ("Prüfernummer", "Probe", "Wiederholung"),
        ("Catador", "Muestra", "Repetición"),
        ("Giudice", "Campione", "Replica"),
        ("Name", "Which sample are you tasting?", "Session"),
        ("V1", "V2", "V3"),
        ("CJ", "Wine", "NR"),
        ("", "", ""),
    ],
)
def test_roles_are_found_with_any_headers(names, panel, read, assert_is_panel):
    assert_is_panel(read(renamed(panel, *names)))


def test_numeric_codes_and_serving_order_without_header_words(panel, read, assert_is_panel):
    coded = panel.assign(Judge=numbered(panel.Judge), Product=panel.Product.map(CODES))
    coded.insert(2, "Ps", panel.index % 4 + 1)
    assert_is_panel(read(renamed(coded, "A", "B", "C")), names=CODES)
    assert_is_panel(read(coded), names=CODES)


def test_an_export_with_many_columns_about_the_design(panel, read, assert_is_panel):
    judge = numbered(panel.Judge)
    front = pd.DataFrame(
        {
            "Test_Name": "Spring",
            "Timestamp": [f"2024-05-01 10:{row:02}" for row in panel.index],
            "Unique_Panelist_ID": judge + 5000,
            "Panelist_Email": panel.Judge + "@example.org",
            "Sample_Set_Number": judge,
            "Sample_Number": numbered(panel.Product),
            "Blinding_Code": 100 * numbered(panel.Product) + panel.Rep,
            "Sample_Position": panel.index % 4 + 1,
            "Years tasting": judge % 5 + 3,
        }
    )
    export = front.join(renamed(panel, "Panelist_Name", "Sample_Name", "Session_Number"))
    assert_is_panel(read(export.assign(**{"Overall liking": panel.index % 9 + 1, "Comments": ""})))


def test_assessors_are_nested_in_sites(panel, read):
    both = pd.concat([panel.assign(Site="North"), panel.assign(Site="South", Rose=panel.Rose + 1)])
    ratings = read(both).ratings
    assert len(ratings.assessors.levels) == 14
    assert ratings.assessors.levels[0] == "North Kat"
    unclear = both.rename(columns={"Site": "Where"})
    with pytest.raises(AmbiguousFile, match='--assessor "Where" --assessor "Judge"'):
        read(unclear)
    assert read(unclear, assessor=("Where", "Judge")).ratings.assessors.levels[0] == "North Kat"


def test_a_dilution_is_part_of_the_sample_and_not_of_the_identity(panel, read):
    ratings = read(pd.concat([panel.assign(Dilution=0.1), panel.assign(Dilution=0.01)])).ratings
    assert (len(ratings.samples.levels), len(set(ratings.identities))) == (8, 4)
    assert len(ratings.descriptors) == 5


def test_replicates_are_numbered_where_the_file_does_not(panel, read, assert_is_panel):
    assert_is_panel(read(panel.drop(columns="Rep")))


@pytest.mark.parametrize("names", [("Attribute", "Score"), ("variable", "value"), ("Q", "Rating")])
def test_long_tables(names, panel, read, assert_is_panel):
    long = panel.assign(Liking=5).melt(KEYS, var_name=names[0], value_name=names[1])
    assert_is_panel(read(long))


@pytest.mark.parametrize("across", ["Product", "Judge"])
def test_a_column_for_each_product_or_judge(across, panel, read, assert_is_panel):
    long = panel.melt(KEYS, var_name="Attribute")
    rows = [key for key in KEYS if key != across] + ["Attribute"]
    assert_is_panel(read(long.pivot(index=rows, columns=across, values="value").reset_index()))


def test_a_transposed_panel(panel, read, assert_is_panel):
    assert_is_panel(read(panel.T.to_csv(header=False)))
    spoiled = panel.astype({"Rose": object})
    spoiled.loc[2, "Rose"] = "oops"
    assert read(spoiled.T.to_csv(header=False)).problems[0].place == "row 5, column D (Rose)"


@pytest.mark.parametrize(
    ("header", "rows", "choices"),
    [
        ("Attribute,Alba,Cru", "abc", {}),
        (",318,907", "abc", {}),
        (",Sample A,Sample B", "abc", {}),
        (",Alba,Cru", ["Sweet", "Sour", "Fruity"], {}),
        ("name,Alba,Cru", "abc", {"shape": "transposed"}),
    ],
)
def test_transposed_means(header, rows, choices, read):
    content = "{}\n{},1.5,2\n{},3,4\n{},5,6\n".format(header, *rows)
    profiles = read(content, **choices).profiles
    assert profiles.samples == tuple(header.split(",")[1:])
    assert profiles.descriptors == tuple(rows)
    assert profiles.values.tolist() == [[1.5, 3, 5], [2, 4, 6]]


@pytest.mark.parametrize("rows", [1, 2, 3, 40, 300])
@pytest.mark.parametrize("names", ["name", "numbers", "unnamed", "none", "odor"])
@pytest.mark.parametrize("whole", [False, True])
def test_plain_tables_of_means_open_with_no_question(rows, names, whole, read):
    rng = np.random.default_rng(rows)
    words = ["Rank", "ORANGE", "Intensity", "sweet", "Reptile", "Orderly", "d0", "d1", "d2"]
    values = rng.integers(0, 6, (rows, 9)) if whole else rng.normal(size=(rows, 9))
    frame = pd.DataFrame(values, columns=words)
    labels = [str(row + 1) if names in ("numbers", "none") else f"s{row}" for row in range(rows)]
    if names != "none":
        frame.insert(0, {"numbers": "ID", "unnamed": ""}.get(names, names), labels)
    dataset = read(frame)
    assert dataset.ratings.kind == "profiles"
    assert dataset.profiles.samples == tuple(labels)
    assert dataset.profiles.descriptors == tuple(words)
    np.testing.assert_allclose(dataset.profiles.values, values)
    assert not dataset.problems


def test_a_table_without_a_header(read):
    profiles = read("Alba,1.5,2,3\nCru,4,5,6\n").profiles
    assert profiles.samples == ("Alba", "Cru")
    assert profiles.descriptors == ("Column B", "Column C", "Column D")


def test_structures_and_identities(read):
    ratings = read(
        "name,SMILES,InChIKey,a,b\nx,CCO,LFQSCWFLJHTTHZ-UHFFFAOYSA-N,1,2\ny,CCO,,3,4\nz,CO,,5,6\n"
    ).ratings
    assert ratings.descriptors == ("a", "b")
    assert ratings.smiles == ("CCO", "CCO", "CO")
    assert ratings.identities == ("LFQSCWFLJHTTHZ", "LFQSCWFLJHTTHZ", "CO")


@pytest.mark.parametrize(
    "marks", [(0, 1), ("", "x"), ("", 1), ("No", "Yes"), ("FALSE", "TRUE"), ("non", "oui")]
)
def test_check_all_that_apply(marks, panel, read):
    ticks = panel.iloc[:, 3:] > 5
    table = panel[KEYS].join(ticks.map(lambda ticked: marks[ticked]))
    ratings = read(table.assign(OL=panel.index * 7 % 9 + 1)).ratings
    assert ratings.kind == "cata"
    np.testing.assert_array_equal(ratings.values, ticks)


@pytest.mark.parametrize(
    "content",
    [
        "name,descriptors\nA,rose;green\nB,green\nC,smoke\n",
        'name,odor\nA,"rose, green"\nB,green\nC,smoke\n',
        "name,Labels\nA,\"['rose', 'green']\"\nB,['green']\nC,['smoke']\n",
        "name,Descriptor 1,Descriptor 2\nA,rose,green\nB,green,\nC,smoke,\n",
        "name,tag\nA,rose\nA,green\nB,green\nC,smoke\n",
    ],
)
def test_tag_lists(content, read):
    ratings = read(content).ratings
    assert (ratings.kind, ratings.descriptors) == ("tags", ("rose", "green", "smoke"))
    assert ratings.samples.levels == ("A", "B", "C")
    assert ratings.values.tolist() == [[1, 1, 0], [0, 1, 0], [0, 0, 1]]


def test_stated_roles_win(panel, read):
    ratings = read(
        panel.assign(Liking=3), sample=("judge",), assessor=("Product",), ignore=("Rose",),
        descriptor=("Liking",),
    ).ratings  # fmt: skip
    assert (len(ratings.samples.levels), len(ratings.assessors.levels)) == (7, 4)
    assert ratings.descriptors == ("Lemon", "Smoke", "Honey", "Clove", "Liking")
    with pytest.raises(InputError, match=r'no column "Wine".*Judge, Product, Rep'):
        read(panel, sample=("Wine",))


@pytest.mark.parametrize("header", ["Sample {1} [{0}]", "{0}_{1}"])
def test_a_form_with_one_row_per_assessor(header, panel, read, assert_is_panel):
    form = panel.replace(CODES).pivot(index=["Judge", "Rep"], columns="Product")
    form.columns = [header.format(*pair) for pair in form.columns]
    names = {name: f"Sample {code}" if "[" in header else code for name, code in CODES.items()}
    assert_is_panel(read(form.reset_index()), names=names)


def test_many_replicates_do_not_hide_the_assessor(panel, read, assert_is_panel):
    many = pd.concat([panel.assign(Rep=panel.Rep + 2 * turn) for turn in range(4)])
    assert_is_panel(read(renamed(many, "NJ", "Product", "Rep")), replicates=8)
    assert_is_panel(read(renamed(many, "NJ", "Product", "NR")), replicates=8)


def test_a_code_for_each_row_is_not_taken_for_the_sample(panel, read, assert_is_panel):
    coded = renamed(panel, "Who", "Wine", "NR").set_axis([f"row{row}" for row in panel.index])
    with pytest.raises(AmbiguousFile, match='--sample "Wine"'):
        read(coded.to_csv())
    assert_is_panel(read(coded.to_csv(), sample=("Wine",)))


def test_names_that_look_like_ticks_and_numbers(read):
    ratings = read("Judge,Product,a,b\nN,007,1,2\nN,1.10,1,3\nY,007,4,4\nY,1.1,3,1\n").ratings
    assert (ratings.assessors.levels, ratings.samples.levels) == (
        ("N", "Y"),
        ("007", "1.10", "1.1"),
    )


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(("down", "across"), [("Product", "Judge"), ("Judge", "Product")])
def test_a_pivot_table_of_pandas(down, across, swapped, suffix, panel, tmp_path, assert_is_panel):
    frame, path = panel.pivot(index=[down, "Rep"], columns=across), tmp_path / f"pivot.{suffix}"
    if swapped:
        frame = frame.swaplevel(axis=1).sort_index(axis=1)
    frame.to_csv(path) if suffix == "csv" else frame.to_excel(path)
    assert_is_panel(read_dataset(path))


def test_grouped_descriptors_above_an_index_row(panel, read, assert_is_panel):
    frame = panel.set_index(["Judge", "Product", "Rep"])
    frame.columns = pd.MultiIndex.from_arrays([["Top"] * 2 + ["Base"] * 3, frame.columns])
    assert_is_panel(read(frame.to_csv()))


@pytest.mark.parametrize("header", ["Overall like", "OverallLike", "How much do you like it?"])
def test_like_as_a_question_is_no_descriptor(header, panel, read):
    frame = panel.assign(**dict.fromkeys([header, "Like ammonia", "Tar-like"], panel.Rose))
    assert read(frame).ratings.descriptors[5:] == ("Like ammonia", "Tar-like")


def test_numbered_judges_in_a_pivot_table(panel, read, assert_is_panel):
    numbered = panel.assign(Judge=panel.Judge.factorize()[0] + 1)
    assert_is_panel(read(numbered.pivot(index=["Product", "Rep"], columns="Judge").to_csv()))


def test_a_row_of_ratings_is_never_part_of_a_header(read):
    dataset = read("Name,Sweet,Sour\nAlba,1,2\nSample,,\nCru,3,4\nDune,5,1\n")
    assert dataset.profiles.samples[0] == "Alba"
