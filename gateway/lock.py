"""One daemon to a store: two would send each message twice."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from farm.errors import Failure

FILE_NAME = "daemon.lock"
TRIES = 20  # `status` holds the lock for a moment


@contextmanager
def sole_daemon(state_dir: Path) -> Iterator[None]:
    with (state_dir / FILE_NAME).open("w") as file:
        for _ in range(TRIES):
            if _lock(file, fcntl.LOCK_EX):
                break
            time.sleep(0.05)
        else:
            raise Failure(f"another cropsentry is running on {state_dir}; stop it first")
        yield


def is_running(state_dir: Path) -> bool:
    with (state_dir / FILE_NAME).open("w") as file:
        return not _lock(file, fcntl.LOCK_SH)


def _lock(file: TextIO, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
