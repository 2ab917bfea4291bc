"""Running the backbone that all crops share: in ONNX Runtime, or on CUDA in torch."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from ctypes import CDLL
from functools import cache

import numpy as np
from numpy.typing import NDArray

from image_ingest.catalogue import BACKBONE
from image_ingest.patches import Patches
from image_ingest.settings import Device
from learning.serving import load_network

logger = logging.getLogger(__name__)

MOST_THREADS = 4  # one picture is too little work for more

Tokens = NDArray[np.float32]  # [1 + patch, feature]: a summary of the picture, then each patch
Run = Callable[[Sequence[Patches]], list[Tokens]]


class Backbone:
    def __init__(self, device: Device) -> None:
        self._on_gpu: Run | None = None
        if device == "cuda" or (device == "auto" and _has_nvidia_driver()):
            try:
                self._on_gpu = in_torch("cuda")
            except (ImportError, RuntimeError, AssertionError) as error:  # the last from a CPU-only torch
                logger.warning("photos run on the CPU, since CUDA cannot be used: %s", error)

    def __call__(self, pictures: Sequence[Patches]) -> list[Tokens]:
        if self._on_gpu:
            try:
                return self._on_gpu(pictures)
            except RuntimeError as error:
                logger.warning("photos run on the CPU from now on, since CUDA failed: %s", error)
                self._on_gpu = None
        # One by one, since eight-bit arithmetic would let a batch's photos sway each other.
        return [_network().run(None, {"pixels": p.pixels, "centres": p.centres})[0] for p in pictures]


load_backbone = cache(Backbone)
_network = cache(lambda: load_network(BACKBONE, min(len(os.sched_getaffinity(0)), MOST_THREADS)))


def in_torch(device_name: str) -> Run:
    """The same weights, in half precision on CUDA. Pictures with as many patches share a batch."""
    import torch

    from image_ingest.transformer import Transformer

    device = torch.empty(0, device=device_name).device
    network = Transformer.from_file(BACKBONE).to(device)

    def run(pictures: Sequence[Patches]) -> list[Tokens]:
        batches, results = defaultdict(list), dict[int, Tokens]()
        for number, picture in enumerate(pictures):
            batches[len(picture.cells)].append(number)
        with torch.inference_mode(), torch.autocast(device.type, torch.float16, device.type == "cuda"):
            for batch in batches.values():
                pixels = torch.tensor(np.stack([pictures[n].pixels for n in batch]), device=device)
                centres = torch.tensor(np.stack([pictures[n].centres for n in batch]), device=device)
                results.update(zip(batch, network(pixels, centres).float().cpu().numpy(), strict=True))
        return [results[number] for number in range(len(pictures))]

    return run


def _has_nvidia_driver() -> bool:
    """Asking torch would take seconds, and 500 MB."""
    try:
        return bool(CDLL("libcuda.so.1"))
    except OSError:
        return False
