"""Quality checks and hourly series, as a field's models get them."""

from datetime import timedelta

import numpy as np
import pytest

from farm.clock import HOUR, MINUTE, start_of_hour
from farm.quantities import Quantity
from farm.readings import Doubt, SensorState, make_series
from sensors.loggers.weather import read_weather
from store.database import scratch_store
from store.faults import MANY_SERIES, faults, review_faults
from store.readings import add_series, read
from store.sensors import list_sensors, save_states
from store.weather import field_weather

AIR, HUMIDITY = Quantity.AIR_TEMPERATURE, Quantity.RELATIVE_HUMIDITY
FIRST_HOUR = 490_000
nan = np.nan


def store(db, quantity, values, minutes=60, sensor="a"):
    """`minutes` is the step, or each reading's own minute."""
    minutes = np.arange(len(values)) * minutes if isinstance(minutes, int) else np.array(minutes)
    values = np.array(values, float)
    series = make_series(FIRST_HOUR * HOUR + minutes * MINUTE, values)
    add_series(db, sensor, quantity, series[~np.isnan(values)])


def doubts(db, quantity):
    return {index: Doubt(d) for index, d in enumerate(read(db, "a", quantity, 0, 2**62)["doubt"]) if d}


def hourly(db, quantity, count, sensors="a"):
    return field_weather(db, sensors, range(FIRST_HOUR, FIRST_HOUR + count))[quantity][0]


def days(count):
    return (15 + 5 * np.sin(np.arange(count * 24) * np.pi / 12)).round(1)


@pytest.mark.parametrize(
    ("values", "minutes", "expected"),
    [
        ([20, 20.1, 45, 20.2, 20.3], 5, {2: Doubt.SPIKE}),
        ([20, 20.1, 0, 0, 20.2, 20.3], 5, {2: Doubt.SPIKE, 3: Doubt.SPIKE}),
        ([20, 21, 22, 48, 24, 25, 25], 60, {3: Doubt.SPIKE}),
        ([20, 20.1, 99, 20.2], 5, {2: Doubt.OUT_OF_RANGE}),
        ([30, 30.1, 30, 18, 18.1, 18], 5, {}),  # a storm's outflow lasts
        ([0.4, 0.2, 0, 0, 0, -0.1, 0.1], 5, {}),
        ([20, 20.1, 27, 20.2, 20.3], 60, {}),  # an hour of sun between showers
        ([10, 30, 12, 25, 18, 31, 11], 5, {}),  # where all is unrest, nothing stands out
    ],
)
def test_spikes(db, values, minutes, expected):
    store(db, AIR, values, minutes)
    assert doubts(db, AIR) == expected


def test_an_hour_is_weighted_by_time_not_by_readings(db):
    store(db, HUMIDITY, [80, 100, 100, 100, 100], [0, 45, 46, 47, 48])
    assert hourly(db, HUMIDITY, 2).tolist() == pytest.approx([85, nan], nan_ok=True)


def test_a_steady_value_at_a_threshold_stays_on_it(db):
    store(db, HUMIDITY, [90.1] * 9, 7)
    assert hourly(db, HUMIDITY, 1).tolist() == [90.1]


def test_a_sensor_that_reports_only_changes_holds_its_value_for_a_day(db):
    store(db, Quantity.LEAF_WETNESS, [0, 100], [0, 165])
    save_states(db, [SensorState("a", steady=True)])
    np.testing.assert_allclose(hourly(db, Quantity.LEAF_WETNESS, 28), [0, 0, 25, *[100] * 24, nan])


def test_a_dry_week_is_not_silence_while_the_gauges_bridge_is_heard(db):
    store(db, Quantity.RAIN_TOTAL, [30, 32], [0, 60])
    store(db, AIR, days(7), sensor="b")
    store(db, HUMIDITY, [70], sensor="c")
    save_states(db, [SensorState(name, steady=True) for name in "abc"])
    np.testing.assert_equal(hourly(db, Quantity.RAIN, 8 * 24 + 1), [0, 2, *[0] * (8 * 24 - 2), nan])
    for day, expected in {7: [False, False, True], 9: [True] * 3}.items():
        assert [each.silent(start_of_hour(FIRST_HOUR + day * 24)) for each in list_sensors(db)] == expected


def test_a_probe_that_sends_only_impossible_values_is_at_fault(db):
    store(db, AIR, [20, 21, *[-127] * 6])
    assert faults(db, [], start_of_hour(FIRST_HOUR + 2)) == {}
    assert faults(db, [], start_of_hour(FIRST_HOUR + 7)) == {"a": {AIR: Doubt.OUT_OF_RANGE}}


