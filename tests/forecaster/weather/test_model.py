import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from farm.quantities import SCALES, Quantity
from farm.weather import Weather
from forecaster.weather.history import FORECAST, HEARD, Station
from forecaster.weather.model import NAME, SHIPPED, Forecaster, load_forecaster
from forecaster.weather.quantiles import P10, P50, P90
from forecaster.weather.scores import band_of, score
from forecaster.weather.settings import Kind


def test_the_blend_beats_the_naive_forecast_with_an_honest_band(forecaster, kansas):
    starts = kansas.starts(every=23)
    scores = score(band_of(forecaster.quantiles(kansas, starts)), kansas, starts)
    assert len(scores) == 6
    for each in scores:
        assert each.error < 0.9 * each.naive_error, each
        assert 0.7 < each.coverage < 0.9, each


@pytest.mark.parametrize("kind", Kind)
def test_every_kind_ships_and_beats_yesterdays_temperature(kind, kansas):
    starts = kansas.starts(every=71)
    first, *_ = score(band_of(Forecaster(SHIPPED / NAME, [kind]).quantiles(kansas, starts)), kansas, starts)
    assert first.error < 0.9 * first.naive_error


def test_the_shipped_model_is_small_and_free_of_noncommercial_data(forecaster):
    assert sum(path.stat().st_size for path in forecaster.folder.iterdir()) < 10_000_000
    assert not [source for source in forecaster.card.trained_on if "NC" in source.licence]


def test_a_forecast_does_not_see_the_future(forecaster, kansas):
    start = kansas.weather.hours[1000]
    past = replace(kansas, weather=kansas.weather.during(range(kansas.weather.hours.start, start)))
    among_others = forecaster.quantiles(kansas, np.array([start, start + 50]))[0]
    assert among_others == pytest.approx(forecaster.quantiles(past, np.array([start]))[0], abs=1e-3)


def test_the_spread_widens_when_less_is_known(forecaster, kansas):
    def spread(first, last):
        widths = []
        for start in kansas.starts(every=131, history=700):
            known = replace(kansas, weather=kansas.weather.during(range(start - first, start - last)))
            first_day = forecaster.quantiles(known, np.array([start]))[0, :2, :24]
            widths.append((first_day[..., P90] - first_day[..., P10]).mean(axis=1))
        return np.mean(widths, axis=0)

    everything = spread(672, 0)
    assert (spread(24, 0) > everything).all()
    assert (spread(672, 12) > 1.1 * everything).all()


@pytest.mark.parametrize("quantity", FORECAST)
def test_the_band_holds_for_a_quantity_that_ended_before_the_others(forecaster, kansas, quantity):
    starts, bands = kansas.starts(every=101, history=700), []
    for start in starts:
        past = kansas.weather.during(range(start - 672, start))
        past[quantity][:, -48:] = np.nan
        bands.append(band_of(forecaster.quantiles(replace(kansas, weather=past), np.array([start]))[0]))
    first_day, _ = (each for each in score(np.array(bands), kansas, starts) if each.quantity is quantity)
    assert first_day.coverage > 0.65


def test_a_soil_probe_alone_beats_no_change(forecaster, kansas):
    soil = {Quantity.SOIL_MOISTURE: kansas.weather[Quantity.SOIL_MOISTURE]}
    probe = replace(kansas, weather=Weather(kansas.weather.hours, soil))
    starts = probe.starts(every=71)
    scores = score(band_of(forecaster.quantiles(probe, starts)), probe, starts)
    assert [each.error < each.naive_error for each in scores] == [True, True]


def test_a_flooded_paddy_stays_flooded(forecaster, kansas):
    flooded = {**kansas.weather.series, Quantity.SOIL_MOISTURE: np.full((1, len(kansas.weather.hours)), 0.55)}
    paddy = replace(kansas, weather=Weather(kansas.weather.hours, flooded))
    soil = forecaster.quantiles(paddy, paddy.starts(every=211, history=240))[:, 2]
    assert soil[..., P50] == pytest.approx(0.55, abs=0.005)


@given(
    seed=st.integers(0, 1000),
    length=st.integers(1, 800),
    missing=st.floats(0, 1),
    heard=st.sets(st.sampled_from(HEARD)),
    latitude=st.floats(-90, 90),
    steady=st.booleans(),
)
def test_any_history_gives_ordered_possible_values_for_just_what_it_holds(
    forecaster, seed, length, missing, heard, latitude, steady
):
    random, series = np.random.default_rng(seed), {}
    for quantity in sorted(heard):
        values = random.uniform(*SCALES[quantity][1:], (1, 1 if steady else length))
        series[quantity] = np.where(random.random((1, length)) < missing, np.nan, values)
    weather = Weather(range(500_000 - length, 500_000), series)
    [quantiles] = forecaster.quantiles(Station(weather, latitude, 30), np.array([500_000]))
    for quantity, values in zip(FORECAST, quantiles, strict=True):
        if quantity in weather and np.isfinite(weather[quantity][0, -672:]).any():
            assert (np.diff(values) >= -1e-4).all()
            assert SCALES[quantity].lowest <= values.min() <= values.max() <= SCALES[quantity].highest
        else:
            assert np.isnan(values).all()


def test_the_farms_model_comes_first_unless_it_is_broken(tmp_path, caplog):
    own = shutil.copytree(SHIPPED / NAME, tmp_path / "models" / NAME)
    assert load_forecaster(tmp_path).folder == own
    (own / "rnn.onnx").write_bytes(b"cut short")
    (own / "card.json").touch()
    assert load_forecaster(tmp_path).folder == load_forecaster(tmp_path).folder == SHIPPED / NAME
    assert caplog.text.count("using the shipped forecaster") == 1
