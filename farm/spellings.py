"""How a date and time is spelled: which of its digits are the year, the hour and so on."""

import re
from datetime import timedelta
from functools import cache, lru_cache
from typing import NamedTuple

from farm.clock import DAY, SECOND
from farm.text import plain_text

# Hours from UTC. Names that mean several zones, such as CST, IST and BST, are left out.
ZONE_NAMES = {
    **dict.fromkeys(("z", "ut", "utc", "gmt"), 0),
    "cet": 1,
    "cest": 2,
    "mez": 1,
    "mesz": 2,
    "eet": 2,
    "eest": 3,
    "sast": 2,
    "jst": 9,
    "kst": 9,
    "aest": 10,
    "aedt": 11,
    "awst": 8,
    "nzst": 12,
    "nzdt": 13,
    "brt": -3,
    "hst": -10,
    "est": -5,
    "edt": -4,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pdt": -7,
}
_LANGUAGES = ("tr", "pl", "ru", "id", "nl", "it", "pt", "es", "fr", "de", "en")  # later ones win
_HALVES = {
    **dict.fromkeys(("a", "fm", "vorm", "오전", "上午", "午前"), 0),
    **dict.fromkeys(("p", "em", "nachm", "오후", "下午", "午後"), 12),
}
_HALF_WORDS = "|".join(word for word in _HALVES if len(word) > 1)
_HALF = re.compile(rf"(?<=\d)\s*([ap])(?:\.?\s?m\b|\s*$)|(?<![a-z])({_HALF_WORDS})(?![a-z])")
_CLOCK = re.compile(r"(?<![\d+])(\d{1,2}):(\d{1,2})(?::(\d{1,2})(?:[.,](\d+))?)?(?![\d:])")
_OFFSET = re.compile(r"(?:\d:\d\d|\dt\d{4})[\d:.,]*[ a-z]*([-+])(\d{1,2}):?(\d\d)?\s*(?:\(.*\)|[a-z]+)?$")
_COUNT = re.compile(r"(\d+)(?:[.,](\d+))?")
# By their number of digits: spreadsheet days, then Unix seconds, milliseconds, microseconds and nanoseconds.
_TICKS = {5: DAY, 9: SECOND, 10: SECOND, 13: 1000, 16: 1, 19: 1}
_SPREADSHEET_EPOCH = -25_569 * DAY

Digits = range  # which of the text's digits, counted from 0


class Calendar(NamedTuple):
    date: list[Digits]  # as written; only two if the month is named
    month: int | None
    clock: list[Digits]  # hour, minute, second and fraction, as far as they are given
    half: int | None  # 0 for a.m. and 12 for p.m.
    offset: list[Digits]  # hours and minutes
    sign: int
    zone: timedelta | None  # given by name

    @property
    def zoned(self) -> bool:
        return bool(self.offset) or self.zone is not None


class Count(NamedTuple):
    whole: Digits
    fraction: Digits
    tick: int
    epoch: int

    @property
    def zoned(self) -> bool:
        return self.tick != DAY


def find_spelling(text: str) -> Calendar | Count | None:
    """None if this is no date."""
    return _spelling(re.sub(r"(?<=..)[0-9]", "0", text.strip().lower().replace("−", "-")))


@lru_cache(256)
def _spelling(text: str) -> Calendar | Count | None:
    """Of a text's digits, only the first two bear on its spelling."""

    def digits(match: re.Match[str], group: int = 0) -> Digits:
        start = len(re.findall("[0-9]", text[: match.start(group)]))
        return range(start, start + len(re.findall("[0-9]", match[group] or "")))

    count = _COUNT.fullmatch(text)
    if count and (tick := _TICKS.get(len(count[1]))) and not re.fullmatch(r"(19|20)\d{8}", text):
        return Count(digits(count, 1)[:16], digits(count, 2)[:9], tick, _SPREADSHEET_EPOCH * (tick == DAY))

    offset = _OFFSET.search(text)
    body = text[: offset.start(1)] if offset else text
    numbers = [digits(match) for match in re.finditer("[0-9]+", body)]
    clock = []
    if match := _CLOCK.search(body):
        clock = [digits(match, group) for group in range(1, 5) if match[group]]
        numbers = [number for number in numbers if number not in clock]
    if numbers and len(first := numbers[0]) in (8, 10, 12, 14):
        numbers[:1] = [first[:4], *_pairs(first[4:])]
    words = re.findall(r"[^\W\d_]+", plain_text(text))
    month = _named_month(words) if len(numbers) < 3 or not re.search(r"\d[-/.]\d+[-/.]\d", body) else None
    date, rest = numbers[: 2 if month else 3], numbers[2 if month else 3 :]
    if len(date) < (2 if month else 3) or max(map(len, date)) > 4 or (clock and rest):
        return None
    if rest:
        clock = [*_pairs(rest[0]), *rest[1:]]
    if len(clock) > 4 or any(len(part) > 2 for part in clock[:3]):
        return None
    half = _HALF.search(body) if clock else None
    zones = [timedelta(hours=ZONE_NAMES[word]) for word in words if word in ZONE_NAMES]
    return Calendar(
        date,
        month,
        [part[:6] for part in clock],
        _HALVES[half[1] or half[2]] if half else None,
        [digits(offset, 2), digits(offset, 3)] if offset else [],
        -1 if offset and offset[1] == "-" else 1,
        zones[0] if zones else None,
    )


def _pairs(digits: Digits) -> list[Digits]:
    """`930` is 9 and 30."""
    return [digits[max(end - 2, 0) : end] for end in range(2 - len(digits) % 2, len(digits) + 1, 2)]


def _named_month(words: list[str]) -> int | None:
    # The last, since a weekday comes first and `mar` is also Tuesday.
    months = [month for word in words if len(word) > 2 and (month := _months().get(word))]
    return months[-1] if months else None


@cache
def _months() -> dict[str, int]:
    from babel import Locale

    return {"sept": 9, "mrz": 3} | {
        plain_text(name)[:length]: month
        for language in _LANGUAGES
        for width in ("abbreviated", "wide")
        for month, name in Locale(language).months["format"][width].items()
        for length in ((None,) if language == "fr" else (None, 3))  # `jui` is June or July
    }
