"""From verdicts to news: once when a risk starts, once if it worsens, and sparingly after that."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import NamedTuple

from alerts.evidence import Verdict
from alerts.ledger import Ledger
from alerts.spells import DAY, Spell
from farm.news import Alarm, Episode, Kind, News, Priority
from farm.risks import DayRisk
from store.episodes import owe, settle

CALM = timedelta(days=5)  # without a warning, to end an episode: a week after its last infection weather
FORGOTTEN = timedelta(days=30)  # an episode that no verdict has touched for so long belongs to a past season
FIELD_GAP = timedelta(hours=12)  # between two routine texts about one field
USUAL_SLACK = 0.2  # how far the share of infection days must fall for them to be unusual again
BLIND_AFTER, SIGHTED_AFTER = timedelta(days=1), timedelta(hours=6)

PRIORITIES = {Kind.FOUND: Priority.PROMPT, Kind.WATCH: Priority.MINOR, Kind.CLEAR: Priority.MINOR}
OF_WEATHER = (Kind.WARNING, Kind.REMINDER, Kind.WORSE, Kind.STANDS_OUT, Kind.USUAL)


class Step(NamedTuple):
    episode: Episode | None  # as it now stands; None when there is none
    kind: Kind | None  # what to tell
    reason: str


def decide(ledger: Ledger, verdicts: Sequence[Verdict]) -> None:
    """Move each of a field's diseases one step on, and owe people whatever is news."""
    diseases = {verdict.disease for verdict in verdicts}
    last_text = max(
        (e.told for e in ledger.episodes.values() if e.told and e.subject in diseases), default=None
    )
    steps = [_step(ledger, verdict, last_text) for verdict in verdicts]
    shared = any(step.kind in OF_WEATHER for step in steps)
    for verdict, (episode, kind, reason) in zip(verdicts, steps, strict=True):
        if shared and not kind and verdict.level == Alarm.WARNING and not ledger.owed(verdict.disease):
            # It costs no further text, and brings the field's reminders into step.
            kind, reason = Kind.REMINDER, "told, in a message that is due for another disease"
        if episode:
            ledger.save(episode)
        else:
            ledger.close(verdict.disease)
        if kind:
            ledger.tell(_news(ledger, verdict, kind, last_text))
        ledger.note(verdict.disease, verdict.level, f"{verdict.why}; {reason}", verdict.evidence)

    for subject, episode in list(ledger.episodes.items()):  # known only from signs, which have lapsed
        if episode.level == Alarm.FOUND and subject not in diseases:
            ledger.close(subject)
    doubtful = [verdict for verdict in verdicts if verdict.doubtful]
    retake = ledger.news("field:photo", Kind.RETAKE, Alarm.WATCH, Priority.MINOR)
    if ledger.follow(retake, bool(doubtful)):
        ledger.withdraw(retake.subject)
    if doubtful:
        ledger.note(
            retake.subject, Alarm.WATCH, "a photo is doubtful; ask once for another", doubtful[0].evidence
        )


def follow_sight(ledger: Ledger, lacking: str | None) -> None:
    """Say once when a field can no longer be assessed, and once when it can."""
    blind = replace(ledger.news("field:readings", Kind.BLIND, Alarm.UNKNOWN), since=ledger.now - BLIND_AFTER)
    if ledger.follow(blind, bool(lacking), BLIND_AFTER, SIGHTED_AFTER):
        never_heard = ledger.owed(blind.subject)
        ledger.tell(ledger.news(blind.subject, Kind.SIGHTED, Alarm.NONE))
        for name, news in never_heard.items():
            settle(ledger.db, name, news)
        ledger.note(blind.subject, Alarm.NONE, "the field can be assessed again")
    elif lacking:
        ledger.note(blind.subject, Alarm.UNKNOWN, f"{lacking}; told once, after a day of running")


