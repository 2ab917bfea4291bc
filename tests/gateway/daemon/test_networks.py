import os
import shutil
import signal
import threading
from contextlib import closing

import numpy as np
import pytest

from forecaster.weather.history import Station
from forecaster.weather.model import NAME, SHIPPED, load_forecaster
from gateway.daemon.networks import Networks
from gateway.daemon.worker import Worker
from sensors.simulator import simulate
from tests.peers.servers import wait_for

STATION = Station(simulate(range(490_000, 490_400), 0, 17, 1), 0, 17)


@pytest.fixture(scope="module")
def worker():
    with closing(Worker()) as worker:
        yield worker


def test_the_forecast_is_the_same_from_the_worker_even_if_that_dies(worker):
    forecaster, own = load_forecaster(load=Networks(worker)), load_forecaster()
    child = worker.run(os.getpid)
    os.kill(child, signal.SIGSTOP)
    threading.Timer(0.2, os.kill, [child, signal.SIGKILL]).start()
    assert np.array_equal(forecaster.latest([STATION]), own.latest([STATION]), equal_nan=True)


def test_waking_starts_the_worker_only_if_the_last_assessment_forecast(worker, monkeypatch):
    forecaster, asked = load_forecaster(load=(networks := Networks(worker))), []
    forecaster.latest([STATION])
    monkeypatch.setattr(worker, "run_at_once", lambda _, *paths: asked.append({path.stem for path in paths}))
    networks.wake()
    networks.wake()
    assert wait_for(lambda: asked) == [set(forecaster.kinds)]


def test_a_damaged_model_gives_way_to_the_shipped_one(worker, tmp_path, caplog):
    own = shutil.copytree(SHIPPED / NAME, tmp_path / "models" / NAME)
    (own / "cnn.onnx").write_bytes(b"leaf")
    assert load_forecaster(tmp_path, load=Networks(worker)).folder == SHIPPED / NAME
    assert "cnn.onnx" in caplog.text
