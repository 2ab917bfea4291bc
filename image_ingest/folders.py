"""A watched folder, which a camera fills by FTP or the like. Its files are read and left in place."""

import hashlib
import os
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from farm.errors import Failure
from image_ingest.pictures import photos_in, read_photo
from store import cameras, photos
from store.database import Database

PATIENCE = timedelta(minutes=10)  # with an upload that has stalled half way
EMPTY_PATIENCE = timedelta(seconds=30)
MOST_AT_ONCE = 20  # so that a folder of thousands does not hold up the daemon's stop


class Watcher:
    def __init__(self, camera: str, folder: Path, is_whole: Callable[[Path], bool]) -> None:
        self._camera, self._folder, self._is_whole = camera, folder, is_whole
        self._seen: dict[bytes, datetime] = {}  # since when each waiting file has been unchanged
        self._partial: set[bytes] = set()
        self._old: set[bytes] | None = None  # those that were there at the start

    def scan(self, db: Database, now: datetime) -> None:
        """Queue each file that is new, whole, and unchanged since the last scan."""
        if not self._folder.is_dir():
            raise Failure(f"there is no folder {self._folder}; make it, or change folder")
        try:
            self._scan(db, now)
        except FileNotFoundError:
            pass  # renamed under our hands: the next scan finds it
        except OSError as error:
            raise Failure(f"cannot read {error.filename}: {error.strerror}") from error

    def _scan(self, db: Database, now: datetime) -> None:
        files = {_stamp(path): path for path in photos_in(self._folder)}
        taken = cameras.watched_files(db, self._camera)
        if self._old is None:
            self._old = files.keys() - taken
        if files and (gone := taken - files.keys()):  # an empty folder may be a share that is not mounted
            cameras.forget_files(db, self._camera, gone)
        before, self._seen = (
            self._seen,
            {stamp: self._seen.get(stamp, now) for stamp in files if stamp not in taken},
        )
        self._partial &= self._seen.keys()
        overdue = {stamp for stamp, since in self._seen.items() if now - since > _patience(files[stamp])}
        steady = [stamp for stamp in self._seen if stamp in before and stamp not in self._partial - overdue]
        for stamp in steady[:MOST_AT_ONCE]:
            path = files[stamp]
            if not photos.has_room(db, self._camera, min(path.stat().st_size, photos.CAMERA_BYTES)):
                return
            if stamp in overdue or self._is_whole(path):
                self._take(db, path, stamp, now)
            else:
                self._partial.add(stamp)

    def _take(self, db: Database, path: Path, stamp: bytes, now: datetime) -> None:
        taken = now  # a camera's own clock may be years out
        if self._old and stamp in self._old:  # but an archive is no news
            taken = min(now, datetime.fromtimestamp(path.stat().st_mtime, UTC))
        try:
            image = read_photo(path)
        except PermissionError:
            self._seen[stamp] = now  # so that it holds up no other file
            self._partial.add(stamp)
            raise
        with db:
            photos.enqueue(db, self._camera, taken, image)
            cameras.remember_file(db, self._camera, stamp)


def _patience(path: Path) -> timedelta:
    return PATIENCE if path.stat().st_size else EMPTY_PATIENCE


def _stamp(path: Path) -> bytes:
    """Cameras reuse names, so a file is known by its size and time too."""
    status = path.stat()
    return hashlib.sha256(os.fsencode(f"{path} {status.st_size} {status.st_mtime_ns}")).digest()[:16]
