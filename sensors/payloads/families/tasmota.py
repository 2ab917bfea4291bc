"""Tasmota: one block for each probe, on `tele/<device>/SENSOR`."""

from farm.units import find_unit
from sensors.payloads.keys import AIR, BATTERY, HUMIDITY, MOISTURE, RAIN_TOTAL, WIND, Key, Keys, key
from sensors.payloads.message import Body, Message, heading

_KEYS = {
    unit: {
        "Temperature": key(AIR, unit),
        "Moisture": key(MOISTURE, "%"),
        "Humidity": key(HUMIDITY, "%"),
        "Battery": key(BATTERY, "%"),
        "BatteryPercentage": key(BATTERY, "%"),
        "BatteryVoltage": key(BATTERY, "V"),
    }
    for unit in "CF"
}
# Blocks that differ, by the start of their name. Those with no keys measure the device, or repeat others.
_BLOCKS: dict[str, Keys] = {
    "ANALOG": {name: key(MOISTURE, "%") for name in ("Moisture", "Moisture1")},
    "RG": {"Total": key(RAIN_TOTAL, None)},  # a switch on the gauge sets its unit
    **{start: {} for start in ("ESP", "ENERGY", "Global", "MAX6675", "MAX3185", "ZbReceived")},
}
_FLORA = {"Humidity": key(MOISTURE, "%")}


def read(message: Message) -> None:
    device = message.about("/".join(level for level in message.levels[:-1] if level not in ("tele", "stat")))
    body = message.body().get("StatusSNS", message.body())
    time = message.time(body.get("Time"), live=True)
    _read_blocks(message, device, body, time)
    _read_blocks(message, device, body.get("ZbReceived", {}), time)


def _read_blocks(message: Message, device: str, blocks: Body, time: int | None) -> None:
    usual = _KEYS[blocks.get("TempUnit", "C")]
    for name, block in blocks.items():
        if not isinstance(block, dict):
            continue
        sensor = f"{device}/{block.get('Id') or name}"
        keys = next((keys for start, keys in _BLOCKS.items() if name.startswith(start)), usual)
        if name.startswith("Flora"):
            keys = {**usual, **_FLORA}
        elif "SpeedUnit" in blocks and isinstance(block.get("Speed"), dict):
            block, keys = (
                block["Speed"],
                dict.fromkeys(("Avg", "Act"), Key(WIND, find_unit(WIND, blocks["SpeedUnit"]))),
            )
        message.take(sensor, block, keys, time)
        if message.site.explain and name.startswith("DS18") and not message.settings(sensor):
            message.note(
                f"a DS18B20 is taken to be in the air; if not, under {heading(sensor)} add buried = true"
            )
