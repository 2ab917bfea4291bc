"""Photos that wait for a diagnosis, and the findings that they become."""

import json
from collections import defaultdict
from datetime import datetime, timedelta
from statistics import median
from typing import Any, NamedTuple

from farm.clock import DAY, from_micros, to_micros
from farm.findings import HEALTHY, Diagnosis, Finding, Lesion
from farm.trends import WINDOW, Severity, Trend, gravest_trend
from store import cameras
from store.database import LAST_ID, Database
from store.marks import get_mark, set_mark

# One camera may take only a share of the queue, so that its flood shuts no other out.
QUEUE_PHOTOS, QUEUE_BYTES = 2000, 400_000_000
CAMERA_PHOTOS, CAMERA_BYTES = 500, 100_000_000
BATCH_BYTES = 10_000_000

# How long a finding outlives its day once its photo is gone. One that a person labelled stays.
KEEP_FINDINGS, KEEP_REPEATS = timedelta(days=730), timedelta(days=30)

# A person's label overrules the model.
_FINDINGS = f"""
    SELECT id, field, camera, time, iif(label IS NULL, status, 'ok') AS status,
        coalesce(label, disease) AS disease, iif(label IS NULL, score, 1.0) AS score,
        iif(label IS NULL, reason, NULL) AS reason, photo, crop, coalesce(repeats, id) AS view,
        iif(label != disease AND '{HEALTHY}' IN (label, disease), NULL, severity) AS severity,
        iif(label != disease, '[]', lesions) AS lesions
    FROM findings"""


class Queued(NamedTuple):
    id: int
    camera: str
    time: datetime
    image: bytes


class Origin(NamedTuple):
    field: str | None
    crop: str | None
    camera: str | None
    time: datetime


class Kept(NamedTuple):
    id: int
    photo: str  # inside the state folder
    size: int


class Labelled(NamedTuple):
    photo: str
    label: str
    camera: str | None
    view: int
    day: int


def has_room(db: Database, camera: str, size: int) -> bool:
    photos, taken, own_photos, own_taken = db.execute(
        """SELECT count(*), total(length(image)), total(camera = ?1), total(length(image) * (camera = ?1))
        FROM photo_queue""",
        (camera,),
    ).get
    in_all = photos < QUEUE_PHOTOS and taken + size <= QUEUE_BYTES
    return bool(in_all and own_photos < CAMERA_PHOTOS and own_taken + size <= CAMERA_BYTES)


def enqueue(db: Database, camera: str, time: datetime, image: bytes) -> None:
    """With the queue full, the photo is counted and dropped: a flood then costs ingest no writing."""
    if has_room(db, camera, len(image)):
        db.execute("INSERT INTO photo_queue VALUES (NULL, ?, ?, ?)", (camera, to_micros(time), image))
    else:
        cameras.note_dropped(db, camera, time)


def queue_length(db: Database) -> int:
    return int(db.execute("SELECT count(*) FROM photo_queue").get)


def next_queued(db: Database, count: int) -> list[Queued]:
    """The cameras take turns. Large photos come in smaller batches."""
    rows = db.execute(
        """SELECT photo_queue.* FROM (
            SELECT id, turn, total(size) OVER (ORDER BY turn, id) - size AS before FROM (
                SELECT id, length(image) AS size, row_number() OVER (PARTITION BY camera ORDER BY id) AS turn
                FROM photo_queue
            ) ORDER BY turn, id LIMIT ?
        ) CROSS JOIN photo_queue USING (id) WHERE before < ?""",
        (count, BATCH_BYTES),
    )
    return [Queued(id, camera, from_micros(time), image) for id, camera, time, image in rows]


def dequeue(db: Database, id: int) -> None:
    db.execute("DELETE FROM photo_queue WHERE id = ?", (id,))


def add_finding(
    db: Database,
    origin: Origin,
    diagnosis: Diagnosis,
    signature: bytes | None = None,
    repeats: int | None = None,
) -> int:
    verdict = diagnosis.status, diagnosis.disease, diagnosis.score, diagnosis.reason, diagnosis.severity
    db.execute(
        "INSERT INTO findings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, NULL, 0, ?)",
        (*origin[:3], to_micros(origin.time), *verdict, json.dumps(diagnosis.lesions), repeats, signature),
    )
    return db.last_insert_rowid()


def recent_views(db: Database, origin: Origin, count: int) -> list[tuple[int, bytes]]:
    """The view and signature of this camera's newest usable photos of this field."""
    rows = db.execute(
        """SELECT coalesce(repeats, id), signature FROM findings
        WHERE field = ? AND camera IS ? AND signature IS NOT NULL ORDER BY time DESC LIMIT ?""",
        (origin.field, origin.camera, count),
    )
    return list(rows)


