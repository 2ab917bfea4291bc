"""A field, as the daemon rates it."""

from datetime import date, timedelta

import numpy as np
import pytest

from farm.clock import start_of_hour
from farm.crops import CROPS
from farm.findings import Record
from farm.reasons import describe
from farm.risks import Level
from farm.site import Farm
from farm.weather import Weather
from forecaster.diseases.choice import models_for
from forecaster.diseases.model import HUMIDITY, TEMPERATURE, Model
from forecaster.diseases.rating import hours_needed, rate_field
from forecaster.diseases.settings import DiseaseSettings, RatedField
from tests.forecaster.diseases.weathers import START, cut, letters, on, put, steady

pytestmark = pytest.mark.filterwarnings("error")


def at(day, hour=0):
    return start_of_hour(START + 24 * day + hour)


def rated(weather, now, crop="potato", latitude=52, ahead=None, records=(), learned=(), planted=-14, **field):
    farm = Farm(timezone="UTC", latitude=latitude, longitude=0)
    field = RatedField(crop=crop, planted=None if planted is None else on(planted), **field)
    measured = weather.during(hours_needed(field, farm, now)[:-1])
    risks = rate_field("north", field, farm, {}, measured, ahead, now, records, learned)
    return {risk.disease: risk for risk in risks}


def trajectories(day, hour, humid_hours):
    """A forecast at 20 °C, in which each member stays humid for so many hours."""
    humidity = np.where(np.arange(72) < np.array(humid_hours)[:, None], 95.0, 50.0)
    first = START + 24 * day + hour
    return Weather(range(first, first + 72), {TEMPERATURE: np.full(humidity.shape, 20.0), HUMIDITY: humidity})


@pytest.mark.parametrize(
    ("crop", "latitude", "disease", "model"),
    [
        ("potato", 53, "late_blight", "hutton"),
        ("potato", -46, "late_blight", "hutton"),
        ("tomato", 20, "late_blight", "blitecast"),
        ("rice", 36, "leaf_blast", "blastam"),
        ("rice", -8, "leaf_blast", "padmanabhan"),
    ],
)
def test_the_default_suits_the_climate(crop, latitude, disease, model):
    assert rated(steady(3), at(2), crop, latitude)[disease].model == model


def test_a_model_of_ones_own_for_one_crop_leaves_the_others_their_default():
    own = DiseaseSettings(model="bands", crops=["potato"], humidity=[90, 100], hours=8)
    fields = [RatedField(crop=crop) for crop in ("potato", "tomato")]
    assert [models_for(field, 52, {"late_blight": own})[0].name for field in fields] == ["bands", "hutton"]


def test_a_day_under_way_shows_what_it_has_reached():
    weather = put(steady(12), 9, 0, 48, humidity=95)
    assert letters(rated(weather, at(10, 5))["late_blight"].days)[-3:] == "lml"
    assert letters(rated(weather, at(10, 6))["late_blight"].days)[-3:] == "lmh"


def test_hours_to_come_meet_no_condition():
    weather = put(steady(9, temperature=15), 8, 8, 5, temperature=25)
    days = rated(weather, at(8, 13), "grape", planted=None)["powdery_mildew"].days
    assert days[-1].reason.numbers["run"] == 5


def test_a_probability_continues_the_run_that_has_begun():
    weather = put(steady(11), 9, 19, 5, humidity=95)
    risk = rated(weather, at(10), "rice", ahead=trajectories(10, 0, [0, 2, 3, 19]))["brown_spot"]
    *_, yesterday, today, tomorrow, last = risk.days
    assert (yesterday.probability, today.date, today.value, today.level) == (None, on(10), 5, Level.LOW)
    assert [day.probability for day in (today, tomorrow, last)] == [0.5, 0.25, 0]
    assert (tomorrow.level, tomorrow.reason.key, tomorrow.start) == (Level.UNKNOWN, "not_begun", at(10, 12))


def test_a_model_that_needs_rain_gives_no_probability_without_a_forecast_of_it():
    risks = rated(steady(11), at(10), "rice", ahead=trajectories(10, 0, [0, 9]))
    assert {day.probability for day in risks["bacterial_leaf_blight"].days} == {None}


def test_a_missing_input_stops_only_the_models_that_need_it():
    risks = rated(steady(11, rain=None), at(10), "rice")
    assert describe(risks.pop("bacterial_leaf_blight").unavailable) == "needs a sensor for rain"
    assert all(risk.days and not risk.unavailable for risk in risks.values())


@pytest.mark.parametrize(("silent", "level"), [(5, "l"), (7, "u")])
def test_a_silent_sensor_is_waited_for_and_then_is_unknown(silent, level):
    risk = rated(cut(steady(11), 10, 14 - silent, 24), at(10, 14))["late_blight"]
    assert letters(risk.days)[-1] == level


def test_a_gap_never_hides_a_warning_that_is_certain():
    weather = cut(put(steady(11), 8, 13, 10, humidity=95), 8, 23, 20)
    assert letters(rated(weather, at(10, 11), "rice")["brown_spot"].days)[-3:] == "lmu"


def test_sensors_that_came_late_still_warn_and_a_dry_field_stays_low():
    wet, dry = put(steady(14, temperature=17), 11, 12, 60, humidity=96), steady(14)
    assert rated(wet, at(14), latitude=20, planted=-45)["late_blight"].days[-1].level == Level.HIGH
    for risk in rated(dry, at(14), latitude=20, planted=-45).values():
        assert letters(risk.days)[-13:] == "l" * 13


