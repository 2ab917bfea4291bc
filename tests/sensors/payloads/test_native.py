from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farm.clock import MINUTE, to_micros
from farm.quantities import Quantity
from farm.readings import Doubt, SensorState


@pytest.mark.parametrize(
    "payload",
    [
        b'{"air_temperature": 21.5}',
        b'\xef\xbb\xbf{"air_temperature": 21.5}\r\n',
        b'{"air_temperature": 21.5}\0',
        b'{"Air Temperature": " 21.5", "rssi": -70}',
        b'{"tempF": 70.7}',
        b'{"air_temperature": 21.5, "temp_c": 3, "rain": null}',
        b'{"air_temperature": 21.5, "rain": NaN, "wind_speed": -Infinity}',
        b'{"rain": nan, "air_temperature": 21.5}',
        b'{"rain": 1e999, "wind_speed": true, "battery": "1_0", "air_temperature": 21.5}',
        b'{"rain": %s, "air_temperature": 21.5}' % (b"9" * 5000),
    ],
    ids=lambda payload: repr(payload[:50]),
)
def test_the_good_value_is_kept(farm, payload):
    for _ in range(2):  # a topic's second message may take the quick way
        assert farm.hear("farm/n", payload) == {"n air_temperature": 21.5}


@pytest.mark.parametrize(
    ("quantity", "value", "doubt"),
    [
        ("air_temperature", 0, Doubt.NONE),
        ("air_temperature", 85, Doubt.SENTINEL),
        ("soil_temperature", -127, Doubt.SENTINEL),
        ("air_temperature", 70, Doubt.OUT_OF_RANGE),
        ("relative_humidity", 104, Doubt.OUT_OF_RANGE),
        ("soil_moisture", 31, Doubt.OUT_OF_RANGE),
    ],
)
def test_doubts(farm, quantity, value, doubt):
    assert farm.decode("farm/n", {quantity: value}).readings == [("n", quantity, value, None, doubt)]
    assert bool(farm.reasons) == bool(doubt)


@pytest.mark.parametrize(
    "stamp",
    [
        "2026-07-14T06:00:00Z",
        "2026-07-14t06:00:00z",
        "2026-07-14 06:00:00 UTC",
        "2026-07-14T11:30:00+05:30",
        "2026-07-14 11:30",
        "2026-07-14T06:00:00.000000999Z",
        "1784008800",
        *(1784008800 * 1000**power for power in range(4)),
    ],
)
def test_spellings_of_a_time(farm, stamp):
    assert farm.decode("farm/n", {"time": stamp, "rain": 0}).readings[0].time == farm.received - 30 * MINUTE


@pytest.mark.parametrize(
    "stamp", ["1970-01-01T00:00:14Z", "2026-07-14T06:41:00Z", "noon", 0, 5123, True, [1]]
)
def test_a_wrong_clock_gives_way_to_the_arrival(farm, stamp):
    assert farm.decode("farm/n", {"time": stamp, "rain": 0}).readings[0].time is None
    assert "its time" in farm.reasons


def test_the_hour_that_comes_twice(listener):
    farm = listener(zone="Europe/Berlin")
    for arrival in ("2026-10-25T00:30:00Z", "2026-10-25T01:30:00Z"):
        farm.received = to_micros(datetime.fromisoformat(arrival))
        assert (
            farm.decode("farm/n", {"time": "2026-10-25 02:30", "rain": 0}).readings[0].time == farm.received
        )


def test_a_battery_is_low_only_once_it_is_known_to_be_in_percent(farm):
    states = [list(farm.decode("farm/n", {"battery": charge}).states) for charge in (3.6, 90, 4)]
    assert states == [[], [SensorState("n", False)], [SensorState("n", True)]]


VALUES = st.floats(-1, 2) | st.integers(-200, 200) | st.sampled_from([None, True, "1", [], {}])
STAMPS = st.sampled_from(
    [None, "", "2026-07-14T06:00:00Z", "2026-07-14 11:00", "2030-01-01T00:00Z", 1784008800]
)
NAMES = st.sampled_from([*Quantity, "rssi", "humidity", "ts", "Time", "Rain"])


@given(st.lists(st.tuples(STAMPS, st.dictionaries(NAMES, VALUES, max_size=3)), min_size=5, max_size=10))
def test_the_quick_way_agrees_with_the_thorough_one(listener, messages):
    quick, thorough = listener(), listener("[sensors.n]")  # a section of its own rules out the quick way
    for stamp, values in messages:
        ours, theirs = (farm.decode("farm/n", {"time": stamp, **values}) for farm in (quick, thorough))
        for part in ("readings", "refusals", "states"):
            assert sorted(getattr(ours, part), key=repr) == sorted(getattr(theirs, part), key=repr)
