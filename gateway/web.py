"""The web server: health, Ecowitt uploads and the photo API."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from hmac import compare_digest

import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse
from pydantic import SecretStr

from farm.errors import Failure
from farm.settings import is_loopback
from gateway import photos
from gateway.config import Config
from gateway.settings import WebSettings
from gateway.worker import Worker
from sensors.listener import Listener

LARGEST_UPLOAD = 64 * 1024  # an Ecowitt station sends about 1 kB


def build_app(config: Config, listener: Listener, worker: Worker) -> FastAPI:
    app = FastAPI(title="cropsentry", docs_url=None, redoc_url=None, openapi_url=None)

    @app.get("/healthz")
    async def health() -> JSONResponse:
        trouble = listener.trouble
        body = {"ready": not trouble, "trouble": trouble, "brokers_away": listener.brokers_away}
        return JSONResponse(body, 503 if trouble else 200)

    @app.post("/ecowitt/{token:path}")
    async def ecowitt(token: str, request: Request) -> str:
        """These stations can set no header, so the token is in the path."""
        stations = config.web.ecowitt
        name = next((name for name in stations if _matches(token.rstrip("/"), stations[name].token)), None)
        if name is None:
            raise HTTPException(404, "no station has this token")
        form = b""
        async for part in request.stream():
            if len(form := form + part) > LARGEST_UPLOAD:
                raise HTTPException(413, f"an upload may have {LARGEST_UPLOAD} bytes")
        if trouble := listener.store_trouble:
            raise HTTPException(503, trouble)
        await listener.store(f"ecowitt/{name}", form)
        return "ok"

    async def admit(request: Request) -> None:
        if token := config.web.token:
            if not _matches(request.headers.get("authorization", "").removeprefix("Bearer "), token):
                raise HTTPException(
                    401, "send the token: Authorization: Bearer …", {"WWW-Authenticate": "Bearer"}
                )
        elif not is_loopback(request.url.hostname or "") or _from_another_site(request):
            # Any page in a browser on the gateway could otherwise plant a finding.
            raise HTTPException(403, "with no web.token_file, only this machine's own programs are served")

    app.include_router(photos.routes(config, worker), dependencies=[Depends(admit)])
    return app


def _matches(given: str, token: SecretStr | None) -> bool:
    return token is not None and compare_digest(given.encode(), token.get_secret_value().encode())


def _from_another_site(request: Request) -> bool:
    own = f"{request.url.scheme}://{request.url.netloc}"
    return request.headers.get("origin", own) != own


def open_port(settings: WebSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.listen else socket.AF_INET
    try:
        return socket.create_server((settings.listen, settings.port), family=family)
    except OSError as error:
        raise Failure(
            f"cannot listen on {settings.listen}:{settings.port}: {error.strerror}; change web.port"
        ) from error


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they are the daemon's


@asynccontextmanager
async def serving(app: FastAPI, port: socket.socket) -> AsyncIterator[None]:
    """The port stays open afterwards, so that no request is turned away during a reload."""
    server = _Server(
        uvicorn.Config(
            app,
            log_config=None,
            log_level=logging.ERROR,
            access_log=False,  # a path may hold a token
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=5,
        )
    )
    task = asyncio.create_task(server.serve([port.dup()]))
    try:
        yield
    finally:
        server.should_exit = True
        await task
