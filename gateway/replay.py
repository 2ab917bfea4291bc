"""A past season through the daemon's own code, on a scratch store that holds only what was known by then."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

import numpy as np

from alerts.post import post
from alerts.rules import FRESH, check_readings, stirred_fields
from alerts.settings import Rule, is_quiet
from farm.clock import HOUR, from_micros, hour_of, start_of_hour, to_micros
from farm.errors import BadInput
from farm.fields import Season
from farm.findings import Record
from farm.news import Alarm, Message
from farm.quantities import Quantity
from farm.readings import SensorState, Series, between, make_series
from farm.weather import Weather
from forecaster.diseases.rating import hours_needed
from forecaster.weather.history import HISTORY_HOURS
from gateway.assessment import assess
from gateway.config import Config
from store import log, readings
from store.database import Database, scratch_store
from store.outbox import recent_messages
from store.records import add_record, records
from store.sensors import list_sensors, list_states, save_states
from store.series import open_series
from store.snapshot import snapshot

STATION = "station"  # stands for every field's sensors, when the weather comes from a file
STEP, STEP_BY_DAY = timedelta(hours=6), timedelta(hours=4)  # four assessments a day
PACK_READINGS = 1000  # in the log: packing costs more than reading past so many
LEAD_DAYS = range(29)  # a text longer before an outbreak was no warning of it


@dataclass(frozen=True)
class Past:
    readings: Mapping[tuple[str, Quantity], Series]
    records: Sequence[Record] = ()
    shared: bool = False  # the readings are every field's
    states: Sequence[SensorState] = ()


class Progress(NamedTuple):
    share: float
    messages: list[Message]  # only the last has them


def from_weather(weather: Weather) -> Past:
    times = np.array(weather.hours, np.int64) * HOUR
    series = {quantity: make_series(times, values[0]) for quantity, values in weather.series.items()}
    return Past(
        {(STATION, quantity): s[~np.isnan(s["value"])] for quantity, s in series.items()}, shared=True
    )


def from_store(db: Database, config: Config, now: datetime) -> Past:
    """Only the hours that the config's seasons need: a store may hold years."""
    wanted = {sensor for field in config.fields.values() for sensor in field.sensors}
    planted = [field.planted for field in config.fields.values()]
    first = min(filter(None, planted)) if planted and all(planted) else None
    since = to_micros(datetime.combine(first - timedelta(days=60), time(), UTC)) if first else 0
    with snapshot(db):
        found = {
            (sensor.name, quantity): readings.read(db, sensor.name, quantity, since, to_micros(now))
            for sensor in list_sensors(db)
            for quantity in sensor.quantities
            if sensor.name in wanted
        }
    reported = [record for field in config.fields for record in records(db, field)]
    return Past(found, reported, states=list(list_states(db).values()))


def replay(
    config: Config,
    past: Past,
    since: date | None = None,
    until: date | None = None,
    every: timedelta | None = None,
) -> list[Message]:
    """The messages that would have been queued."""
    *_, last = replaying(config, past, since, until, every)
    return last.messages


def replaying(
    config: Config, past: Past, since: date | None, until: date | None, every: timedelta | None = None
) -> Iterator[Progress]:
    """An hour at a time. Plain rules and held news are looked at in each."""
    # By night only an urgent rule could be told, so assessments wait for the morning, unless asked for.
    wakeful = every or any(rule.urgent and rule.ahead for rule in config.rules.values())
    rests = bool(config.alerts.quiet_hours) and not wakeful
    step = every or max(config.forecast.every, STEP_BY_DAY if rests else STEP)
    fields = {
        name: field.model_copy(update={"sensors": (STATION,)}) if past.shared else field
        for name, field in config.fields.items()
    }
    forecast = config.forecast.model_copy(update={"every": step})
    config = config.model_copy(update={"fields": fields, "forecast": forecast})
    hours = season_hours(config, past, since, until)
    needed = [hours_needed(field, config.farm, start_of_hour(hours.start)).start for field in fields.values()]
    due = start_of_hour(hours.start)
    with closing(scratch_store()) as db:
        feed = _Feed(db, past, range(min(hours.start - HISTORY_HOURS, *needed), hours.start))
        for done, now in enumerate(map(start_of_hour, hours)):
            yield Progress(done / len(hours), [])
            if now >= due and not (rests and is_quiet(config, now)):
                feed.catch_up(now)
                assess(db, config, now)
                due = now + step
                continue
            if stirred := stirred_fields(db, config, feed.seen_by(config.rules.values(), now)):
                feed.catch_up(now)
                check_readings(db, config, now, stirred)
            post(db, config, now)
        yield Progress(1, [message for message in recent_messages(db, -1) if message.channel != "webhook"])


