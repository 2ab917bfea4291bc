"""What the admin hears of the gateway itself."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import orjson

from alerts.ledger import GATEWAY, Ledger, clock_is_wrong, count_running_time, running_time
from alerts.settings import Setup
from alerts.standing import in_season
from alerts.wording import clean
from farm.news import Alarm, Kind, Priority
from farm.readings import Doubt
from farm.spans import DAY, HOUR
from store.database import Database
from store.episodes import episodes
from store.faults import review_faults
from store.marks import marks, set_mark
from store.sensors import Sensor, list_sensors
from store.writer import DiskFull, check_room

LOW_DISK_BYTES, LOW_DISK_SHARE = 200_000_000, 0.1  # it is low when under both


class Trouble(NamedTuple):
    subject: str
    text: str
    after: timedelta = HOUR  # of running: after a power cut, everything looks silent at first


def is_low(free: int, total: int) -> bool:
    return free < min(LOW_DISK_BYTES, LOW_DISK_SHARE * total)


def silence(subject: str, text: str, quiet_for: timedelta, patience: timedelta) -> Trouble:
    """A device that is overdue all at once, after a power cut or a leap of the clock, gets its time again."""
    return Trouble(subject, text, max(HOUR, min(quiet_for - patience, patience)))


def troubles(db: Database, setup: Setup, state_dir: Path, now: datetime) -> Iterator[Trouble]:
    with db:
        count_running_time(db, now, 12 * HOUR)
    disk = shutil.disk_usage(state_dir)
    if is_low(disk.free, disk.total):
        yield Trouble("disk", f"The disk has only {disk.free // 1_000_000} MB free.", timedelta())
    for what, why in marks(db, "failing").items():
        yield Trouble(f"failing:{what}", f"{clean(what, 60)} fails: {clean(why, 200)}.")
    try:
        check_room(db)
    except DiskFull as error:  # no sensor can be heard, and none is to blame
        yield Trouble("storing", f"cannot store readings: {error}.", timedelta())
    else:
        yield from _sensor_troubles(db, setup, now)


def _sensor_troubles(db: Database, setup: Setup, now: datetime) -> Iterator[Trouble]:
    growing = [field for name, field in setup.fields.items() if in_season(setup, name, now)]
    wanted = dict.fromkeys(name for field in growing for name in field.sensors)
    heard = {sensor.name: sensor for sensor in list_sensors(db) if sensor.name in wanted}
    faults = review_faults(db, [field.sensors for field in setup.fields.values()], now)
    lagging = _lagging(db, [sensor for sensor in heard.values() if sensor.silent(now)])
    for name in wanted:
        sensor, label = heard.get(name), f"Sensor {clean(name)}"
        if not sensor:
            yield Trouble(f"silent:{name}", f"{label} has never been heard.", DAY)
            continue
        if sensor.battery_low:
            yield Trouble(f"battery:{name}", f"{label} has a low battery.")
        if name in lagging:
            if not clock_is_wrong(db):  # which is told by itself, and explains them all
                text = f"{label} dates its readings in the past; check its clock and the gateway's."
                yield Trouble(f"lagging:{name}", text, sensor.patience + HOUR)
        elif sensor.silent(now):
            since = sensor.last_heard.astimezone(setup.farm.timezone)
            text = f"{label} has been silent since {since:%d %b %H:%M}."
            yield silence(f"silent:{name}", text, now - since, sensor.patience)
        elif own := {q: doubt for q, doubt in faults.get(name, {}).items() if doubt != Doubt.GATEWAY_CLOCK}:
            what = ", ".join(f"{quantity} {doubt.name}" for quantity, doubt in own.items())
            yield Trouble(f"faulty:{name}", f"{label} seems faulty: {what.lower().replace('_', ' ')}.")


def _lagging(db: Database, quiet: Sequence[Sensor]) -> set[str]:
    """Of the sensors whose newest reading is old, those that go on sending newer ones."""
    running, kept = running_time(db), marks(db, "quiet")
    lagging, seen = set(), {}
    for sensor in quiet:
        newest = sensor.last_heard.timestamp()
        known, alive_until = orjson.loads(kept[sensor.name]) if sensor.name in kept else (newest, 0)
        if newest != known:
            alive_until = running + sensor.patience.total_seconds()
        if running < alive_until:
            lagging.add(sensor.name)
        seen[sensor.name] = orjson.dumps([newest, alive_until]).decode()
    for turn in db.turns(name for name in kept | seen if kept.get(name) != seen.get(name)):
        with db:
            for name in turn:
                set_mark(db, "quiet", name, seen.get(name))
    return lagging


def report(db: Database, setup: Setup, current: Sequence[Trouble], now: datetime) -> None:
    """Tell each trouble once. One that comes and goes is news again only after a day without it."""
    earlier = episodes(db, GATEWAY)
    found = {trouble.subject: trouble for trouble in current}
    for turn in db.turns(dict.fromkeys([*found, *earlier])):  # a dead bridge silences every sensor
        with db:
            ledger = Ledger(db, setup, GATEWAY, now)
            for subject in turn:
                trouble = found.get(subject, Trouble(subject, ""))
                news = ledger.news(subject, Kind.ADMIN, Alarm.WARNING, Priority.ADMIN)
                if ledger.follow(replace(news, detail=trouble.text), subject in found, trouble.after, DAY):
                    ledger.withdraw(subject)
                if trouble.text:
                    ledger.note(subject, Alarm.WARNING, trouble.text)


def notice(db: Database, setup: Setup, subject: str, text: str, now: datetime) -> None:
    """Pass on something that happened once."""
    ledger = Ledger(db, setup, GATEWAY, now)
    ledger.tell(replace(ledger.news(subject, Kind.ADMIN, Alarm.WARNING, Priority.ADMIN), detail=text))
    ledger.note(subject, Alarm.WARNING, text)
