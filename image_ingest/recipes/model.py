"""A trained recipe's folder, and the mean of several. It needs neither torch nor scikit-learn.

A recipe knows only its classes, and would name one for a photo of anything. So it is held to the default
model's tests: the backbone says whether a photo is familiar, and held-out photos set the score for `ok`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from farm.errors import Failure
from image_ingest.arrays import Arrays, Codes, Floats
from image_ingest.backbone import Tokens
from image_ingest.classifier import Calibration, PhotoCard, familiarity
from image_ingest.recipes.recipe import INPUT, OUTPUT
from image_ingest.recipes.views import TILINGS, Kind, see
from image_ingest.training.remembering import HeldOut, calibrate
from image_ingest.training.teaching import IMAGINED_ERRORS
from learning.folder import until_retrained
from learning.serving import Network, load_network

NETWORK, RECORD = "model.onnx", "record.npz"
UNLIKELIEST = 1e-4  # a tree's "never" is no more than this
NOTHING = np.zeros(1, np.float32)  # a recipe has no prior, and no memory that votes


class RecipeCard(PhotoCard):
    recipe: str
    view: Kind
    size: int
    settings: dict[str, Any]
    fingerprint: str  # of the photos and settings


@dataclass(frozen=True)
class Record(Arrays):
    """What a model was taught, and what it said of each photo that was held out."""

    gists: Floats  # of those taught
    photos: Codes  # a digest of each one's pixels, in rising order
    classes: Codes
    probabilities: Floats
    familiarity: Floats


@dataclass(frozen=True, eq=False)
class Member:
    folder: Path
    card: RecipeCard
    network: Network
    record: Record

    def probabilities(self, picture: Image.Image, tokens: Tokens) -> Floats:
        views = see(self.card.view, self.card.size, picture, lambda: tokens)
        return np.asarray(self.network.run([OUTPUT], {INPUT: views})[0].mean(axis=0))


@dataclass(frozen=True)
class Ensemble:
    """Of one member or more."""

    card: PhotoCard
    members: Sequence[Member]

    @property
    def networks(self) -> list[Member]:
        """The members that read pixels, and so can show where they looked."""
        return [member for member in self.members if member.card.view in TILINGS]

    def probabilities(self, picture: Image.Image, tokens: Tokens, gist: Floats) -> tuple[Floats, float]:
        """With the photo's familiarity."""
        logits = _logits([member.probabilities(picture, tokens)[None] for member in self.members])
        familiar = np.min(
            [familiarity(gist[None] @ member.record.gists.T) for member in self.members], axis=0
        )
        return self.card.calibration.blend(logits, NOTHING, NOTHING, familiar)[0], float(familiar[0])


def calibrate_mean(
    records: Sequence[Record], unproven: Sequence[int] = ()
) -> tuple[Calibration, dict[str, float]]:
    """On the photos that every member held out, with its scores on them."""
    shared = reduce(np.intersect1d, (record.photos for record in records))
    if not len(shared):
        raise Failure("these recipes held out no photo in common; train them on the same folder")
    places = [(record, np.searchsorted(record.photos, shared)) for record in records]
    logits = _logits([record.probabilities[place] for record, place in places])
    familiar = np.min([record.familiarity[place] for record, place in places], axis=0)
    held = HeldOut(logits, NOTHING, familiar, records[0].classes[places[0][1]])
    return calibrate(held, NOTHING, IMAGINED_ERRORS, unproven)


def _logits(probabilities: Sequence[Floats]) -> Floats:
    return np.asarray(np.log(np.mean(probabilities, axis=0) + UNLIKELIEST))


def load_ensemble(folders: Sequence[Path]) -> Ensemble:
    return _ensemble(tuple(map(_member, folders)))


@lru_cache(8)
def _ensemble(members: tuple[Member, ...]) -> Ensemble:
    first, *others = (member.card for member in members)
    if not others:
        return Ensemble(first, members)
    if odd := [card.recipe for card in others if card.labels != first.labels]:
        raise Failure(f"{first.recipe} and {odd[0]} know different classes; train them on the same folder")
    unproven = sorted({label for member in members for label in member.card.unproven})
    records, codes = [member.record for member in members], [first.labels.index(each) for each in unproven]
    shared = {"calibration": calibrate_mean(records, codes)[0], "unproven": unproven}
    return Ensemble(first.model_copy(update=shared), members)


@until_retrained
def _member(folder: Path) -> Member:
    try:
        network = load_network(folder / NETWORK)
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise Failure(f"cannot read {folder / NETWORK}; remove its folder, and train it again") from error
    return Member(folder, RecipeCard.read(folder), network, Record.read(folder / RECORD))
