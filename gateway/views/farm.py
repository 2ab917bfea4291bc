"""Each field's level, why, and what to do."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple, get_args

from alerts.standing import in_season, open_rules
from farm.news import Alarm
from farm.standings import Standing, Threat
from gateway.config import Config
from gateway.views.visit import Paging, Visit, one_page
from gateway.views.words import PageWords
from store.database import Database
from store.standings import last_assessed, latest_standings

FIELDS_A_PAGE = 24
# An assessment is stale once the next but one is due, within these bounds.
SOONEST_STALE, LATEST_STALE = timedelta(minutes=15), timedelta(hours=26)

Grade = Literal["found", "warning", "unknown", "watch", "low", "resting"]  # in order of attention
Blindness = Literal["no_sensor", "unassessed", "stale", "no_readings", "unrated"]
GRADES: dict[Alarm, Grade] = {
    Alarm.FOUND: "found",
    Alarm.WARNING: "warning",
    Alarm.WATCH: "watch",
    Alarm.NONE: "low",
    Alarm.UNKNOWN: "unknown",
}
UNRATED: dict[str, Grade] = {"unrated": "unknown", "resting": "resting"}  # no alarm, but not for fair weather


class FieldState(NamedTuple):
    name: str
    level: Grade
    threats: tuple[Threat, ...] = ()
    rules: tuple[str, ...] = ()  # subjects, such as `rule:frost`
    blindness: Blindness | None = None


@dataclass(frozen=True)
class Concern:
    """A disease, or a plain rule such as frost.

    Infection weather ran from `since` to `last`, and has this `chance` on the day `ahead`.
    """

    subject: str
    title: str
    level: Grade
    why: str
    advice: str | None
    since: date | None = None
    last: date | None = None
    ahead: date | None = None
    chance: float | None = None
    weather: str | None = None
    caveat: str | None = None
    doubtful_photo: bool = False


@dataclass(frozen=True)
class FieldSummary:
    """With any `blindness`, the level is never `low` or `watch`."""

    name: str
    crop: str
    level: Grade
    blindness: Blindness | None
    concerns: list[Concern]


@dataclass(frozen=True)
class Assessed:
    time: datetime | None
    stale: bool


@dataclass(frozen=True)
class FarmView:
    name: str
    assessed: Assessed
    counts: dict[Grade, int]
    fields: list[FieldSummary]
    paging: Paging


def farm_view(visit: Visit, level: Grade | None = None, page: int = 1) -> FarmView:
    """The fields that most need attention come first."""
    db, config, now, words = visit
    order = get_args(Grade)
    states = sorted(field_states(db, config, now), key=lambda state: order.index(state.level))
    counts = Counter(state.level for state in states)
    shown, paging = one_page([state for state in states if level in (None, state.level)], page, FIELDS_A_PAGE)
    fields = [summarise(words, state) for state in shown]
    return FarmView(config.farm.name, assessed(db, config, now), dict(counts), fields, paging)


def assessed(db: Database, config: Config, now: datetime) -> Assessed:
    time = last_assessed(db)
    patience = min(max(2 * config.forecast.every, SOONEST_STALE), LATEST_STALE)
    return Assessed(time, time is not None and abs(now - time) > patience)


def field_states(db: Database, config: Config, now: datetime) -> list[FieldState]:
    standings, stale = latest_standings(db), assessed(db, config, now).stale
    return [field_state(db, config, name, standings.get(name), stale, now) for name in config.fields]


def field_state(
    db: Database, config: Config, name: str, standing: Standing | None, stale: bool, now: datetime
) -> FieldState:
    if not in_season(config, name, now):
        return FieldState(name, "resting")
    causes: dict[Blindness, bool] = {
        "no_sensor": not config.fields[name].sensors,
        "unassessed": not standing,
        "stale": stale,
        "no_readings": bool(standing and standing.lacks_readings),
        "unrated": bool(standing and standing.blind),
    }
    blindness = next((cause for cause, holds in causes.items() if holds), None)
    threats = standing.threats if standing else ()
    rules = tuple(open_rules(db, name) if config.rules else ())
    gravest = max([Alarm.WARNING if rules else Alarm.NONE, *(threat.level for threat in threats)])
    return FieldState(name, _grade(gravest, blindness), threats, rules, blindness)


def summarise(words: PageWords, state: FieldState) -> FieldSummary:
    concerns = [_rule(words, subject) for subject in state.rules]
    concerns += [_disease(words, threat, state.blindness) for threat in state.threats]
    concerns.sort(key=lambda concern: (concern.level != "found", concern.level != "warning"))
    crop = words.setup.fields[state.name].crop
    return FieldSummary(state.name, crop, state.level, state.blindness, concerns)


def _grade(level: Alarm, blindness: Blindness | None) -> Grade:
    """A warning outlasts the readings that raised it. Calm does not."""
    return "unknown" if blindness and level < Alarm.WARNING else GRADES[level]


def _rule(words: PageWords, subject: str) -> Concern:
    family, _, name = subject.partition(":")
    advice = words.about("action", name) or words.say("action.rule")
    return Concern(subject, words.subject(subject), "warning", words.say(f"limit.{family}"), advice)


def _disease(words: PageWords, threat: Threat, blindness: Blindness | None) -> Concern:
    level = _grade(threat.level, blindness)
    title = words.name("disease", threat.disease)
    if level != GRADES[threat.level]:
        why = words.say("said.unknown")
        return Concern(threat.disease, title, level, why, None, doubtful_photo=threat.doubtful)
    return Concern(
        threat.disease,
        title,
        UNRATED.get(threat.outlook, level) if level == "low" else level,
        words.translate(threat.why),
        words.action(threat.disease, threat.level),
        threat.since,
        threat.last,
        threat.ahead,
        threat.chance,
        words.reason(threat.weather) if threat.weather else None,
        words.translate(threat.caveat) if threat.caveat else None,
        threat.doubtful,
    )
