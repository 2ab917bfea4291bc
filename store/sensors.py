"""What is known of each sensor: when it was last heard, its battery, and what was refused."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import orjson

from farm.clock import from_micros, to_micros
from farm.hourly import STEADY_HOURS, hours_held
from farm.quantities import Quantity
from farm.readings import SensorState
from store import log
from store.database import Database
from store.series import QUANTITIES

SHORTEST_SILENCE, LONGEST_SILENCE = timedelta(hours=2), timedelta(hours=STEADY_HOURS + 2)
MISSED_REPORTS = 3
REFUSALS_KEPT = 1000
DESCRIPTIONS_KEPT = 10_000


class Sensor(NamedTuple):
    name: str
    quantities: tuple[Quantity, ...]
    last_heard: datetime  # the time of its newest reading
    battery_low: bool
    patience: timedelta  # how long it may stay quiet, given how often it reports

    def silent(self, now: datetime) -> bool:
        return now - self.last_heard > self.patience


class Refused(NamedTuple):
    source: str  # a sensor, or the topic of a message that names none
    times: int
    time: datetime
    reason: str


def list_sensors(db: Database, read_log: log.Logged | None = None) -> list[Sensor]:
    """`read_log` is a snapshot's, which spares reading it again."""
    logged = (read_log or log.Logged(db)).stretches()  # first: what is packed meanwhile then shows in blocks
    states = list_states(db)
    # As one row, since each of thousands would wait for the GIL.
    query = """SELECT json_group_array(json_array(sensor, quantity, id, last, first, count))
               FROM series LEFT JOIN blocks ON blocks.rowid =
                   (SELECT rowid FROM blocks WHERE series = id ORDER BY last DESC LIMIT 1)"""
    rows = sorted(orjson.loads(db.execute(query).get), key=itemgetter(0, 1))
    sensors: list[Sensor] = []
    steady_ones: list[Sensor] = []
    for name, series in groupby(rows, itemgetter(0)):
        quantities, stretches = [], []
        for _, quantity, id, last, first, count in series:
            if count:
                stretches.append((last, first, count))
            if id in logged:
                stretches.append(logged[id])
            if count or id in logged:
                quantities.append(QUANTITIES[quantity])
        if stretches:
            battery_low, steady = states[name][1:3] if name in states else (False, False)
            last_heard = from_micros(max(stretches)[0])
            sensor = Sensor(name, tuple(quantities), last_heard, bool(battery_low), _patience(stretches))
            (steady_ones if steady else sensors).append(sensor)
    if steady_ones:
        alive = max(sensor.last_heard for sensor in steady_ones)
        sensors += [sensor._replace(patience=_steady_patience(sensor, alive)) for sensor in steady_ones]
    return sorted(sensors, key=lambda sensor: sensor.name)


def _steady_patience(sensor: Sensor, alive: datetime) -> timedelta:
    """As long as its value holds, while others like it show that their bridge is alive."""
    held = timedelta(hours=min(hours_held(quantity, steady=True) for quantity in sensor.quantities))
    return min(held + SHORTEST_SILENCE, alive - sensor.last_heard + LONGEST_SILENCE)


def _patience(stretches: list[log.Stretch]) -> timedelta:
    last, first, count = max(stretches, key=itemgetter(2))
    if count == 1:  # how often it reports is not known yet
        return LONGEST_SILENCE
    missed = timedelta(0, 0, MISSED_REPORTS * (last - first) // (count - 1))
    return SHORTEST_SILENCE if missed < SHORTEST_SILENCE else min(missed, LONGEST_SILENCE)


def list_states(db: Database) -> dict[str, SensorState]:
    """Of the sensors of which anything out of the ordinary is known."""
    rows = db.execute("SELECT * FROM sensors WHERE battery_low OR steady OR closing")
    return {name: SensorState(name, *map(bool, flags)) for name, *flags in rows}


def save_states(db: Database, states: Iterable[SensorState]) -> None:
    """SQLite writes nothing for a row that is unchanged, so repeats do not wear the card."""
    db.executemany(
        """INSERT INTO sensors VALUES (?1, coalesce(?2, 0), coalesce(?3, 0), coalesce(?4, 0))
           ON CONFLICT DO UPDATE SET battery_low = coalesce(?2, battery_low), steady = coalesce(?3, steady),
               closing = coalesce(?4, closing)
           WHERE battery_low != ?2 OR steady != ?3 OR closing != ?4""",
        states,
    )


def count_refusals(db: Database, refusals: Iterable[Refused]) -> None:
    db.executemany(
        """INSERT INTO refusals VALUES (?1, ?2, ?3, ?4)
           ON CONFLICT DO UPDATE SET count = count + ?2, time = ?3, reason = ?4""",
        ((each.source, each.times, to_micros(each.time), each.reason) for each in refusals),
    )
    db.execute(
        "DELETE FROM refusals WHERE source NOT IN (SELECT source FROM refusals ORDER BY time DESC LIMIT ?)",
        (REFUSALS_KEPT,),
    )


def list_refusals(db: Database) -> list[Refused]:
    rows = db.execute("SELECT source, count, time, reason FROM refusals ORDER BY source")
    return [Refused(source, count, from_micros(time), reason) for source, count, time, reason in rows]


def save_descriptions(db: Database, payloads: Mapping[str, bytes]) -> None:
    """An empty payload withdraws its topic's description."""
    db.executemany(
        "INSERT INTO descriptions VALUES (?1, ?2) ON CONFLICT DO UPDATE SET payload = ?2 WHERE payload != ?2",
        payloads.items(),
    )
    db.execute(
        """DELETE FROM descriptions WHERE length(payload) = 0
           OR rowid IN (SELECT rowid FROM descriptions ORDER BY rowid DESC LIMIT -1 OFFSET ?)""",
        (DESCRIPTIONS_KEPT,),
    )


def list_descriptions(db: Database) -> Iterable[tuple[str, bytes]]:
    return db.execute("SELECT topic, payload FROM descriptions ORDER BY rowid")
