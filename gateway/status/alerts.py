"""The part of `status` that shows risks, what is held or failing, and messages."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from alerts.standing import in_season, open_rules, verdicts
from alerts.wording import clean
from farm.clock import format_time
from farm.news import Message
from farm.standings import Standing
from gateway.config import Config
from gateway.daemon.health import Health
from store import episodes
from store.database import Database
from store.decisions import last_reason
from store.marks import marks
from store.outbox import recent_messages
from store.standings import last_assessed, latest_standings

MANY_FIELDS = 20  # weighing more of them afresh would keep `status` waiting


def _standings(db: Database, config: Config, health: Health | None, now: datetime) -> dict[str, Standing]:
    """A large farm's last assessment, if the daemon that made it is still keeping it up to date."""
    if len(config.fields) <= MANY_FIELDS or not (health and health.ready and (assessed := last_assessed(db))):
        return {}
    is_its_own = abs(now - assessed) <= timedelta(minutes=1, seconds=health.uptime)  # kept to the minute
    return latest_standings(db) if is_its_own else {}


def status_rows(
    db: Database, config: Config, health: Health | None, now: datetime
) -> Iterator[dict[str, Any]]:
    standings = _standings(db, config, health, now)
    for field in config.fields:
        current = standings[field].threats if field in standings else verdicts(db, config, field, now)
        for verdict in current:
            yield _risk_row(field, verdict.disease, str(verdict.level), verdict.why)
        for subject in open_rules(db, field):
            yield _risk_row(field, subject, "warning", "the rule's limit is passed")
        if not in_season(config, field, now):
            yield _risk_row(field, None, "none", "it is out of season")
        elif not current:
            why = "it has not been assessed yet" if config.fields[field].sensors else "it has no sensor"
            yield _risk_row(field, None, "unknown", why)
    for recipient in episodes.creditors(db):
        for news in episodes.owed(db, recipient):
            why = last_reason(db, news, recipient) or "about to be queued"
            why = "the forecast has faded; it goes only if the weather comes" if news.paused else why
            yield {
                "kind": "held",
                "recipient": recipient,
                "field": news.field,
                "subject": news.subject,
                "reason": why,
            }
    for what, why in marks(db, "failing").items():
        yield {"kind": "failing", "what": what, "reason": why}
    yield from map(_message_row, recent_messages(db, 10))


def status_lines(db: Database, config: Config, health: Health | None, now: datetime) -> Iterator[str]:
    kind = None
    for row in status_rows(db, config, health, now):
        heading, line = _LINES[row["kind"]]
        if row["kind"] != kind:
            yield f"\n{heading}" if kind else heading
        kind = row["kind"]
        shown = {key: clean(value, 2000) if isinstance(value, str) else value for key, value in row.items()}
        if kind == "message":
            shown["time"] = config.farm.show_time(datetime.fromisoformat(row["time"]))
            shown["state"] += f" ({shown['reason']})" if row["reason"] else ""
        yield line.format_map({key: "-" if value in (None, "") else value for key, value in shown.items()})


_LINES = {
    "risk": ("Risks", "  {field}, {disease}: {level}; {reason}"),
    "held": ("Not yet told", "  {recipient}, of {field} {subject}: {reason}"),
    "failing": ("Failing", "  {what}: {reason}"),
    "message": ("Messages", "  {id}. {time}, {channel} to {recipient}: {state}\n     {text}"),
}


def _risk_row(field: str, disease: str | None, level: str, reason: str) -> dict[str, Any]:
    return {"kind": "risk", "field": field, "disease": disease, "level": level, "reason": reason}


def _message_row(message: Message) -> dict[str, Any]:
    time = format_time(message.created.replace(microsecond=0))
    facts = {key: getattr(message, key) for key in ("recipient", "channel", "state", "reason", "text")}
    return {"kind": "message", "id": message.id, "time": time, **facts}
