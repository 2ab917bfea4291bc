"""The API's addresses. Their docstrings are its OpenAPI description."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import AwareDatetime

from farm.clock import Clock
from farm.findings import Record
from gateway.api import photos
from gateway.config import Config
from gateway.views.alerts import AlertsView, alerts_view
from gateway.views.farm import FarmView, Grade, farm_view
from gateway.views.field import USUAL_DAYS, Days, FieldView, NewRecord, field_view, record
from gateway.views.replay import Choices, Outcome, Replays, Trial, choices
from gateway.views.sensors import Health, SensorsView, sensors_view
from gateway.views.uploads import Uploads
from gateway.views.visit import Before, Language, PageNumber, visiting
from store import records as store


def routes(config: Config, uploads: Uploads, replays: Replays, clock: Clock) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.get("/farm")
    def farm(level: Grade | None = None, page: PageNumber = 1, lang: Language = "en") -> FarmView:
        """Each field's level, why, and what to do. Those that most need attention come first."""
        with visiting(config, lang, clock()) as visit:
            return farm_view(visit, level, page)

    @router.get("/fields/{name:path}")
    def field(name: str, days: Days = USUAL_DAYS, lang: Language = "en") -> FieldView:
        """Weather and its forecast, daily risk, records and photos."""
        with visiting(config, lang, clock()) as visit:
            return field_view(visit, name, days)

    @router.post("/records", status_code=201)
    def add_record(new: NewRecord) -> Record:
        """Record a spray, a sighting, or a look that found nothing. A sighting may send a text."""
        with visiting(config, "en", clock()) as visit:
            return record(visit, new)

    @router.delete("/records", status_code=204)
    def remove_record(field: str, time: AwareDatetime) -> None:
        """Take back a record that was a mistake. A text that has gone is not recalled."""
        with visiting(config, "en", clock()) as visit:
            if not store.remove_record(visit.db, field, time):
                raise HTTPException(404, "there is no such record")

    @router.get("/sensors")
    def sensors(
        search: str = "",
        health: Health | None = None,
        into: Annotated[str | None, Query(description="The field that `adopt` names.")] = None,
        page: PageNumber = 1,
    ) -> SensorsView:
        """Sensors and cameras. Those in trouble come first."""
        with visiting(config, "en", clock()) as visit:
            return sensors_view(visit, search, health, into, page)

    @router.get("/alerts")
    def alerts(undelivered: bool = False, before: Before = None, lang: Language = "en") -> AlertsView:
        """What was sent, held or failed, newest first."""
        with visiting(config, lang, clock()) as visit:
            return alerts_view(visit, undelivered, before)

    @router.get("/replay")
    def replay_choices(field: str) -> Choices:
        """The thresholds that a replay of this field may change."""
        with visiting(config, "en", clock()) as visit:
            return choices(visit, field)

    @router.post("/replay", responses={202: {"model": Outcome, "description": "Ask again in a few seconds"}})
    def replay(trial: Trial, response: Response, lang: Language = "en") -> Outcome:
        """A field's season under other thresholds. Nothing is sent or stored."""
        with visiting(config, lang, clock()) as visit:
            outcome = replays.ask(visit, trial)
        response.status_code = 202 if outcome.state in ("running", "waiting") else 200
        return outcome

    photos.add_routes(router, config, uploads, clock)
    return router
