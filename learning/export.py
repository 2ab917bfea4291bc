"""From torch to ONNX, and the weights back again."""

import logging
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

    `example` names the inputs in the order of `forward`, and holds a batch of at least two.
    """
    for chatty in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(chatty).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # they concern torch's own internals
        program = torch.onnx.export(
            network.eval(),
            tuple(example.values()),
            input_names=list(example),
            output_names=list(outputs),
            dynamic_shapes=tuple({0: torch.export.Dim.DYNAMIC} for _ in example),
            optimize=False,  # it would rename the weights; ONNX Runtime optimises on loading
            verbose=False,
        )
    assert program
    model = program.model_proto
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        part.ClearField("metadata_props")  # stack traces, with this machine's paths
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)


def load_weights(network: nn.Module, path: Path) -> None:
    """Give a network the weights that `export_network` wrote for one of the same shape."""
    saved = {weight.name: weight for weight in onnx.load(path).graph.initializer}
    network.load_state_dict(
        {name: torch.tensor(onnx.numpy_helper.to_array(saved[name])) for name in network.state_dict()}
    )
