"""The forecaster runs its networks in the worker: ONNX Runtime takes 33 MB, for a moment of work an hour."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from gateway.daemon.worker import Crashed, Worker
from learning.serving import Network, load_network


class Networks:
    """A `Load`, whose networks run in the worker."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._used: set[Path] = set()

    def __call__(self, path: Path) -> Network:
        self._ask(_check, path)
        return SimpleNamespace(run=partial(self._run, path))

    def wake(self) -> None:
        """Have the worker load those that were last used, while the caller reads the weather for them."""
        used, self._used = self._used, set()
        if used:
            threading.Thread(target=self._preload, args=[used]).start()

    def _preload(self, paths: set[Path]) -> None:
        with suppress(Exception):  # the forecast itself will meet it, and tell
            self._worker.run_at_once(_check, *paths)

    def _run(self, path: Path, outputs: list[str] | None, inputs: Mapping[str, Any]) -> Any:
        self._used.add(path)
        return self._ask(_run, path, outputs, inputs)

    def _ask(self, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            return self._worker.run_at_once(function, *arguments)
        except Crashed:  # or the fields would go an hour with no forecast
            return self._worker.run_at_once(function, *arguments)


# The rest runs in the worker.


def _check(*paths: Path) -> None:
    for path in paths:
        _load(path, path.stat().st_mtime_ns)


def _run(path: Path, outputs: list[str] | None, inputs: Mapping[str, Any]) -> Any:
    return _load(path, path.stat().st_mtime_ns).run(outputs, inputs)


@lru_cache(8)
def _load(path: Path, _changed: int) -> Network:
    return load_network(path)
