import shutil
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from gateway.config import load_config
from gateway.daemon.health import Health
from gateway.daemon.worker import Worker
from store.database import open_store
from tests.gateway.pages import valley


@pytest.fixture(scope="package")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("valley")
    valley.build(folder)
    return folder


@pytest.fixture(scope="package")
def worker():
    with closing(Worker()) as worker:
        yield worker


class Farm:
    """A copy of the valley, whose clock and health can be set and whose config can be added to."""

    def __init__(self, folder, worker):
        self.folder, self.worker, self._apps = folder, worker, {}

    def configure(self, more="", **changes):
        text = valley.CONFIG + more
        for old, new in changes.items():
            text = text.replace(old, new)
        (self.folder / "config.toml").write_text(text)
        self.config = load_config(self.folder / "config.toml")
        if text not in self._apps:  # making one takes longer than most tests
            self._apps[text] = valley.app_of(self.config, self.worker, lambda: self.now, lambda: self.health)
        self.app = self._apps[text]
        self.web = TestClient(self.app, "http://127.0.0.1", client=("127.0.0.1", 1))


@pytest.fixture(scope="package")
def reused(worker, tmp_path_factory):
    return Farm(tmp_path_factory.mktemp("farm"), worker)


@pytest.fixture
def farm(built, reused):
    shutil.rmtree(reused.folder)
    shutil.copytree(built, reused.folder)
    reused.now, reused.health = valley.NOW, Health()
    reused.configure()
    with closing(open_store(reused.config.state_dir)) as reused.db:
        yield reused