@pytest.mark.parametrize(
    ("counts", "rain"),
    [
        ([500, 500, 502, 502.5], [0, 0, 2, 0.5]),  # the first count is only a baseline
        ([12, 14, 0.2, 0.6, 0.6], [0, 2, 0.2, 0.4, 0]),  # a reset at midnight
        ([500, 501, 0, 501, 502], [0, 1, 0, 0, 1]),  # one corrupt packet
        ([12, 12, 0, 0, 12, 13], [0, 0, 0, 0, 0, 1]),
        ([5, 5, 90, 5, 6], [0, 0, 0, 0, 1]),
        ([5, 5, 4000, 4001], [0, 0, 0, 1]),  # another gauge
        ([5, 5, 4.9, 4.9], [0] * 4),  # a small fall is no reset
        ([900, 901, 300, 301], [0, 1, 0, 1]),
        ([5, nan, nan, nan, nan, 35, 36], [0, nan, nan, nan, nan, 0, 1]),  # it rained, but when?
        ([5, nan, nan, nan, nan, 5], [0] * 6),
    ],
)
def test_rain_from_a_counter(db, counts, rain):
    store(db, Quantity.RAIN_TOTAL, counts, np.arange(len(counts)) * 60 + 50)
    np.testing.assert_allclose(hourly(db, Quantity.RAIN, len(rain)), rain)


def test_a_dry_hour_is_known_though_the_report_that_closes_it_is_late(db):
    store(db, Quantity.RAIN, [0, 0, 0, 2], np.array([1, 21, 41, 63]))
    save_states(db, [SensorState("a", closing=True)])
    np.testing.assert_allclose(hourly(db, Quantity.RAIN, 2), [0, 2])


def test_rain_within_an_hour_adds_up(db):
    store(db, Quantity.RAIN_TOTAL, [7, 7.2, 7.6, 8, 8, 9], 20)
    store(db, Quantity.RAIN, [0.2, 0.4, 0, 0, 1, 0], 20, sensor="b")
    np.testing.assert_allclose(hourly(db, Quantity.RAIN, 2), [1, 1])  # what it shows on the hour fell before
    np.testing.assert_allclose(hourly(db, Quantity.RAIN, 2, "b"), [0.6, 1])


def test_a_stuck_thermometer_is_doubted_and_replaced(db):
    store(db, AIR, [*days(1), *[17.3] * 48])
    store(db, AIR, days(3), sensor="b")
    assert doubts(db, AIR) == dict.fromkeys(range(48, 72), Doubt.STUCK)
    assert faults(db, [], start_of_hour(FIRST_HOUR + 72)) == {"a": {AIR: Doubt.STUCK}}
    assert np.isnan(hourly(db, AIR, 72)[48:]).all()
    assert hourly(db, AIR, 72, "ab")[48:].tolist() == days(3)[48:].tolist()


@pytest.mark.parametrize(("hours", "doubted"), [(16, 0), (48, 0), (60, 12)])
def test_saturated_air_is_doubted_only_after_two_days(db, hours, doubted):
    store(db, HUMIDITY, [95, *np.resize([99, 100, 99.5], hours), 95])
    assert list(doubts(db, HUMIDITY).values()) == [Doubt.PINNED] * doubted


def test_a_drifting_sensor_is_outvoted_even_while_a_good_one_is_away(db):
    truth = days(4)
    store(db, AIR, truth + np.linspace(0, 10, 96))
    store(db, AIR, truth, sensor="b")
    store(db, AIR, truth[:90], sensor="c")
    assert hourly(db, AIR, 96, "abc").tolist() == truth.tolist()
    now = start_of_hour(FIRST_HOUR + 95)
    assert faults(db, ["abc"], now) == {"a": {AIR: Doubt.DRIFTED}}


def test_real_weather_is_hardly_ever_doubted(data):
    files = sorted((data / "weather").glob("*.csv.gz"))
    assert files
    for path in files:
        db, weather = scratch_store(), read_weather(path)
        times, doubted = np.array(weather.hours) * HOUR, set()
        for quantity, (values,) in weather.series.items():
            add_series(db, "a", quantity, make_series(times, values)[~np.isnan(values)])
            series = read(db, "a", quantity, 0, 2**62)
            doubted.update(series["time"][series["doubt"] > 0].tolist())
        assert len(doubted) < 0.001 * np.isfinite(weather[AIR]).sum(), path.name


@pytest.mark.parametrize("others", [1, MANY_SERIES])
def test_only_a_large_farm_shows_the_last_review_of_its_faults_and_not_for_long(db, others):
    for number in range(others):
        store(db, Quantity.SOIL_MOISTURE, [0.3], sensor=f"soil{number}")
    store(db, Quantity.SOIL_MOISTURE, [9])
    now, failed = start_of_hour(FIRST_HOUR), {"a": {Quantity.SOIL_MOISTURE: Doubt.OUT_OF_RANGE}}
    assert review_faults(db, [], now) == failed
    store(db, Quantity.SOIL_MOISTURE, [0.3], minutes=[1])
    assert faults(db, [], now + timedelta(minutes=2)) == (failed if others > 1 else {})
    assert faults(db, [], now + timedelta(minutes=11)) == {}
