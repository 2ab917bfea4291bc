import threading
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from farm.clock import DAY, HOUR, MINUTE, SECOND, start_of_hour
from farm.quantities import Quantity
from farm.readings import Doubt, Reading, SensorState, make_series
from store import blocks, log
from store.codec import decode, encode
from store.database import open_store, scratch_store
from store.log import newest_batch
from store.readings import add_series, read, remove
from store.sensors import list_sensors, save_states
from store.series import list_series
from store.snapshot import snapshot
from store.weather import field_weather
from store.writer import LogWriter

AIR = Quantity.AIR_TEMPERATURE
FIRST_HOUR = 490_000
START = FIRST_HOUR * HOUR


def hear(db, readings, quantity=AIR, sensor="air"):
    with db:
        messages = [([Reading(sensor, quantity, value, time)], 0) for time, value in readings]
        LogWriter(db, lambda _: False).write(messages, [])


def series_of(readings):
    times, values = zip(*readings, strict=True)
    return make_series(np.array(times), np.array(values, float))


def everything(db, quantity=AIR):
    return read(db, "air", quantity, 0, 2**62).tolist()


@given(
    st.dictionaries(
        st.integers(0, 2**60),
        st.floats(allow_nan=False) | st.decimals(-999, 999, places=2).map(float) | st.integers(0, 100),
        min_size=1,
    )
)
def test_a_block_gives_back_every_value_unchanged(readings):
    series = series_of(sorted(readings.items()))
    series["doubt"] = np.arange(len(series)) % 9
    assert decode(encode(series)).tolist() == series.tolist()


def test_the_first_reading_of_an_instant_wins_wherever_it_is(db):
    hear(db, [(START, 20.0), (START, 21.0)])
    assert add_series(db, "air", AIR, series_of([(START, 22), (START + HOUR, 23)])) == 1
    hear(db, [(START + HOUR, 24.0)])
    assert everything(db) == [(START, 20, 0), (START + HOUR, 23, 0)]
    log.pack(db)
    assert everything(db) == [(START, 20, 0), (START + HOUR, 23, 0)]


@pytest.mark.parametrize("quantity", [AIR, Quantity.RAIN, Quantity.RAIN_TOTAL])
@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), step=st.sampled_from([MINUTE, 20 * MINUTE, 2 * HOUR]))
def test_any_order_repetition_or_packing_gives_the_same_readings_and_hours(quantity, seed, step):
    random = np.random.default_rng(seed)
    times = START + np.unique(random.integers(0, 250, 200)) * step
    values = (10 + np.abs(random.normal(0, 0.1, len(times))).cumsum()).round(2)
    values[random.integers(0, len(times), 8)] = random.choice([0, 55, 900], 8)
    readings = list(zip(times.tolist(), values.tolist(), strict=True))
    orderly, jumbled = scratch_store(), scratch_store()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_READINGS", 16)
        add_series(orderly, "air", quantity, series_of(readings))
        runs = [*np.array_split(np.arange(len(readings)), 12), random.integers(0, len(readings), 30)]
        for run in random.permutation(len(runs)):
            part = [readings[index] for index in random.permutation(runs[run])]
            if random.random() < 0.3 or any(value == 900 for _, value in part):  # the decoder marks those
                add_series(jumbled, "air", quantity, series_of(part))
            else:
                hear(jumbled, part, quantity)
            if random.random() < 0.3:
                log.pack(jumbled)
    assert everything(jumbled, quantity) == everything(orderly, quantity)
    hours = range(FIRST_HOUR - 2, FIRST_HOUR + 250 * step // HOUR + 2)
    np.testing.assert_equal(*(field_weather(db, ["air"], hours).series for db in (orderly, jumbled)))


def test_packing_that_is_cut_short_loses_and_doubles_nothing(db):
    for number in range(60):
        hear(db, [(START, float(number))], sensor=f"s{number}")
    next(log.packing(db))
    for _ in range(2):
        assert [read(db, f"s{n}", AIR, 0, 2**62)["value"].tolist() for n in range(60)] == [
            [n] for n in range(60)
        ]
        log.pack(db)


def test_removing_a_spikes_neighbours_lifts_its_doubt(db):
    readings = [(START + n * MINUTE, value) for n, value in enumerate([20, 20.1, 50, 20.2, 20.1])]
    add_series(db, "air", AIR, series_of(readings))
    assert everything(db)[2] == (START + 2 * MINUTE, 50, Doubt.SPIKE)
    assert remove(db, "air", AIR, np.array([START, START + MINUTE, START + 7])) == 2
    assert [doubt for *_, doubt in everything(db)] == [0, 0, 0]


def test_the_batch_number_grows_only_with_news_and_outlasts_packing(db):
    hear(db, [(START, 20.0)])
    heard = newest_batch(db)
    log.pack(db)
    add_series(db, "air", AIR, series_of([(START, 20)]))
    assert newest_batch(db) == heard
    add_series(db, "air", AIR, series_of([(START + 1, 20)]))
    assert newest_batch(db) > heard


def test_a_walk_meets_each_reading_once_in_order(db, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_READINGS", 4)
    times = START + np.arange(400) * HOUR
    add_series(db, "air", AIR, make_series(times, np.arange(400) / 10))
    hear(db, [(time, 1.0) for time in times[::7].tolist()], Quantity.RAIN)
    with snapshot(db) as store:
        steps = list(store.walk(list_series(db), 0, 2**62))
    met = [pair for series, which in steps for pair in zip(series["time"], which, strict=True)]
    assert len(steps) > 1
    assert met == sorted([(time, 0) for time in times] + [(time, 1) for time in times[::7]])


@pytest.mark.parametrize(
    ("every", "steady", "patience_hours"), [(10 * SECOND, False, 2), (3 * HOUR, False, 9), (MINUTE, True, 26)]
)
def test_silence_is_judged_by_how_often_a_sensor_reports(db, every, steady, patience_hours):
    hear(db, [(START - n * every, 20.0) for n in range(5)])
    save_states(db, [SensorState("air", steady=steady), SensorState("air", battery_low=True)])
    (sensor,) = list_sensors(db)
    assert (sensor.last_heard, sensor.battery_low) == (start_of_hour(FIRST_HOUR), True)
    assert not sensor.silent(start_of_hour(FIRST_HOUR + patience_hours))
    assert sensor.silent(start_of_hour(FIRST_HOUR + patience_hours + 1))


def test_a_stray_reading_years_away_is_kept_too(db):
    hear(db, [(START, 20.0), (START - 3000 * DAY, 5.0)])
    log.pack(db)
    assert everything(db) == [(START - 3000 * DAY, 5, 0), (START, 20, 0)]


def test_turns_hand_out_every_item_once_and_end_by_the_clock(db, monkeypatch):
    monkeypatch.setattr("store.database.TURN_S", 60)
    assert [list(turn) for turn in db.turns("abc")] == [["a", "b", "c"]]
    monkeypatch.setattr("store.database.TURN_S", 0)
    assert [list(turn) for turn in db.turns("abc")] == [["a"], ["b"], ["c"]]
    assert not list(db.turns(""))


def test_a_writer_gets_in_between_the_transactions_of_a_long_job(db, tmp_path):
    other = threading.Thread(target=hear, args=(open_store(tmp_path / "state"), [(START, 20.0)]))
    for piece in range(300):
        with db:
            if not piece:
                other.start()
            time.sleep(0.01)
            if newest_batch(db):
                break
        db.give_way()
    else:
        pytest.fail("the other writer waited for the whole job")
    other.join()
