import shutil
from types import SimpleNamespace

import pytest
from fastapi import Form, Request
from fastapi.testclient import TestClient

from gateway.config import load_config
from gateway.daemon.health import Health
from gateway.daemon.worker import Worker
from gateway.passwords import set_password
from gateway.web.app import build_app
from tests.peers.servers import FARM

FIELDS = '[fields.north]\ncrop = "rice"\nsensors = ["air"]\n[fields.south]\ncrop = "potato"\n'


class Site:
    """The whole app, with two more routes that stand for any page and any form."""

    password = "three words long"

    def __init__(self, folder):
        self.folder, self.users, self.health = folder, folder / "web-users", Health()
        self._apps = {}  # making one takes longer than most tests

    def start(self, web="", admin=False):
        if admin:
            set_password(self.users, "admin", self.password)
        (self.folder / "config.toml").write_text(f"{FARM}{FIELDS}[web]\n{web}")
        self.config = load_config(self.folder / "config.toml")
        if (web, admin) not in self._apps:
            self._apps[web, admin] = self._build()
        self.app = self._apps[web, admin]
        self.app.middleware_stack = None  # for a new guard
        return self

    def _build(self):
        app = build_app(self.config, SimpleNamespace(), Worker(), lambda: self.health)

        @app.get("/whoami")
        def whoami(request: Request):
            return {"user": request.state.user, "csrf": request.state.csrf}

        @app.post("/echo")
        def echo(word: str = Form("")):
            return word

        return app

    def caller(self, address="127.0.0.1", url="http://127.0.0.1:8080", **options):
        return TestClient(self.app, url, client=(address, 50000), follow_redirects=False, **options)

    def phone(self, address="192.168.1.30", **options):
        return self.caller(address, "http://gateway.local:8080", **options)

    def log_in(self, caller, **form):
        return caller.post("/login", data={"user": "admin", "password": self.password} | form)

    def token(self, name, lines=""):
        """Its section of the config. The token is the name, four times."""
        (self.folder / name).write_text(name * 4 + "\n")
        return f'[web.tokens.{name}]\ntoken_file = "{name}"\n{lines}\n'


@pytest.fixture(scope="package")
def reused(tmp_path_factory):
    return Site(tmp_path_factory.mktemp("site"))


@pytest.fixture
def site(reused):
    shutil.rmtree(reused.folder)
    reused.folder.mkdir()
    reused.health = Health()
    return reused


@pytest.fixture
def tmp_path(site):
    """So that `db` is the site's."""
    return site.folder
