import fcntl
import os
import threading
from unittest.mock import Mock

import pytest

from farm.errors import Failure
from gateway.daemon.lock import is_running, sole_daemon


def test_a_look_at_the_lock_is_not_taken_for_a_daemon(tmp_path):
    status = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(status, fcntl.LOCK_SH)
    assert not is_running(tmp_path)
    threading.Timer(0.1, os.close, [status]).start()
    with sole_daemon(tmp_path):
        assert is_running(tmp_path)


def test_a_folder_that_cannot_be_looked_in_is_not_said_to_have_no_daemon(tmp_path, monkeypatch):
    assert not is_running(tmp_path / "missing")
    monkeypatch.setattr("gateway.daemon.lock.opened", Mock(side_effect=PermissionError))
    with pytest.raises(Failure, match="use sudo"):
        is_running(tmp_path)
