"""Zigbee2MQTT: flat JSON on `<base>/<friendly name>`."""

from farm.clock import SECOND
from sensors.payloads.keys import AIR, BATTERY, HUMIDITY, LEAF, MOISTURE, RAIN_TOTAL, SOIL, WIND, key
from sensors.payloads.message import Message
from sensors.payloads.syntax import to_number

_KEYS = {
    "soil_moisture": key(MOISTURE, "%"),
    "moisture": key(MOISTURE, "%"),
    "soil_temperature": key(SOIL, "°C"),
    "temperature": key(AIR, "°C"),
    "humidity": key(HUMIDITY, "%"),
    "leaf_wetness": key(LEAF, "%"),
    "wind_speed": key(WIND, "m/s"),
    "precipitation": key(RAIN_TOTAL, "mm"),
    "battery": key(BATTERY, "%"),
}
_WITH_VOLTAGE = _KEYS | {"voltage": key(BATTERY, "mV")}
_LEAST_MILLIVOLTS = 500  # a mains device gives volts under the same key
_REPLAY = 30 * SECOND


def read(message: Message) -> None:
    base, *levels = message.levels
    if levels == ["bridge", "state"]:
        message.mark(base, "started")
    is_command = not {"set", "get"}.isdisjoint(levels[1:][-2:])
    if not levels or levels[0] == "bridge" or levels[-1] == "availability" or is_command:
        message.note("this topic carries no readings")
        return
    if not message.is_json():
        message.note("only Zigbee2MQTT's JSON output is read")
        return
    sensor = message.about("/".join(levels))
    body = message.body()
    if "power" in body and "humidity" not in body:
        message.note("a socket's temperature is its own, not the air's")
        return

    # On starting, the bridge sends its whole cache again, in which a dead sensor looks alive.
    values = hash(repr([body.get(name) for name in _KEYS]))
    is_replay = values == message.memory.last_values.get(sensor) and not body.get("last_seen")
    message.memory.last_values[sensor] = values
    if is_replay and message.follows(base, "started", within=_REPLAY):
        message.note("the bridge has restarted, and repeats its cache")
        return

    # Some soil probes repeat their moisture as "humidity". Others measure the air as well.
    moisture = "soil_moisture" if "soil_moisture" in body else "moisture"
    in_air = body.get("humidity") not in (None, body.get(moisture)) or "soil_temperature" in body
    buried = message.memory.is_buried(sensor, moisture in body, in_air)
    keys = _WITH_VOLTAGE if (to_number(body.get("voltage")) or 0) >= _LEAST_MILLIVOLTS else _KEYS
    message.take(sensor, body, keys, message.time(body.get("last_seen")), buried)
    message.keep = any(each.time is None for each in message.readings)  # a power cut restarts us too
    if (flag := body.get("battery_low", body.get("battery_state"))) is not None:
        message.flag_battery(sensor, flag in (True, "low"))
