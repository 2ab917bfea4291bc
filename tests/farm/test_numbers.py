import math

import pytest

from farm.numbers import find_decimal_mark, parse_number


@pytest.mark.parametrize(
    "text",
    [
        "-1234.5",
        "−1234,5",
        "-1,234.5",
        "-1.234,5",
        "-1 234,5",
        "-1'234.5",
        "(1234.5)",
        "1234.5-",
        "-1234.5 mm",
    ],
)
@pytest.mark.parametrize("mark", ".,")
def test_plain_spellings_need_no_mark(text, mark):
    assert parse_number(text, mark) == -1234.5


def test_the_other_cells_settle_three_digits():
    assert parse_number("1,234", find_decimal_mark(["1,234", "0,5"])) == 1.234
    assert parse_number("1,234", find_decimal_mark(["1,234", "0.5"])) == 1234
    assert find_decimal_mark(["1,234", "12", "1.2.2024"]) is None


@pytest.mark.parametrize("text", ["", "---", "n/a", "inf", "#DIV/0!", "12:30", "1.2.2024", "about 5"])
def test_other_text_is_no_number(text):
    assert math.isnan(parse_number(text))
