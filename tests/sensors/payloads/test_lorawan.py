import pytest

from farm.readings import Doubt, SensorState

TOPIC = "v3/app@ttn/devices/n/up"


def uplink(values=None, **more):
    inner = {"f_port": 2, "received_at": "2026-07-14T06:29:00Z", "decoded_payload": values, **more}
    return {"end_device_ids": {"device_id": "n"}, "uplink_message": inner}


def sensecap(*pairs, **more):
    return {"messages": [{"measurementId": id, "measurementValue": value} for id, value in pairs], **more}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"TempC_SHT31": "0.0", "Hum_SHT31": 101.5}, {"n air_temperature": 0, "n relative_humidity": 100}),
        ({"TempC_SHT": 9, "TempC_DS": 14.5}, {"n air_temperature": 9}),
        ({"water_SOIL1": 43, "water_SOIL2": 36}, {"n soil_moisture": 0.43, "n/soil2 soil_moisture": 0.36}),
        ({"water_SOIL": "0.00", "temp_SOIL": "0.00", "s_flag": 0}, {}),
        (
            {"water_SOIL": 21, "temp_SOIL": "0.00", "s_flag": 1},
            {"n soil_moisture": 0.21, "n soil_temperature": 0},
        ),
        ({"Temperature": 20, "temp_SOIL": 15}, {"n air_temperature": 20, "n soil_temperature": 15}),
        ({"temperature": -0.1, "moisture": 20}, {"n soil_temperature": -0.1, "n soil_moisture": 0.2}),
        ({"temperature": -0.3, "electricity_error": 2}, {}),
        ({"temperature": 4, "moisture_error": "out of range"}, {"n soil_temperature": 4}),
        ({"temperature": 9, "humidity": 30, "ec": 1}, {"n soil_temperature": 9, "n soil_moisture": 0.3}),
        ({"wind_speed": 3.1, "rainfall_total": 12.5}, {"n wind_speed": 3.1, "n rain_total": 12.5}),
        ({"history": [{"timestamp": 14, "temperature": 3}]}, {}),
        ({"water_SOIL": "23.4 %", "temp_SOIL": "9 °C"}, {"n soil_moisture": 0.234, "n soil_temperature": 9}),
        ({"TempC_SHT": -0.1, "Hum_SHT": 6553.5}, {}),
        ({"air_temperature": {"unit": "°F", "value": 50}}, {"n air_temperature": 10}),
        ({"temperature_1": 9, "soilMoisture": 30}, {"n soil_temperature": 9, "n soil_moisture": 0.3}),
        ({"ambient_temp_f": 50, "vdd": 3600}, {"n air_temperature": 10, "n battery": 3.6}),
        ({"TempC_DS": 14.5, "BatV": 3}, {"n battery": 3}),
        ({"battery": 80, "BatV": 3.6}, {"n battery": 80}),
        (sensecap((4097.0, 21), (4110, 30)), {"n air_temperature": 21, "n soil_moisture": 0.3}),
        (sensecap((4137, 12), (4139, 25)), {"n leaf_wetness": 12, "n/20cm soil_moisture": 0.25}),
        (sensecap((4097, 21), valid=False), {}),
        ({"messages": [[{"measurementId": "4101"}], [{"Battery(%)": 9}]]}, {"n battery": 9}),
    ],
)
def test_devices_read_alike_in_either_envelope(listener, values, expected):
    assert listener().hear(TOPIC, uplink(values)) == expected
    event = {"deviceInfo": {"devEui": "n"}, "fPort": 2, "object": values}
    assert listener().hear("application/1/device/n/event/up", event) == expected


def test_a_soil_probe_stays_one_when_it_sends_only_a_temperature(farm):
    farm.hear(TOPIC, uplink({"temperature": 18, "moisture": 30}))
    assert farm.hear(TOPIC, uplink({"temperature": 19})) == {"n soil_temperature": 19}


def test_a_failure_code_is_kept_as_a_doubtful_reading(farm):
    (reading,) = farm.decode(TOPIC, uplink({"temperature": -0.1, "moisture_error": 1})).readings
    assert reading.doubt is Doubt.SENTINEL


def test_the_lht65_is_read_past_its_normalizer(farm):
    normalized = [{"air": {"location": "indoor", "relativeHumidity": 90}}, {"air": {"temperature": 327.67}}]
    payload = uplink({"TempC_SHT": 0, "Hum_SHT": 90, "TempC_DS": 327.67}, normalized_payload=normalized)
    assert farm.hear(TOPIC, payload) == {"n air_temperature": 0, "n relative_humidity": 90}


def test_each_depth_is_a_sensor(farm):
    normalized = [{"soil": {"depth": depth, "moisture": depth}} for depth in (10, 30)]
    assert farm.hear(TOPIC, uplink(normalized_payload=normalized)) == {
        "n soil_moisture": 0.1,
        "n/30cm soil_moisture": 0.3,
    }


def test_the_outdoor_probe_keeps_the_nodes_name(farm):
    normalized = [{"air": {"location": place, "temperature": len(place)}} for place in ("indoor", "outdoor")]
    assert farm.hear(TOPIC, uplink(normalized_payload=normalized))["n air_temperature"] == 7


def test_the_config_places_a_spare_probe(listener):
    farm = listener('sensors.n.soil_temperature = { path = "TempC_DS", unit = "C" }')
    assert farm.hear(TOPIC, uplink({"TempC_SHT": 9, "TempC_DS": 14})) == {
        "n air_temperature": 9,
        "n soil_temperature": 14,
    }


def test_a_simulated_uplink_and_a_join_are_passed_over_quietly(farm):
    for topic, payload in [
        (TOPIC, uplink({"humidity": 50}) | {"simulated": True}),
        (TOPIC[:-2] + "join", {}),
    ]:
        assert not farm.hear(topic, payload)
        assert not farm.reasons


@pytest.mark.parametrize(
    ("values", "low"),
    [
        ({"battery": 3}, True),
        ({"battery": 60}, False),
        ({"battery": 3.6}, None),
        ({"BatV": 3.0}, False),
        ({"Bat": "2.5 V"}, True),
        ({"Bat_status": "Ultra Low"}, True),
        ({"BatV": 2.5, "Bat_status": 3}, True),
    ],
)
def test_low_battery(farm, values, low):
    assert farm.decode(TOPIC, uplink(values)).states[-1:] == ([] if low is None else [SensorState("n", low)])
