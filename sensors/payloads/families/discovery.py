"""Home Assistant's discovery messages, and the state topics that they describe."""

import re
from typing import Any

from sensors.payloads.families import native
from sensors.payloads.keys import BATTERY, RAIN, RAIN_TOTAL, Key
from sensors.payloads.memory import MAX_ENTRIES, Entity
from sensors.payloads.message import MAX_NAME, Body, Message, heading, quote, toml_text
from sensors.payloads.names import with_unit
from sensors.payloads.syntax import Unreadable, follow, parse_path
from sensors.payloads.topics import MAX_LENGTH, covers, is_topic

MAX_COMPONENTS = 256
OWN_STATES = "cropsentry/+/risk/+"  # where gateways publish what they conclude
GONE = ("unavailable", "unknown")  # the states of an entity that has no value

_ABBREVIATIONS = {
    "cmps": "components",
    "cns": "connections",
    "dev": "device",
    "dev_cla": "device_class",
    "ent_cat": "entity_category",
    "ids": "identifiers",
    "p": "platform",
    "stat_cla": "state_class",
    "stat_t": "state_topic",
    "unit_of_meas": "unit_of_measurement",
    "val_tpl": "value_template",
}

# The device classes that can be of a stored quantity. The entity's name says whether of the air or the soil.
_CLASSES = {
    "temperature",
    "humidity",
    "moisture",
    "battery",
    "voltage",
    "wind_speed",
    "speed",
    "irradiance",
    "precipitation",
}

# Templates are never run. Those that only pick a value out, or tidy it, are understood.
_TEMPLATE = re.compile(
    r"""\{\{-?\s*+(?:value|value_json((?:\.\w++|\[(?:\d++|'[^']*+'|"[^"]*+")])++))"""
    r"(?:\s*+\|\s*+(?:float|int|round|default|is_defined|trim)\s*+(?:\([^()]*+\))?+)*+\s*+-?}}"
)
_GET = re.compile(r"""\.get\(('[^']*'|"[^"]*")\)""")


def entity_key(name: str, attributes: Body) -> Key | None:
    """What an entity measures, from its name and from attributes that Home Assistant defines."""
    kind, unit = attributes.get("device_class") or "", attributes.get("unit_of_measurement")
    if kind and kind not in _CLASSES:
        return None
    if not kind and unit in ("°C", "°F"):
        kind = "temperature"
    total = "total" if str(attributes.get("state_class")).startswith("total") else ""
    entry = with_unit(f"{name} {total} {kind}", unit)
    is_diagnostic = attributes.get("entity_category") == "diagnostic"
    return None if entry and is_diagnostic and entry.quantity is not BATTERY else entry


def take_entity(message: Message, device: str, label: str, entry: Key | None, value: Any) -> None:
    """A device's second entity of one quantity becomes a sensor of its own, so that they are not mixed."""
    settings = message.settings(message.about(device))
    if not entry or (settings and (label,) in settings.paths.values()):
        message.take(device, {label: value}, {})  # only if the config points to it
    elif message.memory.claim(device, label, entry):
        message.take(device, {label: value}, {label: entry})
    elif entry.quantity in (BATTERY, RAIN, RAIN_TOTAL):
        message.note(f"{quote(label)} repeats another entity of this device")
    else:
        message.take(f"{device}/{label}", {label: value}, {label: entry})


def read(message: Message) -> None:
    """Learn a description. An empty one withdraws the last."""
    memory = message.memory
    entities = _parse(message) if message.payload.strip() else []
    message.note(f"this describes {sum(1 for each in entities if each.key)} readings on other topics")
    old = memory.described.get(message.topic, [])
    if entities == old:
        return
    if (count := memory.entity_count - len(old) + len(entities)) > MAX_ENTRIES:
        raise Unreadable(f"over {MAX_ENTRIES} entities have been described; no more are followed")
    memory.entity_count = count
    for entity in memory.described.pop(message.topic, []):
        memory.entities[entity.state_topic].remove(entity)
        if not memory.entities[entity.state_topic]:
            del memory.entities[entity.state_topic]
        if entity.key:
            memory.release(entity.device, entity.key)
    for entity in entities:
        memory.described.setdefault(message.topic, []).append(entity)
        memory.entities.setdefault(entity.state_topic, []).append(entity)
        if entity.key:
            memory.claim(entity.device, entity.label, entity.key)
    message.subscribe = [entity.state_topic for entity in entities if entity.key]
    message.keep = True


def read_state(message: Message) -> None:
    for topic, device, label, path, entry in message.memory.entities[message.topic]:
        message.about(device)
        if path is not None:
            value = follow(message.json(), path) if path else message.text()
            take_entity(message, device, label, entry, None if value in GONE else value)
        elif entry:
            line = f"{entry.quantity} = {{ topic = {toml_text(topic)}, path = ..., unit = ... }}"
            message.refuse(
                f"the template of {quote(label)} is not understood; under {heading(device)} add {line}"
            )


def _expand(table: Body) -> dict[str, Any]:
    return {_ABBREVIATIONS.get(name, name): value for name, value in table.items()}


def _parse(message: Message) -> list[Entity]:
    shared = _expand(message.body())
    message.about(_device_name(_expand(shared.get("device") or {})) or message.levels[2])
    components = shared.pop("components", None) or {message.levels[-2]: {"platform": "sensor"}}
    if len(components) > MAX_COMPONENTS:
        raise Unreadable(f"the device has over {MAX_COMPONENTS} components")
    shared = {
        name: value for name, value in shared.items() if name in (*_ABBREVIATIONS.values(), "~", "name")
    }
    described = ((label, shared | _expand(own)) for label, own in components.items())
    sensors = (_entity(message, label, each) for label, each in described if each.get("platform") == "sensor")
    return [entity for entity in sensors if entity]


def _device_name(device: Body) -> str | None:
    names = device.get("identifiers") or [address for _, address in device.get("connections", ())]
    return str(names[0] if isinstance(names, list) else names) if names else None


def _entity(message: Message, label: str, description: Body) -> Entity | None:
    topic = description["state_topic"]
    if topic.startswith("~") or topic.endswith("~"):
        topic = topic.replace("~", description.get("~", "~"), 1)
    if not is_topic(topic) or len(label) > MAX_NAME:
        raise Unreadable(f"{quote(topic)} is not a state topic, or the entity's name is too long")
    if covers(OWN_STATES, topic):
        return None
    template = (description.get("value_template") or "{{ value }}").strip()
    match = _TEMPLATE.fullmatch(_GET.sub(r"[\1]", template)) if len(template) <= MAX_LENGTH else None
    path = (parse_path(match[1]) if match[1] else ()) if match else None
    entry = entity_key(f"{description.get('name') or ''} {path[-1] if path else label}", description)

    if covers("+/sensor/+/state", topic) and not topic.startswith("homeassistant/"):
        # An ESPHome node has one name, described or not. What is not stored must not be read by its name.
        node, _, label, _ = topic.split("/")
        return Entity(topic, node, label, path, entry)
    is_native = covers("farm/+", topic) and path and path[0] in native.KEYS
    return Entity(topic, str(message.sensor), label, path, entry) if entry and not is_native else None
