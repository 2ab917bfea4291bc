"""Zigbee2MQTT, Tasmota, rtl_433, Ecowitt, WeeWX, OpenMQTTGateway, SenML and line protocol."""

import pytest

from farm.clock import HOUR, MINUTE
from farm.readings import SensorState

READ = [
    (
        "zigbee2mqtt/a",
        {"soil_moisture": 30, "humidity": 70, "temperature": 20},
        {"a soil_moisture": 0.3, "a relative_humidity": 70, "a air_temperature": 20},
    ),
    (
        "zigbee2mqtt/a",
        {"soil_moisture": 30, "humidity": 30, "temperature": 20},
        {"a soil_moisture": 0.3, "a soil_temperature": 20},
    ),
    ("zigbee2mqtt/a", {"voltage": 2900, "battery": None}, {"a battery": 2.9}),
    ("z2m/a", {"temperature": 5, "linkquality": 9}, {"a air_temperature": 5}),
    (
        "tele/t/SENSOR",
        {"Flora-6a": {"Temperature": 50, "Humidity": 31}, "TempUnit": "F"},
        {"t/Flora-6a air_temperature": 10, "t/Flora-6a soil_moisture": 0.31},
    ),
    (
        "t/tele/SENSOR",
        {"ZbReceived": {"0x1A": {"Humidity": 61, "BatteryVoltage": 3, "BatteryPercentage": 90}}},
        {"t/0x1A relative_humidity": 61, "t/0x1A battery": 90},
    ),
    (
        "tele/t/SENSOR",
        {
            "DS18B20_1": {"Id": "1", "Temperature": 185},
            "DS18B20_2": {"Id": "2", "Temperature": 32},
            "TempUnit": "F",
        },
        {"t/2 air_temperature": 0},
    ),
    (
        "rtl_433/h/events",
        {"model": "M", "id": 1, "channel": 2, "wind_avg_km_h": 9, "rain_in": 1},
        {"M/2/1 wind_speed": 2.5, "M/2/1 rain_total": 25.4},
    ),
    (
        "rtl_433/h/events",
        {"model": "M", "id": 1, "temperature_F": 50, "moisture": 20},
        {"M/1 soil_temperature": 10, "M/1 soil_moisture": 0.2},
    ),
    ("rtl_433/h/devices/M/sub/A/1/humidity", "55", {"M/A/1 relative_humidity": 55}),
    (
        "ecowitt/e",
        "PASSKEY=x&dateutc=now&dailyrainin=1&totalrainin=2&yrain_piezo=3&tf_ch2=50&tempf=",
        {"e rain_total": 50.8, "e/soil2 soil_temperature": 10},
    ),
    ("ecowitt/e", "yearlyrainin=0.000&drain_piezo=0.1&yrain_piezo=1", {"e rain_total": 25.4}),
    ("garden/e", "PASSKEY=x&tempf=50", {"e air_temperature": 10}),
    (
        "garden/e",
        {"baromrel": 29.9, "temp": 50, "temp2": 59},
        {"e air_temperature": 10, "e/ch2 air_temperature": 15},
    ),
    (
        "weather/loop",
        {"usUnits": "17.0", "rain": "0.2", "windSpeed": "3", "soilTemp1_F": "50", "outTemp": "None"},
        {"weather rain": 0.2, "weather wind_speed": 3, "weather soil_temperature": 10},
    ),
    ("weather/outTemp_F", "50.0", {"weather air_temperature": 10}),
    ("home/g/BTtoMQTT/AB", {"tempf": 50, "volt": 2.9}, {"AB air_temperature": 10, "AB battery": 2.9}),
    (
        "senml/x",
        [{"bn": "urn:dev:ow:10e2:", "n": "t", "u": "K", "bv": 273.15, "v": 10}],
        {"urn:dev:ow:10e2 air_temperature": 10},
    ),
    (
        "senml/x",
        [{"n": "p/soil_temp", "u": "Cel", "v": 9}, {"n": "p/humidity", "u": "/", "v": 0.8}],
        {"p soil_temperature": 9, "p relative_humidity": 80},
    ),
    ("senml/x", [{"bn": "urn:dev:ow:10e2", "u": "%RH", "v": 20}], {"urn:dev:ow:10e2 relative_humidity": 20}),
    (
        "senml/x",
        [{"n": "cpu", "u": "Cel", "v": 50}, {"n": "wind_speed", "u": "m/s", "v": 2}],
        {"x wind_speed": 2},
    ),
    (
        "sensors/x",
        '# c\nsoil,sensor=bed\\ 1\\,a temperature=9,s="a=1 \\" b",moisture=31i\r\nair rain=0.2\n',
        {"bed 1,a soil_temperature": 9, "bed 1,a soil_moisture": 0.31, "x rain": 0.2},
    ),
    ("sensors/x", "w,sensor=a cputemp=55,temperature=20", {"a air_temperature": 20}),
    ("sensors/x", "temperature,device=d,unit=F value=50 1784010480", {"d air_temperature": 10}),
    ("zigbee2mqtt/a", {"moisture": 30, "temperature": 9}, {"a soil_moisture": 0.3, "a soil_temperature": 9}),
    ("zigbee2mqtt/a", {"wind_speed": 3, "precipitation": 12}, {"a wind_speed": 3, "a rain_total": 12}),
    (
        "tele/t/SENSOR",
        {"TX23": {"Speed": {"Act": 18, "Avg": 9}}, "SpeedUnit": "km/h"},
        {"t/TX23 wind_speed": 2.5},
    ),
    ("stat/t/STATUS10", {"StatusSNS": {"SHT": {"Humidity": 80}}}, {"t/SHT relative_humidity": 80}),
    (
        "rtl_433/h/events",
        {"model": "Fineoffset-WN34", "id": 1, "temperature_C": 9},
        {"Fineoffset-WN34/1 soil_temperature": 9},
    ),
    (
        "ecowitt/e",
        "soil_ec_hum1=33&soil_ec_temp1=50&soilhum2=20",
        {"e/soil1 soil_moisture": 0.33, "e/soil1 soil_temperature": 10, "e/soil2 soil_moisture": 0.2},
    ),
    ("n/sensor/bodenfeuchte/state", "30", {"n soil_moisture": 0.3}),
    ("n/sensor/temperatura_del_suelo/state", "9", {"n soil_temperature": 9}),
    ("farm/x", {"air_temperature": "50 °F"}, {"x air_temperature": 10}),
    ("farm/x", "m temp_f=50", {"x air_temperature": 10}),
]


