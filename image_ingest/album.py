"""Recording findings, and keeping their photos within the disk budget."""

import logging
from datetime import UTC
from pathlib import Path

import numpy as np

from image_ingest.verdicts import Verdict
from store import photos
from store.database import Database
from store.photos import Origin

logger = logging.getLogger(__name__)

SAME_VIEW = 0.94  # the cosine of two signatures
VIEWS_COMPARED = 200
HEADROOM = 0.95  # of the budget, so that not every photo costs a clearing


class Album:
    def __init__(self, state_dir: Path, budget_mb: float) -> None:
        self._state_dir, self._budget = state_dir, budget_mb * 1e6

    def add(
        self, db: Database, origin: Origin, verdict: Verdict, jpeg: bytes | None, fixed: bool = False
    ) -> int:
        """Every photo from a `fixed` camera is of one view, however the leaves and the light have moved."""
        repeats = _view_repeated(db, origin, verdict.signature, fixed) if verdict.signature else None
        with db:
            id = photos.add_finding(db, origin, verdict, verdict.signature, repeats)
            if jpeg:
                self._keep(db, id, f"photos/{origin.time.astimezone(UTC):%Y-%m}/{id}.jpg", jpeg)
        return id

    def tidy(self, db: Database) -> None:
        used = photos.kept_bytes(db)
        if used <= self._budget:
            return
        with db:
            for kept in photos.kept_by_worth(db):
                if used <= self._budget * HEADROOM:
                    break
                (self._state_dir / kept.photo).unlink(missing_ok=True)
                photos.set_photo(db, kept.id, None, 0)
                used -= kept.size

    def _keep(self, db: Database, id: int, name: str, jpeg: bytes) -> None:
        path = self._state_dir / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(jpeg)
        except OSError as error:  # the finding matters more than its picture
            logger.warning("cannot keep the photo %s: %s", path, error.strerror)
        else:
            photos.set_photo(db, id, name, len(jpeg))


def _view_repeated(db: Database, origin: Origin, signature: bytes, fixed: bool) -> int | None:
    own = np.frombuffer(signature, np.float16).astype(np.float32)
    for view, other in photos.recent_views(db, origin, VIEWS_COMPARED):
        if fixed or own @ np.frombuffer(other, np.float16) >= SAME_VIEW:
            return view
    return None
