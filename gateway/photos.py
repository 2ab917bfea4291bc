"""The daemon's photo work: diagnosing what is queued, and how cameras and fields stand."""

import time
from datetime import datetime, timedelta
from functools import partial

from farm.clock import format_time
from farm.sightings import combine
from gateway import fetching
from gateway.config import Config
from gateway.daemon.jobs import Job
from gateway.daemon.worker import Worker
from gateway.examiner import Examiner
from image_ingest.catalogue import why_no_model
from image_ingest.verdicts import Question
from store import cameras, photos
from store.budgets import believed_day
from store.database import Database

BATCH = 8
LONGEST_RUN_SECONDS = 10  # the daemon waits for a run before it stops
STATUS_DAYS = 7


def jobs(config: Config, worker: Worker) -> list[Job]:
    return [
        Job("camera roll call", timedelta(hours=1), partial(_expect_cameras, config)),
        Job("old findings", timedelta(days=1), lambda db, now: photos.prune(db, believed_day(db, now))),
        *fetching.jobs(config, worker),
        Job("photos", timedelta(seconds=1), partial(_drain, config, Examiner(config, worker))),
    ]


def camera_troubles(db: Database, config: Config, now: datetime) -> dict[str, str]:
    """Each camera of the config that no longer watches its field, and why."""
    known = cameras.list_cameras(db)
    troubles = {
        name: known[name].trouble(now, config.camera(name).silent_after)
        for name in config.camera_names()
        if name in known
    }
    return {name: trouble for name, trouble in troubles.items() if trouble}


def status_lines(db: Database, config: Config, now: datetime) -> list[str]:
    known, troubles = cameras.list_cameras(db), camera_troubles(db, config, now)
    lines = []
    for name in sorted({*known, *config.camera_names()}):
        camera = known.get(name)
        last = camera and camera.last_photo
        notes = [f"last photo {format_time(last.replace(microsecond=0))}" if last else "no photo yet"]
        if name in troubles:
            notes.append(f"DEAD: {troubles[name]}")
        elif camera and camera.fault:
            notes.append(camera.fault)
        notes += [f"{camera.dropped} dropped from a full queue"] if camera and camera.dropped else []
        notes += [] if _fields_of(config, name) else ["in no field"]
        lines.append(f"camera {name}: {'; '.join(notes)}")
    for name, field in config.fields.items():
        found = photos.findings(db, name, now - timedelta(days=STATUS_DAYS))
        why = why_no_model(field.crop, config.photos.recipes.get(field.crop, ()), config.state_dir)
        if (found or field.cameras) and why:
            lines.append(f"photos of {name}: kept for labelling, since {why}")
        elif sightings := combine(finding.diagnosis for finding in found):
            lines.append(f"photos of {name}, last {STATUS_DAYS} days: {', '.join(map(str, sightings))}")
        for disease, trend in photos.trends(db, name, now).items():
            if trend.direction != "unknown":
                change = f"from about {trend.earlier:.0f}% of the leaf to {trend.recent:.0f}%"
                lines.append(f"{disease.replace('_', ' ')} in {name}: {trend.direction}, {change}")
    if waiting := photos.queue_length(db):
        lines.append(f"photos waiting: {waiting}")
    return lines


def _fields_of(config: Config, camera: str) -> list[str]:
    return [name for name, field in config.fields.items() if camera in field.cameras]


def _expect_cameras(config: Config, db: Database, now: datetime) -> None:
    for name in config.camera_names():
        cameras.expect(db, name, now)


def _drain(config: Config, examiner: Examiner, db: Database, now: datetime) -> None:
    deadline = time.monotonic() + LONGEST_RUN_SECONDS
    while time.monotonic() < deadline and (batch := photos.next_queued(db, BATCH)):
        asked = []
        for photo in batch:
            camera = config.camera(photo.camera)
            for field in _fields_of(config, photo.camera) or [""]:
                crop = config.fields[field].crop if field else None
                origin = photos.Origin(field or None, crop, photo.camera, photo.time)
                asked.append(
                    (origin, Question(photo.image, crop, camera.region, camera.canopy), bool(camera.url))
                )
        answers = examiner.ask([question for _, question, _ in asked])
        with db:
            for (origin, _, fixed), (verdict, jpeg) in zip(asked, answers, strict=True):
                examiner.album.add(db, origin, verdict, jpeg, fixed)
                flaw = verdict.reason if verdict.status == "unusable" else None
                cameras.note_photo(db, origin.camera or "", origin.time, flaw)
            for photo in batch:
                photos.dequeue(db, photo.id)
        examiner.album.tidy(db)
