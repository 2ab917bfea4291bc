"""One field: its weather, each disease's days, and what people and photos have seen there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Annotated, Literal, get_args

from fastapi import Query

from alerts.standing import standing_of, verdicts
from farm.findings import Deed, Record
from farm.risks import DayRisk, Risk
from gateway.arguments import diseases_of, new_record
from gateway.views.farm import Assessed, FieldSummary, assessed, field_state, summarise
from gateway.views.photos import Photo, Spread, photos_view, spreads
from gateway.views.visit import Visit, require_field
from gateway.views.weather import WeatherView, weather_view
from store.records import add_record, records
from store.risks import latest_risks
from store.standings import latest_standings

USUAL_DAYS, RISK_DAYS = 4, 7
RECORDS_SHOWN, PHOTOS_SHOWN = 12, 6
SECOND_TAP = timedelta(minutes=1)

Days = Annotated[int, Query(ge=1, le=30, description="Of measured weather.")]


@dataclass(frozen=True)
class Day:
    """`level` is from measured weather alone. `probability` is that the day ends as infection weather."""

    date: date
    level: Literal["unknown", "low", "moderate", "high", "resting", "ahead"]
    infection: bool
    value: float | None
    reason: str | None
    probability: float | None


@dataclass(frozen=True)
class DiseaseDays:
    disease: str
    model: str
    warns_at: str
    spray_due: date | None
    days: list[Day]


@dataclass(frozen=True)
class FieldView:
    """`deeds` and each risk's days follow `dates`. `diseases` are those that a record may name."""

    summary: FieldSummary
    assessed: Assessed
    planted: date | None
    stage: str | None
    dates: list[date]
    deeds: list[list[Deed]]
    risks: list[DiseaseDays]
    weather: WeatherView
    diseases: list[str]
    records: list[Record]
    photos: list[Photo]
    trends: list[Spread]


@dataclass(frozen=True)
class NewRecord:
    """Without a `disease` it is of all the crop's, and without a `day` it is now."""

    field: str
    kind: Deed
    disease: str | None = None
    day: date | None = None


def field_view(visit: Visit, name: str, days: int = USUAL_DAYS) -> FieldView:
    db, config, now, words = visit
    require_field(config, name)
    risks, when = latest_risks(db, name), assessed(db, config, now)
    stored = latest_standings(db, name).get(name)
    # Weighed afresh, so that a sighting shows as soon as it is recorded.
    weighed = verdicts(db, config, name, now, risks)
    standing = standing_of(name, weighed, risks, not stored or stored.lacks_readings, words.zone)
    state = field_state(db, config, name, standing, when.stale, now)
    if not stored and state.blindness not in (None, "no_sensor"):
        state = state._replace(blindness="unassessed")

    field, today = config.fields[name], words.today
    season = field.season(today, config.farm.latitude)
    begun = [stage for stage, day in season.stages.items() if day <= today]
    reach = max(((risk.days[-1].date - today).days for risk in risks if risk.days), default=0)
    dates = [today + timedelta(offset) for offset in range(1 - RISK_DAYS, min(max(reach, 2), 3) + 1)]
    recorded = records(db, name)
    done = {(each.time.astimezone(words.zone).date(), each.kind) for each in recorded}
    return FieldView(
        summarise(words, state),
        when,
        season.start,
        begun[-1] if begun and today in season else None,
        dates,
        [[kind for kind in get_args(Deed) if (day, kind) in done] for day in dates],
        [_disease_days(visit, risk, dates, not state.blindness) for risk in risks if risk.days],
        weather_view(visit, name, days),
        diseases_of(config, [name]),
        recorded[::-1][:RECORDS_SHOWN],
        photos_view(visit, name, count=PHOTOS_SHOWN),
        spreads(visit, name),
    )


def record(visit: Visit, new: NewRecord) -> Record:
    """Sent twice, it is kept once. It comes after any other of its time, by which it is taken back."""
    require_field(visit.config, new.field)
    at = str(new.day) if new.day and new.day != visit.words.today else None
    made = new_record(visit.config, new.field, new.kind, new.disease or None, at, visit.now)
    with visit.db:
        lately = records(visit.db, new.field, made.time - SECOND_TAP)
        if near := [each for each in lately if each.time < made.time + SECOND_TAP]:
            if (near[-1].kind, near[-1].disease) == (made.kind, made.disease):
                return near[-1]
            made = replace(made, time=max(made.time, near[-1].time + timedelta.resolution))
        add_record(visit.db, made)
    return made


def _disease_days(visit: Visit, risk: Risk, dates: Sequence[date], current: bool) -> DiseaseDays:
    rated = {day.date: day for day in risk.days}
    days = [_day(visit, risk, when, rated.get(when), current) for when in dates]
    return DiseaseDays(risk.disease, risk.model, str(risk.warns_at), risk.spray_due, days)


def _day(visit: Visit, risk: Risk, when: date, day: DayRisk | None, current: bool) -> Day:
    blank = Day(when, "ahead" if when > visit.words.today else "unknown", False, None, None, None)
    if not day:
        return blank
    infection, probability = day.level >= risk.warns_at, day.probability if current else None
    # A day that was under way when the readings or the assessments stopped may have gone on to anything.
    unfinished = day.probability is not None or day is risk.days[-1]
    if day.reason.key == "not_begun" or (unfinished and not current and not infection):
        return replace(blank, probability=probability)
    level = "resting" if day.reason.key == "out_of_stage" else str(day.level)
    return Day(when, level, infection, day.value, visit.words.reason(day.reason), probability)  # type: ignore[arg-type]
