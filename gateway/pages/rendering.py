"""Templates into responses, in the reader's language."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode
from zlib import crc32

from fastapi import Request
from fastapi.responses import HTMLResponse

from alerts.languages import find_language
from farm.clock import system_clock
from gateway.config import Config
from gateway.pages import charts
from gateway.views.sentences import LOCALES
from gateway.views.words import PageWords, farm_language

if TYPE_CHECKING:
    from jinja2 import Environment

HERE = Path(__file__).parent
LANGUAGE_COOKIE, YEAR_SECONDS = "language", 365 * 86_400


def language_of(request: Request) -> str:
    """The one that this browser has chosen, or else the farm's."""
    config: Config = request.app.state.config
    if chosen := request.query_params.get("lang") or request.cookies.get(LANGUAGE_COOKIE):
        with suppress(ValueError):
            return find_language(chosen, config.alerts.locales)
    return farm_language(config)


def render(
    request: Request, template: str, status: int = 200, words: PageWords | None = None, **values: Any
) -> HTMLResponse:
    config: Config = request.app.state.config
    words = words or PageWords(config, language_of(request), system_clock())

    def here(**changes: object) -> str:
        """This page's address with other parameters. None removes one."""
        dropped = ("lang", "noted", *changes)
        pairs = [pair for pair in request.query_params.multi_items() if pair[0] not in dropped]
        return "?" + urlencode([*pairs, *(pair for pair in changes.items() if pair[1] is not None)])

    state = request.scope.get("state", {})  # which is empty if the guard refused the host or the site
    request.app.state.warmer.visited = True
    values |= {
        "words": words,
        "_": words.say,
        "here": here,
        "farm": config.farm,
        "fields": config.fields,
        "recipients": config.recipients,
        "user": state.get("user"),
        "csrf": state.get("csrf", ""),
        "may_see": state.get("may_see", False),
        "health": request.app.state.health(),
        "may_switch": request.method == "GET",
    }
    response = HTMLResponse(environment().get_template(template).render(values), status)
    if "lang" in request.query_params:
        response.set_cookie(LANGUAGE_COOKIE, words.language, YEAR_SECONDS, httponly=True)
    return response


def field_url(name: str) -> str:
    return "/fields/" + quote(name, safe="")


@cache
def environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    made = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    static = {
        file.name: f"/static/{file.name}?{crc32(file.read_bytes()):x}" for file in HERE.glob("static/*")
    }
    made.globals |= {
        "static": static,
        "charts": charts,
        "field_url": field_url,
        "languages": _languages(),
    }
    return made


def _languages() -> dict[str, str]:
    """Each in its own words. To parse every catalogue would cost the first visitor a tenth of a second."""
    name = re.compile(r'msgid "language"\nmsgstr "(.+)"')
    return {file.stem: name.findall(file.read_text("utf-8"))[0] for file in sorted(LOCALES.glob("*.po"))}
