import math
import random

import pytest

from olfgui.model.errors import InputError
from olfgui.model.text import (
    cell_number,
    decimal_mark_of,
    is_blank,
    is_number,
    is_unknown,
    number_or_nan,
    parse_number,
    split_unit,
)


@pytest.mark.parametrize("decimal", [None, ".", ","])
@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("4,5", 4.5), (" 4.5 ", 4.5), ("0,125", 0.125), (",5", 0.5), ("−2", -2), ("1e-3", 0.001),
        ("1234,567", 1234.567), ("1,000,000", 1e6), ("1.000.000", 1e6), ("1.234,5", 1234.5),
        ("1,234.5", 1234.5), ("1\u202f234,5", 1234.5), ("1'000", 1000), ("-1 000", -1000),
    ],
)  # fmt: skip
def test_a_number_with_one_reading_needs_no_decimal_mark(text, number, decimal):
    assert parse_number(text, decimal) == number


def test_the_decimal_mark_settles_a_number_with_two_readings():
    assert [parse_number("1,250", mark) for mark in ".,"] == [1250, 1.25]
    assert [parse_number("1.250", mark) for mark in (".", ",", None)] == [1.25, 1250, 1.25]
    with pytest.raises(InputError, match=r'"1,250" may be 1250 or 1\.25'):
        parse_number("1,250")
    assert is_number("1,250")
    assert math.isnan(number_or_nan("1,250"))


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1_000", "1,2,3", "1.000.5", "4 5"])
def test_what_is_no_number(text):
    with pytest.raises(InputError, match="is not a number"):
        parse_number(text)


def test_numbers_come_back_from_each_countrys_way_of_writing():
    rng = random.Random(0)
    for _ in range(2000):
        digits = rng.randrange(5)
        number = round(rng.uniform(-1, 1) * 10 ** rng.randrange(8), digits)
        group, mark = rng.choice([",.", ".,", " ,", "'.", ("", ","), ("", ".")])
        text = f"{number:,.{digits}f}".translate({ord(","): group, ord("."): mark})
        assert parse_number(text, mark) == number
        assert decimal_mark_of([text]) in (mark, None)


def test_the_decimal_mark_of_a_file():
    assert decimal_mark_of(["1,250", "0,5 g"]) == ","
    assert decimal_mark_of(["1,250", "1,000,000"]) == "."
    assert decimal_mark_of(["1,250", "7"]) is None


def test_units_and_cells():
    assert split_unit("1,5 KG.") == (1.5, "kg")
    assert split_unit("20 µg") == (20, "µg")
    assert [cell_number(t) for t in ("12 %", "7 - strong", "5,2 ± 0,4 ab")] == [12, 7, 5.2]
    assert is_blank("N/A")
    assert not is_blank("?")
    assert is_unknown("?")
