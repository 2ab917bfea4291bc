import numpy as np
import pytest
import torch
from PIL import Image

from image_ingest.backbone import Backbone, in_torch
from image_ingest.patches import cut_patches


@pytest.fixture(scope="module")
def pictures(data):
    paths = sorted((data / "images/rice/do2019/brown_spot").iterdir())[:2]
    return [cut_patches(Image.open(path)) for path in (paths[0], paths[1], paths[0])]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_torch_gives_in_batches_what_onnx_does(pictures, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    for ours, theirs in zip(Backbone("cpu")(pictures), in_torch(device)(pictures), strict=True):
        assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.98


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_without_cuda_it_says_why_and_uses_the_cpu(pictures, caplog):
    [tokens] = Backbone("cuda")(pictures[:1])
    assert len(tokens) == 1 + len(pictures[0].cells)
    assert "since CUDA cannot be used" in caplog.text
