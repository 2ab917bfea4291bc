"""ESPHome: a bare number on `<node>/sensor/<object id>/state`, where no discovery message describes it."""

from farm.units import parse_unit
from sensors.payloads.families.discovery import take_entity
from sensors.payloads.keys import AIR, LEAF, MOISTURE, SOIL, SUN
from sensors.payloads.message import Message
from sensors.payloads.names import meaning

# What ESPHome's own components give. Wind and rain come from pulse counters, in any unit.
_UNITS = {
    quantity: parse_unit(quantity, unit)
    for quantity, unit in {AIR: "°C", SOIL: "°C", MOISTURE: "%", LEAF: "%", SUN: "W/m²"}.items()
}


def read(message: Message) -> None:
    if len(message.levels) < 4 or message.levels[-3::2] != ["sensor", "state"]:
        message.note("this topic carries no readings")
        return
    *_, node, _, label, _ = message.levels
    if entry := meaning(label):
        entry = entry._replace(unit=entry.unit or _UNITS.get(entry.quantity))
    take_entity(message, node, label, entry, message.text())
