"""A heat map: where in the picture the evidence for the answer lay."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from image_ingest.patches import Patches

GLOW = (255, 0, 160)  # a colour that no leaf or lesion has
STRONGEST = 0.55  # the glow's opacity


def draw_heat(picture: Image.Image, patches: Patches, evidence: NDArray[np.float32]) -> Image.Image:
    above = np.maximum(evidence - np.median(evidence), 0)
    heat = np.zeros(patches.grid, np.uint8)
    heat.flat[patches.cells] = 255 * STRONGEST * (above / max(above.max(), 1e-6)) ** 2
    mask = Image.fromarray(heat).resize(picture.size, Image.Resampling.BICUBIC)
    return Image.composite(Image.new("RGB", picture.size, GLOW), picture, mask)
