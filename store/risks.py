"""The latest rating of each field's diseases."""

from collections.abc import Sequence

from farm.risks import Risk
from store.bodies import dump, load
from store.database import Database


def save_risks(db: Database, risks: Sequence[Risk]) -> None:
    """Replace all ratings with these. One that has not changed is not written again."""
    gone = set(db.execute("SELECT field, disease FROM risks")) - {(r.field, r.disease) for r in risks}
    db.executemany("DELETE FROM risks WHERE field = ? AND disease = ?", gone)
    db.executemany(
        "INSERT INTO risks VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET body = ?3 WHERE body != ?3",
        [(risk.field, risk.disease, dump(risk)) for risk in risks],
    )


def latest_risks(db: Database, field: str | None = None) -> list[Risk]:
    query = "SELECT body FROM risks WHERE ?1 IS NULL OR field = ?1 ORDER BY field, rowid"
    return load(Risk, db.execute(query, (field,)))
