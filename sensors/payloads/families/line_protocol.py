"""InfluxDB's line protocol: `measurement,tag=v field=1.5,n=2i,s="text" <time>`."""

import re

from farm.units import Unit, parse_unit
from sensors.payloads.families import native
from sensors.payloads.keys import AIR, MOISTURE, SOIL, Key
from sensors.payloads.message import Message
from sensors.payloads.names import with_unit
from sensors.payloads.syntax import to_number

_WORD = r"(?:[^\\,=\s]|\\.)++"
_VALUE = r'"(?:[^"\\]|\\.)*+"|[^,\s"]++'
_PAIR = re.compile(rf",?({_WORD})=({_VALUE})")
_TAG = re.compile(rf",({_WORD})=({_WORD})")
LINE = re.compile(
    rf"(?:\s*+#.*+\n)*+\s*+({_WORD})((?:,{_WORD}={_WORD})*+) ++((?:,?{_WORD}=(?:{_VALUE}))++)"
    r"(?: ++(-?\d{1,19}))?[ \r]*+$",
    re.MULTILINE,
)

_SENSOR_TAGS = ("sensor", "sensor_id", "device", "device_id", "node", "station", "id", "name", "host")

_PERCENT = parse_unit(MOISTURE, "%")

# These measurements say whose a field is, as in `soil temperature=21` and `cpu temp=55`.
_SUBJECTS = ("soil", "leaf", "wind", "cpu", "water")


def read(message: Message) -> None:
    for line in message.text().split("\n"):
        if match := LINE.match(line):
            _read_line(message, *match.groups())
        elif line.strip() and not line.lstrip().startswith("#"):
            message.refuse("a line is not valid line protocol")


def _unescape(text: str) -> str:
    return re.sub(r"\\([,= ])", r"\1", text) if "\\" in text else text


def _read_line(message: Message, measurement: str, tag_text: str, field_text: str, stamp: str | None) -> None:
    tags = {_unescape(name): _unescape(value) for name, value in _TAG.findall(tag_text)}
    sensor = message.about(next((tags[name] for name in _SENSOR_TAGS if name in tags), message.levels[-1]))
    fields = {
        _unescape(measurement if name == "value" else name): value.rstrip("iu").strip('"')
        for name, value in _PAIR.findall(field_text)
    }
    subject = measurement if measurement.lower() in _SUBJECTS else ""
    keys = {
        name: entry if entry.unit else entry._replace(unit=_usual_unit(name, entry, value))
        for name, value in fields.items()
        if (entry := with_unit(f"{subject} {name}", tags.get("unit")))
    }
    message.take(sensor, fields, keys, message.time(stamp and int(stamp)))


def _usual_unit(name: str, entry: Key, value: str) -> Unit | None:
    """A line states no units. Temperatures, and fields named as in the native message, have its units."""
    if entry.quantity is MOISTURE:
        return _PERCENT if (to_number(value) or 0) > 1 else None  # a smaller one may be a fraction
    return native.KEYS[entry.quantity].unit if name in native.KEYS or entry.quantity in (AIR, SOIL) else None
