"""The one shape that every disease model has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from farm.quantities import Quantity
from farm.risks import Level
from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import Hours
from forecaster.diseases.runs import Array

Limits = Mapping[str, Any]  # the value of each threshold, by name

TEMPERATURE, HUMIDITY = Quantity.AIR_TEMPERATURE, Quantity.RELATIVE_HUMIDITY
WETNESS, RAIN, SOIL_MOISTURE = Quantity.LEAF_WETNESS, Quantity.RAIN, Quantity.SOIL_MOISTURE


class Threshold(NamedTuple):
    default: Any  # None where the admin must supply it
    meaning: str
    kind: Any  # the type that a value from the config must have

    def parse(self, value: Any) -> Any:
        """Raises pydantic's ValidationError."""
        return _adapter(self.kind).validate_python(value)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


@dataclass(frozen=True)
class Model:
    """A declaration and two pure functions, each of which treats every member alike and alone.

    `measure` turns weather `[member, hour]` into figures `[member, day]`, among them `hours`, the day's
    favourable hours. `judge` turns those into each day's `level`. Between them they give `value`, the
    numbers that the reason names and, where the model schedules sprays, `due_in` days. A model that follows
    runs across days also measures `broken`: whether the day has an hour that ends every run.

    The split is what makes forecasts cheap: the past is measured once, and shared by all trajectories.
    """

    name: str
    title: str
    disease: str
    crops: tuple[str, ...]
    needs: tuple[Quantity, ...]  # leaf wetness is estimated where no sensor measures it
    source: str
    holds: str  # where it is known to hold, and where not
    rule: str  # what the value and levels mean
    unit: str  # of the value
    measure: Callable[[Hours, Limits], Figures]
    judge: Callable[[Days, Limits], Figures]
    reason: str | Callable[[Mapping[str, float]], str]  # a key of `farm.reasons`, given the day's figures
    thresholds: Mapping[str, Threshold] = field(default_factory=dict)
    warns_at: Level = Level.HIGH
    caveat: Literal["house rule", "unverified"] | None = None
    stages: tuple[str | None, str] = (None, "harvest")  # from one, or the season's start, until the other
    counts_days: bool = False  # whether it is lost without the date on which its first stage began
    day_starts: int = 0  # in hours from midnight: -12 for a day that starts at noon the day before
    memory_days: int = 0  # how many days before a day's own `measure` looks, runs apart
    lead_days: int = 0  # how many days before a day its level depends on, season-long sums apart
    sums_season: bool = False  # whether a level depends on the whole season
    simulate: Callable[[Days, Figures], Array] | None = (
        None  # the value, where it is costly and sets no level
    )
    ascending: tuple[tuple[str, ...], ...] = ()  # thresholds that make sense only in this order
    ideal: Mapping[Quantity, float] = field(default_factory=dict)  # weather to try in a gap, if it is unusual

    @cached_property
    def limits(self) -> Limits:
        return {name: threshold.default for name, threshold in self.thresholds.items()}

    @property
    def key(self) -> tuple[str, str]:
        """What tells it from the others, since the admin's own diseases share their models' names."""
        return self.name, self.disease

    @property
    def heading(self) -> str:
        """The title, which never shows without the caveat."""
        return f"{self.title} ({self.caveat})" if self.caveat else self.title

    def tuned(self, **limits: Any) -> "Model":
        """The same model with other values for some of its thresholds."""
        changed = {name: self.thresholds[name]._replace(default=value) for name, value in limits.items()}
        return replace(self, thresholds={**self.thresholds, **changed}) if changed else self

    def check(self) -> None:
        """Raise ValueError if the thresholds contradict each other."""
        limits = self.limits
        for names in self.ascending:
            for lower, upper in pairwise(names):
                if limits[lower] >= limits[upper]:
                    raise ValueError(f"{lower} ({limits[lower]:g}) must be below {upper} ({limits[upper]:g})")
