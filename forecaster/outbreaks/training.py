"""The calendar's score, and what five classifiers add to it from weather that is unusual for the season."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import Tensor, nn

from forecaster.diseases.runs import Array
from forecaster.outbreaks.cases import Cases
from forecaster.outbreaks.classical import Neighbours, SupportVectors, fit_each
from forecaster.outbreaks.daily import SUMMARY
from forecaster.outbreaks.features import calendar_of
from forecaster.outbreaks.networks import Convolutional, Dense, Recurrent, fit_networks
from forecaster.outbreaks.trials import Learner, Lesson, Trial, balance
from learning.layers import constant

LEARNERS: dict[str, Learner] = {
    "cnn": partial(fit_networks, Convolutional),
    "rnn": partial(fit_networks, Recurrent),
    "ann": partial(fit_networks, Dense),
    "svm": partial(fit_each, SupportVectors),
    "knn": partial(fit_each, Neighbours),
}
CAUTIONS = (64.0, 8.0, 1.0)
WEIGHTS = (0, 0.125, 0.25, 0.5, 1, 2, 4, 8)  # of a classifier's score, beside the calendar's
FOLDS = 4
FURTHEST = 3  # standard deviations: stranger weather counts as this strange


class Setting(NamedTuple):
    figures: tuple[str, ...]
    caution: float


class Season(nn.Module):
    """What the day of the year says: of outbreaks, and of the weather."""

    def __init__(self, cases: Cases) -> None:
        super().__init__()
        calendar, weather = calendar_of(cases.dates), cases.steps.mean(axis=1)
        scaler, line = fit_line(calendar, cases.outbreak)
        slopes = line.coef_[0] / scaler.scale_
        self.slopes, self.offset = constant(slopes), float(line.intercept_[0] - scaler.mean_ @ slopes)
        usual = Ridge().fit(calendar, weather)
        self.waves, self.means = constant(usual.coef_.T), constant(usual.intercept_)
        self.spread = constant((cases.steps - usual.predict(calendar)[:, None]).std(axis=(0, 1)).clip(1e-3))

    def forward(self, steps: Tensor, calendar: Tensor) -> tuple[Tensor, Tensor]:
        """The calendar's score, and the weather's departures from the usual."""
        departures = (steps - (calendar @ self.waves + self.means)[:, None]) / self.spread
        return calendar @ self.slopes + self.offset, departures.clamp(-FURTHEST, FURTHEST)


class Member(nn.Module):
    def __init__(self, classifier: nn.Module, setting: Setting, weight: float) -> None:
        super().__init__()
        self.classifier, self.setting, self.weight = classifier, setting, weight

    def forward(self, departures: Tensor) -> Tensor:
        score: Tensor = self.weight * self.classifier(departures)
        return score


class Blend(nn.Module):
    """Its score is the log of how much a day raises the usual odds. Above 0, it foresees an outbreak."""

    def __init__(self, season: Season, members: dict[str, Member]) -> None:
        super().__init__()
        self.season, self.members = season, members
        self.parts = nn.ModuleList(members.values())  # torch does not look inside a dict

    def forward(self, steps: Tensor, calendar: Tensor) -> Tensor:
        score, departures = self.season(steps, calendar)
        return torch.stack([score + member(departures) for member in self.parts]).mean(0)

    def only(self, kind: str) -> "Blend":
        return Blend(self.season, {kind: self.members[kind]})

    @torch.no_grad()
    def score(self, cases: Cases) -> Array:
        scores: Array = self(*inputs_of(cases)).numpy()
        return scores


def fit_line(inputs: Array, outbreak: Array) -> Pipeline:
    return make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced")).fit(inputs, outbreak)


def inputs_of(cases: Cases) -> tuple[Tensor, Tensor]:
    return torch.from_numpy(cases.steps), torch.from_numpy(calendar_of(cases.dates))


def train(cases: Cases, kinds: Sequence[str]) -> Blend:
    """Each kind's setting and weight are chosen by leaving out years of these cases."""
    season = Season(cases)
    by_calendar, departures = season(*inputs_of(cases))
    lesson = Lesson(departures, torch.from_numpy(cases.outbreak))
    published = tuple(name for name in cases.figures if name not in SUMMARY)
    settings = [Setting(*each) for each in product(filter(None, (published, cases.figures)), CAUTIONS)]
    fold = _folds(cases)
    count = fold.max() + 1
    # No case is in the last fold, so that trial learns from them all.
    trials = [
        Trial(torch.from_numpy(fold != left_out), torch.from_numpy(np.isin(cases.figures, figures)), caution)
        for (figures, caution), left_out in product(settings, range(count + 1))
    ]
    members = {}
    for kind in kinds:
        fitted, choices = iter(LEARNERS[kind](lesson, trials)), []
        for setting in settings:
            scores = torch.zeros(len(fold))
            for left_out in range(count):
                with torch.no_grad():
                    scores[fold == left_out] = next(fitted)(departures[fold == left_out])
            whole = next(fitted)
            choices += [
                (_sure_gain(by_calendar, weight * scores, cases), Member(whole, setting, weight))
                for weight in WEIGHTS
            ]
        _, members[kind] = max(choices, key=lambda choice: choice[0])
    return Blend(season, members)


def _sure_gain(by_calendar: Tensor, added: Tensor, cases: Cases) -> float:
    """How far `added` lowers the log loss, less a standard error over years: one lucky year earns nothing."""
    outbreak = torch.from_numpy(cases.outbreak)
    before, after = (
        nn.functional.softplus(torch.where(outbreak, -score, score))
        for score in (by_calendar, by_calendar + added)
    )
    gains = (before - after) * balance(outbreak, torch.ones_like(outbreak))
    yearly = np.bincount(np.unique(cases.years, return_inverse=True)[1], gains.numpy())
    return float(yearly.mean() - yearly.std(ddof=1) / np.sqrt(len(yearly)))


def _folds(cases: Cases) -> Array:
    """Whole years, dealt out with the mixed ones first, so that no fold takes every case of one answer."""
    years = [*cases.mixed_years, *np.setdiff1d(cases.years, cases.mixed_years)]
    place = {year: index % FOLDS for index, year in enumerate(years)}
    return np.array([place[year] for year in cases.years])
