"""The shape of a check, and of what it finds."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from gateway.config import Config
from gateway.daemon.health import Health
from store.database import FILE_NAME, Database, open_store, scratch_store


class Result(NamedTuple):
    status: Literal["ok", "warn", "fail"]
    text: str
    fix: str | None = None

    def show(self, check: str) -> str:
        status = self.status if self.status == "ok" else self.status.upper()
        return f"{status:5} {check:11}{self.text}" + (f"\n{'':17}-> {self.fix}" if self.fix else "")


def ok(text: str) -> Result:
    return Result("ok", text)


def warn(text: str, fix: str) -> Result:
    return Result("warn", text, fix)


def fail(text: str, fix: str) -> Result:
    return Result("fail", text, fix)


def failure(error: object, fix: str) -> Result:
    """Most of our errors end with their own fix, after a semicolon."""
    text, semicolon, own = str(error).rpartition("; ")
    return fail(text, own) if semicolon else fail(own, fix)


@dataclass(frozen=True)
class Patient:
    config: Config
    config_path: Path
    health: Health | None  # None if the daemon is not running
    now: datetime

    @property
    def has_store(self) -> bool:
        return (self.config.state_dir / FILE_NAME).exists()

    @contextmanager
    def store(self) -> Iterator[Database]:
        """Where there is none yet, an empty one in memory: a look must not make one."""
        with closing(open_store(self.config.state_dir) if self.has_store else scratch_store()) as db:
            yield db


Check = Callable[[Patient], Iterator[Result]]