def findings(db: Database, field: str, since: datetime) -> list[Finding]:
    """Oldest first. A repeated view counts once for each disease: as its newest sure photo, if any."""
    rows = db.execute(
        f"""SELECT * FROM (
            SELECT *, row_number() OVER (PARTITION BY view, disease ORDER BY status != 'ok', id DESC) AS rank
            FROM ({_FINDINGS} WHERE field = ? AND time >= ?)
        ) WHERE rank = 1 ORDER BY time, id""",
        (field, to_micros(since)),
    )
    return [_finding(row) for row in rows]


def trends(db: Database, field: str, now: datetime) -> dict[str, Trend]:
    """For each disease that sure photos show. A view counts once a day, at its median severity."""
    rows = db.execute(
        f"""SELECT disease, camera, max(time), json_group_array(severity)
        FROM ({_FINDINGS} WHERE field = ? AND time BETWEEN ? AND ?)
        WHERE status = 'ok' AND disease != ? AND severity IS NOT NULL
        GROUP BY disease, camera, view, time / ? ORDER BY 3""",
        (field, to_micros(now - WINDOW), to_micros(now), HEALTHY, DAY),
    )
    points: dict[str, dict[str | None, list[Severity]]] = defaultdict(lambda: defaultdict(list))
    for disease, camera, time, severities in rows:
        points[disease][camera].append(Severity(from_micros(time), median(json.loads(severities))))
    return {disease: gravest_trend(own.values(), now) for disease, own in points.items()}


def recent_findings(db: Database, count: int) -> list[Finding]:
    """Of every photo, newest first."""
    return [_finding(row) for row in db.execute(f"{_FINDINGS} ORDER BY id DESC LIMIT ?", (count,))]


def findings_before(db: Database, field: str | None, before: int | None, count: int) -> list[int]:
    """Their ids, newest first."""
    only = "AND field = :field" if field else ""
    query = f"SELECT id FROM findings WHERE id < :before {only} ORDER BY id DESC LIMIT :count"
    return [id for (id,) in db.execute(query, {"field": field, "before": before or LAST_ID, "count": count})]


def is_labelled(db: Database, finding: int) -> bool:
    return bool(db.execute("SELECT label IS NOT NULL FROM findings WHERE id = ?", (finding,)).get)


def find(db: Database, id: int) -> tuple[Finding, str | None] | None:
    """A finding, and the crop that it was taken for."""
    row = db.execute(f"{_FINDINGS} WHERE id = ?", (id,)).fetchone()
    return (_finding(row), row[9]) if row else None


def set_label(db: Database, id: int, label: str) -> None:
    """The model's same mistake on other photos of that view is withdrawn too."""
    with db:
        db.execute("UPDATE findings SET label = ? WHERE id = ?", (label, id))
        set_mark(db, "clock", "labels", (get_mark(db, "clock", "labels") or 0) + 1)  # for `store.reports`
        db.execute(
            """UPDATE findings SET status = 'unusable', disease = NULL, score = NULL, severity = NULL,
                lesions = '[]', reason = 'another photo of this view was corrected'
            WHERE label IS NULL AND disease != ? AND (coalesce(repeats, id), disease) =
                (SELECT coalesce(repeats, id), disease FROM findings WHERE id = ?)""",
            (label, id),
        )


def labelled(db: Database, crop: str) -> list[Labelled]:
    rows = db.execute(
        """SELECT photo, label, camera, coalesce(repeats, id), time / ? FROM findings
        WHERE crop = ? AND label IS NOT NULL AND photo IS NOT NULL ORDER BY id""",
        (DAY, crop),
    )
    return [Labelled(*row) for row in rows]


def set_photo(db: Database, id: int, photo: str | None, size: int) -> None:
    db.execute("UPDATE findings SET photo = ?, size = ? WHERE id = ?", (photo, size, id))


def kept_bytes(db: Database) -> int:
    return int(db.execute("SELECT total(size) FROM findings WHERE photo IS NOT NULL").get)


def kept_by_worth(db: Database) -> list[Kept]:
    """Least worth keeping first: the labelled are kept longest, then those that show a disease."""
    rows = db.execute(
        """SELECT id, photo, size FROM findings WHERE photo IS NOT NULL
        ORDER BY label IS NOT NULL, status = 'ok' AND disease != ?, repeats IS NULL, status = 'unsure',
            time""",
        (HEALTHY,),
    )
    return [Kept(*row) for row in rows]


def prune(db: Database, now: datetime) -> None:
    """Findings that still have their photo are bounded by the disk budget."""
    db.execute(
        """DELETE FROM findings WHERE photo IS NULL AND label IS NULL
        AND time < iif(repeats IS NULL AND status != 'unusable', ?, ?)""",
        (to_micros(now - KEEP_FINDINGS), to_micros(now - KEEP_REPEATS)),
    )


def _finding(row: tuple[Any, ...]) -> Finding:
    id, field, camera, time, status, disease, score, reason, photo = row[:9]
    lesions = tuple(Lesion(name, chance, tuple(box)) for name, chance, box in json.loads(row[12]))
    diagnosis = Diagnosis(status, disease, score, reason, lesions=lesions, severity=row[11])
    return Finding(id, field or "", camera, from_micros(time), diagnosis, photo)
