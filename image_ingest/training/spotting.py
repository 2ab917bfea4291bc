"""Training the spotter, from photos that are labelled only as wholes."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from farm.findings import HEALTHY
from image_ingest.classifier import Spotter
from image_ingest.training.lessons import FOLDS, Lessons
from learning.training import Plan, fit

UNITS = 64
BATCH = 32
OWN_PATCHES = 128  # drawn afresh each time that a photo is shown
BORROWED_PATCHES = 16
DISCOUNT = 4.0  # in logits
DROPOUT = 0.2
# All of a photo's patches are shifted alike, as by another camera. A small collection needs more of it.
SHIFT, SMALL_SHIFT, SMALL_COLLECTION = 0.6, 1.0, 1000
SMOOTHING = 0.05
FEWEST_COUNTED = 30  # photos of a class in a source, when balancing them
LEARNING_RATE = 4e-3


class Network(nn.Module):
    """One member for each fold, which it never sees."""

    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        seeded = torch.Generator().manual_seed(0)
        self.hidden = nn.Parameter(
            torch.randn(features, FOLDS * UNITS, generator=seeded) * 0.5 / features**0.5
        )
        self.hidden_bias = nn.Parameter(torch.zeros(FOLDS * UNITS))
        self.output = nn.Parameter(torch.randn(FOLDS, UNITS, classes, generator=seeded) * 0.02)

    def forward(self, patches: Tensor) -> Tensor:
        """[photo, member, class]."""
        units = (
            functional.linear(patches, self.hidden.T, self.hidden_bias)
            .relu_()
            .view(len(patches), -1, FOLDS, UNITS)
        )
        kept = functional.dropout(units.new_ones(len(units), FOLDS, UNITS, 1), DROPOUT, self.training)
        return (units.transpose(1, 2) @ (kept * self.output)).float().logsumexp(2)


def train_spotter(lessons: Lessons, steps: int) -> Spotter:
    classes = lessons.codes(lessons.labels)
    sources = np.unique([example.source for example in lessons.examples], return_inverse=True)[1]
    counts = np.zeros((sources.max() + 1, len(lessons.labels)))
    np.add.at(counts, (sources, classes), 1)
    chances = np.maximum(counts[sources, classes], FEWEST_COUNTED) ** -0.5
    healthy = np.array([example.label == HEALTHY for example in lessons.examples]) / counts[sources, classes]

    def some_patches(photo: int, count: int, random: np.random.Generator) -> np.ndarray:
        patches = lessons.patches[photo]
        return patches[np.resize(random.permutation(len(patches)), count)]

    def draw(random: np.random.Generator) -> list[Tensor]:
        photos = random.choice(len(classes), BATCH, p=chances / chances.sum())
        parts = [[some_patches(photo, OWN_PATCHES, random) for photo in photos]]
        if healthy.any():  # healthy leaves beside a lesion change nothing, and bring another background
            lenders = random.choice(len(classes), BATCH, p=healthy / healthy.sum())
            parts.append([some_patches(photo, BORROWED_PATCHES, random) for photo in lenders])
        batch = (
            np.concatenate(parts, axis=1),
            classes[photos],
            counts[sources[photos]] > 0,
            lessons.folds[photos],
        )
        return [torch.from_numpy(array) for array in batch]

    network = Network(lessons.patches[0].shape[1], len(lessons.labels))
    loss = partial(_loss, SMALL_SHIFT if len(classes) < SMALL_COLLECTION else SHIFT)
    fit(network, draw, loss, Plan(steps, LEARNING_RATE, weight_decay=0.1))
    return Spotter(
        network.hidden.detach().view(-1, FOLDS, UNITS).transpose(0, 1).contiguous().numpy(),
        network.hidden_bias.detach().view(FOLDS, 1, UNITS).numpy(),
        network.output.detach().numpy(),
        # What several photographers went out and found is likelier to be found by the next.
        np.log((counts > 0).sum(axis=0), dtype=np.float32),
    )


def _loss(
    shift: float, network: nn.Module, patches: Tensor, classes: Tensor, in_source: Tensor, folds: Tensor
) -> Tensor:
    """Classes that a photo's source lacks are discounted, so that knowing the source earns little."""
    shifted = patches + shift * torch.randn(len(patches), 1, patches.shape[2], device=patches.device)
    logs = (network(shifted) - DISCOUNT * ~in_source[:, None]).log_softmax(2)
    own = functional.one_hot(classes, in_source.shape[1])
    wanted = (1 - SMOOTHING) * own + SMOOTHING * in_source / in_source.sum(1, keepdim=True)
    errors: Tensor = -(logs * wanted[:, None]).sum(2)
    return (errors * (1 - functional.one_hot(folds, FOLDS))).mean()
