"""Findings: looking at them, and correcting them."""

import io
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import Literal

from fastapi import HTTPException

from farm.crops import crop_named
from farm.findings import HEALTHY, Finding
from farm.settings import plain_word, suggest
from gateway.photos.examiner import Examiner
from gateway.views.visit import Visit
from image_ingest.catalogue import known_labels
from image_ingest.verdicts import Question
from store import photos

THUMBNAIL_SIDE = 192


@dataclass(frozen=True)
class Spot:
    """`box` is left, top, right and bottom, as shares of the upright photo."""

    disease: str
    score: float
    box: tuple[float, ...]


@dataclass(frozen=True)
class Photo:
    """Unless `status` is `ok`, `disease` is only a guess. A person's label overrules the model.

    `severity` is an estimate of the diseased share of the leaf, in per cent.
    """

    id: int
    field: str | None
    crop: str | None
    camera: str | None
    time: datetime
    status: Literal["ok", "unsure", "unusable"]
    disease: str | None
    score: float | None
    reason: str | None
    signs: str | None
    advice: str | None
    severity: float | None
    grade: str | None
    lesions: list[Spot]
    labelled: bool
    kept: bool


@dataclass(frozen=True)
class Spread:
    """A disease's severity in sure photos: its median earlier and now, and on each day that has any."""

    disease: str
    direction: Literal["spreading", "steady", "easing", "unknown"]
    earlier: float | None
    recent: float | None
    days: dict[date, float]


def spreads(visit: Visit, field: str) -> list[Spread]:
    found = []
    for disease, trend in photos.trends(visit.db, field, visit.now).items():
        by_day = groupby(trend.points, lambda point: point.time.astimezone(visit.words.zone).date())
        days = {day: median(point.value for point in points) for day, points in by_day}
        found.append(Spread(disease, trend.direction, trend.earlier, trend.recent, days))
    return found


def photos_view(
    visit: Visit, field: str | None = None, before: int | None = None, count: int = 50
) -> list[Photo]:
    """Newest first."""
    return [photo_view(visit, id) for id in photos.findings_before(visit.db, field, before, count)]


def photo_view(visit: Visit, id: int) -> Photo:
    (finding, crop), words = _find(visit, id), visit.words
    guess = finding.diagnosis
    return Photo(
        id,
        finding.field or None,
        crop,
        finding.camera,
        finding.time,
        guess.status,
        guess.disease,
        guess.score,
        words.translate(guess.reason) if guess.reason else None,
        words.about("signs", guess.disease),
        words.about("advice", guess.disease),
        guess.severity,
        guess.grade,
        [Spot(*lesion) for lesion in guess.lesions],
        photos.is_labelled(visit.db, id),
        bool(finding.photo),
    )


def labels_for(visit: Visit, crop: str | None) -> list[str]:
    crop = crop or ""
    known = {*crop_named(crop).diseases, *known_labels(crop, visit.config.state_dir)}
    known |= {each.label for each in photos.labelled(visit.db, crop)}
    return [HEALTHY, *sorted(known - {HEALTHY})]


def relabel(visit: Visit, id: int, disease: str, new: bool = False) -> Photo:
    label, known = plain_word(disease), labels_for(visit, _find(visit, id)[1])
    if label not in known and not new:  # a slip of the finger would send a text
        raise HTTPException(422, f"{label!r} is unknown: add new=true, or {suggest(label, known)}")
    photos.set_label(visit.db, id, label)
    return photo_view(visit, id)


def kept_photo(visit: Visit, id: int) -> Path:
    finding, _ = _find(visit, id)
    if not finding.photo or not (path := visit.config.state_dir / finding.photo).is_file():
        raise HTTPException(404, "this finding's photo was not kept")
    return path


def thumbnail(path: Path) -> bytes:
    """Of the worker's own small copy, so it is quick, and safe to open here."""
    from PIL import Image

    with Image.open(path, formats=["JPEG"]) as picture:
        picture.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
        picture.save(file := io.BytesIO(), "JPEG", quality=70)
    return file.getvalue()


def heat_map(visit: Visit, examiner: Examiner, id: int) -> bytes:
    finding, crop = _find(visit, id)
    camera = visit.config.cameras.get(finding.camera or "")
    image = kept_photo(visit, id).read_bytes()
    [(verdict, _)] = examiner.ask(
        [Question(image, crop, canopy=bool(camera and camera.canopy), explain=True)]
    )
    if not verdict.heat_map:
        raise HTTPException(404, f"this photo has no heat map: {verdict.reason}")
    return verdict.heat_map


def _find(visit: Visit, id: int) -> tuple[Finding, str | None]:
    if found := photos.find(visit.db, id):
        return found
    raise HTTPException(404, f"there is no finding {id}")
