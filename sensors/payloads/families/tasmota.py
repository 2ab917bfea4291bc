"""Tasmota: one block for each probe, on `tele/<device>/SENSOR`."""

from sensors.payloads.keys import AIR, BATTERY, HUMIDITY, MOISTURE, Keys, key
from sensors.payloads.message import Body, Message, heading, quote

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
_FLORA = {"Humidity": key(MOISTURE, "%")}

# The temperature in these blocks is the device's own, or a thermocouple's.
_NOT_AIR = ("ESP", "ENERGY", "ANALOG", "MAX6675", "MAX3185")


def read(message: Message) -> None:
    device = message.about("/".join(level for level in message.levels[:-1] if level != "tele"))
    body = message.body()
    time = message.time(body.get("Time"), live=True)
    _read_blocks(message, device, body, _KEYS[body.get("TempUnit", "C")], time)
    _read_blocks(message, device, body.get("ZbReceived", {}), _KEYS["C"], time)


def _read_blocks(message: Message, device: str, blocks: Body, keys: Keys, time: int | None) -> None:
    for name, block in blocks.items():
        if not isinstance(block, dict) or name == "ZbReceived":
            continue
        if name.startswith(_NOT_AIR):
            message.note(f"not stored: {quote(name)}, which does not measure the crop's air")
            continue
        sensor = f"{device}/{block.get('Id') or name}"
        message.take(sensor, block, {**keys, **_FLORA} if name.startswith("Flora") else keys, time)
        if message.site.explain and name.startswith("DS18") and not message.settings(sensor):
            message.note(
                f"a DS18B20 is taken to be in the air; if not, under {heading(sensor)} add buried = true"
            )
