"""The forecaster runs its networks in the worker: ONNX Runtime takes 33 MB, for a moment of work an hour."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from gateway.daemon.worker import Crashed, Worker
from learning.serving import Network, load_network


class WorkerNetwork:
    def __init__(self, worker: Worker, path: Path) -> None:
        self._worker, self._path = worker, path
        self._ask(_check, path)

    def run(self, outputs: list[str] | None, inputs: Mapping[str, Any]) -> Any:
        return self._ask(_run, self._path, outputs, inputs)

    def _ask(self, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            return self._worker.run_at_once(function, *arguments)
        except Crashed:  # or the fields would go an hour with no forecast
            return self._worker.run_at_once(function, *arguments)


# The rest runs in the worker.


def _check(path: Path) -> None:
    _load(path, path.stat().st_mtime_ns)


def _run(path: Path, outputs: list[str] | None, inputs: Mapping[str, Any]) -> Any:
    return _load(path, path.stat().st_mtime_ns).run(outputs, inputs)


@lru_cache(8)
def _load(path: Path, _changed: int) -> Network:
    return load_network(path)
