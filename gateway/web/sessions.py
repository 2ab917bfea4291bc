"""Who is logged in. Nothing here reads the clock, so no step of it lets anyone in or out."""

import hmac
import logging
import secrets
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import apsw

from farm.errors import BadInput, Failure
from gateway.daemon.jobs import Job
from gateway.passwords import read_users
from store.database import open_store
from store.sessions import add_session, age_sessions, end_session, session_user

logger = logging.getLogger(__name__)

COOKIE = "cropsentry_session"
LIFETIME = timedelta(days=30)
HOUR = timedelta(hours=1)

AGEING = Job("the ageing of logins", HOUR, lambda db, _: age_sessions(db, LIFETIME // HOUR))


def sign(secret: str, text: str) -> str:
    return hmac.new(secret.encode(), text.encode(), "sha256").hexdigest()


def same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


class Sessions:
    """A cookie is a random word, signed with the hash of its owner's password: a new password ends it."""

    def __init__(self, state_dir: Path, users_file: Path) -> None:
        self._state_dir, self._users_file = state_dir, users_file
        self._trouble: str | None = None

    def users(self) -> dict[str, str] | None:
        """As the file is now. None while it cannot be read, which must not pass for having no password."""
        try:
            users, self._trouble = read_users(self._users_file), None
        except BadInput as error:
            if self._trouble != str(error):
                logger.error("nobody can log in: %s", error)
            users, self._trouble = None, str(error)
        return users

    def start(self, user: str, hashed: str) -> str:
        word = secrets.token_hex(16)
        cookie = f"{word}.{sign(hashed, word)}"
        with closing(open_store(self._state_dir)) as db:
            add_session(db, sign(cookie, "key"), user)
        return cookie

    def user(self, cookie: str) -> str | None:
        word, _, signature = cookie.partition(".")
        users = self.users() or {}
        signers = [name for name, hashed in users.items() if same(signature, sign(hashed, word))]
        if not signers:
            return None
        try:
            with closing(open_store(self._state_dir)) as db:
                user = session_user(db, sign(cookie, "key"))
        except (apsw.Error, Failure):  # /healthz must still answer, and the login will say why
            return None
        return user if user in signers else None

    def end(self, cookie: str) -> None:
        with closing(open_store(self._state_dir)) as db:
            end_session(db, sign(cookie, "key"))
