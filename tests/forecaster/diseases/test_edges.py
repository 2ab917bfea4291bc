"""Cases worked by hand from each model's rule, on both sides of each edge."""

from math import exp

import numpy as np
import pytest

from farm.reasons import describe
from forecaster.diseases.hours import Hours
from forecaster.diseases.settings import Wetness
from forecaster.diseases.wetness import dew_point_depression, wet_by_cart, wet_by_dew_point
from tests.forecaster.diseases.weathers import letters, put, rate, steady, values

cases = pytest.mark.parametrize


def night(hours, days=3, start=18, **weather):
    """One stretch that begins on the evening of the last day but one."""
    return put(steady(days, temperature=weather.get("temperature", 20)), days - 2, start, hours, **weather)


def nights(weather, days, hours, **changes):
    """Stretches from 13:00, each within the noon day of the same number."""
    for day in days:
        put(weather, day - 1, 13, hours, **{"humidity": 95, **changes})
    return weather


# Leaf wetness


def test_a_sensor_outranks_the_estimate_wherever_it_has_a_reading():
    weather = steady(1, wetness=0)
    put(weather, 0, 0, 7, wetness=[50, 49, np.nan, np.nan, np.nan, np.nan, 0])
    put(weather, 0, 0, 7, humidity=[50, 99, 90, 89.9, 50, 50, 50], rain=[0, 0, 0, 0, 0.1, 0.09, 5])
    assert Hours(weather.series).wet[0, :7].tolist() == [True, False, True, False, True, False, False]


def test_dew_point_estimator_holds_its_state_between_its_limits():
    humidity = np.array([88.2, 89.5, 88.2, 87.3, 87.1, 88.2, 89.3])
    temperature = np.full(7, 20.0)
    assert dew_point_depression(temperature, humidity) == pytest.approx(
        [2.01, 1.78, 2.01, 2.17, 2.21, 2.01, 1.81], abs=0.01
    )
    assert wet_by_dew_point(temperature, humidity).tolist() == [False, True, True, True, False, False, False]


@cases(
    ("temperature", "humidity", "wind", "wet"),
    [
        (20, 79, 0, False),  # a depression of 3.75
        (20, 80, 0, True),  # 7.184 + 1.44 + 12.248 - 5.6 = 15.27
        (20, 80, 0.4, True),  # less 0.65
        (20, 80, 0.6, False),  # less 0.98
        (20, 87.7, 2.5, False),
        (20, 90, 2.5, True),  # 3.54 + 37.26 - 5.97 - 1.95 + 4.48 = 37.36
        (20, 88.5, 2.5, False),  # 3.54 + 36.03 - 5.97 - 1.95 + 5.19 = 36.84
        (-2, 92, 0, True),  # 0.014 + 14.085 + 0.644
        (-2, 90, 0, False),  # 0.014 + 13.779 + 0.63
    ],
)
def test_cart(temperature, humidity, wind, wet):
    assert wet_by_cart(*(np.array([value], float) for value in (temperature, humidity, wind))).tolist() == [
        wet
    ]


@cases(
    ("rule", "hours"),
    [(Wetness(), 0), (Wetness(humidity=85), 12), (Wetness("cart"), 12), (Wetness("dew_point"), 0)],
)
def test_the_estimator_is_a_choice(rule, hours):
    weather = put(steady(3, wind=0.5), 1, 18, 12, humidity=86)
    assert rate("tomcast", weather, wetness=rule)[2].favourable_hours == hours


# Rice


@cases(
    ("hours", "temperature", "humidity", "level"),
    [
        (7, 25, 86, "l"),
        (8, 25, 86, "m"),
        (8, 25, 85.9, "l"),
        (8, 16, 90, "m"),
        (8, 15.9, 90, "l"),
        (8, 36, 90, "m"),
        (8, 36.1, 90, "l"),
    ],
)
def test_brown_spot(hours, temperature, humidity, level):
    assert (
        letters(rate("brown_spot_rule", night(hours, temperature=temperature, humidity=humidity)))[2] == level
    )


