"""The daemon's photo work: fetching photos, and diagnosing those that are queued."""

import time
from datetime import datetime, timedelta
from functools import partial

from gateway.config import Config
from gateway.daemon.jobs import Job
from gateway.daemon.worker import Worker
from gateway.photos import fetching
from gateway.photos.examiner import Examiner
from image_ingest.verdicts import Question
from store import cameras, photos
from store.budgets import believed_day
from store.database import Database

BATCH = 8
LONGEST_RUN_SECONDS = 10  # the daemon waits for a run before it stops


def jobs(config: Config, worker: Worker) -> list[Job]:
    return [
        Job("camera roll call", timedelta(hours=1), partial(_expect_cameras, config)),
        Job("old findings", timedelta(days=1), lambda db, now: photos.prune(db, believed_day(db, now))),
        *fetching.jobs(config, worker),
        Job("photos", timedelta(seconds=1), partial(_drain, config, Examiner(config, worker))),
    ]


def _expect_cameras(config: Config, db: Database, now: datetime) -> None:
    for name in config.camera_names():
        cameras.expect(db, name, now)


def _drain(config: Config, examiner: Examiner, db: Database, now: datetime) -> None:
    deadline = time.monotonic() + LONGEST_RUN_SECONDS
    while time.monotonic() < deadline and (batch := photos.next_queued(db, BATCH)):
        asked = []
        for photo in batch:
            camera = config.camera(photo.camera)
            for field in config.fields_seen_by(photo.camera) or [""]:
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
