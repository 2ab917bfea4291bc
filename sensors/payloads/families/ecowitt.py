"""Ecowitt stations: the gateway's own form encoding, and the JSON that ecowitt2mqtt makes of it."""

import re
from urllib.parse import unquote_plus

from sensors.payloads.keys import (
    AIR,
    BATTERY,
    HUMIDITY,
    LEAF,
    MOISTURE,
    RAIN_TOTAL,
    SOIL,
    SUN,
    WIND,
    Keys,
    key,
)
from sensors.payloads.message import Body, Message, heading
from sensors.payloads.syntax import Unreadable, to_number

FORM = re.compile(r"(?:\S*&)?(?:PASSKEY|stationtype|dateutc)=")

_CHANNELS = range(1, 9)
_SOIL_CHANNELS = range(1, 17)
_LOW_CELL = 1.2  # volts

# Rain counters, the longest-running first.
_BUCKET = ("totalrain", "yearlyrain", "monthlyrain", "weeklyrain", "dailyrain")
_PIEZO = ("yrain_piezo", "mrain_piezo", "wrain_piezo", "drain_piezo")

_FLAGS = {"wh65batt": "", "battout": "", "wh26batt": "", **{f"batt{n}": f"/ch{n}" for n in _CHANNELS}}


def _keys(degrees: str, speed: str, depth: str, suffixes: tuple[str, str, str] = ("", "", "")) -> Keys:
    f, mph, inches = suffixes
    return {
        f"temp{f}": key(AIR, degrees),
        "humidity": key(HUMIDITY, "%"),
        f"windspeed{mph}": key(WIND, speed),
        "solarradiation": key(SUN, "W/m²"),
        **{name + inches: key(RAIN_TOTAL, depth) for name in _BUCKET},
        **{name: key(RAIN_TOTAL, depth) for name in _PIEZO},
        "wh90batt": key(BATTERY, "V", low=2 * _LOW_CELL),
        "wh80batt": key(BATTERY, "V", low=2 * _LOW_CELL),
        "wh85batt": key(BATTERY, "V", low=2 * _LOW_CELL),
        "wh68batt": key(BATTERY, "V", low=_LOW_CELL),
        **{f"temp{n}{f}": key(AIR, degrees, f"/ch{n}") for n in _CHANNELS},
        **{f"humidity{n}": key(HUMIDITY, "%", f"/ch{n}") for n in _CHANNELS},
        **{f"soilmoisture{n}": key(MOISTURE, "%", f"/soil{n}") for n in _SOIL_CHANNELS},
        **{f"soilbatt{n}": key(BATTERY, "V", f"/soil{n}", _LOW_CELL) for n in _SOIL_CHANNELS},
        **{f"tf_ch{n}": key(SOIL, degrees, f"/soil{n}") for n in _CHANNELS},
        **{f"tf_batt{n}": key(BATTERY, "V", f"/soil{n}", _LOW_CELL) for n in _CHANNELS},
        **{f"soil_ec_hum{n}": key(MOISTURE, "%", f"/soil{n}") for n in _SOIL_CHANNELS},
        **{f"soil_ec_temp{n}": key(SOIL, degrees, f"/soil{n}") for n in _SOIL_CHANNELS},
        **{f"soil_ec_batt{n}": key(BATTERY, "V", f"/soil{n}", _LOW_CELL) for n in _SOIL_CHANNELS},
        **{f"leafwetness_ch{n}": key(LEAF, "%", f"/leaf{n}") for n in _CHANNELS},
        **{f"leaf_batt{n}": key(BATTERY, "V", f"/leaf{n}", _LOW_CELL) for n in _CHANNELS},
        # The same hardware, as Ambient Weather sells it.
        **{f"soilhum{n}": key(MOISTURE, "%", f"/soil{n}") for n in _CHANNELS},
        **{f"soiltemp{n}{f}": key(SOIL, degrees, f"/soil{n}") for n in _CHANNELS},
        **{f"leafwetness{n}": key(LEAF, "%", f"/leaf{n}") for n in _CHANNELS},
    }


_FORM_KEYS = _keys("°F", "mph", "in", ("f", "mph", "in"))
_JSON_KEYS = {"imperial": _keys("°F", "mph", "in"), "metric": _keys("°C", "km/h", "mm")}


def read(message: Message) -> None:
    sensor = message.about(message.levels[-1])
    if message.is_json():
        body = message.body()
    elif "=" in (text := message.text()):
        body = dict(pair.partition("=")[::2] for pair in text.split("&"))
    else:
        message.note("this is neither a station's form nor JSON")
        return
    # Some bridges turn the form into JSON and leave its keys as they are.
    is_form = not message.is_json() or not body.keys().isdisjoint(("tempf", "tempinf", "baromrelin"))
    keys = _FORM_KEYS if is_form else _JSON_KEYS[_unit_system(message, sensor, body)]

    # A station with a piezo gauge may also send the counters of a bucket that it does not have.
    if any(to_number(body.get(name)) for name in _PIEZO):
        bucket = [name for name in body if name.startswith(_BUCKET)]
        if not any(to_number(body[name]) for name in bucket):
            body = {name: value for name, value in body.items() if name not in bucket}

    stamp = unquote_plus(body.get("dateutc", "now"))
    message.take(sensor, body, keys, None if stamp == "now" else message.time(f"{stamp}Z"))
    low = 0 if str(body.get("stationtype")).startswith("AMB") else 1
    for name, part in _FLAGS.items():
        if name in body:
            message.flag_battery(sensor + part, body[name] == "ON" or to_number(body[name]) == low)


def _unit_system(message: Message, sensor: str, body: Body) -> str:
    """ecowitt2mqtt does not say. Its default is imperial, and a pressure that is not in inHg belies that."""
    settings = message.settings(sensor)
    if settings and settings.units:
        return settings.units
    pressure = to_number(body.get("baromrel", body.get("baromabs")))
    if pressure and not 15 < pressure < 35:
        raise Unreadable(
            f'its units are not the default; under {heading(sensor)} add units = "metric" (or "imperial")'
        )
    return "imperial"