@cases(("hours", "expected"), [(23, "llmml"), (24, "llmhl")])
def test_a_brown_spot_run_goes_on_across_noon(hours, expected):
    assert letters(rate("brown_spot_rule", put(steady(5), 1, 20, hours, humidity=90)))[1:] == expected[1:]


@cases(
    ("hour", "rain", "valid"),
    [
        (9, [4], False),
        (8, [4], True),
        (9, [3.9], True),
        (8, [3, 3], False),
        (7, [3, 3], True),
        (9, [3, 2.9], True),
        (27, [4], False),
        (28, [4], True),
        (27, [3, 3], False),
        (28, [3, 3], True),
    ],
)
def test_blastam_wash_off(hour, rain, valid):
    weather = put(steady(8, temperature=22), 6, 18, 12, humidity=95)
    put(weather, 6, hour, len(rain), rain=rain)
    assert letters(rate("blastam", weather))[7] == ("m" if valid else "l")


def test_blastam_says_when_rain_washed_the_spores_off():
    assert (
        rate("blastam", steady(8, temperature=22, humidity=95, rain=5))[7].reason.key == "blastam_washed_off"
    )


@cases(("skip", "night", "level", "value"), [(True, 12, "m", 12), (True, 9, "l", 9), (False, 12, "l", 1)])
def test_a_brief_shower_does_not_hide_the_night_from_blastam(skip, night, level, value):
    weather = put(put(steady(8, temperature=22), 6, 17, 1, rain=0.5), 6, 20, night, humidity=95)
    days = rate("blastam", weather, skip_short_runs=skip)
    assert (letters(days)[7], days[7].value) == (level, value)


def test_blastam_is_high_on_a_second_day_and_says_when_it_is_too_warm_to_judge():
    def season(temperature):
        weather = steady(8, temperature=temperature)
        return rate("blastam", put(put(weather, 5, 18, 10, humidity=95), 6, 18, 10, humidity=95))

    assert letters(season(22))[5:] == "lmh"
    assert describe(season(22)[7].reason) == "10 wet hours at 22 °C"
    assert letters(season(25))[5:] == "lll"
    assert season(25)[7].reason.key == "blastam_near2"


@cases(("hours", "count", "level"), [(13, 0, "l"), (15, 2, "l"), (16, 3, "m"), (18, 5, "m"), (19, 6, "h")])
def test_yoshino_levels(hours, count, level):
    days = rate("yoshino", put(steady(7, temperature=24), 6, 0, hours, humidity=95))
    assert (days[6].value, letters(days)[6]) == (count, level)


@cases(("rain", "count"), [(3.9, 6), (4, 5)])
def test_yoshino_skips_an_hour_of_heavy_rain_without_breaking_the_run(rain, count):
    weather = put(put(steady(7, temperature=24), 6, 0, 19, humidity=95), 6, 15, 1, rain=rain)
    assert rate("yoshino", weather)[6].value == count


@cases(("missing", "count"), [(12, 6), (60, None)])
def test_yoshino_needs_108_of_the_120_hours_before(missing, count):
    weather = put(put(steady(7, temperature=24), 6, 0, 19, humidity=95), 3, 0, missing, temperature=np.nan)
    assert rate("yoshino", weather)[6].value == count


@cases(("low", "humidity", "expected"), [(23.9, 90, "lmmhh"), (24, 90, "lllll"), (23.9, 89.9, "lllll")])
def test_padmanabhan(low, humidity, expected):
    assert letters(rate("padmanabhan", steady(5, temperature=low, humidity=humidity))) == expected


