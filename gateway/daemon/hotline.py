"""How a command asks the running daemon how it is: by a socket in the state folder.

It needs no login and no disk space, and a daemon that has frozen cannot leave a good answer lying there.
"""

import json
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from gateway.daemon.health import Health, JobHealth, Problem
from gateway.daemon.lock import is_running
from store.folders import opened

NAME = "daemon.sock"
PATIENCE_S = 3


def request(state_dir: Path, question: Literal["health", "text", "json"]) -> str:
    """The last two ask for all that `status` shows. Raises OSError if no daemon answers."""
    with _line(state_dir) as (line, address):
        line.settimeout(PATIENCE_S)
        line.connect(address)
        line.sendall(f"{question}\n".encode())
        return b"".join(iter(lambda: line.recv(2**16), b"")).decode()


def ask(state_dir: Path) -> Health | None:
    """None if no daemon is running."""
    if not is_running(state_dir):
        return None
    try:
        told = json.loads(request(state_dir, "health"))
    except (OSError, ValueError):
        return Health((Problem("daemon", "it does not answer", vital=True),))
    told["problems"] = tuple(Problem(*each) for each in told["problems"])
    told["jobs"] = tuple(JobHealth(*each) for each in told["jobs"])
    return Health(**told)


def spell(health: Health) -> str:
    return json.dumps(asdict(health))


@contextmanager
def open_line(state_dir: Path) -> Iterator[socket.socket]:
    """For the daemon that holds the lock."""
    (state_dir / NAME).unlink(missing_ok=True)
    with _line(state_dir) as (line, address):
        line.bind(address)
        try:
            yield line
        finally:
            (state_dir / NAME).unlink(missing_ok=True)


@contextmanager
def _line(state_dir: Path) -> Iterator[tuple[socket.socket, str]]:
    """A socket's path may have only 107 bytes, so it goes by way of the folder's descriptor."""
    with opened(state_dir) as folder, socket.socket(socket.AF_UNIX) as line:
        yield line, f"/proc/self/fd/{folder}/{NAME}"
