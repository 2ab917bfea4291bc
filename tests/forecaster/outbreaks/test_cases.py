from dataclasses import replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from farm.errors import BadInput
from farm.quantities import Quantity
from forecaster.outbreaks.cases import Question, crop_years, gather
from forecaster.outbreaks.daily import Site
from forecaster.outbreaks.features import weather_steps
from forecaster.outbreaks.scouting import Visit
from forecaster.outbreaks.summaries import read_summaries
from tests.forecaster.outbreaks import seasons

SITES = {"north": seasons.SITE}


def weekly(scores):
    return [
        Visit(date(year, 5, 1) + timedelta(7 * week), "north", "late_blight", score)
        for year in (2020, 2021, 2022)
        for week, score in enumerate(scores)
    ]


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        (Question(3), [0, 1] * 7),  # while it is still there, a visit says nothing of new infection
        (Question(3, at_least=0.3), [0, 0, 1, 0] * 7),
        (Question(3, rise=0.2), [0, 0, 1, 0] * 6 + [0, 1, 0]),
    ],
)
def test_what_counts_as_an_outbreak(question, answers):
    cases = gather("late_blight", weekly([0, 0.1, 0.3, 0] * 7), SITES, question)
    assert sorted(cases.outbreak[cases.years == 2021]) == sorted(answers)


def test_a_case_knows_nothing_after_its_forecast_date():
    cases = seasons.cases()
    known = (cases.dates[100].item() - seasons.FIRST).days + 1

    def steps_with_a_change_from(day):
        damp = np.where(np.arange(len(seasons.DAMP)) < day, seasons.DAMP, 1 - seasons.DAMP)
        site = Site.of(seasons.weather_of(damp), ZoneInfo("UTC"), ["late_blight"])
        return gather("late_blight", seasons.visits(), {"north": site}, seasons.QUESTION).steps[100]

    assert cases.dates[100].item() == seasons.visits()[100].day - timedelta(3)
    assert (steps_with_a_change_from(known) == cases.steps[100]).all()
    assert (steps_with_a_change_from(known - 1) != cases.steps[100]).any()


@pytest.mark.parametrize("lead", range(1, 8))
def test_a_week_that_has_not_ended_is_not_known(tmp_path, lead):
    mondays = [date(2019, 12, 30) + timedelta(7 * week) for week in range(160)]
    rows = [f"{monday},{week / 10},20,80" for week, monday in enumerate(mondays)]
    (tmp_path / "weekly.csv").write_text("\n".join(["date,tmin,tmax,rh", *rows]))
    sites = {"north": read_summaries(tmp_path / "weekly.csv", diseases=["late_blight"])[""]}
    cases = gather("late_blight", weekly([0, 1] * 10), sites, Question(lead, at_least=1))
    ended = [((day - mondays[0]).days + 1) // 7 - 1 for day in cases.dates.tolist()]
    assert 10 * cases.steps[:, -1, cases.figures.index("low")] == pytest.approx(ended, abs=0.01)


def test_the_last_scores_are_those_known_on_the_forecast_date():
    cases = gather("late_blight", weekly(range(1, 21)), SITES, Question(10, at_least=10))
    assert cases.last[:5].tolist() == [[0, 0], [0, 0], [1, 0], [2, 1], [3, 2]]


def test_figures_are_the_summary_and_the_published_models_that_the_weather_allows():
    assert set(seasons.cases().figures) == {
        "low",
        "high",
        "humidity",
        "blitecast",
        "simcast",
        "smith",
        "hutton",
    }


def test_a_clear_field_counts_for_every_disease_and_the_worst_score_of_a_day_stands():
    visits = seasons.visits()
    clear = [visit._replace(disease=None, score=0) for visit in visits]
    others = [visit._replace(disease="early_blight", score=5) for visit in visits]
    cases = gather("late_blight", [v for v in visits if v.score] + clear + others, SITES, seasons.QUESTION)
    assert cases.outbreak.tolist() == [bool(visit.score) for visit in visits]


def test_visits_without_weather_are_left_out_and_counted(caplog):
    late = replace(seasons.WEATHER, series={q: values.copy() for q, values in seasons.WEATHER.series.items()})
    late[Quantity.RELATIVE_HUMIDITY][:, : 24 * 150] = np.nan
    cases = gather(
        "late_blight",
        seasons.visits(),
        {"north": Site.of(late, ZoneInfo("UTC"), ["late_blight"])},
        seasons.QUESTION,
    )
    assert not np.isnan(cases.steps).any()
    assert "15 of 153 visits are left out" in caplog.text


@pytest.mark.parametrize(
    ("visits", "message"),
    [
        ([], "outbreaks: 0, so 20 more; visits without one: 0, so 20 more; years with both: 0, so 3 more"),
        (weekly([1] * 10), r"\(visits without one: 0, so 20 more; years with both: 0, so 3 more\)"),
        (weekly([0] * 10 + [1] * 5), r"\(outbreaks: 15, so 5 more\)"),
        (seasons.visits()[:102], r"\(years with both: 2, so 1 more\)"),
    ],
)
def test_too_few_records_says_how_many_are_needed(visits, message):
    with pytest.raises(BadInput, match=message):
        gather("late_blight", visits, SITES, seasons.QUESTION)


def test_a_season_over_new_year_is_one_year():
    dates = np.array(["2020-11-20", "2021-02-10", "2021-11-05", "2022-01-15", "2022-03-01"], "M8[D]")
    assert crop_years(dates).tolist() == [2020, 2020, 2021, 2021, 2021]


def test_a_short_gap_counts_as_average_and_a_long_one_as_unknown():
    low = np.array([[*[np.nan] * 3, *range(18), *[np.nan] * 10]])
    short, long = weather_steps({"low": low}, np.array([20, 30]))[0, :, :, 0]
    assert short.tolist() == [8.5, 1, 4, 7, 10, 13, 16]
    assert np.isnan(long).all()
