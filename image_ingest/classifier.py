"""A crop's classifier, which hears two opinions.

The spotter looks for signs of disease, patch by patch. It was trained to ignore who took a photo, so it is
the better guide on a new camera. The memory compares the whole photo with those that it was taught. It knows
their cameras and fields, and is heard only as far as the photo is familiar.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from image_ingest.arrays import Arrays, Codes, Floats, softmax
from image_ingest.lens import Sight
from learning.folder import CARD, Card, until_retrained

SPOTTER, MEMORY, FARM_MEMORY = "spotter.npz", "memory.npz", "farm-memory.npz"
SHARPNESS = 1.5  # of the memory's kernel
FARM_STRESS = 3  # how much more a farm's own photos count
NEIGHBOURS = 3  # whose likeness to a photo is its familiarity


class Spotted(NamedTuple):
    logits: Floats  # [member, class], about 0
    cues: Floats  # the features of the patches that decided, then the most that each unit fired


@dataclass(frozen=True)
class Spotter(Arrays):
    """Several small networks, averaged."""

    hidden: Floats  # [member, feature, unit]
    hidden_bias: Floats  # [member, 1, unit]
    output: Floats  # [member, unit, class]
    prior: Floats  # [class]: what is added on an unfamiliar photo

    def evidence(self, patches: Floats) -> Floats:
        """[member, patch, class]."""
        return np.asarray(self._units(patches) @ self.output)

    def spot(self, patches: Floats) -> Spotted:
        units = self._units(patches)
        evidence = units @ self.output
        top = evidence.max(axis=1)
        # A soft maximum, so that one lesion can speak for the photo.
        logits = top + np.log(np.exp(evidence - top[:, None]).sum(axis=1))
        attention = softmax(evidence.max(axis=2)).mean(axis=0)
        cues = np.concatenate([attention @ patches, units.max(axis=1).ravel()])
        return Spotted(logits - logits.mean(axis=1, keepdims=True), cues)

    def _units(self, patches: Floats) -> Floats:
        return np.asarray(np.maximum(patches @ self.hidden + self.hidden_bias, 0))


@dataclass(frozen=True)
class Memory(Arrays):
    """Kernel ridge regression on the photos that were taught."""

    gists: Floats
    classes: Codes
    weights: Floats  # [photo, class]

    def recall(self, gists: Floats) -> tuple[Floats, Floats]:
        """For each gist, the votes for each class and how familiar it is."""
        likeness = gists @ self.gists.T
        return kernel(likeness) @ self.weights, familiarity(likeness)


@dataclass(frozen=True)
class FarmMemory(Arrays):
    """A second term of that regression, which knows a farm's own photos by the spotter's cues too.

    The shipped photos have none: the spotter was trained on them, so its cues there are too good to be true.
    """

    gists: Floats
    cues: Floats
    usual: Floats  # the mean of the cues
    scales: Floats  # which give each kind of cue the same say
    weights: Floats

    def kernel(self, gists: Floats, cues: Floats) -> Floats:
        spotted = self._directions(cues) @ self._directions(self.cues).T
        return FARM_STRESS * kernel(np.asarray((gists @ self.gists.T + spotted) / 2))

    def recall(self, gists: Floats, cues: Floats) -> Floats:
        return self.kernel(gists, cues) @ self.weights

    def _directions(self, cues: Floats) -> Floats:
        offsets = (cues - self.usual) * self.scales
        return np.asarray(offsets / (np.linalg.norm(offsets, axis=1, keepdims=True) + 1e-6))


def kernel(likeness: Floats) -> Floats:
    return np.asarray(np.exp(SHARPNESS * (likeness - 1)))


def familiarity(likeness: Floats) -> Floats:
    nearest = min(NEIGHBOURS, likeness.shape[1])
    return np.asarray(np.partition(likeness, -nearest, axis=1)[:, -nearest:].mean(axis=1))


class Calibration(BaseModel):
    """Fitted on photos that were held out."""

    spotter_weight: float
    memory_weight: float
    foreign: float  # the familiarity at which the memory begins to be heard
    familiar: float  # from here it is heard in full, and an answer may be `ok`
    sure: float  # the least score of an `ok` answer

    def blend(self, logits: Floats, prior: Floats, votes: Floats, familiarity: Floats) -> Floats:
        """[photo, class] probabilities."""
        trust = np.interp(familiarity, [self.foreign, self.familiar], [0, 1])[:, None]
        spotted, recalled = logits + (1 - trust) * prior, trust * votes
        return softmax(np.asarray(self.spotter_weight * spotted + self.memory_weight * recalled, np.float32))


class PhotoCard(Card):
    crop: str
    labels: list[str]
    laboratory_only: bool = False
    calibration: Calibration
    unproven: list[str] = Field(default=[])  # labels that the model cannot tell from their photographer
    stricter: dict[str, float] = Field(default={})  # least scores of labels that a farm did not teach


@dataclass(frozen=True)
class Classifier:
    card: PhotoCard
    spotter: Spotter
    memory: Memory
    farm_memory: FarmMemory | None = None

    def probabilities(self, sight: Sight) -> tuple[Floats, float]:
        """With the photo's familiarity."""
        logits, cues = self.spotter.spot(sight.patches)
        votes, familiarity = self.memory.recall(sight.gist[None])
        if self.farm_memory:
            votes += self.farm_memory.recall(sight.gist[None], cues[None])
        blend = self.card.calibration.blend(logits.mean(axis=0), self.spotter.prior, votes, familiarity)
        return blend[0], float(familiarity[0])

    def evidence(self, sight: Sight, label: str) -> Floats:
        """Each patch's case for a label, against the others."""
        code = self.card.labels.index(label)
        evidence = self.spotter.evidence(sight.patches).mean(axis=0)
        if not evidence[:, code].any():  # a label that the farm taught, which the spotter has never seen
            return np.asarray(np.linalg.norm(sight.patches - sight.patches.mean(axis=0), axis=1))
        return np.asarray(evidence[:, code] - evidence.mean(axis=1))

    def write(self, folder: Path) -> None:
        (folder / CARD).unlink(missing_ok=True)  # the daemon must not pair it with the new arrays
        (folder / FARM_MEMORY).unlink(missing_ok=True)  # nor may an earlier model's be left to vote
        self.spotter.write(folder / SPOTTER)
        self.memory.write(folder / MEMORY)
        if self.farm_memory:
            self.farm_memory.write(folder / FARM_MEMORY)
        self.card.write(folder)


@until_retrained
def load_classifier(folder: Path) -> Classifier:
    parts = PhotoCard.read(folder), Spotter.read(folder / SPOTTER), Memory.read(folder / MEMORY)
    return Classifier(
        *parts, FarmMemory.read(folder / FARM_MEMORY) if (folder / FARM_MEMORY).exists() else None
    )
