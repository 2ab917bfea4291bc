"""What the vendors' own decoders make of a LoRaWAN frame: Dragino, Milesight and SenseCAP."""

import re
from functools import lru_cache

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
from sensors.payloads.message import Body, Message
from sensors.payloads.names import keys_named
from sensors.payloads.syntax import to_number

_DRAGINO_LOW_VOLTS = 2.55
_SHT_CHIPS = ("", "20", "21", "30", "31", "35", "3x", "40", "41", "45", "4x")
_SOIL_PROBES = {"": "", "1": "", "2": "/soil2", "3": "/soil3", "4": "/soil4"}

# As `_plain` spells them, since decoders differ. Dragino's spare DS18B20 is left out: it may be anywhere,
# and an empty socket reads 0.00 on some models.
_KEYS = {
    # Dragino
    **{f"tempc_sht{chip}": key(AIR, "°C") for chip in _SHT_CHIPS},
    **{f"hum_sht{chip}": key(HUMIDITY, "%") for chip in _SHT_CHIPS},
    **{f"water_soil{probe}": key(MOISTURE, "%", part) for probe, part in _SOIL_PROBES.items()},
    **{f"temp_soil{probe}": key(SOIL, "°C", part) for probe, part in _SOIL_PROBES.items()},
    "tempf_sht": key(AIR, "°F"),
    "tem": key(AIR, "°C"),
    "hum": key(HUMIDITY, "%"),
    "leaf_moisture": key(LEAF, "%"),
    "wind_speed_average": key(WIND, "m/s"),
    "tsr": key(SUN, "W/m²"),
    # Milesight
    "temperature": key(AIR, "°C"),
    "humidity": key(HUMIDITY, "%"),
    "moisture": key(MOISTURE, "%"),
    "wind_speed": key(WIND, "m/s"),
    "rainfall_total": key(RAIN_TOTAL, "mm"),
    "battery": key(BATTERY, "%"),
    # Other decoders
    "air_temperature": key(AIR, "°C"),
    "air_humidity": key(HUMIDITY, "%"),
    "relative_humidity": key(HUMIDITY, "%"),
    "soil_temperature": key(SOIL, "°C"),
    "soil_moisture": key(MOISTURE, "%"),
    "leaf_wetness": key(LEAF, "%"),
    "solar_radiation": key(SUN, "W/m²"),
    "battery_level": key(BATTERY, "%"),
    # Volts count only where there is no percentage.
    **{name: key(BATTERY, "V", low=_DRAGINO_LOW_VOLTS) for name in ("batv", "bat_v", "bat")},
    "bat_mv": key(BATTERY, "mV", low=_DRAGINO_LOW_VOLTS),
    "battery_voltage": key(BATTERY, "V"),
    "vdd": key(BATTERY, "mV"),
}
_LONGEST_KEY = 64
_RANKS = {name: rank for rank, name in enumerate(_KEYS)}

# A spare probe may be anywhere, a battery has been read, and a change is no level.
_NOT_BY_NAME = re.compile(r"(?i)temp.*ds|bat|.*_(mutation|change)")

_CONDUCTIVITY = {"electricity", "electricity_error", "ec", "conductivity"}
_SOIL_SIGNS = {"moisture", "moisture_error", "soil_moisture", *_CONDUCTIVITY}

# Milesight's decoder reads the failure codes 0xFFFF and 0xFFFD as signed tenths of a degree.
_MILESIGHT_FAILURES = (-0.1, -0.3)

_SENSECAP = {
    "4097": key(AIR, "°C"),
    "4098": key(HUMIDITY, "%"),
    "4102": key(SOIL, "°C"),
    "4112": key(SOIL, "°C"),
    "4103": key(MOISTURE, "%"),
    "4110": key(MOISTURE, "%"),
    "4105": key(WIND, "m/s"),
    "4127": key(SUN, "W/m²"),
    "4137": key(LEAF, "%"),
    "4213": key(RAIN_TOTAL, "mm"),
    **{str(4138 + step): key(MOISTURE, "%", f"/{step + 1}0cm") for step in range(4)},
    **{str(4142 + step): key(SOIL, "°C", f"/{step + 1}0cm") for step in range(4)},
    "battery": key(BATTERY, "%"),
    "Battery(%)": key(BATTERY, "%"),
    "3000": key(BATTERY, "%"),
}