def test_a_spray_restarts_its_own_sum_only():
    def total(*records):
        risk = rated(steady(5, temperature=22, humidity=95), at(4, 12), records=records)["early_blight"]
        return risk.days[-2].reason.numbers["total"]

    assert total() == 16
    assert total(Record("north", at(2, 9), "sprayed")) == 8
    assert total(Record("north", at(2, 9), "sprayed", "early_blight")) == 8
    ignored = [
        ("north", at(2), "sprayed", "late_blight"),
        ("south", at(2), "sprayed"),
        ("north", at(2), "seen"),
    ]
    assert total(*(Record(*each) for each in ignored)) == total()


@pytest.mark.parametrize(("humid_hours", "due"), [([72, 72, 0], 5), ([72, 0, 0], None)])
def test_the_forecast_says_when_a_spray_falls_due(humid_hours, due):
    weather, ahead = steady(4, temperature=22, humidity=95), trajectories(3, 12, humid_hours)
    assert rated(weather, at(3, 12), ahead=ahead)["early_blight"].spray_due == (due and on(due))


def test_a_forecast_goes_on_from_the_same_sum_as_the_measured_days_after_a_gap():
    weather = cut(steady(6, temperature=22, humidity=95), 1, 13, 6)  # so the second night is not counted
    risk = rated(weather, at(5, 12), ahead=trajectories(5, 12, [72]))["early_blight"]
    assert [day.probability for day in risk.days[-3:]] == [1, 0, 0]


def test_a_forecast_remembers_a_spray_from_before_the_stage():
    table = DiseaseSettings(model="melcast_watermelon", efi_table=[[15, 25, 6, 1]])
    field = {"stages": {"vines_touch": on(9)}, "diseases": {"anthracnose": table}}
    records = [Record("north", at(4), "sprayed")]
    risks = rated(steady(11), at(10), "watermelon", ahead=trajectories(10, 0, [0]), records=records, **field)
    assert {day.probability for day in risks["anthracnose"].days} == {None, 0}
    assert risks["anthracnose"].spray_due == on(4 + 14)


def test_blitecast_counts_its_interval_from_the_last_spray():
    weather = steady(12, humidity=95)
    assert rated(weather, at(10), latitude=20)["late_blight"].spray_due == on(5)
    records = [Record("north", at(8), "sprayed")]
    assert rated(weather, at(10), latitude=20, records=records)["late_blight"].spray_due == on(8 + 5)


def test_a_field_is_quiet_outside_its_season_and_a_model_outside_its_stages():
    weather = steady(30, humidity=95)
    assert rated(weather, at(4), planted=5) == {}
    assert rated(weather, at(21), harvest=on(20)) == {}
    days = rated(weather, at(20, 12), planted=5)["late_blight"].days
    assert (letters(days)[-3:], days[-3].reason.key, days[-3].favourable_hours) == ("lhh", "out_of_stage", 24)


def test_there_is_no_chance_of_infection_until_the_day_on_which_a_stage_begins():
    def chances(emergence):
        ahead = trajectories(10, 0, [72])
        risks = rated(steady(11, humidity=95), at(10), ahead=ahead, stages={"emergence": on(emergence)})
        return [day.probability for day in risks["late_blight"].days[-3:]]

    assert (chances(12), chances(13)) == ([0, 0, 1], [0, 0, 0])


def test_a_stage_that_cannot_be_guessed_is_asked_for():
    assert (
        describe(rated(steady(9), at(8), "wheat")["head_blight"].unavailable) == "needs the date of flowering"
    )
    risk = rated(steady(9, humidity=95), at(8, 23), "wheat", stages={"flowering": on(5)})["head_blight"]
    assert letters(risk.days)[-5:] == "llmhh"


def test_a_field_with_no_dates_is_rated_by_the_models_that_count_no_days():
    diseases = {"early_blight": DiseaseSettings(model="pdays")}
    risks = rated(steady(9, humidity=95), at(8, 12), planted=None, diseases=diseases)
    assert risks["late_blight"].days[-1].level == Level.HIGH
    assert describe(risks["early_blight"].unavailable) == "needs the date of planting"


def test_a_learned_model_takes_the_place_of_the_default():
    learned = Model(
        *("mine", "Mine", "late_blight", ("potato",), (HUMIDITY,), "", "", "", "probability"),
        measure=lambda hours, limits: {"hours": hours.count(hours.humidity > 80)},
        judge=lambda days, limits: {
            "level": 2 * (days["hours"] > 3),
            "value": days["hours"] / 24,
            "percent": days["hours"] / 0.24,
        },
        reason="learned",
    )
    risk = rated(steady(3, humidity=85), at(2, 6), learned=[learned])["late_blight"]
    assert (risk.model, describe(risk.days[-1].reason)) == (
        "mine",
        "the farm's own model gives a chance of 25 %",
    )
    chosen = {"late_blight": DiseaseSettings(model="smith")}
    assert rated(steady(3), at(2), learned=[learned], diseases=chosen)["late_blight"].model == "smith"


@pytest.mark.parametrize("crop", CROPS)
def test_any_crop_copes_with_any_amount_of_weather_at_any_hour(crop):
    stages = {stage: date(2026, 5, 30) for stage in CROPS[crop].unguessable}
    nothing = Weather(range(START, START), {})
    for weather in (nothing, cut(steady(1), 0, 1, 23), steady(3, humidity=95)):
        for hour in (1, 13, 17, 48, 71, 24 * 40):
            now = at(0, hour) + timedelta(minutes=30)
            for ahead in (None, trajectories(0, hour + 1, [0, 30]), trajectories(-9, 0, [9])):
                for risk in rated(weather, now, crop, 30, ahead, stages=stages).values():
                    assert bool(risk.days) != bool(risk.unavailable)
                    begun = [day for day in risk.days if day.start <= now]
                    assert risk.unavailable or now < begun[-1].start + timedelta(days=1)
                    assert all("nan" not in describe(day.reason) for day in risk.days)
