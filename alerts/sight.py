"""Telling a farmer once when a field can no longer be assessed, and once when it can."""

from dataclasses import replace

from alerts.ledger import Ledger, clock_is_wrong
from farm.news import Alarm, Kind
from farm.spans import DAY
from store.episodes import settle

SUBJECT = "field:readings"
BLIND_AFTER, SIGHTED_AFTER = DAY, DAY / 4


def follow_sight(ledger: Ledger, lacking: str | None, watched: bool = True) -> None:
    """A field is not `watched` out of season, where a wrong clock can also put it."""
    blind = replace(ledger.news(SUBJECT, Kind.BLIND, Alarm.UNKNOWN), since=ledger.now - BLIND_AFTER)
    if (lacking or not watched) and ledger.setup.fields[ledger.field].sensors and clock_is_wrong(ledger.db):
        lacking, blind = "the gateway's clock is wrong", replace(blind, detail="clock")
    elif not watched:  # or the next season's missing readings would count as told
        ledger.drop(SUBJECT)
        return
    untold = ledger.owed(SUBJECT)
    if ledger.follow(blind, bool(lacking), BLIND_AFTER, SIGHTED_AFTER):
        ledger.tell(ledger.news(SUBJECT, Kind.SIGHTED, Alarm.NONE))
        ledger.note(SUBJECT, Alarm.NONE, "the field can be assessed again")
    elif lacking:
        ledger.note(SUBJECT, Alarm.UNKNOWN, f"{lacking}; told once, after a day of running")
    # Whoever has not heard of the last change needs no word that it is undone.
    episode = ledger.episodes.get(SUBJECT)
    undone = Kind.SIGHTED if episode and episode.level == Alarm.WARNING else Kind.BLIND
    for name, news in untold.items():
        if news.kind is undone:
            settle(ledger.db, name, news)
