"""The jobs that fetch photos into the queue: from a camera's address, or from a watched folder."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

import numpy as np

from farm.clock import hour_of
from farm.errors import Failure
from forecaster.weather.physics import sun_height
from gateway.config import Config
from gateway.daemon.jobs import Job
from gateway.daemon.worker import Worker
from image_ingest.settings import CameraSettings
from store import cameras, photos
from store.database import Database

SNAPSHOT_EVERY, SCAN_EVERY = timedelta(hours=1), timedelta(seconds=5)
LOWEST_SUN = 0.15  # the sine of its elevation: about 9°

Run = Callable[[Database, datetime], None]


def jobs(config: Config, worker: Worker) -> list[Job]:
    found = []
    for name, camera in config.cameras.items():
        if camera.url:
            run = partial(_snapshot, config, name, camera)
            found.append(Job(f"camera {name}", camera.every or SNAPSHOT_EVERY, run, tells_admin=True))
        elif camera.folder:
            from image_ingest.folders import Watcher
            from image_ingest.pictures import is_whole

            watcher = Watcher(name, camera.folder, lambda path: worker.run(is_whole, path))
            run = partial(_attempt, name, watcher.scan)
            found.append(Job(f"camera {name}", camera.every or SCAN_EVERY, run, tells_admin=True))
    return found


def _snapshot(config: Config, name: str, camera: CameraSettings, db: Database, now: datetime) -> None:
    if sun_height(np.array([hour_of(now)]), config.farm.latitude, config.farm.longitude)[0] >= LOWEST_SUN:
        from image_ingest.snapshots import take_snapshot

        _attempt(name, lambda db, now: photos.enqueue(db, name, now, take_snapshot(camera)), db, now)


def _attempt(camera: str, fetch: Run, db: Database, now: datetime) -> None:
    try:
        fetch(db, now)
    except Failure as error:
        cameras.note_attempt(db, camera, now, str(error))
        raise
    cameras.note_attempt(db, camera, now, None)
