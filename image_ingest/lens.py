"""The backbone's output, reduced to what varies among photos of crops. All classifiers share it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from image_ingest.arrays import Arrays, Floats
from image_ingest.catalogue import BACKBONE

LENS = "lens.npz"
TEXTURE_FEATURES = 64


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
        patches = (tokens[1:] - self.patch_mean) @ self.patch_axes
        whole = (summarise(tokens, patches) - self.gist_mean) / self.gist_spread
        return Sight(patches, whole / np.linalg.norm(whole) @ self.gist_axes)


def summarise(tokens: Floats, patches: Floats) -> Floats:
    """The backbone's own summary, the mean patch, and the texture: which features go together in a patch."""
    leading = patches[:, :TEXTURE_FEATURES]
    leading = leading / np.linalg.norm(leading, axis=1, keepdims=True)
    # The matrix's square root, which lifts what is rare in the photo against what fills it.
    strengths, axes = np.linalg.eigh(leading.T @ leading / len(leading))
    texture = axes * np.sqrt(np.maximum(strengths, 0)) @ axes.T
    return np.concatenate([tokens[0], tokens[1:].mean(axis=0), texture[np.triu_indices(TEXTURE_FEATURES)]])


@cache
def load_lens(folder: Path = BACKBONE.parent) -> Lens:
    return Lens.read(folder / LENS)
