"""Scouting records and their weather, for training and scoring outbreak models."""

import logging
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, time
from functools import cache
from pathlib import Path
from typing import NamedTuple

from farm import diseases
from farm.clock import hour_of
from farm.crops import crop_named
from farm.dates import DateOrder
from farm.errors import BadInput
from farm.settings import plain_word, suggest
from forecaster.outbreaks.cases import NEEDS, Cases, Question, gather
from forecaster.outbreaks.daily import SUMMARY, Site
from forecaster.outbreaks.features import WINDOW_DAYS
from forecaster.outbreaks.scouting import Visit, read_visits, replied_visits
from forecaster.outbreaks.summaries import read_summaries
from forecaster.weather.settings import Kind
from gateway.arguments import disease_named, field_named
from gateway.config import Config
from sensors.loggers.weather import read_weather
from store.database import open_store
from store.records import records
from store.weather import field_weather

log = logging.getLogger(__name__)

LONGEST_LEAD = 28


class Sources(NamedTuple):
    config: Config | None
    records: Path | None
    weather: Path | None
    daily: Path | None
    order: DateOrder | None


def kinds_of(given: Sequence[Kind] | None) -> list[str]:
    return [kind.value for kind in Kind if not given or kind in given]


def read_cases(
    sources: Sources, only: Sequence[str], lead: int | None, at_least: float | None, rise: float | None
) -> list[Cases]:
    """For each disease that has enough records. It is an error if none has."""
    if sources.weather and sources.daily:
        raise BadInput("give --weather or --daily, not both")
    if at_least is not None and rise is not None:
        raise BadInput("give --at-least or --rise, not both")
    if any(value is not None and not value > 0 for value in (at_least, rise)):
        raise BadInput("--at-least and --rise take a number above 0")
    visits = _visits(sources)
    names = list(_diseases(sources.config, visits, only))
    visits = [visit for visit in visits if visit.disease in (*names, None)]
    sites = _sites(sources, visits, names)
    found, refusals = [], []
    for name in names:
        question = Question(lead or diseases.disease_named(name).incubation_days[0], at_least, rise)
        try:
            found.append(gather(name, _telling(sources.config, visits, name), sites, question))
        except BadInput as error:
            refusals.append(str(error))
    if not found:
        raise BadInput("\n".join(refusals))
    for refusal in refusals:
        log.warning("%s", refusal)
    return found


def hosts(config: Config, disease: str) -> dict[str, str]:
    """The fields that can get this disease, by their plain names, and the crop of each."""
    section = config.diseases.get(disease)
    return {
        plain_word(name): field.crop
        for name, field in config.fields.items()
        if disease in (*crop_named(field.crop).diseases, *field.diseases)
        or (section and field.crop in section.crops)
    }


def _telling(config: Config | None, visits: list[Visit], disease: str) -> list[Visit]:
    """A clear rice field says nothing of potato blight, unless it has been scored for that too."""
    if not config:
        return visits
    scored = {visit.field for visit in visits if visit.disease == disease}
    immune = set(map(plain_word, config.fields)) - hosts(config, disease).keys() - scored
    return [visit for visit in visits if visit.field not in immune]


def _visits(sources: Sources) -> list[Visit]:
    """Fields are known by their plain names, however they were typed."""
    if sources.records:
        visits = read_visits(sources.records, sources.order)
    else:
        config = _config(sources, "name a table of scouting records")
        db = open_store(config.state_dir)
        replies = [record for field in config.fields for record in records(db, field)]
        visits = replied_visits(replies, config.farm.timezone)
    return [visit._replace(field=plain_word(visit.field)) for visit in visits]


def _diseases(config: Config | None, visits: Sequence[Visit], only: Sequence[str]) -> Iterator[str]:
    recorded = sorted({visit.disease for visit in visits if visit.disease})
    if not (only or recorded):
        raise BadInput(f"no record names a disease yet. {NEEDS}")
    for name in dict.fromkeys(map(plain_word, only or recorded)):
        yield disease_named(config, name, config.fields) if config and config.fields else name


def _sites(sources: Sources, visits: Sequence[Visit], names: Sequence[str]) -> dict[str, Site]:
    fields = sorted({visit.field for visit in visits})
    if sources.daily:
        tables = read_summaries(sources.daily, sources.order, names)
        if len(tables) == 1:
            return dict.fromkeys(fields, *tables.values())
        for field in fields:
            if field not in tables:
                raise BadInput(
                    f"{sources.daily}: there is no weather for {field!r}; {suggest(field, tables)}"
                )
        return tables
    if sources.weather:
        farm = _config(sources, "give daily weather with --daily").farm
        return dict.fromkeys(fields, Site.of(read_weather(sources.weather, farm=farm), farm.timezone, names))
    return _stored(_config(sources, "give daily weather with --daily"), visits, names)


def _stored(config: Config, visits: Sequence[Visit], names: Sequence[str]) -> dict[str, Site]:
    db = open_store(config.state_dir)
    hours = [hour_of(datetime.combine(visit.day, time(), UTC)) for visit in visits]

    @cache
    def site(sensors: frozenset[str]) -> Site:
        span = range(min(hours) - 24 * (WINDOW_DAYS + LONGEST_LEAD + 7), max(hours) + 48)
        return Site.of(
            field_weather(db, sorted(sensors), span, set(SUMMARY.values())), config.farm.timezone, names
        )

    only = next(iter(config.fields)) if len(config.fields) == 1 else ""
    return {
        field: site(frozenset(config.fields[field_named(config, field or only)].sensors))
        for field in sorted({visit.field for visit in visits})
    }


def _config(sources: Sources, otherwise: str) -> Config:
    if not sources.config:
        raise BadInput(f"there is no config.toml; name the config file with --config, or {otherwise}")
    return sources.config
