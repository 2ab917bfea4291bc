# ruff: noqa: E501  (one sample a line)
import numpy as np
import pytest

from farm.errors import BadInput
from farm.quantities import Quantity
from farm.site import parse_zone
from sensors.loggers.weather import read_weather

T, RH, RAIN, WIND, SUN = "air_temperature", "relative_humidity", "rain", "wind_speed", "solar_radiation"

# The zone to give, the first row's time, the number of temperatures, and the first value of all that is taken.
FILES = {
    "campbell-toa5-kansas.dat": (
        "UTC-6", "2021-09-22T18:00:00Z", 720, {T: 22.3, RH: 41.3, RAIN: 0, WIND: 1.93, SUN: 795, "battery": 13.52}
    ),
    "campbell-toa5-pasoh.dat": (
        "UTC+8", "2016-02-26T01:25:00Z", 1152, {T: 26.27, RH: 74.7, RAIN: 0, SUN: 404.6, "battery": 12.33}
    ),
    "hobo-us.csv": (None, "2016-06-21T16:50:13Z", 958, {T: 26.256, RH: 52.572}),
    "davis-downld02.txt": ("UTC-3", "2014-09-04T03:10:00Z", 281, {T: 12.4, RH: 91, RAIN: 0, WIND: 0, SUN: 0}),
    "ecowitt-202501A.CSV": (
        "Europe/Vienna", "2024-12-31T23:00:00Z", 4, {T: 14, RH: 99, WIND: 0, SUN: 0, "rain_total": 131.4}
    ),
    "weewx.sdb": (None, "2015-07-05T22:35:00Z", 1152, {T: 25.364, RH: 65.556, RAIN: 0, WIND: 0.358}),
    "thingspeak-named-feeds.csv": (None, "2025-06-23T09:20:29Z", 762, {T: 31, RH: 70}),
    "inmet-aracaju.CSV": (None, "2017-01-01T00:00:00Z", 1416, {T: 26.9, RH: 63, RAIN: 0, WIND: 0, SUN: 16.194}),
    "kma-seoul.csv": ("Asia/Seoul", "2012-12-31T16:00:00Z", 1416, {T: -8.5, RH: 57, RAIN: 0, WIND: 4, SUN: 0}),
    "ots-las-cruces.csv": (
        "UTC-6", "2020-03-01T05:45:00Z", 1344, {T: 17.86, RH: 64.81, RAIN: 0, SUN: 0, "leaf_wetness": 0}
    ),
    "greenhouse-soil.csv": (
        "Europe/Rome", "2021-08-18T09:45:00Z", 2880, {"soil_temperature": 24.291, "soil_moisture": 0.256}
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", FILES)
def test_what_is_taken(data, read, name):
    zone, time, count, first = FILES[name]
    found = read(data / "logger-files" / name, zone)
    assert {quantity: rows[0][1] for quantity, rows in found.items()} == first
    temperatures = found[next(iter(first))]
    assert (temperatures[0][0], len(temperatures)) == (time, count)
    if zone:
        with pytest.raises(BadInput, match="--timezone"):
            read(data / "logger-files" / name, None)


@pytest.mark.parametrize(
    ("name", "column", "first"),
    [
        ("thingspeak-fields-feeds.csv", "field1=air_temperature", ("2026-01-21T11:06:39Z", 22.9)),
        ("home-assistant-history.csv", "washing_machine_power=battery:V", ("2025-09-17T16:00:00Z", 0.321)),
        ("influxdb-annotated.csv", "AvgPF=battery:V", ("2023-06-21T07:28:00Z", 1)),
    ],
)
def test_unknown_names_need_the_option(data, read, name, column, first):
    with pytest.raises(BadInput, match="--column NAME=QUANTITY"):
        read(data / "logger-files" / name, None)
    assert [rows[0] for rows in read(data / "logger-files" / name, None, [column]).values()] == [first]


def test_davis_wind_is_known_by_its_grain(data, values):
    assert values(data / "logger-files/davis-downld02.txt")[WIND][1] == 0.444  # 1.6 km/h


@pytest.mark.parametrize(
    ("raw", "zone", "tidy"),
    [("inmet-aracaju.CSV", "UTC", "br-aracaju"), ("kma-seoul.csv", "Asia/Seoul", "kr-seoul")],
)
def test_a_raw_file_gives_the_weather_of_its_tidy_copy(data, raw, zone, tidy):
    weather = read_weather(data / "logger-files" / raw, parse_zone(zone))
    expected = read_weather(data / "weather" / f"{tidy}.csv.gz").during(weather.hours)
    for quantity in (Quantity.AIR_TEMPERATURE, Quantity.RELATIVE_HUMIDITY):
        known = ~np.isnan(expected[quantity])
        assert known.sum() > 1000
        assert (weather[quantity][known] == expected[quantity][known]).all()
