"""Findings: looking at them, correcting them, and making new ones from uploads."""

import asyncio
import base64
import io
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import Literal

from fastapi import HTTPException, Request
from starlette.datastructures import FormData, UploadFile

from farm.clock import Clock
from farm.crops import CROPS, crop_named
from farm.findings import HEALTHY, Finding
from farm.settings import plain_word, suggest
from gateway.config import Config
from gateway.daemon.worker import Worker
from gateway.examiner import Examiner
from gateway.views.visit import Visit, visiting
from image_ingest.catalogue import crops_with_models, known_labels
from image_ingest.verdicts import Question
from store import photos

MOST_WAITING = 64  # uploads; each waits on disk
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
class Guess:
    disease: str
    score: float


@dataclass(frozen=True)
class Diagnosed(Photo):
    """`heat_map` is a `data:` URL, if one was asked for."""

    file: str | None
    likeliest: list[Guess]
    heat_map: str | None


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


def crop_of(config: Config, crop: str | None, field: str | None) -> str:
    fields, crop = config.fields, plain_word(crop)
    if field is not None:
        if field not in fields:
            raise HTTPException(422, f"there is no field {field!r}; {suggest(field, fields)}")
        if crop and crop != fields[field].crop:
            raise HTTPException(422, f"{field} grows {fields[field].crop}, not {crop}")
        return fields[field].crop
    crops = {*CROPS, *crops_with_models(config.state_dir), *(each.crop for each in fields.values())}
    if not crop:
        raise HTTPException(422, "name the crop or the field: /api/diagnose?crop=rice")
    if crop not in crops:
        raise HTTPException(422, f"there is no crop {crop!r}; {suggest(crop, sorted(crops))}")
    return str(crop)


class Uploads:
    """Photos take turns, so that only one is in memory."""

    def __init__(self, config: Config, worker: Worker, clock: Clock) -> None:
        self.examiner, self._config, self._clock = Examiner(config, worker), config, clock
        self._room, self._turn = asyncio.Semaphore(MOST_WAITING), asyncio.Lock()

    @asynccontextmanager
    async def form(self, request: Request, most: int) -> AsyncIterator[FormData]:
        if self._room.locked():
            raise HTTPException(429, "too many photos are waiting", {"Retry-After": "10"})
        async with self._room, request.form(max_files=most) as form:
            yield form

    async def diagnose(
        self, photo: UploadFile, crop: str, field: str | None, language: str, explain: bool = False
    ) -> Diagnosed:
        async with self._turn:
            question = Question(await photo.read(), crop, explain=explain)
            return await asyncio.to_thread(self._answer, question, photo.filename, field, language)

    def _answer(self, question: Question, file: str | None, field: str | None, language: str) -> Diagnosed:
        with visiting(self._config, language, self._clock()) as visit:
            [(verdict, jpeg)] = self.examiner.ask([question])
            origin = photos.Origin(field, question.crop, None, visit.now)
            id = self.examiner.album.add(visit.db, origin, verdict, jpeg)
            self.examiner.album.tidy(visit.db)
            photo = photo_view(visit, id)
        heat = (
            "data:image/jpeg;base64," + base64.b64encode(verdict.heat_map).decode()
            if verdict.heat_map
            else None
        )
        likeliest = [Guess(*guess) for guess in verdict.likeliest]
        return Diagnosed(**vars(photo), file=file, likeliest=likeliest, heat_map=heat)


def _find(visit: Visit, id: int) -> tuple[Finding, str | None]:
    if found := photos.find(visit.db, id):
        return found
    raise HTTPException(404, f"there is no finding {id}")
