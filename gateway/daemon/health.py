"""How the daemon is: the one account that /healthz, /metrics, the pages and `status` all give."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Problem(NamedTuple):
    part: str  # such as "ingest", "clock", "config" or a job's name
    reason: str  # English, for the admin
    vital: bool = False  # while it lasts, readings are not stored or warnings not given


class JobHealth(NamedTuple):
    name: str
    runs: int
    failures: int
    seconds: float  # that all of its runs took
    fault: str | None  # why its last run failed


@dataclass(frozen=True)
class Health:
    problems: tuple[Problem, ...] = ()
    brokers_away: dict[str, str] = field(default_factory=dict)  # further brokers, and why
    jobs: tuple[JobHealth, ...] = ()
    uptime: float = 0  # seconds
    recipients: list[str] = field(default_factory=list)  # in the config that it runs on

    @property
    def trouble(self) -> str | None:
        """The first vital problem."""
        return next((each.reason for each in self.problems if each.vital), None)

    @property
    def ready(self) -> bool:
        return self.trouble is None

    def summary(self) -> dict[str, Any]:
        """As JSON."""
        return {
            "ready": self.ready,
            "trouble": self.trouble,
            "problems": [each._asdict() for each in self.problems],
            "brokers_away": self.brokers_away,
        }


CheckHealth = Callable[[], Health]  # quick, touches no disk, and may be called from any thread
