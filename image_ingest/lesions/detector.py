"""A trained detector, in ONNX Runtime."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import Image

from farm.findings import HEALTHY
from image_ingest.arrays import Floats
from image_ingest.lesions.boxes import FAINTEST, Marks, suppress
from learning.folder import Card, until_retrained
from learning.serving import load_network

NETWORK = "detector.onnx"
LEAST_CHANCE = 0.02  # that the classifier leaves to any class, since it too is sometimes wrong


class DetectorCard(Card):
    crop: str
    recipe: str
    labels: list[str]
    side: int  # the picture is stretched to a square of this many pixels
    voting: bool  # a box moves to the mean of those that nearly agree with it
    threshold: float  # the least score of a box that is shown


class Detector:
    """The network takes RGB from 0 to 1, and gives boxes in shares of the picture and their class scores.

    A third output, if there is one, holds the whole photo's chance of each class and then of being healthy.
    The scores are then those that the boxes would have if the class were certain.
    """

    def __init__(self, folder: Path, card: DetectorCard | None = None) -> None:
        self.card = card or DetectorCard.read(folder)
        self._network = load_network(folder / NETWORK)

    def find(
        self, picture: Image.Image, least: float = FAINTEST, opinion: Mapping[str, float] | None = None
    ) -> Marks:
        """`opinion` holds the photo classifier's chance of each label."""
        square = picture.resize((self.card.side,) * 2, Image.Resampling.BILINEAR)
        pixels = np.asarray(square).transpose(2, 0, 1).astype(np.float32) / 255
        boxes, scores, *chances = (each[0] for each in self._network.run(None, {"pixels": pixels[None]}))
        if chances:
            weighed = self._weigh(chances[0], opinion)
            # The root, since it is too sure of which disease it sees, though not of whether it sees one.
            scores = scores * np.sqrt(weighed[:-1]) * (1 - weighed[-1])
        return suppress(boxes, scores, self.card.voting, least)

    def _weigh(self, own: Floats, opinion: Mapping[str, float] | None) -> Floats:
        """The two models count alike, if the classifier knows all of the same classes."""
        classes = [*self.card.labels, HEALTHY]
        if not opinion or not opinion.keys() >= set(classes):
            return own
        both = np.sqrt(own * [max(opinion[label], LEAST_CHANCE) for label in classes])
        return np.asarray(both / both.sum(), np.float32)


load_detector = until_retrained(Detector)
