"""Small facts that must outlast a restart."""

from typing import Any, Literal

from store.database import Database

Kind = Literal["clock", "stopped", "reply", "failing", "quiet", "published", "store"]


def marks(db: Database, kind: Kind) -> dict[str, Any]:
    return dict(db.execute("SELECT name, value FROM marks WHERE kind = ?", (kind,)))


def get_mark(db: Database, kind: Kind, name: str) -> Any:
    return db.execute("SELECT value FROM marks WHERE kind = ? AND name = ?", (kind, name)).get


def set_mark(db: Database, kind: Kind, name: str, value: float | str | None) -> bool:
    """None removes the mark. Returns whether it changed."""
    if get_mark(db, kind, name) == value:
        return False
    if value is None:
        db.execute("DELETE FROM marks WHERE kind = ? AND name = ?", (kind, name))
    else:
        db.execute("REPLACE INTO marks VALUES (?, ?, ?)", (kind, name, value))
    return True
