from dataclasses import replace

import numpy as np
import pytest
import torch

from forecaster.outbreaks import evaluation, networks, training
from forecaster.outbreaks.evaluation import evaluate
from forecaster.outbreaks.features import calendar_of
from forecaster.outbreaks.training import LEARNERS, Season, inputs_of, train
from forecaster.outbreaks.trials import Lesson, Trial
from tests.forecaster.outbreaks import seasons


def test_years_left_out_in_turn_do_not_credit_the_calendars_disease_to_weather(monkeypatch):
    seen = []
    monkeypatch.setattr(
        evaluation, "train", lambda cases, kinds: seen.append(set(cases.years)) or train(cases, kinds)
    )
    report = evaluate(seasons.cases(by_weather=False), ["svm", "knn"])
    assert seen == [{2021, 2022}, {2020, 2022}, {2020, 2021}]
    assert report.estimates("calendar")["mcc"].value > 0.5
    assert report.gains["calendar"].value == pytest.approx(0, abs=0.03)  # nor does idle weather cost anything
    assert not report.won


def test_with_no_weight_on_the_weather_a_model_is_the_calendar(monkeypatch):
    monkeypatch.setattr(training, "WEIGHTS", [0])
    cases = seasons.cases(by_weather=False)
    calendar = calendar_of(cases.dates)
    expected = training.fit_line(calendar, cases.outbreak).decision_function(calendar)
    assert train(cases, ["knn"]).score(cases) == pytest.approx(expected, abs=1e-3)


def test_a_model_that_trails_the_published_one_does_not_take_its_place():
    report = evaluate(seasons.cases(), ["svm"])
    assert report.estimates("published")["mcc"].value > 0.5
    perfect = {"mcc": np.ones_like(report.samples["svm"]["mcc"])}
    behind = replace(report, samples=report.samples | {"published": perfect})
    assert (behind.beats_calendar, behind.won) == (True, False)
    assert "trails the published" in behind.verdict


@pytest.mark.parametrize("kind", LEARNERS)
def test_a_trial_learns_only_from_its_own_rows_and_columns(kind, monkeypatch):
    monkeypatch.setattr(networks, "PLAN", replace(networks.PLAN, steps=5))  # a leak shows at once
    cases = seasons.cases()
    lesson = Lesson(Season(cases)(*inputs_of(cases))[1], torch.from_numpy(cases.outbreak))
    own = Trial(torch.from_numpy(cases.years < 2022), torch.arange(len(cases.figures)) > 0, 1)
    whole = Trial(torch.ones_like(own.rows), torch.ones_like(own.columns), 1)
    spoilt = Lesson(lesson.steps + ~own.columns * lesson.steps.flip(0), lesson.outbreak ^ ~own.rows)
    first, second = (LEARNERS[kind](each, [own, whole]) for each in (lesson, spoilt))
    with torch.no_grad():
        np.testing.assert_allclose(first[0](lesson.steps), second[0](lesson.steps), atol=1e-4)
        assert not torch.allclose(first[1](lesson.steps), second[1](lesson.steps), atol=1e-2)


def test_a_year_with_no_outbreak_and_a_figure_that_never_varies_do_no_harm():
    cases = seasons.cases()
    calm = (cases.years == 2020) & (np.arange(len(cases.years)) < 25) & ~cases.outbreak
    cases.steps[..., 0] = 5
    report = evaluate(replace(cases, years=np.where(calm, 2019, cases.years)), ["svm"])
    assert report.estimates("svm")["auc"].value > 0.85
