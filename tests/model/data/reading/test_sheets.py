import pandas as pd
import pytest

from olfgui.model.data.reading import AmbiguousFile, Choices, Document, preview, read_dataset
from olfgui.model.data.reading.choices import ALL_SHEETS


@pytest.fixture
def book(tmp_path):
    def write(sheets):
        with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
            for name, frame in sheets.items():
                frame.to_excel(writer, sheet_name=name, index=False)
        return tmp_path / "book.xlsx"

    return write


def by(frame, column, name="{}"):
    return {name.format(key): rows.drop(columns=column) for key, rows in frame.groupby(column)}


def means(panel):
    return panel.drop(columns=["Judge", "Rep"]).groupby("Product", as_index=False).mean()


@pytest.mark.parametrize(
    ("column", "name"), [("Judge", "{}"), ("Product", "{}"), ("Rep", "{}"), ("Rep", "Day {}")]
)
def test_sheets_with_one_header_are_joined(column, name, book, panel, assert_is_panel):
    sheets = by(panel, column, name)
    last = list(sheets)[-1]
    sheets[last] = sheets[last].iloc[:, ::-1]
    assert_is_panel(read_dataset(book(sheets | {"Means": means(panel)})))


def test_a_sheet_for_each_descriptor(book, panel):
    grid = panel[panel.Rep == 1].pivot(index="Product", columns="Judge", values="Rose")
    sheets = {name: (grid + len(name)).reset_index() for name in ("Sweet", "Sour", "Bitter")}
    ratings = read_dataset(book(sheets)).ratings
    assert (ratings.descriptors, len(ratings.assessors.levels)) == (tuple(sheets), 7)


def test_problems_count_the_sheets_and_do_not_name_them(book, panel):
    panel = panel.astype({"Rose": object})
    panel.loc[17, "Rose"] = "oops"
    problems = read_dataset(book(by(panel, "Judge"))).problems
    assert problems[0].place == "sheet no. 3, row 3, column D (Rose)"
    assert not any(name in str(problem) for name in panel.Judge for problem in problems)


def test_the_preview_shows_the_sheets_name_as_a_column(book, panel):
    document = Document.open(book(by(panel, "Judge")))
    shown = preview(document)
    assert shown.sheet == shown.sheets[-1] == ALL_SHEETS
    column = shown.columns[-1]
    assert column.role == "assessor"
    assert [row[column.position] for row in shown.rows[:2]] == ["Sheet", "Kat"]
    assert preview(document, Choices(sheet="Kbt")).sheet == "Kbt"


def test_versions_of_one_panel_get_a_question(book, panel, assert_is_panel):
    path = book({"Clean": panel, "Raw": panel})
    with pytest.raises(AmbiguousFile, match='--sheet "Clean"') as raised:
        read_dataset(path)
    assert_is_panel(read_dataset(path, raised.value.question.answers[-1].choices))


@pytest.mark.parametrize("names", [("Score", "Use"), ("Mean", "SD", "SE", "CI")])
def test_measures_of_the_same_samples_are_not_joined(names, book, panel):
    assert read_dataset(book(dict.fromkeys(names, means(panel)))).ratings.values.shape == (4, 5)


def test_two_sheets_are_joined_on_request(book, panel):
    path = book(dict.fromkeys(("Kat", "Kbt"), means(panel)))
    assert ALL_SHEETS in str(read_dataset(path).problems[-1])
    ratings = read_dataset(path, Choices(sheet=ALL_SHEETS, assessor=("Sheet",))).ratings
    assert ratings.assessors.levels == ("Kat", "Kbt")


@pytest.mark.parametrize("names", [("Anna", "Ben"), ("JM", "KL"), ("Ana de Luca", "Tom B.")])
def test_the_sheets_of_two_assessors_are_joined(names, book, panel):
    pair = panel[panel.Judge.isin(["Kat", "Kbt"]) & (panel.Rep == 1)].drop(columns="Rep")
    path = book(dict(zip(names, by(pair, "Judge").values(), strict=True)))
    with pytest.raises(AmbiguousFile) as raised:  # Two names may as well be two temperatures.
        read_dataset(path)
    dataset = read_dataset(path, raised.value.question.answers[1].choices)
    assert dataset.ratings.assessors.levels == names
    assert dataset.profiles.values.sum() == pytest.approx(pair.iloc[:, 2:].sum().sum() / 2)


@pytest.mark.parametrize(
    ("names", "factor"), [(("App", "Use"), 1.2), (("Raw", "Edited"), 1.1), (("Abs", "Rel"), 0.1)]
)
def test_two_measures_are_not_taken_for_two_people(names, factor, book, panel):
    second = (means(panel).set_index("Product") * factor).reset_index()
    path = book(dict(zip(names, (means(panel), second), strict=True)))
    assert read_dataset(path).ratings.assessors is None


def test_a_ballots_own_about_sheet_gets_no_note(book, panel):
    assert not read_dataset(book({"Ballot": panel, "About": pd.DataFrame({"Seed": [0]})})).problems
