import json
import tomllib
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from farm.clock import to_micros
from sensors.payloads.decoder import Decoder
from sensors.payloads.settings import SensorSettings


class Listener:
    """A decoder on a farm in India, where every message arrives at noon."""

    received = to_micros(datetime.fromisoformat("2026-07-14T06:30:00Z"))

    def __init__(self, config="", zone="Asia/Kolkata"):
        tables = tomllib.loads(config).get("sensors", {})
        sensors = {name: SensorSettings.model_validate(table) for name, table in tables.items()}
        self.decoder = Decoder(sensors, ZoneInfo(zone))

    def decode(self, topic, payload):
        if not isinstance(payload, bytes):
            payload = (payload if isinstance(payload, str) else json.dumps(payload)).encode()
        self.last = self.decoder.decode(topic, payload, self.received)
        return self.last

    def hear(self, topic, payload):
        """The accepted readings, by "sensor quantity"."""
        readings = [each for each in self.decode(topic, payload).readings if not each.doubt]
        values = {f"{each.sensor} {each.quantity}": each.value for each in readings}
        assert len(values) == len(readings)
        return values

    @property
    def reasons(self):
        return "\n".join(refusal.reason for refusal in self.last.refusals)


@pytest.fixture(scope="session")
def listener():
    return Listener


@pytest.fixture
def farm():
    return Listener()


@pytest.fixture(scope="session")
def cases():
    lines = Path(__file__).with_name("payloads.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]
