"""OpenMQTTGateway and Theengs: Bluetooth sensors on `home/<gateway>/BTtoMQTT/<MAC>`."""

from sensors.payloads.keys import AIR, BATTERY, HUMIDITY, MOISTURE, key
from sensors.payloads.message import Message

_KEYS = {
    "tempc": key(AIR, "°C"),  # a Mi Flora's thermometer is in its head, above the ground
    "tempf": key(AIR, "°F"),
    "tem": key(AIR, "°C"),  # of older firmware
    "hum": key(HUMIDITY, "%"),
    "moi": key(MOISTURE, "%"),
    "batt": key(BATTERY, "%"),
    "volt": key(BATTERY, "V"),
}
_NOT_WEATHER = ("BBQ", "TIRE", "BODY", "SCALE", "BATT", "ENRG", "AUDIO")


def read(message: Message) -> None:
    if not message.is_json() or message.body().get("type") in _NOT_WEATHER:
        message.note("this is not a weather or plant sensor's JSON")
    else:
        message.take(message.levels[-1], message.body(), _KEYS)
