"""What must hold of every model, on seeded random weather."""

import re
from dataclasses import replace

import numpy as np
import pytest

from farm.crops import CROPS
from farm.diseases import DISEASES
from farm.reasons import REASONS, describe
from farm.risks import Level, Reason
from farm.weather import Weather
from forecaster.diseases.catalogue import DEFAULTS, MODELS, models_of
from forecaster.diseases.engine import Calendar, Rating, judge, rate_weather
from forecaster.diseases.history import Future, History, LocalDays
from forecaster.diseases.hours import Hours
from forecaster.diseases.model import HUMIDITY, RAIN, SOIL_MOISTURE, TEMPERATURE
from forecaster.diseases.models.own import BANDS, own_model
from forecaster.diseases.settings import Wetness
from tests.forecaster.diseases.weathers import GREENWICH, START, cut, on

DAYS = 48
SETTINGS = {"saturated": 0.4, "efi_table": ((15, 30, 6, 2), (15, 30, 12, 5))}
EVERY = [
    *(
        model.tuned(**{name: value for name, value in SETTINGS.items() if name in model.thresholds})
        for model in MODELS.values()
    ),
    own_model(BANDS, {"temperature": (12, 16), "humidity": (60, 85), "hours": 4}),
]

every_model = pytest.mark.parametrize("model", EVERY, ids=lambda model: model.name)


def random_weather(seed, members=1):
    """Spells of several days, around a temperature that depends on the seed."""
    random = np.random.default_rng(seed)
    wave = np.cos(2 * np.pi * (np.arange(24 * DAYS) - 14) / 24)
    spells = random.normal(size=(2, members, DAYS // 2)).repeat(48, axis=-1)
    noise = random.normal(size=(members, 24 * DAYS))
    series = {
        TEMPERATURE: (14, 22, 27)[seed % 3] + 4 * wave + 2 * spells[0] + 0.5 * noise,
        HUMIDITY: np.clip(84 - 12 * wave + 14 * spells[1] - 2 * noise, 20, 100),
        RAIN: np.maximum(noise + spells[1] - 2, 0) * 3,
        SOIL_MOISTURE: 0.36 + 0.05 * spells[1],
    }
    return Weather(
        range(START, START + 24 * DAYS), {name: values.round(2) for name, values in series.items()}
    )


def member(weather, index):
    return Weather(
        weather.hours, {name: values[index : index + 1].copy() for name, values in weather.series.items()}
    )


def rating(model, weather, opens, now=None):
    history = History(weather, LocalDays(0), on(1), on(DAYS - 1), Wetness(), now)
    return Rating(model, history, Calendar(on(1), on(opens), sprays=[on(20)]))


def opening(model):
    return 36 if model.disease == "head_blight" else 2


@every_model
def test_members_together_equal_each_alone(model):
    for seed in range(3):
        weather = random_weather(seed, members=4)
        alone = [rating(model, member(weather, index), opening(model)) for index in range(4)]
        days = replace(alone[0].days, figures=model.measure(Hours(weather.series), model.limits))
        for name, together in judge(model, days).items():
            each = [np.broadcast_to(one.figures[name], (1, DAYS - 1))[0] for one in alone]
            np.testing.assert_array_equal(np.broadcast_to(together, (4, DAYS - 1)), each, err_msg=name)


@every_model
def test_a_trajectory_is_rated_as_if_it_had_been_measured(model):
    for seed in range(6):
        now = START + 24 * 40 + 5 * seed
        past, futures = random_weather(seed), random_weather(seed + 30, members=3)
        if seed > 3:  # one wet spell, from long before the forecast until well into it
            past[HUMIDITY][:, 24 * 25 :] = futures[HUMIDITY][:, : 24 * 43] = 99
        measured = rating(model, past.during(range(START, now)), opening(model), now)
        ahead = futures.during(range(now, futures.hours.stop))
        found = measured.forecast(Future(measured.history, ahead))
        for index in range(3):
            whole = member(futures, index)
            for name, values in whole.series.items():
                values[:, : now - START] = past[name][:, : now - START]
            expected = rating(model, whole, opening(model)).figures
            coming = DAYS - 1 - Future(measured.history, ahead).fork
            assert found["level"][index, -coming:].tolist() == expected["level"][0, -coming:].tolist()
            if "due_in" in expected:
                assert (found["due_in"][index, -coming:] == 0).tolist() == (
                    expected["due_in"][0, -coming:] == 0
                ).tolist()


@every_model
def test_a_day_never_depends_on_later_days(model):
    for seed in range(3):
        weather, changed, kept = random_weather(seed), random_weather(seed + 1), (5, 22, 41)[seed]
        for name, values in changed.series.items():
            values[:, : 24 * kept] = weather[name][:, : 24 * kept]
        shorter = weather.during(range(START, START + 24 * kept))
        first, *others = (
            rate_weather(model, each, GREENWICH).days[:kept] for each in (weather, changed, shorter)
        )
        assert others == [first, first]


@every_model
def test_a_gap_never_gives_a_wrong_answer(model):
    """Whatever is still called known is what the whole weather gives."""
    for seed in range(9):
        random, weather = np.random.default_rng(seed), random_weather(seed)
        whole = rate_weather(model, weather, GREENWICH, on(1)).days
        day = random.integers(3, DAYS - 5)
        holed = rate_weather(
            model, cut(weather, day, random.integers(24), random.integers(13, 40)), GREENWICH, on(1)
        ).days
        shifted = False  # a sum that goes on without the gap says so, and its later sprays come later
        for truth, found in zip(whole, holed, strict=True):
            assert found.value is None or found.value == pytest.approx(truth.value, abs=1e-9), (seed, found)
            short = found.reason.key == "spray_sum_after_gap" and found.level < truth.level
            assert shifted or short or found.level in (Level.UNKNOWN, truth.level), (seed, found)
            shifted |= "the sum" in describe(truth.reason) and truth.level == Level.HIGH != found.level
            assert "{" not in describe(found.reason)


def test_the_catalogue_fits_the_crops():
    for model in MODELS.values():
        assert model.disease in DISEASES
        for crop in map(CROPS.get, model.crops):
            assert model.disease in crop.diseases
            assert {*model.stages} - {None} <= crop.stages.keys()
        model.check()
    assert all(disease in DISEASES for crop in CROPS.values() for disease in crop.diseases)


def test_no_default_has_a_caveat_where_a_published_model_serves():
    for default in map(MODELS.get, DEFAULTS):
        rivals = [model for model in models_of(default.crops[0]) if model.disease == default.disease]
        assert not default.caveat or all(model.caveat or None in model.limits.values() for model in rivals)


@pytest.mark.parametrize(("run", "words"), [(1, "1 favourable hour"), (21, "21 favourable hours")])
def test_reasons_read_as_english(run, words):
    assert describe(Reason("favourable_run", {"run": run})) == f"{words} in a row"


def test_reasons_name_only_plain_numbers():
    assert all(re.fullmatch(r"(?:[^{}]|\{[a-z_]+\})+", words) for words in REASONS.values())
