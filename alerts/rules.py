"""Plain limits, such as frost, on measured and forecast values."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from alerts.ledger import Ledger
from alerts.settings import Rule, Setup
from alerts.standing import in_season, open_rules
from farm.clock import SECOND, from_micros, hour_of, start_of_hour, to_micros
from farm.news import Alarm, Kind, News, Priority
from farm.quality import confirmed
from farm.quantities import SCALES, Quantity
from farm.readings import Series
from farm.spans import HOUR
from farm.weather import Floats, Weather
from store import readings
from store.database import Database
from store.episodes import fields_with_episode
from store.log import Entries
from store.series import series_among
from store.snapshot import snapshot

FRESH = timedelta(hours=2)  # an older reading says nothing of now, and a longer gap breaks a run
EARLY = timedelta(minutes=10)  # how far a sensor's clock may run ahead
UNWATCHED = timedelta(hours=8)  # after so long without readings, tonight's frost is not last night's
FORECAST_LINGER = timedelta(hours=12)
_CHECKING = threading.Lock()  # two at once would pass the store between them, and leave ingest no gap

Recent = dict[tuple[str, str], Series]  # by rule and sensor


def rules_of(setup: Setup, field: str, now: datetime) -> Iterator[tuple[str, Rule]]:
    if setup.rules and in_season(setup, field, now):
        yield from ((name, r) for name, r in setup.rules.items() if r.fields is None or field in r.fields)


def drop_lapsed(ledger: Ledger) -> None:
    """A rule that has left the config, or whose season is over, could never end its episode."""
    current = dict(rules_of(ledger.setup, ledger.field, ledger.now))
    for subject in open_rules(ledger.db, ledger.field):
        family, _, name = subject.partition(":")
        if name not in current or (family == "ahead" and not current[name].ahead):
            ledger.drop(subject)


def check_readings(db: Database, setup: Setup, now: datetime, fields: Iterable[str] | None = None) -> None:
    """Hold the latest readings to the rules, in these fields or else in all."""
    ruled = [
        field for field in (setup.fields if fields is None else fields) if any(rules_of(setup, field, now))
    ]
    with _CHECKING:
        for turn in db.turns(ruled):
            with db:
                with snapshot(db):
                    read = cache(partial(readings.read, db))  # fields may share their sensors
                    heard = {field: _read_recent(read, setup, field, now) for field in turn}
                for field, recent in heard.items():
                    _check_measured(Ledger(db, setup, field, now), recent)


def stirred_fields(db: Database, setup: Setup, arrivals: Entries) -> list[str]:
    """Where these new readings could begin an episode, or end one."""
    stirred, keys = set(), series_among(db, arrivals["series"])
    for name, rule in setup.rules.items():
        ids_past = set(arrivals["series"][_excess(rule, arrivals["row"]["value"]) >= 0].tolist())
        heard = {key.sensor for key in keys if key.quantity is rule.quantity}
        past = {key.sensor for key in keys if key.quantity is rule.quantity and key.id in ids_past}
        open_ = fields_with_episode(db, f"rule:{name}")
        for field, each in setup.fields.items():
            if not (heard if field in open_ else past).isdisjoint(each.sensors):
                stirred.add(field)
    return sorted(stirred)


def _read_recent(read: Callable[..., Series], setup: Setup, field: str, now: datetime) -> Recent:
    """The sound readings that the rules need, of each sensor that is still reporting."""
    recent = {}
    for name, rule in rules_of(setup, field, now):
        span = to_micros(now - rule.lasting - 2 * FRESH), to_micros(now + EARLY)
        for sensor in setup.fields[field].sensors:
            series = read(sensor, rule.quantity, *span)
            series = series.compress(series["doubt"] == 0)
            if len(series) and series["time"][-1] >= to_micros(now - FRESH):
                recent[name, sensor] = series
    return recent


def _check_measured(ledger: Ledger, recent: Recent) -> None:
    """Any one sensor starts an episode, as frost settles in hollows. All must recover to end it."""
    for name, rule in rules_of(ledger.setup, ledger.field, ledger.now):
        sensors = ledger.setup.fields[ledger.field].sensors
        sound = {sensor: recent[name, sensor] for sensor in sensors if (name, sensor) in recent}
        heard = {sensor: confirmed(rule.quantity, series) for sensor, series in sound.items()}
        if not heard:
            continue  # unknown is not recovered
        news = _news(ledger, f"rule:{name}", Kind.RULE, rule)
        episode = ledger.episodes.get(news.subject)
        if rule.urgent and episode and ledger.now - episode.active > UNWATCHED + rule.clear_after:
            ledger.close(news.subject)
        latest = {sensor: float(series["value"][-1]) for sensor, series in heard.items()}
        breaches = {sensor: since for sensor, series in heard.items() if (since := _breached(rule, series))}
        if breaches:
            worst = max(breaches, key=lambda sensor: _excess(rule, latest[sensor]))
            news = replace(news, since=breaches[worst], detail=show(rule.quantity, latest[worst]))
        near = any(_excess(rule, value) > -rule.margin for value in latest.values())
        holds = bool(breaches) or (near and news.subject in ledger.episodes)
        ledger.follow(news, holds, linger=rule.clear_after)
        if holds:
            ledger.withdraw(f"ahead:{name}")
        reason = f"{_limit(rule)} has been passed; told once" if holds else f"{_limit(rule)} is not passed"
        evidence = tuple(f"{sensor}: {show(rule.quantity, value)}" for sensor, value in latest.items())
        if leaping := [sensor for sensor in heard if len(heard[sensor]) < len(sound[sensor])]:
            reason += f"; {', '.join(leaping)} has leapt, and is believed once its next reading agrees"
        ledger.note(news.subject, Alarm.WARNING if holds else Alarm.NONE, reason, evidence)


def check_forecast(ledger: Ledger, ahead: Weather | None) -> None:
    settings = ledger.setup.alerts
    for name, rule in rules_of(ledger.setup, ledger.field, ledger.now):
        hours = range(hour_of(ledger.now) + 1, hour_of(ledger.now + rule.ahead) + 1)
        needed = rule.lasting // HOUR + 1
        if not ahead or rule.quantity not in ahead or len(hours) < needed:
            continue
        values = ahead.during(hours)[rule.quantity]
        starts = sliding_window_view(_excess(rule, values), needed, axis=1).min(axis=2) >= 0
        breached = starts.any(axis=1)
        chance = float(breached.mean())
        news = _news(ledger, f"ahead:{name}", Kind.RULE_AHEAD, rule)
        open_ = news.subject in ledger.episodes
        holds = chance >= (settings.possible if open_ else settings.likely)
        if holds and not open_:
            if f"rule:{name}" in ledger.episodes:
                continue  # it is already happening, and people know
            first = hours.start + int(np.median(starts[breached].argmax(axis=1)))
            peaks = (np.nanmin if rule.above is None else np.nanmax)(values[breached], axis=1)
            news = replace(news, ahead=start_of_hour(first), detail=show(rule.quantity, np.median(peaks)))
        if ledger.follow(news, holds, linger=max(FORECAST_LINGER, rule.clear_after)):
            ledger.withdraw(news.subject)
        reason = f"{_limit(rule)} is {'likely to be passed; told once' if holds else 'unlikely to be passed'}"
        evidence = (f"{chance:.0%} of the forecast's trajectories pass it within {len(hours)} hours",)
        ledger.note(news.subject, Alarm.WARNING if holds else Alarm.NONE, reason, evidence)


def show(quantity: Quantity, value: float) -> str:
    if quantity is Quantity.SOIL_MOISTURE:
        return f"{100 * value:.0f}%"  # m³/m³ would take an SMS out of GSM-7
    return f"{round(value, 1) + 0:g}{SCALES[quantity].unit.replace('²', '2')}"


def _breached(rule: Rule, series: Series) -> datetime | None:
    """When the run of readings past the limit that reaches to the present began, if it is long enough."""
    times, past = series["time"], _excess(rule, series["value"]) >= 0
    if not past[-1]:
        return None
    breaks = np.flatnonzero(~past[:-1] | (np.diff(times) > FRESH.total_seconds() * SECOND))
    since = from_micros(int(times[breaks[-1] + 1 if len(breaks) else 0]))
    return since if from_micros(int(times[-1])) - since >= rule.lasting else None


def _excess(rule: Rule, values: Floats | float) -> Floats:
    """How far past the limit."""
    return np.subtract(rule.limit, values) if rule.above is None else np.subtract(values, rule.limit)


def _limit(rule: Rule) -> str:
    return f"the limit of {show(rule.quantity, rule.limit)}"


def _news(ledger: Ledger, subject: str, kind: Kind, rule: Rule) -> News:
    return ledger.news(subject, kind, Alarm.WARNING, Priority.URGENT if rule.urgent else Priority.ROUTINE)
