"""Train the five classifiers. Settings are chosen by leaving out years of the training cases."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from forecaster.diseases.runs import Array
from forecaster.outbreaks.cases import Cases
from forecaster.outbreaks.classical import Neighbours, SupportVectors, fit_each
from forecaster.outbreaks.daily import SUMMARY
from forecaster.outbreaks.features import calendar_of
from forecaster.outbreaks.measures import auc
from forecaster.outbreaks.networks import Convolutional, Dense, Recurrent, fit_networks
from forecaster.outbreaks.trials import Learner, Lesson, Trial
from learning.layers import constant

LEARNERS: dict[str, Learner] = {
    "cnn": partial(fit_networks, Convolutional),
    "rnn": partial(fit_networks, Recurrent),
    "ann": partial(fit_networks, Dense),
    "svm": partial(fit_each, SupportVectors),
    "knn": partial(fit_each, Neighbours),
}
CAUTIONS = (64.0, 8.0, 1.0)  # a tie goes to the first
FOLDS = 4
FURTHEST = 3  # standard deviations: stranger weather counts as this strange


class Setting(NamedTuple):
    figures: tuple[str, ...]
    caution: float


class Calibrated(nn.Module):
    """Turns a score into the log of how much a day raises the usual odds of an outbreak."""

    def __init__(self, scorer: nn.Module, setting: Setting, scores: Array, outbreak: Array) -> None:
        """`scores` are those of cases that were left out."""
        super().__init__()
        line = LogisticRegression(C=10, class_weight="balanced").fit(scores[:, None], outbreak)
        skilled = line.coef_.item() > 0  # one that did worse than chance says nothing
        self.scorer, self.setting = scorer, setting
        self.slope, self.offset = float(line.coef_.item() * skilled), float(line.intercept_.item() * skilled)

    def forward(self, steps: Tensor, calendar: Tensor) -> Tensor:
        score: Tensor = self.slope * self.scorer(steps, calendar) + self.offset
        return score


class Standard(nn.Module):
    def __init__(self, values: Tensor) -> None:
        super().__init__()
        rows = values.flatten(0, -2)
        self.mean, self.spread = constant(rows.mean(0)), constant(rows.std(0).clamp(min=1e-3))

    def forward(self, values: Tensor) -> Tensor:
        return ((values - self.mean) / self.spread).clamp(-FURTHEST, FURTHEST)


class Blend(nn.Module):
    """The mean of some classifiers' scores. Above 0, it foresees an outbreak."""

    def __init__(self, standards: Sequence[Standard], members: Sequence[Calibrated]) -> None:
        super().__init__()
        self.weather, self.season = standards
        self.members = nn.ModuleList(members)

    def forward(self, steps: Tensor, calendar: Tensor) -> Tensor:
        inputs = self.weather(steps), self.season(calendar)
        return torch.stack([member(*inputs) for member in self.members]).mean(0)

    @torch.no_grad()
    def score(self, cases: Cases) -> Array:
        scores: Array = self(*inputs_of(cases)).numpy()
        return scores


class Trained(NamedTuple):
    standards: list[Standard]
    members: dict[str, Calibrated]
    blind: dict[str, Calibrated]  # the same kinds with the calendar alone, to show what weather adds

    def blend(self, *kinds: str, blind: bool = False) -> Blend:
        members = self.blind if blind else self.members
        return Blend(self.standards, [members[kind] for kind in kinds or members])


def inputs_of(cases: Cases) -> tuple[Tensor, Tensor]:
    return torch.from_numpy(cases.steps), torch.from_numpy(calendar_of(cases.dates))


def train(cases: Cases, kinds: Sequence[str]) -> Trained:
    steps, calendar = inputs_of(cases)
    standards = [Standard(steps), Standard(calendar)]
    lesson = Lesson(standards[0](steps), standards[1](calendar), torch.from_numpy(cases.outbreak))
    published = tuple(name for name in cases.figures if name not in SUMMARY)
    views = filter(None, (published, cases.figures))
    settings = [Setting((), 1), *(Setting(*each) for each in product(views, CAUTIONS))]
    fold = _folds(cases)
    count = fold.max() + 1
    # No case is in the last fold, so that trial learns from them all.
    trials = [
        Trial(torch.from_numpy(fold != left_out), torch.from_numpy(np.isin(cases.figures, figures)), caution)
        for (figures, caution), left_out in product(settings, range(count + 1))
    ]
    trained = Trained(standards, {}, {})
    for kind in kinds:
        fitted = iter(LEARNERS[kind](lesson, trials))
        results = []
        for setting in settings:
            scores = np.zeros(len(fold))
            for left_out in range(count):
                rows = fold == left_out
                with torch.no_grad():
                    scores[rows] = next(fitted)(lesson.steps[rows], lesson.calendar[rows]).numpy()
            results.append((next(fitted), setting, scores, cases.outbreak))
        best = max(results[1:], key=lambda result: float(auc(*result[2:])))
        trained.blind[kind], trained.members[kind] = Calibrated(*results[0]), Calibrated(*best)
    return trained


def _folds(cases: Cases) -> Array:
    """Whole years, dealt out with the mixed ones first, so that no fold takes every case of one answer."""
    years = [*cases.mixed_years, *np.setdiff1d(cases.years, cases.mixed_years)]
    place = {year: index % FOLDS for index, year in enumerate(years)}
    return np.array([place[year] for year in cases.years])
