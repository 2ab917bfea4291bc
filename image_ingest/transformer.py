"""The backbone in torch: DINOv2-small, reading any set of patches. For export, and for CUDA.

`python -m image_ingest.transformer facebook/dinov2-small` remakes the shipped file.
"""

import sys
import tempfile
from pathlib import Path
from typing import Self

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from image_ingest.catalogue import BACKBONE
from image_ingest.patches import SIDE
from learning.export import export_network

WIDTH = 384
HEADS = 6
PLACES = 37  # the side of the pretrained table of positions
TAPS = (8, 10, 12)  # the blocks whose output is passed on

PIXEL_MEAN = (0.485, 0.456, 0.406)
PIXEL_SPREAD = (0.229, 0.224, 0.225)


class Dense(nn.Module):
    """A linear layer laid out as ONNX wants it, so that its weight can be quantised and found again."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(inputs, outputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, tokens: Tensor) -> Tensor:
        return tokens @ self.weight + self.bias


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH, 1e-6), nn.LayerNorm(WIDTH, 1e-6)
        self.qkv, self.mix = Dense(WIDTH, 3 * WIDTH), Dense(WIDTH, WIDTH)
        self.widen, self.narrow = Dense(WIDTH, 4 * WIDTH), Dense(4 * WIDTH, WIDTH)

    def forward(self, tokens: Tensor) -> Tensor:
        heads = self.qkv(self.norm1(tokens)).unflatten(-1, (3 * HEADS, -1)).transpose(-3, -2)
        query, key, value = heads.chunk(3, dim=-3)
        heard = (query @ key.transpose(-2, -1)).softmax(-1) @ value
        tokens = tokens + self.mix(heard.transpose(-3, -2).flatten(-2))
        return torch.add(tokens, self.narrow(functional.gelu(self.widen(self.norm2(tokens)))))


class Transformer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = Dense(SIDE * SIDE * 3, WIDTH)
        self.places = nn.Parameter(torch.zeros(PLACES * PLACES, WIDTH, dtype=torch.float16))
        self.summary = nn.Parameter(torch.zeros(WIDTH))
        self.blocks = nn.ModuleList(Block() for _ in range(max(TAPS)))

    def forward(self, pixels: Tensor, centres: Tensor) -> Tensor:
        """[..., 1 + patch, feature]: a summary of the picture, then a description of each patch."""
        tokens = self.embed(pixels.float() / 127.5 - 1) + self._position(centres)
        tokens = torch.cat([self.summary.expand(*tokens.shape[:-2], 1, WIDTH), tokens], dim=-2)
        taps = []
        for number, block in enumerate(self.blocks, 1):
            tokens = block(tokens)
            if number in TAPS:
                taps.append(functional.layer_norm(tokens, [WIDTH]))
        return torch.cat(taps, dim=-1)

    def _position(self, centres: Tensor) -> Tensor:
        down, across = (centres * PLACES).long().unbind(-1)
        return functional.embedding(down * PLACES + across, self.places).float()

    @classmethod
    def pretrained(cls, name: str) -> Self:
        """From Hugging Face by name, or from a folder. Fixed scales are folded into the weights."""
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        file = Path(name, "model.safetensors")
        given = load_file(file if file.exists() else hf_hub_download(name, file.name))
        mean, spread = torch.tensor(PIXEL_MEAN), torch.tensor(PIXEL_SPREAD)
        kernel = given["embeddings.patch_embeddings.projection.weight"].permute(0, 2, 3, 1) / spread
        places = given["embeddings.position_embeddings"][0]
        weights = {
            "embed.weight": kernel.flatten(1).T / 2,
            "embed.bias": given["embeddings.patch_embeddings.projection.bias"]
            + (kernel * (0.5 - mean)).sum((1, 2, 3)),
            "places": places[1:],
            "summary": given["embeddings.cls_token"].flatten() + places[0],
        }
        for number in range(max(TAPS)):
            for kind in ("weight", "bias"):
                block = _pretrained_block(given, f"encoder.layer.{number}", kind)
                weights |= {f"blocks.{number}.{part}.{kind}": weight for part, weight in block.items()}
        network = cls()
        network.load_state_dict(weights)
        return network.eval()

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """With the very weights that `export` wrote."""
        saved = {
            weight.name: torch.tensor(onnx.numpy_helper.to_array(weight))
            for weight in onnx.load(path).graph.initializer
        }
        network = cls()
        network.load_state_dict(
            {
                name: saved[name] if name in saved else saved[f"{name}_quantized"] * saved[f"{name}_scale"]
                for name in network.state_dict()
            }
        )
        return network.eval()

    def export(self, path: Path) -> None:
        """Write it for one picture at a time, with the blocks' weights in eight bits."""
        from onnxruntime.quantization import quantize_dynamic

        example = {
            "pixels": torch.zeros(20, SIDE * SIDE * 3, dtype=torch.uint8),
            "centres": torch.zeros(20, 2),
        }
        with tempfile.TemporaryDirectory() as scratch:
            exact = Path(scratch, path.name)
            export_network(self, example, ["tokens"], exact)
            products = [node for node in onnx.load(exact).graph.node if node.op_type == "MatMul"]
            in_blocks = [node.name for node in products if node.input[1].startswith("blocks.")]
            path.parent.mkdir(parents=True, exist_ok=True)
            quantize_dynamic(exact, path, ["MatMul"], per_channel=True, nodes_to_quantize=in_blocks)


def _pretrained_block(given: dict[str, Tensor], layer: str, kind: str) -> dict[str, Tensor]:
    def part(name: str) -> Tensor:
        return given[f"{layer}.{name}.{kind}"].t()

    query, key, value = (part(f"attention.attention.{name}") for name in ("query", "key", "value"))
    return {
        "norm1": part("norm1"),
        "qkv": torch.cat([query * (WIDTH / HEADS) ** -0.5, key, value], dim=-1),
        "mix": part("attention.output.dense") * given[f"{layer}.layer_scale1.lambda1"],
        "norm2": part("norm2"),
        "widen": part("mlp.fc1"),
        "narrow": part("mlp.fc2") * given[f"{layer}.layer_scale2.lambda1"],
    }


if __name__ == "__main__":
    Transformer.pretrained(sys.argv[1]).export(BACKBONE)
