"""Running a model's networks in ONNX Runtime. Light, since the worker starts anew for each forecast."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol

from farm.memory import give_back


class Network(Protocol):
    def run(self, outputs: list[str] | None, inputs: Mapping[str, Any], /) -> Any:
        """The outputs that are named, or else all."""


Load = Callable[[Path], Network]


def load_network(path: Path, threads: int = 1) -> Network:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # it would take ingest's time
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # they keep 40 MB, and save no time
    network: Network = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    give_back()  # loading has made a second copy of the weights, and freed it
    return network
