import numpy as np
import pytest
from sklearn import metrics

from forecaster.outbreaks.measures import Estimate, measure, resample


@pytest.mark.parametrize("seed", range(5))
def test_measures_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    scores, outbreak = (
        np.r_[1, 1, -1, -1, random.integers(-3, 4, 30)],
        np.r_[1, 0, 1, 0, random.random(30)] > 0.5,
    )
    weights = random.integers(1, 4, 34)
    (rejections, alarms), (misses, hits) = metrics.confusion_matrix(
        outbreak, scores > 0, sample_weight=weights
    )
    expected = {
        "hits": hits,
        "misses": misses,
        "false_alarms": alarms,
        "correct_rejections": rejections,
        "sensitivity": hits / (hits + misses),
        "specificity": rejections / (rejections + alarms),
        "precision": hits / (hits + alarms),
        "negative_predictive_value": rejections / (rejections + misses),
        "miss_rate": misses / (hits + misses),
        "fall_out": alarms / (rejections + alarms),
        "false_discovery_rate": alarms / (hits + alarms),
        "false_omission_rate": misses / (rejections + misses),
        "accuracy": (hits + rejections) / weights.sum(),
        "f1": 2 * hits / (2 * hits + misses + alarms),
        "mcc": metrics.matthews_corrcoef(outbreak, scores > 0, sample_weight=weights),
        "auc": metrics.roc_auc_score(outbreak, scores, sample_weight=weights),
    }
    found = measure(scores, outbreak, np.stack([weights[::-1], weights]))
    assert {name: values[1] for name, values in found.items()} == pytest.approx(expected)


def test_more_fields_with_the_same_luck_do_not_narrow_an_interval():
    random = np.random.default_rng(0)
    dates = np.datetime64("2020-01-01") + np.arange(0, 1400, 14)
    outbreak = random.random(100) < 0.4
    scores = outbreak - 0.5 + random.normal(size=100)

    def interval(fields):
        days = dates.repeat(fields)
        samples = resample(days.astype("M8[Y]"), days)
        return Estimate.of(measure(scores.repeat(fields), outbreak.repeat(fields), samples)["mcc"])

    assert interval(1).low < interval(1).value < interval(1).high
    assert interval(10) == pytest.approx(interval(1))
