"""rtl_433: JSON on `rtl_433/<host>/events`, and the same values one by one below `devices`."""

import re

from sensors.payloads.keys import AIR, BATTERY, HUMIDITY, MOISTURE, RAIN_TOTAL, SUN, WIND, key
from sensors.payloads.message import Body, Message
from sensors.payloads.syntax import to_number

_KEYS = {
    "temperature_C": key(AIR, "°C"),
    "temperature_F": key(AIR, "°F"),
    "humidity": key(HUMIDITY, "%"),
    "moisture": key(MOISTURE, "%"),
    "wind_avg_m_s": key(WIND, "m/s"),
    "wind_avg_km_h": key(WIND, "km/h"),
    "wind_avg_mi_h": key(WIND, "mph"),
    "rain_mm": key(RAIN_TOTAL, "mm"),
    "rain_in": key(RAIN_TOTAL, "in"),
    "radiation_W_m2": key(SUN, "W/m²"),
    "battery_pct": key(BATTERY, "%"),
    "battery_V": key(BATTERY, "V"),
    "battery_mV": key(BATTERY, "mV"),
}
_LOW_LEVEL = 0.2  # of `battery_ok`, which runs from 0 to 1
_SOIL_PROBES = re.compile("soil|-WN34", re.IGNORECASE)
_TYRES = "a passing car's tyres are not the weather"


def read(message: Message) -> None:
    if "devices" in message.levels[:-2] and not message.is_json():
        _read_single(message)
    elif message.is_json() and "model" in message.body():
        read_event(message)
    else:
        message.note("this is the receiver's own report")


def read_event(message: Message) -> None:
    body = message.body()
    if body.get("type") == "TPMS":
        message.note(_TYRES)
        return
    parts = [str(body[name]) for name in ("model", "channel", "id") if name in body]
    sensor = message.about("/".join(parts))
    message.mark("event", parts[0], parts[-1])
    _take(message, sensor, body, message.time(body.get("time"), live=True))


def _read_single(message: Message) -> None:
    *parts, name = message.levels[message.levels.index("devices") + 1 :]
    if parts[0] == "TPMS":
        message.note(_TYRES)
    elif message.follows("event", parts[0], parts[-1]):
        message.note("this value came in an event already")
    else:
        if len(parts) == 4:
            del parts[1]  # the subtype, which is not in the name that an event gives
        _take(message, "/".join(parts), {name: message.text()}, None)


def _take(message: Message, sensor: str, body: Body, time: int | None) -> None:
    signs_of_soil = "moisture" in body or bool(_SOIL_PROBES.search(sensor))
    message.take(
        sensor, body, _KEYS, time, message.memory.is_buried(sensor, signs_of_soil, "humidity" in body)
    )
    if (level := to_number(body.get("battery_ok"))) is not None:
        message.flag_battery(sensor, level < _LOW_LEVEL)
