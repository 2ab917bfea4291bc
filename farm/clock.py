"""Time, always in UTC: `datetime` for events, microseconds for readings and hour numbers for weather."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

Clock = Callable[[], datetime]

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

# Lengths in microseconds, the unit of a reading's time.
SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_MICROSECOND = timedelta(microseconds=1)


def system_clock() -> datetime:
    return datetime.now(UTC)


def to_micros(time: datetime) -> int:
    return (time - EPOCH) // _MICROSECOND


def from_micros(micros: int) -> datetime:
    return EPOCH + timedelta(microseconds=micros)


def hour_of(time: datetime) -> int:
    """The number, counted from 1970, of the UTC hour that holds this time."""
    return to_micros(time) // HOUR


def start_of_hour(hour: int) -> datetime:
    return from_micros(hour * HOUR)


def format_time(time: datetime) -> str:
    """`2026-07-14T06:00:00Z`, with a fraction only where there is one."""
    return time.astimezone(UTC).replace(tzinfo=None).isoformat() + "Z"
