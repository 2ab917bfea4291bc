"""Rate a field: each of its diseases, from the recent past to the end of the forecast."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

from farm.clock import hour_of, start_of_hour
from farm.crops import crop_named
from farm.fields import Field, Season
from farm.findings import Record
from farm.quantities import Quantity
from farm.risks import DayRisk, Level, Reason, Risk
from farm.site import Farm
from farm.weather import Weather
from forecaster.diseases.choice import models_for
from forecaster.diseases.days import Figures
from forecaster.diseases.engine import Calendar, Rating, blank_risk, lacks
from forecaster.diseases.history import Future, History, LocalDays
from forecaster.diseases.model import Model
from forecaster.diseases.settings import DiseaseSettings, RatedField, Wetness

SOIL = frozenset({Quantity.SOIL_MOISTURE, Quantity.SOIL_TEMPERATURE})
PAST_DAYS = 50  # how far back a risk's days reach
_LEAD_DAYS = 30  # the furthest that a model looks before its first day


def hours_needed(field: Field, farm: Farm, now: datetime) -> range:
    """The measured hours that `rate_field` uses."""
    local = LocalDays.near(farm.timezone, hour_of(now))
    today = local.date_of(hour_of(now))
    first = _first_day(field.season(today, farm.latitude), today)
    return range(local.hours(first, today).start, hour_of(now) + 1)


def heeds_soil(field: RatedField, farm: Farm, diseases: Mapping[str, DiseaseSettings]) -> bool:
    """Whether any of the field's published or own models looks at the soil."""
    return any(SOIL.intersection(model.needs) for model in models_for(field, farm.latitude, diseases))


def rate_field(
    name: str,
    field: RatedField,
    farm: Farm,
    diseases: Mapping[str, DiseaseSettings],
    measured: Weather,
    ahead: Weather | None,
    now: datetime,
    records: Sequence[Record] = (),
    learned: Iterable[Model] = (),
) -> list[Risk]:
    """One risk for each disease of the field, or none out of season.

    A learned model takes the place of its disease's default.
    """
    models = models_for(field, farm.latitude, diseases, learned)
    return rate_models(name, field, farm, models, measured, ahead, now, records)


def rate_models(
    name: str,
    field: RatedField,
    farm: Farm,
    models: Iterable[Model],
    measured: Weather,
    ahead: Weather | None,
    now: datetime,
    records: Sequence[Record] = (),
) -> list[Risk]:
    local, hour = LocalDays.near(farm.timezone, hour_of(now)), hour_of(now)
    today = local.date_of(hour)
    season = field.season(today, farm.latitude)
    if today not in season:
        return []
    last = max(today + timedelta(1), local.date_of(ahead.hours.stop - 1) if ahead else today)
    history = History(measured, local, _first_day(season, today), last, field.wetness_rule, hour)
    future = Future(history, ahead) if ahead else None
    risks = []
    for model in models:
        risk = blank_risk(name, model)
        if lacking := lacks(model, history.series, history.wetness) + lacks_dates(model, field):
            risks.append(replace(risk, unavailable=lacking[0]))
            continue
        sprays = [
            local.date_of(hour_of(record.time))
            for record in records
            if record.kind == "sprayed"
            and record.field == name
            and record.disease in (None, model.disease)
            and record.time <= now
        ]
        rating = Rating(model, history, _calendar(model, field, season, today, sprays))
        risks.append(_risk(risk, rating, future, hour))
    return risks


def lacks_dates(model: Model, field: Field) -> list[Reason]:
    """The date, if any, that the grower must give before the model can run."""
    crop = crop_named(field.crop)
    stage = model.stages[0]
    if stage in crop.unguessable and stage not in field.stages:
        return [Reason("needs_date", {"stage": stage})]
    if model.counts_days and not (crop.wakes_in or field.planted or field.harvest or field.stages):
        return [Reason("needs_date", {"stage": "planting"})]
    return []


def _season_start(season: Season, today: date) -> date:
    """Without dates, sums run from the start of the last quarter, which does not move from day to day."""
    earlier = today - timedelta(92)
    return season.start or date(earlier.year, earlier.month - (earlier.month - 1) % 3, 1)


def _first_day(season: Season, today: date) -> date:
    return min(_season_start(season, today) - timedelta(_LEAD_DAYS), today - timedelta(PAST_DAYS + 1))


def _calendar(model: Model, field: Field, season: Season, today: date, sprays: list[date]) -> Calendar:
    first, until = model.stages
    opens = season.stages.get(first or "", _season_start(season, today))
    closes = season.stages.get(until, date.max)
    planted = field.planted if crop_named(field.crop).wakes_in else season.start
    return Calendar(planted, opens, closes, sprays)


def _risk(risk: Risk, rating: Rating, future: Future | None, hour: int) -> Risk:
    model, today = rating.model, (hour - rating.start_of(0)) // 24
    days = rating.day_risks(range(max(today - PAST_DAYS, 0), today + 1), cautious=True)
    members: Figures = {}
    if future and not lacks(model, future.ahead.series, Wetness()):
        members = rating.forecast(future)
        warned = members["level"][:, today - rating.history.size :] >= model.warns_at.value
        covered = max((future.ahead.hours.stop - rating.start_of(today)) // 24, 0)  # to their end
        for day, count in enumerate(warned.sum(axis=0)[:covered].tolist(), today):
            if day > today:
                days.append(_day_to_come(rating, day))
            days[-1].probability = count / len(warned)
    return replace(risk, days=days, spray_due=rating.spray_due(today, members))


def _day_to_come(rating: Rating, day: int) -> DayRisk:
    start = start_of_hour(rating.start_of(day))
    when = rating.history.first + timedelta(day)
    return DayRisk(when, start, Level.UNKNOWN, None, Reason("not_begun"), None, None, None)
