"""What photos and people have seen in a field."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

HEALTHY = "healthy"


@dataclass(frozen=True)
class Diagnosis:
    status: Literal["ok", "unsure", "unusable"]
    disease: str | None  # the best guess, or `HEALTHY`; None if unusable
    score: float | None
    reason: str | None = None  # why it is not ok


@dataclass(frozen=True)
class Finding:
    """The diagnosis of one photo of a field."""

    id: int
    field: str
    camera: str | None  # None for an upload
    time: datetime
    diagnosis: Diagnosis
    photo: str | None  # the kept copy's path, inside the state folder


@dataclass(frozen=True)
class Record:
    """What a person says they did or saw."""

    field: str
    time: datetime
    kind: Literal["sprayed", "seen", "clear"]
    disease: str | None = None  # None for all of the crop's
