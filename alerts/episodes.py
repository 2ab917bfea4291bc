"""From verdicts to news: once when a risk starts, once if it worsens, and sparingly after that."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import NamedTuple

from alerts.evidence import Verdict
from alerts.ledger import Ledger
from alerts.spells import SPELL_DAYS, Spell
from farm.news import Alarm, Episode, Kind, News, Priority
from farm.risks import DayRisk
from farm.spans import DAY
from store.episodes import owe, settle


class Pace(NamedTuple):
    """How long after the last text about a field the next one may follow."""

    first: timedelta  # of a disease that has not been told lately
    worse: timedelta  # of a worsening
    repeat: timedelta  # of a disease that has been told lately
    reminder: timedelta  # of an episode that goes on


# A blight spray lasts a week, so most crops need each week's infection weather. Rice and cassava are
# scouted instead, and have several diseases that follow the same humid spells. A new one is still
# told before blast or bacterial blight can show.
SPRAYED, SCOUTED = Pace(*[DAY / 2] * 4), Pace(3 * DAY, 14 * DAY, 14 * DAY, 18 * DAY)
PACES = {"rice": SCOUTED, "cassava": SCOUTED}

SIGNS_SHOW = 4 * DAY  # after a spell: no pace holds its news longer, for by then there are leaves to check
CALM = 5 * DAY  # without a warning, to end an episode: a week after its last infection weather
FORGOTTEN = 45 * DAY
SPREAD_AGAIN = 21 * DAY  # by when the photos that were told of have left the trend
JUST_TOLD = 3 * DAY
USUAL_SLACK = 0.2  # how far the share of infection days must fall for them to be unusual again

PRIORITIES = {
    Kind.SPREADING: Priority.PROMPT,
    Kind.FOUND: Priority.PROMPT,
    Kind.WATCH: Priority.MINOR,
    Kind.CLEAR: Priority.MINOR,
}
OF_WEATHER = (Kind.WARNING, Kind.REMINDER, Kind.WORSE, Kind.STANDS_OUT, Kind.USUAL)


class Step(NamedTuple):
    episode: Episode  # as it now stands; its level is none between two episodes
    reason: str
    kind: Kind | None = None  # what to tell
    gap: timedelta = timedelta()  # and how long after the field's last text


def decide(ledger: Ledger, verdicts: Sequence[Verdict]) -> None:
    """Move each of a field's diseases one step on, and owe people whatever is news."""
    rated = {verdict.disease for verdict in verdicts}
    for subject, episode in list(ledger.episodes.items()):
        if subject in rated and ledger.now - episode.active > FORGOTTEN:
            ledger.close(subject)
        elif subject not in rated and episode.level == Alarm.FOUND:  # it was known only from signs
            ledger.drop(subject)
    told = [episode.told for episode in ledger.episodes.values() if episode.told and episode.subject in rated]
    last_text = max(told, default=None)
    # Diseases that are all usual follow the same humid spells, so the first says which stand out.
    shares = {verdict.disease: verdict.spell.share for verdict in verdicts}
    followers = [name for name, share in shares.items() if share >= ledger.setup.alerts.usual_share][1:]
    steps = [_step(ledger, verdict, last_text, verdict.disease not in followers) for verdict in verdicts]
    shared = any(step.kind in OF_WEATHER for step in steps)
    for verdict, step in zip(verdicts, steps, strict=True):
        if rides := shared and not step.kind and _may_join(ledger, verdict, step.episode):
            # It costs no further text, and brings the field's reminders into step.
            step = Step(step.episode, "told, with another disease", Kind.REMINDER)
        if step.episode.level > Alarm.NONE or step.episode.told:
            ledger.save(step.episode)
        else:
            ledger.close(verdict.disease)
        if step.kind:
            news = _news(ledger, verdict, step.kind)
            ledger.tell(replace(news, not_before=last_text and last_text + step.gap, rides=rides))
        ledger.note(verdict.disease, verdict.level, f"{verdict.why}; {step.reason}", verdict.evidence())
    _ask_for_photo(ledger, [verdict for verdict in verdicts if verdict.doubtful])


