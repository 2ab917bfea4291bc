"""What is asked about a photo, and what is answered. Light enough for the daemon to import."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from farm.findings import Diagnosis
from image_ingest.settings import WHOLE, Region


class Question(NamedTuple):
    image: bytes
    crop: str | None  # None from a camera that is in no field
    region: Region = WHOLE
    canopy: bool = False  # a wide view, to be judged tile by tile
    explain: bool = False


@dataclass(frozen=True)
class Verdict(Diagnosis):
    likeliest: tuple[tuple[str, float], ...] = ()  # the best two guesses, with their scores
    signature: bytes | None = None  # a unit vector in float16, alike for photos of one view
    heat_map: bytes | None = None  # a JPEG

    @classmethod
    def unusable(cls, reason: str) -> Self:
        return cls("unusable", None, None, reason)

    def as_json(self) -> dict[str, Any]:
        likeliest = [{"disease": disease, "score": score} for disease, score in self.likeliest]
        return diagnosis_json(self) | {"likeliest": likeliest}


def diagnosis_json(diagnosis: Diagnosis) -> dict[str, Any]:
    return {key: getattr(diagnosis, key) for key in ("status", "disease", "score", "reason")}
