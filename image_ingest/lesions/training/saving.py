"""From a trained network to a small ONNX file."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from torch import Tensor, nn

from image_ingest.lesions.training.parts import Network
from learning.export import export_network


class Served(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        boxes, *rest = self.network.decode(self.network(pixels))
        return boxes / pixels.shape[-1], *rest


def save_network(network: Network, side: int, path: Path) -> None:
    """Convolutions are stored in half precision, and widened again as the file is loaded."""
    served = Served(network.to(memory_format=torch.contiguous_format))
    export_network(served, {"pixels": torch.zeros(2, 3, side, side)}, network.outputs, path)
    options = onnxruntime.SessionOptions()  # to fold batch normalisation into the weights, for any CPU
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    model = onnx.load(path)
    del model.graph.value_info[:]
    for weight in model.graph.initializer:
        values, name = onnx.numpy_helper.to_array(weight), weight.name
        if values.dtype == np.float32 and values.ndim == 4:
            weight.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            model.graph.node.insert(
                0, onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            )
    onnx.save(model, path)
