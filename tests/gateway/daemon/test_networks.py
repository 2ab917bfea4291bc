import os
import shutil
import signal
import threading
from contextlib import closing
from functools import partial

import numpy as np
import pytest

from forecaster.weather.history import Station
from forecaster.weather.model import NAME, SHIPPED, load_forecaster
from gateway.daemon.networks import WorkerNetwork
from gateway.daemon.worker import Worker
from sensors.simulator import simulate

STATION = Station(simulate(range(490_000, 490_400), 0, 17, 1), 0, 17)


@pytest.fixture(scope="module")
def worker():
    with closing(Worker()) as worker:
        yield worker


def test_the_forecast_is_the_same_from_the_worker_even_if_that_dies(worker):
    forecaster, own = load_forecaster(load=partial(WorkerNetwork, worker)), load_forecaster()
    child = worker.run(os.getpid)
    os.kill(child, signal.SIGSTOP)
    threading.Timer(0.2, os.kill, [child, signal.SIGKILL]).start()
    assert np.array_equal(forecaster.latest([STATION]), own.latest([STATION]), equal_nan=True)


def test_a_damaged_model_gives_way_to_the_shipped_one(worker, tmp_path, caplog):
    own = shutil.copytree(SHIPPED / NAME, tmp_path / "models" / NAME)
    (own / "cnn.onnx").write_bytes(b"leaf")
    assert load_forecaster(tmp_path, load=partial(WorkerNetwork, worker)).folder == SHIPPED / NAME
    assert "cnn.onnx" in caplog.text
