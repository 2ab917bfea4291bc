"""Every line of payloads.jsonl. A new device needs only a new line there.

`expect` is complete and unordered. A note that starts "Needs config" relies on CONFIG.
"""

import json
from datetime import datetime
from pathlib import Path

import pytest

from farm.clock import to_micros
from sensors.payloads.topics import covers

LINES = Path(__file__).with_name("payloads.jsonl").read_text("utf-8").splitlines()

CONFIG = """
[sensors."seedbed/0316A2915BFF"]
buried = true

[sensors.hill]
units = "metric"

[sensors.field2]
topic = "farm/field2/{sensor}"
air_temperature = { unit = "C" }

[sensors.node9]
soil_moisture = { unit = "%" }
air_temperature = { unit = "C" }
"""


@pytest.mark.parametrize("number", range(len(LINES)), ids=[json.loads(line)["topic"] for line in LINES])
def test_case(listener, cases, number):
    case = cases[number]
    farm = listener(CONFIG if case["note"].startswith("Needs config") else "")
    if case["note"].startswith("Needs previous line"):
        farm.decode(cases[number - 1]["topic"], cases[number - 1]["payload"])
    readings = farm.decode(case["topic"], case["payload"]).readings

    found = {(each.sensor, each.quantity, each.time): each.value for each in readings if not each.doubt}
    expected = {
        (row["sensor"], row["quantity"], row["time"] and to_micros(datetime.fromisoformat(row["time"]))): row[
            "value"
        ]
        for row in case["expect"]
    }
    assert found == pytest.approx(expected, abs=0.001)
    if expected:
        assert any(covers(pattern, case["topic"]) for pattern in farm.decoder.topics)


def test_only_faults_are_refused(listener, cases):
    farm = listener(CONFIG)
    refused = [each.sensor for case in cases for each in farm.decode(case["topic"], case["payload"]).refusals]
    assert set(refused) == {"smtc-2", "new-node", "seedbed", "seedbed/0316A27C41FF", "shade-house", "node9"}
