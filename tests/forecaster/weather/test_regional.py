import numpy as np

from farm.quantities import Quantity
from farm.weather import Weather
from forecaster.weather.quantiles import P50
from forecaster.weather.regional import blend

TEMPERATURE = Quantity.AIR_TEMPERATURE


def error_ratio(forecaster, station, regional):
    """The blend's temperature error, over that of the local forecast."""
    starts = station.starts(every=97, history=400)
    local = forecaster.quantiles(station, starts)
    pasts = (station.weather.during(range(start - 336, start)) for start in starts)
    regional = Weather(station.weather.hours, {TEMPERATURE: regional})
    blended = np.array(
        [blend(each, past, regional, past.hours.stop) for each, past in zip(local, pasts, strict=True)]
    )
    errors = [np.nanmean(np.abs(each[..., P50] - station.after(starts))[:, 0]) for each in (blended, local)]
    return errors[0] / errors[1]


def test_a_good_regional_forecast_helps_though_its_valley_is_colder(forecaster, kansas):
    truth = kansas.weather[TEMPERATURE]
    noise = np.random.default_rng(0).normal(0, 1, truth.shape)
    assert error_ratio(forecaster, kansas, 0.8 * truth - 5 + noise) < 0.5


def test_one_that_has_nothing_to_do_with_the_site_does_little_harm(forecaster, kansas):
    assert error_ratio(forecaster, kansas, np.roll(kansas.weather[TEMPERATURE], 40 * 24)) < 1.03


def test_one_with_no_hours_in_common_is_ignored(forecaster, kansas):
    assert abs(error_ratio(forecaster, kansas, kansas.weather[TEMPERATURE] * np.nan) - 1) < 1e-5