def read_object(message: Message, sensor: str, values: Body, time: int | None, model: str) -> None:
    if isinstance(values.get("data"), dict):  # a formatter that wraps its result twice
        values = values["data"]
    if "messages" in values:
        _read_sensecap(message, sensor, values, time)
        return
    if "DATALOG" in values:
        message.refuse("its stored rows (DATALOG) are not read: their columns differ from model to model")
    _read_row(
        message, sensor, {name: value for name, value in values.items() if name != "history"}, time, model
    )
    for row in values.get("history") or ():
        if row_time := message.past_time(row.get("timestamp")):
            _read_row(message, sensor, row, row_time, model)


@lru_cache(1024)
def _plain(name: str) -> str:
    """In lower case with underscores, and without the number of a Cayenne channel."""
    snake = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", name).lower()
    return re.sub(r"^(temperature|relative_humidity)_\d+$", r"\1", snake)


def _read_row(message: Message, sensor: str, row: Body, time: int | None, model: str) -> None:
    spelt = {_plain(name[:_LONGEST_KEY]): name for name in reversed(list(row))}
    keys = {spelt[name]: _KEYS[name] for name in sorted(spelt.keys() & _KEYS.keys(), key=_RANKS.__getitem__)}
    if all(entry.quantity is BATTERY for entry in keys.values()):  # another maker's, with names of its own
        keys |= {name: entry for name, entry in keys_named(row).items() if not _NOT_BY_NAME.match(name)}

    if failed := any(name.endswith("_error") for name in spelt):
        message.refuse("it reports a failed probe")
    keys |= _with_sentinels(row, keys, failed)
    if "battery" in row and (to_number(row["battery"]) or 0) % 1:  # other makers put volts under this key
        keys["battery"] = _KEYS["battery_voltage"]

    # Older decoders of the EM500-SMT call its moisture "humidity".
    is_probe = "smt" in model.lower() or not _CONDUCTIVITY.isdisjoint(spelt)
    signs_of_soil = is_probe or not _SOIL_SIGNS.isdisjoint(spelt)
    buried = message.memory.is_buried(sensor, signs_of_soil, "humidity" in spelt and not is_probe)
    message.take(sensor, row, keys, time, buried and "air_temperature" not in spelt)
    if (status := row.get("Bat_status")) is not None:
        message.flag_battery(sensor, status in (0, 1) or "low" in str(status).lower())


def _with_sentinels(row: Body, keys: Keys, failed: bool) -> Keys:
    """The keys whose values may be failure codes, going by the rest of the row."""
    soil = [name for name, entry in keys.items() if entry.quantity in (SOIL, MOISTURE)]
    if failed and "temperature" in row:
        return {"temperature": keys["temperature"]._replace(sentinels=_MILESIGHT_FAILURES)}
    # Dragino's air probe sends 0xFFFF when it is unplugged, and its soil probe zeros.
    if any(entry.quantity is HUMIDITY and to_number(row[name]) == 6553.5 for name, entry in keys.items()):
        return {name: entry._replace(sentinels=(-0.1,)) for name, entry in keys.items()}
    if row.get("s_flag", row.get("Sensor_flag")) == 0 and all(to_number(row[name]) == 0 for name in soil):
        return {name: keys[name]._replace(sentinels=(0,)) for name in soil}
    return {}


def _read_sensecap(message: Message, sensor: str, frame: Body, time: int | None) -> None:
    if frame.get("valid") is False:
        message.refuse("its decoder marks the frame as not valid")
        return
    values = {}
    for group in frame["messages"]:
        for entry in group if isinstance(group, list) else [group]:
            if "measurementValue" in entry:
                # ChirpStack passes every number on as a float.
                values[str(entry.get("measurementId")).removesuffix(".0")] = entry["measurementValue"]
            else:
                values |= {name: entry[name] for name in ("battery", "Battery(%)") if name in entry}
    message.take(sensor, values, _SENSECAP, time)
