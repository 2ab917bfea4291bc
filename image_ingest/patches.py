"""Cutting a picture into the patches that the backbone reads.

Blank paper and sky are left out, and the room that they free is spent on a closer look at the rest.
So a small spot survives, and there is less background to learn a disease from.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIDE = 14  # of a patch, in pixels
MOST_PATCHES = 256
FEWEST_PATCHES = 16
FINEST_GRID = 484  # patches in the whole picture, at the closest look

# A patch is blank if it is less green than this and less varied than that, in levels out of 255.
BLANK_GREEN = 18
BLANK_SPREAD = 8


@dataclass(frozen=True)
class Patches:
    pixels: NDArray[np.uint8]  # [patch, its pixels, row by row]
    cells: NDArray[np.int64]  # where each lies in the grid, counted along the rows
    grid: tuple[int, int]  # rows, columns

    @property
    def centres(self) -> NDArray[np.float32]:
        """[patch, 2]: down and across, from 0 to 1."""
        places = np.stack(np.unravel_index(self.cells, self.grid), axis=1)
        return ((places + 0.5) / self.grid).astype(np.float32)


def cut_patches(picture: Image.Image) -> Patches:
    pixels, grid = _cut(picture, MOST_PATCHES)
    interest = _interest(pixels)
    filled = max(float(np.mean(interest > 1)), MOST_PATCHES / FINEST_GRID)
    if filled < 0.9:
        pixels, grid = _cut(picture, MOST_PATCHES / filled)
        interest = _interest(pixels)
    count = np.clip(np.sum(interest > 1), FEWEST_PATCHES, MOST_PATCHES)
    cells = np.sort(np.argsort(-interest, kind="stable")[:count])
    return Patches(pixels[cells].reshape(len(cells), -1), cells, grid)


def _cut(picture: Image.Image, count: float) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    shape = np.clip(picture.width / picture.height, 1 / 8, 8)
    rows = round((count / shape) ** 0.5)
    columns = int(count / rows)
    pixels = np.asarray(picture.resize((columns * SIDE, rows * SIDE), Image.Resampling.BICUBIC))
    squares = pixels.reshape(rows, SIDE, columns, SIDE, 3).swapaxes(1, 2)
    return squares.reshape(rows * columns, SIDE * SIDE, 3), (rows, columns)


def _interest(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Above 1 for a patch that is not blank."""
    red, green, blue = np.moveaxis(pixels, 2, 0).astype(np.float32, order="C")
    greenness = (green - np.minimum(red, blue)).mean(axis=1)
    interest: NDArray[np.float32] = np.maximum(greenness / BLANK_GREEN, green.std(axis=1) / BLANK_SPREAD)
    return interest
