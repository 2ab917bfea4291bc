"""The neural forecasters. They differ only in how they read the past."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from forecaster.weather.features import GUESSES, Inputs
from forecaster.weather.history import FORECAST, LEAD_HOURS
from forecaster.weather.quantiles import LEVELS, P50
from learning.layers import split_last

WIDTH = 128
HOUR_WIDTH = 64
KNOTS = [0, 3, 8, 16, 26, 44, 71]  # leads at which the summary speaks; those between are interpolated
DROPOUT = 0.1
# In training, so that a few stations' weather is not learned by heart.
OLDEST_STEP_NOISE = 0.9
CONTEXT_NOISE = 0.2


class Dense(nn.Sequential):
    def __init__(self, steps: int, features: int) -> None:
        super().__init__(nn.Flatten(), nn.Linear(steps * features, WIDTH))


class Recurrent(nn.Module):
    """An LSTM that reads two steps at a time."""

    def __init__(self, steps: int, features: int) -> None:
        super().__init__()
        self.cell = nn.LSTM(2 * features, 64, batch_first=True)
        self.out = nn.Linear(64 + 2 * features, WIDTH)

    def forward(self, steps: Tensor) -> Tensor:
        pairs = split_last(steps.flatten(1), self.cell.input_size)
        summary: Tensor = self.out(torch.cat([self.cell(pairs)[0][:, -1], pairs[:, -1]], dim=1))
        return summary


class Convolutional(nn.Module):
    def __init__(self, steps: int, features: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv1d(features, 32, 4, stride=2, padding=1),
            nn.SiLU(),
            nn.Conv1d(32, 48, 4, stride=2, padding=1),
            nn.SiLU(),
            nn.Flatten(),
            nn.Linear(48 * (steps // 4), WIDTH),
        )

    def forward(self, steps: Tensor) -> Tensor:
        summary: Tensor = self.layers(steps.transpose(1, 2))
        return summary


READERS: dict[str, Callable[[int, int], nn.Module]] = {"ann": Dense, "rnn": Recurrent, "cnn": Convolutional}


class Network(nn.Module):
    """Sums up the past, then decides hour by hour how far to trust each guess and how wide the spread is."""

    between: Tensor
    outwards: Tensor

    def __init__(self, kind: str, sample: Inputs) -> None:
        super().__init__()
        self.reader = READERS[kind](*sample.steps.shape[1:])
        self.context = nn.Linear(sample.context.shape[1], WIDTH)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(WIDTH),
                nn.Linear(WIDTH, WIDTH),
                nn.SiLU(),
                nn.Dropout(DROPOUT),
                nn.Linear(WIDTH, WIDTH),
            )
            for _ in range(2)
        )
        self.knots = nn.Sequential(nn.SiLU(), nn.Linear(WIDTH, len(KNOTS) * HOUR_WIDTH))
        self.day = nn.Linear(sample.day.shape[2], HOUR_WIDTH)
        self.lead = nn.Parameter(torch.zeros(len(KNOTS), HOUR_WIDTH))
        self.hour = nn.Sequential(nn.SiLU(), nn.Linear(HOUR_WIDTH, HOUR_WIDTH), nn.SiLU())
        self.trust = nn.Linear(HOUR_WIDTH, len(FORECAST) * GUESSES)
        self.middle = nn.Linear(HOUR_WIDTH, len(FORECAST))
        self.gaps = nn.Linear(HOUR_WIDTH, len(FORECAST) * len(LEVELS))
        nn.init.zeros_(self.trust.weight)
        nn.init.zeros_(self.trust.bias)

        between = [np.interp(range(LEAD_HOURS), KNOTS, knot) for knot in np.eye(len(KNOTS))]
        self.register_buffer("between", torch.tensor(np.array(between).T).float(), persistent=False)
        # Adding gaps outwards from the median keeps the quantiles in order.
        gap, level = np.indices((len(LEVELS), len(LEVELS)))
        outwards = 1.0 * ((gap > P50) & (gap <= level)) - ((gap < P50) & (gap >= level))
        self.register_buffer("outwards", torch.tensor(outwards).float(), persistent=False)

    def forward(self, steps: Tensor, context: Tensor, day: Tensor, leads: Tensor | None = None) -> Tensor:
        """`[forecast, quantity, lead, level]`. Training saves time by asking for a few `leads` only."""
        between = self.between if leads is None else self.between[leads]
        day = day.repeat(1, LEAD_HOURS // 24, 1) if leads is None else day[:, leads % 24]
        if self.training:
            noise = torch.linspace(OLDEST_STEP_NOISE, 0, steps.shape[1], device=steps.device)[:, None]
            steps = steps * (1 + noise * torch.randn_like(steps))
            context = context + CONTEXT_NOISE * torch.randn_like(context)
        summary = self.reader(steps) + self.context(context)
        for block in self.blocks:
            summary = summary + block(summary)
        knots = split_last(self.knots(summary), HOUR_WIDTH) + self.lead
        hours = self.hour(between @ knots + self.day(day))
        weighed = self.trust(hours).float() * day[..., : len(FORECAST) * GUESSES]
        middle = split_last(weighed, GUESSES).sum(3) + self.middle(hours)
        gaps = nn.functional.softplus(split_last(self.gaps(hours), len(LEVELS)).float() - 1)
        quantiles: Tensor = middle[..., None] + gaps @ self.outwards
        return quantiles.transpose(1, 2)