def season_hours(config: Config, past: Past, since: date | None, until: date | None) -> range:
    """From the first planting to the last harvest, within the readings and the dates asked for."""
    if not config.fields or not config.recipients:
        raise BadInput(
            "the config needs a [fields.<name>] and a [recipients.<name>] section, to have texts to list"
        )
    ends = [int(series["time"][end]) for series in past.readings.values() if len(series) for end in (0, -1)]
    if not ends:
        raise BadInput("the store has no readings from these fields' sensors; name a weather file to replay")
    zone = config.farm.timezone
    first, last = (from_micros(end).astimezone(zone).date() for end in (min(ends), max(ends)))
    opens, closes = (
        [season.start or first for season in _seasons(config, since or first)],
        [season.end or last for season in _seasons(config, until or last)],
    )
    begin, end = max(min(opens), since or first), min(max(closes), until or last)
    start, stop = (hour_of(datetime.combine(day, time(), zone)) for day in (begin, end + timedelta(1)))
    if not (hours := range(max(start, min(ends) // HOUR + 1), min(stop, max(ends) // HOUR + 2))):
        raise BadInput(
            f"the weather runs from {first} to {last}, and the season from {min(opens)} to {max(closes)}"
            ": they leave no day to replay; change `planted`, --since or --until"
        )
    return hours


def days_of_warning(
    config: Config, messages: Sequence[Message], outbreak: date, field: str | None, disease: str | None
) -> list[int]:
    """How many days before an outbreak each warning of it went out, earliest first."""
    leads = {
        (outbreak - message.created.astimezone(config.farm.timezone).date()).days
        for message in messages
        for news in message.news
        if news.level >= Alarm.WARNING and news.name == news.subject
        if field in (None, news.field) and disease in (None, news.subject)
    }
    return sorted(leads.intersection(LEAD_DAYS), reverse=True)


def _seasons(config: Config, day: date) -> Iterator[Season]:
    return (field.season(day, config.farm.latitude) for field in config.fields.values())


class _Feed:
    """Puts the past into a store as ingest would, by way of the log, and none of it before its time."""

    def __init__(self, db: Database, past: Past, history: range) -> None:
        self._db, self._past, self._logged = db, past, 0
        self._reported, self._known = history.start * HOUR, history.stop * HOUR
        save_states(db, past.states)
        self._series = {open_series(db, *key): series for key, series in past.readings.items()}
        for key, series in past.readings.items():
            readings.add_series(db, *key, between(series, self._reported, self._known))

    def catch_up(self, now: datetime) -> None:
        until = to_micros(now)
        entries = self._entries(Quantity, self._known, until)
        log.append(self._db, entries.tobytes())
        self._logged += len(entries)
        if self._logged > PACK_READINGS:
            log.pack(self._db)
            self._logged = 0
        for record in self._past.records:
            if self._reported <= to_micros(record.time) < until:
                add_record(self._db, record)
        self._known = self._reported = until

    def seen_by(self, rules: Collection[Rule], now: datetime) -> log.Entries:
        """The readings that these rules would look at."""
        reach = max((rule.lasting for rule in rules), default=timedelta()) + 2 * FRESH
        return self._entries({rule.quantity for rule in rules}, to_micros(now - reach), to_micros(now))

    def _entries(self, quantities: Iterable[Quantity], since: int, until: int) -> log.Entries:
        wanted = set(quantities)
        parts = (
            log.as_entries(key.id, between(series, since, until))
            for key, series in self._series.items()
            if key.quantity in wanted
        )
        return np.frombuffer(b"".join(parts), log.ENTRY)
