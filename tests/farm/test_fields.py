from datetime import date

import pytest

from farm.fields import Field


def test_a_season_runs_from_planting_to_harvest():
    field = Field(crop="rice", planted=date(2026, 6, 20))
    days = [date(2026, 6, 19), date(2026, 6, 20), date(2026, 11, 7), date(2026, 11, 8), date(2027, 7, 1)]
    assert [field.in_season(day, 20) for day in days] == [False, True, True, False, False]


def test_a_field_with_no_dates_never_rests():
    assert Field(crop="rice").in_season(date(2026, 1, 1), 20)


def test_a_given_date_moves_the_later_stages_and_bounds_the_earlier():
    field = Field(crop="rice", planted=date(2026, 6, 1), stages={"Flowering": date(2026, 7, 21)})
    stages = field.season(date(2026, 7, 1), 20).stages
    assert stages["tillering"] == date(2026, 6, 16)
    assert stages["booting"] == stages["flowering"] == date(2026, 7, 21)
    assert stages["milk"] == date(2026, 8, 5)


@pytest.mark.parametrize(("latitude", "growing", "resting"), [(45, 6, 1), (-40, 1, 6)])
def test_a_perennial_starts_again_each_year(latitude, growing, resting):
    field = Field(crop="apple", planted=date(2009, 11, 20))
    for year in (2026, 2027):
        assert field.in_season(date(year, growing, 10), latitude)
        assert not field.in_season(date(year, resting, 10), latitude)
    assert not field.in_season(date(2008, growing, 10), latitude)


def test_a_perennial_keeps_the_growers_dates_from_year_to_year():
    field = Field(crop="apple", stages={"green_tip": date(2024, 2, 29), "bloom": date(2026, 4, 20)})
    stages = field.season(date(2027, 5, 1), 40).stages
    assert (stages["green_tip"], stages["bloom"]) == (date(2027, 3, 1), date(2027, 4, 20))
