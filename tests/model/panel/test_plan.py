import io
from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import openpyxl
import pytest

from olfgui.cli.main import run
from olfgui.model.data.scale import Scale
from olfgui.model.errors import InputError
from olfgui.model.panel.ballots import decode_ballots, read_key
from olfgui.model.panel.plan import numbered_assessors, plan_study
from olfgui.report.plan import ballot_workbook


def planned(products, assessors, replicates=1, **options):
    names = [f"Wine {number}" for number in range(products)]
    return plan_study(names, numbered_assessors(assessors), replicates, **options)


def orders(plan):
    return [[each.product for each in sitting] for sitting in plan.sittings.values()]


@pytest.mark.parametrize("count", range(2, 10))
def test_positions_and_carry_over_are_balanced(count):
    plan = planned(count, 2 * count, 2, seed=count)
    places = Counter((each.product, each.position) for each in plan.servings)
    follows = Counter(pair for order in orders(plan) for pair in pairwise(order))
    assert list(places.values()) == [4] * count**2
    assert list(follows.values()) == [4] * (count * (count - 1))
    meanings = {(each.code, each.product, each.replicate) for each in plan.servings}
    assert len(meanings) == len({code for code, _, _ in meanings}) == 2 * count


def test_incomplete_blocks_are_balanced_where_they_can_be():
    blocks = orders(planned(7, 14, products_each=3))
    meetings = Counter(pair for block in blocks for pair in combinations(sorted(block), 2))
    assert list(meetings.values()) == [2] * 21
    for count, assessors, each in [(8, 12, 4), (12, 8, 5), (10, 33, 3), (6, 5, 2)]:
        blocks = orders(planned(count, assessors, products_each=each))
        served = Counter(product for block in blocks for product in block)
        assert len(served) == count and np.ptp(list(served.values())) <= 2
        assert {len(set(block)) for block in blocks} == {each}


def test_plans_that_cannot_work_are_refused():
    with pytest.raises(InputError, match="too few to compare all 12"):
        planned(12, 3, products_each=4)
    with pytest.raises(InputError, match='"a" is among the products twice'):
        plan_study(["A", "B", "a"], ["Ann"])


def rating(serving):
    return int(serving.product[-1]) + serving.replicate / 2


def filled(plan, path, assessors, change=lambda sheet: None):
    book = openpyxl.load_workbook(io.BytesIO(ballot_workbook(plan)))
    sheet = book.active
    for row, each in enumerate(plan.servings, 2):
        if each.assessor in assessors:
            sheet.cell(row, 5, rating(each))
            sheet.cell(row, 6, row % 7)
    change(sheet)
    book.create_sheet("Empty")
    book.save(path)
    return path


@pytest.fixture
def plan():
    return planned(4, 4, 2, descriptors=["Sweet", "=Age"], scale=Scale(0, 10))


def test_the_ballot_enforces_the_scale_and_names_no_product(plan):
    book = openpyxl.load_workbook(io.BytesIO(ballot_workbook(plan)))
    (rule,) = book.active.data_validations.dataValidation
    assert (rule.formula1, rule.formula2, str(rule.sqref)) == ("0", "10", "E2:F33")
    assert "Wine" not in str([list(sheet.values) for sheet in book])
    assert book.active["F1"].data_type == "s"


def test_several_ballots_are_decoded_and_slips_keep_their_place(plan, tmp_path):
    first = filled(plan, tmp_path / "a.xlsx", {"A1", "A2"})
    second = filled(plan, tmp_path / "b.xlsx", {"A2", "A3"}, lambda sheet: sheet.cell(20, 6, 55))
    dataset = decode_ballots(plan, [first, second])
    frame = dataset.ratings.to_frame()
    assert list(frame.columns) == ["Sweet", "=Age"] and len(frame) == 24
    for each in plan.servings[:24]:
        assert frame["Sweet"][each.product, each.assessor, str(each.replicate)] == rating(each)
    positions = dict(zip(frame.index, dataset.ratings.positions.names(), strict=True))
    for each in plan.servings[:24]:
        assert positions[each.product, each.assessor, str(each.replicate)] == str(each.position)
    assert dataset.profiles.samples == ("Wine 0", "Wine 1", "Wine 2", "Wine 3")
    problems = " ".join(map(str, dataset.problems))
    assert "b.xlsx, sheet Ballot, row 20" in problems and "8 of the 32" in problems
    assert frame["=Age"].isna().sum() == 1


@pytest.mark.parametrize(
    "column, value, message", [(4, 7, 'row 2: the code "7" is not in'), (5, 9.5, "twice")]
)
def test_a_wrong_code_or_a_second_answer_is_refused(plan, tmp_path, column, value, message):
    good = filled(plan, tmp_path / "a.xlsx", {"A1"})
    bad = filled(plan, tmp_path / "b.xlsx", {"A1"}, lambda sheet: sheet.cell(2, column, value))
    with pytest.raises(InputError, match=message):
        decode_ballots(plan, [good, bad])


def test_the_command_s_key_decodes_a_ballot_saved_as_french_csv(tmp_path):
    ballot, key = tmp_path / "ballot.xlsx", tmp_path / "key.csv"
    command = ["plan", "--products", "W1,W2,W3", "--assessors", "6", "--replicates", "2"]
    assert run([*command, "--out", str(ballot), "--key", str(key)]) == 0
    assert key.read_text().startswith("assessor,replicate,position,product,code\n")
    plan = read_key(key)
    rows = list(openpyxl.load_workbook(ballot).active.values)[1:]
    lines = ["Assessor;Replicate;Position;Code;Sucré"]
    for row, each in zip(rows, plan.servings, strict=True):
        lines.append(";".join(map(str, [*row[:4], rating(each)])).replace(".", ","))
    (path := tmp_path / "filled.csv").write_text("\n".join(lines), "cp1252")
    means = decode_ballots(plan, [path]).profiles.to_frame()["Sucré"]
    assert means.to_dict() == pytest.approx({"W1": 1.75, "W2": 2.75, "W3": 3.75})