@cases(
    ("name", "hours", "weather", "favourable"),
    [
        ("false_smut_rule", 6, {"temperature": 25, "humidity": 90.1}, True),
        ("false_smut_rule", 5, {"temperature": 25, "humidity": 95}, False),
        ("false_smut_rule", 6, {"temperature": 25, "humidity": 90}, False),
        ("false_smut_rule", 6, {"temperature": 24.9, "humidity": 95}, False),
        ("false_smut_rule", 6, {"temperature": 35, "humidity": 95}, True),
        ("false_smut_rule", 6, {"temperature": 35.1, "humidity": 95}, False),
        ("sheath_blight_rule", 8, {"temperature": 28, "humidity": 85}, True),
        ("sheath_blight_rule", 7, {"temperature": 28, "humidity": 85}, False),
        ("sheath_blight_rule", 8, {"temperature": 27.9, "humidity": 85}, False),
        ("sheath_blight_rule", 8, {"temperature": 28, "humidity": 84.9}, False),
        ("bacterial_leaf_blight_rule", 24, {"temperature": 25, "humidity": 70.1, "rain": 10 / 24}, True),
        ("bacterial_leaf_blight_rule", 24, {"temperature": 25, "humidity": 70, "rain": 1}, False),
        ("bacterial_leaf_blight_rule", 24, {"temperature": 25, "humidity": 80, "rain": 0.41}, False),
        ("bacterial_leaf_blight_rule", 24, {"temperature": 24.9, "humidity": 80, "rain": 1}, False),
        ("bacterial_leaf_blight_rule", 24, {"temperature": 34, "humidity": 80, "rain": 1}, True),
        ("bacterial_leaf_blight_rule", 24, {"temperature": 34.1, "humidity": 80, "rain": 1}, False),
        ("cassava_blight_rule", 12, {"temperature": 20, "humidity": 90, "rain": 1 / 12}, True),
        ("cassava_blight_rule", 11, {"temperature": 20, "humidity": 90, "rain": 1}, False),
        ("cassava_blight_rule", 12, {"temperature": 20, "humidity": 90, "rain": 0.08}, False),
        ("cassava_blight_rule", 12, {"temperature": 19.9, "humidity": 90, "rain": 1}, False),
        ("cassava_blight_rule", 12, {"temperature": 30, "humidity": 90, "rain": 1}, True),
        ("cassava_blight_rule", 12, {"temperature": 30.1, "humidity": 90, "rain": 1}, False),
    ],
)
def test_house_rules(name, hours, weather, favourable):
    assert letters(rate(name, night(hours, start=12, **weather)))[2] == ("m" if favourable else "l")


def test_three_favourable_days_in_five_are_high():
    weather = nights(steady(12, temperature=28), [1, 3, 5, 8, 10], 8)
    assert letters(rate("sheath_blight_rule", weather))[1:] == "mlmlhllmlml"


def test_cassava_blight_does_without_a_gauge():
    assert letters(rate("cassava_blight_rule", nights(steady(3, rain=None), [2], 12)))[2] == "m"
    assert (
        letters(rate("cassava_blight_rule", put(nights(steady(3), [2], 12), 1, 14, 6, rain=np.nan)))[2] == "m"
    )


@cases(("temperature", "expected"), [(20, "lmhhh"), (15, "llmmm"), (12.9, "lllll")])
def test_epirice_levels(temperature, expected):
    assert letters(rate("epirice_leaf_blast", steady(5, temperature=temperature, humidity=90))) == expected


@cases(
    ("temperature", "humidity", "rain", "score", "level"),
    [
        (28, 55, 30, 1, "h"),
        (30, 70, 150, 1, "h"),
        (26.2, 60, 90, 0.55, "h"),
        (26, 60, 90, 0.5, "m"),
        (32, 77.5, 200, 0.125, "l"),
        (29, 60, 0, 0.7, "h"),
        (24, 60, 90, 0, "l"),
    ],
)
def test_whitefly(temperature, humidity, rain, score, level):
    weather = steady(30, temperature=temperature, humidity=humidity)
    days = rate("whitefly_rule", put(weather, 0, 0, 1, rain=rain))
    assert (days[29].value, letters(days)[29]) == (pytest.approx(score), level)


@cases(("temperature", "rain", "expected"), [(24, 9.9, "hh"), (24, 10, "lh"), (23.9, 0, "ll")])
def test_green_mite(temperature, rain, expected):
    assert (
        letters(rate("green_mite_rule", put(steady(22, temperature=temperature), 0, 5, 1, rain=rain)))[20:]
        == expected
    )


# Potato and tomato


