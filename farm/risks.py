"""What a disease model says of a field's weather."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import IntEnum


class Level(IntEnum):
    UNKNOWN = -1  # never to be read as low
    LOW = 0
    MODERATE = 1
    HIGH = 2

    def __str__(self) -> str:
        return self.name.lower()


@dataclass  # if frozen, a field's days would take twice as long to make, and with slots to save
class Reason:
    """A key and its numbers, so that it can be put into any language."""

    key: str
    numbers: Mapping[str, int | float | str] = field(default_factory=dict)  # or a stored 7 would load as 7.0


@dataclass
class DayRisk:
    """One of a model's days. Its level, value and reason come from measured weather alone."""

    date: date
    start: datetime  # not always midnight: many models count from noon, to keep a night whole
    level: Level  # for a day that has not ended, what has been reached so far; unknown if it has not begun
    value: float | None  # the model's own figure
    reason: Reason
    probability: float | None  # that the day ends at the risk's `warns_at` or above; None without a forecast
    favourable_hours: float | None  # measured hours that suit the disease, by which spells are compared
    rank: float | None  # 0-1: where those hours stand among the 45 days before; only for a file's days
    interpolated: bool = False  # whether a short gap in its weather was bridged


@dataclass(frozen=True)
class Risk:
    """One disease in one field, from the recent past to the end of the forecast."""

    field: str
    disease: str
    model: str
    warns_at: Level  # the level at which infection weather has occurred
    incubation_days: tuple[int, int]  # least and most, from infection to symptoms
    days: Sequence[DayRisk]  # consecutive; empty if the model is unavailable
    unavailable: Reason | None = None  # such as a missing rain gauge
    caveat: str | None = None  # "house rule" or "unverified", to be shown wherever the risk is
    spray_due: date | None = None
