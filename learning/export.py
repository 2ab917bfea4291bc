"""From torch to ONNX, and the weights back again."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn


def export_network(
    network: nn.Module, example: Mapping[str, Tensor], outputs: Sequence[str], path: Path
) -> None:
    """Write one ONNX file that takes batches of any size.

    `example` names the inputs in the order of `forward`, and holds a batch of at least two. The network is
    traced, so its steps must not depend on its input.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            tuple(example.values()),
            path,
            input_names=list(example),
            output_names=list(outputs),
            dynamic_axes={name: {0: "batch"} for name in (*example, *outputs)},
            do_constant_folding=False,  # it would rename the weights
            dynamo=False,
        )


def load_weights(network: nn.Module, path: Path) -> None:
    """Give a network the weights that were exported from one of the same shape."""
    graph = onnx.load(path).graph
    saved = {weight.name: weight for weight in graph.initializer}
    # Of two weights that are equal, one is stored.
    saved |= {
        node.output[0]: saved[node.input[0]]
        for node in graph.node
        if node.op_type == "Identity" and node.input[0] in saved
    }
    names = [name for name in network.state_dict() if not name.endswith("num_batches_tracked")]
    arrays = {name: torch.tensor(onnx.numpy_helper.to_array(saved[name])) for name in names}
    network.load_state_dict(network.state_dict() | arrays)
