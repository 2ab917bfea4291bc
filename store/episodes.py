"""Open episodes, and the news that people are still owed."""

from collections.abc import Iterable

from farm.news import Episode, News
from store.bodies import dump, load
from store.database import Database


def episodes(db: Database, field: str) -> dict[str, Episode]:
    """By subject."""
    rows = db.execute("SELECT body FROM episodes WHERE field = ?", (field,))
    return {episode.subject: episode for episode in load(Episode, rows)}


def find_episode(db: Database, news: News) -> Episode | None:
    rows = db.execute("SELECT body FROM episodes WHERE field = ? AND subject = ?", (news.field, news.subject))
    return next(iter(load(Episode, rows)), None)


def fields_with_episode(db: Database, subject: str) -> set[str]:
    return {field for (field,) in db.execute("SELECT field FROM episodes WHERE subject = ?", (subject,))}


def save_episode(db: Database, episode: Episode) -> None:
    db.execute("REPLACE INTO episodes VALUES (?, ?, ?)", (episode.field, episode.subject, dump(episode)))


def close_episode(db: Database, field: str, subject: str) -> None:
    db.execute("DELETE FROM episodes WHERE field = ? AND subject = ?", (field, subject))


def owe(db: Database, recipients: Iterable[str], news: News) -> None:
    rows = [(recipient, news.field, news.subject, dump(news)) for recipient in recipients]
    db.executemany("REPLACE INTO owed VALUES (?, ?, ?, ?)", rows)


def owed(db: Database, recipient: str) -> list[News]:
    return load(News, db.execute("SELECT body FROM owed WHERE recipient = ? ORDER BY rowid", (recipient,)))


def owed_about(db: Database, field: str, subject: str) -> dict[str, News]:
    """By recipient."""
    query = "SELECT recipient, body FROM owed WHERE field = ? AND subject = ?"
    return {name: load(News, [(body,)])[0] for name, body in db.execute(query, (field, subject))}


def oldest_owed(db: Database, count: int) -> tuple[list[tuple[str, News]], int]:
    """News that is still untold, with its recipient; and how much there is in all."""
    rows = list(db.execute("SELECT recipient, body FROM owed ORDER BY rowid LIMIT ?", (count,)))
    owed = [(recipient, load(News, [(body,)])[0]) for recipient, body in rows]
    return owed, db.execute("SELECT count(*) FROM owed").get


def creditors(db: Database) -> list[str]:
    """Who is owed anything."""
    return [name for (name,) in db.execute("SELECT DISTINCT recipient FROM owed ORDER BY 1")]


def settle(db: Database, recipient: str, news: News) -> None:
    query = "DELETE FROM owed WHERE recipient = ? AND field = ? AND subject = ?"
    db.execute(query, (recipient, news.field, news.subject))