def _ask_for_photo(ledger: Ledger, doubtful: Sequence[Verdict]) -> None:
    retake = ledger.news("field:photo", Kind.RETAKE, Alarm.WATCH, Priority.MINOR)
    if ledger.follow(retake, bool(doubtful)):
        ledger.withdraw(retake.subject)
        ledger.note(retake.subject, Alarm.NONE, "no photo is in doubt any longer")
    elif doubtful:
        ledger.note(
            retake.subject, Alarm.WATCH, "a photo is doubtful; ask once for another", doubtful[0].evidence()
        )


def _step(ledger: Ledger, verdict: Verdict, last_text: datetime | None, leads: bool) -> Step:
    before = ledger.episodes.get(verdict.disease) or Episode(
        ledger.field, verdict.disease, Alarm.NONE, ledger.hour
    )
    untold = _refresh_untold(ledger, verdict, before)
    if verdict.level < Alarm.WARNING:
        return _calm_step(ledger, verdict, before, bool(untold))

    spell, settings, pace = verdict.spell, ledger.setup.alerts, _pace(ledger)
    usual = spell.share >= settings.usual_share - USUAL_SLACK * before.usual
    occurred = before.occurred or spell.outlook == "occurred"
    after = replace(
        before, level=verdict.level, active=ledger.hour, occurred=occurred, usual=before.usual and usual
    )
    if verdict.spread and not (before.spread and ledger.now - before.spread < SPREAD_AGAIN):
        return Step(replace(after, spread=ledger.hour), "told, as that is news", Kind.SPREADING)
    if verdict.level == Alarm.FOUND and before.level < Alarm.FOUND:
        return Step(after, "told, as it is newly found", Kind.FOUND)
    if spell.outlook not in ("occurred", "likely"):
        return Step(after, "already told")
    if any(not before.told or before.told < news.time for news in untold):
        return Step(replace(after, severe=before.severe or spell.severe), "its message is waiting to go")

    def tell(reason: str, kind: Kind, gap: timedelta = timedelta()) -> Step:
        kind = Kind.USUAL if usual and not after.usual else kind
        return Step(replace(after, severe=before.severe or spell.severe, usual=usual), reason, kind, gap)

    if not before.told:
        return tell("told, as an episode has begun", Kind.WARNING, pace.first)
    if before.level < Alarm.WARNING and not after.usual:
        return tell("told, as another episode has begun", Kind.WARNING, pace.repeat)
    if spell.severe and not before.severe and not usual:
        return tell("told, as it has worsened", Kind.WORSE, pace.worse)
    silence = ledger.now - (last_text or before.told)
    stands_out = usual and leads and spell.stands_out
    if stands_out and silence >= settings.usual_gap:
        return tell("told, as this spell stands out", Kind.STANDS_OUT)
    if after.usual:
        why = "the last text is recent" if stands_out else "this spell does not stand out"
        return Step(after, f"not told: it holds on most days here, and {why}")
    covered = _day(ledger, before.told + settings.remind_after)
    if min(_day(ledger, ledger.now), _latest_day(spell)) >= covered and silence >= pace.reminder:
        return tell("told again, as it has outlasted the last text", Kind.REMINDER)
    return Step(after, f"already told, on {_day(ledger, before.told)}")


def _calm_step(ledger: Ledger, verdict: Verdict, before: Episode, untold: bool) -> Step:
    if verdict.level == Alarm.WATCH and before.level <= Alarm.WATCH:
        watching = replace(before, level=Alarm.WATCH, active=ledger.hour)
        kind = Kind.WATCH if before.level == Alarm.NONE else None
        return Step(watching, "texted once, to those who ask for watches", kind)
    if before.level == Alarm.NONE:
        return Step(before, "nothing to tell")
    if verdict.level == Alarm.UNKNOWN or ledger.now - before.active < CALM:
        return Step(replace(before, level=min(before.level, Alarm.WARNING)), "the episode is not over yet")
    heard = before.level >= Alarm.WARNING and before.told and not untold and verdict.spell.outlook == "low"
    over = replace(before, level=Alarm.NONE, occurred=False, severe=False)
    return Step(over, "the episode is over", Kind.CLEAR if heard and ledger.setup.alerts.all_clear else None)


