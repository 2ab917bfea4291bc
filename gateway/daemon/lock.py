"""One daemon to a store: two would send each message twice."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from farm.errors import Failure
from store.folders import opened

TRIES = 20  # `status` holds the lock for a moment


@contextmanager
def sole_daemon(state_dir: Path) -> Iterator[None]:
    """The lock is on the folder itself: a file could be deleted, or be left to root by `sudo`."""
    try:
        state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        next(state_dir.iterdir(), None)
    except OSError as error:
        raise Failure(f"cannot use the state folder {state_dir}: {error.strerror}") from error
    with opened(state_dir) as folder:
        for _ in range(TRIES):
            if _lock(folder, fcntl.LOCK_EX):
                break
            time.sleep(0.05)
        else:
            raise Failure(f"another cropsentry is running on {state_dir}; stop it first")
        yield


def is_running(state_dir: Path) -> bool:
    try:
        with opened(state_dir) as folder:
            return not _lock(folder, fcntl.LOCK_SH)
    except PermissionError as error:  # it may well be running, as another user
        raise Failure(f"cannot look in {state_dir}: {error.strerror}; use sudo") from error
    except OSError:
        return False


def _lock(folder: int, kind: int) -> bool:
    try:
        fcntl.flock(folder, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