def _step(ledger: Ledger, verdict: Verdict, last_text: datetime | None) -> Step:
    episode = ledger.episodes.get(verdict.disease)
    if episode and ledger.now - episode.active > FORGOTTEN:
        episode = None
    untold = _refresh_untold(ledger, verdict)
    if verdict.level < Alarm.WARNING:
        return _calm_step(ledger, verdict, episode, bool(untold))

    before = episode or Episode(ledger.field, verdict.disease, Alarm.NONE, ledger.hour)
    spell, settings = verdict.spell, ledger.setup.alerts
    usual = spell.share >= settings.usual_share - USUAL_SLACK * before.usual
    after = replace(
        before,
        level=verdict.level,
        active=ledger.hour,
        occurred=before.occurred or spell.outlook == "occurred",
        usual=before.usual and usual,
    )
    told = replace(after, severe=before.severe or spell.severe, usual=usual)

    if verdict.level == Alarm.FOUND and before.level < Alarm.FOUND:
        return Step(after, Kind.FOUND, "told, as it is newly found")
    if spell.outlook not in ("occurred", "likely"):
        return Step(after, None, "already told")
    if any(news.kind is not Kind.WATCH and (not before.told or before.told < news.time) for news in untold):
        return Step(after, None, "its message is waiting to go")
    if not before.told:
        return Step(told, Kind.USUAL if usual else Kind.WARNING, "told, as an episode has begun")
    if after.usual:
        if not spell.stands_out:
            return Step(
                after, None, "not told: it holds on most days here, and this spell does not stand out"
            )
        if last_text and ledger.now - last_text < settings.usual_gap:
            return Step(after, None, "not told: this spell stands out, but the last text is recent")
        return Step(told, Kind.STANDS_OUT, "told, as this spell stands out")
    if spell.severe and not before.severe and not usual:
        return Step(told, Kind.WORSE, "told, as it has worsened")
    covered = _day(ledger, before.told + settings.remind_after)
    if _day(ledger, ledger.now) >= covered and _latest_day(spell) >= covered:
        return Step(
            told, Kind.USUAL if usual else Kind.REMINDER, "told again, as it has outlasted the last text"
        )
    return Step(after, None, f"already told, on {_day(ledger, before.told)}")


def _calm_step(ledger: Ledger, verdict: Verdict, episode: Episode | None, untold: bool) -> Step:
    if verdict.level == Alarm.WATCH and (not episode or episode.level == Alarm.WATCH):
        watching = Episode(ledger.field, verdict.disease, Alarm.WATCH, ledger.hour)
        return Step(watching, None if episode else Kind.WATCH, "texted once, to those who ask for watches")
    if not episode:
        return Step(None, None, "nothing to tell")
    if verdict.level == Alarm.UNKNOWN or ledger.now - episode.active < CALM:
        return Step(
            replace(episode, level=min(episode.level, Alarm.WARNING)), None, "the episode is not over yet"
        )
    if episode.usual and verdict.spell.share >= ledger.setup.alerts.usual_share - USUAL_SLACK:
        return Step(episode, None, "a lull in weather that is usual here")
    all_clear = (
        ledger.setup.alerts.all_clear and episode.told and not untold and verdict.spell.outlook != "unrated"
    )
    return Step(None, Kind.CLEAR if all_clear else None, "the episode is over")


def _refresh_untold(ledger: Ledger, verdict: Verdict) -> list[News]:
    """Bring held news up to date, and take back a forecast that has not come true. Returns what is left."""
    left = []
    for name, news in ledger.owed(verdict.disease).items():
        fresh = news
        if news.kind in OF_WEATHER and verdict.spell.outlook in ("occurred", "likely"):
            fresh = _dated(news, verdict.spell, ledger.now)
        elif news.kind in OF_WEATHER and news.since:
            fresh = replace(news, ended=True, ahead=None)
        elif news.ahead and Alarm.NONE <= verdict.level < news.level:
            settle(ledger.db, name, news)
            continue
        if fresh != news:
            owe(ledger.db, [name], fresh)
        left.append(fresh)
    return left


def _news(ledger: Ledger, verdict: Verdict, kind: Kind, last_text: datetime | None) -> News:
    level = Alarm.WARNING if kind in OF_WEATHER else verdict.level
    news = ledger.news(verdict.disease, kind, level, PRIORITIES.get(kind, Priority.ROUTINE))
    if kind is Kind.FOUND:
        return replace(news, since=verdict.seen)
    return replace(_dated(news, verdict.spell, ledger.now), not_before=last_text and last_text + FIELD_GAP)


def _dated(news: News, spell: Spell, now: datetime) -> News:
    ended = bool(spell.last and spell.last.start + 2 * DAY <= now)
    return replace(news, since=_within(spell.first), ahead=_within(spell.ahead), ended=ended)


def _within(day: DayRisk | None) -> datetime | None:
    """The morning of a calendar day, or the evening of a day that is counted from noon."""
    return day.start + DAY / 4 if day else None


def _latest_day(spell: Spell) -> date:
    return max(day.date for day in (spell.last, spell.ahead) if day)


def _day(ledger: Ledger, time: datetime) -> date:
    return time.astimezone(ledger.setup.farm.timezone).date()
