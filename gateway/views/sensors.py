"""Each sensor and camera: when it was last heard, what is wrong with it, and what was refused."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, get_args

from farm.clock import to_micros
from farm.quantities import SCALES, Quantity
from farm.readings import Doubt
from gateway.config import Config
from gateway.status.photos import camera_troubles
from gateway.views.visit import Paging, Visit, one_page
from sensors.payloads.message import toml_key, toml_text
from store.cameras import list_cameras
from store.faults import Faults, faults
from store.sensors import Sensor, list_refusals, list_sensors
from store.series import list_series
from store.snapshot import snapshot

DEVICES_A_PAGE = 20
LATEST = timedelta(hours=1)  # how far before a sensor's last message its other quantities are looked for

Health = Literal["silent", "never_heard", "faulty", "battery_low", "refused", "new", "ok"]  # gravest first
Kind = Literal["sensor", "camera", "topic"]


@dataclass(frozen=True)
class Value:
    """A sensor's latest reading of one quantity. One with a `fault` is left out of the models."""

    quantity: Quantity
    value: float | None
    unit: str
    fault: str | None


@dataclass(frozen=True)
class Refusal:
    times: int
    time: datetime
    reason: str


@dataclass(slots=True)
class Device:
    """A `topic` has sent only messages that were refused. `adopt` is the config that puts it in a field."""

    name: str
    kind: Kind
    health: Health
    fields: list[str]
    last_heard: datetime | None = None
    battery_low: bool = False
    trouble: str | None = None
    values: tuple[Value, ...] = ()
    refused: Refusal | None = None
    adopt: str | None = None


@dataclass(frozen=True)
class SensorsView:
    counts: dict[Health, int]
    devices: list[Device]
    paging: Paging


def sensors_view(
    visit: Visit, search: str = "", health: Health | None = None, into: str | None = None, page: int = 1
) -> SensorsView:
    """Those in trouble come first. Readings are fetched only for the page that is shown."""
    faulty = faults(visit.db, [field.sensors for field in visit.config.fields.values()], visit.now)
    wanted, ranks = search.strip().casefold(), {name: rank for rank, name in enumerate(get_args(Health))}
    with snapshot(visit.db) as store:
        devices = [
            device
            for device in _devices(visit, list_sensors(visit.db, store.logged), faulty)
            if not wanted or any(wanted in name.casefold() for name in (device.name, *device.fields))
        ]
        devices.sort(key=lambda device: (ranks[device.health], device.name))
        chosen = [device for device in devices if health in (None, device.health)]
        shown, paging = one_page(chosen, page, DEVICES_A_PAGE)
        for device in shown:
            device.values = _values(visit, device, faulty.get(device.name, {}))
            device.adopt = _adoption(visit.config, device, into)
    return SensorsView(dict(Counter(device.health for device in devices)), list(shown), paging)


def _devices(visit: Visit, sensors: list[Sensor], faulty: Faults) -> list[Device]:
    db, config, now, _ = visit
    devices: dict[tuple[Kind, str], Device] = {}

    def device(kind: Kind, name: str) -> Device:
        unheard: Health = "refused" if kind == "topic" else "never_heard"
        return devices.get((kind, name)) or devices.setdefault((kind, name), Device(name, kind, unheard, []))

    for field_name, field in config.fields.items():
        for name in field.sensors:
            device("sensor", name).fields.append(field_name)
        for name in field.cameras:
            device("camera", name).fields.append(field_name)
    for sensor in sensors:
        each = device("sensor", sensor.name)
        each.last_heard, each.battery_low = sensor.last_heard, sensor.battery_low
        each.health = _health(each, sensor.silent(now), sensor.name in faulty)
    dead = camera_troubles(db, config, now)
    for name, camera in list_cameras(db).items():
        each = device("camera", name)
        each.last_heard, each.trouble = camera.last_photo, camera.fault or camera.flaw
        if camera.last_photo:
            each.health = _health(each, name in dead and not camera.flaw, name in dead)
    for source, times, time, reason in list_refusals(db):
        each = devices.get(("sensor", source)) or devices.get(("camera", source)) or device("topic", source)
        each.refused = Refusal(times, time, visit.words.translate(reason))
    return list(devices.values())


def _health(device: Device, silent: bool, faulty: bool) -> Health:
    if not device.fields:  # a neighbour's weather station falls silent without harm
        return "new"
    return "silent" if silent else "faulty" if faulty else "battery_low" if device.battery_low else "ok"


def _values(visit: Visit, device: Device, lasting: dict[Quantity, Doubt]) -> tuple[Value, ...]:
    if device.kind != "sensor" or not device.last_heard:
        return ()
    values, span = [], (to_micros(device.last_heard - LATEST), to_micros(device.last_heard) + 1)
    with snapshot(visit.db) as store:
        for key in list_series(visit.db, [device.name]):
            value, doubt = None, lasting.get(key.quantity)
            if len(series := store.readings(key, *span)):
                value, doubt = float(series["value"][-1]), doubt or Doubt(series["doubt"][-1])
            values.append(
                Value(key.quantity, value, SCALES[key.quantity].unit, doubt.name.lower() if doubt else None)
            )
    return tuple(values)


def _adoption(config: Config, device: Device, into: str | None) -> str | None:
    """The lines that add a device to a field: to the one asked for, or else the likeliest by its name."""
    if device.fields or device.kind == "topic":
        return None
    key = f"{device.kind}s"
    if not config.fields:
        return f'[fields.north]\ncrop = "rice"\n{key} = [{toml_text(device.name)}]'
    chosen = max(
        config.fields, key=lambda name: (name == into, len(name) * (name.lower() in device.name.lower()))
    )
    names = ", ".join(map(toml_text, (*getattr(config.fields[chosen], key), device.name)))
    return f"[fields.{toml_key(chosen)}]\n{key} = [{names}]"
