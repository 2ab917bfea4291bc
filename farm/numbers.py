"""Numbers as people and spreadsheets write them."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

_TIDY = str.maketrans("−–－．，％٫", "---.,%.", "'’\"=")
_NUMBER = re.compile(r"([-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?)((?:[^\W\d_]|[%°℃℉]).*)?")
_DECIMAL = re.compile(r"[-+]?(?:\d{1,3}(?:[.,]\d{3})+|\d*)([.,])\d+")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")


@lru_cache(1 << 12)
def split_number(text: str) -> tuple[str, str]:
    """The digits of a cell and the unit after them, as in `75 °F`. Both are empty if it is no number."""
    plain = re.sub(r"^\((.*)\)$|^([\d.,]+)-$", r"-\1\2", "".join(text.translate(_TIDY).split()))
    match = _NUMBER.fullmatch(plain)
    return (match[1], match[2] or "") if match else ("", "")


@lru_cache(1 << 14)  # readings repeat
def parse_number(text: str, decimal_mark: str = ".") -> float:
    """NaN if it is no number. `decimal_mark` matters only where the text leaves it open, as `1,234` does."""
    digits, _ = split_number(text)
    if (grouped := _GROUPED.fullmatch(digits)) and grouped[1] != decimal_mark:
        digits = digits.replace(grouped[1], "")
    elif "," in digits and "." in digits:
        digits = digits.replace(min(",.", key=digits.rfind), "")
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        return math.nan


def find_decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the first such cells use, or None if none of them shows it."""
    shown = (
        match[1]
        for digits, _ in map(split_number, cells)
        if (match := _DECIMAL.fullmatch(digits))
        and digits.count(match[1]) == 1
        and not _GROUPED.fullmatch(digits)
    )
    marks = list(islice(shown, 100))
    return max(".,", key=marks.count) if marks else None
