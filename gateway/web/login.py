"""Logging in and out."""

import asyncio
import logging
import math
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from gateway.pages.rendering import render
from gateway.passwords import is_password, plain_name
from gateway.settings import WebSettings
from gateway.web.attempts import Attempts, network_of
from gateway.web.sessions import COOKIE, LIFETIME, Sessions, same, sign

logger = logging.getLogger(__name__)

KNOWN_COOKIE = "cropsentry_known"  # shows that this browser has had the password
KNOWN_FOR = timedelta(days=365)
FORM_WAIT_S = 20

_HASHING = ThreadPoolExecutor(1)  # glibc keeps a hash's 7 MB for each thread that has made one


def routes(settings: WebSettings, sessions: Sessions) -> APIRouter:
    login, router = Login(settings, sessions), APIRouter(include_in_schema=False)
    router.get("/login")(login.page)
    router.post("/login")(login.log_in)
    router.post("/logout")(login.log_out)
    return router


class Login:
    def __init__(self, settings: WebSettings, sessions: Sessions) -> None:
        self._settings, self._sessions, self._attempts = settings, sessions, Attempts()

    def page(self, request: Request, next: str = "/") -> Response:
        if request.state.may_see:
            return RedirectResponse(_own_page(next), 303)
        return _form(request, 200, next, None if self._sessions.users() else "no_users")

    async def log_in(self, request: Request) -> Response:
        try:
            form = await asyncio.wait_for(request.form(max_files=0), FORM_WAIT_S)
        except TimeoutError:
            raise HTTPException(408, "the form took too long to arrive") from None
        name, password, next = (str(form.get(key, "")) for key in ("user", "password", "next"))
        if not (users := self._sessions.users()):
            return _form(request, 403, next, "no_users")
        user, address = plain_name(name), network_of(request.client.host if request.client else "")
        known = user in users and same(request.cookies.get(KNOWN_COOKIE, ""), sign(users[user], "known"))
        who = f"a browser of {user}'s" if known else address
        if wait := math.ceil(self._attempts.take(who, known)):
            response = _form(request, 429, next, "locked")
            response.headers["Retry-After"] = str(wait)
            return response
        hashed = users.get(user) or min(users.values())  # an unknown name takes as long as a known one
        right = await asyncio.wrap_future(_HASHING.submit(is_password, password, hashed))
        if not right or user not in users:
            logger.warning("a login from %s failed", address)  # the name may be a misplaced password
            return _form(request, 403, next, "wrong")

        self._attempts.forgive(who, known)
        cookie = await asyncio.to_thread(self._sessions.start, user, hashed)
        logger.info("%s logged in from %s", user, address)
        response = RedirectResponse(_own_page(next), 303)
        self._set(response, COOKIE, cookie, LIFETIME, request)
        self._set(response, KNOWN_COOKIE, sign(hashed, "known"), KNOWN_FOR, request)
        return response

    def log_out(self, request: Request) -> Response:
        self._sessions.end(request.cookies.get(COOKIE, ""))
        response = RedirectResponse("/login", 303)
        self._set(response, COOKIE, "", timedelta(), request)
        return response

    def _set(self, response: Response, name: str, value: str, age: timedelta, request: Request) -> None:
        """With an age and no date, since the browser's clock is the better one."""
        secure = request.headers.get("origin", self._settings.url or str(request.url)).startswith("https:")
        response.set_cookie(name, value, int(age.total_seconds()), secure=secure, httponly=True)


def _own_page(path: str) -> str:
    """To a browser, `//host` and `/\\host` are other sites."""
    return path if re.fullmatch(r"/(?!/)[^\\\x00-\x1f]*", path) else "/"


def _form(request: Request, status: int, next: str, error: str | None) -> Response:
    return render(request, "login.html", status, next=_own_page(next), error=error)
