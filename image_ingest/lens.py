"""The backbone's output, reduced to what varies among photos of crops. All classifiers share it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from image_ingest.arrays import Arrays, Floats
from image_ingest.catalogue import BACKBONE

LENS = "lens.npz"


class Sight(NamedTuple):
    patches: Floats  # [patch, feature]
    gist: Floats  # the whole photo. Its length falls below 1 as the photo strays from any seen before


@dataclass(frozen=True)
class Lens(Arrays):
    patch_mean: Floats
    patch_axes: Floats
    gist_mean: Floats
    gist_spread: Floats
    gist_axes: Floats

    def see(self, tokens: Floats) -> Sight:
        whole = (summarise(tokens) - self.gist_mean) / self.gist_spread
        gist = whole / np.linalg.norm(whole) @ self.gist_axes
        return Sight((tokens[1:] - self.patch_mean) @ self.patch_axes, gist)


def summarise(tokens: Floats) -> Floats:
    return np.concatenate([tokens[0], tokens[1:].mean(axis=0)])


@cache
def load_lens(folder: Path = BACKBONE.parent) -> Lens:
    return Lens.read(folder / LENS)
