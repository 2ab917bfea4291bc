import re
from typing import get_args

import pytest
from pydantic import ValidationError

from farm.quantities import Quantity
from farm.readings import SensorState
from sensors.payloads.routes import FORMATS
from sensors.payloads.settings import Format, SensorSettings


def test_a_topic_and_paths(listener):
    farm = listener("""
        [sensors.pump]
        topic = "shed/+/json"
        time = "meta.ts"
        air_temperature = { path = "env.t", unit = "F", offset = -0.5 }
        soil_moisture = { path = "adc[0]", calibration = [[3000, 0.05], [2000, 0.15], [1000, 0.45]] }

        [sensors.deep]
        topic = "shed/+/json"
        soil_moisture = { path = "adc[1]", calibration = [[3000, 0.05], [2000, 0.15]] }
    """)
    payload = {"meta": {"ts": 1784008800}, "env": {"t": 50}, "adc": [1500, 3100], "humidity": 50}
    assert farm.hear("shed/1/json", payload) == {
        "pump air_temperature": 9.5,
        "pump soil_moisture": 0.3,
        "deep soil_moisture": 0.04,
    }
    assert farm.last.readings[0].time == 1784008800_000_000
    assert "shed/+/json" in farm.decoder.topics
    assert not farm.hear("shed/1/json", {"envs": {"t": 50}})
    assert "no value at any path under [sensors.pump]" in farm.reasons


@pytest.mark.parametrize(
    ("section", "topic", "payload", "expected"),
    [
        ('rain = { topic = "a/tips", unit = "mm", scale = 0.2 }', "a/tips", "3", {"n rain": 0.6}),
        ('rain = { topic = "a", path = "b.c", unit = "cm" }', "a", {"b": {"c": 1}}, {"n rain": 10}),
        ('topic = "a"\nrain = { path = "[1]", unit = "mm" }', "a", [0, 2], {"n rain": 2}),
        ('topic = "a/{sensor}/+"\nair_temperature.unit = "F"', "a/b/temp", "50", {"b air_temperature": 10}),
        ('topic = "z/#"\nformat = "Zigbee2MQTT"', "z/a", {"humidity": 50}, {"a relative_humidity": 50}),
        ('topic = "a"', "a", "m,sensor=s humidity=50", {"s relative_humidity": 50}),
        ("buried = true", "zigbee2mqtt/n", {"humidity": 50}, {"n soil_moisture": 0.5}),
        (
            "buried = false",
            "zigbee2mqtt/n",
            {"temperature": 9, "soil_moisture": None},
            {"n air_temperature": 9},
        ),
        ("soil_moisture.scale = 0.5", "zigbee2mqtt/n", {"soil_moisture": 80}, {"n soil_moisture": 0.4}),
        ("air_temperature.offset = -30", "farm/n", {"air_temperature": 85}, {}),
        ("ignore = true", "farm/n", {"rain": 1}, {}),
    ],
)
def test_sections(listener, section, topic, payload, expected):
    assert listener(f"[sensors.n]\n{section}").hear(topic, payload) == expected


def test_the_config_says_what_a_device_does_not(listener):
    farm = listener("sensors.n = { steady = true, low_battery = 3.3 }")
    assert set(farm.decode("farm/n", {"battery": 3.2}).states) == {
        SensorState("n", None, True),
        SensorState("n", True),
    }


@pytest.mark.parametrize(
    ("topic", "payload"),
    [
        ("farm/n", {"temperature": 21}),
        ("farm/n", {"soil.temp [1]": 21}),
        ('farm/bed "2"/temperature', "21"),
        ("farm/n/soil_moisture", "0.3"),
        ("farm/n", {"rain_mm": 0.2}),
        ("n/sensor/wind_speed/state", "3"),
        ("homeassistant/sensor/yard_temperature/state", "21"),
        ("weather/outTemp", "21"),
        ("weather/loop", {"usUnits": "1", "leafWet1_count": "7"}),
        ("sensors/n", "m soil_moisture=0.3"),
        ("senml/n", [{"n": "temperature", "v": 21}]),
        ("ecowitt2mqtt/n", {"baromrel": 1008.1, "temp": 21}),
    ],
)
def test_a_unit_is_asked_for_in_lines_that_work(listener, farm, topic, payload):
    assert not farm.hear(topic, payload)
    heading, line = re.search(r"under (\[.*?]) add (.*) \(or ", farm.reasons).groups()
    told = listener(f"{heading}\n{line}")
    assert len(told.hear(topic, payload)) == 1
    assert not told.reasons


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ({"rain": {"path": "r"}}, "rain needs a unit; add one of mm"),
        ({"rain": {"unit": "F"}}, "'F' is not a unit of rain"),
        ({"rain": {"path": "a[", "unit": "mm"}}, "is not a path"),
        ({"rain": {"calibration": [[1, 2], [1, 3]]}}, "two or more"),
        ({"topic": "a/#/b"}, "is not a topic"),
        ({"topic": "node-{sensor}"}, "whole level"),
        ({"format": "weewx"}, "add the topic"),
        ({"soil_moistur": {}}, "did you mean 'soil_moisture'"),
    ],
)
def test_a_bad_section_names_its_fix(table, complaint):
    with pytest.raises(ValidationError, match=complaint):
        SensorSettings.model_validate(table)


def test_every_quantity_and_format_can_be_configured():
    assert set(Quantity) <= SensorSettings.model_fields.keys()
    assert set(get_args(Format)) == FORMATS.keys()
