import numpy as np
import pytest

from alerts.ledger import Ledger
from alerts.post import post
from alerts.rules import check_forecast, check_readings, drop_lapsed
from alerts.summary import summary
from alerts.wording import Words
from farm.clock import hour_of, to_micros
from farm.quantities import Quantity
from farm.readings import make_series
from farm.weather import Weather
from store.episodes import episodes
from store.outbox import recent_messages
from store.readings import add_series
from tests.alerts.timeline import DAY, HOUR, NOON, NORTH, OWNER, START, configure, texts

AIR = Quantity.AIR_TEMPERATURE


def feed(db, config, values, start=START, quantity=AIR, late=0 * HOUR):
    """A reading every half hour. Returns the half hours at which a text was queued."""
    for number, value in enumerate(values):
        time = start + number * HOUR / 2
        add_series(db, "air", quantity, make_series(np.array([to_micros(time)]), np.array([value], float)))
        check_readings(db, config, time + late)
        post(db, config, time + late)
    return [(message.created - start) / HOUR * 2 for message in recent_messages(db)]


def test_frost_goes_at_night_once_and_again_only_after_a_real_thaw(db, tmp_path):
    config = configure(tmp_path, NORTH + OWNER + "[rules.frost]")
    assert feed(db, config, [3, 2, 0.5, 1.5, 0.4, 2.5, 0.9, 2, 3.5, 2, -1]) == [2, 10]
    assert texts(db)[0][1] == "North rice: frost since Mon 01:00 (0.5C). Cover or water the crop now."


@pytest.mark.parametrize(
    ("later", "left"),
    [("[rules.frost]", ["rule:frost"]), ("[rules.heat]", []), ("planted = 2025-01-01\n[rules.frost]", [])],
)
def test_an_episode_ends_with_its_rule_or_its_season(db, tmp_path, later, left):
    feed(db, configure(tmp_path, NORTH + OWNER + "[rules.frost]"), [0])
    drop_lapsed(Ledger(db, configure(tmp_path, OWNER + NORTH + later), "north", NOON))
    assert list(episodes(db, "north")) == left


def test_a_backfilled_frost_is_not_told(db, tmp_path):
    assert feed(db, configure(tmp_path, NORTH + OWNER + "[rules.frost]"), [0, -1], late=DAY) == []


def test_a_rule_must_hold_for_its_duration(db, tmp_path):
    config = configure(tmp_path, NORTH + OWNER + '[rules.dry_soil]\nbelow = 0.2\nfor = "1h"')
    assert feed(db, config, [0.19, 0.19, 0.21, 0.19, 0.18, 0.17], NOON, Quantity.SOIL_MOISTURE) == [5]
    assert "dry soil since Mon 13:30 (17%)" in texts(db)[0][1]


def test_a_heat_wave_is_one_text(db, tmp_path):
    day = [30, 33, 36, 37, 36.5, 33, 30, *(27 + n % 2 for n in range(41))]
    assert feed(db, configure(tmp_path, NORTH + OWNER + "[rules.heat]"), day * 2, NOON) == [4]


def test_a_rule_that_is_not_urgent_waits_for_morning_even_if_it_has_ended(db, tmp_path):
    config = configure(tmp_path, NORTH + OWNER + '[rules.muggy]\nquantity = "air temperature"\nabove = 25')
    assert feed(db, config, [26, 24, 22, 21, 20], START + 4 * HOUR) == [4]


@pytest.mark.parametrize(("cold_members", "count"), [(3, 0), (7, 1)])
def test_forecast_frost(db, tmp_path, cold_members, count):
    config = configure(tmp_path, NORTH + OWNER + "[rules.frost]")
    values = np.full((10, 72), 8.0)
    values[:cold_members, 15:18] = -2
    for now in (NOON, NOON + HOUR):
        ahead = Weather(range(hour_of(NOON), hour_of(NOON) + 72), {AIR: values})
        check_forecast(Ledger(db, config, "north", now), ahead)
        post(db, config, now)
    expected = "North rice: frost likely from Tue 03:00 (-2C). Cover or water the crop now."
    assert texts(db) == [(0, expected)] * count
    assert (summary(db, Words(config, "en", now), ["north"]) == ["North rice: frost likely."]) == count


@pytest.mark.parametrize(("gap", "count"), [(3 * HOUR, 1), (DAY, 2)])
def test_the_next_frost_is_told_though_the_thaw_was_not_heard(db, tmp_path, gap, count):
    config = configure(tmp_path, NORTH + OWNER + "[rules.frost]")
    feed(db, config, [0.5, 0.2])
    assert len(feed(db, config, [0.4, 0.1], START + gap)) == count


@pytest.mark.parametrize(
    ("values", "told"),
    [
        ([14, 13.5, 0, 13, 12.5], []),
        ([14, 13.5, 0, -20, 13], []),
        ([14, 13.5, 0, -0.5], [3]),  # it was true after all
        ([9, 7, 0.5], [2]),  # a fast fall is no glitch
        ([0.5, 0.2, 25, 0.1, -0.3], [0]),  # nor does a glitch end a frost
    ],
)
def test_a_lone_glitch_brings_no_text(db, tmp_path, values, told):
    assert feed(db, configure(tmp_path, NORTH + OWNER + "[rules.frost]"), values) == told
