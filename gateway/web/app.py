"""Every route, behind one guard."""

from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse

from farm.clock import Clock, system_clock
from gateway.api import routes as api
from gateway.config import Config
from gateway.daemon.health import CheckHealth, Health
from gateway.daemon.jobs import Job
from gateway.daemon.worker import Worker
from gateway.pages import routes as pages
from gateway.pages.warming import Warmer
from gateway.views.alerts import masked
from gateway.views.replay import Replays
from gateway.views.uploads import Uploads
from gateway.web import ecowitt, login
from gateway.web.guard import Guard, check_csrf
from gateway.web.refusals import EXPECTED, Refused, refuse
from gateway.web.sessions import AGEING, Sessions
from sensors.listener import Listener

if TYPE_CHECKING:
    from gateway.web.metrics import Metrics


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """The guard stands ahead of the routes, where FastAPI does not see that it asks for a token."""
        self.version = version("cropsentry")
        document = super().openapi()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return document | {"security": [{"token": []}, {}]}


def build_app(
    config: Config, listener: Listener, worker: Worker, health: CheckHealth, clock: Clock = system_clock
) -> FastAPI:
    app = _App(
        title="cropsentry",
        docs_url=None,  # these two pages come from a CDN
        redoc_url=None,
        dependencies=[Depends(check_csrf)],
        responses={"4XX": {"model": Refused}, 503: {"model": Refused}},
    )
    for kind in EXPECTED:
        app.add_exception_handler(kind, refuse)
    health = partial(_without_addresses, health)
    app.state.config, app.state.health, app.state.warmer = config, health, Warmer(config)
    sessions = Sessions(config.state_dir, config.web.users_file)
    app.add_middleware(Guard, config, sessions)

    @app.head("/healthz", include_in_schema=False)
    @app.get(
        "/healthz",
        responses={503: {"model": None, "description": "Readings are not stored, or warnings not given."}},
    )
    async def healthz(request: Request) -> JSONResponse:
        """Whether the daemon is ready. The reasons, which name hosts and files, need a login or a token."""
        found = health()
        body = found.summary() if request.state.may_monitor else {"ready": found.ready}
        return JSONResponse(body, 200 if found.ready else 503)

    @cache
    def figures() -> "Metrics":
        from gateway.web.metrics import Metrics

        return Metrics(config)

    @app.get("/metrics", response_class=Response)
    def metrics() -> Response:
        """In Prometheus's text format."""
        return Response(figures().text(health(), clock()), media_type="text/plain; version=0.0.4")

    app.include_router(login.routes(config.web, sessions))
    app.include_router(ecowitt.routes(config.web, listener))
    uploads, replays = Uploads(config, worker, clock), Replays(worker)
    app.include_router(api.routes(config, uploads, replays, clock))
    app.include_router(pages.routes(config, uploads, replays, clock))
    return app


def _without_addresses(check: CheckHealth) -> Health:
    found = check()
    return replace(
        found, problems=tuple(each._replace(reason=masked(each.reason)) for each in found.problems)
    )


def jobs(app: FastAPI) -> list[Job]:
    return [AGEING, app.state.warmer.job]
