"""ANN, RNN and CNN. They are so small that all trials train at once, as copies side by side in each layer."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from forecaster.outbreaks.features import STEPS
from forecaster.outbreaks.trials import Lesson, Trial, balance
from learning.layers import constant
from learning.training import Plan, fit

WIDTH = 6
KERNEL = 3
SPANS = range(0, STEPS - 1, 2)  # the steps at which a filter is laid
BATCH = 192
PLAN = Plan(steps=60, learning_rate=0.1, weight_decay=0)


class Layer(nn.Module):
    """A linear layer for each copy, on `[copy, ..., input]`. All copies start alike."""

    def __init__(self, copies: int, inputs: int, outputs: int) -> None:
        super().__init__()
        start = torch.randn(inputs, outputs, generator=torch.Generator().manual_seed(inputs))
        self.weight = nn.Parameter((0.5 * start / inputs**0.5).repeat(copies, 1, 1))
        self.bias = nn.Parameter(torch.zeros(copies, 1, outputs))

    def forward(self, values: Tensor) -> Tensor:
        outputs = values.flatten(1, -2) @ self.weight + self.bias
        return outputs.reshape(-1, *values.shape[1:-1], self.bias.shape[-1])


class Dense(nn.Module):
    def __init__(self, copies: int, figures: int) -> None:
        super().__init__()
        self.layer = Layer(copies, STEPS * figures, WIDTH)

    def forward(self, steps: Tensor) -> Tensor:
        return torch.tanh(self.layer(steps.flatten(2)))


class Recurrent(nn.Module):
    def __init__(self, copies: int, figures: int) -> None:
        super().__init__()
        self.read, self.recall = Layer(copies, figures, WIDTH), Layer(copies, WIDTH, WIDTH)

    def forward(self, steps: Tensor) -> Tensor:
        first, *others = self.read(steps).unbind(2)
        state = torch.tanh(first)
        for step in others:
            state = 0.7 * state + 0.3 * torch.tanh(step + self.recall(state))  # it remembers unless taught
        return state


class Convolutional(nn.Module):
    def __init__(self, copies: int, figures: int) -> None:
        super().__init__()
        self.filters = Layer(copies, KERNEL * figures, WIDTH // len(SPANS))

    def forward(self, steps: Tensor) -> Tensor:
        spans = [steps[:, :, start : start + KERNEL].flatten(2) for start in SPANS]
        return torch.tanh(self.filters(torch.stack(spans, dim=2))).flatten(2)


Reader = type[Dense | Recurrent | Convolutional]


class Network(nn.Module):
    def __init__(self, reader: Reader, columns: Tensor) -> None:
        super().__init__()
        copies, figures = columns.shape
        self.columns = constant(columns[:, None, None])
        self.reader, self.out = reader(copies, figures), Layer(copies, WIDTH, 1)

    def forward(self, steps: Tensor) -> Tensor:
        """`[copy, case]`, or `[case]` if there is one copy."""
        scores: Tensor = self.out(self.reader(steps * self.columns))
        return scores[..., 0].squeeze(0)

    def size(self) -> Tensor:
        """The squares of each copy's weights."""
        layers = [layer for layer in self.modules() if isinstance(layer, Layer)]
        return torch.stack([layer.weight.square().sum((1, 2)) for layer in layers]).sum(0)


def fit_networks(reader: Reader, lesson: Lesson, trials: Sequence[Trial]) -> list[nn.Module]:
    columns = torch.stack([trial.columns for trial in trials])
    weights = torch.stack([balance(lesson.outbreak, trial.rows) for trial in trials])
    counts = torch.stack([trial.rows.sum() for trial in trials])
    cautions = torch.tensor([trial.caution for trial in trials])
    together, cases = Network(reader, columns), len(lesson.outbreak)

    def draw(random: np.random.Generator) -> list[Tensor]:
        rows = torch.from_numpy(random.permutation(cases)[:BATCH])
        return [*(part[rows] for part in lesson), weights[:, rows] * cases / len(rows), counts, cautions]

    def loss(network: nn.Module, *batch: Tensor) -> Tensor:
        steps, outbreak, weight, count, caution = batch
        errors = nn.functional.softplus(network(steps).float() * (1 - 2 * outbreak.float()))
        each = (errors * weight).sum(-1) + caution * together.size() / (2 * count)
        # Adam ignores the scale, and clipping would let the copies affect each other.
        return each.sum() / 1000

    fit(together, draw, loss, PLAN)
    copies: list[nn.Module] = [Network(reader, own[None]) for own in columns]
    state = together.state_dict()
    for index, copy in enumerate(copies):
        copy.load_state_dict({name: value[index, None] for name, value in state.items()})
    return copies
