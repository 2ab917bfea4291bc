"""Each page's address, and what its forms do."""

from contextlib import AbstractContextManager
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse, RedirectResponse
from pydantic import AwareDatetime, Field, FiniteFloat, TypeAdapter, ValidationError
from starlette.datastructures import UploadFile

from farm.clock import Clock, format_time
from farm.findings import Deed
from gateway.config import Config
from gateway.pages.rendering import HERE, field_url, language_of, render
from gateway.views import photos
from gateway.views.alerts import alerts_view
from gateway.views.farm import Grade, farm_view
from gateway.views.field import USUAL_DAYS, Days, NewRecord, field_view, record
from gateway.views.replay import Replays, Trial, WarnsAt, choices
from gateway.views.sensors import Health, sensors_view
from gateway.views.uploads import Uploads, crop_of
from gateway.views.visit import Before, FindingId, PageNumber, Visit, visiting
from image_ingest.catalogue import crops_with_models
from store.records import records, remove_record

MOST_PHOTOS = 6  # in one form
PHOTOS_A_PAGE = 12
DIAL = "dial."  # before a threshold's name, in the replay's form
FOREVER = {"Cache-Control": "max-age=31536000, immutable"}  # a static file's address holds its checksum

FindingIds = Annotated[list[Annotated[int, Field(ge=1, lt=2**63)]], Query(max_length=MOST_PHOTOS)]


def routes(config: Config, uploads: Uploads, replays: Replays, clock: Clock) -> APIRouter:
    router, pages = APIRouter(include_in_schema=False), Pages(config, uploads, replays, clock)
    router.get("/")(pages.farm)
    router.get("/fields/{name:path}")(pages.field)
    router.post("/fields/{name:path}")(pages.record)
    router.post("/undo")(pages.undo)
    router.get("/diagnose")(pages.diagnose)
    router.post("/diagnose")(pages.upload)
    router.get("/photos")(pages.results)
    router.post("/photos/{id}")(pages.label)
    router.get("/sensors")(pages.sensors)
    router.get("/alerts")(pages.alerts)
    router.get("/replay")(pages.replay)
    router.get("/static/{name}")(_static)
    return router


class Pages:
    def __init__(self, config: Config, uploads: Uploads, replays: Replays, clock: Clock) -> None:
        self._config, self._uploads, self._replays, self._clock = config, uploads, replays, clock

    def farm(self, request: Request, level: Grade | None = None, page: PageNumber = 1) -> Response:
        with self._visit(request) as visit:
            return render(
                request, "farm.html", words=visit.words, view=farm_view(visit, level, page), level=level
            )

    def field(
        self, request: Request, name: str, days: Days = USUAL_DAYS, noted: AwareDatetime | None = None
    ) -> Response:
        with self._visit(request) as visit:
            view = field_view(visit, name, days)
            # It may have been taken back since, in another tab.
            saved = {each.time: each for each in records(visit.db, name, noted)}.get(noted) if noted else None
            return render(request, "field.html", words=visit.words, view=view, days=days, saved=saved)

    def record(
        self,
        request: Request,
        name: str,
        kind: Annotated[Deed, Form()],
        disease: Annotated[str | None, Form()] = None,
        day: Annotated[date | None, Form()] = None,
    ) -> Response:
        with self._visit(request) as visit:
            made = record(visit, NewRecord(name, kind, disease, day))
        return RedirectResponse(f"{field_url(name)}?noted={format_time(made.time)}", 303)

    def undo(
        self, request: Request, field: Annotated[str, Form()], time: Annotated[AwareDatetime, Form()]
    ) -> Response:
        with self._visit(request) as visit:
            remove_record(visit.db, field, time)
        return RedirectResponse(field_url(field), 303)

    def diagnose(self, request: Request, field: str | None = None, before: Before = None) -> Response:
        with self._visit(request) as visit:
            found = photos.photos_view(visit, field, before, PHOTOS_A_PAGE + 1)
            return render(
                request,
                "diagnose.html",
                words=visit.words,
                photos=found[:PHOTOS_A_PAGE],
                older=found[-2].id if len(found) > PHOTOS_A_PAGE else None,
                crops=sorted({*crops_with_models(self._config.state_dir), *self._config.photos.recipes}),
                chosen=field,
                most=MOST_PHOTOS,
            )

    async def upload(self, request: Request) -> Response:
        async with self._uploads.form(request, most=20) as form:
            kind, _, name = str(form.get("of", "")).partition(":")
            field = name if kind == "field" else None
            crop = crop_of(self._config, None if field else name, field)
            sent = [each for each in form.getlist("photo") if isinstance(each, UploadFile) and each.filename]
            if not 1 <= len(sent) <= MOST_PHOTOS:
                raise HTTPException(422, f"send from 1 to {MOST_PHOTOS} photos at a time")
            ids = [(await self._uploads.diagnose(each, crop, field, "en")).id for each in sent]
        return RedirectResponse("/photos?" + "&".join(f"id={id}" for id in ids), 303)

    def results(self, request: Request, id: FindingIds, noted: bool = False) -> Response:
        with self._visit(request) as visit:
            shown = [photos.photo_view(visit, each) for each in id]
            labels = {photo.crop: photos.labels_for(visit, photo.crop) for photo in shown}
            return render(request, "photos.html", words=visit.words, photos=shown, labels=labels, noted=noted)

    def label(self, request: Request, id: FindingId, disease: Annotated[str, Form()]) -> Response:
        with self._visit(request) as visit:
            photos.relabel(visit, id, disease)
        return RedirectResponse(f"/photos?id={id}&noted=1", 303)

    def sensors(
        self,
        request: Request,
        search: str = "",
        health: Health | None = None,
        into: str | None = None,
        page: PageNumber = 1,
    ) -> Response:
        with self._visit(request) as visit:
            view = sensors_view(visit, search, health, into, page)
            return render(
                request, "sensors.html", words=visit.words, view=view, search=search, health=health, into=into
            )

    def alerts(self, request: Request, undelivered: bool = False, before: Before = None) -> Response:
        with self._visit(request) as visit:
            view = alerts_view(visit, undelivered, before)
            return render(
                request, "alerts.html", words=visit.words, view=view, undelivered=undelivered, before=before
            )

    def replay(
        self,
        request: Request,
        field: str | None = None,
        disease: str | None = None,
        since: date | None = None,
        warns_at: WarnsAt | None = None,
    ) -> Response:
        with self._visit(request) as visit:
            field = field or next(iter(self._config.fields), None)
            offered = choices(visit, field) if field else None
            trial = Trial(field, disease, since, warns_at, _dials(request)) if field and disease else None
            outcome = self._replays.ask(visit, trial) if trial else None
            return render(
                request, "replay.html", words=visit.words, offered=offered, trial=trial, outcome=outcome
            )

    def _visit(self, request: Request) -> AbstractContextManager[Visit]:
        return visiting(self._config, language_of(request), self._clock())


def _dials(request: Request) -> dict[str, float]:
    given = {
        key[len(DIAL) :]: text for key, text in request.query_params.items() if key.startswith(DIAL) and text
    }
    try:
        return TypeAdapter(dict[str, FiniteFloat]).validate_python(given)
    except ValidationError as error:
        raise HTTPException(422, f"{error.errors()[0]['loc'][0]}: give a number") from error


def _static(name: str) -> Response:
    if not (files := [file for file in HERE.glob("static/*") if file.name == name]):
        raise HTTPException(404, "there is no such file")
    return FileResponse(files[0], headers=FOREVER)