def _may_join(ledger: Ledger, verdict: Verdict, episode: Episode) -> bool:
    just_told = episode.told and ledger.now - episode.told < JUST_TOLD
    return verdict.level == Alarm.WARNING and not just_told and not ledger.owed(verdict.disease)


def _refresh_untold(ledger: Ledger, verdict: Verdict, episode: Episode) -> list[News]:
    """Bring held news up to date. Returns the warnings that someone had yet to hear."""
    untold = ledger.owed(verdict.disease)
    for name, news in untold.items():
        if not (fresh := _refreshed(ledger, news, verdict, episode)):
            settle(ledger.db, name, news)
        elif fresh != news:
            owe(ledger.db, [name], fresh)
    return [news for news in untold.values() if news.level >= Alarm.WARNING and not news.rides]


def _refreshed(ledger: Ledger, news: News, verdict: Verdict, episode: Episode) -> News | None:
    """None, if it is no longer worth telling."""
    now = ledger.now
    if news.level == Alarm.FOUND > verdict.level:  # its sighting was taken back, or its photo corrected
        return None
    if news.kind in OF_WEATHER and verdict.spell.outlook in ("occurred", "likely"):
        news = _dated(news, verdict.spell, now)
    elif news.kind in OF_WEATHER and news.since:
        news = replace(news, ended=True, ahead=None)
    elif news.ahead and Alarm.NONE <= verdict.level < news.level:
        may_return = news.level == Alarm.WARNING and not news.rides and now - episode.active < CALM
        return replace(news, paused=True) if may_return else None
    if not news.ended:
        return news
    if news.kind is Kind.WORSE:
        covered = episode.told and news.time < episode.told + ledger.setup.alerts.remind_after
        if covered or not news.not_before or news.not_before <= now:  # it would only repeat a recent text
            return None
        news = replace(news, kind=Kind.WARNING)  # only a slow pace has kept it, and no text has covered it
    if news.since and news.not_before and not news.ahead:
        return replace(news, not_before=min(news.not_before, news.since + SIGNS_SHOW))
    return news


def _news(ledger: Ledger, verdict: Verdict, kind: Kind) -> News:
    level = Alarm.WARNING if kind in OF_WEATHER else verdict.level
    news = ledger.news(verdict.disease, kind, level, PRIORITIES.get(kind, Priority.ROUTINE))
    if kind in (Kind.FOUND, Kind.SPREADING):
        return replace(news, since=verdict.seen, detail=f"{verdict.spread:.0f}%" if verdict.spread else "")
    return _dated(news, verdict.spell, ledger.now)


def _dated(news: News, spell: Spell, now: datetime) -> News:
    ended = bool(spell.last and spell.last.start + 2 * DAY <= now)
    since = _within(spell.last if ended and not spell.ahead else spell.first)
    if since and (last := _within(spell.last)) and news.kind is Kind.STANDS_OUT:
        since = max(since, last - (SPELL_DAYS - 1) * DAY)  # the run itself may be months old
    return replace(
        news, since=since and min(since, now), ahead=_within(spell.ahead), ended=ended, paused=False
    )


def _within(day: DayRisk | None) -> datetime | None:
    """The morning of a calendar day, or the evening of a day that is counted from noon."""
    return day.start + DAY / 4 if day else None


def _latest_day(spell: Spell) -> date:
    return max(day.date for day in (spell.last, spell.ahead) if day)


def _day(ledger: Ledger, time: datetime) -> date:
    return time.astimezone(ledger.setup.farm.timezone).date()


def _pace(ledger: Ledger) -> Pace:
    if (gap := ledger.setup.alerts.field_gap) is not None:
        return Pace(*[gap] * 4)
    return PACES.get(ledger.setup.fields[ledger.field].crop, SPRAYED)
