import fcntl
import threading

from gateway.lock import FILE_NAME, is_running, sole_daemon


def test_a_look_at_the_lock_is_not_taken_for_a_daemon(tmp_path):
    with (tmp_path / FILE_NAME).open("w") as status:
        fcntl.flock(status, fcntl.LOCK_SH)
        assert not is_running(tmp_path)
        threading.Timer(0.1, status.close).start()
        with sole_daemon(tmp_path):
            assert is_running(tmp_path)
