"""What is copied, in line protocol. Every number is a float, since a field's first type is final."""

from collections.abc import Iterator
from datetime import datetime

from influxdb_client import Point

from farm.clock import to_micros
from farm.news import Message
from farm.readings import Series
from farm.risks import Risk
from store.series import Key


def gateway_line(farm: str, now: datetime) -> str:
    return _line(_point("gateway", farm=farm).field("up", 1.0).time(now))


def doctor_line(farm: str, now: datetime) -> str:
    """Not a gateway's point, which would say that the daemon is up."""
    return _line(_point("doctor", farm=farm).field("tried", 1.0).time(now))


def reading_lines(farm: str, key: Key, series: Series) -> list[str]:
    start = f"{_start('reading', farm=farm, sensor=key.sensor)} {key.quantity}"
    rows = zip(series["value"].tolist(), series["time"].tolist(), strict=True)
    return [f"{start}={value} {time}000" for value, time in rows]


def risk_lines(farm: str, risk: Risk) -> Iterator[str]:
    start = _start("risk", farm=farm, field=risk.field, disease=risk.disease, model=risk.model)
    for day in risk.days:
        numbers = {"level": day.level, "probability": day.probability, "value": day.value}
        fields = ",".join(f"{name}={float(each)}" for name, each in numbers.items() if each is not None)
        yield f"{start} {fields} {to_micros(day.start)}000"


def message_line(farm: str, message: Message) -> str:
    """With no phone number or address: the server may be shared among farms."""
    tags = {"recipient": message.recipient, "channel": message.channel, "purpose": message.purpose}
    point = _point("alert", farm=farm, **tags).field("number", float(message.id))
    point.field("state", str(message.state)).field("text", " ".join(message.text.split()))
    # Messages decided together would overwrite one another.
    return _line(point.time(int(message.created.timestamp()) * 10**9 + message.id % 10**9))


def _start(measurement: str, **tags: str) -> str:
    """What many lines share. A `Point` for each would take ten times as long."""
    return _line(_point(measurement, **tags).field("any", 0.0)).rpartition(" ")[0]


def _point(measurement: str, **tags: str) -> Point:
    point = Point(measurement)
    for name, value in tags.items():
        point.tag(name, value.replace("\\", "/"))  # line protocol cannot escape a backslash in a tag
    return point


def _line(point: Point) -> str:
    return str(point.to_line_protocol())
