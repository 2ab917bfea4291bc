"""WeeWX's MQTT extension: JSON on `<base>/loop`, and the same values one by one on `<base>/<key>`."""

from farm.clock import MINUTE
from sensors.payloads.keys import AIR, HUMIDITY, LEAF, RAIN, SOIL, SUN, WIND, Keys, key
from sensors.payloads.message import Body, Message
from sensors.payloads.syntax import to_number

_OBSERVATIONS = {  # each with its quantity, its sensor's part, and the unit labels that it may end in
    "outTemp": (AIR, "", "C F"),
    "soilTemp1": (SOIL, "", "C F"),
    **{f"soilTemp{n}": (SOIL, f"/soil{n}", "C F") for n in (2, 3, 4)},
    "windSpeed": (WIND, "", "mps kph mph knot"),
    "rain": (RAIN, "", "mm cm in"),
    "radiation": (SUN, "", "Wpm2"),
}
UNIT_SYSTEMS = {1: ("F", "mph", "in"), 16: ("C", "kph", "cm"), 17: ("C", "mps", "mm")}  # by `usUnits`


def _keys(system: tuple[str, ...]) -> Keys:
    keys = {"outHumidity": key(HUMIDITY, "%")}
    for name, (quantity, part, labels) in _OBSERVATIONS.items():
        keys |= {f"{name}_{label}": key(quantity, label, part) for label in labels.split()}
        keys[name] = key(
            quantity, next((each for each in (*system, "Wpm2") if each in labels.split()), None), part
        )
    # The scale of this count depends on the station's make.
    return keys | {"leafWet1": key(LEAF, None), "leafWet1_count": key(LEAF, None)}


_KEYS: dict[float | None, Keys] = {number: _keys(system) for number, system in UNIT_SYSTEMS.items()}
_UNSTATED = _keys(())


def read(message: Message) -> None:
    sensor = message.about("/".join(message.levels[:-1]) or message.topic)
    if message.is_json():
        message.mark("loop", sensor)
        body = message.body()
    elif message.follows("loop", sensor):
        message.note("this value came in a loop message already")
        return
    else:
        body = {message.levels[-1]: message.text()}
    if system := to_number(body.get("usUnits")):
        message.memory.unit_systems[sensor] = system
    keys = _KEYS.get(message.memory.unit_systems.get(sensor), _UNSTATED)
    time = message.time(body.get("dateTime"))
    if time and _sums_packets(message, sensor, body, time):
        keys = {name: entry for name, entry in keys.items() if entry.quantity is not RAIN}
    message.take(sensor, body, keys, time)
    if (flag := to_number(body.get("outTempBatteryStatus"))) is not None:
        message.flag_battery(sensor, flag > 0)


def _sums_packets(message: Message, sensor: str, body: Body, time: int) -> bool:
    """Whether this is an archive record whose rain has come already, in the packets of its interval."""
    minutes = to_number(body.get("interval_minute", body.get("interval")))
    if minutes:
        return message.memory.last_time.get(("packet", sensor), 0) > time - minutes * MINUTE
    message.memory.last_time["packet", sensor] = time
    return False
