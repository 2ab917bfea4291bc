"""Each field's weather ahead, and the jobs that score it, correct it and fetch a second opinion."""

import logging
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from functools import partial

import numpy as np
from numpy.typing import NDArray

from farm.clock import hour_of
from farm.errors import Failure
from farm.quantities import Quantity
from farm.weather import Weather
from forecaster.weather import open_meteo, regional
from forecaster.weather.correction import LEARNING_HOURS, Correction, improve
from forecaster.weather.history import FORECAST, HEARD, LEAD_HOURS, Station
from forecaster.weather.model import load_forecaster
from forecaster.weather.scores import band_of, score
from gateway.config import Config
from gateway.daemon.jobs import Job, wait_for_assessment
from learning.serving import Load, load_network
from store import forecasts
from store.budgets import believed_day
from store.database import Database
from store.weather import field_weather

log = logging.getLogger(__name__)

STALE_HOURS = 24  # a quantity unheard for this long is not forecast: a guess must not hide a dead sensor
KEEP_EVERY = 7  # hours between the forecasts kept for scoring, so that they start at all times of day
SCORED_DAYS = 30
REVIEW_HOURS = 7 * 24  # trying a correction more often would only give luck more chances


def weather_ahead(
    db: Database, config: Config, measured: Mapping[str, Weather], load: Load = load_network
) -> dict[str, Weather]:
    """By field, trajectories for the 72 hours after its weather, which should hold HISTORY_HOURS."""
    stations = {name: _station(config, weather) for name, weather in measured.items()}
    if not (stations := {name: station for name, station in stations.items() if not _stale(station).all()}):
        return {}
    forecaster = load_forecaster(config.state_dir, config.forecast.models, load)
    outside, ahead, bands = regional_forecast(db, config), {}, []
    for (name, station), quantiles in zip(
        stations.items(), forecaster.latest([*stations.values()]), strict=True
    ):
        site, start = forecasts.site_of(config.fields[name].sensors), station.weather.hours.stop
        if found := forecasts.read_correction(db, site, forecaster.version):
            quantiles = Correction(*found[1]).apply(quantiles)
        if outside:
            quantiles = regional.blend(quantiles, station.weather, outside[1], issued=outside[0])
        quantiles[_stale(station)] = np.nan
        bands.append((site, start, band_of(quantiles)))
        ahead[name] = forecaster.patterns.trajectories(quantiles, start, station.longitude)
        # Only a gauge shows that rain reaches this crop, which may be under cover.
        if outside and Quantity.RAIN in station.weather:
            ahead[name] = regional.with_rain(ahead[name], outside[1])
    with db:
        for band in bands:
            forecasts.add_forecast(db, *band, apart=KEEP_EVERY)
    return ahead


def _stale(station: Station) -> NDArray[np.bool_]:
    """For each quantity that is forecast."""
    stop = station.weather.hours.stop
    return np.asarray(np.isnan(station.table(range(stop - STALE_HOURS, stop))[: len(FORECAST)]).all(axis=1))


def jobs(config: Config, load: Load = load_network) -> list[Job]:
    found = [
        Job("score forecasts", timedelta(hours=6), partial(score_forecasts, config)),
        Job("correct forecasts", timedelta(hours=6), partial(correct_forecasts, config, load)),
    ]
    if config.forecast.open_meteo.enabled:
        found.append(Job("fetch Open-Meteo", config.forecast.open_meteo.every, _Fetcher(config)))
    return found


def score_forecasts(config: Config, db: Database, now: datetime) -> None:
    """Hold the forecasts that were really issued to what the sensors then measured."""
    hour = hour_of(now)
    since = hour - SCORED_DAYS * 24
    scores = {}
    for site, sensors in _in_turn(sites(config)):
        if past := forecasts.past_forecasts(db, site, range(since, hour - LEAD_HOURS + 1)):
            station = _station(config, field_weather(db, sensors, range(since - 24, hour), FORECAST))
            bands = np.reshape(list(past.values()), (len(past), len(FORECAST), LEAD_HOURS, -1))
            scores[site] = len(past), score(bands, station, np.array(list(past)))
    forecasts.replace_scores(db, scores)
    forecasts.forget_forecasts(db, hour_of(believed_day(db, now)) - SCORED_DAYS * 24)


def correct_forecasts(config: Config, load: Load, db: Database, now: datetime) -> None:
    hour = hour_of(now)
    for site, sensors in _in_turn(sites(config)):
        forecaster = load_forecaster(config.state_dir, config.forecast.models, load)
        found = forecasts.read_correction(db, site, forecaster.version)
        if found and 0 <= hour - found[0] < REVIEW_HOURS:
            continue
        current = Correction(*found[1]) if found else Correction.none()
        station = _station(config, field_weather(db, sensors, range(hour - LEARNING_HOURS, hour), HEARD))
        if best := improve(forecaster, station, current):
            forecasts.save_correction(db, site, forecaster.version, hour, best)
            if not np.array_equal(best, current):
                log.info(
                    "the forecast's correction for %s changed, having lost on later weather",
                    ", ".join(sensors),
                )


def _in_turn(sites: Mapping[str, tuple[str, ...]]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """These jobs are long, so they give way to an assessment before each site."""
    for site in sites.items():
        wait_for_assessment()
        yield site


class _Fetcher:
    """Keeps the last good forecast through an outage, which it logs once."""

    def __init__(self, config: Config) -> None:
        self.config, self.failing = config, False

    def __call__(self, db: Database, now: datetime) -> None:
        try:
            weather = open_meteo.fetch(self.config.forecast.open_meteo, self.config.farm)
        except Failure as error:
            if not self.failing:
                log.warning("no forecast from Open-Meteo: %s; the local forecast carries on", error)
            self.failing = True
        else:
            forecasts.save_regional(db, self.config.farm, hour_of(now), weather)
            if self.failing:
                log.info("Open-Meteo answers again")
            self.failing = False


def regional_forecast(db: Database, config: Config) -> tuple[int, Weather] | None:
    return forecasts.read_regional(db, config.farm) if config.forecast.open_meteo.enabled else None


def sites(config: Config) -> dict[str, tuple[str, ...]]:
    return {
        forecasts.site_of(field.sensors): field.sensors for field in config.fields.values() if field.sensors
    }


def _station(config: Config, measured: Weather) -> Station:
    return Station(measured, config.farm.latitude, config.farm.longitude)
