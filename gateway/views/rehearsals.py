"""A field's past season, replayed in the worker a second at a time, so that photos can go in between."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from time import monotonic, sleep
from typing import NamedTuple

from farm.clock import hour_of, start_of_hour
from farm.errors import BadInput, Failure
from farm.findings import Record
from gateway.config import Config
from gateway.daemon.worker import Worker
from store.database import open_store
from store.weather import field_weather

TURN_S = 1.0
GAP_S = 0.01  # without it, the worker would be taken again before a waiting photo woke


class Rehearsal(NamedTuple):
    """`config` has the one field."""

    config: Config
    disease: str
    since: date
    until: date
    records: list[Record]


@dataclass(frozen=True)
class Text:
    time: datetime
    text: str
    of_disease: bool


@dataclass(frozen=True)
class Run:
    """`since` and `until` are the first and last day of the season that have readings.

    `days_of_warning` has, for each sighting on those days, how long before it the first warning went out.
    """

    since: date
    until: date
    texts: list[Text]
    days_of_warning: dict[date, int | None]


def rehearse(worker: Worker, rehearsal: Rehearsal, now: datetime, report: Callable[[float], None]) -> Run:
    """Reports the share that is done. A worker holds one rehearsal at a time."""
    worker.run(_begin, rehearsal, now)
    while not isinstance(step := worker.run(_advance, TURN_S), Run):
        report(step)
        sleep(GAP_S)
    return step


# The rest runs in the worker.

_under_way: Iterator[float | Run] = iter(())


def _begin(rehearsal: Rehearsal, now: datetime) -> None:
    global _under_way
    _under_way = _steps(rehearsal, now)


def _advance(seconds: float) -> float | Run:
    deadline = monotonic() + seconds
    for step in _under_way:
        if isinstance(step, Run) or monotonic() >= deadline:
            return step
    raise Failure("the worker was restarted during the replay; try again")


def _steps(rehearsal: Rehearsal, now: datetime) -> Iterator[float | Run]:
    """The field's sensors are put together once, not at every assessment."""
    from forecaster.diseases.rating import hours_needed
    from gateway.replay import days_of_warning, from_weather, replaying, season_hours

    config, disease, since, until, records = rehearsal
    [(name, field)], zone = config.fields.items(), config.farm.timezone
    first, last = (datetime.combine(day, time(), zone) for day in (since, until + timedelta(1)))
    hours = range(hours_needed(field, config.farm, first).start, hour_of(min(last, now)))
    with closing(open_store(config.state_dir)) as db:
        past = replace(from_weather(field_weather(db, field.sensors, hours)), records=records)
    try:
        covered = season_hours(config, past, since, until)
    except BadInput as error:
        raise BadInput(f"{name} has no readings from that season; choose another day") from error
    for progress in replaying(config, past, since, until):
        yield progress.share

    since, until = (max(start_of_hour(covered[end]), first).astimezone(zone).date() for end in (0, -1))
    texts = [
        Text(each.created, each.text, any(news.subject == disease for news in each.news))
        for each in progress.messages
    ]
    sightings = [each.time for each in records if (each.kind, each.disease) == ("seen", disease)]
    leads = {
        day: max(days_of_warning(config, progress.messages, day, name, disease), default=None)
        for day in (each.astimezone(zone).date() for each in sightings)
        if since <= day <= until
    }
    yield Run(since, until, texts, leads)
