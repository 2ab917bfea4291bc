"""A child process for heavy work. It frees its memory by leaving when idle, and its crash costs one job."""

import logging
import math
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import NamedTuple, TypeVar, TypeVarTuple

from farm.errors import Failure
from farm.memory import give_back, map_large_blocks

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class Crashed(Failure):
    """The job ended the worker, or never returned."""


class _Child(NamedTuple):
    process: subprocess.Popen[bytes]
    pipe: Connection


class Worker:
    def __init__(self, idle_seconds: float = 60, job_seconds: float = 120, brief_seconds: float = 3) -> None:
        self._idle_seconds, self._job_seconds, self._brief_seconds = idle_seconds, job_seconds, brief_seconds
        self._lock, self._one_at_once = threading.Lock(), threading.Lock()
        self._child: _Child | None = None
        self._spare: Worker | None = None
        self._timer = threading.Timer(idle_seconds, self.close)
        self._last_call, self._wanted_until = math.inf, 0.0

    def run(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Call an importable function there, after any job under way, and return or raise what it does."""
        with self._lock:
            os.setpriority(os.PRIO_PROCESS, self._start().process.pid, os.nice(0) + 5)
            return self._call(function, arguments, self._idle_seconds)

    def run_at_once(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """For a brief job that warnings wait for. While the child has a long one, a second child takes it.

        It neither lowers the child's priority nor keeps it for long afterwards.
        """
        with self._one_at_once:
            if not self._lock.acquire(blocking=False):
                self._spare = self._spare or Worker(0, self._job_seconds, self._brief_seconds)
                return self._spare.run_at_once(function, *arguments)
            try:
                return self._call(function, arguments, self._brief_seconds)
            finally:
                self._lock.release()

    def finish_within(self, seconds: float = 10) -> None:
        """Jobs that take longer then fail, with no blame on them, so that they cannot hold up a stop."""
        self._last_call = time.monotonic() + seconds
        if self._spare:
            self._spare.finish_within(seconds)

    def close(self) -> None:
        with self._lock:
            self._timer.cancel()
            self._stop()
        if self._spare:
            self._spare.close()

    def _call(self, function: Callable[..., Result], arguments: tuple[object, ...], stay: float) -> Result:
        self._timer.cancel()
        pipe = self._start().pipe
        try:
            pipe.send((function, arguments))
            self._await(pipe)
            result: Result
            result, error = pipe.recv()
        except (EOFError, OSError) as end:
            self._stop()
            raise Crashed(f"the worker {'hung' if isinstance(end, TimeoutError) else 'crashed'}") from end
        finally:
            self._stay(stay)
        if error:
            raise error
        return result

    def _stay(self, seconds: float) -> None:
        self._wanted_until = max(self._wanted_until, time.monotonic() + seconds)
        self._timer = threading.Timer(self._wanted_until - time.monotonic(), self._leave)
        self._timer.daemon = True
        self._timer.start()

    def _leave(self) -> None:
        with self._lock:
            if threading.current_thread() is self._timer:  # else a job has come first
                self._stop()

    def _await(self, pipe: Connection) -> None:
        deadline = time.monotonic() + self._job_seconds
        while not pipe.poll(0.1):
            if time.monotonic() > self._last_call:
                self._stop()
                raise Failure("the daemon is stopping or reloading; try again")
            if time.monotonic() > deadline:
                raise TimeoutError

    def _start(self) -> _Child:
        if not self._child or self._child.process.poll() is not None:
            self._stop()
            ours, theirs = Pipe()
            with theirs:
                # Not multiprocessing's own process, which would leave a tracker running beside the daemon.
                command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
                process = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()])
            self._child = _Child(process, ours)
        return self._child

    def _stop(self) -> None:
        if self._child:
            process, pipe = self._child
            pipe.close()
            process.kill()
            process.wait()
            self._child = None


def _serve(pipe: Connection) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.SIG_IGN)  # they are meant for the daemon, whose end closes the pipe
    map_large_blocks()
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(message)s")
    with suppress(EOFError, ConnectionError):
        while True:
            function, arguments = pipe.recv()
            try:
                pipe.send((function(*arguments), None))
            except Exception as error:
                error.add_note(traceback.format_exc())
                pipe.send((None, error))
            give_back()


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
