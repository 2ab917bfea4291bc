"""One daemon to a store: two would send each message twice."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from farm.errors import Failure


@contextmanager
def sole_daemon(state_dir: Path) -> Iterator[None]:
    with (state_dir / "daemon.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failure(f"another cropsentry is running on {state_dir}; stop it first") from None
        yield


def is_running(state_dir: Path) -> bool:
    try:
        with sole_daemon(state_dir):
            return False
    except Failure:
        return True
