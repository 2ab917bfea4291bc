"""What the recipes that are neural networks share."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from farm.errors import Failure
from image_ingest.arrays import Codes, Floats
from image_ingest.recipes.recipe import INPUT, OUTPUT, Recipe, Rows
from image_ingest.recipes.views import Views
from learning.export import export_network
from learning.training import Plan, fit

IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Network(nn.Module):
    """From `[view, row, column, channel]` levels out of 255. Grad-CAM reads the body's maps."""

    def __init__(self, body: nn.Module, head: nn.Module, channels: int = 3) -> None:
        super().__init__()
        self.body, self.head = body, head
        self.mean = nn.Buffer(255 * torch.tensor(IMAGENET_MEAN[:channels]))
        self.spread = nn.Buffer(255 * torch.tensor(IMAGENET_SPREAD[:channels]))

    def maps(self, views: Tensor) -> Tensor:
        maps: Tensor = self.body(((views.float() - self.mean) / self.spread).permute(0, 3, 1, 2))
        return maps

    def forward(self, views: Tensor) -> Tensor:
        """Logits in training, and probabilities in use."""
        logits: Tensor = self.head(self.maps(views))
        return logits if self.training else logits.softmax(1)


@dataclass(frozen=True)
class Trained:
    network: nn.Module  # which gives probabilities
    notes: dict[str, Any] = field(default_factory=dict)

    @torch.inference_mode()
    def probabilities(self, views: Views) -> Floats:
        return torch.cat([self.network(batch) for batch in torch.split(torch.tensor(views), 32)]).numpy()

    def export(self, example: Views, path: Path) -> None:
        export_network(self.network, {INPUT: torch.tensor(example)}, [OUTPUT], path)


@dataclass(frozen=True, kw_only=True)
class NetworkRecipe(Recipe):
    epochs: float
    batch: int
    learning_rate: float

    def build(self, classes: int) -> Network:
        """With random weights."""
        raise NotImplementedError

    def start(self, network: Network) -> dict[str, Any]:
        """Load and freeze what should be, and say so for the card."""
        return {}

    def plan(self, steps: int) -> Plan:
        return Plan(steps, self.learning_rate)

    def showings(self, photos: Codes) -> Codes:
        """How many views of each class an epoch shows, from how many photos each has."""
        return photos

    def augment(self, views: Tensor) -> Tensor:
        return views

    def learn(self, rows: Rows, checkpoint: Path | None = None) -> Trained:
        _, firsts, owners, view_counts = np.unique(rows.photos, True, True, True)
        photos = np.bincount(rows.classes[firsts])
        showings = self.showings(photos)
        chances = (showings / photos)[rows.classes] / view_counts[owners] / showings.sum()

        def draw(random: np.random.Generator) -> list[Tensor]:
            chosen = random.choice(len(chances), self.batch, p=chances)
            return [self.augment(torch.tensor(rows.views[chosen])), torch.tensor(rows.classes[chosen])]

        torch.manual_seed(0)
        network = self.build(len(photos))
        notes = self.start(network)
        fit(network, draw, _loss, self.plan(math.ceil(self.epochs * showings.sum() / self.batch)), checkpoint)
        if not all(weight.isfinite().all() for weight in network.parameters()):
            raise Failure(f"the training diverged; lower --learning-rate from {self.learning_rate:g}")
        return Trained(network, notes)


def _loss(network: nn.Module, views: Tensor, classes: Tensor) -> Tensor:
    return functional.cross_entropy(network(views), classes)
