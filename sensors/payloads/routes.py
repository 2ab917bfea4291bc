"""Which family a message belongs to: by the config, by its topic, or else by the shape of its payload."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from sensors.payloads.families import (
    discovery,
    ecowitt,
    esphome,
    line_protocol,
    lorawan,
    native,
    openmqttgateway,
    rtl_433,
    senml,
    statestream,
    tasmota,
    weewx,
    zigbee2mqtt,
)
from sensors.payloads.keys import Key
from sensors.payloads.message import Message, heading, toml_text
from sensors.payloads.names import meaning
from sensors.payloads.settings import SENSOR_LEVEL, Format, SensorSettings, as_filter
from sensors.payloads.syntax import follow, parse_path, to_number
from sensors.payloads.topics import covers

Reader = Callable[[Message], None]


class Route(NamedTuple):
    read: Reader
    open: bool = False  # a discovery message may say better how to read the topic


def _read_nothing(message: Message) -> None:
    message.note("this topic carries no readings")


def _read_by_shape(message: Message) -> bool:
    read: Reader | None
    if not message.is_json():
        text = message.text()
        read = next((read for pattern, read in _TEXT_SHAPES if pattern.match(text)), None)
    elif isinstance(body := message.json(), list):
        read = senml.read if senml.is_pack(body) else None
    else:
        read = next((read for keys, read in _JSON_SHAPES if body.keys() >= keys), None)
    if read:
        read(message)
    return read is not None


def _read_native(message: Message) -> None:
    message.about(message.levels[1])
    is_object = message.is_json() and isinstance(message.json(), dict)
    if (is_object and message.body().keys() & native.KEYS) or not _read_by_shape(message):
        native.read(message, message.levels[1])


def _read_below_native(message: Message) -> None:
    if to_number(message.text()) is None and not meaning(message.levels[2]):
        _read_unknown(message)
    else:
        native.read_single(message, message.levels[1])


def _read_entity(message: Message) -> None:
    """ESPHome and Home Assistant's state stream have topics of the same form."""
    (statestream.read if statestream.owns(message) else esphome.read)(message)


def _read_weather(message: Message) -> None:
    """WeeWX's base topic is one that others choose too."""
    (_read_unknown if message.is_json() and message.levels[-1] != "loop" else weewx.read)(message)


def _read_unknown(message: Message) -> None:
    if _read_by_shape(message):
        return
    is_object = message.is_json() and isinstance(message.json(), dict)
    names = message.body() if is_object else message.levels[-2:]
    advice = f"under {heading('NAME')} add topic = {toml_text(message.topic)}, then a line for each quantity"
    tell = message.refuse if any(map(meaning, names)) else message.note
    tell(f"no known device sends this; to read it, {advice}")


# The first filter that matches a topic gives its route.
SUBSCRIBED = {
    # First, so that a broker sends retained descriptions ahead of the retained values that they describe.
    "homeassistant/sensor/+/config": Route(discovery.read),
    "homeassistant/sensor/+/+/config": Route(discovery.read),
    "homeassistant/device/+/config": Route(discovery.read),
    "homeassistant/device/+/+/config": Route(discovery.read),
    "farm/+": Route(_read_native, open=True),
    "farm/+/+": Route(_read_below_native, open=True),
    "v3/+/devices/+/up": Route(lorawan.read_things_stack),
    "application/+/device/+/event/up": Route(lorawan.read_chirpstack),
    "application/+/device/+/event/status": Route(lorawan.read_chirpstack),
    "zigbee2mqtt/#": Route(zigbee2mqtt.read),
    "tele/+/SENSOR": Route(tasmota.read),
    "tele/+/+/SENSOR": Route(tasmota.read),
    "+/tele/SENSOR": Route(tasmota.read),
    "rtl_433/#": Route(rtl_433.read),
    "home/+/RTL_433toMQTT/#": Route(rtl_433.read),
    "home/+/BTtoMQTT/#": Route(openmqttgateway.read),
    "ecowitt/#": Route(ecowitt.read),
    "ecowitt2mqtt/#": Route(ecowitt.read),
    "+/sensor/+/+": Route(_read_entity, open=True),
    "weather/#": Route(_read_weather, open=True),
    "senml/#": Route(senml.read),
    "sensors/#": Route(_read_unknown, open=True),
    "influx/#": Route(_read_unknown, open=True),
    "telegraf/#": Route(_read_unknown, open=True),
}
_ROUTES = SUBSCRIBED | {
    "v3/+/devices/+/up/normalized": Route(lorawan.read_things_stack),  # repeats a part of `up`
    "v3/+/devices/#": Route(_read_nothing),
    "application/+/device/#": Route(_read_nothing),
    "cropsentry/+/status": Route(_read_nothing),  # ours, or another gateway's
    discovery.OWN_STATES: Route(_read_nothing),
    "homeassistant/+/+/config": Route(_read_nothing),
    "homeassistant/+/+/+/config": Route(_read_nothing),
    "tele/+/STATE": Route(_read_nothing),
    "cmnd/#": Route(_read_nothing),
    "#": Route(_read_unknown, open=True),
}

