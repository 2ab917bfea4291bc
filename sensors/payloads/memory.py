"""What earlier messages have taught the decoder. No flood of topics or names makes it grow past a limit."""

from collections import OrderedDict
from typing import NamedTuple, TypeVar

from farm.quantities import Quantity
from farm.readings import SensorState
from farm.units import Unit
from sensors.payloads.keys import PERCENT_OR_VOLTS, Key
from sensors.payloads.syntax import Path
from sensors.payloads.times import MOST_AHEAD

MAX_ENTRIES = 4096
LOW_PERCENT = 15
_MOST_VOLTS = 30

K = TypeVar("K")
V = TypeVar("V")


class Recent(OrderedDict[K, V]):
    """A dictionary that, when full, forgets the entry that was set longest ago."""

    def __setitem__(self, key: K, value: V) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > MAX_ENTRIES:
            self.popitem(last=False)


class Entity(NamedTuple):
    """One value that a Home Assistant discovery message describes."""

    state_topic: str
    device: str
    label: str
    path: Path | None  # empty if the payload is the value; None if its template is not understood
    key: Key | None  # None if it is nothing that is stored


class Memory:
    def __init__(self) -> None:
        self.described: dict[str, list[Entity]] = {}  # by discovery topic; when full, it takes no more
        self.entities: dict[str, list[Entity]] = {}  # the same, by state topic
        self.entity_count = 0
        self.attributes: Recent[str, dict[str, str]] = Recent()  # by streamed entity
        self.held: Recent[str, str] = Recent()  # streamed states that came ahead of their unit
        self.last_time: Recent[tuple[str, ...], int] = Recent()  # when a kind of message was last heard
        self.last_values: Recent[str, int] = Recent()  # a hash of a sensor's last readings
        self.unit_systems: Recent[str, float] = Recent()
        self._buried: Recent[str, bool] = Recent()
        self._clocks: Recent[str, tuple[int, int, bool]] = Recent()  # a time, its lag, and the verdict
        self._in_percent: Recent[str, bool] = Recent()
        self._owners: Recent[tuple[str, Quantity], tuple[bool, int, str]] = Recent()

    def is_buried(self, sensor: str, signs_of_soil: bool, signs_of_air: bool) -> bool:
        """A message with a temperature alone is from the same place as the sensor's last."""
        if signs_of_soil or signs_of_air:
            self._buried[sensor] = not signs_of_air
        return self._buried.get(sensor, False)

    def runs_late(self, sensor: str, time: int, received: int) -> bool:
        """A clock in another zone lags as much in each message. A broker's backlog catches up."""
        lag = received - time
        last_time, last_lag, late = self._clocks.get(sensor, (time, lag, False))
        if time != last_time:
            late = lag > MOST_AHEAD and abs(lag - last_lag) < (time - last_time) / 2
        self._clocks[sensor] = time, lag, late
        return late

    def battery_states(self, sensor: str, charge: float, unit: Unit, low: float | None) -> list[SensorState]:
        """Empty where it cannot be told: 3 may be 3 % or 3 V, and 3 V is full for some cells."""
        if unit is PERCENT_OR_VOLTS and charge > _MOST_VOLTS:
            self._in_percent[sensor] = True
        in_percent = (
            sensor in self._in_percent if unit is PERCENT_OR_VOLTS else unit.name in ("%", "fraction")
        )
        if low is None and in_percent:
            low = LOW_PERCENT
        return [] if low is None else [SensorState(sensor, charge <= low)]

    def claim(self, device: str, label: str, entry: Key) -> bool:
        """Whether this is the device's main entity for its quantity: the one with the shortest label."""
        rank = (bool(entry.unit and entry.unit.name.endswith("V")), len(label), label)
        owner = self._owners[device, entry.quantity] = min(
            rank, self._owners.get((device, entry.quantity), rank)
        )
        return owner[2] == label

    def release(self, device: str, entry: Key) -> None:
        self._owners.pop((device, entry.quantity), None)
