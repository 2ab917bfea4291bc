"""Home Assistant's `mqtt_statestream`: `<base>/sensor/<entity>/state`, and then each attribute beside it."""

import re

from farm.readings import SensorState
from sensors.payloads.families.discovery import GONE, entity_key
from sensors.payloads.message import MAX_NAME, Message

_USUAL_BASE = re.compile(r"home.?assistant|^(?:ha|hass|hassio)(?:$|[\W_])|state.?stream", re.IGNORECASE)
_ATTRIBUTES = ("unit_of_measurement", "device_class", "state_class")


def owns(message: Message) -> bool:
    base = message.levels[0]
    return message.levels[-1] != "state" or _sends_attributes(message) or bool(_USUAL_BASE.search(base))


def _sends_attributes(message: Message) -> bool:
    return ("attributes", message.levels[0]) in message.memory.last_time


def read(message: Message) -> None:
    if len(message.levels) < 4 or message.levels[-3] != "sensor":
        message.note("only Home Assistant's sensor entities are read")
        return
    *_, entity, field = message.levels
    if field != "state":
        message.mark("attributes", message.levels[0])
    if field == "state":
        _read_state(message, message.about(entity), message.text())
    elif field in _ATTRIBUTES:
        _read_attribute(message, message.about(entity), field)
    else:
        message.note("this attribute is not needed")


def _read_attribute(message: Message, entity: str, field: str) -> None:
    memory = message.memory
    known, value = memory.attributes.get(entity, {}), str(message.json() or "")[:MAX_NAME]
    memory.attributes[entity] = known | {field: value}
    message.keep = known.get(field) != value
    message.note("this describes the entity's state")
    if entity in memory.held:
        _read_state(message, entity, memory.held.pop(entity))


def _read_state(message: Message, entity: str, state: str) -> None:
    memory = message.memory
    entry = entity_key(entity, memory.attributes.get(entity, {}))
    memory.held.pop(entity, None)
    if state in GONE:
        message.note(f"the entity is {state}")
        if entry:
            message.states.append(SensorState(entity, steady=False))
        return
    # Home Assistant converts to its owner's units, so none can be assumed.
    will_be_told = _sends_attributes(message) and not message.settings(entity)
    if (entry and entry.unit) or not will_be_told:
        message.take(entity, {"state": state}, {"state": entry} if entry else {})
    if message.readings:
        message.states.insert(0, SensorState(entity, steady=True))  # only changes are sent
    else:
        memory.held[entity] = state[:MAX_NAME]
