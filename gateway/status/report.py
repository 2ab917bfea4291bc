"""The whole report, and its parts about the daemon and the sensors."""

from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from typing import Any

from alerts.wording import clean
from farm.clock import format_time
from gateway.config import Config
from gateway.daemon.health import Health
from gateway.options import json_line
from gateway.status import alerts, forecasts, photos
from store.database import Database, open_store
from store.faults import faults
from store.sensors import list_refusals, list_sensors


def report(config: Config, health: Health | None, now: datetime, as_json: bool) -> Iterator[str]:
    """The health comes before the store is opened, which may be what is wrong."""
    if as_json:
        daemon = {"kind": "daemon", "running": bool(health), "ready": False}
        yield json_line(daemon | (health.summary() if health else {}))
    else:
        yield from _health_lines(config, health)
    with closing(open_store(config.state_dir)) as db:
        if as_json:
            yield from map(json_line, _rows(db, config, now))
            yield from map(json_line, alerts.status_rows(db, config, health, now))
        else:
            yield from _lines(db, config, now)
            yield from alerts.status_lines(db, config, health, now)


def _health_lines(config: Config, health: Health | None) -> Iterator[str]:
    if not health:
        yield f"{config.farm.name}: the daemon is not running."
        return
    yield f"{config.farm.name}: the daemon is running{'' if health.ready else ', but NOT READY'}."
    yield from (f"  {clean(problem.reason, 2000)}" for problem in health.problems)
    yield from (f"  broker {name}: {why}" for name, why in health.brokers_away.items())


def _rows(db: Database, config: Config, now: datetime) -> Iterator[dict[str, Any]]:
    yield from _sensor_rows(db, config, now)
    for refused in list_refusals(db):
        yield {"kind": "refused", **refused._asdict(), "time": format_time(refused.time)}
    yield from ({"kind": "note", "text": note} for note in _notes(db, config, now))


def _lines(db: Database, config: Config, now: datetime) -> Iterator[str]:
    sensors, refusals = list(_sensor_rows(db, config, now)), list_refusals(db)
    yield "\nSensors" if sensors else "\nNo sensor has been heard."
    yield from (f"  {_describe(row, config)}" for row in sensors)
    if refusals:
        yield "\nRefused"
    for refused in refusals:
        when = config.farm.show_time(refused.time)
        yield f"  {refused.source}: {refused.times} in all, last at {when}: {refused.reason}"
    yield from ("", *_notes(db, config, now), "")


def _notes(db: Database, config: Config, now: datetime) -> list[str]:
    return [*forecasts.status_lines(db, config), *photos.status_lines(db, config, now)]


def _sensor_rows(db: Database, config: Config, now: datetime) -> Iterator[dict[str, Any]]:
    heard = {sensor.name: sensor for sensor in list_sensors(db)}
    faulty = faults(db, [field.sensors for field in config.fields.values()], now)
    homes: dict[str, list[str]] = {name: [] for name in heard}
    for field_name, field in config.fields.items():
        for name in field.sensors:
            homes.setdefault(name, []).append(field_name)
    for name, fields in sorted(homes.items()):
        row: dict[str, Any] = {"kind": "sensor", "sensor": name, "fields": fields}
        if sensor := heard.get(name):
            found = faulty.get(name, {}).items()
            problems = [f"{quantity} {doubt.name.lower()}" for quantity, doubt in found]
            problems += ["silent"] * sensor.silent(now) + ["battery low"] * sensor.battery_low
            last_heard = format_time(sensor.last_heard)
            yield row | {"quantities": sensor.quantities, "last_heard": last_heard, "problems": problems}
        else:
            yield row | {"quantities": [], "last_heard": None, "problems": ["never heard"]}


def _describe(row: dict[str, Any], config: Config) -> str:
    parts = [problem.upper() for problem in row["problems"]]
    if row["last_heard"]:
        heard = config.farm.show_time(datetime.fromisoformat(row["last_heard"]))
        parts += [f"last heard {heard}", ", ".join(row["quantities"])]
    name = row["sensor"] if row["sensor"].isprintable() else repr(row["sensor"])
    return f"{name} ({', '.join(row['fields']) or 'in no field'}): {'; '.join(parts)}"
