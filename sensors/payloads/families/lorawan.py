"""The envelopes of The Things Stack and ChirpStack."""

from typing import Any

from sensors.payloads.families.lorawan_devices import read_object
from sensors.payloads.keys import AIR, BATTERY, HUMIDITY, MOISTURE, RAIN_TOTAL, SOIL, WIND, key
from sensors.payloads.message import Body, Message
from sensors.payloads.syntax import follow

_NORMALIZED = {
    "air.temperature": key(AIR, "°C"),
    "air.relativeHumidity": key(HUMIDITY, "%"),
    "soil.moisture": key(MOISTURE, "%"),
    "soil.temperature": key(SOIL, "°C"),
    "wind.speed": key(WIND, "m/s"),
    "rain.cumulative": key(RAIN_TOTAL, "mm"),
    "battery": key(BATTERY, "V"),
}
_LOCATION = ("air", "location")
_STATUS = {"batteryLevel": key(BATTERY, "%")}


def read_things_stack(message: Message) -> None:
    body = message.body()
    uplink = body.get("uplink_message") or body.get("uplink_normalized")
    if not uplink or body.get("simulated"):
        message.note("a simulated uplink is no reading" if uplink else "this is not an uplink")
        return
    sensor = message.about(body["end_device_ids"]["device_id"])
    time = message.time(uplink.get("received_at") or body.get("received_at"))
    values, normalized = uplink.get("decoded_payload"), uplink.get("normalized_payload")
    settings = message.settings(sensor)
    # The LHT65's normalizer calls its spare probe the outdoor air, and loses a reading of 0 °C.
    if values and (not normalized or "TempC_SHT" in values or (settings and settings.paths)):
        read_object(message, sensor, values, time, uplink.get("version_ids", {}).get("model_id", ""))
    elif normalized:
        _read_normalized(message, sensor, normalized if isinstance(normalized, list) else [normalized], time)
    else:
        _report_undecoded(message, uplink.get("f_port"), "set a payload formatter in The Things Stack")


def read_chirpstack(message: Message) -> None:
    body = message.body()
    device = body["deviceInfo"]
    sensor = message.about(device["devEui"])
    time = message.time(body.get("time"))
    if values := body.get("object"):
        read_object(message, sensor, values, time, device.get("deviceProfileName", ""))
    elif "batteryLevel" not in body:
        _report_undecoded(message, body.get("fPort"), "set a codec in its ChirpStack device profile")
    elif body.get("batteryLevelUnavailable") or body.get("externalPowerSource"):
        message.note("the status holds no battery level")
    else:
        message.take(sensor, {"batteryLevel": body["batteryLevel"]}, _STATUS, time)


def _report_undecoded(message: Message, port: Any, fix: str) -> None:
    if port:
        message.refuse(f"the uplink holds no decoded values; {fix}")
    else:
        message.note("this is the network's own traffic")


def _read_normalized(message: Message, sensor: str, entries: list[Body], uplink_time: int | None) -> None:
    seen: set[tuple[str, int | None]] = set()
    # The node's own name goes to its first probe that is out of doors.
    for number, entry in sorted(
        enumerate(entries, 1), key=lambda pair: follow(pair[1], _LOCATION) == "indoor"
    ):
        groups = {group: values for group, values in entry.items() if isinstance(values, dict)}
        flat = {
            f"{group}.{name}": value for group, values in groups.items() for name, value in values.items()
        }
        flat |= {name: value for name, value in entry.items() if name not in groups and name != "time"}
        message.about(sensor)
        time = message.time(entry.get("time")) or uplink_time
        # A second probe, as at another depth, is a sensor of its own.
        slots = {(name, time) for name in flat.keys() & _NORMALIZED if name != "battery"}
        part = (
            f"/{flat['soil.depth']:g}cm" if "soil.depth" in flat else f"/{flat.get('air.location', number)}"
        )
        message.take(sensor + part if slots & seen else sensor, flat, _NORMALIZED, time)
        seen |= slots
