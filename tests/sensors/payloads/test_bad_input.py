import gc
import json
import math
import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farm import units
from farm.quantities import SCALES
from sensors.payloads import names
from sensors.payloads.message import MAX_REFUSALS, is_name
from sensors.payloads.routes import SUBSCRIBED
from sensors.payloads.syntax import MAX_BYTES, MAX_DEPTH
from sensors.payloads.times import EARLIEST, MOST_AHEAD
from sensors.payloads.topics import is_filter

TOPICS = [pattern.replace("+", "x").replace("#", "x") for pattern in SUBSCRIBED]
ODD = [
    None,
    True,
    0,
    -1,
    1e308,
    10**400,
    math.nan,
    "",
    "x",
    "\ud800",
    "a\nb",
    "9" * 400,
    [],
    [[]],
    {},
    {"": {}},
]


def check(farm, topic, payload):
    """Whatever came in, what comes out can be stored and logged."""
    decoded = farm.decode(topic, payload)
    for sensor, quantity, value, time, doubt in decoded.readings:
        assert is_name(sensor)
        assert type(value) is float
        assert math.isfinite(value)
        assert doubt or SCALES[quantity].lowest <= value <= SCALES[quantity].highest
        assert time is None or (type(time) is int and EARLIEST <= time <= farm.received + MOST_AHEAD)
    assert len(decoded.refusals) <= MAX_REFUSALS
    for sensor, reason in decoded.refusals:
        assert sensor is None or is_name(sensor)
        assert reason.isprintable()
        assert len(reason) < 2000
    assert all(is_name(state.sensor) for state in decoded.states)
    assert all(map(is_filter, decoded.subscribe))


@given(st.text(), st.binary() | st.text().map(str.encode))
def test_no_bytes_make_a_decoder_raise(listener, topic, payload):
    farm = listener()
    for each in (topic, f"farm/{topic}", f"ecowitt/{topic}", *TOPICS):
        check(farm, each, payload)


def spoil(value, chance):
    if chance.random() < 0.08:
        return chance.choice(ODD)
    if isinstance(value, dict):
        return {name: spoil(inner, chance) for name, inner in value.items() if chance.random() > 0.03}
    return [spoil(inner, chance) for inner in value] if isinstance(value, list) else value


def test_nor_does_any_damage_to_a_real_message(farm, cases):
    chance = random.Random(1)
    for case in cases * 80:
        payload = bytearray(case["payload"].encode())
        if payload[:1] in (b"{", b"[") and chance.random() < 0.8:
            payload = json.dumps(spoil(json.loads(payload), chance)).encode()
        elif payload:
            payload[chance.randrange(len(payload))] = chance.randrange(256)
        check(farm, case["topic"] if chance.random() < 0.8 else chance.choice(TOPICS), bytes(payload))


def nested(depth):
    return '{"rain": 1, "more": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


@pytest.mark.parametrize(
    ("topic", "payload", "reason"),
    [
        ("farm/n", '{"rain": 1}'.ljust(MAX_BYTES + 1), "256 KiB"),
        ("ecowitt/n", "tempf=50&".ljust(MAX_BYTES + 1, "x"), "256 KiB"),
        ("farm/n", nested(MAX_DEPTH + 1), "32 levels"),
        ("farm/n", nested(100_000), "32 levels"),
        ("farm/" + "n" * 129, '{"rain": 1}', "128"),
        ("farm/" + "n" * 600, '{"rain": 1}', "512"),
        ("farm/a\nb", '{"rain": 1}', "no name for a sensor"),
        ("farm/n", "[1]", "not a JSON object"),
        ("farm/n", '{"rain": 1', "not valid JSON"),
        ("farm/n", '{"air_temprature": 1}', "did you mean 'air_temperature'"),
    ],
    ids=lambda value: value[:24],
)
def test_refusals_leave_other_sensors_alone(farm, topic, payload, reason):
    for _ in range(2):
        assert not farm.hear(topic, payload)
        assert reason in farm.reasons
    assert farm.hear("farm/other", {"rain": 1})


def test_up_to_the_limits_all_is_read(farm):
    assert farm.hear("farm/n", nested(MAX_DEPTH).ljust(MAX_BYTES)) == {"n rain": 1}


def test_a_flood_of_new_names_stops_using_memory(farm, monkeypatch):
    for module in ("memory", "decoder", "families.discovery"):
        monkeypatch.setattr(f"sensors.payloads.{module}.MAX_ENTRIES", 300)
    for module, name in ((names, "_meaning"), (units, "_plain")):  # whose caches are larger
        monkeypatch.setattr(module, name, getattr(module, name).__wrapped__)

    def flood(numbers):
        for name in numbers:
            farm.decode(f"farm/{name}", b'{"battery": 90}')
            description = {"stat_t": f"a/{name}", "dev_cla": "humidity"}
            farm.decode(f"homeassistant/sensor/{name}/config", description)
            farm.decode(f"ha/sensor/{name}/state", b"1")
        gc.collect()
        return sys.getallocatedblocks()

    empty = flood([0])
    full = flood(range(1000, 1400))
    later = flood(range(2000, 2400))
    assert later - full < 0.05 * (full - empty)
    assert farm.hear("farm/n", {"rain": 1})


def test_a_time_too_large_to_count_is_refused(farm):
    assert not farm.hear("senml/a", [{"n": "temperature", "u": "Cel", "v": 20, "t": -1e308}])
    assert farm.reasons


@pytest.mark.parametrize("topic", ["$share/group", "a/" * 220 + "b"])
def test_a_topic_that_would_make_a_broker_hang_up_is_not_followed(farm, topic):
    description = {"stat_t": topic, "dev_cla": "temperature", "unit_of_meas": "°C"}
    assert not farm.decode("homeassistant/sensor/a/config", description).subscribe
    assert "not a state topic" in farm.reasons
