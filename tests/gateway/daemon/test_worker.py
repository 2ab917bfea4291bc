import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from farm.errors import Failure
from gateway.daemon.worker import Crashed, Worker
from tests.peers.servers import wait_for


def wait_for_end(pid):
    for _ in range(600):
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
        if not state or state.startswith("Z"):
            return
        time.sleep(0.05)
    pytest.fail("the worker is still running")


def test_results_and_errors_come_back_and_a_crash_costs_one_job():
    worker = Worker()
    first = worker.run(os.getpid)
    with pytest.raises(ValueError, match="invalid literal"):
        worker.run(int, "leaf")
    assert worker.run(os.getpid) == first != os.getpid()
    with pytest.raises(Crashed, match="crashed"):
        worker.run(os._exit, 1)
    second = worker.run(os.getpid)
    assert second != first
    worker.close()
    wait_for_end(second)


def test_it_leaves_when_idle_and_returns_when_needed():
    worker = Worker(idle_seconds=0.05)
    wait_for_end(worker.run(os.getpid))
    assert worker.run(abs, -3) == 3
    worker.close()


def test_after_a_brief_job_it_leaves_soon_unless_another_wants_it():
    worker = Worker(brief_seconds=0.01)
    assert worker.run_at_once(os.nice, 0) == os.nice(0)
    wait_for_end(worker.run_at_once(os.getpid))
    wanted = worker.run(os.getpid)
    assert worker.run(os.nice, 0) == min(os.nice(0) + 5, 19)
    worker.run_at_once(os.getpid)
    time.sleep(0.1)
    assert worker.run(os.getpid) == wanted
    worker.close()


def test_a_brief_job_does_not_wait_for_one_that_hangs(tmp_path):
    worker, begun = Worker(), tmp_path / "begun"
    busy = worker.run(os.getpid)
    with ThreadPoolExecutor() as pool:
        hanging = pool.submit(worker.run, exec, f"import time; open({str(begun)!r}, 'w'); time.sleep(600)")
        wait_for(begun.exists)
        spare = worker.run_at_once(os.getpid)
        assert (spare == busy, hanging.done()) == (False, False)
        worker.finish_within(0)
    worker.close()
    wait_for_end(spare)


def test_a_job_that_hangs_is_ended():
    with pytest.raises(Crashed, match="hung"):
        Worker(job_seconds=0.1).run(time.sleep, 600)


def test_a_job_that_hangs_does_not_hold_up_a_stop_and_is_not_blamed():
    worker = Worker()
    threading.Timer(0.1, worker.finish_within, [0]).start()
    with pytest.raises(Failure, match="stopping") as raised:
        worker.run(time.sleep, 600)
    assert not isinstance(raised.value, Crashed)


def test_it_does_not_outlive_a_killed_daemon():
    script = (
        "import os, gateway.daemon.worker as w; print(w.Worker().run(os.getpid), flush=True); os._exit(9)"
    )
    wait_for_end(
        int(subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, timeout=60).stdout)
    )