@pytest.mark.parametrize(("topic", "payload", "expected"), READ)
def test_read(farm, topic, payload, expected):
    assert farm.hear(topic, payload) == expected


@pytest.mark.parametrize(
    ("topic", "payload"),
    [
        ("zigbee2mqtt/plug", {"power": 3, "voltage": 230, "temperature": 41}),
        ("zigbee2mqtt/lamp", {"state": "ON"}),
        ("zigbee2mqtt/a/set/temperature", "20"),
        ("zigbee2mqtt/a/availability", "online"),
        ("zigbee2mqtt/bridge/devices", "[" + "0," * 500_000 + "0]"),
        ("tele/t/STATE", {"Time": "1970-01-01T00:00:00", "Vcc": 3.1}),
        ("rtl_433/h/events", {"model": "Ford", "type": "TPMS", "id": "a", "temperature_C": 30}),
        ("rtl_433/h/devices/M/1/time", "2026-07-14 12:00:00"),
        ("rtl_433/h/availability", "online"),
        ("weather/inTemp_C", "20"),
        ("home/g/BTtoMQTT/AB", {"type": "BBQ", "tempc": 60}),
        ("farm/node/status", "online"),
        ("node/sensor/soil_moisture_voltage/state", "1.8"),
        ("node/sensor/uptime/state", "1234"),
        ("telegraf/pi", "cpu,host=pi usage_idle=93.1,temp=51"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_message_without_readings_is_no_fault(farm, topic, payload):
    assert not farm.hear(topic, payload)
    assert not farm.reasons


def test_an_event_is_not_counted_again_from_its_single_topics(farm):
    assert farm.hear("rtl_433/h/events", {"model": "M", "id": 1, "humidity": 50})
    assert not farm.hear("rtl_433/h/devices/M/1/humidity", "50")
    assert farm.hear("rtl_433/h/devices/M/2/humidity", "50")
    farm.received += 2 * HOUR
    assert farm.hear("rtl_433/h/devices/M/1/humidity", "50")


def test_weewx_rain_is_counted_once(farm):
    assert farm.hear("weather/loop", {"dateTime": "1784010290", "rain_mm": "0.2"}) == {"weather rain": 0.2}
    assert not farm.hear("weather/rain_mm", "0.2")
    assert not farm.hear("weather/loop", {"dateTime": "1784010300", "interval_minute": "5", "rain_mm": "0.2"})
    assert farm.hear("weather/loop", {"dateTime": "1784010600", "interval_minute": "5", "rain_mm": "0.4"})


def test_a_gauge_that_may_be_set_to_inches_is_asked_about(farm):
    assert not farm.hear("tele/t/SENSOR", {"RG-15": {"Event": 1, "Total": 26}})
    assert 'rain_total = { path = "Total"' in farm.reasons


def test_a_devices_rain_fell_before_its_time(farm):
    states = farm.decode("weather/loop", {"dateTime": "1784008800", "rain_mm": "0.2"}).states
    assert states == [SensorState("weather", closing=True)]


def test_the_zigbee_cache_does_not_revive_a_dead_sensor(farm):
    farm.hear("zigbee2mqtt/dead", {"temperature": 20})
    farm.hear("zigbee2mqtt/bridge/state", {"state": "online"})
    assert not farm.hear("zigbee2mqtt/dead", {"temperature": 20})
    assert farm.hear("zigbee2mqtt/live", {"temperature": 20})
    farm.received += MINUTE
    assert farm.hear("zigbee2mqtt/live", {"temperature": 20})


def test_the_station_key_is_never_repeated(farm):
    farm.decode("ecowitt/e", "PASSKEY=SECRET&dateutc=x&tempf=hot")
    assert farm.reasons
    assert "SECRET" not in farm.reasons


@pytest.mark.parametrize(
    ("topic", "payload", "state"),
    [
        ("zigbee2mqtt/a", {"temperature": 1, "battery_low": True}, SensorState("a", True)),
        ("zigbee2mqtt/a", {"temperature": 1, "battery_state": "middle"}, SensorState("a", False)),
        ("rtl_433/h/events", {"model": "M", "id": 1, "battery_ok": 0}, SensorState("M/1", True)),
        ("rtl_433/h/devices/M/1/battery_ok", "0.78", SensorState("M/1", False)),
        ("ecowitt/e", "temp3f=50&batt3=1", SensorState("e/ch3", True)),
        ("ecowitt/e", "stationtype=AMBWeatherV4&batt3=1", SensorState("e/ch3", False)),
        ("ecowitt/e", "soilbatt1=1.1", SensorState("e/soil1", True)),
        ("ecowitt2mqtt/e", {"wh65batt": "OFF"}, SensorState("e", False)),
    ],
)
def test_low_battery(farm, topic, payload, state):
    assert farm.decode(topic, payload).states == [state]


def tasmota_time(farm, time):
    (reading,) = farm.decode(
        "tele/t/SENSOR", {"Time": f"2026-07-14T{time}", "SHT": {"Humidity": 80}}
    ).readings
    return reading.time and (farm.received - reading.time) / MINUTE


def test_a_backlog_keeps_its_times(farm):
    ages = [tasmota_time(farm, time) for time in ("07:30", "08:00", "08:05", "11:00")]
    assert ages == [270, 240, 235, 60]


def test_a_clock_that_stays_behind_gives_way_to_arrival(farm):
    ages = []
    for minutes, time in [(0, "07:30"), (5, "07:35"), (0, "07:35"), (10, "07:45"), (5, "12:20")]:
        farm.received += minutes * MINUTE
        ages.append(tasmota_time(farm, time))
    assert ages == [270, None, None, None, 0]


def test_an_esphome_node_may_be_called_weather(farm):
    assert farm.hear("weather/sensor/air_humidity/state", "84") == {"weather relative_humidity": 84}
