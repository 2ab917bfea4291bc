"""Columns of dates and times, in any spelling.

Texts that differ only in their digits share a spelling, which is worked out once and applied to them all.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farm.clock import DAY, HOUR, MINUTE, SECOND, from_micros
from farm.errors import BadInput
from farm.spellings import Calendar, Count, Digits, find_spelling

Texts = NDArray[np.bytes_]
Times = NDArray[np.int64]

UNREADABLE = -(2**62)
MAX_LENGTH = 64  # bytes of one stamp

_FIRST_YEAR, _LAST_YEAR = 1900, 2199
_MONTH_STARTS = (
    np.arange(f"{_FIRST_YEAR}-01", f"{_LAST_YEAR + 1}-02", dtype="M8[M]").astype("M8[D]").view("i8")
)


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


class Stamps(NamedTuple):
    times: Times  # microseconds: UTC where `zoned`, and elsewhere as the clock showed
    zoned: NDArray[np.bool_]


def read_stamps(texts: Texts, order: DateOrder) -> Stamps:
    stamps = Stamps(np.full(len(texts), UNREADABLE), np.zeros(len(texts), bool))
    for rows, spelling, digits in _by_spelling(texts):
        if isinstance(spelling, Count):
            stamps.times[rows] = _from_count(spelling, digits)
        else:
            stamps.times[rows] = _from_calendar(spelling, digits, order)
        stamps.zoned[rows] = spelling.zoned
    return stamps


def find_order(texts: Texts) -> DateOrder | None:
    """Whether the day, month or year comes first. None if these texts leave it open."""
    if np.strings.isdigit(texts.astype("S4")).all():
        return DateOrder.YMD
    times = {order: read_stamps(texts, order).times for order in DateOrder}

    def fit(order: DateOrder) -> tuple[int, int]:
        """Dates that exist, and then steps through midnight, which the wrong order turns into leaps."""
        readable = times[order][times[order] != UNREADABLE]
        return len(readable), int((np.abs(np.diff(readable)) <= 6 * HOUR).sum())

    fits = {order: fit(order) for order in DateOrder}
    best = [order for order in DateOrder if fits[order] == max(fits.values())]
    readable = times[best[0]] != UNREADABLE
    if DateOrder.YMD in best and readable.any():
        year_first, year_last = (np.ptp(times[order][readable]) for order in (DateOrder.YMD, best[0]))
        if year_first < year_last / 100:  # or each day would be a year
            return DateOrder.YMD
    # Hardly anyone puts a two-digit year first, or the month first between dots on a 24-hour clock.
    dotted = re.search(rb"(?i)\d\.\d+\.\d\d(?!.*[ap]m)", texts[0])
    tied = best[:2] == [DateOrder.DMY, DateOrder.MDY] and not dotted
    irrelevant = all((each == times[best[0]]).all() for each in times.values())  # as with named months
    return None if tied and not irrelevant else best[0]


def any_order(texts: Texts) -> DateOrder:
    """For texts that leave the order open. They are refused, unless they read alike either way."""
    differs = read_stamps(texts, DateOrder.DMY).times != read_stamps(texts, DateOrder.MDY).times
    if differs.any():
        example = texts[differs.argmax()].decode(errors="replace").strip()
        raise BadInput(
            f"in dates like {example!r} either the day or the month may come first; "
            "say which with --date-order dmy or --date-order mdy"
        )
    return DateOrder.DMY


def as_texts(cells: Sequence[str]) -> Texts:
    return np.array([cell.encode() for cell in cells], f"S{MAX_LENGTH}")


def parse_dates(cells: Sequence[str], order: DateOrder | None = None) -> list[date | None]:
    """The date in each cell, or None where there is none."""
    # The day as it was written, whatever zone follows it.
    texts = as_texts([re.sub(r"(:\d\d)\s*[-+]\d\d:?\d\d$", r"\1", cell.strip()) for cell in cells])
    times = read_stamps(texts, order or find_order(texts) or any_order(texts)).times.tolist()
    return [None if time == UNREADABLE else from_micros(time).date() for time in times]


def _by_spelling(texts: Texts) -> Iterator[tuple[NDArray[np.intp], Calendar | Count, NDArray[np.uint8]]]:
    """The rows of each spelling, with their digits as `[digit, row]`."""
    if not len(texts):
        return
    letters = np.ascontiguousarray(texts).view(np.uint8).reshape(len(texts), -1)
    digits = letters - np.uint8(ord("0"))
    shapes = (letters - digits * (digits < 10)).view(texts.dtype).ravel()
    starts = np.flatnonzero(np.r_[True, shapes[1:] != shapes[:-1]])  # sorting only these is far quicker
    kinds = np.repeat(np.unique(shapes[starts], return_inverse=True)[1], np.diff(np.r_[starts, len(texts)]))
    for rows in rows_by_kind(kinds):
        if spelling := find_spelling(texts[rows[0]].decode(errors="replace")):
            alike = digits if len(rows) == len(texts) else digits[rows]
            yield rows, spelling, alike.T[alike[0] < 10]


def rows_by_kind(kinds: NDArray[np.integer]) -> list[NDArray[np.intp]]:
    """The positions of each distinct number."""
    if len(kinds) and kinds.min() == kinds.max():
        return [np.arange(len(kinds))]
    order = np.argsort(kinds, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1) if len(kinds) else []


def _number(digits: NDArray[np.uint8], which: Digits) -> Times:
    number = np.zeros(digits.shape[1], np.int64)
    for index in which:
        number *= 10
        number += digits[index]
    return number


def _from_count(spelling: Count, digits: NDArray[np.uint8]) -> Times:
    part = _number(digits, spelling.fraction) / 10 ** len(spelling.fraction) * spelling.tick
    grain = SECOND if spelling.tick == DAY else 1  # a spreadsheet's 0.041667 is one o'clock
    fraction: Times = np.rint(part / grain).astype(np.int64) * grain
    return _number(digits, spelling.whole) * spelling.tick + fraction + spelling.epoch


def _from_calendar(spelling: Calendar, digits: NDArray[np.uint8], order: DateOrder) -> Times:
    letters = "ymd" if len(spelling.date[0]) == 4 else "dmy" if spelling.month else order
    places = dict(zip(letters.replace("m", "") if spelling.month else letters, spelling.date, strict=True))
    year, day = _number(digits, places["y"]), _number(digits, places["d"])
    month = np.full_like(day, spelling.month) if spelling.month else _number(digits, places["m"])
    if len(places["y"]) == 2:
        year += np.where(year < 69, 2000, 1900)
    clock = [*spelling.clock, *[range(0)] * (4 - len(spelling.clock))]
    hour, minute, second, fraction = (_number(digits, part) for part in clock)
    if spelling.half is not None:
        hour = np.where(hour > 12, hour, hour % 12 + spelling.half)

    index = (year - _FIRST_YEAR) * 12 + month - 1
    days = _MONTH_STARTS.take(index, mode="clip") + day - 1
    in_day = hour * HOUR + minute * MINUTE + second * SECOND + fraction * 10 ** (6 - len(clock[3]))
    real = (month >= 1) & (month <= 12) & (day >= 1) & (days < _MONTH_STARTS.take(index + 1, mode="clip"))
    real &= (minute < 60) & (second <= 60) & (in_day <= DAY)  # 24:00 ends a day
    if spelling.offset:
        hours, minutes = (_number(digits, part) for part in spelling.offset)
        in_day -= spelling.sign * (hours * HOUR + minutes * MINUTE)
    elif spelling.zone:
        in_day -= int(spelling.zone.total_seconds()) * SECOND
    return np.where(real, days * DAY + in_day, UNREADABLE)
