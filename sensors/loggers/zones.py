"""From what a logger's clock showed to UTC."""

import re
from collections.abc import Iterator
from datetime import timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
from numpy.typing import NDArray

from farm.clock import DAY, MINUTE, SECOND, from_micros
from farm.dates import Times, rows_by_kind
from farm.errors import BadInput
from farm.site import parse_zone
from farm.spellings import ZONE_NAMES
from farm.text import plain_text

_OFFSET = re.compile(r"(?:gmt|utc|^)\s*([-+−])\s*(0?\d|1[0-4])(?::?([0-5]\d))?(?![.:]?\d)", re.IGNORECASE)


class Change(NamedTuple):
    """A zone's clocks change at `time`, from one offset to another."""

    time: int
    before: int
    after: int


def parse_clock(name: str) -> tzinfo:
    """An offset such as `UTC-6`, or a zone's name. That of the same offset is `Etc/GMT+6`."""
    try:
        return _fixed(match) if (match := _OFFSET.fullmatch(name.strip())) else parse_zone(name)
    except ValueError as error:
        raise BadInput(f"--timezone: {error}") from error


def _fixed(match: re.Match[str]) -> timezone:
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return timezone(offset if match[1] == "+" else -offset)


def stated_zone(text: str) -> tzinfo | None:
    """The zone that a header or a title gives."""
    if (named := re.search(r"[A-Z]\w+(?:/[A-Z][-+\w]+)+", text)) and named[0] in available_timezones():
        return ZoneInfo(named[0])
    words = plain_text(re.sub(r"(?i)(?<=date|time)(?=utc|gmt)", " ", text)).split()
    names = {word for word in words if word in ZONE_NAMES and word != "z"}
    if match := _OFFSET.search(text):
        return _fixed(match)
    # Neither `CST/CDT` nor `GMT 04:00` is one offset.
    if len(names) != 1 or re.search(r"\b[A-Z]{2,3}T/[A-Z]{2,3}T\b|(?i:gmt|utc)[-+− _]*0?[1-9]", text):
        return None
    return timezone(timedelta(hours=ZONE_NAMES[names.pop()]))


def standard_time(zone: tzinfo, time: int) -> timezone:
    """The zone as it would be without summer time."""
    return timezone(timedelta(microseconds=min(offset_at(zone, time + days * DAY) for days in (0, 120, 240))))


def to_utc(times: Times, local: NDArray[np.bool_], groups: NDArray[np.int16], zone: tzinfo) -> None:
    """Convert the `local` times in place. Each group's rows are in the order in which they were written."""
    first, last = int(times.min(where=local, initial=2**62)), int(times.max(where=local, initial=-(2**62)))
    changes = list(_changes(zone, first - 2 * DAY, last + 2 * DAY))
    offsets = np.array([offset_at(zone, first - 2 * DAY), *(change.after for change in changes)])
    ends = np.array([change.time + max(change.before, change.after) for change in changes], np.int64)
    newest_first = times[local.argmax()] > times[len(local) - 1 - local[::-1].argmax()]
    repeated = []
    for change in changes:
        start, end = change.time + min(change[1:]), change.time + max(change[1:])
        rows = np.flatnonzero((times >= start) & (times <= end) & local)[:: -1 if newest_first else 1]
        if change.after > change.before:
            _check_skipped(times[rows], start, end, change, zone)
            continue
        rows = rows[times[rows] < end]
        for group in rows_by_kind(groups[rows]):
            repeated.append((rows[group][_second_time_round(times[rows[group]])], end - start))
    for start in range(0, len(times), 100_000):  # a piece at a time, to spare memory
        piece = slice(start, start + 100_000)
        times[piece] -= offsets[np.searchsorted(ends, times[piece], "right")] * local[piece]
    for rows, step in repeated:
        times[rows] += step


def offset_at(zone: tzinfo, time: int) -> int:
    offset = from_micros(time).astimezone(zone).utcoffset() or timedelta()
    return int(offset.total_seconds()) * SECOND


def _changes(zone: tzinfo, since: int, until: int) -> Iterator[Change]:
    for week in range(since - since % DAY, until, 7 * DAY):
        early, late = week, week + 7 * DAY
        before, after = offset_at(zone, early), offset_at(zone, late)
        if before != after:
            while late - early > MINUTE:
                middle = early + (late - early) // MINUTE // 2 * MINUTE
                early, late = (middle, late) if offset_at(zone, middle) == before else (early, middle)
            if late > since:
                yield Change(late, before, after)


def _check_skipped(times: Times, start: int, end: int, change: Change, zone: tzinfo) -> None:
    """A clock that shows the hour that summer time skips does not follow summer time."""
    skipped = times[times < end]
    # 02:00 may end the last interval before the change, but not if 03:00 is there as well.
    if len(skipped) and (skipped.max() > start or end in times):
        winter, summer = (timezone(timedelta(microseconds=offset)) for offset in change[1:])
        raise BadInput(
            f"it has a row at {from_micros(int(skipped[0])):%Y-%m-%d %H:%M}, a time that {zone} skipped, "
            f"so the logger ignores summer time; use --timezone {winter} if its clock keeps winter time, "
            f"or --timezone {summer} if summer time"
        )


def _second_time_round(times: Times) -> NDArray[np.bool_]:
    """Which of the rows in the hour that comes twice belong to its second passing."""
    steps = np.diff(times, prepend=times[0] - 1)
    return np.cumsum(steps < 0) > 0 if (steps < 0).any() else steps == 0