@cases(
    ("name", "hours", "low", "expected"),
    [
        ("hutton", 6, 10, "mhh"),
        ("hutton", 5, 10, "lll"),
        ("hutton", 6, 9.9, "lll"),
        ("smith", 11, 10, "mhh"),
        ("smith", 10, 10, "mmm"),
        ("smith", 9, 10, "lll"),
    ],
)
def test_periods_count_hours_that_need_not_be_in_a_row(name, hours, low, expected):
    weather = steady(3)
    for day in range(3):
        put(weather, day, 23, 1, temperature=low)
        for hour in range(hours):
            put(weather, day, 2 * hour, 1, humidity=90)
    days = rate(name, weather)
    assert (letters(days), values(days)) == (expected, [hours] * 3)


@cases(
    ("temperature", "value"),
    [(7.1, 0), (7.2, 1), (11.6, 1), (11.7, 2), (15, 2), (15.1, 3), (26.6, 3), (26.7, 0)],
)
def test_severity_bands(temperature, value):
    assert rate("blitecast", night(16, temperature=temperature, humidity=90))[2].value == value


def test_blitecast_cuts_runs_at_noon_and_never_pools_them():
    weather = put(steady(5), 1, 3, 18, humidity=95)  # 9 hours on each side of noon
    put(put(weather, 3, 12, 10, humidity=95), 3, 23, 13, humidity=95)
    assert values(rate("blitecast", weather))[1:] == [0, 0, 0, 1 + 2]


@cases(("last", "expected"), [(13, "llllh"), (10, "lllll")])
def test_the_first_spray_is_due_at_18(last, expected):
    weather = nights(nights(steady(6), [1, 2, 3, 4], 19), [5], last)
    assert letters(rate("blitecast", weather))[1:] == expected


@cases(
    ("temperature", "rain", "first"),
    [(20, 30, 19), (20, 29.9, -1), (25.4, 30, 19), (25.5, 30, -1), (7.2, 30, 19), (7.1, 30, -1)],
)
def test_or_after_ten_rain_favourable_days(temperature, rain, first):
    weather = put(steady(25, temperature=temperature), 10, 0, 1, rain=rain)
    days = rate("blitecast", weather)
    assert letters(days).find("h") == first
    assert ("10 rain-favourable days in a row" in describe(days[19].reason)) == (first == 19)


