"""Where days begin and end, and what missing hours do to them."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from farm.clock import hour_of
from farm.quantities import Quantity
from farm.reasons import describe
from forecaster.diseases.catalogue import MODELS
from forecaster.diseases.engine import rate_weather
from forecaster.diseases.history import LocalDays
from forecaster.diseases.hours import Hours
from forecaster.diseases.settings import Wetness
from tests.forecaster.diseases.weathers import GREENWICH, cut, letters, on, put, rate, steady, values


@pytest.mark.parametrize(
    ("zone", "first_hour"),
    [
        ("Europe/Dublin", "2026-07-01T00"),  # its summer time is called standard
        ("Europe/London", "2026-07-01T00"),
        ("America/Chicago", "2026-07-01T06"),
        ("Australia/Sydney", "2026-06-30T14"),
        ("Asia/Kolkata", "2026-06-30T19"),  # the hour from 18:00 UTC starts at 23:30, on the day before
        ("America/St_Johns", "2026-07-01T04"),
    ],
)
def test_an_hour_belongs_to_the_standard_day_in_which_it_starts(zone, first_hour):
    hour = hour_of(datetime.fromisoformat(first_hour).replace(tzinfo=UTC))
    local = LocalDays.near(ZoneInfo(zone), hour)
    assert local.midnight(date(2026, 7, 1)) == hour
    assert (local.date_of(hour - 1), local.date_of(hour)) == (date(2026, 6, 30), date(2026, 7, 1))


@pytest.mark.parametrize(("hours", "level", "value"), [(5, "h", 24), (6, "u", None)])
def test_five_hours_are_bridged_and_six_are_not(hours, level, value):
    days = rate("hutton", cut(steady(4, humidity=95), 2, 3, hours))
    assert (letters(days)[2], days[2].value, days[2].interpolated) == (level, value, hours == 5)
    assert not days[1].interpolated


def test_a_bridge_is_a_straight_line():
    weather = cut(put(steady(2, humidity=80), 1, 0, 24, humidity=100), 0, 21, 3)
    assert rate("hutton", weather)[0].value == 2  # 85, 90 and 95


def test_a_gap_that_can_change_nothing_leaves_the_day_known():
    days = rate("blitecast", cut(put(steady(3), 1, 22, 13, humidity=95), 1, 13, 7))
    assert (letters(days)[2], days[2].value) == ("l", 2)


def test_a_gap_beside_a_run_could_lengthen_it():
    days = rate("blitecast", cut(put(steady(3), 1, 22, 9, humidity=95), 1, 15, 7))
    assert (letters(days)[2], days[2].value) == ("u", None)
    assert describe(days[2].reason) == "7 hours of weather are missing"


def test_doubt_reaches_the_days_that_depend_on_a_gap_and_no_others():
    days = rate("hutton", cut(steady(6, humidity=95), 2, 0, 24))
    assert (letters(days), values(days)) == ("mhuuhh", [24, 24, None, 24, 24, 24])
    assert days[3].reason.key == "earlier_gap"


def test_a_spray_sum_recovers_from_a_gap():
    days = rate("tomcast", cut(steady(20, temperature=22, humidity=95), 2, 12, 24), planted=1)
    assert letters(days) == "lluuuh" + "lllmh" * 2 + "lll"


def test_a_dry_season_does_not_stay_unknown_and_its_sum_says_what_it_lacks():
    weather = cut(put(steady(40, temperature=22), 0, 12, 24, humidity=95), 2, 12, 4 * 24)
    days = rate("tomcast", weather, planted=1)
    assert letters(days) == "ll" + "u" * 8 + "l" * 29  # while three of the four days are within a week
    assert "the sum stands at 4 without the weather that is missing" in describe(days[-1].reason)
    assert rate("tomcast", weather, planted=1, sprays=[20])[-1].reason.key == "spray_sum"


def test_an_epidemic_is_unknown_after_a_gap_but_its_level_recovers():
    whole = rate("epirice_leaf_blast", steady(50, humidity=95))
    days = rate("epirice_leaf_blast", cut(steady(50, humidity=95), 25, 0, 24))
    assert values(days) == values(whole)[:25] + [None] * 25
    assert letters(days)[30:] == letters(whole)[30:]


def test_missing_rain_matters_only_to_a_model_that_needs_it_on_a_day_that_is_not_wet_anyway():
    def rated(name, humidity):
        return rate(name, put(steady(30, humidity=humidity), 25, 5, 6, rain=np.nan))

    assert rated("epirice_leaf_blast", 60)[27].value is None
    assert rated("epirice_leaf_blast", 95)[27].value > 0
    assert rated("tomcast", 60)[25].value == 0


@pytest.mark.parametrize(("rain_before", "level"), [(0, "h"), (0.2, "u")])
def test_a_short_gap_in_rain_is_dry_between_dry_hours(rain_before, level):
    weather = cut(put(steady(22, temperature=25), 21, 2, 1, rain=rain_before), 21, 3, 5)
    days = rate("green_mite_rule", weather)
    assert (letters(days)[21], days[21].interpolated) == (level, True)


@pytest.mark.parametrize("first_hour", [0, 11, 12, 21])
def test_the_first_spray_waits_for_18_at_whatever_hour_the_file_starts(first_hour):
    weather = cut(put(steady(9), 1, 12, 7 * 24, humidity=95), 0, 0, first_hour)
    assert letters(rate("blitecast", weather))[2:] == "llllhhh"


def test_late_sensors_open_the_spray_table_but_announce_no_first_spray_that_is_not_reached():
    weather = steady(60)
    for day in range(1, 60, 3):  # never more than 3 severity values in a week
        put(weather, day, 13, 10, humidity=95)
    days = [day for day in rate("blitecast", weather, planted=-3) if day.level > 0]
    assert [describe(day.reason) for day in days] == ["first spray due: 18 severity values this season"]
    wet = rate("blitecast", steady(12, humidity=95), planted=-9)
    assert (letters(wet)[10:], {day.reason.key for day in wet[11:]}) == ("mhhhhhhhhhh", {"blitecast_spray"})


def test_late_sensors_do_not_lose_the_first_spray_of_fast():
    weather = steady(60)
    for day in range(1, 59):
        put(weather, day, 13, 4, humidity=95)
    assert letters(rate("fast", weather, planted=-1)).count("h") == 1


def test_days_before_the_weather_are_unknown_and_earlier_weather_completes_day_one():
    days = rate("tomcast", steady(3, humidity=95), planted=-2)
    assert ([day.date for day in days], values(days)) == ([*map(on, range(-2, 3))], [None, None, None, 4, 4])
    assert values(rate("tomcast", steady(3, humidity=95), planted=1)) == [4, 4]


def test_half_a_first_day_casts_no_doubt_on_the_season():
    assert "u" not in letters(rate("tomcast", steady(30, humidity=95)))[1:]


def test_every_day_is_rated_however_long_the_season():
    days = rate("epirice_brown_spot", steady(400, temperature=25, humidity=95))
    assert len(days) == 400
    assert all(0 <= day.value <= 1 for day in days)


@pytest.mark.parametrize(
    ("name", "weather", "wetness", "words"),
    [
        ("epirice_tungro", steady(3, rain=None), Wetness(), "needs a sensor for rain"),
        ("epirice_tungro", steady(3, rain=np.nan), Wetness(), "needs a sensor for rain"),
        ("tomcast", steady(3, humidity=None), Wetness(), "needs a sensor for relative humidity"),
        ("tomcast", steady(3), Wetness("cart"), "needs a sensor for wind speed"),
        ("melcast_muskmelon", steady(3), Wetness(), "needs the setting efi_table"),
    ],
)
def test_a_missing_input_is_named(name, weather, wetness, words):
    risk = rate_weather(MODELS[name], weather, GREENWICH, wetness=wetness)
    assert (describe(risk.unavailable), risk.days) == (words, ())


def test_a_wetness_sensor_stands_in_for_humidity():
    assert rate("tomcast", steady(3, humidity=None, wetness=100))[2].value == 4


def test_a_day_is_ranked_among_the_45_before_it():
    weather = put(steady(60), 0, 0, 24 * 14, humidity=95)  # wetter, but too long ago
    for day, hours in [(20, 9), (30, 8), (40, 8), (59, 8)]:
        put(weather, day, 0, hours, humidity=95)
    days = rate("hutton", weather)
    assert days[59].rank == pytest.approx((42 + 2 / 2) / 45)
    assert (days[9].rank, days[10].rank) == (None, 0.5)


def test_guesses_never_pass_for_measurements_where_nothing_was_measured():
    hours = Hours({Quantity.RAIN: np.ones((1, 1, 24))}, measured={})
    assert np.isnan(hours.measured(Quantity.RAIN)).all()
