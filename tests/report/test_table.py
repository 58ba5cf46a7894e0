import numpy as np
import pandas as pd

from olfgui.report.table import Column, Table


def test_a_table_goes_to_pandas_and_back_with_its_marks():
    columns = [
        Column("Sample", ["007", "=B"]),
        Column("rose", np.array([1.5, np.nan]), predicted=True),
        Column("Sample", np.array([3.0, 4.0])),
    ]
    frame = Table("Profiles", columns, (("Seed", "3"),), demo=True).to_frame()
    assert list(frame.columns) == ["Sample", "rose (predicted)", "Sample"]
    assert frame.iloc[0].tolist() == ["007", 1.5, 3.0]
    back = Table.from_frame(frame)
    assert (back.title, back.about, back.demo) == ("Profiles", (("Seed", "3"),), True)
    assert [(each.title, each.predicted) for each in back.columns][1] == ("rose", True)
    assert [each.text(1) for each in back.columns] == ["=B", "", "4"]


def test_an_index_of_names_and_missing_values_of_any_type_are_kept():
    frame = pd.DataFrame(
        {"count": pd.array([2, None], "Int64"), "note": [None, "fresh"]},
        pd.Index(["Alba", "Cru"], name="Oil"),
    )
    table = Table.from_frame(frame, "Oils")
    assert [each.title for each in table.columns] == ["Oil", "count", "note"]
    rows = [[each.text(row) for each in table.columns] for row in range(2)]
    assert rows == [["Alba", "2", ""], ["Cru", "", "fresh"]]
