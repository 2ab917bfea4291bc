"""The times that devices put in their messages."""

from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from farm.clock import MINUTE, SECOND, to_micros
from sensors.payloads.syntax import to_number

EARLIEST = to_micros(datetime(2000, 1, 1, tzinfo=UTC))  # anything before is a clock that was never set
MOST_AHEAD = 10 * MINUTE


class BadTime(Exception):
    """The text completes "its time ..."."""


def parse_time(stamp: Any, received: int, zone: ZoneInfo | None) -> int:
    """ISO 8601, or Unix time in any precision."""
    if (number := to_number(stamp)) is not None:
        micros = _unix(stamp if type(stamp) is int else number)
    else:
        try:
            time = datetime.fromisoformat(stamp.strip().upper().replace(" UTC", "Z"))
        except (AttributeError, ValueError):
            raise BadTime("is neither ISO 8601 nor Unix time") from None
        micros = to_micros(time) if time.tzinfo else _local(time, received, zone)
    if micros < EARLIEST:
        raise BadTime("is before 2000: set the device's clock")
    if micros > received + MOST_AHEAD:
        raise BadTime("is in the future: set the device's clock and time zone")
    return micros


def _unix(number: float) -> int:
    """Dates of this century are a thousand times apart in s, ms, µs and ns, so the size tells which."""
    for limit, micros in ((1e11, SECOND), (1e14, 1000), (1e17, 1)):
        if number < limit:
            return round(number * micros)
    return int(number) // 1000


def _local(time: datetime, received: int, zone: ZoneInfo | None) -> int:
    if not zone:
        raise BadTime("has no zone, and there is no config file to give the farm's")
    # When summer time ends, an hour comes twice.
    both = (to_micros(time.replace(tzinfo=zone, fold=fold)) for fold in (0, 1))
    return min(both, key=lambda each: abs(each - received))
