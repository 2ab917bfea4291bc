"""Photos that are sent to be diagnosed."""

import asyncio
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from fastapi import HTTPException, Request
from starlette.datastructures import FormData, UploadFile

from farm.clock import Clock
from farm.crops import CROPS
from farm.settings import plain_word, suggest
from gateway.config import Config
from gateway.daemon.worker import Worker
from gateway.photos.examiner import Examiner
from gateway.views.photos import Photo, photo_view
from gateway.views.visit import visiting
from image_ingest.catalogue import crops_with_models
from image_ingest.verdicts import Question
from store import photos

MOST_WAITING = 64  # uploads; each waits on disk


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
        heat = f"data:image/jpeg;base64,{b64encode(verdict.heat_map).decode()}" if verdict.heat_map else None
        likeliest = [Guess(*guess) for guess in verdict.likeliest]
        return Diagnosed(**vars(photo), file=file, likeliest=likeliest, heat_map=heat)
