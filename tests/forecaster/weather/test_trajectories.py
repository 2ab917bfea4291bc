import numpy as np
import pytest

from forecaster.weather.history import FORECAST
from forecaster.weather.infection_days import infection_chances
from forecaster.weather.quantiles import P10, P50, P90


@pytest.fixture(scope="module")
def trials(forecaster, kansas):
    """Quantiles, members `[start, quantity, member, lead]` and outcomes."""
    starts = kansas.starts(every=29, history=240)
    quantiles = forecaster.quantiles(kansas, starts)
    aheads = [
        forecaster.patterns.trajectories(*each, kansas.longitude)
        for each in zip(quantiles, starts, strict=True)
    ]
    return quantiles, np.array([[ahead[each] for each in FORECAST] for ahead in aheads]), kansas.after(starts)


def test_fifty_members_have_the_forecasts_spread(trials):
    quantiles, members, _ = trials
    assert members.shape[1:] == (3, 50, 72)
    for level, below in ((P10, 5), (P50, 25), (P90, 45)):
        assert ((members[:, 0] < quantiles[:, 0, None, :, level]).sum(axis=1) == below).all()
    assert 0 <= members[:, 1].min() < members[:, 1].max() <= 100


def test_humid_spells_keep_their_real_length(trials):
    def mean_spell(humidity):
        humid = humidity >= 90
        return humid.sum() / (np.diff(humid.astype(int), prepend=0) == 1).sum()

    _, members, outcome = trials
    assert mean_spell(members[:, 1]) == pytest.approx(mean_spell(outcome[:, 1]), rel=0.25)


def test_warm_members_are_dry_and_damp_ones_have_wet_soil(trials):
    ranks = trials[1].argsort(axis=2).argsort(axis=2)
    together = np.corrcoef(ranks.swapaxes(0, 1).reshape(3, -1))
    assert together[0, 1] < -0.15
    assert together[1, 2] > 0.1


def test_infection_days_are_foreseen_better_than_by_persistence_or_climate(forecaster, kansas):
    for event, [days] in infection_chances(forecaster, [kansas]).items():
        assert 0.1 < days.happened.mean() < 0.9
        assert days.brier(days.forecast) < min(days.brier(days.persistence), days.brier(days.climate)), event