_JSON_SHAPES: list[tuple[set[str], Reader]] = [
    ({"end_device_ids"}, lorawan.read_things_stack),
    ({"deviceInfo"}, lorawan.read_chirpstack),
    ({"linkquality"}, zigbee2mqtt.read),
    ({"Time", "TempUnit"}, tasmota.read),
    ({"ZbReceived"}, tasmota.read),
    ({"StatusSNS"}, tasmota.read),
    ({"model_id", "id"}, openmqttgateway.read),
    ({"model", "mic"}, rtl_433.read_event),
    ({"model", "id", "time"}, rtl_433.read_event),
    ({"usUnits"}, weewx.read),
    ({"dateTime", "outHumidity"}, weewx.read),
    ({"baromrel"}, ecowitt.read),
    ({"tempin", "humidityin"}, ecowitt.read),
]
_TEXT_SHAPES = [(ecowitt.FORM, ecowitt.read), (line_protocol.LINE, line_protocol.read)]

FORMATS: dict[Format, Reader] = {
    "ecowitt2mqtt": ecowitt.read,
    "esphome": esphome.read,
    "rtl_433": rtl_433.read,
    "statestream": statestream.read,
    "weewx": weewx.read,
    "zigbee2mqtt": zigbee2mqtt.read,
}


def configured_topics(settings: SensorSettings) -> list[str]:
    topics = [settings.topic, *(measure.topic for measure in settings.measures.values())]
    return [topic for topic in topics if topic]


def find_route(topic: str, sensors: dict[str, SensorSettings]) -> Route:
    sections = [
        (name, settings, pattern)
        for name, settings in sensors.items()
        for pattern in dict.fromkeys(configured_topics(settings))
        if covers(as_filter(pattern), topic)
    ]
    if sections:
        return Route(partial(_read_configured, sections))
    return next(route for pattern, route in _ROUTES.items() if covers(pattern, topic) or pattern == "#")


def _read_configured(sections: list[tuple[str, SensorSettings, str]], message: Message) -> None:
    for name, settings, pattern in sections:
        message.section = settings
        levels = zip(pattern.split("/"), message.levels, strict=False)
        sensor = message.about("/".join(level for slot, level in levels if slot == SENSOR_LEVEL) or name)
        for quantity, measure in settings.measures.items():
            if measure.topic == pattern:
                value = follow(message.json(), parse_path(measure.path)) if measure.path else message.text()
                message.add(sensor, message.levels[-1], Key(quantity, None), value, None)
        if settings.topic != pattern:
            continue
        if settings.format:
            FORMATS[settings.format](message)
        elif not settings.paths and _read_by_shape(message):
            continue
        elif not message.is_json():
            native.read_single(message, sensor)
        elif settings.paths:
            native.read_paths(message, sensor, settings.paths.values())
        else:
            native.read(message, sensor)