@cases("week", range(2, 9))
@cases(("rainy_days", "advice"), [(4, "..a7755"), (5, ".a75555")])
def test_the_spray_table(week, rainy_days, advice):
    weather = nights(steady(30), range(1, 6), 19)
    nights(nights(weather, range(22, 22 + week // 2), 13), [27] * (week % 2), 10)
    day = rate("blitecast", put(weather, 29 - rainy_days, 0, 1, rain=30))[28]
    found = {"blitecast_no_spray": ".", "blitecast_alert": "a"}.get(day.reason.key) or str(
        day.reason.numbers["interval"]
    )
    assert (found, day.level) == (advice[week - 2], {".": 0, "a": 1}.get(found, 2))


def test_blitecast_says_when_it_has_no_gauge():
    day = rate("blitecast", nights(steady(8, rain=None), range(1, 8), 19))[7]
    assert describe(day.reason) == "28 severity values in 7 days, and no rain gauge: spray every 5 days"


def test_simcast_waits_more_than_five_days_after_a_spray():
    weather = nights(steady(13), range(1, 13), 13)  # 7 units a night
    assert letters(rate("simcast", weather))[1:] == "llmmhllmmmhl"
    assert letters(rate("simcast", weather, sprays=[2]))[1:] == "llllmmmhllmm"


@cases(
    ("cultivar", "first"), [("susceptible", 7), ("moderately_susceptible", 36), ("moderately_resistant", 41)]
)
def test_simcast_limits_must_be_exceeded(cultivar, first):
    assert letters(rate("simcast", nights(steady(45), range(1, 45), 7), cultivar=cultivar)).find("h") == first


def test_tomcast_restarts_when_a_spray_is_due_or_made():
    weather = nights(steady(13, temperature=22), range(1, 13), 21)  # 4 a night
    assert letters(rate("tomcast", weather))[1:] == "lllmhlllmhll"
    assert letters(rate("tomcast", weather, sprays=[3]))[1:] == "llllllmhlllm"


@cases(
    ("temperature", "coolest", "value"),
    [(12.9, 13, 0), (13, 13, 2), (10, 10, 2), (17.9, 13, 2), (18, 13, 3), (29.9, 13, 3), (30, 13, 0)],
)
def test_tomcast_bands(temperature, coolest, value):
    assert (
        rate("tomcast", night(16, temperature=temperature, humidity=95), min_temperature=coolest)[2].value
        == value
    )


@cases(
    ("temperature", "humid_hours", "rain", "score"),
    [
        (22, 12, 25, 0),
        (22, 13, 25, 5),
        (22, 13, 25.1, 5),
        (22.1, 12, 25, 0),
        (22.1, 12, 25.1, 10),
        (22.1, 13, 25, 10),
        (22.1, 13, 25.1, 15),
    ],
)
def test_fast_rain_score(temperature, humid_hours, rain, score):
    weather = nights(steady(16, temperature=temperature), range(1, 16), humid_hours)
    assert rate("fast", put(weather, 9, 0, 1, rain=rain))[14].reason.numbers["rain_score"] == score


def test_fast_waits_for_35_values_and_five_weeks():
    assert letters(rate("fast", nights(steady(40), range(1, 40), 9))).find("h") == 35
    assert letters(rate("fast", nights(steady(60), range(15, 60), 4))).find("h") == 49


def test_pdays_reach_300():
    assert letters(rate("pdays", steady(31, temperature=21))) == "l" * 24 + "m" * 5 + "hh"


# Apple and pear


def celsius(fahrenheit):
    return (fahrenheit - 32) / 1.8


def shower(hours, fahrenheit, start=8):
    weather = put(steady(6, temperature=celsius(fahrenheit)), 1, start, hours, humidity=95)
    return put(weather, 1, start, 1, rain=0.1)


@cases(
    ("fahrenheit", "hours"),
    [(33.5, 41), (35.4, 41), (36, 35), (37, 30), (38, 30), (39, 28), (40, 28), (41, 21), (42, 21), (43, 18),
     (44, 18), (45, 15), (46, 13), (47, 13), (48, 12), (49, 12), (50, 11), (51, 11), (52, 9), (53, 9),
     (54, 8), (56, 8), (57, 7), (60.4, 7), (60.5, 6), (76, 6), (77, 8), (78, 8), (79.4, 11)],
)  # fmt: skip
def test_mills_table(fahrenheit, hours):
    assert letters(rate("mills", shower(hours, fahrenheit))).count("h") == 1
    assert "h" not in letters(rate("mills", shower(hours - 1, fahrenheit)))


@cases("fahrenheit", [33.4, 79.5])
def test_no_scab_outside_the_table(fahrenheit):
    assert letters(rate("mills", shower(90, fahrenheit))) == "llllll"


def test_scab_needs_rain_and_is_reported_once_an_event():
    assert "h" not in letters(rate("mills", put(steady(4), 1, 0, 30, humidity=95)))
    assert letters(rate("mills", shower(60, 65))) == "lhmmll"


@cases(("dry", "infected"), [(23, True), (24, False)])
def test_scab_periods_join_across_less_than_a_day(dry, infected):
    weather = put(shower(3, 65), 1, 11 + dry, 3, rain=1)
    assert ("h" in letters(rate("mills", weather))) == infected


@cases(("hours", "infected"), [(15, True), (14, False)])
def test_night_rain_can_be_counted_from_seven(hours, infected):
    assert ("h" in letters(rate("mills", shower(hours, 65, start=22), skip_night_rain=True))) == infected


def test_ascospores_pause_in_a_drought():
    days = rate("mills", put(steady(14, temperature=25), 11, 3, 1, rain=0.2))
    found = [day.reason.numbers["maturity"] for day in days]
    assert found[5:12] == [16.1, 23, 23, 23, 23, 23, 31.2]  # at 150, 175 and 200 degree-days


@cases(("hour", "rain", "over"), [(12, 2.6, True), (12, 2.5, False), (22, 9, False)])
def test_the_scab_season_ends_with_a_daytime_rain_on_mature_spores(hour, rain, over):
    weather = steady(25)
    for day in range(0, 20, 5):
        put(weather, day, 12, 1, rain=9)  # too early: 95 % takes 414 degree-days
    put(put(weather, 20, hour, 1, rain=rain), 23, 0, 6, rain=0.2)
    assert letters(rate("mills", weather))[23] == ("l" if over else "h")


@cases(
    ("fahrenheit", "wetting", "level"),
    [
        (69.125, {"day": 1, "hours": 2, "humidity": 90}, "h"),  # 2 x 24 x 4.125 = 198 degree-hours
        (69.1, {"day": 1, "hours": 2, "humidity": 90}, "m"),
        (69.125, {"day": 1, "hours": 1, "humidity": 90}, "m"),
        (69.125, {"day": 1, "hours": 1, "rain": 0.25}, "h"),
        (69.125, {"day": 1, "hours": 1, "rain": 0.24}, "m"),
        (69.125, {"day": 0, "hours": 1, "rain": 2.5}, "h"),
        (69.125, {"day": 0, "hours": 1, "rain": 2.4}, "m"),
        (60, {"day": 1, "hours": 2, "humidity": 90}, "m"),
        (59.9, {"day": 1, "hours": 2, "humidity": 90}, "l"),
    ],
)
def test_maryblyt_conditions(fahrenheit, wetting, level):
    assert (
        letters(rate("maryblyt", put(steady(2, temperature=celsius(fahrenheit)), hour=3, **wetting)))[1]
        == level
    )


@cases(("warm", "low", "kept"), [(75, 33, True), (75, 32, False), (85, 25, True), (85, 24, False)])
def test_frost_clears_maryblyt_unless_the_total_is_400(warm, low, kept):
    weather = put(put(steady(2), 0, 0, 24, temperature=celsius(warm)), 1, 0, 1, temperature=celsius(low))
    assert (rate("maryblyt", weather)[1].value > 0) == kept


# Other crops


@cases(
    ("temperature", "humidity", "expected"),
    [
        (20, 80, "llmhllmh"),
        (30, 80, "llmhllmh"),
        (19.9, 80, "l" * 8),
        (30.1, 80, "l" * 8),
        (25, 79.9, "l" * 8),
    ],
)
def test_oklahoma(temperature, humidity, expected):
    assert letters(rate("oklahoma", steady(8, temperature=temperature, humidity=humidity))) == expected


@cases(
    ("name", "hours", "sprays"),
    [
        ("melcast_muskmelon", 12, [1, 5, 9, 13, 17]),
        ("melcast_watermelon", 12, [1, 8, 15]),
        ("melcast_muskmelon", 11, [1, 15]),
    ],
)
def test_melcast_scheduler(name, hours, sprays):
    table = ((15, 25, 6, 1), (15, 25, 12, 5), (25, 30, 6, 9))
    days = rate(name, nights(steady(20), range(1, 20), hours), planted=1, efi_table=table)
    assert [number for number, day in enumerate(days, 1) if day.level == 2] == sprays


@cases(
    ("start", "hours", "temperature", "humidity", "met"),
    [
        (20, 4, 15, 95, 2),
        (20, 3, 23, 95, 1),
        (19, 3, 20, 95, 0),
        (28, 3, 20, 95, 1),
        (29, 3, 20, 95, 0),
        (20, 4, 20, 94.9, 1),
        (20, 4, 23.1, 95, 1),
        (20, 4, 25, 95, 1),
        (20, 4, 25.1, 95, 0),
        (20, 4, 14.9, 95, 0),
    ],
)
def test_blue_mold(start, hours, temperature, humidity, met):
    weather = night(hours, start=start, temperature=temperature, humidity=humidity)
    assert rate("blue_mold_rule", weather)[2].level == met
    assert rate("blue_mold_rule", weather, regional_outbreak=True)[2].level == min(met + 1, 2)


@cases(
    ("first", "second", "event"),
    [
        ((0.4, 80), (0.4, 80.2), True),
        ((0.4, 80), (0.4, 80), False),
        ((0.4, 81), (0.3, 85.1), True),
        ((0, 86), (0.4, 81), True),
        ((0.4, 81), (0.3, 85), False),
        ((0.4, 80), (0, 95), False),
        ((0.3, 99), (0.3, 99), False),
    ],
)
def test_del_ponte(first, second, event):
    weather = steady(12)
    for day, (rain, humidity) in enumerate([first, second], 4):
        put(put(weather, day, 0, 24, humidity=humidity), day, 0, 1, rain=rain)
    days = rate("del_ponte", weather)
    assert letters(days).find("h") == (5 if event else -1)
    assert days[-1].value == pytest.approx(event * 0.8 * 0.001029 * exp(0.1957 * 20))


@cases(
    ("hours", "humidity", "temperature", "epidemic"),
    [
        (56, 91, 15, True),
        (55, 91, 15, False),
        (99, 90, 20, False),
        (99, 91, 14.9, False),
        (99, 91, 30, True),
        (99, 91, 30.1, False),
    ],
)
def test_de_wolf(hours, humidity, temperature, epidemic):
    weather = put(steady(14, temperature=temperature), 10, -hours, hours + 48, humidity=humidity)
    days = rate("de_wolf", weather)  # the 48 hours after the tenth day count for nothing
    assert (days[9].level == 2, days[-1].value > 0.36) == (epidemic, epidemic)


@cases(("humidity", "level"), [(64.4, "l"), (64.6, "m"), (72.2, "m"), (72.3, "h")])
def test_shah_levels(humidity, level):
    assert letters(rate("shah", steady(14, humidity=humidity)))[13] == level


def test_gubler_thomas():
    plan = "gg.gggg" + "ggHx...." + "....g"  # good, good but hot, and hot alone
    weather = steady(len(plan), temperature=15)
    for day, kind in enumerate(plan):
        put(weather, day, 8, 6 if kind in "gH" else 5, temperature=21.1 if day % 2 else 29.4)
        put(weather, day, 16, 1, temperature=35 if kind in "Hx" else 34.9)
    days = rate("gubler_thomas", weather)
    assert values(days) == [20, 40, 0, 20, 40, 60, 80, 100, 100, 100, 90, 80, 70, 60, 50, 40, 30, 20, 10, 30]
    assert letters(days) == "lmllmhhhhhhhhhmmllll"


@cases(("temperature", "hot", "index"), [(21, 30, 50), (29.5, 30, 50), (25, 34.9, 80), (25, 35, 70)])
def test_gubler_thomas_edges(temperature, hot, index):
    weather = put(
        put(steady(4, temperature=25), 3, 0, 24, temperature=temperature), 3, 12, 1, temperature=hot
    )
    assert rate("gubler_thomas", weather)[3].value == index


@cases(
    ("day", "hours", "soil", "temperature", "highest"),
    [
        (21, 23, 0.38, 20, 0),
        (21, 24, 0.38, 20, 1),
        (21, 47, 0.38, 10, 1),
        (21, 48, 0.38, 32, 2),
        (21, 48, 0.379, 20, 0),
        (21, 48, 0.4, 9.9, 0),
        (21, 48, 0.4, 32.1, 0),
        (20, 5, 0.4, 20, 0),
        (20, 6, 0.4, 20, 1),
        (20, 24, 0.4, 20, 2),
    ],
)
def test_root_rot(day, hours, soil, temperature, highest):
    weather = put(steady(25, temperature=5, soil=0.2, soil_temperature=temperature), day, 0, hours, soil=soil)
    assert max(day.level for day in rate("root_rot_rule", weather, saturated=0.4)) == highest


@cases(
    ("temperature", "hours", "infected"),
    [(25, 5, True), (25, 4, False), (3, 16, True), (3, 15, False), (2.6, 18, False), (30, 18, False)],
)
def test_magarey(temperature, hours, infected):
    assert (
        rate("magarey_leaf_rust", night(hours, temperature=temperature, humidity=95))[2].level == 2
    ) == infected


@cases(("dry", "progress"), [(1, 1.2), (2, 0.6)])
def test_magarey_joins_spells_across_a_short_dry_gap(dry, progress):
    weather = put(night(3, temperature=25, humidity=95), 1, 21 + dry, 3, humidity=95)
    assert rate("magarey_leaf_rust", weather)[2].value == progress
