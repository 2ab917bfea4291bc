"""Discovery, the state stream, and ESPHome, which relies on discovery."""

from itertools import permutations

import pytest

from farm.readings import SensorState

CONFIG = "homeassistant/sensor/node/x/config"


def describe(name="Air", kind="temperature", unit="°C", topic="shed/state", template="{{ value_json.t }}"):
    return {
        "name": name,
        "device_class": kind,
        "unit_of_measurement": unit,
        "state_topic": topic,
        "value_template": template,
        "device": {"identifiers": "shed"},
    }


@pytest.mark.parametrize(
    ("name", "kind", "unit", "expected"),
    [
        ("Soil probe", "temperature", "°F", {"shed soil_temperature": 10}),
        ("Bed 2", "moisture", "%", {"shed soil_moisture": 0.5}),
        ("Soil", "humidity", "%", {"shed soil_moisture": 0.5}),
        ("Leaf wetness", None, "%", {"shed leaf_wetness": 50}),
        ("Soil moisture sensor", "battery", "%", {"shed battery": 50}),
        ("Battery", "voltage", "mV", {"shed battery": 0.05}),
        ("Mast", "wind_speed", "mph", {"shed wind_speed": 22.352}),
        ("Total", "precipitation", "in", {"shed rain_total": 1270}),
        ("Bodenfeuchte", "humidity", "%", {"shed soil_moisture": 0.5}),
        ("Blattnässe", "moisture", "%", {"shed leaf_wetness": 50}),
        ("Canopy", "temperature", "°F", {"shed air_temperature": 10}),
        ("Innentemperatur", "temperature", "°C", {}),
        ("Punto de rocío", "temperature", "°C", {}),
        ("Windböe", "wind_speed", "mph", {}),
        ("Gust", "wind_speed", "mph", {}),
        ("Dew point", "temperature", "°C", {}),
        ("CPU", "temperature", "°C", {}),
        ("Mains", "voltage", "V", {}),
        ("Solar radiation", "illuminance", "lx", {}),
        ("Air", "temperature", None, {}),
    ],
)
def test_what_an_entity_measures(farm, name, kind, unit, expected):
    farm.decode(CONFIG, describe(name, kind, unit))
    assert farm.hear("shed/state", {"t": 50}) == expected


@pytest.mark.parametrize(
    ("template", "payload"),
    [
        (None, "21"),
        ("{{ value_json.get('t') }}", {"t": 21}),
        ("{{ value | float(0) | round(1) }}", "21"),
        ("{{value_json['a b'].c[1]|is_defined}}", {"a b": {"c": [0, 21]}}),
    ],
)
def test_templates(farm, template, payload):
    farm.decode(CONFIG, describe(template=template))
    assert farm.hear("shed/state", payload) == {"shed air_temperature": 21}


def test_a_template_that_calculates_is_asked_about(farm):
    farm.decode(CONFIG, describe(template="{{ value_json.t / 10 }}"))
    assert not farm.hear("shed/state", {"t": 21})
    assert "[sensors.shed]" in farm.reasons


def test_a_description_is_followed_once_and_can_be_withdrawn(farm):
    first, again = farm.decode(CONFIG, describe()), farm.decode(CONFIG, describe())
    assert (first.subscribe, first.keep) == (["shed/state"], True)
    assert (again.subscribe, again.keep) == ((), False)
    assert "shed/state" in farm.decoder.topics
    assert farm.decode(CONFIG, "").keep
    assert not farm.hear("shed/state", {"t": 21})


def test_a_description_cannot_subscribe_to_everything(farm):
    assert not farm.decode(CONFIG, describe(topic="#")).subscribe
    assert "not a state topic" in farm.reasons


def test_a_whole_device(farm):
    components = {
        "t": {"p": "sensor", "dev_cla": "temperature", "unit_of_meas": "°F", "val_tpl": "{{value_json.t}}"},
        "h": {"p": "sensor", "dev_cla": "humidity", "unit_of_meas": "%", "val_tpl": "{{value_json.h}}"},
        "pump": {"p": "switch"},
    }
    farm.hear("farm/kiln", {"rain": 0})
    farm.decode(
        "homeassistant/device/k/config", {"dev": {"ids": ["k"]}, "stat_t": "farm/kiln", "cmps": components}
    )
    assert farm.hear("farm/kiln", {"t": 50, "h": 60}) == {"k air_temperature": 10, "k relative_humidity": 60}


def test_a_known_family_keeps_its_own_names(farm):
    assert not farm.decode(CONFIG, describe(topic="zigbee2mqtt/a")).subscribe
    assert farm.hear("zigbee2mqtt/a", {"temperature": 9}) == {"a air_temperature": 9}


def test_esphome_takes_its_unit_from_discovery(farm):
    topic = "tunnel/sensor/temperature/state"
    assert farm.hear(topic, "10") == {"tunnel air_temperature": 10}
    farm.decode(CONFIG, describe(unit="°F", topic=topic, template=None))
    assert farm.hear(topic, "50") == {"tunnel air_temperature": 10}


def test_a_raw_voltage_is_not_read_by_its_name(farm):
    topic = "tunnel/sensor/soil_moisture/state"
    farm.decode(CONFIG, describe("Soil moisture", "voltage", "V", topic, None))
    assert not farm.hear(topic, "1.9")


@pytest.mark.parametrize("order", list(permutations(["north_temp", "temperature_2"])))
def test_two_thermometers_on_a_node_are_not_mixed(farm, order):
    for label in order:
        farm.hear(f"n/sensor/{label}/state", "1")
    assert farm.hear("n/sensor/north_temp/state", "1") == {"n air_temperature": 1}
    assert farm.hear("n/sensor/temperature_2/state", "2") == {"n/temperature_2 air_temperature": 2}


def test_the_config_chooses_a_nodes_thermometer(listener):
    farm = listener('sensors.n.air_temperature = { path = "temperature_2", unit = "C" }')
    assert not farm.hear("n/sensor/temp/state", "1")
    assert farm.hear("n/sensor/temperature_2/state", "2") == {"n air_temperature": 2}


def test_a_streamed_state_waits_for_its_unit_and_is_steady(farm):
    entity = "homeassistant/sensor/garden_temperature"
    assert not farm.hear(f"{entity}/state", "50")
    assert farm.hear(f"{entity}/unit_of_measurement", '"\\u00b0F"') == {
        "garden_temperature air_temperature": 10
    }
    assert farm.last.states == [SensorState("garden_temperature", steady=True)]
    assert farm.hear(f"{entity}/state", "59") == {"garden_temperature air_temperature": 15}
    assert not farm.hear(f"{entity}/unit_of_measurement", '"\\u00b0F"')
    assert farm.decode(f"{entity}/state", "unavailable").states == [
        SensorState("garden_temperature", steady=False)
    ]


def test_a_stream_on_any_base_is_known_by_its_attributes(farm):
    farm.hear("house/sensor/a/last_updated", "2026-07-14T06:30:00+00:00")
    assert not farm.hear("house/sensor/yard_temperature/state", "50")
    assert farm.hear("house/sensor/yard_temperature/unit_of_measurement", '"°F"') == {
        "yard_temperature air_temperature": 10
    }
