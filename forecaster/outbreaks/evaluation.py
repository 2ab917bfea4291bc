"""Leave out one year at a time, and set the classifiers beside the calendar and the published models."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from forecaster.diseases.runs import Array
from forecaster.outbreaks.cases import Cases
from forecaster.outbreaks.daily import SUMMARY
from forecaster.outbreaks.features import calendar_of
from forecaster.outbreaks.measures import CELLS, Estimate, measure, resample
from forecaster.outbreaks.training import fit_line, train

log = logging.getLogger(__name__)

ALWAYS, CALENDAR, LAST, BLEND = "always yes", "calendar", "calendar + last", "blend"
RIVALS = (CALENDAR, LAST)
MARGIN = 0.05  # of MCC
PUBLISHED, PUBLISHED_STEPS = "published", 3  # their figures over the last nine days


@dataclass(frozen=True)
class Report:
    cases: Cases
    candidate: str  # the model that would serve
    samples: dict[str, dict[str, Array]]  # by model and measure; see `resample`

    def estimates(self, model: str) -> dict[str, Estimate | None]:
        """None where a measure is undefined, as precision is for a model that never says yes."""
        measures = {name: values for name, values in self.samples[model].items() if name not in CELLS}
        return {name: None if np.isnan(each[0]) else Estimate.of(each) for name, each in measures.items()}

    def confusion(self, model: str) -> dict[str, int]:
        return {name: int(self.samples[model][name][0]) for name in CELLS}

    @property
    def gains(self) -> dict[str, Estimate]:
        """By how much the candidate's MCC is above each rival's."""
        own = self.samples[self.candidate]["mcc"]
        rivals = [rival for rival in (*RIVALS, PUBLISHED) if rival in self.samples]
        return {rival: Estimate.of(own - self.samples[rival]["mcc"]) for rival in rivals}

    @property
    def beats_calendar(self) -> bool:
        """It is clearly ahead of each rival, and luck does not explain its lead over the calendar."""
        return all(self.gains[rival].value >= MARGIN for rival in RIVALS) and self.gains[CALENDAR].low > 0

    @property
    def won(self) -> bool:
        """Nor is it clearly behind the published models, whose place it would take."""
        return self.beats_calendar and (PUBLISHED not in self.gains or self.gains[PUBLISHED].value > -MARGIN)

    @property
    def verdict(self) -> str:
        if not self.beats_calendar:
            return "It does not beat the calendar"
        return (
            "It beats the calendar" if self.won else "It beats the calendar but trails the published models"
        )

    def scores(self, model: str) -> dict[str, Any]:
        measures = {name: each and each._asdict() for name, each in self.estimates(model).items()}
        return self.confusion(model) | measures


def evaluate(cases: Cases, kinds: Sequence[str]) -> Report:
    scores: dict[str, Array] = defaultdict(lambda: np.zeros(len(cases.years)))
    scores[ALWAYS] += 1
    calendar = calendar_of(cases.dates)
    baselines = {CALENDAR: calendar, LAST: np.hstack([calendar, np.log1p(cases.last)])}
    if (published := ~np.isin(cases.figures, list(SUMMARY))).any():
        baselines[PUBLISHED] = cases.steps[:, -PUBLISHED_STEPS:, published].mean(axis=1)
    candidate = BLEND if len(kinds) > 1 else kinds[0]
    for year in np.unique(cases.years):
        log.info("%s: leaving out %d", cases.disease, year)
        left_out = cases.years == year
        for name, inputs in baselines.items():
            line = fit_line(inputs[~left_out], cases.outbreak[~left_out])
            scores[name][left_out] = line.decision_function(inputs[left_out])
        blend = train(cases[~left_out], kinds)
        for name, model in {**{kind: blend.only(kind) for kind in kinds}, candidate: blend}.items():
            scores[name][left_out] = model.score(cases[left_out])
    samples = resample(cases.years, cases.dates)
    return Report(
        cases, candidate, {name: measure(own, cases.outbreak, samples) for name, own in scores.items()}
    )
