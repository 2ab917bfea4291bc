"""How a field stands now: its verdicts, the rules that hold, and all that at a glance."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from alerts.evidence import SIGNS_LAST, Verdict, weigh, with_trend
from alerts.settings import Setup
from farm.news import Alarm
from farm.risks import Risk
from farm.standings import Standing, Threat
from store.database import Database
from store.episodes import episodes
from store.photos import findings, trends
from store.records import records
from store.risks import latest_risks


def in_season(setup: Setup, field: str, now: datetime) -> bool:
    return setup.fields[field].in_season(now.astimezone(setup.farm.timezone).date(), setup.farm.latitude)


def verdicts(
    db: Database, setup: Setup, field: str, now: datetime, risks: Sequence[Risk] | None = None
) -> list[Verdict]:
    """From these risks, or else those last stored."""
    if not in_season(setup, field, now):
        return []
    risks = latest_risks(db, field) if risks is None else risks
    since = now - SIGNS_LAST
    weighed = weigh(risks, findings(db, field, since), records(db, field, since), setup.alerts, now)
    known = trends(db, field, now) if any(each.level == Alarm.FOUND for each in weighed) else {}
    return [with_trend(each, known.get(each.disease)) for each in weighed]


def open_rules(db: Database, field: str) -> list[str]:
    """The subjects of the limits that are passed, or likely to be."""
    return [subject for subject in episodes(db, field) if subject.startswith(("rule:", "ahead:"))]


def is_unknown(current: Sequence[Verdict]) -> bool:
    """Whether the weather is rated for none of the diseases that the crop is now open to."""
    outlooks = {verdict.spell.outlook for verdict in current}
    return not outlooks - {"unknown", "unrated", "resting"} and (
        "unknown" in outlooks or "resting" not in outlooks
    )


def standing_of(
    field: str, verdicts: Sequence[Verdict], risks: Sequence[Risk], lacks_readings: bool, zone: ZoneInfo
) -> Standing:
    rated = {risk.disease: risk for risk in risks}
    threats = [_threat(verdict, rated.get(verdict.disease), zone) for verdict in verdicts]
    threats.sort(key=lambda threat: -threat.level)
    return Standing(field, tuple(threats), lacks_readings or is_unknown(verdicts), lacks_readings)


def _threat(verdict: Verdict, risk: Risk | None, zone: ZoneInfo) -> Threat:
    spell, seen = verdict.spell, verdict.seen if verdict.level == Alarm.FOUND else None
    return Threat(
        verdict.disease,
        verdict.level,
        verdict.why,
        since=seen.astimezone(zone).date() if seen else spell.first.date if spell.first else None,
        last=spell.last.date if spell.last and not seen else None,
        ahead=spell.ahead.date if spell.ahead else None,
        chance=spell.ahead.probability if spell.ahead else None,
        weather=spell.last.reason if spell.last else risk.unavailable if risk else None,
        caveat=risk.caveat if risk else None,
        doubtful=verdict.doubtful,
        outlook=spell.outlook,
    )
