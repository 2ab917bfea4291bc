"""One assessment of the whole farm. The daemon calls it, and so does `replay`."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from alerts import episodes, rules, standing
from alerts.evidence import Verdict
from alerts.ledger import Ledger, count_running_time
from alerts.post import post
from alerts.sight import follow_sight
from farm.clock import hour_of, start_of_hour
from farm.quantities import Quantity
from farm.risks import Risk
from farm.standings import Standing
from farm.weather import Weather
from forecaster.diseases.model import Model
from forecaster.diseases.rating import SOIL, heeds_soil, hours_needed, rate_field
from forecaster.outbreaks.model import learned_models, ready_models
from forecaster.weather.history import HEARD, HISTORY_HOURS
from gateway.config import Config
from gateway.outlook import weather_ahead
from learning.serving import Load, load_network
from store.database import Database
from store.marks import set_mark
from store.records import records
from store.risks import keep_only_risks, save_risks
from store.snapshot import snapshot
from store.standings import latest_standings, save_standings
from store.weather import field_weather

log = logging.getLogger(__name__)

ESSENTIAL = (Quantity.AIR_TEMPERATURE, Quantity.RELATIVE_HUMIDITY)
SIGHT_HOURS = 6
FIRST_HOURS = 48  # of a new sensor, in which the models are still waiting for a whole day
SITES_AT_ONCE = 10  # forecast together, which bounds the memory

Site = tuple[str, ...]  # fields that share their sensors, and so the work


class Sky(NamedTuple):
    measured: Weather
    ahead: Weather | None


def assess(
    db: Database,
    config: Config,
    now: datetime,
    only: Collection[str] | None = None,
    load: Load = load_network,
) -> None:
    """Read, forecast, rate, weigh, queue: every field, or only these."""
    names = [name for name in config.fields if only is None or name in only]
    with db:
        count_running_time(db, now, max(2 * config.forecast.every, timedelta(hours=12)))
    rules.check_readings(db, config, now, names)
    standings: dict[str, Standing] = {}
    rated: set[tuple[str, str]] = set()
    for sites in _sites(config, names, now):
        for turn in db.turns(_read_forecast_and_rate(db, config, sites, now, load)):
            with db:
                for name, risks, sky in turn:
                    rated |= save_risks(db, risks)
                    standings[name] = _weigh(Ledger(db, config, name, now), risks, sky)
    for unwatched in db.turns(name for name in names if name not in standings):
        with db:
            standings |= {name: _weigh(Ledger(db, config, name, now), (), None) for name in unwatched}
    with db:
        earlier = {} if only is None else latest_standings(db)
        save_standings(db, list((earlier | standings).values()), now)
        if only is None:
            keep_only_risks(db, rated)
    post(db, config, now)  # once all are decided, so that their news can share a text


def _sites(config: Config, names: Iterable[str], now: datetime) -> list[list[Site]]:
    """Of the fields that are in season and have sensors, some at a time."""
    sharing: dict[frozenset[str], list[str]] = {}
    for name in names:
        if (sensors := config.fields[name].sensors) and standing.in_season(config, name, now):
            sharing.setdefault(frozenset(sensors), []).append(name)
    sites = list(map(tuple, sharing.values()))
    return [sites[start : start + SITES_AT_ONCE] for start in range(0, len(sites), SITES_AT_ONCE)]


def _read_forecast_and_rate(
    db: Database, config: Config, sites: Sequence[Site], now: datetime, load: Load
) -> Iterator[tuple[str, list[Risk], Sky]]:
    taught = any(learned_models(config.state_dir))
    with snapshot(db):
        measured = {site: _read(db, config, site, now, all_soil=taught) for site in sites}
    for site, sky in _forecast(db, config, measured, now, load).items():
        learned = ready_models(config.state_dir, sky.measured, now) if taught else []
        yield from ((name, risks, sky) for name, risks in _rate(db, config, site, sky, now, learned))


def _read(db: Database, config: Config, site: Site, now: datetime, all_soil: bool) -> Weather:
    fields, hour = [config.fields[name] for name in site], hour_of(now)
    needed = [hours_needed(field, config.farm, now).start for field in fields]
    hours, sensors = range(min(hour - HISTORY_HOURS, *needed), hour + 1), fields[0].sensors
    # Soil probes can be most of a farm's sensors, and few models want more of them than the forecast does.
    if all_soil or any(heeds_soil(field, config.farm, config.diseases) for field in fields):
        return field_weather(db, sensors, hours)
    air = field_weather(db, sensors, hours, set(Quantity) - SOIL)
    soil = field_weather(db, sensors, range(hour - HISTORY_HOURS, hour + 1), SOIL.intersection(HEARD))
    return Weather(hours, {**air.series, **soil.during(hours).series})


def _forecast(
    db: Database, config: Config, measured: Mapping[Site, Weather], now: datetime, load: Load
) -> dict[Site, Sky]:
    """A forecast that fails must not silence the warnings that measured weather can give."""
    hours = range(hour_of(now) - HISTORY_HOURS, hour_of(now))
    recent = {site[0]: weather.during(hours) for site, weather in measured.items()}
    ahead, fault = {}, None
    try:
        ahead = weather_ahead(db, config, recent, load)
    except Exception as error:
        fault = str(error) or type(error).__name__
    for name in recent:
        if set_mark(db, "failing", f"the forecast for {name}", fault) and fault:
            log.error("the forecast for %s fails: %s", name, fault)
    return {site: Sky(weather, ahead.get(site[0])) for site, weather in measured.items()}


def _rate(
    db: Database, config: Config, site: Site, sky: Sky, now: datetime, learned: Sequence[Model]
) -> Iterator[tuple[str, list[Risk]]]:
    """Fields with the same crop, dates, thresholds and sprays are rated once."""
    rated: dict[object, list[Risk]] = {}
    for name in site:
        field, lately = config.fields[name], records(db, name, since=start_of_hour(sky.measured.hours.start))
        sprays = [(each.time, each.disease) for each in lately if each.kind == "sprayed"]
        alike = field.model_dump_json(exclude={"sensors", "cameras"}, exclude_unset=True), *sprays
        if alike not in rated:
            rated[alike] = rate_field(name, field, config.farm, config.diseases, *sky, now, lately, learned)
        yield name, [replace(risk, field=name) for risk in rated[alike]]


def _weigh(ledger: Ledger, risks: Sequence[Risk], sky: Sky | None) -> Standing:
    verdicts = standing.verdicts(ledger.db, ledger.setup, ledger.field, ledger.now, risks)
    episodes.decide(ledger, verdicts)
    lacking = _lacking(sky.measured, verdicts) if sky else None
    follow_sight(ledger, lacking, watched=bool(sky))
    rules.drop_lapsed(ledger)
    rules.check_forecast(ledger, sky.ahead if sky else None)
    return standing.standing_of(ledger.field, verdicts, risks, bool(lacking), ledger.setup.farm.timezone)


def _lacking(measured: Weather, verdicts: Sequence[Verdict]) -> str | None:
    """Why a field cannot be assessed, if it cannot."""
    for quantity in ESSENTIAL:
        if quantity not in measured or np.isnan(measured[quantity][:, -SIGHT_HOURS:]).all():
            return f"no sound reading of {quantity.replace('_', ' ')} has come for {SIGHT_HOURS} hours"
    is_new = np.isnan(measured[ESSENTIAL[0]][:, :-FIRST_HOURS]).all()
    blind = verdicts and standing.is_unknown(verdicts) and not is_new
    return "no disease model has the readings that it needs" if blind else None
