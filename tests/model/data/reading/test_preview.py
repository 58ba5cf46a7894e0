from olfgui.model.data.reading import (
    Choices,
    Document,
    build_dataset,
    preview,
    read_dataset,
    recall_choices,
    remember_choices,
)


def pasted(frame, title=""):
    return Document.pasted(title + frame.to_csv(sep="\t", index=False))


def roles(shown):
    return {column.name: column.role for column in shown.columns}


def test_a_preview_shows_the_guesses_and_follows_changes(panel, assert_is_panel):
    document = pasted(panel, "Spring test\n")
    shown = preview(document)
    assert (shown.header_row, shown.shape, shown.separator) == (2, "wide", "\t")
    assert shown.rows[1] == tuple(panel.columns)
    assert list(roles(shown).values()) == ["assessor", "sample", "replicate"] + ["descriptor"] * 5
    assert_is_panel(build_dataset(document))
    choices = Choices().with_role("Rose", "sample").with_role("Rose", "other")
    assert choices == Choices(ignore=("Rose",))
    assert roles(preview(document, choices))["Rose"] == "other"


def test_every_answer_settles_the_question():
    rows = [
        f"{a}\t{b}\t{len(a) + len(b)}.5\t2\n" for a in ("Fuji", "Gala") for b in ("early", "late")
    ]
    document = Document.pasted("Variety\tHarvest\ta\tb\n" + "".join(rows))
    answers = preview(document).question.answers
    counts = [len(build_dataset(document, answer.choices).profiles.samples) for answer in answers]
    assert counts == [2, 2, 4]


def test_what_cannot_be_interpreted_still_shows_its_cells():
    shown = preview(Document.pasted("name,a\nx,1\ny,1,5\nz,2\n"))
    assert "row 3" in shown.error
    assert shown.rows[2] == ("y", "1", "5")


def test_choices_are_remembered_by_header_and_not_used_by_scripts(panel, tmp_path):
    path = tmp_path / "first.csv"
    panel.to_csv(path, index=False)
    choices = Choices(ignore=("Rose",), sample=("Product",))
    remember_choices(Document.open(path), choices)
    assert "Rose" in read_dataset(path).ratings.descriptors
    panel[:20].replace("Brío", "Brio").to_csv(path, index=False)
    assert recall_choices(Document.open(path)) == choices
    assert recall_choices(pasted(panel.drop(columns="Clove"))) == Choices()
