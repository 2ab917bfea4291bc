"""A topic and its payload, turned into readings."""

from collections.abc import Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

import orjson

from farm.clock import MINUTE, to_micros
from farm.quantities import SCALES, Quantity
from farm.readings import Doubt, Reading
from sensors.payloads.decoded import Decoded, Refusal
from sensors.payloads.settings import SensorSettings

_YEAR_2000 = 946_684_800_000_000
_KEYS = {quantity.value: (quantity, scale.lowest, scale.highest) for quantity, scale in SCALES.items()}


class Decoder:
    def __init__(self, sensors: Mapping[str, SensorSettings], zone: ZoneInfo | None) -> None:
        self._zone = zone
        self.topics = ["farm/+"]

    def decode(self, topic: str, payload: bytes, received: int) -> Decoded:
        decoded = Decoded()
        base, _, sensor = topic.partition("/")
        if base != "farm" or not sensor or not payload:
            return decoded
        try:
            body = orjson.loads(payload)
        except orjson.JSONDecodeError as error:
            decoded.refusals.append(Refusal(sensor, f"not valid JSON: {error.msg}"))
            return decoded
        if not isinstance(body, dict):
            decoded.refusals.append(Refusal(sensor, "not a JSON object"))
            return decoded
        time = None
        if (stamp := body.pop("time", None)) is not None and not (time := self._time(stamp, received)):
            decoded.refusals.append(Refusal(sensor, "its time is unusable, so its arrival counts"))
        for key, value in body.items():
            if key not in _KEYS or value is None:
                continue
            quantity, lowest, highest = _KEYS[key]
            if type(value) not in (int, float):
                decoded.refusals.append(Refusal(sensor, f"{key} is not a number"))
            elif lowest <= value <= highest:
                decoded.readings.append(Reading(sensor, quantity, float(value), time))
            elif quantity is Quantity.RELATIVE_HUMIDITY and 100 < value <= 103:
                decoded.readings.append(Reading(sensor, quantity, 100.0, time))
            else:
                decoded.readings.append(Reading(sensor, quantity, float(value), time, Doubt.OUT_OF_RANGE))
                decoded.refusals.append(Refusal(sensor, f"{key} {value:g} is outside {lowest} to {highest}"))
        return decoded

    def _time(self, stamp: str, received: int) -> int | None:
        try:
            time = datetime.fromisoformat(stamp)
            micros = to_micros(time if time.tzinfo else time.replace(tzinfo=self._zone))
        except (TypeError, ValueError):
            return None
        return micros if _YEAR_2000 <= micros <= received + 10 * MINUTE else None
